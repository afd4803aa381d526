package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/table"
)

// printed runs a command line with --json on a text, and returns what it printed.
func printed[T any](t *testing.T, in string, args ...string) (result T) {
	t.Helper()
	status, out, log := invokeOn(t, in, append(args, "--json")...)
	if err := json.Unmarshal([]byte(out), &result); status != 0 || err != nil {
		t.Fatalf("%q: status %d, %v: %s", args, status, err, log)
	}
	return result
}

// lines joins a heading and n rows, to each of which it hands an x and an outcome that follows it.
func lines(heading string, seed uint64, n int, row func(i int, x float64, y int) string) string {
	rng, text := rand.New(rand.NewPCG(seed, 2)), heading
	for i := range n {
		x := rng.Float64()
		text += row(i, x, int(rng.Float64()+0.2+0.6*x)) + "\n"
	}
	return text
}

func plainRow(_ int, x float64, y int) string { return fmt.Sprintf("%.6f,%d", x, y) }

func mentions(texts []string, part string) bool {
	return slices.ContainsFunc(texts, func(s string) bool { return strings.Contains(s, part) })
}

func TestFitHoldsRowsOutUnlessToldNotTo(t *testing.T) {
	data := lines("x,y\n", 1, 100, plainRow)
	usual := printed[fitJSON](t, data, "fit", "-", "--outcome", "y=1")
	randomised := slices.ContainsFunc(usual.Certificates, func(c bound.Certificate) bool { return c.Of == bound.GibbsGain })
	if gain := usual.Certificates[0]; usual.HeldOut.Rows != 50 || gain.Of != bound.VoteGain || !gain.Rigorous() || randomised {
		t.Errorf("by default: %+v", usual)
	}
	none := printed[fitJSON](t, data, "fit", "-", "--outcome", "y=1", "--holdout", "0")
	if gain := none.Certificates[len(none.Certificates)-1]; none.HeldOut != nil || none.Fitted.Rows != 100 || gain.Of != bound.GibbsGain || !gain.Rigorous() {
		t.Errorf("with --holdout 0: %+v", none)
	}
}

func TestAColumnThatGivesTheOutcomeAwayMustBeKnown(t *testing.T) {
	leaking := func(seed uint64) string {
		return lines("x,paid,y\n", seed, 160, func(_ int, x float64, y int) string { return fmt.Sprintf("%.6f,%.6f,%d", x, float64(y)+x/2, y) })
	}
	rule := filepath.Join(t.TempDir(), "rule")
	fit, certify := []string{"fit", "-", "--outcome", "y=1"}, []string{"certify", rule, "-", "--unseen"}
	if c := printed[fitJSON](t, leaking(1), append(fit, "--known", "paid")...).Certificates[0]; !c.Rigorous() {
		t.Errorf("fit --known: %s", c)
	}
	if c := printed[fitJSON](t, leaking(1), append(fit, "--save", rule)...).Certificates[0]; !mentions(c.Caveats, "--known") {
		t.Errorf("fit: %s", c)
	}
	if c := printed[certifyJSON](t, leaking(2), certify...).Certificates[0]; !mentions(c.Caveats, "--known") {
		t.Errorf("certify: %s", c)
	}
	if c := printed[certifyJSON](t, leaking(2), append(certify, "--known", "paid")...).Certificates[0]; !c.Rigorous() {
		t.Errorf("certify --known: %s", c)
	}
	if status, _, log := invokeOn(t, leaking(2), append(certify, "--known", "piad")...); status != 1 || !strings.Contains(log, `did you mean "paid"`) {
		t.Errorf("a misspelt column gave status %d: %s", status, log)
	}
}

func TestIndependentOverrulesTheLooksOfATable(t *testing.T) {
	dated := lines("day,x,y\n", 1, 84, func(i int, x float64, y int) string {
		return fmt.Sprintf("2025-%02d-%02d,%.6f,%d", 1+i/28, 1+i%28, x, y)
	})
	rule := filepath.Join(t.TempDir(), "rule")
	found := printed[fitJSON](t, dated, "fit", "-", "--outcome", "y=1", "--save", rule)
	if found.Sampling != (table.Sampling{Time: "day"}) || !mentions(found.Notes, "--independent") || mentions(found.Warnings, `"day"`) {
		t.Errorf("it found %+v, with the notes %q and the warnings %q", found.Sampling, found.Notes, found.Warnings)
	}
	if stated := printed[fitJSON](t, dated, "fit", "-", "--outcome", "y=1", "--independent"); !stated.Sampling.Plain() || mentions(stated.Notes, "--independent") {
		t.Errorf("fit --independent: %+v, with the notes %q", stated.Sampling, stated.Notes)
	}
	if r := printed[certifyJSON](t, dated, "certify", rule, "-", "--independent"); !r.Sampling.Plain() || r.Monitor != nil {
		t.Errorf("certify --independent: %+v", r)
	}
}

