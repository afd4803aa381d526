package pbnb_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// degenerateTable has a few rows, both outcomes, and columns that teach nothing.
func degenerateTable(rng *rand.Rand) *table.Table {
	n := []int{2, 3, 5, 12, 40}[rng.IntN(5)]
	y := make([]float64, n)
	for i, rate := 2, rng.Float64(); i < n; i++ {
		y[i] = float64(oneIf(rng.Float64() < rate*rate))
	}
	y[0] = 1
	kinds := []func(i int) float64{
		func(int) float64 { return math.NaN() },
		func(int) float64 { return 7 },
		func(i int) float64 { return []float64{math.NaN(), 3}[oneIf(i == 1)] },
		func(i int) float64 { return float64(i) },
		func(i int) float64 { return y[i] },
		func(i int) float64 { return []float64{1e-300, 1e140}[oneIf(i == 0)] },
		func(int) float64 { return rng.NormFloat64() },
	}
	columns := []*table.Column{table.Numbers("y", y)}
	for j := range rng.IntN(4) {
		value, numbers, texts := kinds[rng.IntN(len(kinds))], make([]float64, n), make([]string, n)
		for i := range n {
			numbers[i] = value(i)
			texts[i] = strings.TrimSuffix(fmt.Sprint(numbers[i]), "NaN")
		}
		name := fmt.Sprint("x", j)
		columns = append(columns, []*table.Column{table.Numbers(name, numbers), table.Categories(name, texts)}[rng.IntN(2)])
	}
	return must(table.New(columns...))
}

func TestEveryLearnerSurvivesDegenerateTables(t *testing.T) {
	u := pbnb.Utility().Outcome("y", "1", "0").Payoffs(1, -3, 0, 0)
	fitted, tried := map[string]int{}, map[string]int{}
	for seed := range uint64(60) {
		data := degenerateTable(rand.New(rand.NewPCG(seed, 13)))
		h := []pbnb.Split{{}, pbnb.Random(0.4), pbnb.Last(0.5)}[seed%3]
		gibbs := pbnb.Gibbs(u).Particles(16)
		if seed%2 == 1 { // The others keep the default holdout.
			gibbs = gibbs.Holdout(h)
		}
		learners := []pbnb.Learner{
			gibbs, pbnb.PBNP(u).Lambda(1, 100).Starts(1).Holdout(h), pbnb.Recursive(u).Holdout(h),
			pbnb.ML(u).Ridge().Holdout(h), pbnb.MU(u).Holdout(h), pbnb.Forest(u).Trees(4).Holdout(h), pbnb.OccamTree(u).Holdout(h), pbnb.Constant(u).Holdout(h),
		}
		if seed < 4 && !testing.Short() {
			learners = append(learners, pbnb.PBGP(u).Holdout(h), pbnb.MUSMD(u).Holdout(h))
		}
		for _, l := range learners {
			name := fmt.Sprintf("%T", l)
			fit, err := l.Fit(t.Context(), data)
			if tried[name]++; err != nil {
				t.Logf("table %d, %s: %v", seed, name, err)
				continue
			}
			fitted[name]++
			// JSON refuses NaN and the infinities, wherever they are.
			if _, err := json.Marshal([]any{fit, fit.String(), fit.Certificates(), must(fit.Decide(data)), must(fit.Reasons(data)), must(fit.Explain(data)).Importance}); err != nil {
				t.Errorf("table %d, %s: %v", seed, name, err)
			}
		}
	}
	for name, count := range tried {
		if fitted[name] < count*3/4 {
			t.Errorf("%s fitted only %d of %d tables", name, fitted[name], count)
		}
	}
}
