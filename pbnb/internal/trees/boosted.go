package trees

import (
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/store"
)

// This file grows gradient-boosted trees for log odds, on histograms.
//
// Each column is cut into at most 64 bins, of which the last is for missing
// values. A test is then a set of bins, held as the bits of one word, which serves
// numbers, gaps and categories alike.
//
// References: Friedman, "Greedy function approximation"; Ke and others, "LightGBM".

const (
	// MaxBins is the most bins of a column.
	MaxBins = 64
	// GapBin is the bin of missing values, if a column has some.
	GapBin = MaxBins - 1
	// MaxFeatures is the most that a model may have.
	MaxFeatures = math.MaxUint16
)

// Boosted is a sum of trees.
type Boosted struct {
	Features []Feature    `json:"features"`
	Trees    []BinnedTree `json:"trees"`
}

// Feature says how a number is cut into bins. That is a column's value, or for a category its
// level's effect, or else the number of its level.
type Feature struct {
	Column int          `json:"column"`
	Cuts   store.Floats `json:"cuts"` // A value's bin is the number of cuts below it.
	Gap    uint8        `json:"gap"`  // The bin of a missing value.
	// ByLevel, from format 3, takes the number of a level even if it has an effect. An unknown one is in the last bin.
	ByLevel bool `json:"by_level,omitempty"`

	// From format 3, either of these may mix several columns of numbers, in place of Column.
	Sum     []Term          `json:"sum,omitempty"`
	Formula *payoff.Formula `json:"formula,omitempty"`
}

// Term is a weight times a column's number, which is held between two limits.
type Term struct {
	Column int     `json:"column"`
	Weight float64 `json:"weight"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// IsMix reports whether the feature reads several columns.
func (f *Feature) IsMix() bool { return f.Sum != nil || f.Formula != nil }

// Bin returns the bin of a value, which is NaN if it is missing.
func (f *Feature) Bin(x float64) uint8 {
	if math.IsNaN(x) {
		return f.Gap
	}
	// A binary search in which a comparison is added, since a branch would be mispredicted.
	bin := 0
	for left := len(f.Cuts); left > 0; left /= 2 {
		below := 0
		if f.Cuts[bin+left/2] < x {
			below = 1
		}
		bin += below * (left - left/2)
	}
	return uint8(bin)
}

// BinnedTree lists its root first, and each test's two children side by side.
type BinnedTree []Node

// Node is a test or a leaf. A leaf is its own child, so a walk that has arrived
// may go on stepping.
type Node struct {
	Bits    uint64 // The bins that go to the second child, or the bits of a leaf's value.
	Feature uint16 // The feature that is tested.
	Child   uint16 // The first child.
	Tests   uint16 // 1 for a test, and 0 for a leaf.
}

func newTest(feature int, bins uint64, child int) Node {
	return Node{Bits: bins, Feature: uint16(feature), Child: uint16(child), Tests: 1}
}

func newLeaf(place int, value float64) Node {
	return Node{Bits: math.Float64bits(value), Child: uint16(place)}
}

// IsLeaf reports whether the node tests nothing.
func (n *Node) IsLeaf() bool { return n.Tests == 0 }

// Value returns that of a leaf.
func (n *Node) Value() float64 { return math.Float64frombits(n.Bits) }

// turns returns the bins that go the other way from the bin before them.
func (n *Node) turns() uint64 { return n.Bits ^ n.Bits<<1 }

// next returns the node that follows, for a row whose feature has that bin.
func (n *Node) next(bin uint8) uint16 { return n.Child + uint16(n.Bits>>(bin%MaxBins))&n.Tests }

// Trimmed returns a copy of the model without the features that no tree tests.
func (m *Boosted) Trimmed() (out Boosted) {
	places := map[uint16]uint16{}
	for _, t := range m.Trees {
		t = slices.Clone(t)
		for i, node := range t {
			if node.IsLeaf() {
				continue
			}
			if _, ok := places[node.Feature]; !ok {
				places[node.Feature] = uint16(len(out.Features))
				out.Features = append(out.Features, m.Features[node.Feature])
			}
			t[i].Feature = places[node.Feature]
		}
		out.Trees = append(out.Trees, t)
	}
	return out
}

// Check verifies a model that came from a file, for that many columns.
func (m *Boosted) Check(columns int) error {
	for _, f := range m.Features {
		if f.Column < 0 || f.Column >= columns || len(f.Cuts) >= GapBin || !slices.IsSorted(f.Cuts) || f.Gap > GapBin {
			return fmt.Errorf("the trees' bins do not fit column %d", f.Column)
		}
	}
	for k, t := range m.Trees {
		ok := len(t) > 0 && len(t) <= math.MaxUint16
		for i, node := range t {
			if node.IsLeaf() {
				ok = ok && math.Abs(node.Value()) <= 1e6 && int(node.Child) == i
			} else {
				ok = ok && int(node.Feature) < len(m.Features) && int(node.Child) > i && int(node.Child)+1 < len(t)
			}
		}
		if !ok {
			return fmt.Errorf("boosted tree %d is malformed", k)
		}
	}
	return nil
}
