package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// months writes 300 of them, in which rises follows x. The last two wait for their outcomes.
func months(t *testing.T) (dir, path string) {
	rng, text := rand.New(rand.NewPCG(29, 1)), "month,x,rises\n"
	for k := range 300 {
		x, rises := rng.NormFloat64(), ""
		if k < 298 {
			rises = map[bool]string{true: "yes", false: "no"}[2*x+rng.NormFloat64() > 0]
		}
		text += fmt.Sprintf("%d-%02d-01,%.3f,%s\n", 2000+k/12, 1+k%12, x, rises)
	}
	dir = t.TempDir()
	path = filepath.Join(dir, "months.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir, path
}

func TestBacktestPrintsWhatCertifyDoesAndEachDecision(t *testing.T) {
	dir, data := months(t)
	cache, report := filepath.Join(dir, "cache"), filepath.Join(dir, "report.html")
	t.Setenv("PBNB_CACHE", cache)
	backtest := func(more ...string) (out, log string) {
		t.Helper()
		status, out, log := invoke(t, append([]string{
			"backtest", data, "--time", "month", "--horizon", "2", "--every", "120", "--from", "2005-01-01", "--window", "100",
			"--outcome", "rises=yes", "--tp", "1", "--fp", "-1", "--alarm-below", "0.01",
		}, more...)...)
		if status != 0 {
			t.Fatalf("status %d: %s", status, log)
		}
		return out, log
	}

	out, _ := backtest("--json", "--out", report)
	var (
		keys   map[string]any
		result certifyJSON
	)
	if json.Unmarshal([]byte(out), &keys) != nil || json.Unmarshal([]byte(out), &result) != nil {
		t.Fatal(out)
	}
	want := []string{"certificates", "monitor", "notes", "rows", "sampling", "scores", "verdict", "warnings"}
	if got := slices.Sorted(maps.Keys(keys)); !slices.Equal(got, want) {
		t.Errorf("the keys are %q", got)
	}
	gain := result.Certificates[0]
	if result.Rows != 238 || result.Sampling.Horizon != 2 || result.Monitor.Level != 0.01 || *gain.Lower <= 0 || !gain.Rigorous() {
		t.Errorf("got %s", out)
	}
	if page := string(must(os.ReadFile(report))); !strings.Contains(page, ">2006-08-01<") ||
		!strings.Contains(page, ">2014-11-01<") {
		t.Error("the report lacks the window of the second refit")
	}
	if entries, _ := os.ReadDir(cache); len(entries) != 2 {
		t.Errorf("the cache has %d entries for two refits", len(entries))
	}

	out, log := backtest("--csv")
	records := must(csv.NewReader(strings.NewReader(out)).ReadAll())
	total := 0.0
	for _, record := range records[1:239] {
		total += map[string]float64{"1": 1, "-1": -1}[record[6]]
	}
	last := records[len(records)-1]
	if len(records) != 241 || !slices.Equal(last[:3], []string{"300", "2024-12-01", "2"}) || last[6] != "" ||
		math.Abs(total/238-result.Scores.Vote.Payoff) > 1e-12 || !strings.Contains(log, "2 refits") {
		t.Errorf("%d lines end in %q, and pay %g; the summary is %s", len(records), last, total, log)
	}
}

func TestBacktestRefusesBadFlags(t *testing.T) {
	t.Setenv("PBNB_CACHE", "off")
	_, data := months(t)
	for _, c := range []struct {
		flags  []string
		status int
		want   string
	}{
		{[]string{"--every", "0"}, 2, "whole number of periods"},
		{[]string{"--window", "1.5"}, 2, "whole number of periods"},
		{[]string{"--csv", "--json"}, 2, "choose one"},
		{[]string{"--out", data}, 2, "would overwrite"},
		{[]string{"--independent"}, 1, "--time"},
		{[]string{"--from", "2005"}, 1, "from 2000-01-01 to 2024-10-01"},
	} {
		status, _, log := invoke(t, append([]string{"backtest", data, "--outcome", "rises=yes"}, c.flags...)...)
		if status != c.status || !strings.Contains(log, c.want) {
			t.Errorf("%q: status %d: %s", c.flags, status, log)
		}
	}
}
