package trees

import (
	"math/bits"
	"slices"
)

const (
	// fewRows is the number of rows below which each is better walked alone.
	fewRows = 32
	// A rowSet has one bit for each of setRows rows.
	setWords, setRows = 8, 64 * setWords
)

type rowSet [setWords]uint64

// Scores returns the sum of the trees for n rows with these bins, row after row. It
// only adds, in the order of the trees, so it has the same bits on every processor and
// for any n.
func (m *Boosted) Scores(bins []uint8, n int) []float64 {
	scores := make([]float64, n)
	if n < fewRows && len(m.Features) > 0 { // A walk reads the first feature even at a leaf.
		m.walk(scores, bins)
		return scores
	}
	for first := 0; first < n; first += setRows {
		m.sift(scores[first:min(first+setRows, n)], bins[first*len(m.Features):])
	}
	return scores
}

// idle is a tree that adds nothing.
var idle = BinnedTree{newLeaf(0, 0)}

// walk takes each row down four trees at once, so that no step waits for memory.
func (m *Boosted) walk(scores []float64, bins []uint8) {
	width := len(m.Features)
	for trees := range slices.Chunk(m.Trees, 4) {
		four := [4]BinnedTree{idle, idle, idle, idle}
		copy(four[:], trees)
		t0, t1, t2, t3 := four[0], four[1], four[2], four[3]
		for i := range scores {
			row := bins[i*width : (i+1)*width]
			a, b, c, d := &t0[0], &t1[0], &t2[0], &t3[0]
			for a.Tests|b.Tests|c.Tests|d.Tests != 0 {
				a = &t0[a.next(row[a.Feature])]
				b = &t1[b.next(row[b.Feature])]
				c = &t2[c.next(row[c.Feature])]
				d = &t3[d.next(row[d.Feature])]
			}
			scores[i] = scores[i] + a.value() + b.value() + c.value() + d.value()
		}
	}
}

// sift takes up to setRows rows down each tree together. A test divides the set of
// rows that reach it with a few operations on words, so the work for a row is one
// addition a tree, however deep that is.
func (m *Boosted) sift(scores []float64, bins []uint8) {
	width := len(m.Features)
	var all rowSet
	for i := range scores {
		all[i/64] |= 1 << (i % 64)
	}
	from := make([]*[MaxBins]rowSet, width) // For the features met so far, the rows in each bin or above.
	var reach []rowSet
	var sums [setRows]float64
	for _, t := range m.Trees {
		reach = slices.Grow(reach[:0], len(t))[:len(t)]
		reach[0] = all
		for k := range t {
			node, here := &t[k], &reach[k]
			if node.isLeaf() {
				value := node.value()
				for w, word := range here {
					for ; word != 0; word &= word - 1 {
						sums[(64*w+bits.TrailingZeros64(word))%setRows] += value
					}
				}
				continue
			}
			if from[node.Feature] == nil {
				from[node.Feature] = rowsFrom(bins[node.Feature:], width, len(scores))
			}
			var goes rowSet
			for turns := node.turns(); turns != 0; turns &= turns - 1 {
				for w, word := range &from[node.Feature][bits.TrailingZeros64(turns)%MaxBins] {
					goes[w] ^= word
				}
			}
			first, second := &reach[node.Child], &reach[node.Child+1]
			for w, word := range here {
				first[w], second[w] = word&^goes[w], word&goes[w]
			}
		}
	}
	copy(scores, sums[:])
}

// rowsFrom returns for each bin the rows in it or above, of n whose bins are width apart.
func rowsFrom(bins []uint8, width, n int) *[MaxBins]rowSet {
	from := new([MaxBins]rowSet)
	for i := range n {
		from[bins[i*width]%MaxBins][i/64] |= 1 << (i % 64)
	}
	for bin := MaxBins - 2; bin >= 0; bin-- {
		for w := range setWords {
			from[bin][w] |= from[bin+1][w]
		}
	}
	return from
}
