package pbnb

import (
	"context"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/trainers"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// RecursiveBuilder states a normal distribution over the rules
// sign(φ(x)·θ − logit c(x)), which is trained in steps and certified with
// Recursive PAC-Bayes. Its majority vote, the rule at its mean, decides.
type RecursiveBuilder struct {
	common
	trainer trainers.Recursive
}

// The steps go on learning, so the first prior needs fewer rows than a Gibbs
// posterior's only one.
const recursivePreparation = 0.15

// Recursive starts the learner of Recursive PAC-Bayes for these payoffs. A logit
// on the preparation rows gives the first prior. The other rows are cut into
// chunks, and each chunk turns the last posterior into the next. The fit's
// Recursion holds the bound at every step, in the units of the payoffs.
func Recursive(utility UtilityBuilder) RecursiveBuilder {
	return RecursiveBuilder{common: common{utility: utility, preparation: setting.Some(recursivePreparation)}}
}

// Predictors is as in [GibbsBuilder.Predictors].
func (b RecursiveBuilder) Predictors(columns ...string) RecursiveBuilder {
	b.predictors = setting.Some(slices.Clone(columns))
	return b
}

// Exclude is as in [GibbsBuilder.Exclude].
func (b RecursiveBuilder) Exclude(columns ...string) RecursiveBuilder {
	b.exclude = setting.Appended(b.exclude, columns...)
	return b
}

// Blind is as in [GibbsBuilder.Blind].
func (b RecursiveBuilder) Blind() RecursiveBuilder {
	b.blind = true
	return b
}

// Holdout is as in [GibbsBuilder.Holdout].
func (b RecursiveBuilder) Holdout(split Split) RecursiveBuilder {
	b.holdout = split
	return b
}

// Seed is as in [GibbsBuilder.Seed].
func (b RecursiveBuilder) Seed(seed uint64) RecursiveBuilder {
	b.seed = seed
	return b
}

// Confidence is as in [GibbsBuilder.Confidence].
func (b RecursiveBuilder) Confidence(level float64) RecursiveBuilder {
	b.confidence = setting.Some(level)
	return b
}

// Preparation sets the share of the fitted rows from which the encoding, the
// first prior and the knots of the bound are learnt. No step certifies on them.
// With 0 they are learnt from every row, which makes the certificates
// indicative. The default is 0.15.
func (b RecursiveBuilder) Preparation(share float64) RecursiveBuilder {
	b.preparation = setting.Some(share)
	return b
}

// Steps is as in [recursive.LearnBuilder.Steps]. One step is plain PAC-Bayes with
// an informed prior, which is tighter when there are few features.
func (b RecursiveBuilder) Steps(count int) RecursiveBuilder {
	b.trainer.Steps = setting.Some(count)
	return b
}

// Gamma is as in [recursive.LearnBuilder.Gamma].
func (b RecursiveBuilder) Gamma(gamma float64) RecursiveBuilder {
	b.trainer.Gamma = setting.Some(gamma)
	return b
}

// Degree sets the degree of the polynomial φ. The default is 1.
func (b RecursiveBuilder) Degree(degree int) RecursiveBuilder {
	b.trainer.Degree = setting.Some(degree)
	return b
}

// Baselines adds two bounds to the fit's Recursion, for comparison:
// [recursive.Uninformed] and [recursive.Informed]. Both start from the same
// first prior as the recursion does.
func (b RecursiveBuilder) Baselines() RecursiveBuilder {
	b.trainer.Baselines = true
	return b
}

// Err returns every problem with the settings that can be found without data.
func (b RecursiveBuilder) Err() error {
	var p setting.Mistakes
	p.Add(b.err())
	steps, gamma := b.trainer.Steps.Or(1), b.trainer.Gamma.Or(0)
	p.Check(steps >= 1, "Steps(%d): want at least 1, such as 4", steps)
	p.Check(gamma >= 0 && gamma <= 1, "Gamma(%g): want 0 to 1, such as 0.5", gamma)
	p.Add(checkDegree(b.trainer.Degree.Or(1)))
	return p.Err()
}

// Fit trains and certifies every step. It stops early, with the context's error,
// when the context ends.
func (b RecursiveBuilder) Fit(ctx context.Context, t *table.Table, options ...job.Options) (*Fit, error) {
	return b.fit(ctx, "Recursive", b, b.trainer, t, options)
}
