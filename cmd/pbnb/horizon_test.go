package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

func TestASavedRuleKeepsItsHorizon(t *testing.T) {
	months := func(n int) string {
		return lines("month,x,y\n", 1, n, func(i int, x float64, y int) string { return fmt.Sprintf("%d,%.6f,%d", i, x, y) })
	}
	rule := filepath.Join(t.TempDir(), "rule")
	printed[fitJSON](t, months(80), "fit", "-", "--outcome", "y=1", "--time", "month", "--horizon", "6", "--holdout", "0", "--save", rule)
	inherited := printed[certifyJSON](t, months(200), "certify", rule, "-")
	if inherited.Sampling != (table.Sampling{Time: "month", Horizon: 6}) || inherited.Rows != 115 ||
		!mentions(inherited.Notes, "--horizon") || !mentions(inherited.Warnings, "5 rows were left out") {
		t.Errorf("%d rows under %s, with the notes %q and the warnings %q",
			inherited.Rows, inherited.Sampling, inherited.Notes, inherited.Warnings)
	}
	if stated := printed[certifyJSON](t, months(200), "certify", rule, "-", "--horizon", "12"); stated.Rows != 109 {
		t.Errorf("--horizon 12 certifies %d rows", stated.Rows)
	}
}
