package ensemble

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// Every bound holds for all weights at once, so an optimiser that stops early
// or in the wrong valley loses tightness and never validity.

// A point is a choice of weights, and a bound there.
type point struct {
	logWeights, weights []float64
	limit
	gradient []float64 // Of the bound, in the weights.
}

// An optimiser minimises one bound over the weights.
type optimiser struct {
	*statistics
	method Method
	delta  float64
}

// at evaluates f at the weights ∝ exp(theta).
func (o optimiser) at(theta []float64, f func(*calculator) limit) (point, error) {
	p := point{logWeights: slices.Clone(theta)}
	p.weights = normalise(p.logWeights)
	c := calculator{summary: o.summarise(p.weights, o.method.depth()), delta: o.delta}
	p.limit = f(&c)
	p.gradient = c.gradient(p.quantity)
	return p, c.err
}

// normalise shifts logarithms of weights so that the weights sum to 1, and
// returns the weights. Before the shift they may all underflow.
func normalise(logWeights []float64) []float64 {
	floats.AddConst(-floats.Max(logWeights), logWeights)
	floats.AddConst(-arith.LogSumExp(logWeights), logWeights)
	weights := make([]float64, len(logWeights))
	for i, lw := range logWeights {
		weights[i] = arith.Exp(lw)
	}
	return weights
}

// descend runs exponentiated gradient descent, ρ ← ρ·exp(−step·gradient), on
// the bound's kl form. The longest step tried is the reciprocal of the bound's
// slope in KL, which would land on the minimum if the rest were linear in ρ.
func (o optimiser) descend(ctx context.Context, theta []float64, f func(*calculator) limit) (point, error) {
	const mostSteps, leastGain, leastShare = 1000, 1e-10, 1e-9
	p, err := o.at(theta, f)
	share := 1.0
	for range mostSteps {
		if err != nil || !(p.slope[divergence] > 0) || share < leastShare {
			break
		}
		if err := ctx.Err(); err != nil {
			return point{}, err
		}
		theta = arith.AddScaledTo(make([]float64, len(theta)), p.logWeights, -share/p.slope[divergence], p.gradient)
		var next point
		if next, err = o.at(theta, f); !(next.value <= p.value) {
			share /= 4
			continue
		}
		gain := p.value - next.value
		p = next
		share = min(1, 1.5*share)
		if gain <= leastGain*p.value {
			break
		}
	}
	return p, err
}

// minimise returns the weights of the least bound that it finds.
func (o optimiser) minimise(ctx context.Context) ([]float64, error) {
	// Equal weights, and the best weights for the first-order bound.
	equal := make([]float64, len(o.loss))
	sharp, _, err := alternate(o.loss, equal, o.n, o.delta)
	if err != nil {
		return nil, err
	}
	var best point
	for i, start := range [][]float64{equal, sharp} {
		p, err := o.from(ctx, start)
		if err != nil {
			return nil, err
		}
		if i == 0 || p.value < best.value {
			best = p
		}
	}
	return best.weights, nil
}

// from finds a local minimum. A search of the grid of μ is too dear to repeat
// at every step, so CCPBB and CCPBUB alternate it with descents at a fixed μ.
func (o optimiser) from(ctx context.Context, theta []float64) (point, error) {
	free := func(c *calculator) limit { return c.limit(o.method) }
	if o.method != CCPBB && o.method != CCPBUB {
		return o.descend(ctx, theta, free)
	}
	p, err := o.at(theta, free)
	for mu := math.NaN(); err == nil && p.mu != mu; {
		mu = p.mu
		fixed := func(c *calculator) limit { return c.atOffset(o.method, mu, c.delta/gridSize) }
		before := p.value
		if p, err = o.descend(ctx, p.logWeights, fixed); err != nil {
			break
		}
		if p, err = o.at(p.logWeights, free); !(p.value < before) {
			break
		}
	}
	return p, err
}
