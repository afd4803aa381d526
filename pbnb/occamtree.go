package pbnb

import (
	"context"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/trainers"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/occam"
	"github.com/pbnb/pbnb/pbnb/table"
)

// OccamTreeBuilder states one small decision tree, whose size is chosen by
// Occam's razor or limited by MaxLeaves. Everything but the payoffs has a default.
type OccamTreeBuilder struct {
	common
	trainer trainers.Occam
}

const (
	defaultThresholds = 9
	maxThresholds     = 1000
	// occamTreeName is the learner's name in saved rules, by which [Rule.Conditions] knows them.
	occamTreeName = "Occam tree"
)

// OccamTree starts a decision tree for these payoffs. Each leaf names an action,
// so the rule can be read, and followed by hand. The tree is the one found to
// have the least certified regret, after paying for its depth and for the choice
// of each test. That certificate needs no holdout.
func OccamTree(utility UtilityBuilder) OccamTreeBuilder {
	return OccamTreeBuilder{
		common{utility: utility, preparation: setting.Some(treePreparation)},
		trainers.Occam{Thresholds: defaultThresholds, DepthPrior: occam.Geometric},
	}
}

// Predictors names the columns that the tree may test. The default is every
// column but the outcome. Fewer columns make each test cheaper.
func (b OccamTreeBuilder) Predictors(columns ...string) OccamTreeBuilder {
	b.predictors = setting.Some(slices.Clone(columns))
	return b
}

// Exclude removes columns from the predictors.
func (b OccamTreeBuilder) Exclude(columns ...string) OccamTreeBuilder {
	b.exclude = setting.Appended(b.exclude, columns...)
	return b
}

// Blind makes the tree decide even where the payoffs leave no choice, so that
// they have no part in a decision.
func (b OccamTreeBuilder) Blind() OccamTreeBuilder {
	b.blind = true
	return b
}

// Holdout keeps some rows from the fit, and certifies the tree's gain on them.
// The default is none.
func (b OccamTreeBuilder) Holdout(split Split) OccamTreeBuilder {
	b.holdout = split
	return b
}

// Seed fixes which rows prepare the tests, and which are held out. The default
// is 0.
func (b OccamTreeBuilder) Seed(seed uint64) OccamTreeBuilder {
	b.seed = seed
	return b
}

// Confidence sets the probability with which each certificate holds. The
// default is 0.95.
func (b OccamTreeBuilder) Confidence(level float64) OccamTreeBuilder {
	b.confidence = setting.Some(level)
	return b
}

// Preparation sets the share of the fitted rows that supply the candidate
// tests. The tree is chosen and certified on the rest. With 0 the tests see
// every row, and the certificate is indicative. The default is 0.2.
func (b OccamTreeBuilder) Preparation(share float64) OccamTreeBuilder {
	b.preparation = setting.Some(share)
	return b
}

// Thresholds sets how many evenly spaced quantiles of each column of numbers
// are candidate tests. The default, 9, takes the deciles.
func (b OccamTreeBuilder) Thresholds(perColumn int) OccamTreeBuilder {
	b.trainer.Thresholds = perColumn
	return b
}

// DepthPrior sets the prior on the depth. The default is [occam.Geometric].
func (b OccamTreeBuilder) DepthPrior(s occam.Series) OccamTreeBuilder {
	b.trainer.DepthPrior = s
	return b
}

// MaxDepth limits the depth. By default only the bound does.
func (b OccamTreeBuilder) MaxDepth(depth int) OccamTreeBuilder {
	b.trainer.MaxDepth = setting.Some(depth)
	return b
}

// MaxLeaves asks for the tree of least regret among those with at most that many
// leaves, from 1 to 32. The bound then certifies the tree and does not choose it,
// so a test need not pay for itself. [Rule.Conditions] writes the tree out. By
// default the bound chooses the size.
func (b OccamTreeBuilder) MaxLeaves(leaves int) OccamTreeBuilder {
	b.trainer.MaxLeaves = setting.Some(leaves)
	return b
}

// Err returns every problem with the settings that can be found without data.
func (b OccamTreeBuilder) Err() error {
	var p setting.Mistakes
	p.Add(b.err())
	p.Add(b.trainer.Over(nil).Err())
	count := b.trainer.Thresholds
	p.Check(count >= 1 && count <= maxThresholds, "Thresholds(%d): want from 1 to %d for each column, such as 9",
		count, maxThresholds)
	return p.Err()
}

// Fit chooses the tree and certifies it. It stops early, with the context's
// error, when the context ends.
func (b OccamTreeBuilder) Fit(ctx context.Context, t *table.Table, options ...job.Options) (*Fit, error) {
	return b.fit(ctx, occamTreeName, b, b.trainer, t, options)
}
