package trees

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A Bagging is what trees learn from, and how they grow.
type Bagging struct {
	Growth
	Features *Ranked
	Labels   []int     // Each row's class, from 0 to Classes−1.
	Classes  int       // How many there are.
	Weights  []float64 // Each row's weight, finite and not negative. Nil means 1.
	// Output turns the weight of each class in a leaf into the leaf's value.
	// The weights have an arbitrary scale, and all are 0 if the sample is empty.
	Output func(classWeights []float64) float64
}

// A member is a row of a tree's sample.
type member struct {
	row, class int32
	weight     float64
}

type grower struct {
	*Bagging
	rng                 *rand.Rand
	tree                Tree
	draws               []int32 // How often each row was drawn.
	order               []int   // The features, shuffled as they are tried.
	keys, spareKeys     []key
	members, spare      []member
	total, lower, upper []float64 // Weight by class.
}

// newGrower returns a grower with room for any sample. It serves tree after
// tree, or a large forest's garbage would double its memory.
func (t *Bagging) newGrower() *grower {
	rows := t.Features.rows
	return &grower{
		Bagging: t, draws: make([]int32, rows), order: make([]int, len(t.Features.ranks)),
		keys:      make([]key, rows),
		spareKeys: make([]key, rows),
		members:   make([]member, rows),
		spare:     make([]member, rows),
		total:     make([]float64, t.Classes),
		lower:     make([]float64, t.Classes),
		upper:     make([]float64, t.Classes),
	}
}

// growTree returns the tree for the sample in g.draws. Each node takes the test
// that lowers the Gini impurity most, and nodes are split until they are pure
// or too small (Breiman, "Random Forests").
func (g *grower) growTree(rng *rand.Rand) Tree {
	g.rng = rng
	g.tree = Tree{g.tree.Feature[:0], g.tree.Value[:0], g.tree.Upper[:0]}
	for j := range g.order {
		g.order[j] = j
	}
	g.grow(g.sample())
	return Tree{slices.Clone(g.tree.Feature), slices.Clone(g.tree.Value), slices.Clone(g.tree.Upper)}
}

func (g *grower) sample() []member {
	sample := g.members[:0]
	heaviest := 0.0
	for i, times := range g.draws {
		w := 1.0
		if g.Weights != nil {
			w = g.Weights[i]
		}
		if times > 0 && w > 0 {
			sample = append(sample, member{int32(i), int32(g.Labels[i]), w})
			heaviest = max(heaviest, w)
		}
	}
	// Scaled so that squares of sums cannot overflow.
	for i, m := range sample {
		sample[i].weight = m.weight / heaviest * float64(g.draws[m.row])
	}
	return sample
}

func (g *grower) grow(node []member) {
	clear(g.total)
	pure := true
	for _, m := range node {
		g.total[m.class] += m.weight
		pure = pure && m.class == node[0].class
	}
	best := split{feature: Leaf, purity: math.Inf(-1)}
	if !pure && len(node)/2 >= g.MinLeaf {
		g.search(node, &best)
	}
	if best.feature == Leaf {
		g.tree.Add(Leaf, g.Output(g.total))
		return
	}
	values := g.Features.values[best.feature]
	test := g.tree.Add(best.feature, between(values[best.below], values[best.above]))
	ranks := g.Features.ranks[best.feature]
	lower := node[:0]
	upper := g.spare[:0]
	for _, m := range node {
		if ranks[m.row] <= best.below {
			lower = append(lower, m)
		} else {
			upper = append(upper, m)
		}
	}
	copy(node[len(lower):], upper)
	g.grow(lower)
	g.tree.StartUpper(test)
	g.grow(node[len(lower):])
}

// A split parts a node between two ranks of a feature.
type split struct {
	feature      int
	below, above uint32
	purity       float64 // Σ over both sides of (Σ class weight²)/weight.
}

// search tries features in random order. One that is constant in the node
// does not count as a try, or deep nodes would stop short of purity.
func (g *grower) search(node []member, best *split) {
	keys := g.keys[:len(node)]
	tries := g.Tries(len(g.order))
	for drawn, tried := 0, 0; drawn < len(g.order) && tried < tries; drawn++ {
		pick := drawn + g.rng.IntN(len(g.order)-drawn)
		g.order[drawn], g.order[pick] = g.order[pick], g.order[drawn]
		feature := g.order[drawn]
		ranks := g.Features.ranks[feature]
		low, high := uint32(math.MaxUint32), uint32(0)
		for i, m := range node {
			r := ranks[m.row]
			keys[i] = key(r)<<32 | key(i)
			low, high = min(low, r), max(high, r)
		}
		if low < high {
			tried++
			g.scan(node, sortKeys(keys, g.spareKeys[:len(node)], low, high), feature, best)
		}
	}
}

// scan moves the rows, in sorted order, from the upper side to the lower, and
// keeps each side's sum of squared class weights up to date. The conversions
// forbid fused multiply-adds, so that every CPU grows the same tree.
func (g *grower) scan(node []member, sorted []key, feature int, best *split) {
	lower, upper := g.lower, g.upper
	clear(lower)
	copy(upper, g.total)
	var lowerWeight, lowerSquares, upperWeight, upperSquares float64
	for _, w := range upper {
		upperWeight += w
		upperSquares += float64(w * w)
	}
	for i, k := range sorted[:len(sorted)-g.MinLeaf] {
		m := node[k.position()]
		w := m.weight
		lowerSquares += float64(w * (lower[m.class] + lower[m.class] + w))
		upperSquares -= float64(w * (upper[m.class] + upper[m.class] - w))
		lower[m.class] += w
		upper[m.class] -= w
		lowerWeight += w
		upperWeight -= w
		next := sorted[i+1].rank()
		if next == k.rank() || i+1 < g.MinLeaf || upperWeight <= 0 {
			continue
		}
		if purity := lowerSquares/lowerWeight + upperSquares/upperWeight; purity > best.purity {
			*best = split{feature, k.rank(), next, purity}
		}
	}
}

// Heaviest is the Output that predicts the class of most weight, the first on
// a tie.
func Heaviest(classWeights []float64) float64 {
	return float64(slices.Index(classWeights, slices.Max(classWeights)))
}
