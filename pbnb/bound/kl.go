package bound

import (
	"fmt"
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// KLBernoulli returns the divergence between two coins,
//
//	kl(p‖q) = p ln(p/q) + (1−p) ln((1−p)/(1−q)),
//
// with 0 ln 0 = 0. It is +Inf if q rules out what p allows.
func KLBernoulli(p, q float64) (float64, error) {
	if err := named("KLBernoulli", within("p", p, 0, 1), within("q", q, 0, 1)); err != nil {
		return 0, err
	}
	return klBernoulli(p, q), nil
}

func klBernoulli(p, q float64) float64 {
	// The formula's two terms cancel when q is near p, which is where a large
	// sample puts it. Adding q−p to one and p−q to the other makes both
	// non-negative.
	return klTerm(p, q, q-p) + klTerm(1-p, 1-q, p-q)
}

// klTerm returns a ln(a/b) + d, where d = b−a.
func klTerm(a, b, d float64) float64 {
	switch {
	case a == 0:
		return d
	case math.Abs(d) < a/2:
		return a * logRemainder(d/a)
	default:
		return d + float64(a*(arith.Log(a)-arith.Log(b)))
	}
}

// logRemainder returns x − ln(1+x), accurately also for small x.
func logRemainder(x float64) float64 {
	if math.Abs(x) > 0.01 {
		return x - arith.Log1p(x)
	}
	var sum float64
	for k := 10.0; k >= 2; k-- {
		sum = 1/k - float64(x*sum)
	}
	return x * x * sum
}

// InvertKLUpper returns kl⁺(p, ε), the largest q with kl(p‖q) ≤ ε. Rounding
// errs upwards.
func InvertKLUpper(p, eps float64) (float64, error) {
	if err := named("InvertKLUpper", within("p", p, 0, 1), nonNegative("eps", eps)); err != nil {
		return 0, err
	}
	return klUpper(p, eps), nil
}

// InvertKLLower returns kl⁻(p, ε), the smallest q with kl(p‖q) ≤ ε. Rounding
// errs downwards.
func InvertKLLower(p, eps float64) (float64, error) {
	if err := named("InvertKLLower", within("p", p, 0, 1), nonNegative("eps", eps)); err != nil {
		return 0, err
	}
	return klLower(p, eps), nil
}

func klUpper(p, eps float64) float64 { return invertKL(p, eps, 1) }
func klLower(p, eps float64) float64 { return invertKL(p, eps, 0) }

// invertKL bisects between p and end, and returns the outer end of the last
// bracket. Non-negative floats are ordered as their bits are, so halving the
// bits reaches neighbouring floats in 62 steps, however small the answer is.
func invertKL(p, eps, end float64) float64 {
	p = math.Abs(p) // The bits of −0 are out of order.
	if eps == 0 {
		return p
	}
	eps = above(eps, 0)
	inner, outer := math.Float64bits(p), math.Float64bits(end)
	for {
		middle := (inner + outer) / 2
		if middle == inner || middle == outer {
			return math.Float64frombits(outer)
		}
		if klBernoulli(p, math.Float64frombits(middle)) <= eps {
			inner = middle
		} else {
			outer = middle
		}
	}
}

// InvertKLSlopes returns the derivatives of q, the result of [InvertKLUpper]
// or [InvertKLLower] at p, so that a bound can be descended in its kl form.
// With D = (q−p)/(q(1−q)),
//
//	∂q/∂p = ln[ q(1−p) / (p(1−q)) ] / D        ∂q/∂ε = 1/D.
//
// Both are 0 where q has reached 0 or 1. The true ∂q/∂p is infinite at p = 0
// and p = 1, so there it is taken 1e-12 inside, which keeps a descent finite.
// Any other q must differ from p, as it does whenever ε > 0.
func InvertKLSlopes(p, q float64) (byP, byEps float64, err error) {
	if err := named("InvertKLSlopes", within("p", p, 0, 1), within("q", q, 0, 1)); err != nil {
		return 0, 0, err
	}
	if q == 0 || q == 1 {
		return 0, 0, nil
	}
	if p == q {
		return 0, 0, fmt.Errorf("bound.InvertKLSlopes: p and q are both %g, where the slope is infinite: "+
			"invert with eps above 0", p)
	}
	byEps = q * (1 - q) / (q - p)
	odds := p / (1 - p)
	switch p {
	case 0:
		odds = 1e-12 * min(1, q/(1-q))
	case 1:
		odds = 1e12 * max(1, q/(1-q))
	}
	return (arith.Log(q/(1-q)) - arith.Log(odds)) * byEps, byEps, nil
}

// Radius returns ε = (KL + ln(2√n/δ))/n, the distance in kl that
// [PACBayesKL] allows between the empirical and the true risk.
func Radius(kl float64, n int, delta float64) (float64, error) {
	if err := named("Radius", nonNegative("KL", kl), checkRows(n), checkDelta(delta)); err != nil {
		return 0, err
	}
	return radius(kl, n, delta), nil
}

func radius(kl float64, n int, delta float64) float64 {
	return (kl + arith.Log(2*math.Sqrt(float64(n))) - arith.Log(delta)) / float64(n)
}

// Xi returns the moment constant behind the kl bounds,
//
//	ξ(n) = Σ_{k=0..n} C(n,k) (k/n)^k (1−k/n)^(n−k),
//
// which lies between √n and 2√n. Lemma 10 of Pellatt and Sun starts the sum at
// k = 1, but its proof needs the term for k = 0.
func Xi(n int) (float64, error) {
	if err := named("Xi", checkRows(n)); err != nil {
		return 0, err
	}
	return xi(n), nil
}

func xi(rows int) float64 {
	// ξ(n) − 1 is Ramanujan's Q(n) = Σ_{k≥1} Π_{j<k} (n−j)/n. Its terms vanish
	// after a few √n, and for large n its expansion is exact to rounding.
	n := float64(rows)
	if rows > 10000 {
		root := math.Sqrt(math.Pi * n / 2)
		return above(root*(1+1/(12*n)+1/(288*n*n)), 2.0/3-4/(135*n))
	}
	sum := 1.0
	for j, term := 1.0, 1.0; term > 1e-18; j++ {
		sum += term
		term *= (n - j) / n
	}
	return above(sum, 0)
}
