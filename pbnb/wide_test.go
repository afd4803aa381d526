package pbnb

import (
	"fmt"
	"math"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/split"
	"github.com/pbnb/pbnb/pbnb/table"
)

var guessing = Utility().Outcome("y", "1", "0").ZeroOne()

// logOdds states an outcome by the first five of some standard normal columns.
type logOdds func(a, b, c, d, e float64) float64

var (
	sparse = logOdds(func(a, b, c, d, e float64) float64 { return 1.2*a - b + 0.8*c - 0.6*d + 0.4*e })
	curved = logOdds(func(a, b, c, d, _ float64) float64 { return 1.5*math.Sin(2*a) + 1.2*b*c + 0.5*d })
)

// rows draws a table. The five columns that count are spread among the others.
func (f logOdds) rows(tb testing.TB, seed uint64, n, width int) *table.Table {
	rng, columns := split.Stream(seed, "wide"), make([]*table.Column, width+1)
	for j := range width {
		x := make([]float64, n)
		for i := range x {
			x[i] = rng.NormFloat64()
		}
		columns[j] = table.Numbers(fmt.Sprint("x", j), x)
	}
	y := make([]float64, n)
	for i := range y {
		x := func(k int) float64 { return columns[(k+1)*(width/5)-1].Float(i) }
		y[i] = indicator(rng.Float64() < 1/(1+math.Exp(-f(x(0), x(1), x(2), x(3), x(4)))))
	}
	columns[width] = table.Numbers("y", y)
	return orFail(table.New(columns...))(tb)
}

// BenchmarkFitByColumns times fits to 2000 rows, five of whose columns count.
func BenchmarkFitByColumns(b *testing.B) {
	for _, learner := range []struct {
		name string
		Learner
	}{{"default", Gibbs(guessing)}, {"Recursive", Recursive(guessing)}} {
		for _, width := range []int{20, 100, 200, 1000, 2000, 5000} {
			b.Run(fmt.Sprint(learner.name, "/columns=", width), func(b *testing.B) {
				data := sparse.rows(b, 1, 2000, width)
				for b.Loop() {
					orFail(learner.Fit(b.Context(), data))(b)
				}
			})
		}
	}
}
