package certify

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestInvertBinomialMatchesTheBetaQuantile(t *testing.T) {
	for _, c := range [][2]float64{{0, 1}, {0, 500}, {3, 4}, {37, 150}, {999, 1000}, {12, 1e6}, {3e5, 1e6}} {
		for _, delta := range []float64{0.7, 0.05, 1e-4} {
			k, n := c[0], c[1]
			got, want := invertBinomial(k, n, delta), distuv.Beta{Alpha: k + 1, Beta: n - k}.Quantile(1-delta)
			if !(math.Abs(got-want) < 1e-12) {
				t.Errorf("%g of %g at δ = %g: got %.15g, want %.15g", k, n, delta, got, want)
			}
		}
	}
}
