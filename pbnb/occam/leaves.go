package occam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/job"
)

// This file searches for the tree of least loss with a limited number of leaves.
//
// The best tree of k leaves is a test, with the best trees of i and of k−i leaves on its two
// sides. Trying every test and every i is exact, and its work grows as a power of the number
// of tests. So each node has a budget of work, and tries as many tests as that allows, the most
// promising first.

const (
	// mostLeaves is the largest MaxLeaves.
	mostLeaves = 32
	// sizeBudget limits the search for one size of tree to about half a second. It counts
	// additions, so the result does not depend on the machine.
	sizeBudget = 2e8
	// fullBudgetLeaves is the largest size that gets the whole budget.
	fullBudgetLeaves = 8
	// leastWidth is how many tests a node tries while its budget lasts.
	leastWidth = 3
)

// fitLeaves offers the selector the best tree found of each size, and takes the smallest
// of least loss.
func (g *grower) fitLeaves(o job.Options) (*TreeSelection, error) {
	search := newLeafSearch(g)
	rows := sampling.All(len(g.x))
	s := selector{RazorBuilder: g.razor, rows: len(rows)}
	most := g.maxLeaves.Value
	if len(g.tests) == 0 {
		most = 1
	}
	best := branch{cost: math.Inf(1)}
	chosen := 0
	for leaves := 1; leaves <= most; leaves++ {
		name := fmt.Sprint(leaves, " leaves")
		if leaves == 1 {
			name = "1 leaf"
		}
		o.Report("Growing a tree of "+name, float64(leaves-1)/float64(most))
		share := min(fullBudgetLeaves/float64(leaves), 1)
		limits := limits{leaves: leaves, depth: g.maxDepth, budget: sizeBudget * share * share}
		if found := search.best(rows, limits, best.root)[leaves-1]; found.beats(best) {
			best, chosen = found, leaves-1
		}
		loss := min(best.cost/float64(len(rows)), 1) * g.razor.maxLoss
		candidate := Candidate{name, loss, g.prior.leafComplexity(leaves, max(len(g.tests), 1))}
		if err := errors.Join(g.ctx.Err(), s.add(candidate)); err != nil {
			return nil, err
		}
	}
	// The bounds hold all together, so any way of choosing among them is valid.
	s.Best = chosen
	selection, err := s.finish()
	if err != nil {
		return nil, err
	}
	selection.Name = string(g.prior) + " size prior"
	selection.ByLoss = true
	return &TreeSelection{selection, best.root}, nil
}

// A branch is a tree with its cost on the rows that reach it.
type branch struct {
	root *Node
	cost float64
}

// beats reports whether b costs less than another, by more than rounding.
func (b branch) beats(other branch) bool { return b.cost < other.cost*(1-1e-12) }

// A frontier holds, at index k, the best branch found with at most k+1 leaves.
type frontier []branch

// join offers every tree that asks a test, and then follows a branch from each side.
func (f frontier) join(t Test, no, yes frontier) {
	for i, left := range no {
		if i > 0 && left == no[i-1] {
			continue
		}
		for j, right := range yes[:min(len(yes), len(f)-i-1)] {
			size := i + j + 1
			joined := branch{cost: left.cost + right.cost}
			if !joined.beats(f[size]) {
				continue
			}
			joined.root = &Node{Test: t, No: left.root, Yes: right.root}
			for k := size; k < len(f) && joined.beats(f[k]); k++ {
				f[k] = joined
			}
		}
	}
}

// limits says how large a branch may be, and how much work its search may take.
type limits struct {
	leaves, depth int
	budget        float64
}

// A leafSearch numbers the tests by feature, and then by rising threshold.
type leafSearch struct {
	ctx     context.Context
	x       [][]float64
	class   []uint8
	weights []float64
	tests   []Test
	// marks holds, for each row, the last test that it passes on each feature. It passes the
	// earlier ones too. Most rows fail an indicator, so there is about one for each column.
	marks [][]int32
	// rowWork is the mean number of pairs of marks on a row.
	rowWork float64
}

func newLeafSearch(g *grower) *leafSearch {
	s := &leafSearch{ctx: g.ctx, x: g.x, class: g.class, weights: g.weights, marks: make([][]int32, len(g.x))}
	for _, f := range g.features {
		for r, passed := range f.bins {
			if passed > 0 {
				s.marks[r] = append(s.marks[r], int32(len(s.tests))+passed-1)
			}
		}
		s.tests = append(s.tests, f.tests...)
	}
	pairs := 0
	for _, marks := range s.marks {
		pairs += len(marks) * len(marks)
	}
	s.rowWork = float64(pairs) / float64(len(g.x))
	return s
}

