package trainers

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

func orFail[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// offers returns a problem of sales leads, with a loose ceiling. Rows for which
// redraw is true come from another stream.
func offers(t *testing.T, redraw func(row int) bool) learn.Problem {
	rows := make([][]float64, 2000)
	for i := range rows {
		rng := rand.New(rand.NewPCG(1+1e6*uint64(arith.Indicator(redraw(i))), uint64(i)))
		x := rng.NormFloat64()
		rows[i] = []float64{x, 10*rng.Float64() - 1, arith.Indicator(1.5*x-0.5+rng.NormFloat64() > 0)}
	}
	data := orFail(table.FromRows(rows, "x", "margin", "taken"))(t)
	spec := payoff.Spec{Column: "taken", Outcomes: [2]string{"1", "0"}, Pays: [2][2]string{{"margin", "-2"}}}
	return orFail(problem.New(problem.Task{
		Predictors: orFail(data.Drop("taken"))(t),
		Rewards:    orFail(spec.Read(data))(t),
		Plan:       orFail(sampling.Scheme{}.Plan(sampling.Design{}, len(rows), sampling.Needs{Preparation: 0.15}, 3))(t),
		Conditions: certify.Conditions{Seed: 3, MaxRegret: 40, Confidence: 0.95},
	}))(t)
}

func TestRecursivePriorIgnoresTheCertifiedRows(t *testing.T) {
	preparation, certified := offers(t, func(int) bool { return false }).Preparation()
	settled := func(redrawn []int) []any {
		r := orFail(newFirstPrior(t.Context(), offers(t, func(i int) bool { return slices.Contains(redrawn, i) }), 1))(t)
		knots := orFail(r.chooseKnots(t.Context(), preparation, 850))(t)
		if len(knots) != 1 {
			t.Fatalf("got the knots %v, want one for so loose a ceiling", knots)
		}
		return []any{r.encoder, r.mean, r.factor, knots}
	}
	if plain := settled(nil); !reflect.DeepEqual(plain, settled(certified)) || reflect.DeepEqual(plain, settled(preparation)) {
		t.Error("the prior must change with the preparation rows, and with no others")
	}
}
