package occam

import (
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// A Series is a prior on the whole numbers from 0, such as a tree's depth.
type Series string

// The two series of the slides. Each sums to 1.
const (
	Geometric Series = "geometric" // 1/2^(d+1).
	Quadratic Series = "quadratic" // 1/((d+1)(d+2)), about as flat as a series can be.
)

// Complexity returns ln(1/π(d)). It is NaN for a negative d or an unknown series.
func (s Series) Complexity(d int) float64 {
	next := float64(d) + 1
	switch {
	case d >= 0 && s == Geometric:
		return next * math.Ln2
	case d >= 0 && s == Quadratic:
		return arith.Log(next * (next + 1))
	}
	return math.NaN()
}

// treeComplexity returns ln(1/π(h)) for a binary tree of the given depth, when
// each of its tests is one of the given number of choices:
//
//	ln(1/π(depth)) + 2^depth·ln 2 + (2^depth − 1)·ln choices.
//
// The terms name the depth, the label of each leaf, and the test at each node.
// The slides omit the last, so their bound needs tests that are fixed beforehand:
// one choice.
func (s Series) treeComplexity(depth, choices int) float64 {
	if choices < 1 {
		return math.NaN()
	}
	leaves := math.Ldexp(1, depth)
	return s.Complexity(depth) + float64(leaves*math.Ln2) + float64((leaves-1)*arith.Log(float64(choices)))
}

// leafComplexity returns ln(1/π(h)) for a binary tree with k leaves, when each of
// its tests is one of the given number of choices:
//
//	ln(1/π(k−1)) + ln Catalan(k−1) + k·ln 2 + (k−1)·ln choices.
//
// The terms name the number of tests, the shape, the label of each leaf, and the
// test at each node. None depends on the largest size that was allowed.
func (s Series) leafComplexity(leaves, choices int) float64 {
	tests := leaves - 1
	shapes := 1.0
	for m := range tests {
		shapes = shapes * float64(4*m+2) / float64(m+2)
	}
	labels := float64(float64(leaves) * math.Ln2)
	questions := float64(float64(tests) * arith.Log(float64(choices)))
	return float64(s.Complexity(tests)) + arith.Log(shapes) + labels + questions
}