// best returns the best branches that it finds for the rows. It tries the tests of the
// guide, which may be nil, so that a search builds on the tree that was one leaf smaller.
func (s *leafSearch) best(rows []int, l limits, guide *Node) frontier {
	var total tally
	for _, r := range rows {
		total[s.class[r]] += s.weights[r]
	}
	leaf := branch{&Node{Label: total[1] > total[0]}, total.cost()}
	found := slices.Repeat(frontier{leaf}, l.leaves)
	if l.leaves == 1 || l.depth == 0 || leaf.cost == 0 || s.ctx.Err() != nil {
		return found
	}
	try := func(t Test, leaves int, budget float64) {
		fail, pass := t.split(s.x, rows)
		if len(fail) == 0 || len(pass) == 0 {
			return
		}
		var noGuide, yesGuide *Node
		if guide != nil && guide.Test == t {
			noGuide, yesGuide = guide.No, guide.Yes
		}
		noWork, yesWork := s.lookaheadWork(fail), s.lookaheadWork(pass)
		share := budget / (noWork + yesWork)
		no := s.best(fail, limits{leaves - 1, l.depth - 1, share * noWork}, noGuide)
		yes := s.best(pass, limits{leaves - 1, l.depth - 1, share * yesWork}, yesGuide)
		found.join(t, no, yes)
	}

	passing := s.passing(rows)
	single, _ := bestSplit(total, passing, tally.cost)
	try(s.tests[single], 2, 0)
	if l.leaves == 2 || l.depth == 1 {
		return found
	}

	var promising []Test
	if guide != nil && !guide.isLeaf() {
		promising = append(promising, guide.Test)
	}
	purest, _ := bestSplit(total, passing, tally.gini)
	promising = append(promising, s.tests[purest])
	work := s.lookaheadWork(rows)
	if l.budget < work {
		try(promising[0], l.leaves, 0)
		return found
	}

	three, four := s.lookahead(rows, total, passing)
	try(s.tests[slices.Index(three, slices.Min(three))], 3, 0)
	if l.leaves == 3 {
		return found
	}
	ranked := sampling.All(len(s.tests))
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(four[a], four[b]) })
	for _, t := range ranked {
		promising = append(promising, s.tests[t])
	}
	spare := l.budget - work
	tried := firstDistinct(promising, width(spare/work, min(l.leaves-3, l.depth-1), len(s.tests)))
	for _, t := range tried {
		try(t, l.leaves, spare/float64(len(tried)))
	}
	return found
}

// width returns how many tests to try at each of some levels, given how many lookaheads the
// budget pays for.
func width(lookaheads float64, levels, tests int) int {
	paths := func(width int) float64 {
		count := 1.0
		for range levels {
			count *= float64(width)
		}
		return count
	}
	w := leastWidth
	for w < tests && paths(w+1) <= lookaheads {
		w++
	}
	return max(int(min(float64(w), lookaheads)), 1)
}

// firstDistinct returns up to count tests, in order and without repeats.
func firstDistinct(tests []Test, count int) []Test {
	var distinct []Test
	for _, t := range tests {
		if len(distinct) < count && !slices.Contains(distinct, t) {
			distinct = append(distinct, t)
		}
	}
	return distinct
}

// mark adds a row to the tally of each of its marks.
func (s *leafSearch) mark(marked []tally, r int) {
	class, weight := s.class[r], s.weights[r]
	for _, t := range s.marks[r] {
		marked[t][class] += weight
	}
}

// lastOfFeature reports whether test t has the highest threshold on its feature.
func (s *leafSearch) lastOfFeature(t int) bool {
	return t+1 == len(s.tests) || s.tests[t+1].Feature != s.tests[t].Feature
}

// accumulate turns the tallies of marks into those of the rows that pass each test.
func (s *leafSearch) accumulate(marked []tally) {
	for t := len(marked) - 1; t >= 0; t-- {
		if !s.lastOfFeature(t) {
			marked[t] = marked[t].plus(marked[t+1])
		}
	}
}

// passing returns the tally of the rows that pass each test.
func (s *leafSearch) passing(rows []int) []tally {
	tallies := make([]tally, len(s.tests))
	for _, r := range rows {
		s.mark(tallies, r)
	}
	s.accumulate(tallies)
	return tallies
}

// bestSplit returns the test whose two sides have the least total score, and that score.
func bestSplit(total tally, passing []tally, score func(tally) float64) (best int, least float64) {
	least = math.Inf(1)
	for t, pass := range passing {
		if sum := score(pass) + score(total.minus(pass)); sum < least {
			best, least = t, sum
		}
	}
	return best, least
}

// lookaheadWork estimates the work of a lookahead, in additions.
func (s *leafSearch) lookaheadWork(rows []int) float64 {
	const perRow, perPair, perCall = 30, 8, 500
	return float64(float64(len(rows))*(s.rowWork+perRow)) + float64(perPair*len(s.tests)*len(s.tests)+perCall)
}

// lookahead returns, for each test, the least cost of a tree that asks it and then one more
// test: on one side, which makes three leaves, or on both, which makes four.
//
// As a threshold falls, rows only join those that pass. So one sweep serves a whole feature.
func (s *leafSearch) lookahead(rows []int, total tally, passing []tally) (three, four []float64) {
	count := len(s.tests)
	joining := make([][]int, count)
	for _, r := range rows {
		for _, t := range s.marks[r] {
			joining[t] = append(joining[t], r)
		}
	}
	three, four = make([]float64, count), make([]float64, count)
	marked, yes, no := make([]tally, count), make([]tally, count), make([]tally, count)
	for t := count - 1; t >= 0; t-- {
		if s.lastOfFeature(t) {
			clear(marked)
		}
		for _, r := range joining[t] {
			s.mark(marked, r)
		}
		copy(yes, marked)
		s.accumulate(yes)
		for u := range no {
			no[u] = passing[u].minus(yes[u])
		}
		pass, fail := passing[t], total.minus(passing[t])
		_, passSplit := bestSplit(pass, yes, tally.cost)
		_, failSplit := bestSplit(fail, no, tally.cost)
		three[t] = min(passSplit+fail.cost(), pass.cost()+failSplit)
		four[t] = passSplit + failSplit
	}
	return three, four
}
