package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
)

// segments returns cases in three bands, whose outcome is 1 with a chance of 20%, 55% and 90%.
// The south has more of the lowest band. Column old, if it is wanted, holds decisions that ignore the band.
func segments(seed uint64, rows int, old bool) string {
	rng := rand.New(rand.NewPCG(seed, 28))
	var text strings.Builder
	line := func(cells ...any) {
		if !old {
			cells = cells[:len(cells)-1]
		}
		text.WriteString(strings.ReplaceAll(fmt.Sprintln(cells...), " ", ","))
	}
	line("id", "band", "region", "stake", "y", "old")
	for i := range rows {
		band := rng.IntN(3)
		if i%2 == 1 && rng.IntN(3) == 0 {
			band = 0
		}
		y := int(rng.Float64() + 0.2 + 0.35*float64(band))
		line(fmt.Sprintf("c%d-%d", seed, i), [...]string{"low", "middle", "high"}[band], [...]string{"north", "south"}[i%2], 1, y,
			[...]string{"act", "decline"}[rng.IntN(2)])
	}
	return text.String()
}

// fitSegments returns the JSON of a fit with more flags, and the file of its rule.
func fitSegments(t *testing.T, more ...string) (result fitJSON, rule string) {
	t.Helper()
	rule = filepath.Join(t.TempDir(), "rule")
	args := strings.Fields("fit - --outcome y=1 --tp 100 --fp -150 --predictors band --holdout 0.5 --json --save")
	status, out, log := invokeOn(t, segments(1, 2400, true), slices.Concat(args, []string{rule}, more)...)
	if err := json.Unmarshal([]byte(out), &result); status != 0 || err != nil {
		t.Fatalf("status %d, %v: %s", status, err, log)
	}
	return result, rule
}

// decided returns the rows that decide prints, without the header, and its warnings.
func decided(t *testing.T, cases, rule string, more ...string) ([][]string, string) {
	t.Helper()
	status, out, log := invokeOn(t, cases, append([]string{"decide", rule, "-"}, more...)...)
	if status != 0 {
		t.Fatal(log)
	}
	return must(csv.NewReader(strings.NewReader(out)).ReadAll())[1:], log
}

func TestAnIncumbentAReferralAndConstraints(t *testing.T) {
	result, rule := fitSegments(t, "--against", "old", "--also", "refer=75;-50", "--budget", "refer=0.15",
		"--min-precision", "0.7", "--min-recall", "0.3", "--ties", "refer")
	var of []string
	for _, c := range result.Certificates[:4] {
		of = append(of, c.Of)
	}
	if !slices.Equal(of, []string{bound.VoteGain, bound.ActionRate, bound.Precision, bound.Recall}) ||
		result.Certificates[0].Baseline != "the incumbent" || !result.Certificates[0].Rigorous() {
		t.Errorf("the certificates are %v", result.Certificates)
	}
	if len(result.Prices) != 3 || result.Prices[0].Constraint != "the budget on refer" || !(result.Prices[0].Cost.Mean > 0) {
		t.Errorf("the prices are %+v", result.Prices)
	}
	if terms := must(must(pbnb.Load(rule)).Utility().Terms()); terms.Ties != "refer" || terms.Pays[2] != [2]string{"75", "-50"} {
		t.Errorf("the terms are %+v", terms)
	}

	// The middle band ties, and there are more rows than the reasons take at once.
	cases := segments(2, 2500, false)
	plain, log := decided(t, cases, rule)
	explained, _ := decided(t, cases, rule, "--reasons", "1")
	referred := 0
	for i, row := range plain {
		if !slices.Equal(row, explained[i][:4]) || (row[1] == "0") != (row[2] == "refer") {
			t.Fatalf("got %q, and with reasons %q", row, explained[i])
		}
		if row[2] == "refer" {
			referred++
		}
	}
	if referred < 200 || referred > 375 || strings.Contains(log, "undecided") {
		t.Errorf("%d cases are referred: %s", referred, log)
	}

	for cases, wanted := range map[string][]string{
		segments(2, 2500, true):  {"certified to beat the incumbent", "certified to keep to the budget on refer"},
		segments(2, 2500, false): {`needs column "old"`, "is certified to beat", "certified to keep to the budget on refer"},
	} {
		status, out, log := invokeOn(t, cases, "certify", rule, "-", "--unseen", "--out", filepath.Join(t.TempDir(), "report.html"))
		if status != 0 || slices.ContainsFunc(wanted, func(want string) bool { return !strings.Contains(out, want) }) {
			t.Errorf("status %d, want %q in:\n%s%s", status, wanted, out, log)
		}
	}
	// A busy batch breaks the budget, and leaves the gain standing.
	_, out, log := invokeOn(t, segments(2, 2500, true), "certify", rule, "-", "--unseen", "--filter", "band != 'low'")
	if !strings.Contains(out, "certified to beat the incumbent") || !strings.Contains(out, `do not show that the rule keeps to BudgetOn("refer"`) {
		t.Errorf("certify printed:\n%s%s", out, log)
	}
}

