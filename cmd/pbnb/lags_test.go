package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

// shops returns some days of two shops, one after the other. A shop is busy if it was not two days before.
// It also returns whether each row is busy.
func shops(from, to int) (file string, busy []bool) {
	var text strings.Builder
	text.WriteString("shop,day,sales\n")
	rng := rand.New(rand.NewPCG(5, 6))
	for shift, shop := range []string{"north", "south"} {
		for day := from; day < to; day++ {
			sales := 10 + rng.IntN(5)
			if busy = append(busy, (day+shift)%4 < 2); busy[len(busy)-1] {
				sales += 20
			}
			fmt.Fprintf(&text, "%s,%d,%d\n", shop, day, sales)
		}
	}
	return text.String(), busy
}

func TestLagsFromTheShell(t *testing.T) {
	rule := filepath.Join(t.TempDir(), "busy.rule")
	old, _ := shops(0, 60)
	status, _, log := invokeOn(t, old, "fit", "-", "--time", "t", "--clusters", "shop", "--derive", "t=day + 1",
		"--derive", "before=lag(sales, 1)", "--derive", "busy=lead(sales, 1) > 20", "--filter", "not missing(busy)",
		"--outcome", "busy=1", "--predictors", "before", "--holdout", "0", "--save", rule)
	if status != 0 {
		t.Fatal(log)
	}

	// Without its clusters, a lag could be of the other shop.
	_, _, log = invokeOn(t, old, "fit", "-", "--time", "day", "--clusters", "shp", "--derive", "g=lag(sales)", "--outcome", "g=1")
	if !strings.Contains(log, `did you mean "shop"`) {
		t.Errorf("misspelt clusters: %s", log)
	}

	const days = 1100 // Reasons are found in batches, and the second begins within the south's days.
	fresh, busy := shops(100, 100+days)
	status, out, log := invokeOn(t, fresh, "decide", rule, "-", "--reasons", "1")
	if status != 0 || !strings.Contains(log, "2 of the 2200 rows lack their history") || strings.Contains(log, "does not risk") {
		t.Fatal(log)
	}
	for i, line := range strings.Split(strings.TrimSpace(out), "\n")[1:] {
		action := "undecided"
		if i%days > 0 {
			action = map[bool]string{true: "decline", false: "act"}[busy[i-1]]
		}
		cells := strings.Split(line, ",")
		if cells[2] != action || (cells[4] == "before lacks its history") != (action == "undecided") {
			t.Fatalf("got %q, want %s, with a reason to match", line, action)
		}
	}
}

func TestAPanelFromTheShellIsRigorous(t *testing.T) {
	rule := filepath.Join(t.TempDir(), "busy.rule")
	old, _ := shops(0, 60)
	fit := func(flags ...string) string {
		_, out, log := invokeOn(t, old, append([]string{
			"fit", "-", "--derive", "before=lag(sales, 1)", "--derive", "busy=lead(sales, 1) > 20", "--filter", "not missing(busy)",
			"--outcome", "busy=1", "--predictors", "before", "--known", "before", "--horizon", "1", "--time", "day",
		}, flags...)...)
		return out + log
	}
	if said := fit("--clusters", "day"); !strings.Contains(said, "rows 1 and 61 both have") || !strings.Contains(said, "--series") {
		t.Errorf("with no series: %s", said)
	}
	if said := fit("--clusters", "shop"); !strings.Contains(said, "--clusters day --max-cluster N") {
		t.Errorf("with shops as clusters: %s", said)
	}
	said := fit("--series", "shop", "--clusters", "day", "--max-cluster", "2", "--save", rule)
	if !strings.Contains(said, "whole periods") || strings.Contains(strings.ToLower(said), "indicative") {
		t.Errorf("with days as clusters: %s", said)
	}

	fresh, _ := shops(100, 102)
	_, out, log := invokeOn(t, fresh, "decide", rule, "-", "--scores")
	lines := strings.Split(strings.TrimSpace(out), "\n")
	if len(lines) != 5 || strings.Contains(log, "is missing") {
		t.Fatal(out, log)
	}
	for i, line := range lines[1:] {
		if strings.HasSuffix(line, ",,") != (i%2 == 0) {
			t.Errorf("got %q, want blank scores for each shop's first day alone", line)
		}
	}
}
