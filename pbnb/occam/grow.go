package occam

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// A tally holds what a set of rows costs if all are labelled true (index 0,
// the weight of the false rows) or all false (index 1).
type tally [2]float64

func (t tally) cost() float64 { return min(t[0], t[1]) }

func (t tally) plus(u tally) tally { return tally{t[0] + u[0], t[1] + u[1]} }

func (t tally) minus(u tally) tally { return tally{t[0] - u[0], t[1] - u[1]} }

func (t tally) gini() float64 {
	if t[0] == 0 || t[1] == 0 {
		return 0
	}
	return t[0] * t[1] / (t[0] + t[1])
}

// A feature holds the tests on one column, and where each row falls among them.
type feature struct {
	tests []Test  // By rising threshold.
	bins  []int32 // How many of those tests each row passes.
}

// A grower searches for the tree of least cost at a given depth. Costs are in
// units of the largest loss.
type grower struct {
	TreeBuilder
	ctx      context.Context
	x        [][]float64
	class    []uint8
	weights  []float64
	features []feature
	// Whether the last two levels could be searched in full, and whether they are.
	affordable, exact bool
}

// lookaheadBudget limits a full search of two levels to about a second.
const lookaheadBudget = 3e8

func newGrower(ctx context.Context, b TreeBuilder, x [][]float64, labels []bool, weights []float64) *grower {
	g := &grower{TreeBuilder: b, ctx: ctx, x: x, class: make([]uint8, len(x)), weights: make([]float64, len(x))}
	for r, label := range labels {
		g.weights[r] = weights[r] / b.razor.maxLoss
		if label {
			g.class[r] = 1
		}
	}
	sorted := slices.SortedStableFunc(slices.Values(b.tests), func(a, b Test) int {
		return cmp.Or(cmp.Compare(a.Feature, b.Feature), cmp.Compare(a.Threshold, b.Threshold))
	})
	for i, t := range sorted {
		if i == 0 || t.Feature != sorted[i-1].Feature {
			g.features = append(g.features, feature{bins: make([]int32, len(x))})
		}
		f := &g.features[len(g.features)-1]
		f.tests = append(f.tests, t)
		for r, row := range x {
			if t.passes(row) {
				f.bins[r]++
			}
		}
	}
	// Each test tried costs a pass over the rows for each feature, and one over
	// the tests for each node, of which there may be one in every 50 rows.
	tests := float64(len(b.tests))
	g.affordable = tests*(float64(len(g.features))+tests/50)*float64(len(x)) <= lookaheadBudget
	return g
}

// grow returns a branch for the rows at the given level, with at most depth
// tests on any path, and its cost. A shorter path stands for a full one whose
// leaves agree.
func (g *grower) grow(rows []int, level, depth int) (*Node, float64) {
	var total tally
	for _, r := range rows {
		total[g.class[r]] += g.weights[r]
	}
	best, least := &Node{Label: total[1] > total[0]}, total.cost()
	if depth == 0 || least == 0 {
		return best, least
	}
	for _, t := range g.worthTrying(rows, level, depth) {
		if g.ctx.Err() != nil {
			break
		}
		fail, pass := t.split(g.x, rows)
		no, noCost := g.grow(fail, level+1, depth-1)
		yes, yesCost := g.grow(pass, level+1, depth-1)
		// Rounding must not pass off a test that changes nothing as a gain.
		if cost := noCost + yesCost; cost < least*(1-1e-12) {
			best, least = &Node{Test: t, No: no, Yes: yes}, cost
		}
	}
	return best, least
}

// worthTrying returns the tests to try at a node. Higher up it goes by Gini
// impurity, because a test often lowers the cost only through those below it.
func (g *grower) worthTrying(rows []int, level, depth int) []Test {
	switch {
	case g.inOrder:
		return g.tests[level : level+1]
	case depth == 1:
		return []Test{g.bestTest(rows, tally.cost)}
	case depth == 2 && g.exact:
		return g.tests
	}
	return []Test{g.bestTest(rows, tally.gini)}
}

// bestTest returns the test whose two sides have the least total score.
func (g *grower) bestTest(rows []int, score func(tally) float64) Test {
	best, least := Test{}, math.Inf(1)
	for _, f := range g.features {
		// below[k] gathers the rows that pass at most k tests, so fail test k.
		below := make([]tally, len(f.tests)+1)
		for _, r := range rows {
			below[f.bins[r]][g.class[r]] += g.weights[r]
		}
		for k := range f.tests {
			below[k+1] = below[k+1].plus(below[k])
		}
		total := below[len(f.tests)]
		for k, t := range f.tests {
			if s := score(below[k]) + score(total.minus(below[k])); s < least {
				best, least = t, s
			}
		}
	}
	return best
}
