package trainers

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
)

// meanObjective is (35): Σ w_i·Φ(−z_i) + ½‖μ‖², with z_i = a_i·μ + shift_i the
// margin of row i, signed by its outcome and divided by ‖φ_i‖.
type meanObjective struct {
	directions      []float64 // Row-major. Column i is a_i.
	width           int
	shifts, weights []float64
	z               []float64
	tail            *tailTable
}

func newMeanObjective(s problem.Sample, lambda float64) *meanObjective {
	n := s.Len()
	o := &meanObjective{
		directions: make([]float64, n*s.Width), width: s.Width,
		shifts:  make([]float64, n),
		weights: rowWeights(s, lambda),
		z:       make([]float64, n),
		tail:    sharedTail(),
	}
	for i := range n {
		norm := arith.Norm(s.Row(i))
		if norm == 0 { // No μ changes this row's decision.
			continue
		}
		if !s.Positive[i] {
			norm = -norm
		}
		o.shifts[i] = -s.Offsets[i] / norm
		for j, v := range s.Row(i) {
			o.directions[j*n+i] = v / norm
		}
	}
	return o
}

// evaluate returns the objective at mu and writes its gradient.
func (o *meanObjective) evaluate(gradient, mu []float64) float64 {
	copy(o.z, o.shifts)
	arith.AddRows(o.z, mu, o.directions)
	value := o.tail.sum(o.z, o.weights)
	for j, m := range mu {
		gradient[j] = m + arith.Dot(o.directions[j*len(o.z):][:len(o.z)], o.z)
	}
	return value + float64(arith.Dot(mu, mu)/2)
}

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
			return value >= m.value && arith.Distance(mu, m.at) < sameBasin
		})
	}
	q := o.width
	best := minimum{make([]float64, q), math.Inf(1)}
	search := newBFGS(q, o.evaluate)
	for range starts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		mu := make([]float64, q)
		for j := range mu {
			mu[j] = arith.Normal(rng)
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
