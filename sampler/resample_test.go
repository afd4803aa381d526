package sampler

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"
)

func TestOffspringAreWithinOneOfTheirExpectation(t *testing.T) {
	property := rapid.Custom(func(t *rapid.T) []float64 {
		return rapid.SliceOfN(rapid.OneOf(rapid.Just(0.0), rapid.Float64Range(0, 1)), 1, 30).Draw(t, "weights")
	})
	for seed := range 500 {
		weights := property.Example(seed)
		if floats.Sum(weights) < 1e-100 {
			continue
		}
		floats.Scale((1-1e-15)/floats.Sum(weights), weights) // As rounding may leave them.
		for _, u := range []float64{0, 0.37, math.Nextafter(1, 0)} {
			count, total := make([]int, len(weights)), 0
			offspring(count, weights, u)
			for i, c := range count {
				total += c
				if !(math.Abs(float64(c)-weights[i]*float64(len(weights))) <= 1+1e-9) || weights[i] == 0 && c > 0 {
					t.Fatalf("weights %v, u = %g: copies %v", weights, u, count)
				}
			}
			if total != len(weights) {
				t.Fatalf("weights %v, u = %g: %d copies in all", weights, u, total)
			}
		}
	}
}