func TestCertifyNeedsTheOldRowsOrAWordThatTheyAreUnseen(t *testing.T) {
	// Only its flags tell how to read the old file, in which a column that the rule ignores is ambiguous too.
	row := func(_ int, x float64, y int) string {
		return fmt.Sprintf("%d.%03d;1.%03d;%d", 1+int(9*x), int(x*1e6)%1000, int(x*1e9)%1000, y)
	}
	rows := lines("", 1, 100, row)
	old := "\xe3\xee\xe4;2025;3\nx;sum;y\n" + rows
	grown := "x;sum;y\n" + rows + lines("", 2, 60, row)
	dir := t.TempDir()
	rule, oldFile, newFile := filepath.Join(dir, "rule"), filepath.Join(dir, "old.csv"), filepath.Join(dir, "new.csv")
	for path, text := range map[string]string{oldFile: old, newFile: grown} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	printed[fitJSON](t, "", "fit", oldFile, "--outcome", "y=1", "--predictors", "x", "--save", rule,
		"--decimal", "comma", "--encoding", "windows-1251", "--header", "2")

	certify := []string{"certify", rule, newFile, "--decimal", "comma"}
	if r := printed[certifyJSON](t, "", certify...); r.Rows != 160 || !mentions(r.Certificates[0].Caveats, "--fitted-on") {
		t.Errorf("with no word of the old rows: %+v", r)
	}
	for _, path := range []string{oldFile, "-"} {
		r := printed[certifyJSON](t, old, append(certify, "--fitted-on", path)...)
		if r.Rows != 60 || !r.Certificates[0].Rigorous() || !mentions(r.Warnings, "100 of the 160 rows") {
			t.Errorf("--fitted-on %s: %+v", path, r)
		}
	}
	if r := printed[certifyJSON](t, lines("x;sum;y\n", 2, 60, row), "certify", rule, "-", "--decimal", "comma", "--unseen"); r.Rows != 60 || !r.Certificates[0].Rigorous() {
		t.Errorf("--unseen: %+v", r)
	}
	for _, c := range []struct {
		in     string
		args   []string
		status int
		want   string
	}{
		{"", []string{newFile, "--fitted-on", filepath.Join(dir, "lost.csv")}, 1, "--fitted-on: "},
		{"", []string{newFile, "--fitted-on", "-"}, 1, "--fitted-on: reading standard input: it is empty"},
		{"x;sum;y\n", []string{newFile, "--fitted-on", "-"}, 1, "--fitted-on: the file has no rows"},
		{"a;y\n1;0\n2;1\n", []string{newFile, "--fitted-on", "-"}, 1, `no column is named "x"`},
		{"", []string{"-", "--fitted-on", "-"}, 2, "cannot both come from standard input"},
		{"", []string{newFile, "--fitted-on", oldFile, "--out", oldFile}, 2, "would overwrite"},
	} {
		status, out, log := invokeOn(t, c.in, append([]string{"certify", rule, "--decimal", "comma"}, c.args...)...)
		if status != c.status || out != "" || !strings.Contains(log, c.want) {
			t.Errorf("%q: status %d, output %q and message %q", c.args, status, out, log)
		}
	}
}

func TestDecideLeavesLargeStakesUndecided(t *testing.T) {
	loans := lines("x,sum,y\n", 1, 100, func(i int, x float64, y int) string { return fmt.Sprintf("%.6f,%d,%d", x, 10+i%7*15, y) })
	rule := filepath.Join(t.TempDir(), "rule")
	fit := printed[fitJSON](t, loans, "fit", "-", "--outcome", "y=1", "--predictors", "x", "--tp", "sum / 2", "--fp", "-sum", "--save", rule)
	if !slices.Equal(fit.Ceilings, []float64{120, 60}) {
		t.Errorf("the ceilings are %v, and the largest costs 100 and 50", fit.Ceilings)
	}
	status, out, log := invokeOn(t, "x,sum\n0.99,50\n0.99,121\n0.01,121\n0.01,120\n", "decide", rule, "-")
	var got []string
	for line := range strings.Lines(out) {
		got = append(got, strings.Join(strings.Split(line, ",")[1:3], " "))
	}
	if want := []string{"decision action", "1 act", "0 undecided", "0 undecided", "-1 decline"}; status != 0 || !slices.Equal(got, want) {
		t.Errorf("status %d and %q, want %q", status, got, want)
	}
	if !strings.Contains(log, "2 of the 4 rows are undecided, the first being row 2. The rule does not risk over 120 to act, or over 60 to decline.") {
		t.Errorf("standard error has %q", log)
	}
	if _, _, log := invokeOn(t, "x,sum\n0.99,50\n", "decide", rule, "-"); strings.Contains(log, "undecided") {
		t.Errorf("with every case decided, standard error has %q", log)
	}
}
