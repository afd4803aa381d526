// Package ieee does arithmetic that gives the same bits on every processor.
//
// IEEE 754 fixes the result of +, −, ×, ÷ and √, and little else in Go is fixed.
// The compiler may fuse x*y + z into one rounding, as it does on arm64, unless
// the product is written float64(x*y). The last bit of math.Exp and math.Log
// depends on the processor, and so does the order in which gonum adds up a
// vector. A sampler turns one such bit into another cloud of particles.
//
// So an energy or a prior that must repeat its numbers on another machine
// converts its products, and calls the functions here.
package ieee

import "math"

// Sum returns Σ x[i].
func Sum(x []float64) float64 {
	var a, b, c, d float64 // Four sums hide the latency of an addition.
	for ; len(x) >= 4; x = x[4:] {
		a, b, c, d = a+x[0], b+x[1], c+x[2], d+x[3]
	}
	for _, v := range x {
		a += v
	}
	return (a + c) + (b + d)
}

// Dot returns Σ x[i]·y[i], or NaN if the lengths differ.
func Dot(x, y []float64) float64 {
	if len(x) != len(y) {
		return math.NaN()
	}
	var a, b, c, d float64
	i := 0
	for ; i < len(x)-3; i += 4 {
		a += float64(x[i] * y[i])
		b += float64(x[i+1] * y[i+1])
		c += float64(x[i+2] * y[i+2])
		d += float64(x[i+3] * y[i+3])
	}
	for ; i < len(x); i++ {
		a += float64(x[i] * y[i])
	}
	return (a + c) + (b + d)
}

// FMA32 returns x·y + z, rounded once, as the vector instructions of amd64 and
// arm64 compute it. It is math.FMA for float32.
func FMA32(x, y, z float32) float32 {
	product, addend := float64(float64(x)*float64(y)), float64(z) // Both are exact.
	sum := product + addend
	bits := math.Float64bits(sum)
	if bits<<36 != 0 {
		return float32(sum)
	}
	// The sum may have been rounded to a point midway between two float32s.
	// Knuth's two-sum gives what it lost, which says to which side it belongs.
	part := sum - product
	switch lost := (product - (sum - part)) + (addend - part); {
	case !(math.Abs(lost) > 0):
	case (lost > 0) == (sum > 0):
		bits++
	default:
		bits--
	}
	return float32(math.Float64frombits(bits))
}
