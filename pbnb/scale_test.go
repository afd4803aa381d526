package pbnb

import (
	"fmt"
	"math"
	"testing"

	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/sampler"
)

// BenchmarkDefaultFitOnLoans times the default model on all the rows.
func BenchmarkDefaultFitOnLoans(b *testing.B) {
	loans := datasets.Loans()
	payoff := Utility().Outcome("Status", "good", "bad").Payoffs("0.01 * Time * Amount", "-0.75 * Amount", 0, 0).MaxRegret(4500)
	for b.Loop() {
		orFail(Gibbs(payoff).NoHoldout().Fit(b.Context(), loans))(b)
	}
}

// BenchmarkDefaultFitByRows times the default model on all the rows of 20 normal columns
// with a logistic outcome.
func BenchmarkDefaultFitByRows(b *testing.B) {
	for _, n := range []int{1000, 10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			if n > 100_000 && testing.Short() {
				b.Skip("a million rows take minutes")
			}
			data := logisticRows(b, n)
			for b.Loop() {
				orFail(Gibbs(Utility().Outcome("y", "1", "0").Payoffs(1, -2, 0, 0)).NoHoldout().Fit(b.Context(), data))(b)
			}
		})
	}
}

func logisticRows(tb testing.TB, n int) *table.Table {
	rng, y := sampling.Stream(1, "rows"), make([]float64, n)
	var columns []*table.Column
	for j := range 20 {
		x := make([]float64, n)
		for i := range x {
			x[i] = rng.NormFloat64()
			y[i] += x[i] / float64(j+1)
		}
		columns = append(columns, table.Numbers(fmt.Sprint("x", j), x))
	}
	for i, score := range y {
		y[i] = arith.Indicator(rng.Float64() < 1/(1+math.Exp(-score)))
	}
	return orFail(table.New(append(columns, table.Numbers("y", y))...))(tb)
}

// BenchmarkManyCoefficients reports the mean and spread of ln Z at λ = 1600 for
// a linear class of 49 coefficients, at each effort. Runs that mix poorly come
// out low.
func BenchmarkManyCoefficients(b *testing.B) {
	data := datasets.GermanCredit()
	model := Gibbs(Utility().Outcome("class", "good", "bad").Payoffs(0, -5, -1, 0)).
		Prior(Prior().Logistic().Normal(0.2).WidenConstant(5)).Ladder(Ladder().Paper()).Lambda(1600).Preparation(0).NoHoldout()
	for _, effort := range []sampler.Effort{sampler.Paper, sampler.Balanced, sampler.Careful} {
		b.Run(effort.String(), func(b *testing.B) {
			var logZ []float64
			for seed := uint64(1000); b.Loop(); seed++ {
				rungs := orFail(model.Effort(effort).Seed(seed).Fit(b.Context(), data))(b).Posterior.Rungs
				logZ = append(logZ, rungs[len(rungs)-1].LogZ)
			}
			reportLogZ(b, logZ)
		})
	}
}
