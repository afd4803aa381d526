package trees

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// BoostStyle is how a booster's trees are grown.
type BoostStyle struct {
	Leaves   int
	Rounds   int     // The most trees in one booster.
	Features float64 // The share of the features that a tree may test.
	// Random tries one cut of each number, drawn at random, and not the best cut. Such
	// trees make a smoother sum (Geurts and others, "Extremely randomized trees").
	Random bool
	// Tolerance is the share of itself by which the loss must go on falling.
	Tolerance float64
}

// LeastCurve is the least curvature in a leaf: that of two rows at even odds, or under
// the squared loss that much weight.
const LeastCurve = 0.5

const (
	rate         = 0.1  // The share of Newton's step that a tree takes.
	rowShare     = 0.7  // Of the training rows, on which a tree is grown.
	mostFeatures = 128  // That a tree may test.
	empty        = 1e-9 // The curvature that rounding may leave in a bin with no rows.
	// The penalty on a leaf's value, and what is added to it while levels are grouped,
	// since that has many ways to fit noise.
	leafRidge, levelRidge = 1, 10
)

// histogram sums the derivatives in each bin of each of a tree's features.
type histogram [][MaxBins]derivatives

// leafGrower grows one tree after another, in the same memory.
type leafGrower struct {
	*Boosting
	style      BoostStyle
	rng        *rand.Rand
	slopes     []derivatives // By row.
	rows, idle []int32       // Those that the tree is grown on, and the others.
	spare      []int32
	features   []int // All of them, the tree's own first.
	histograms []histogram
	importance []float64
}

func newLeafGrower(t *Boosting, style BoostStyle, rng *rand.Rand) leafGrower {
	d := len(t.Features)
	g := leafGrower{
		Boosting:   t,
		style:      style,
		rng:        rng,
		slopes:     make([]derivatives, len(t.Weights)),
		features:   rng.Perm(d),
		importance: make([]float64, d),
	}
	tried := min(max(int(math.Ceil(style.Features*float64(d))), 3), d, mostFeatures)
	for range style.Leaves {
		g.histograms = append(g.histograms, make(histogram, tried))
	}
	return g
}

// bud is a leaf that may yet be split.
type bud struct {
	node      int
	rows      []int32
	sum       derivatives
	low, high float64 // The limits on its value that keep the tree monotone.
	histogram histogram
	test      test
}

// test is a way to split a bud.
type test struct {
	feature int
	bins    uint64      // Those that go to the second child.
	second  derivatives // Their sum.
	gain    float64
}

// value returns the Newton step for rows with this sum, within the bud's limits.
func (b *bud) value(sum derivatives) float64 {
	return min(max(-sum.slope/(sum.curve+leafRidge), b.low), b.high)
}

// grow splits the leaf that gains most, again and again, and adds the tree to the
// scores of the rows that it was grown on.
func (g *leafGrower) grow(score []float64) BinnedTree {
	g.rng.Shuffle(len(g.features), func(i, j int) { g.features[i], g.features[j] = g.features[j], g.features[i] })
	root := bud{rows: g.rows, low: math.Inf(-1), high: math.Inf(1), histogram: g.histograms[0]}
	g.count(&root)
	for _, d := range root.histogram[0] {
		root.sum = root.sum.plus(d)
	}
	g.search(&root)
	grown := BinnedTree{{}}
	buds := append(make([]bud, 0, g.style.Leaves), root)
	for len(buds) < g.style.Leaves {
		best := &buds[0]
		for k := range buds {
			if buds[k].test.gain > best.test.gain {
				best = &buds[k]
			}
		}
		if best.test.bins == 0 {
			break
		}
		g.importance[best.test.feature] += best.test.gain
		grown[best.node] = newTest(best.test.feature, best.test.bins, len(grown))
		first, second := g.split(best, len(grown), g.histograms[len(buds)])
		*best = first
		buds = append(buds, second)
		grown = append(grown, Node{}, Node{})
	}
	for _, b := range buds {
		value := float64(rate * b.value(b.sum))
		grown[b.node] = newLeaf(b.node, value)
		for _, i := range b.rows {
			score[i] += value
		}
	}
	return slices.Clone(grown)
}

