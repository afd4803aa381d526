package sampler

import (
	"context"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

var efforts = []Effort{Balanced, Paper, Careful}

// A runner is Run or SelfTuned.
type runner func(context.Context, Prior, Energy, Settings) (*Result, error)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func isotropic(q int, sd float64) Prior {
	return must(Normal(make([]float64, q), slices.Repeat([]float64{sd}, q)))
}

// bowl is half the squared distance from (1, …, 1).
var bowl = EnergyFunc(func(theta []float64) (e float64) {
	for _, t := range theta {
		e += (t - 1) * (t - 1) / 2
	}
	return e
})

// expect returns Σ W_i·g(θ_i).
func expect(c *Cloud, g func(theta []float64) float64) (sum float64) {
	for i, w := range c.Weights {
		sum += w * g(c.Theta[i*c.Dim:(i+1)*c.Dim])
	}
	return sum
}

// checkMean fails unless the values' mean is within four standard errors of
// want, and the standard error is small enough for that to mean something.
func checkMean(t *testing.T, name string, values []float64, want, precision float64) {
	t.Helper()
	mean, sd := stat.MeanStdDev(values, nil)
	se := sd / math.Sqrt(float64(len(values)))
	t.Logf("%s = %.4f ± %.4f, want %.4f", name, mean, se, want)
	if !(math.Abs(mean-want) <= 4*se && se <= precision) {
		t.Errorf("%s = %g ± %g, want %g ± %g", name, mean, se, want, precision)
	}
}

// checkSound fails unless every number of the result is what a caller may rely on.
func checkSound(t *testing.T, r *Result) {
	t.Helper()
	finite := func(values ...float64) bool { return !math.IsNaN(floats.Sum(values) * 0) }
	for _, rung := range r.Rungs {
		if !finite(rung.LogZ) || !(rung.ESS > 0.999 && rung.Acceptance >= 0 && rung.Acceptance <= 1 && rung.Moves > 0) {
			t.Fatalf("unsound rung %+v", rung)
		}
	}
	for _, c := range r.Clouds {
		if !finite(c.LogZ, c.LogZError, c.KL()) || !finite(c.Theta...) || !(floats.Min(c.Weights) >= 0) || !(math.Abs(floats.Sum(c.Weights)-1) < 1e-12) {
			t.Fatalf("unsound cloud %+v", c)
		}
	}
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("a statistical test, which takes many runs")
	}
}
