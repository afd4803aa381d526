package ensemble

import (
	"math"

	"github.com/pbnb/pbnb/pbnb/bound"
)

// For any μ < 1/2, Markov's inequality bounds the vote's loss by
// E(Z−μ)²/(1/2−μ)². The numerator is the mean, over pairs, of the offset
// tandem loss (ℓ(h)−μ)(ℓ(h′)−μ). At μ = 0 this is the tandem bound, and at the
// best μ it is the Chebyshev-Cantelli inequality.

// A parabola bounds that numerator, E Z² − 2μ·E Z + μ², for every μ at once.
type parabola struct {
	square       quantity // An upper limit on E Z².
	lower, upper quantity // What stands for E Z when μ ≥ 0, and when μ < 0.
}

// ccTandem takes the limits on t and on g, at δ/2 each.
func (c *calculator) ccTandem() parabola {
	g := c.gibbs(c.delta / 2)
	return parabola{c.upper(c.pairs(c.of(tandem), c.delta/2)), c.lower(g), c.upper(g)}
}

// ccSplit applies split-kl to the three values of the offset tandem loss. That
// gives μ² + (1−2μ)t⁺ − μx⁻ for μ ≥ 0, and μ² + (1−μ)t⁺ − μ(t+x)⁺ below 0. Each
// limit is taken at the given δ: a fixed sign of μ needs two, and a free one three.
func (c *calculator) ccSplit(delta float64) parabola {
	t := c.upper(c.pairs(c.of(tandem), delta))
	x := c.lower(c.pairs(c.of(exactlyOne), delta))
	either := c.upper(c.pairs(c.of(tandem).plus(1, c.of(exactlyOne)), delta))
	return parabola{t, t.plus(0.5, x), t.plus(1, either).times(0.5)}
}

func (p parabola) at(mu float64) limit {
	mean := p.lower
	if mu < 0 {
		mean = p.upper
	}
	return overMargin(p.square.plus(-2*mu, mean).plus(1, constant(mu*mu)), mu)
}

func overMargin(numerator quantity, mu float64) limit {
	return limit{numerator.times(1 / ((0.5 - mu) * (0.5 - mu))), mu}
}

// best minimises over μ, which on each side of 0 has a closed form. The slopes
// hold μ fixed, which is right at a minimum.
func (p parabola) best() limit {
	best := p.at(0)
	for _, mean := range []float64{p.lower.value, p.upper.value} {
		if mu := (float64(mean/2) - p.square.value) / (0.5 - mean); mean < 0.5 && mu < 0.5 {
			if l := p.at(mu); l.value < best.value {
				best = l
			}
		}
	}
	return best
}

// gridSize is the number of values of μ, from −1/2 up to but not including
// 1/2, among which CCPBB and CCPBUB choose. Their events depend on μ, so each
// value gets δ/gridSize.
const gridSize = 400

func (c *calculator) bestOnGrid(m Method) limit {
	best := limit{quantity: constant(math.Inf(1))}
	for i := range gridSize {
		if l := c.atOffset(m, float64(i)/gridSize-0.5, c.delta/gridSize); l.value < best.value {
			best = l
		}
	}
	return best
}

// atOffset evaluates CCPBB or CCPBUB for a μ that was fixed beforehand.
func (c *calculator) atOffset(m Method, mu, delta float64) limit {
	// The loss when both of a pair err, when one does, and when neither does.
	both, one, neither := float64((1-mu)*(1-mu)), float64(-mu*(1-mu)), float64(mu*mu)
	expect := func(both, one, neither float64) quantity {
		return constant(neither).plus(both-neither, c.of(tandem)).plus(one-neither, c.of(exactlyOne))
	}
	mean := expect(both, one, neither)
	kl := c.of(divergence).times(2)
	sample := bound.Moments{KL: kl.value, N: c.m, Low: min(one, neither), High: both}
	sample.Mean = min(max(mean.value, sample.Low), sample.High)
	spread := expect(float64(both*both), float64(one*one), float64(neither*neither))
	inequality := bound.UnexpectedBernstein
	sample.MeanSquare = max(spread.value, 0)
	if m == CCPBB {
		a, b := both-neither, one-neither
		spread = c.of(tandemVariance).times(a*a).plus(b*b, c.of(exactlyOneVariance)).plus(2*a*b, c.of(covariance))
		sample.Variance = max(spread.value, 0)
		inequality = bound.EmpiricalBennett
	}
	tuned, err := inequality(sample, delta)
	return overMargin(mean.plus(tuned.BySpread, spread).plus(tuned.ByKL, kl).withValue(c.check(tuned.Upper, err)), mu)
}
