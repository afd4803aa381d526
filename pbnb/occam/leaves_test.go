package occam

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// A puzzle is a few weighted rows of noise, on which a greedy search goes wrong.
type puzzle struct {
	x       [][]float64
	labels  []bool
	weights []float64
	tests   []Test
}

func newPuzzle(rows int, rng *rand.Rand) puzzle {
	p := puzzle{tests: []Test{
		{Feature: 2, Threshold: 1}, {Feature: 0, Threshold: 2}, {Feature: 1, Threshold: 1},
		{Feature: 0, Threshold: 0}, {Feature: 2, Threshold: 2}, {Feature: 0, Threshold: 1},
	}}
	values := []float64{0, 1, 2, 3, math.NaN()}
	for range rows {
		p.x = append(p.x, []float64{values[rng.IntN(5)], values[rng.IntN(4)], values[rng.IntN(4)]})
		p.labels = append(p.labels, rng.IntN(5) < 2)
		p.weights = append(p.weights, rng.Float64())
	}
	return p
}

// bruteForce returns the least cost of any tree within the limits.
func (p puzzle) bruteForce(rows []int, leaves, depth int) float64 {
	costs := map[bool]float64{}
	for _, r := range rows {
		costs[p.labels[r]] += p.weights[r]
	}
	least := min(costs[true], costs[false])
	if depth == 0 || leaves == 1 || least == 0 {
		return least
	}
	for _, test := range p.tests {
		fail, pass := test.split(p.x, rows)
		for left := 1; left < leaves; left++ {
			least = min(least, p.bruteForce(fail, left, depth-1)+p.bruteForce(pass, leaves-left, depth-1))
		}
	}
	return least
}

func (p puzzle) cost(root *Node) (total float64) {
	for r, row := range p.x {
		if must(root.Predict(row)) != p.labels[r] {
			total += p.weights[r]
		}
	}
	return total
}

func countLeaves(n *Node) int {
	if n.isLeaf() {
		return 1
	}
	return countLeaves(n.No) + countLeaves(n.Yes)
}

func TestMaxLeavesMatchesBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 36 {
		p := newPuzzle(40, rng)
		leaves, depth := 1+trial%6, []int{deepest, 2, 3}[trial/6%3]
		s := must(Tree(p.tests...).MaxLeaves(leaves).MaxDepth(depth).Fit(t.Context(), p.x, p.labels, p.weights))
		got, want := p.cost(s.Root), p.bruteForce(sampling.All(40), leaves, depth)
		if !(math.Abs(got-want) < 1e-9) || !(math.Abs(40*s.Certificate.Estimate-got) < 1e-9) {
			t.Errorf("trial %d: the tree costs %g and claims %g, want %g", trial, got, 40*s.Certificate.Estimate, want)
		}
		if count := countLeaves(s.Root); count > leaves || count != s.Best+1 {
			t.Errorf("trial %d: %d leaves, with a limit of %d, are charged as %d", trial, count, leaves, s.Best+1)
		}
	}
}

func TestASearchWithNoBudgetStillKeepsWhatItsGuideHad(t *testing.T) {
	p := newPuzzle(60, rand.New(rand.NewPCG(3, 4)))
	b := Tree(p.tests...).MaxLeaves(4)
	guide := must(b.Fit(t.Context(), p.x, p.labels, p.weights)).Root
	search := newLeafSearch(newGrower(t.Context(), b, p.x, p.labels, p.weights))
	found := search.best(sampling.All(60), limits{leaves: 5, depth: deepest}, guide)[4]
	if p.cost(found.root) > p.cost(guide) || countLeaves(found.root) > 5 {
		t.Errorf("found\n%sfrom\n%s", found.root.Outline("1", "0"), guide.Outline("1", "0"))
	}
}

func TestLeafPriorGivesEachSizeItsWeight(t *testing.T) {
	const choices = 3
	count := map[int]float64{1: 2} // Of labelled trees, by their leaves.
	for leaves := 1; leaves <= mostLeaves; leaves++ {
		for left := 1; left < leaves; left++ {
			count[leaves] += choices * count[left] * count[leaves-left]
		}
		for _, series := range []Series{Geometric, Quadratic} {
			got := series.leafComplexity(leaves, choices) - math.Log(count[leaves])
			if want := series.Complexity(leaves - 1); !(math.Abs(got-want) < 1e-9) {
				t.Errorf("%s, %d leaves: together they have the complexity %g, want %g", series, leaves, got, want)
			}
		}
	}
}

func TestMaxLeavesCertifiesTheTreeThatItReturns(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	x, tests := coins(60, 8, rng)
	labels := make([]bool, len(x))
	for r := range labels {
		labels[r] = rng.IntN(2) == 0
	}
	s := must(Tree(tests...).MaxLeaves(5).Fit(t.Context(), x, labels, nil))
	// Every rule errs half of the time on such labels, however well it fits them.
	if c := s.Certificate; s.Best == 0 || c.Estimate > 0.35 || *c.Upper < 0.5 || *c.Upper != s.Bounds[s.Best] {
		t.Errorf("%s has the certificate %s", s.Candidates[s.Best].Name, c)
	}
}

func TestMaxLeavesAtItsEdges(t *testing.T) {
	p := newPuzzle(10, rand.New(rand.NewPCG(7, 8)))
	for want, b := range map[string]TreeBuilder{
		"MaxLeaves(0): want from 1 to 32":  Tree(p.tests...).MaxLeaves(0),
		"MaxLeaves(33): want from 1 to 32": Tree(p.tests...).MaxLeaves(33),
		"InOrder":                          Tree(p.tests...).MaxLeaves(4).InOrder(),
	} {
		if err := second(b.Fit(t.Context(), p.x, p.labels, nil)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if s := must(Tree().MaxLeaves(4).Fit(t.Context(), p.x, p.labels, nil)); !s.Root.isLeaf() {
		t.Error("a tree with no tests has grown")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := second(Tree(p.tests...).MaxLeaves(4).Fit(ctx, p.x, p.labels, nil)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gives %v", err)
	}
}
