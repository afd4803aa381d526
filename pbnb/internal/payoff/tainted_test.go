package payoff

import (
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

func TestAColumnIsTaintedByAllTheSourcesOfTheOutcome(t *testing.T) {
	data, err := table.New(table.Numbers("day", []float64{1, 2, 3, 4}), table.Numbers("price", []float64{3, 1, 4, 2}))
	if err == nil {
		data, err = data.Sampled(table.Sampling{Time: "day"})
	}
	for _, d := range [][2]string{
		{"up", "lead(price, 1) > price"}, {"move", "lead(price, 1) - price"}, {"hedged", "up * day"},
		{"change", "price - lag(price, 1)"}, {"before", "lag(up, 1)"}, {"high", "price > 2"},
	} {
		if err == nil {
			data, err = data.Derive(d[0], d[1])
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	for outcome, want := range map[string][]string{
		"up":     {"up", "move", "hedged"},
		"day":    {"day", "hedged"},
		"high":   data.Names()[1:],
		"absent": nil,
	} {
		got := slices.DeleteFunc(data.Names(), func(name string) bool { return !Spec{Column: outcome}.Tainted(data, name) })
		if !slices.Equal(got, want) {
			t.Errorf("the outcome %s taints %q, want %q", outcome, got, want)
		}
	}
}
