package trees

import (
	"math/bits"
	"slices"
)

// This file takes many rows down a tree together. A set of rows has a bit for each, so a test
// divides 64 rows with a few operations, and a row costs one addition however deep the tree is.

const (
	// A sieve numbers the leaves of a tree with so many bits.
	leafBits, mostLeaves = 8, 1 << leafBits
	// A bin's number is two digits in this base.
	binBase = 8
)

// A rowSet has one bit for each row of a block.
type rowSet []uint64

// ladder holds, for one feature and a block of rows, the sets in which each digit of the
// bin is at least each value. They give the rows at or above any bin, in a quarter of the
// memory that a set for each bin would take.
type ladder []uint64

// newLadder reads the bins of n rows, which are stride apart.
func newLadder(bins []uint8, stride, n int) ladder {
	words := (n + 63) / 64
	l := make(ladder, (2*binBase+1)*words)
	for i := range n {
		bin := int(bins[i*stride] % MaxBins)
		l[bin%binBase*words+i/64] |= 1 << (i % 64)
		l[(binBase+bin/binBase)*words+i/64] |= 1 << (i % 64)
	}
	for _, digit := range []ladder{l[:binBase*words], l[binBase*words:]} {
		for w := len(digit) - words - 1; w >= 0; w-- {
			digit[w] |= digit[w+words]
		}
	}
	return l
}

// from returns three sets. The rows at or above the bin are those in above, or in both of the others.
func (l ladder) from(bin, words int) (above, high, low rowSet) {
	highs := rowSet(l[(binBase+bin/binBase)*words:])
	return highs[words:][:words], highs[:words], rowSet(l[bin%binBase*words:][:words])
}

// A sieve is the working space for blocks of rows.
//
// It visits a tree's leaves from left to right. Each test makes one boundary between two
// leaves, and it finds the rows beyond that boundary. In a Gray code one bit of the leaf's number
// changes at each boundary, so those sets add up to the bits of every row's leaf.
type sieve struct {
	tree    BinnedTree
	ladders []ladder // By feature.
	words   int
	visited int                 // Leaves so far.
	values  [mostLeaves]float64 // By the Gray code of the leaf.
	planes  rowSet              // For each bit of that code, the rows that have it.
	none    rowSet
	turned  rowSet
	stack   rowSet
}

// add adds a tree's outputs to the scores of a block of rows. It may have at most mostLeaves.
func (s *sieve) add(scores []float64, tree BinnedTree, ladders []ladder) {
	words, leaves := (len(scores)+63)/64, (len(tree)+1)/2
	s.tree, s.ladders, s.words, s.visited = tree, ladders, words, 0
	if len(s.none) < words {
		s.none, s.turned, s.planes = make(rowSet, words), make(rowSet, words), make(rowSet, leafBits*words)
	}
	s.stack = slices.Grow(s.stack[:0], leaves*words)[:leaves*words]
	all := s.stack[:words]
	for w := range all {
		all[w] = ^uint64(0)
	}
	clear(s.planes)
	s.visit(0, all, s.none, s.stack[words:])
	for w := range words {
		s.addWord(scores[64*w:min(64*w+64, len(scores))], w)
	}
}

// visit takes down a node the rows that are in from but not in beyond.
func (s *sieve) visit(place uint16, from, beyond, stack rowSet) {
	node, words := &s.tree[place], s.words
	if node.IsLeaf() {
		s.values[(s.visited^s.visited>>1)%mostLeaves] = node.Value()
		s.visited++
		return
	}
	middle := stack[:words]
	s.divide(middle, node, from, beyond)
	s.visit(node.Child, from, middle, stack[words:])
	plane := s.planes[bits.TrailingZeros(uint(s.visited))*words:][:words]
	for w, word := range middle {
		plane[w] ^= word
	}
	s.visit(node.Child+1, middle, beyond, stack[words:])
}

// divide sets middle to the rows that go to a test's second child, or beyond it.
func (s *sieve) divide(middle rowSet, test *Node, from, beyond rowSet) {
	words, l := len(middle), s.ladders[test.Feature]
	turned, turns := s.none[:words], test.turns()
	for ; turns&(turns-1) != 0; turns &= turns - 1 {
		above, high, low := l.from(bits.TrailingZeros64(turns), words)
		next := s.turned[:words]
		for w := range next {
			next[w] = turned[w] ^ (above[w] | high[w]&low[w])
		}
		turned = next
	}
	above, high, low := l.from(bits.TrailingZeros64(turns), words)
	from, beyond, turned = from[:words], beyond[:words], turned[:words]
	for w := range middle {
		middle[w] = beyond[w] | from[w]&(turned[w]^(above[w]|high[w]&low[w]))
	}
}

// addWord adds their leaves' values to the rows of one word.
func (s *sieve) addWord(scores []float64, w int) {
	// Three exchanges transpose the planes as a matrix of bits, within each byte. Byte j of
	// codes[k] is then the code of row 8j + k.
	p, n := s.planes[w:], s.words
	a, b, c, d, e, f, g, h := p[0], p[n], p[2*n], p[3*n], p[4*n], p[5*n], p[6*n], p[7*n]
	const ones, twos, fours = 0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f
	a, b = exchange(a, b, 1, ones)
	c, d = exchange(c, d, 1, ones)
	e, f = exchange(e, f, 1, ones)
	g, h = exchange(g, h, 1, ones)
	a, c = exchange(a, c, 2, twos)
	b, d = exchange(b, d, 2, twos)
	e, g = exchange(e, g, 2, twos)
	f, h = exchange(f, h, 2, twos)
	a, e = exchange(a, e, 4, fours)
	b, f = exchange(b, f, 4, fours)
	c, g = exchange(c, g, 4, fours)
	d, h = exchange(d, h, 4, fours)
	for ; len(scores) >= 8; scores = scores[8:] {
		scores[0] += s.values[uint8(a)]
		scores[1] += s.values[uint8(b)]
		scores[2] += s.values[uint8(c)]
		scores[3] += s.values[uint8(d)]
		scores[4] += s.values[uint8(e)]
		scores[5] += s.values[uint8(f)]
		scores[6] += s.values[uint8(g)]
		scores[7] += s.values[uint8(h)]
		a, b, c, d, e, f, g, h = a>>8, b>>8, c>>8, d>>8, e>>8, f>>8, g>>8, h>>8
	}
	last := [...]uint64{a, b, c, d, e, f, g}
	for k := range scores {
		scores[k] += s.values[uint8(last[k])]
	}
}

// exchange swaps the bits of b under the mask with those of a that lie a shift above them.
func exchange(a, b uint64, shift uint, mask uint64) (uint64, uint64) {
	differ := (a>>shift ^ b) & mask
	return a ^ differ<<shift, b ^ differ
}
