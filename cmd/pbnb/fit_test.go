package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
)

// invoke runs a command line, and returns its status and both outputs. It fails the
// test if they name a flag that the command lacks.
func invoke(t *testing.T, args ...string) (status int, out, log string) {
	return invokeOn(t, "", args...)
}

// invokeOn is invoke with a text on standard input.
func invokeOn(t *testing.T, in string, args ...string) (status int, out, log string) {
	var stdout, stderr bytes.Buffer
	status = run(t.Context(), console{in: strings.NewReader(in), out: &stdout, err: &stderr}, args)
	if len(args) > 0 && args[0] != "help" {
		for _, lacked := range lackedFlags(stdout.String()+stderr.String(), printerOf(args)) {
			t.Errorf("%s, and %q printed:\n%s%s", lacked, args, &stdout, &stderr)
		}
	}
	return status, stdout.String(), stderr.String()
}

// incomes writes a table in which the outcome "<=50K" follows from x > 60, but
// for four slips on each side. So x must be named among the predictors, since it takes
// each value once like an ID, and stated to be known, since it nearly gives the outcome away.
func incomes(t *testing.T) (dir, path string) {
	text := "x,kind,Y\n"
	for i := range 100 {
		x := i * 37 % 100
		slips := x%10 == 0 && x >= 30 || x == 62
		text += fmt.Sprintf("%d,%s,%s\n", x, []string{"a", "b", ""}[i%3], map[bool]string{true: "<=50K", false: ">50K"}[x > 60 != slips])
	}
	dir = t.TempDir()
	path = filepath.Join(dir, "incomes.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir, path
}

func TestDemoCertifiesAGainAndWritesItsReport(t *testing.T) {
	report := filepath.Join(t.TempDir(), "report.html")
	status, out, log := invoke(t, "demo", "--json", "--out", report)
	var result fitJSON
	if err := json.Unmarshal([]byte(out), &result); status != 0 || err != nil {
		t.Fatalf("status %d, %v: %s", status, err, log)
	}
	if gain := result.Certificates[0]; result.Rows != 4454 || result.Positives != 3200 || gain.Of != bound.VoteGain || !gain.Rigorous() || *gain.Lower <= 50 {
		t.Errorf("%d rows, %d positives, and %s", result.Rows, result.Positives, gain)
	}
	if html, err := os.ReadFile(report); err != nil || !bytes.Contains(html, []byte("<img")) || bytes.Contains(html, []byte(`src="http`)) {
		t.Errorf("the report has no picture, or is not self-contained: %v", err)
	}
}

func TestACautiousFitNeedsNoMaxRegret(t *testing.T) {
	_, data := incomes(t)
	args := []string{"fit", "--outcome", "Y=<=50K", data, "--tp", "2 + x/100", "--fp", "-1 - x/100", "--predictors", "x,kind", "--known", "x", "--json", "--cautious"}
	_, out, log := invoke(t, append(args, "decline")...)
	var result fitJSON
	if err := json.Unmarshal([]byte(out), &result); err != nil {
		t.Fatalf("%v: %s", err, log)
	}
	if gain := result.Certificates[0]; gain.Baseline != "always decline" || !gain.Rigorous() || *gain.Lower <= 0 {
		t.Error(gain)
	}
	if status, _, log := invoke(t, append(args, "refuse")...); status == 0 || !strings.Contains(log, `one of "act", "decline"`) {
		t.Errorf("an unknown action gave status %d and %s", status, log)
	}
}

func TestFitThenDecide(t *testing.T) {
	dir, data := incomes(t)
	rule := filepath.Join(dir, "rule")
	args := []string{"fit", "--outcome", "Y=<=50K", data, "--tp", "2", "--fp", "-1 - x/100", "--predictors", "x,kind", "--known", "x",
		"--max-regret=3", "--holdout", "0.3", "--actions", "=go,stop", "--json", "--save", rule}
	_, first, log := invoke(t, args...)
	if _, second, _ := invoke(t, args...); first != second {
		t.Error("two runs printed different bytes")
	}
	var result fitJSON
	if err := json.Unmarshal([]byte(first), &result); err != nil {
		t.Fatalf("%v: %s", err, log)
	}
	if result.Positives != 39 || result.Columns[1] != (columnJSON{"kind", "category", 33}) || !strings.Contains(first, `"rigorous": true`) {
		t.Errorf("fit printed %s", first)
	}

	fresh := filepath.Join(dir, "new.csv")
	if err := os.WriteFile(fresh, []byte("kind,x\na,95\nz,5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, out, log := invoke(t, "decide", rule, fresh)
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil || len(rows) != 3 || strings.Join(rows[0], ",") != "row,decision,action,vote_share" {
		t.Fatalf("decide printed %q (%v): %s", out, err, log)
	}
	if rows[1][1] != "1" || rows[1][2] != "'=go" || rows[2][1] != "-1" || !strings.Contains(log, "unseen level in 1 of 2") {
		t.Errorf("decide printed %q and %q", out, log)
	}
}

func TestBadCommandLinesSayWhatIsWrong(t *testing.T) {
	dir, data := incomes(t)
	fit := func(more ...string) []string { return append([]string{"fit", data, "--outcome", "Y=>50K"}, more...) }
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{nil, 2, "Commands:"},
		{[]string{"fti"}, 2, `no command "fti"`},
		{[]string{"fit", data}, 2, "--outcome Status=good"},
		{[]string{"decide", data}, 2, "missing DATA"},
		{[]string{"decide", data, data}, 1, "not a pbnb-rule file"},
		{fit("--tp", "2", "*", "x"), 2, "put quotes around"},
		{fit("--holdout", "30"), 1, "between 0 and 1"},
		{fit("--tp", "1", "--fp", "5"), 1, "minus sign"},
		{fit("--tp", "NaN", "--fp", "-5"), 1, "NaN"},
		{fit("--predictors", "x, knid"), 1, `did you mean "kind"`},
		{fit("--save", data), 2, "would overwrite"},
		{fit("--out", filepath.Join(dir, "no", "report.html")), 1, "no folder"},
	} {
		if status, out, log := invoke(t, c.args...); status != c.status || out != "" || !strings.Contains(log, c.want) {
			t.Errorf("%q: status %d, output %q and message %q; want %d and %q", c.args, status, out, log, c.status, c.want)
		}
	}
}
