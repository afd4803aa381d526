package arith

import (
	"math"
	"slices"

	"github.com/pbnb/pbnb/sampler/ieee"
)

// Sum returns Σ x[i].
func Sum(x []float64) float64 { return ieee.Sum(x) }

// Dot returns Σ x[i]·y[i].
func Dot(x, y []float64) float64 { return ieee.Dot(x, y) }

// AddScaled adds a·x to dst.
func AddScaled(dst []float64, a float64, x []float64) { AddScaledTo(dst, dst, a, x) }

// AddScaledTo sets dst to y + a·x, and returns it.
func AddScaledTo(dst, y []float64, a float64, x []float64) []float64 {
	dst, y = dst[:len(x)], y[:len(x)]
	i := 0
	for ; i < len(x)-3; i += 4 {
		dst[i] = y[i] + float64(a*x[i])
		dst[i+1] = y[i+1] + float64(a*x[i+1])
		dst[i+2] = y[i+2] + float64(a*x[i+2])
		dst[i+3] = y[i+3] + float64(a*x[i+3])
	}
	for ; i < len(x); i++ {
		dst[i] = y[i] + float64(a*x[i])
	}
	return dst
}

// Norm returns the Euclidean length of x, even where its square would overflow.
func Norm(x []float64) float64 {
	square := Dot(x, x)
	if square > 1e-280 && square < 1e280 {
		return math.Sqrt(square)
	}
	var largest, sum float64
	for _, v := range x {
		largest = max(largest, math.Abs(v))
	}
	if largest == 0 || math.IsInf(largest, 1) {
		return largest
	}
	for _, v := range x {
		sum += float64((v / largest) * (v / largest))
	}
	return largest * math.Sqrt(sum)
}

// Distance returns the Euclidean distance between x and y.
func Distance(x, y []float64) float64 {
	var sum float64
	for i, v := range x {
		sum += float64((v - y[i]) * (v - y[i]))
	}
	return math.Sqrt(sum)
}

// LogSumExp returns ln Σ exp x[i], for at least one term.
func LogSumExp(x []float64) float64 {
	top := slices.Max(x)
	if math.IsInf(top, 0) {
		return top
	}
	var sum float64
	for _, v := range x {
		sum += Exp(v - top)
	}
	return Log(sum) + top
}

// Mean returns the mean of x. Nil weights are equal.
func Mean(x, weights []float64) float64 {
	if weights == nil {
		return Sum(x) / float64(len(x))
	}
	return Dot(x, weights) / Sum(weights)
}

// PopVariance returns the mean squared deviation of x from its mean.
func PopVariance(x []float64) float64 { return squares(x) / float64(len(x)) }

// StdDev returns the standard deviation of a sample, with n − 1 for the divisor.
func StdDev(x []float64) float64 { return math.Sqrt(squares(x) / float64(len(x)-1)) }

// squares returns Σ (x[i] − mean)², corrected for the rounding of the mean.
func squares(x []float64) float64 {
	mean := Mean(x, nil)
	var sum, sumSq float64
	for _, v := range x {
		sum += v - mean
		sumSq += float64((v - mean) * (v - mean))
	}
	return sumSq - sum*sum/float64(len(x))
}
