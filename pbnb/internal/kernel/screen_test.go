package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/sampler"
)

// contracted returns n rows with an intercept, and a cloud whose coefficients
// have the given spread around one rule. The alter function may change a row.
func contracted(rng *rand.Rand, n, q, particles int, spread float64, alter func(row, centre []float64)) (*Risk, []float64) {
	r, centre := NewRisk(q), fill(q, rng.NormFloat64)
	for range n {
		row := fill(q+1, rng.NormFloat64)
		row[0] = 1
		alter(row, centre)
		r.Add(row, row[q], rng.Float64(), rng.Float64())
	}
	theta := slices.Repeat(centre, particles)
	for k := range theta {
		theta[k] += spread * rng.NormFloat64()
	}
	return r, theta
}

// openShare returns the share of the rows that the screen leaves to the kernel.
func openShare(r *Risk, theta []float64) float64 {
	r.ready.Do(r.prepare)
	s := r.metric.newScreen(sampler.NewBatch(r.q, theta))
	if s == nil {
		return 1
	}
	var open, rows int
	for _, c := range r.chunks {
		list, _ := r.sift(s, c)
		open, rows = open+len(list), rows+c.rows
	}
	return float64(open) / float64(rows)
}

func TestScreenChangesNoBit(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	cases := map[string]func(row, centre []float64){
		"plain":           func(_, _ []float64) {},
		"no offset":       func(row, _ []float64) { row[len(row)-1] = 0 },
		"constant offset": func(row, _ []float64) { row[len(row)-1] = 0.75 },
		"collinear":       func(row, _ []float64) { row[0] = -3 * row[len(row)-2] },
		"heavy tails":     func(row, _ []float64) { row[len(row)-2] *= math.Exp(rng.NormFloat64()) },
		"on the boundary": func(row, centre []float64) {
			if rng.IntN(4) == 0 {
				row[len(centre)] = floats.Dot(row[:len(centre)], centre) * (1 + 1e-7*rng.NormFloat64())
			}
		},
	}
	eachInstructionSet(t, func(t *testing.T) {
		for name, alter := range cases {
			for k, spread := range []float64{0, 1e-7, 1e-3, 0.02} {
				q := []int{7, 12, 1, 3}[k]
				r, theta := contracted(rng, screenFrom(q)+k, q, 45, spread, alter)
				if open := openShare(r, theta); !(open <= 0.6) {
					t.Errorf("%s, spread %g: %.0f%% of the rows stay open", name, spread, 100*open)
				}
				// Rows that the metric has not seen, and would have refused.
				metric := r.metric
				for _, x := range []float64{math.NaN(), math.Inf(1), 1e38, -1e20, 1e-44, 0} {
					r.Add(slices.Repeat([]float64{x}, q), 0, 1, 0)
				}
				r.ready.Do(r.prepare)
				r.metric = metric
				screened := energies(t, r, theta)
				if r.metric = nil; !slices.Equal(screened, energies(t, r, theta)) {
					t.Errorf("%s, spread %g: the screen changes the risk", name, spread)
				}
			}
		}
	})
}

func TestWideCloudIsNotScreened(t *testing.T) {
	r, theta := contracted(rand.New(rand.NewPCG(1, 2)), 4000, 5, 64, 1, func(_, _ []float64) {})
	if open := openShare(r, theta); open != 1 {
		t.Errorf("%g of the rows stay open", open)
	}
}

// BenchmarkScreen times 256 particles on 100,000 rows, with and without the screen.
func BenchmarkScreen(b *testing.B) {
	const n, q, particles = 100_000, 21, 256
	for _, spread := range []float64{0.1, 0.03, 0.01} {
		r, theta := contracted(rand.New(rand.NewPCG(1, 2)), n, q, particles, spread, func(_, _ []float64) {})
		open := openShare(r, theta)
		for _, name := range []string{"on", "off"} {
			b.Run(fmt.Sprint("spread=", spread, "/", name), func(b *testing.B) {
				for b.Loop() {
					energies(b, r, theta)
				}
				b.ReportMetric(100*open, "%open")
			})
			r.metric, open = nil, 1
		}
	}
}
