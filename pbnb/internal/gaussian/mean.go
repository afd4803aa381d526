package gaussian

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/linear"
)

// meanObjective is (35): Σ w_i·Φ(−z_i) + ½‖μ‖², with z_i = a_i·μ + shift_i the
// margin of row i, signed by its outcome and divided by ‖φ_i‖.
type meanObjective struct {
	directions      blas64.General // Column i is a_i.
	shifts, weights []float64
	z               []float64
	tail            *tailTable
}

func newMeanObjective(s linear.Sample, lambda float64) *meanObjective {
	n := s.Len()
	o := &meanObjective{
		directions: blas64.General{Rows: s.Width, Cols: n, Stride: max(n, 1), Data: make([]float64, max(n, 1)*s.Width)},
		shifts:     make([]float64, n),
		weights:    rowWeights(s, lambda),
		z:          make([]float64, n),
		tail:       sharedTail(),
	}
	for i := range n {
		norm := floats.Norm(s.Row(i), 2)
		if norm == 0 { // No μ changes this row's decision.
			continue
		}
		if !s.Positive[i] {
			norm = -norm
		}
		o.shifts[i] = -s.Offsets[i] / norm
		for j, v := range s.Row(i) {
			o.directions.Data[j*n+i] = v / norm
		}
	}
	return o
}

// evaluate returns the objective at mu and writes its gradient.
func (o *meanObjective) evaluate(gradient, mu []float64) float64 {
	copy(o.z, o.shifts)
	blas64.Gemv(blas.Trans, 1, o.directions, vector(mu), 1, vector(o.z))
	value := o.tail.sum(o.z, o.weights)
	copy(gradient, mu)
	blas64.Gemv(blas.NoTrans, 1, o.directions, vector(o.z), 1, vector(gradient))
	return value + floats.Dot(mu, mu)/2
}

func vector(v []float64) blas64.Vector { return blas64.Vector{N: len(v), Inc: 1, Data: v} }

// sameBasin is the distance within which a descent is taken to have joined an
// earlier one. Each a_i has length 1, so over this distance no z_i moves by
// more than a quarter of the scale on which Φ bends.
const sameBasin = 0.25

// searchMean returns the lowest minimum reached from starts prior draws.
func searchMean(ctx context.Context, o *meanObjective, starts int, rng *rand.Rand) ([]float64, error) {
	type minimum struct {
		at    []float64
		value float64
	}
	var found []minimum
	known := func(mu []float64, value float64) bool {
		return slices.ContainsFunc(found, func(m minimum) bool {
			return value >= m.value && floats.Distance(mu, m.at, 2) < sameBasin
		})
	}
	q := o.directions.Rows
	best := minimum{make([]float64, q), math.Inf(1)}
	search := newBFGS(q, o.evaluate)
	for range starts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		mu := make([]float64, q)
		for j := range mu {
			mu[j] = rng.NormFloat64()
		}
		if value := search.run(mu, known); !known(mu, value) {
			found = append(found, minimum{mu, value})
			if value < best.value {
				best = minimum{mu, value}
			}
		}
	}
	return best.at, nil
}
