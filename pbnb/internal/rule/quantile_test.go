package rule

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestWeightedQuantileAgreesWithSorting(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for n := 1; n < 200; n++ {
		values, x, w := make([]weighted, n), make([]float64, n), make([]float64, n)
		for i := range values {
			x[i], w[i] = float64(rng.IntN(40)), rng.ExpFloat64() // With ties, as after resampling.
			values[i] = weighted{x[i], w[i]}
		}
		stat.SortWeighted(x, w)
		for _, p := range []float64{0.05, 0.5, 0.95} {
			if got, want := weightedQuantile(values, p), stat.Quantile(p, stat.Empirical, x, w); got != want {
				t.Fatalf("%d values, p = %g: got %g, want %g", n, p, got, want)
			}
		}
	}
}
