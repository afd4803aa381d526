package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// mailed returns a trial in which a letter adds 6 for the young, and a call 8 for the old.
func mailed() string {
	rng, text := rand.New(rand.NewPCG(1, 29)), "group,tenure,sent,spend\n"
	for range 1500 {
		group, arm := rng.IntN(2), rng.IntN(4)
		spend := rng.Float64() + [2][4]float64{{6}, {0, 8}}[group][arm]
		text += fmt.Sprintf("%s,%.4f,%s,%.2f\n", []string{"young", "old"}[group], rng.Float64(),
			[]string{"A Letter", "call", "none", "none"}[arm], spend)
	}
	return text
}

func TestATrialOfSeveralArmsFromTheShell(t *testing.T) {
	rule := filepath.Join(t.TempDir(), "rule")
	flags := append(strings.Fields("fit - --reward spend --reward-range 0,10 --propensity 1/4 --json --save"), rule,
		"--treatment", "sent=A Letter", "--treatment", "sent=call")
	run := func(more string) (result fitJSON, status int, log string) {
		status, out, log := invokeOn(t, mailed(), slices.Concat(flags, strings.Fields(more))...)
		if status == 0 && json.Unmarshal([]byte(out), &result) != nil {
			t.Fatal(out)
		}
		return result, status, log
	}
	if result, _, log := run("--estimated"); len(result.Certificates) == 0 || result.Certificates[0].Rigorous() {
		t.Errorf("estimated propensities give %v: %s", result.Certificates, log)
	}
	if _, status, log := run("--cost 1 --cost 2 --cost 3"); status == 0 || !strings.Contains(log, "once for each --treatment") {
		t.Errorf("three costs give the status %d: %s", status, log)
	}
	result, status, log := run("--cost 1 --cost 2")
	if status != 0 || !result.Certificates[0].Rigorous() || !(*result.Certificates[0].Lower > 1) {
		t.Fatalf("status %d, %v: %s", status, result.Certificates, log)
	}
	for k, e := range result.Effects {
		if want := []float64{3, 4}[k]; e.Cost != float64(k+1) || math.Abs(e.Effect-want) > 3*e.SE || !(*e.Lower < e.Effect && e.Effect < *e.Upper) {
			t.Errorf("got %+v, want an effect of %g", e, want)
		}
	}

	_, out, log := invokeOn(t, "group,tenure\nyoung,0.5\nold,0.5\n", "decide", rule, "-", "--scores", "--reasons", "1")
	rows := must(csv.NewReader(strings.NewReader(out)).ReadAll())
	if len(rows) != 3 || strings.Join(rows[0][4:], ",") != "expected_gain,expected_effect_A Letter,expected_effect_call,reason_1" {
		t.Fatal(out, log)
	}
	for i, want := range []struct {
		decision, action string
		scores           []float64
	}{{"1", "A Letter", []float64{5, 6, 0}}, {"0", "call", []float64{6, 0, 8}}} {
		near := func(cell string, score float64) bool { return math.Abs(must(strconv.ParseFloat(cell, 64))-score) < 0.8 }
		if row := rows[i+1]; row[1] != want.decision || row[2] != want.action || !slices.EqualFunc(row[4:7], want.scores, near) {
			t.Errorf("got %q, want %v", row, want)
		}
	}
}
