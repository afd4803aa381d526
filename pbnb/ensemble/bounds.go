package ensemble

import (
	"cmp"

	"github.com/pbnb/pbnb/pbnb/bound"
)

// A calculator evaluates bounds on one summary. It keeps the first error, so
// that the formulas can be written as they are printed.
type calculator struct {
	*summary
	delta float64
	err   error
}

func (c *calculator) check(value float64, err error) float64 {
	c.err = cmp.Or(c.err, err)
	return value
}

// A limit is a bound on the vote's loss in units of the largest loss. It is not
// yet clipped at 1, since a descent that starts above 1 may end below it.
type limit struct {
	quantity
	mu float64 // The offset that a Chebyshev-Cantelli bound chose.
}

// limit evaluates a method that applies. The C-bounds come without slopes.
func (c *calculator) limit(m Method) limit {
	switch m {
	case FirstOrder:
		return limit{quantity: c.upper(c.gibbs(c.delta)).times(2)}
	case Tandem:
		return limit{quantity: c.upper(c.pairs(c.of(tandem), c.delta)).times(4)}
	case Disagreement:
		g := c.upper(c.gibbs(c.delta / 2))
		x := c.lower(c.pairs(c.of(exactlyOne), c.delta/2))
		return limit{quantity: g.times(4).plus(-2, x)}
	case CTandem:
		return limit{quantity: constant(c.cTandem())}
	case C1:
		return limit{quantity: constant(c.c1())}
	case C2:
		return limit{quantity: constant(c.c2())}
	case CCTND:
		return c.ccTandem().best()
	case CCPBSkl:
		return c.ccSplit(c.delta / 3).best()
	default:
		return c.bestOnGrid(m)
	}
}

// An estimate is an empirical rate, and how far in kl the true one may lie.
type estimate struct{ rate, radius quantity }

// gibbs estimates the voters' mean loss. Each voter has its own rows. The
// radius may use the fewest, because by Jensen's inequality the moment bound
// for a larger sample implies the one for the smaller exponent.
func (c *calculator) gibbs(delta float64) estimate {
	return c.estimate(c.of(gibbs), c.of(divergence), c.n, delta)
}

// pairs estimates a rate over pairs, which are drawn from ρ×ρ and so pay the
// divergence twice.
func (c *calculator) pairs(q quantity, delta float64) estimate {
	return c.estimate(q, c.of(divergence).times(2), c.m, delta)
}

func (c *calculator) estimate(q, kl quantity, n int, delta float64) estimate {
	radius := c.check(bound.Radius(kl.value, n, delta))
	return estimate{q.withValue(rate(q.value)), kl.times(1 / float64(n)).withValue(radius)}
}

func (c *calculator) upper(e estimate) quantity { return c.invert(e, bound.InvertKLUpper) }
func (c *calculator) lower(e estimate) quantity { return c.invert(e, bound.InvertKLLower) }

func (c *calculator) invert(e estimate, inverse func(p, eps float64) (float64, error)) quantity {
	q := c.check(inverse(e.rate.value, e.radius.value))
	byRate, byRadius, err := bound.InvertKLSlopes(e.rate.value, q)
	return e.rate.times(byRate).plus(byRadius, e.radius).withValue(c.check(q, err))
}

// rate brings back a weighted mean of rates that rounding has pushed past 1.
func rate(p float64) float64 { return min(max(p, 0), 1) }
