package pbnb

import (
	"context"
	"slices"

	"github.com/pbnb/pbnb/pbnb/ensemble"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/trainers"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// ForestBuilder states a random forest whose trees are weighed by a PAC-Bayesian
// bound on the regret of their vote. Everything but the payoffs has a default.
type ForestBuilder struct {
	common
	trainer trainers.Forest
}

// treePreparation is less than a Gibbs prior takes, since trees learn only
// medians, levels and quantiles from those rows.
const treePreparation = 0.2

// Forest starts a random forest for these payoffs. Each tree estimates the
// chance of the first outcome, and votes for the first action where that
// exceeds the row's c(x). The vote is certified on the rows that each tree did
// not draw, so it needs no holdout, though one gives a far tighter certificate.
func Forest(utility UtilityBuilder) ForestBuilder {
	return ForestBuilder{
		common{utility: utility, preparation: setting.Some(treePreparation)},
		trainers.Forest{Trees: 100, SampleShare: 0.5, Bound: ensemble.Tandem},
	}
}

// Predictors names the columns that the trees may test. The default is every
// column but the outcome.
func (b ForestBuilder) Predictors(columns ...string) ForestBuilder {
	b.predictors = setting.Some(slices.Clone(columns))
	return b
}

// Exclude removes columns from the predictors.
func (b ForestBuilder) Exclude(columns ...string) ForestBuilder {
	b.exclude = setting.Appended(b.exclude, columns...)
	return b
}

// Blind makes each leaf take the action of least regret on its rows, so that
// the payoffs have no part in a decision.
func (b ForestBuilder) Blind() ForestBuilder {
	b.blind = true
	return b
}

// Holdout keeps some rows from the fit, and certifies the vote on them. They
// also score the weightings in [Fit.Forest]. The default is none.
func (b ForestBuilder) Holdout(split Split) ForestBuilder {
	b.holdout = split
	return b
}

// Seed fixes every random choice, on any number of cores. The default is 0.
func (b ForestBuilder) Seed(seed uint64) ForestBuilder {
	b.seed = seed
	return b
}

// Confidence sets the probability with which each certificate holds. The
// default is 0.95.
func (b ForestBuilder) Confidence(level float64) ForestBuilder {
	b.confidence = setting.Some(level)
	return b
}

// Preparation sets the share of the fitted rows from which medians and levels
// are learnt. Trees grow on them too, but are never scored on them. With 0 the
// out-of-bag certificates are indicative. The default is 0.2.
func (b ForestBuilder) Preparation(share float64) ForestBuilder {
	b.preparation = setting.Some(share)
	return b
}

// Trees sets the number of trees. The default is 100.
func (b ForestBuilder) Trees(count int) ForestBuilder {
	b.trainer.Trees = count
	return b
}

// SampleShare sets how many rows each tree draws, with replacement, as a share
// of the fitted rows. The default, 0.5, leaves a pair of trees nearly three
// times as many rows to be scored on as 1 does.
func (b ForestBuilder) SampleShare(share float64) ForestBuilder {
	b.trainer.SampleShare = share
	return b
}

// FeaturesPerSplit sets how many encoded variables are tried at each node. The
// default, 0, means the square root of their number, rounded down.
func (b ForestBuilder) FeaturesPerSplit(count int) ForestBuilder {
	b.trainer.FeaturesPerSplit = count
	return b
}

// MinLeaf sets the fewest distinct rows in a leaf. Leaves must be large enough
// to estimate a chance: a pure one ignores the payoffs. The default is a fifth
// of the square root of the number of fitted rows, and at least 10.
func (b ForestBuilder) MinLeaf(rows int) ForestBuilder {
	b.trainer.MinLeaf = setting.Some(rows)
	return b
}

// Bound sets the out-of-bag bound that leads, and that the weights minimise:
// [ensemble.Tandem], the default, or [ensemble.FirstOrder], which gives a
// smaller number and usually a worse rule.
func (b ForestBuilder) Bound(m ensemble.Method) ForestBuilder {
	b.trainer.Bound = m
	return b
}

// EqualWeights gives every tree the same weight, as an ordinary forest does.
func (b ForestBuilder) EqualWeights() ForestBuilder {
	b.trainer.EqualWeights = true
	return b
}

// Prune keeps only this many trees, the heaviest. The certificates are those of
// the pruned vote. The default keeps all.
func (b ForestBuilder) Prune(keep int) ForestBuilder {
	b.trainer.Keep = setting.Some(keep)
	return b
}

// Err returns every problem with the settings that can be found without data.
func (b ForestBuilder) Err() error {
	var p setting.Mistakes
	growth, m := b.trainer.Growth(0), b.trainer.Bound
	p.Add(b.err())
	p.Add(growth.Err())
	p.Check(m == ensemble.Tandem || m == ensemble.FirstOrder,
		"Bound(%q): want ensemble.Tandem or ensemble.FirstOrder, the two that take payoffs", m)
	p.Check(!b.trainer.Keep.Set || b.trainer.Keep.Value >= 1 && b.trainer.Keep.Value <= growth.Trees,
		"Prune(%d): want to keep from 1 to all %d trees", b.trainer.Keep.Value, growth.Trees)
	return p.Err()
}

// Fit grows the trees, weighs them and certifies their vote. It stops early,
// with the context's error, when the context ends.
func (b ForestBuilder) Fit(ctx context.Context, t *table.Table, options ...job.Options) (*Fit, error) {
	return b.fit(ctx, "Forest", b, b.trainer, t, options)
}
