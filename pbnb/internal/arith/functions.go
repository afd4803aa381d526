// Package arith stands in for the parts of math and gonum whose last bits depend
// on the processor, so that one seed gives one fit everywhere. It builds on
// package ieee, which says why they do. The command .ci/arith finds any
// arithmetic that bypasses the two.
//
// Names and arguments are those of the functions replaced. A change to the bits
// of any result needs a new [Edition].
package arith

import (
	"math"

	"github.com/pbnb/pbnb/sampler/ieee"
)

// Edition names the roundings with which fits are made.
const Edition = "ieee-1"

// Exp returns eˣ.
func Exp(x float64) float64 { return ieee.Exp(x) }

// Log returns ln x.
func Log(x float64) float64 { return ieee.Log(x) }

// Exp2 returns 2ˣ, which is exact for a whole x.
func Exp2(x float64) float64 {
	if !(math.Abs(x) < 2000) {
		return Exp(x)
	}
	whole := math.Round(x)
	return math.Ldexp(Exp((x-whole)*math.Ln2), int(whole))
}

// Expm1 returns eˣ − 1, also for tiny x.
func Expm1(x float64) float64 {
	if !(math.Abs(x) < 0.7) {
		return Exp(x) - 1
	}
	var sum float64
	for _, c := range &expSeries {
		sum = c + float64(sum*x)
	}
	return x + float64(x*x*sum)
}

// expSeries runs from 1/17! to 1/2!.
var expSeries = [...]float64{
	1. / 355687428096000, 1. / 20922789888000, 1. / 1307674368000, 1. / 87178291200, 1. / 6227020800, 1. / 479001600,
	1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2,
}

// Log1p returns ln(1 + x), also for tiny x.
func Log1p(x float64) float64 {
	x = float64(x) // The caller's product must not fuse with the sums below.
	u := 1 + x
	if !(u > 0 && u < 1<<53) {
		return Log(u)
	}
	return Log(u) + (x-(u-1))/u // The second term undoes the rounding of u.
}

// Pow returns xʸ for x ≥ 0. A small whole exponent is multiplied out. Otherwise
// the error is about 1 + |y·ln x| units in the last place.
func Pow(x, y float64) float64 {
	if !(y >= 0 && y <= 64 && y == math.Trunc(y)) {
		return Exp(y * Log(x))
	}
	product := 1.0
	for n := int(y); n > 0; n, x = n/2, x*x {
		if n%2 == 1 {
			product *= x
		}
	}
	return product
}

// Indicator returns 1 for true and 0 for false.
func Indicator(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

// Indicators returns the [Indicator] of each.
func Indicators(is []bool) []float64 {
	values := make([]float64, len(is))
	for i := range is {
		values[i] = Indicator(is[i])
	}
	return values
}

// LogLoss returns minus the log probability that a logit with this margin
// gives to the outcome y.
func LogLoss(margin float64, y bool) float64 {
	if y {
		margin = -margin
	}
	// ln(1 + e^m), written so that e^m cannot overflow.
	return max(margin, 0) + Log1p(Exp(-math.Abs(margin)))
}
