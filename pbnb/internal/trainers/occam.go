package trainers

import (
	"context"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/trees"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/occam"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Occam chooses one small tree by Occam's razor.
type Occam struct {
	Thresholds int
	DepthPrior occam.Series
	MaxDepth   setting.Optional[int]
	MaxLeaves  setting.Optional[int]
}

// Over returns the builder of a tree over the given tests.
func (b Occam) Over(tests []occam.Test) occam.TreeBuilder {
	t := occam.Tree(tests...).DepthPrior(b.DepthPrior)
	if b.MaxDepth.Set {
		t = t.MaxDepth(b.MaxDepth.Value)
	}
	if b.MaxLeaves.Set {
		t = t.MaxLeaves(b.MaxLeaves.Value)
	}
	return t
}

// Train implements [learn.Trainer].
func (b Occam) Train(ctx context.Context, p learn.Problem, o job.Options) (r learn.Result, err error) {
	preparation, certified := p.Preparation()
	encoder, view, err := encodeForTrees(p, preparation)
	if err != nil {
		return r, err
	}
	tests, err := candidateTests(encoder, p.Cases().Predictors, preparation, b.Thresholds)
	if err != nil {
		return r, err
	}
	stakes, better := atStake(p, certified)
	razor := occam.Razor().MaxLoss(p.MaxRegret()).Confidence(p.Confidence())
	chosen, err := b.Over(tests).Razor(razor).Fit(ctx, matrix(view.Batch(certified)), better, stakes, o)
	if err != nil {
		return r, err
	}
	r.Note("candidate tests", len(tests))
	r.Note("depth prior", b.DepthPrior)
	if b.MaxLeaves.Set {
		r.Note("most leaves", b.MaxLeaves.Value)
		r.Note("leaves", chosen.Best+1)
	} else {
		r.Note("depth", chosen.Best)
	}
	if chosen.Best == 0 {
		r.Warnings = b.singleLeaf()
	}
	chosen.Certificate.Sample, chosen.Certificate.Caveats = "training rows", p.Caveats()
	chosen.Certificate.Scope = p.Scope()
	r.Sections = []any{chosen}
	r.Certificates = []bound.Certificate{chosen.Certificate}
	// One tree is a posterior too, whose divergence is its complexity.
	r.Evidence = &learn.Evidence{KL: chosen.Candidates[chosen.Best].Complexity}

	used := narrowed(encoder, chosen.Root)
	var flat trees.Tree
	flatten(&flat, chosen.Root)
	r.Voter = &rule.Model{Encoder: used, Form: rule.Form{TreeVote: rule.NewTreeVote([]trees.Tree{flat}, []float64{1})}}
	return r, nil
}

// singleLeaf returns the warning about a tree that tests nothing, unless it was asked for.
func (b Occam) singleLeaf() []string {
	switch {
	case !b.MaxLeaves.Set:
		return []string{"No test lowered the regret enough to pay for choosing it, so the tree is a single leaf. " +
			"More rows, fewer Predictors or a smaller MaxRegret would let it grow."}
	case b.MaxLeaves.Value > 1 && b.MaxDepth.Or(1) > 0:
		return []string{"No tree of that size was found to earn more than a constant rule, so the tree is a single leaf. " +
			"A larger MaxLeaves, more Thresholds or other Predictors may let it grow."}
	}
	return nil
}

// candidateTests lists each indicator, and each number at its quantiles among
// the given rows. They are part of the prior.
func candidateTests(e *encode.Encoder, t *table.Table, rows []int, perColumn int) ([]occam.Test, error) {
	var tests []occam.Test
	for j, v := range e.Variables {
		if v.Kind != encode.Value {
			name := e.Name(j)
			if v.Kind == encode.Level && v.Level == 0 {
				name += " or an unfamiliar level"
			}
			tests = append(tests, occam.Test{Feature: j, Threshold: 0.5, Name: name})
			continue
		}
		column := encode.Encoder{Sources: e.Sources[v.Source : v.Source+1]}
		if _, err := column.All().AddStumps(t, rows, perColumn); err != nil {
			return nil, err
		}
		for s, stump := range column.Variables {
			name := column.Name(s)
			if e.Sources[v.Source].Fill > stump.Threshold && slices.ContainsFunc(e.Of(encode.Missing), func(m int) bool {
				return e.Variables[m].Source == v.Source
			}) {
				name += " or missing"
			}
			tests = append(tests, occam.Test{Feature: j, Threshold: stump.Threshold, Name: name})
		}
	}
	return tests, nil
}

// narrowed returns the encoding of only those variables that the tree tests, so
// that a decision needs no other column, and renumbers the tests to match.
func narrowed(e *encode.Encoder, root *occam.Node) (used encode.Encoder) {
	for branches := []*occam.Node{root}; len(branches) > 0; branches = branches[1:] {
		n := branches[0]
		if n.No == nil {
			continue
		}
		v := e.Variables[n.Test.Feature]
		source := e.Sources[v.Source]
		v.Source = slices.IndexFunc(used.Sources, func(s encode.Source) bool { return s.Name == source.Name })
		if v.Source < 0 {
			v.Source = len(used.Sources)
			used.Sources = append(used.Sources, source)
		}
		n.Test.Feature = used.Width()
		used.Variables = append(used.Variables, v)
		branches = append(branches, n.No, n.Yes)
	}
	return used
}

// flatten appends a branch. Leaves of 0 and 1 lie on either side of every c(x).
func flatten(flat *trees.Tree, n *occam.Node) {
	if n.No == nil {
		flat.Add(trees.Leaf, arith.Indicator(n.Label))
		return
	}
	test := flat.Add(n.Test.Feature, n.Test.Threshold)
	flatten(flat, n.No)
	flat.StartUpper(test)
	flatten(flat, n.Yes)
}
