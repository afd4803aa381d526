package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/table"
)

// campaign is a trial over 20 days, two rows to a customer. The offer helps where x is
// high, and y follows x too.
func campaign(seed uint64) string {
	rng, text := rand.New(rand.NewPCG(seed, 1)), "day,customer,w,x,arm,bought,y,officer\n"
	for i := range 1000 {
		x, arm := rng.Float64(), rng.IntN(2)
		bought := int(rng.Float64() + 0.5 + float64(2*arm-1)*(x-0.5))
		text += fmt.Sprintf("2025-03-%02d,c%d-%d,%d,%.5f,%s,%d,%d,act\n", 1+i/50, seed, i/2, 1+i%2, x, []string{"none", "offer"}[arm], bought, int(rng.Float64()+x))
	}
	return text
}

func TestFitFollowsTheFlagsOnDesign(t *testing.T) {
	const outcome, trial = "--outcome y=1 --exclude arm,bought,officer", "--treatment arm=offer --reward bought --reward-range 0,1 --propensity 0.5 --exclude y,officer"
	for _, c := range []struct{ flags, unread, sample, baseline string }{
		{outcome + " --weights w --max-weight 2", "w", "weighted held-out rows", ""},
		{outcome + " --prevalence 0.4", "y", "weighted held-out rows", ""},
		{outcome + " --clusters customer --max-cluster 2", "customer", "held-out rows in whole clusters", ""},
		{outcome + " --time day", "day", "held-out rows", ""},
		{outcome + " --budget 0.3", "y", "held-out rows", "always decline"},
		{trial + " --cost 0.01", "bought", "held-out rows", ""},
	} {
		args := strings.Fields("fit - --holdout 0.5 --independent --json " + c.flags) // Or the days would be a Time.
		if c.unread != "customer" {
			args = append(args, "--exclude", "customer")
		}
		status, out, log := invokeOn(t, campaign(1), append(args, "--out", filepath.Join(t.TempDir(), "report.html"))...)
		var result fitJSON
		if err := json.Unmarshal([]byte(out), &result); status != 0 || err != nil {
			t.Fatalf("%s: status %d, %v: %s", c.flags, status, err, log)
		}
		gain := result.Certificates[0]
		if !gain.Rigorous() || *gain.Lower <= 0 || gain.Sample != c.sample || slices.Contains(result.Reads, c.unread) {
			t.Errorf("%s: it reads %q. %s", c.flags, result.Reads, gain)
		}
		if c.baseline != "" && (gain.Baseline != c.baseline || result.Certificates[1].Of != bound.ActionRate) {
			t.Errorf("%s: %v", c.flags, result.Certificates)
		}
	}
	for flags, want := range map[string]string{
		outcome + " --prevalence 0":     "want a positive number",
		outcome + " --max-weight 3":     "no column of Weights",
		outcome + " --budget 10":        "for 10%, write 0.1",
		outcome + " --reward bought":    "one kind or the other",
		"--treatment arm=offer":         "four flags",
		trial + " --reward-range 1":     "two numbers",
		trial + " --propensity 1":       "between 0 and 1",
		trial + " --reward-range 0,0.5": "declared range",
	} {
		if status, _, log := invokeOn(t, campaign(1), strings.Fields("fit - "+flags)...); status == 0 || !strings.Contains(log, want) {
			t.Errorf("%s: status %d, and %q lacks %q", flags, status, log, want)
		}
	}
}

func TestCertifyAndMonitorASavedRule(t *testing.T) {
	dir := t.TempDir()
	rule := filepath.Join(dir, "rule")
	if status, _, log := invokeOn(t, campaign(1), "fit", "-", "--outcome", "y=1", "--predictors", "x", "--independent", "--save", rule); status != 0 {
		t.Fatal(log)
	}
	certify := func(flags ...string) (result certifyJSON) {
		status, out, log := invokeOn(t, strings.Replace(campaign(2), "act\n", "act\n,,,,,,,\n", 1), append([]string{"certify", rule, "-", "--unseen", "--independent", "--json"}, flags...)...)
		if err := json.Unmarshal([]byte(out), &result); status != 0 || err != nil {
			t.Fatalf("%q: status %d, %v: %s", flags, status, err, log)
		}
		return result
	}
	if r := certify("--against", "officer"); r.Monitor != nil || !strings.Contains(r.Certificates[0].Baseline, "officer") || !r.Certificates[0].Rigorous() || *r.Certificates[0].Lower < 0.15 {
		t.Errorf("against the officer: %+v", r)
	}
	if r := certify("--filter", "x > 0.5 and w == 1"); r.Rows < 200 || r.Rows > 300 {
		t.Errorf("the filter keeps a quarter of 1000 rows, and left %d", r.Rows)
	}
	if m := certify("--time", "day", "--filter", "day > '2025-03-05'").Monitor; len(m.Looks) != 15 {
		t.Errorf("monitored after the fifth day: %+v", m)
	}
	if m := certify("--time", "day", "--out", filepath.Join(dir, "report.html")).Monitor; len(m.Looks) != 20 || m.Looks[19].Time != "2025-03-20" || m.Alarm != nil {
		t.Errorf("monitored: %+v", m)
	}
	if r := certify("--time", "day", "--clusters", "customer", "--max-cluster", "2"); r.Monitor == nil || len(r.Monitor.Looks) != 20 || r.Sampling.Clusters != "customer" {
		t.Errorf("monitored in clusters: %+v", r)
	}
	if m := certify("--time", "day", "--alarm-below", "0.6").Monitor; m.Alarm == nil {
		t.Errorf("no alarm, although the gain is 0.25: %+v", m)
	}
	if _, out, _ := invokeOn(t, campaign(1), "certify", rule, "-", "--independent"); !strings.Contains(out, "the very table") || !strings.Contains(out, "one look") {
		t.Errorf("on its own rows: %s", out)
	}
	if _, out, _ := invokeOn(t, campaign(1), "certify", rule, "-", "--filter", "x > 0.2"); !strings.Contains(out, "equal one of those behind the rule, which flatters it") {
		t.Errorf("on some of its own rows: %s", out)
	}
}

func TestCertifyInheritsTheWeightsThatTheFitDerived(t *testing.T) {
	weighted := func(seed uint64) string {
		return lines("x,w,y\n", seed, 100, func(i int, x float64, y int) string { return fmt.Sprintf("%.6f,%d,%d", x, 1+i%2, y) })
	}
	rule := filepath.Join(t.TempDir(), "rule")
	printed[fitJSON](t, weighted(1), "fit", "-", "--outcome", "y=1", "--predictors", "x", "--derive", "v=1/w", "--weights", "v", "--max-weight", "1", "--save", rule)
	certify := []string{"certify", rule, "-", "--unseen"}
	inherited := printed[certifyJSON](t, weighted(2), certify...)
	if c := inherited.Certificates[0]; inherited.Sampling != (table.Sampling{Weights: "v", MaxWeight: 1}) || c.Sample != "weighted new rows" || !c.Rigorous() || !mentions(inherited.Notes, `weighted by "v"`) {
		t.Errorf("inherited: %+v", inherited)
	}
	stated := printed[certifyJSON](t, weighted(2), append(certify, "--weights", "v", "--max-weight", "1")...)
	if *stated.Certificates[0].Lower != *inherited.Certificates[0].Lower || len(stated.Notes) > 0 {
		t.Errorf("stated: %+v", stated)
	}
	if c := printed[certifyJSON](t, lines("x,y\n", 2, 100, plainRow), certify...).Certificates[0]; !mentions(c.Caveats, `had Weights "v"`) {
		t.Errorf("with no such column: %s", c)
	}
}