func TestDecideReadsTheGroupAndTheKey(t *testing.T) {
	result, rule := fitSegments(t, "--max-gap", "`region`=0.12", "--budget", "0.2", "--draw-by", "id")
	if !slices.Equal(result.Reads, []string{"band", "region", "id"}) || result.Certificates[1].Of != bound.RateGap {
		t.Errorf("the rule reads %q, and has %v", result.Reads, result.Certificates)
	}
	lines := strings.Split(strings.TrimSpace(segments(2, 200, false)), "\n")
	forwards, _ := decided(t, strings.Join(lines, "\n"), rule)
	slices.Reverse(lines[1:])
	backwards, _ := decided(t, strings.Join(lines, "\n"), rule)
	drawn := 0
	for i, row := range forwards {
		if other := backwards[len(backwards)-1-i]; row[2] != other[2] {
			t.Errorf("a case gets %q in one order, and %q in the other", row, other)
		}
		if row[3] != "0" && row[3] != "1" {
			drawn++
		}
	}
	if drawn == 0 {
		t.Error("no case was drawn, so the key was not tested")
	}
	if status, _, log := invokeOn(t, "id,band\na,high\n", "decide", rule, "-"); status != 1 || !strings.Contains(log, `"region"`) {
		t.Errorf("without the group, status %d: %s", status, log)
	}
}

func TestTheWarningCountsOnlyUndecidedRows(t *testing.T) {
	_, rule := fitSegments(t, "--also", "refer=75 * stake;-50 * stake")
	rows, log := decided(t, "band,stake\nmiddle,1\nmiddle,1000\n", rule)
	if rows[0][2] != "refer" || rows[1][2] != pbnb.Undecided ||
		!strings.Contains(log, "1 of the 2 rows are undecided, the first being row 2") || !strings.Contains(log, " to refer.") {
		t.Errorf("got %q and %s", rows, log)
	}
}

func TestNamesAndFormulasMayHoldSeparators(t *testing.T) {
	for value, want := range map[string][3]string{
		"refer = 1 ; -2":                 {"refer", "1", "-2"},
		"don't=x >= 2 ? 1 : 0;x == 1":    {"don't", "x >= 2 ? 1 : 0", "x == 1"},
		`"a=b;c"=kind == ";" ? 1 : 0;0`:  {"a=b;c", `kind == ";" ? 1 : 0`, "0"},
		"`a=b`=`x;y` * 2;`it's\\`":       {"a=b", "`x;y` * 2", "`it's\\`"},
		`ask=kind == 'a\';b' ? 1 : 0;-1`: {"ask", `kind == 'a\';b' ? 1 : 0`, "-1"},
	} {
		name, rest, _ := cutName(value)
		if got := append([]string{name}, splitFormulas(rest)...); !slices.Equal(got, want[:]) {
			t.Errorf("%s: got %q, want %q", value, got, want)
		}
	}
	for value, want := range map[string]string{"a=b=0.1": "a=b", "'a=b' = 0.1": "a=b", "0.1": ""} {
		if name, share, _ := cutShare(value); name != want || strings.TrimSpace(share) != "0.1" {
			t.Errorf("%s: got %q and %q", value, name, share)
		}
	}
}

func TestMistakesInTheFlagsOfAPolicy(t *testing.T) {
	for _, c := range []struct {
		flag, value, want string
		status            int
	}{
		{"--budget", "10%", "for 10%, write 0.1", 2},
		{"--budget", "refer=10", "for 10%, write 0.1", 2},
		{"--budget", "0.5%", "for 0.5%, write 0.005", 2},
		{"--budget", "=0.1", "as in refer=0.1", 2},
		{"--budget", "NaN", "between 0 and 1", 2},
		{"--budget", "rfer=0.1", `the actions are`, 1},
		{"--min-precision", "90", "for 90%, write 0.9", 2},
		{"--min-recall", "0", "between 0 and 1", 2},
		{"--max-gap", "region", "as in Sex=0.05", 2},
		{"--max-gap", "region=5%", "for 5%, write 0.05", 2},
		{"--max-gap", "regoin=0.1", `"regoin"`, 1},
		{"--also", "refer=1", "two payoffs", 2},
		{"--also", "refer=1;2;3", "two payoffs", 2},
		{"--also", "1;2", "two payoffs", 2},
		{"--also", "x==1;2", "two payoffs", 2},
		{"--against", "", "a column of decisions", 2},
		{"--against", "y", "unknown when the decision is made", 1},
		{"--ties", "neither", `"act"`, 1},
	} {
		status, _, log := invokeOn(t, segments(1, 60, true), "fit", "-", "--outcome", "y=1", c.flag, c.value)
		if status != c.status || !strings.Contains(log, c.want) {
			t.Errorf("%s %s: status %d, and %q lacks %q", c.flag, c.value, status, log, c.want)
		}
	}
}
