package suspect

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

func TestLeaksAreGraded(t *testing.T) {
	const n = 2000
	random := rand.New(rand.NewPCG(8, 1))
	// sometimes returns 0, or with some chance a whole number from 1 to most.
	sometimes := func(chance float64, most int) func() float64 {
		return func() float64 {
			if random.Float64() < chance {
				return float64(1 + random.IntN(most))
			}
			return 0
		}
	}
	zero, blank := sometimes(0, 1), math.NaN
	for _, c := range []struct {
		name            string
		paid, defaulted func() float64
		evidence        string
		asStake         bool
	}{
		{"every default written off", zero, sometimes(1, 9000), "predicts 2000 of 2000", true},
		{"60% written off", zero, sometimes(0.6, 9000), "hardly ever varies", true},
		{"30% written off", zero, sometimes(0.3, 9000), "hardly ever varies", true},
		{"with slips", sometimes(0.003, 9000), sometimes(0.6, 9000), "hardly ever varies", true},
		{"blank when paid", blank, func() float64 { return []float64{blank(), random.Float64()}[random.IntN(2)] }, "hardly ever varies", true},
		{"blank or 0 when paid", func() float64 { return []float64{blank(), 0}[random.IntN(2)] }, sometimes(0.4, 9000), "hardly ever varies", true},
		{"8% written off", zero, sometimes(0.08, 9000), "", true},
		{"near copy", sometimes(0.025, 1), sometimes(0.95, 1), "by itself it predicts", true},
		{"necessary condition", sometimes(0.6, 1), sometimes(1, 1), "", true},
		{"rare flag", zero, sometimes(0.005, 1), "", false},
		{"rare flag of the common outcome", sometimes(0.01, 1), zero, "", false},
		{"strong predictor", sometimes(0.05, 9000), sometimes(0.6, 9000), "", false},
		{"constant", zero, zero, "", false},
	} {
		values, paid, defaulted := make([]float64, n), make([]bool, n), make([]bool, n)
		for i := range values {
			defaulted[i] = random.Float64() < 0.3
			if paid[i], values[i] = !defaulted[i], c.paid(); defaulted[i] {
				values[i] = c.defaulted()
			}
		}
		column, rows := table.Numbers("x", values), firstRows(n)
		for _, first := range [][]bool{paid, defaulted} {
			if got := GivesAway(column, rows, first, false); (got == "") != (c.evidence == "") || !strings.Contains(got, c.evidence) {
				t.Errorf("%s: got %q, want %q", c.name, got, c.evidence)
			}
			if got := GivesAway(column, rows, first, true); (got != "") != c.asStake {
				t.Errorf("%s: as a stake, got %q", c.name, got)
			}
			if GivesAway(column, nil, first, true)+GivesAway(column, nil, first, false) != "" {
				t.Errorf("%s: a finding from no rows", c.name)
			}
		}
	}
}

func TestAPerfectPredictorIsDoubtedOnFewRowsToo(t *testing.T) {
	for n, want := range map[int]bool{12: false, 22: true, 44: true} {
		values, first := make([]float64, n), make([]bool, n)
		for i := range values {
			values[i], first[i] = float64(i), 2*i < n
		}
		for _, stake := range []bool{false, true} {
			if got := GivesAway(table.Numbers("x", values), firstRows(n), first, stake); (got != "") != want {
				t.Errorf("on %d rows: got %q, want a finding: %t", n, got, want)
			}
		}
	}
}
