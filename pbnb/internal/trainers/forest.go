package trainers

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/ensemble"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/trees"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// Why the out-of-bag certificates hold: a tree is a function of the rows that
// it drew and of the encoding, which saw only the preparation rows. It is
// scored on the rows that are neither, and which those are depends only on the
// seed and the number of rows. The bounds hold for all weights at once.

// Forest grows a random forest, and weighs its trees by an out-of-bag bound.
type Forest struct {
	Trees, FeaturesPerSplit int
	SampleShare             float64
	MinLeaf, Keep           setting.Optional[int]
	Bound                   ensemble.Method
	EqualWeights            bool
}

// Growth returns the settings of the trees, for that many rows.
func (b Forest) Growth(rows int) trees.Growth {
	return trees.Growth{
		Trees: b.Trees, SampleShare: b.SampleShare, FeaturesPerSplit: b.FeaturesPerSplit,
		MinLeaf: b.MinLeaf.Or(max(10, int(math.Sqrt(float64(rows))/5))),
	}
}

// Train implements [learn.Trainer].
func (b Forest) Train(ctx context.Context, p learn.Problem, o job.Options) (r learn.Result, err error) {
	preparation, certified := p.Preparation()
	encoder, view, err := encodeForTrees(p, preparation)
	if err != nil {
		return r, err
	}
	growth := b.Growth(p.Len())
	growth.Seed = p.Rand("forest").Uint64()
	r.Note("trees", growth.Trees)
	r.Note("sample share", growth.SampleShare)
	r.Note("features per split", growth.Tries(view.Width()))
	r.Note("fewest rows in a leaf", growth.MinLeaf)
	trees, outOfBag, err := grow(ctx, p, view, growth, certified, o.Part(0, 0.8))
	if err != nil {
		return r, err
	}
	votes, err := recordVotes(ctx, p, view, trees, certified, outOfBag)
	if err != nil {
		return r, err
	}
	weights, comparison, err := b.weigh(ctx, &r, p, votes, o.Part(0.8, 1))
	if comparison != nil {
		r.Sections = []any{comparison}
		r.Tested = func(h learn.Holdout) ([]any, error) { return testWeightings(h, encoder, trees, comparison) }
	}
	if errors.Is(err, ensemble.ErrUnscored) {
		r.Warnings = []string{"With so few rows, some trees have no out-of-bag row in common. " +
			"The trees get equal weights and no out-of-bag certificate. Use more rows, fewer Trees or a smaller SampleShare."}
		kept := b.Keep.Or(growth.Trees)
		weights, err = slices.Repeat([]float64{1 / float64(kept)}, kept), nil
	}
	r.Voter = &rule.Model{Encoder: *encoder, Form: rule.Form{TreeVote: rule.NewTreeVote(trees, weights)}, Forecasts: true}
	return r, err
}

// grow grows the trees, and returns which of the certified rows each did not draw.
func grow(
	ctx context.Context, p learn.Problem, view rule.View, growth trees.Growth, certified []int, o job.Options,
) (grown []trees.Tree, outOfBag [][]bool, err error) {
	labels, weights := make([]int, p.Len()), make([]float64, p.Len())
	for i := range labels {
		row := p.Row(i)
		labels[i] = int(arith.Indicator(row.First))
		weights[i] = row.Weight // A row that leaves no choice still tells the odds of cases like it.
		if p.Blind() {
			weights[i] = row.Stake()
		}
	}
	growing := trees.Bagging{
		Growth: growth, Features: trees.Rank(matrix(view.Batch(sampling.All(p.Len())))), Labels: labels, Classes: 2,
		Weights: weights,
		Output: func(weight []float64) float64 {
			if weight[1] == 0 {
				return 0
			}
			return weight[1] / (weight[0] + weight[1])
		},
	}
	outOfBag = make([][]bool, growth.Trees)
	grown, err = growing.Bag(ctx, o, func(t int, _ *trees.Tree, draws []int32) {
		outOfBag[t] = make([]bool, len(certified))
		for j, i := range certified {
			outOfBag[t][j] = draws[i] == 0
		}
	})
	return grown, outOfBag, err
}

