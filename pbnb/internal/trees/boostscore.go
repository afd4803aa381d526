package trees

import "slices"

const (
	// fewRows is the number of rows below which each is better walked alone.
	fewRows = 32
	// blockRows go through a sieve together.
	blockRows = 2048
)

// Scores returns the sum of the trees for n rows with these bins, row after row. It
// only adds, in the order of the trees, so it has the same bits on every processor and
// for any n.
func (m *Boosted) Scores(bins []uint8, n int) []float64 {
	scores, width := make([]float64, n), len(m.Features)
	if n < fewRows && width > 0 { // A walk reads the first feature even at a leaf.
		walk(scores, m.Trees, bins, width)
		return scores
	}
	var s sieve
	for first := 0; first < n; first += blockRows {
		block, blockBins := scores[first:min(first+blockRows, n)], bins[first*width:]
		ladders := make([]ladder, width)
		for f := range ladders {
			ladders[f] = newLadder(blockBins[f:], width, len(block))
		}
		for k, tree := range m.Trees {
			if len(tree) < 2*mostLeaves {
				s.add(block, tree, ladders)
			} else {
				walk(block, m.Trees[k:k+1], blockBins, width)
			}
		}
	}
	return scores
}

// idle is a tree that adds nothing.
var idle = BinnedTree{newLeaf(0, 0)}

// walk takes each row down four trees at once, so that no step waits for memory.
func walk(scores []float64, all []BinnedTree, bins []uint8, width int) {
	for trees := range slices.Chunk(all, 4) {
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
			scores[i] = scores[i] + a.Value() + b.Value() + c.Value() + d.Value()
		}
	}
}
