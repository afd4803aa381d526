package trees

import "math/bits"

// A Contrast is a tree as one reference row sees it, so that other rows can be set against that one.
// It has a fork for each node, and the root's is the first.
type Contrast []Fork

// A Fork is a node of a [Contrast].
type Fork struct {
	Output  float64 // Of the leaf that the reference row would reach from here.
	Feature int32   // The feature that is tested, or Leaf.
	// Along is the child that the reference row takes, and Away the other.
	Along, Away int32
}

// contrast returns that of a tree whose children come after their parents, given each node's fork
// with an output only if it is a leaf.
func contrast(nodes int, fork func(node int) Fork) Contrast {
	c := make(Contrast, nodes)
	for node := nodes - 1; node >= 0; node-- {
		f := fork(node)
		if f.Feature != Leaf {
			f.Output = c[f.Along].Output
		}
		c[node] = f
	}
	return c
}

// Contrast returns the tree as a row with these bins sees it.
func (t BinnedTree) Contrast(reference []uint8) Contrast {
	return contrast(len(t), func(node int) Fork {
		n := &t[node]
		if n.IsLeaf() {
			return Fork{Output: n.Value(), Feature: Leaf}
		}
		first, along := int32(n.Child), int32(n.next(reference[n.Feature]))
		return Fork{Feature: int32(n.Feature), Along: along, Away: 2*first + 1 - along}
	})
}

// Contrast returns the tree as a row with these features sees it.
func (t *Tree) Contrast(reference []float64) Contrast {
	return contrast(len(t.Value), func(node int) Fork {
		feature, lower, upper := t.Feature[node], int32(node+1), t.Upper[node]
		switch {
		case feature == Leaf:
			return Fork{Output: t.Value[node], Feature: Leaf}
		case reference[feature] > t.Value[node]:
			return Fork{Feature: feature, Along: upper, Away: lower}
		}
		return Fork{Feature: feature, Along: lower, Away: upper}
	})
}

// WordRows is the most rows in a set that is held as the bits of one word.
const WordRows = 64

// BinSets holds, for each feature and bin, the set of rows that are in that bin or above.
type BinSets [][MaxBins]uint64

// Fill makes the sets those of up to WordRows rows with these bins, row after row.
func (s BinSets) Fill(bins []uint8) {
	clear(s)
	for f := range s {
		from := &s[f]
		for i := 0; i*len(s) < len(bins); i++ {
			from[bins[i*len(s)+f]%MaxBins] |= 1 << i
		}
		for bin := MaxBins - 2; bin >= 0; bin-- {
			from[bin] |= from[bin+1]
		}
	}
}

// Taking returns those of some rows that a test sends to the given child.
func (t BinnedTree) Taking(node, child int32, rows uint64, sets BinSets) uint64 {
	n := &t[node]
	from := &sets[n.Feature]
	var second uint64
	for turns := n.turns(); turns != 0; turns &= turns - 1 {
		second ^= from[bits.TrailingZeros64(turns)%MaxBins]
	}
	if child == int32(n.Child) {
		return rows &^ second
	}
	return rows & second
}

// Taking returns those of some rows that a test sends to the given child. Their features are
// in x, row after row, and each has that many.
func (t *Tree) Taking(node, child int32, rows uint64, x []float64, width int) uint64 {
	feature, threshold := int(t.Feature[node]), t.Value[node]
	var upper uint64
	for rest := rows; rest != 0; rest &= rest - 1 {
		if x[bits.TrailingZeros64(rest)*width+feature] > threshold {
			upper |= rest & -rest
		}
	}
	if child == t.Upper[node] {
		return upper
	}
	return rows &^ upper
}