// recordVotes records each tree's action on the rows, as 1 for the first action, so
// that a tie goes to the second as it does in a decision.
func recordVotes(
	ctx context.Context, p learn.Problem, view rule.View, trees []trees.Tree, rows []int, outOfBag [][]bool,
) (*ensemble.Ballots, error) {
	actions := make([][]uint8, len(trees))
	for t := range actions {
		actions[t] = make([]uint8, len(rows))
	}
	err := rule.InBatches(ctx, len(rows), func(_, from, to int) {
		batch := view.Batch(rows[from:to])
		for t := range trees {
			for j := range batch.Len() {
				if outOfBag[t][from+j] && batch.TreeActs(&trees[t], j) {
					actions[t][from+j] = 1
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	stakes, better := atStake(p, rows)
	labels := make([]uint8, len(rows))
	for j, first := range better {
		labels[j] = uint8(arith.Indicator(first))
	}
	ballots, err := ensemble.NewBallots([]uint8{0, 1}, labels, actions, outOfBag)
	if err != nil {
		return nil, err
	}
	return ballots.WithLossWeights(stakes, p.MaxRegret())
}

// weigh chooses the weights, sets them beside the others, and adds their certificates.
func (b Forest) weigh(
	ctx context.Context, r *learn.Result, p learn.Problem, ballots *ensemble.Ballots, o job.Options,
) ([]float64, *ensemble.Comparison, error) {
	other := ensemble.FirstOrder
	if b.Bound == other {
		other = ensemble.Tandem
	}
	majority := ensemble.Majority().Bound(b.Bound).Confidence(p.Confidence())
	comparison, err := majority.Compare(ctx, ballots, nil, nil, o)
	if err != nil {
		return nil, nil, err
	}
	chosen, name := comparison.Equal, "equal"
	qualify := func(c *bound.Certificate) { c.Caveats, c.Scope = p.Caveats(), p.Scope() }
	qualify(&comparison.Equal.Certificate)
	for i, weighting := range comparison.Optimised {
		qualify(&comparison.Optimised[i].Certificate)
		if weighting.Method == b.Bound && !b.EqualWeights {
			chosen, name = weighting, "least "+string(b.Bound)+" bound"
		}
	}
	r.Note("weights", name)
	vote, err := majority.Weights(chosen.Weights...).Fit(ctx, ballots)
	if err == nil && b.Keep.Set {
		r.Note("trees kept", b.Keep.Value)
		vote, err = vote.Prune(b.Keep.Value)
	}
	if err != nil {
		return nil, comparison, err
	}
	leading, err := certifyVote(p, vote, b.Bound)
	second, errOther := certifyVote(p, vote, other)
	r.Certificates = append(leading, second...)
	return vote.Weights(), comparison, errors.Join(err, errOther)
}

// testWeightings returns a forest's section with the regret of each weighting on the
// holdout. Which of them decides was settled before.
func testWeightings(h learn.Holdout, e *encode.Encoder, grown []trees.Tree, c *ensemble.Comparison) ([]any, error) {
	all := append(slices.Clone(c.Optimised), c.Equal)
	for i, w := range all {
		var err error
		weighted := &rule.Model{Encoder: *e, Form: rule.Form{TreeVote: rule.NewTreeVote(grown, w.Weights)}}
		if all[i].TestLoss, err = h.Regret(weighted); err != nil {
			return nil, err
		}
	}
	last := len(all) - 1
	return []any{&ensemble.Comparison{Equal: all[last], Optimised: all[:last:last], TestRows: h.Len()}}, nil
}

// certifyVote returns one bound on the vote. The first-order bound is twice one
// on the randomised rule, which comes with it.
func certifyVote(p learn.Problem, vote *ensemble.Vote, m ensemble.Method) ([]bound.Certificate, error) {
	limit, err := vote.Bound(m)
	if err != nil {
		return nil, err
	}
	c := limit.Certificate
	if m != ensemble.FirstOrder {
		c.Method, c.Sample = bound.MethodTandem, "out-of-bag rows of a pair of trees"
		return []bound.Certificate{c}, nil
	}
	c.Method, c.Sample = bound.MethodFirstOrder, "out-of-bag rows of a tree"
	e := bound.Evidence{Risk: min(limit.Gibbs, p.MaxRegret()), KL: limit.KL, N: c.Rows, MaxLoss: p.MaxRegret()}
	upper, err := bound.PACBayesKL(e, 1-p.Confidence())
	randomised := c
	randomised.Of = bound.GibbsRegret
	randomised.Method = bound.MethodPACBayesKL
	randomised.Estimate = limit.Gibbs
	randomised.Upper = &upper
	return []bound.Certificate{c, randomised}, err
}
