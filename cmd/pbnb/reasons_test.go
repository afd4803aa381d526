package main

import (
	"encoding/csv"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestImportanceAndReasonsNameTheTrueColumn(t *testing.T) {
	dir, data := incomes(t)
	rule := filepath.Join(dir, "rule")
	_, out, log := invoke(t, "fit", data, "--outcome", "Y=<=50K", "--predictors", "x,kind", "--holdout", "0.4", "--json", "--save", rule)
	var result fitJSON
	if err := json.Unmarshal([]byte(out), &result); err != nil || len(result.Importance) != 2 {
		t.Fatalf("%v: %s%s", err, out, log)
	}
	if first := result.Importance[0]; first.Column != "x" || first.SE <= 0 || first.Payoff < 2*first.SE {
		t.Errorf("the importance is %+v", result.Importance)
	}
	_, out, _ = invoke(t, "fit", data, "--outcome", "Y=<=50K", "--holdout", "0", "--json")
	if strings.Contains(out, "importance") {
		t.Error("a fit with no holdout has importance")
	}

	// There are more rows than one batch.
	_, out, log = invokeOn(t, "x,kind\n"+strings.Repeat("99,a\n3,a\n", 1100), "decide", rule, "-", "--reasons", "3")
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil || len(rows) != 2201 || !slices.Equal(rows[0][4:], []string{"reason_1", "reason_2", "reason_3"}) {
		t.Fatalf("%v: %.200s%s", err, out, log)
	}
	for i, row := range rows[1:] {
		if want := [][]string{{"1", "x = 99", ""}, {"-1", "x = 3", ""}}[i%2]; !slices.Equal([]string{row[1], row[4], row[6]}, want) {
			t.Fatalf("row %d is %q", i+1, row)
		}
	}
	if status, _, log := invoke(t, "decide", rule, data, "--reasons", "-1"); status != 2 || !strings.Contains(log, "--reasons 3") {
		t.Errorf("status %d: %s", status, log)
	}
}
