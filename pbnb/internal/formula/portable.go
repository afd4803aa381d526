package formula

import "math"

// The last bit of math.Exp, math.Log and math.Pow depends on the processor.
// A payoff enters the decision, so these versions use only operations that
// IEEE 754 rounds one way. Each float64(…) forbids a fused multiply-add.

// Ln2High and Ln2Low are log 2 in two parts. The first has few bits, so its multiples are exact.
const (
	Ln2High = 0x1.62e42fep-1
	Ln2Low  = math.Ln2 - Ln2High
)

// exp writes x = k·log 2 + r with |r| < 0.35, and sums the Taylor series of eʳ.
func exp(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return x
	case x > 710:
		return math.Inf(1)
	case x < -746:
		return 0
	}
	k := math.Round(x / math.Ln2)
	r := x - float64(k*Ln2High) - float64(k*Ln2Low)
	sum := 1.0
	for n := 14.0; n >= 1; n-- {
		sum = 1 + float64(sum*r)/n
	}
	return math.Ldexp(sum, int(k))
}

// log writes x = m·2ᵏ with m near 1, and sums log m = 2(s + s³/3 + s⁵/5 + …)
// for s = (m−1)/(m+1).
func log(x float64) float64 {
	switch {
	case x == 0:
		return math.Inf(-1)
	case !(x > 0):
		return math.NaN()
	case math.IsInf(x, 1):
		return x
	}
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = float64(2*m), k-1
	}
	s := (m - 1) / (m + 1)
	sum := 0.0
	for n := 23.0; n >= 1; n -= 2 {
		sum = 2/n + float64(sum*float64(s*s))
	}
	return float64(float64(k)*Ln2High) + (float64(s*sum) + float64(float64(k)*Ln2Low))
}

// pow multiplies out a whole exponent, so that 10^2 is exactly 100.
func pow(x, y float64) float64 {
	switch {
	case math.IsNaN(x) || math.IsNaN(y):
		return math.NaN()
	case x == 1:
		return 1
	case y == 0.5:
		return math.Sqrt(x)
	case y != math.Trunc(y) || math.Abs(y) > 1<<53:
		return exp(float64(y * log(x)))
	}
	product := 1.0
	for n := uint64(math.Abs(y)); n > 0; n >>= 1 {
		if n&1 == 1 {
			product *= x
		}
		x *= x
	}
	if y < 0 {
		return 1 / product
	}
	return product
}

// NormalCDF returns Φ(x), with the same bits on every processor. It is here for
// the vote shares of saved rules, and formulas cannot call it.
func NormalCDF(x float64) float64 {
	z := math.Abs(x)
	density := exp(float64(-z*z)/2) / (math.Sqrt2 * math.SqrtPi)
	if z < 3 { // Φ(x) = ½ + φ(x)·(x + x³/3 + x⁵/(3·5) + …).
		sum := 1.0
		for n := 81.0; n >= 3; n -= 2 {
			sum = 1 + float64(sum*float64(z*z))/n
		}
		return 0.5 + float64(density*float64(x*sum))
	}
	// Laplace's continued fraction: 1 − Φ(z) = φ(z)/(z + 1/(z + 2/(z + …))).
	fraction := z
	for n := 60.0; n >= 1; n-- {
		fraction = z + n/fraction
	}
	if x < 0 {
		return density / fraction
	}
	return 1 - density/fraction
}
