// Package trees grows and walks binary decision trees. A [Tree] tests numbers, and a
// [Bagging] grows a forest of them. A [Boosted] model is a sum of trees on binned features,
// which a [Boosting] grows.
package trees

import (
	"errors"
	"fmt"
	"math"
)

// This file grows and evaluates binary decision trees on numeric features.
//
// A tree grown here is a function of its own sample and its random stream
// alone: no threshold, tie or rounding depends on a row outside the sample.
// Out-of-bag bounds rest on that.

// Leaf is the Feature of a node that tests nothing.
const Leaf = -1

// A Tree lists its nodes in preorder, so a test's lower child is the next
// node. A row goes to the upper child if its feature exceeds the node's Value.
// NaN exceeds nothing, and so counts as lower than every number.
type Tree struct {
	Feature []int32   `json:"feature"` // The feature tested, or Leaf.
	Value   []float64 `json:"value"`   // A test's threshold, or a leaf's output.
	Upper   []int32   `json:"upper"`   // A test's upper child; 0 for a leaf.
}

// Add appends a node and returns its index.
func (t *Tree) Add(feature int, value float64) int {
	t.Feature = append(t.Feature, int32(feature))
	t.Value = append(t.Value, value)
	t.Upper = append(t.Upper, 0)
	return len(t.Value) - 1
}

// StartUpper makes the next node added the upper child of the given test.
func (t *Tree) StartUpper(test int) { t.Upper[test] = int32(len(t.Value)) }

// Output returns the value of the leaf that the row reaches.
func (t *Tree) Output(row []float64) float64 {
	i := int32(0)
	for t.Feature[i] != Leaf {
		if row[t.Feature[i]] > t.Value[i] {
			i = t.Upper[i]
		} else {
			i++
		}
	}
	return t.Value[i]
}

// Check reports whether t is a well-formed tree over the given number of
// features, so that Output ends and stays in range. It is for trees that were
// read from a file.
func (t *Tree) Check(features int) error {
	n := len(t.Value)
	if n == 0 || len(t.Feature) != n || len(t.Upper) != n {
		return fmt.Errorf("%d features, %d values and %d children: want one of each per node, and at least one node",
			len(t.Feature), n, len(t.Upper))
	}
	var waiting []int32 // Upper children whose lower sibling is still being read.
	for i, f := range t.Feature {
		switch {
		case math.IsNaN(t.Value[i]) || math.IsInf(t.Value[i], 0):
			return fmt.Errorf("node %d has the value %g: want a finite number", i, t.Value[i])
		case f < Leaf || int(f) >= features:
			return fmt.Errorf("node %d tests feature %d, but there are %d", i, f, features)
		case f != Leaf:
			waiting = append(waiting, t.Upper[i])
		case len(waiting) == 0 && i == n-1:
			return nil
		case len(waiting) == 0 || int(waiting[len(waiting)-1]) != i+1:
			return fmt.Errorf("node %d is the child of no test", i+1)
		default:
			waiting = waiting[:len(waiting)-1]
		}
	}
	return errors.New("a test lacks a child")
}

// between returns a threshold t with low ≤ t < high, halfway where rounding
// allows. A low of NaN gives a threshold that only NaN fails to exceed.
func between(low, high float64) float64 {
	if math.IsNaN(low) {
		return -math.MaxFloat64
	}
	if mid := float64(low/2) + float64(high/2); low <= mid && mid < high {
		return mid
	}
	return low
}