// split returns a bud's children. The larger one's histogram is the parent's less
// the smaller one's.
func (g *leafGrower) split(b *bud, node int, unused histogram) (first, second bud) {
	g.spare = slices.Grow(g.spare[:0], len(b.rows))[:len(b.rows)]
	kept, moved, column, d := 0, 0, g.Bins[b.test.feature:], len(g.Features)
	for _, i := range b.rows {
		goes := int(b.test.bins >> (column[int(i)*d] % MaxBins) & 1)
		b.rows[kept], g.spare[moved] = i, i
		kept, moved = kept+1-goes, moved+goes
	}
	copy(b.rows[kept:], g.spare[:moved])
	first = bud{node: node, rows: b.rows[:kept], sum: b.sum.minus(b.test.second), low: b.low, high: b.high}
	second = bud{node: node + 1, rows: b.rows[kept:], sum: b.test.second, low: b.low, high: b.high}
	middle := (b.value(first.sum) + b.value(second.sum)) / 2
	switch g.Orders[b.test.feature] {
	case Rising:
		first.high, second.low = middle, middle
	case Falling:
		first.low, second.high = middle, middle
	}
	small, large := &first, &second
	if kept > moved {
		small, large = large, small
	}
	small.histogram, large.histogram = unused, b.histogram
	g.count(small)
	for k := range large.histogram {
		from, less := &large.histogram[k], &small.histogram[k]
		for bin := range len(g.Features[g.features[k]].Cuts) + 1 {
			from[bin] = from[bin].minus(less[bin])
		}
		from[GapBin] = from[GapBin].minus(less[GapBin])
	}
	g.search(small)
	g.search(large)
	return first, second
}

func (g *leafGrower) count(b *bud) {
	clear(b.histogram)
	features := g.features[:len(b.histogram)]
	histogram := b.histogram[:len(features)]
	for _, i := range b.rows {
		d := g.slopes[i]
		row := g.row(i)
		for k, f := range features {
			cell := &histogram[k][row[f]%MaxBins]
			*cell = cell.plus(d)
		}
	}
}

// search finds the bud's best test, which has no bins if none gains.
func (g *leafGrower) search(b *bud) {
	b.test = test{}
	if b.sum.curve < 2*LeastCurve {
		return
	}
	for k := range b.histogram {
		f := g.features[k]
		h := &b.histogram[k]
		bins := len(g.Features[f].Cuts) + 1
		switch {
		case g.Orders[f] == Unordered:
			g.scan(b, f, h, byValue(h, bins), 0)
		case g.Features[f].Gap == GapBin:
			g.scan(b, f, h, descending[MaxBins-bins:], 0)
			g.scan(b, f, h, descending[MaxBins-bins:], 1<<GapBin)
		default:
			g.scan(b, f, h, descending[MaxBins-bins:], 0)
		}
	}
}

var descending = func() (bins [MaxBins]uint8) {
	for k := range bins {
		bins[k] = uint8(GapBin - k)
	}
	return bins
}()

// byValue lines up the levels that a bud holds, so that its best subsets are the
// first few. Rare levels lie in the middle.
func byValue(h *[MaxBins]derivatives, count int) []uint8 {
	var levels []uint8
	for bin, d := range h[:count] {
		if d.curve > empty {
			levels = append(levels, uint8(bin))
		}
	}
	slices.SortStableFunc(levels, func(a, b uint8) int {
		return cmp.Compare(h[a].slope/(h[a].curve+levelRidge), h[b].slope/(h[b].curve+levelRidge))
	})
	return levels
}

// scan tries the tests that send the given bins, and the first few of the line, to
// the second child.
func (g *leafGrower) scan(b *bud, f int, h *[MaxBins]derivatives, line []uint8, bins uint64) {
	var second derivatives
	if bins != 0 {
		second = h[GapBin]
	}
	order := g.Orders[f]
	ridge := float64(leafRidge)
	if order == Unordered && len(g.Features[f].Cuts) > 2 {
		ridge += levelRidge
	}
	whole := b.sum.slope * b.sum.slope / (b.sum.curve + ridge)
	only := -1
	if g.style.Random && order != Unordered {
		only = g.anyCut(h, line)
	}
	for k, bin := range line {
		second = second.plus(h[bin%MaxBins])
		bins |= 1 << (bin % MaxBins)
		first := b.sum.minus(second)
		if first.curve < LeastCurve {
			break
		}
		if second.curve < LeastCurve || only >= 0 && k != only {
			continue
		}
		gain := first.slope*first.slope/(first.curve+ridge) + second.slope*second.slope/(second.curve+ridge) - whole
		if gain > b.test.gain &&
			(order == Ordered || order == Unordered || float64(order)*(b.value(second)-b.value(first)) > 0) {
			b.test = test{f, bins, second, gain}
		}
	}
}

// anyCut draws a place in the line that has some of the bud's rows on each side.
func (g *leafGrower) anyCut(h *[MaxBins]derivatives, line []uint8) int {
	first, last := 0, len(line)-1
	for first < last && h[line[first]].curve < empty {
		first++
	}
	for first < last && h[line[last]].curve < empty {
		last--
	}
	return first + g.rng.IntN(max(last-first, 1))
}
