package ensemble

import (
	"math"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// The C-bounds apply the Chebyshev-Cantelli inequality to the mass Z of the
// voters that err. They are written with x, the rate at which exactly one of
// a pair errs. Since x = 2(g−t) whatever the number of classes, so do they
// hold. With two classes x is the rate of disagreement.

// cTandem is (t⁺ − (g⁻)²)/(t⁻ − g⁺ + 1/4). It needs g⁺ < 1/2, of the limit
// and not merely of the estimate.
func (c *calculator) cTandem() float64 {
	g := c.gibbs(c.delta / 2)
	t := c.pairs(c.of(tandem), c.delta/2)
	gUp, gDown := c.upper(g).value, c.lower(g).value
	denominator := c.lower(t).value - gUp + 0.25
	if gUp >= 0.5 || denominator <= 0 {
		return 1
	}
	return (c.upper(t).value - float64(gDown*gDown)) / denominator
}

// c1 is 1 − (1−2g⁺)²/(1−2x⁻), with the exact constant ξ in both radii.
func (c *calculator) c1() float64 {
	radius := func(kl float64, n int) float64 {
		return (kl + arith.Log(2*c.check(bound.Xi(n))/c.delta)) / float64(n)
	}
	kl := c.moment[divergence]
	g := c.check(bound.InvertKLUpper(rate(c.moment[gibbs]), radius(kl, c.n)))
	x := c.check(bound.InvertKLLower(rate(c.moment[exactlyOne]), radius(2*kl, c.m)))
	if g >= 0.5 || x >= 0.5 {
		return 1
	}
	return 1 - (1-2*g)*(1-2*g)/(1-2*x)
}

// c2 is the supremum of 1 − (1−2t′−x′)²/(1−2x′) over one confidence region for
// both rates, cut by x′ ≤ 2(√t′ − t′), which every distribution obeys.
func (c *calculator) c2() float64 {
	t := rate(c.moment[tandem])
	x := rate(c.moment[exactlyOne])
	m := float64(c.m)
	if 2*t+x >= 1 {
		return 1
	}
	eps := (2*c.moment[divergence] + arith.Log((c.check(bound.Xi(c.m))+m)/c.delta)) / m
	// The divergence of the three outcomes is kl(t‖t′) + (1−t)·kl(x/(1−t)‖x′/(1−t′)),
	// so each t′ allows an interval of x′. The region is convex and both
	// functions searched are concave, so each has one peak. Where the interval
	// is empty, its negative length leads the search back.
	search := func(f func(t, low, high float64) float64) float64 {
		least, most := c.check(bound.InvertKLLower(t, eps)), c.check(bound.InvertKLUpper(t, eps))
		return peak(least, most, func(tp float64) float64 {
			left := max(0, eps-c.check(bound.KLBernoulli(t, tp))) / (1 - t)
			low := float64((1 - tp) * c.check(bound.InvertKLLower(x/(1-t), left)))
			high := min((1-tp)*c.check(bound.InvertKLUpper(x/(1-t), left)), 2*(math.Sqrt(tp)-tp))
			if low > high {
				return high - low
			}
			return max(0, f(tp, low, high))
		})
	}
	reach := search(func(t, _, high float64) float64 { return 2*t + high })
	if reach < 0 || reach >= 1-searchSlack {
		return 1
	}
	return searchSlack + search(func(t, low, high float64) float64 {
		x := min(max(2*t, low), high)
		return 1 - (1-2*t-x)*(1-2*t-x)/(1-2*x)
	})
}

// searchSlack covers what a search, which nears a peak from below, may miss.
const searchSlack = 1e-9

// peak returns the height of a function with one peak, by golden sections.
func peak(low, high float64, f func(float64) float64) float64 {
	const shrink = math.Phi - 1
	left, right := high-float64(shrink*(high-low)), low+float64(shrink*(high-low))
	atLeft, atRight := f(left), f(right)
	for range 70 {
		if atLeft < atRight {
			low, left, atLeft = left, right, atRight
			right = low + float64(shrink*(high-low))
			atRight = f(right)
		} else {
			high, right, atRight = right, left, atLeft
			left = high - float64(shrink*(high-low))
			atLeft = f(left)
		}
	}
	return max(atLeft, atRight)
}
