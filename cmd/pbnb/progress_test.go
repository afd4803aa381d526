package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pbnb/pbnb/pbnb/job"
)

// slowInput keeps a command waiting, and then has nothing for it.
type slowInput time.Duration

func (wait slowInput) Read([]byte) (int, error) {
	time.Sleep(time.Duration(wait))
	return 0, io.EOF
}

func TestALogHearsOfAnyRunThatTakesTwoSeconds(t *testing.T) {
	for wait, want := range map[time.Duration]string{
		1950 * time.Millisecond:  "",
		2050 * time.Millisecond:  "   2 s  reading the data\n",
		12050 * time.Millisecond: "   2 s  reading the data\n  12 s  reading the data\n",
	} {
		synctest.Test(t, func(t *testing.T) {
			var log strings.Builder
			run(t.Context(), console{in: slowInput(wait), out: io.Discard, err: &log, timed: true}, []string{"fit", "-", "--outcome", "y=1"})
			if got, _, failed := strings.Cut(log.String(), "pbnb fit: "); got != want || !failed {
				t.Errorf("after %v: got %q, want %q and then the error", wait, log.String(), want)
			}
		})
	}
}

// onScreen returns the lines that a terminal shows after some output.
func onScreen(output string) (lines []string) {
	for line := range strings.SplitSeq(output, "\n") {
		var shown []rune
		for pass := range strings.SplitSeq(line, "\r") {
			over := []rune(pass)
			shown = append(over, shown[min(len(over), len(shown)):]...)
		}
		lines = append(lines, strings.Join(strings.Fields(string(shown)), " "))
	}
	return lines
}

func TestProgressOnATerminalMakesWayForOtherOutput(t *testing.T) {
	var screen strings.Builder
	m := terminalMeter(&screen)
	out, sampling := beside{&screen, m}, job.Progress{Stage: "sampling", Fraction: 0.259}
	expect := func(want ...string) {
		t.Helper()
		if got := onScreen(screen.String()); !slices.Equal(got, want) {
			t.Errorf("the screen shows %q, want %q", got, want)
		}
	}
	m.show(sampling, 400*time.Millisecond)
	expect("")
	m.show(job.Progress{Stage: "a stage with a long name", Fraction: 1}, 2*time.Second)
	m.show(sampling, 3*time.Second)
	expect("3 s sampling 25% |█████ |")
	fmt.Fprint(out, "half a ")
	m.show(sampling, 4*time.Second)
	fmt.Fprintln(out, "line")
	expect("half a line", "")
	m.show(sampling, 5*time.Second)
	m.show(job.Progress{}, 5*time.Second)
	expect("half a line", "| 5 s working")
	m.erase()
	expect("half a line", "")
}

func TestCommandsNameTheirStagesAndExplainOnce(t *testing.T) {
	var data strings.Builder
	data.WriteString("x,y\n")
	for i := range 120 {
		fmt.Fprintf(&data, "%d,%t\n", i*37%101, i*37%101+i%7*10 > 80)
	}
	rule, report := filepath.Join(t.TempDir(), "rule"), filepath.Join(t.TempDir(), "report.html")
	for _, c := range []struct{ args, stages []string }{
		{
			[]string{"fit", "-", "--outcome", "y=true", "--json", "--out", report, "--save", rule},
			[]string{"reading the data", "certifying", "explaining", "shuffling columns", "tracing effects", "drawing the report"},
		},
		{[]string{"decide", rule, "-", "--reasons", "1"}, []string{"reading the data", "deciding", "finding reasons", "writing the decisions"}},
		{[]string{"certify", rule, "-"}, []string{"reading the data", "certifying"}},
	} {
		var stages []string
		var stderr strings.Builder
		note := job.Options{Progress: func(p job.Progress) { stages = append(stages, p.Stage) }}
		status := run(t.Context(), console{in: strings.NewReader(data.String()), out: io.Discard, err: &stderr, progress: note}, c.args)
		stages = slices.DeleteFunc(slices.Compact(stages), func(stage string) bool { return !slices.Contains(c.stages, stage) })
		if status != 0 || !slices.Equal(stages, c.stages) {
			t.Errorf("%s: status %d after the stages %q, want %q\n%s", c.args[0], status, stages, c.stages, stderr.String())
		}
	}
}
