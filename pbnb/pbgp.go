package pbnb

import (
	"context"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/gibbs"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// ClassWeights is one of the paper's three priors π(k) over model classes.
type ClassWeights int

// The paper calls these EQ, NP and CV.
const (
	EqualWeights     ClassWeights = iota
	ParameterWeights              // In proportion to the number of coefficients.
	ValidatedWeights              // (42), with η from ¼, ½, …, 8 cross-validated along with λ.
)

// String returns "EQ", "NP" or "CV".
func (w ClassWeights) String() string {
	if w < EqualWeights || w > ValidatedWeights {
		return fmt.Sprintf("ClassWeights(%d)", int(w))
	}
	return [...]string{"EQ", "NP", "CV"}[w]
}

// priors lists the priors among which cross-validation chooses.
func (w ClassWeights) priors() []gibbs.Group {
	base := Prior().Degrees(1, 2, 3).Normal(gibbs.PublishedSpread)
	switch w {
	case ParameterWeights:
		return []gibbs.Group{base.WeightByParameters().group}
	case ValidatedWeights:
		var priors []gibbs.Group
		for eta := 0.25; eta <= 8; eta *= 2 {
			priors = append(priors, base.WeightByComplexity(eta).group)
		}
		return priors
	}
	return []gibbs.Group{base.group}
}

const unfrozenCaveat = "PB-GP standardises on the rows that are certified and tunes its sampler as it runs, " +
	"as published. For a rigorous certificate use Gibbs, or a Holdout."

// PBGPBuilder states the Gibbs vote as Pellatt and Sun ran it: polynomials of
// degree 1, 2 and 3 under N(0, 4I), 1000 particles, 320 rungs up to λ = 1600 with
// one move at each, and λ chosen by five-fold cross-validation from the 26th
// rung up. The paper does not say whether it standardises the predictors. We do,
// before expanding them, so that their units do not matter.
//
// It serves to reproduce the paper. For your own decisions prefer [Gibbs], whose
// certificates are rigorous.
type PBGPBuilder struct {
	common
	weights ClassWeights
}

// PBGP starts the paper's PB-GP for these payoffs.
func PBGP(utility UtilityBuilder) PBGPBuilder {
	return PBGPBuilder{common: common{utility: utility, unprepared: unfrozenCaveat}}
}

// ClassWeights sets the prior over the three degrees. The default is
// [EqualWeights].
func (b PBGPBuilder) ClassWeights(weights ClassWeights) PBGPBuilder {
	b.weights = weights
	return b
}

// Predictors names the columns that the model may learn from. The default is
// every column but the outcome.
func (b PBGPBuilder) Predictors(columns ...string) PBGPBuilder {
	b.predictors = setting.Some(slices.Clone(columns))
	return b
}

// Exclude removes columns from the predictors.
func (b PBGPBuilder) Exclude(columns ...string) PBGPBuilder {
	b.exclude = setting.Appended(b.exclude, columns...)
	return b
}

// Holdout keeps some rows from the fit, and certifies the rule on them. The
// default is none.
func (b PBGPBuilder) Holdout(split Split) PBGPBuilder {
	b.holdout = split
	return b
}

// Seed fixes every random choice. The default is 0.
func (b PBGPBuilder) Seed(seed uint64) PBGPBuilder {
	b.seed = seed
	return b
}

// Confidence sets the probability with which each certificate holds. The
// default is 0.95.
func (b PBGPBuilder) Confidence(level float64) PBGPBuilder {
	b.confidence = setting.Some(level)
	return b
}

// Err returns every problem with the settings that can be found without data.
func (b PBGPBuilder) Err() error {
	var p setting.Mistakes
	p.Add(b.err())
	p.Check(b.weights >= EqualWeights && b.weights <= ValidatedWeights,
		"%v: want EqualWeights, ParameterWeights or ValidatedWeights", b.weights)
	return p.Err()
}

// Fit cross-validates λ and samples the posterior there.
func (b PBGPBuilder) Fit(ctx context.Context, t *table.Table, options ...job.Options) (*Fit, error) {
	return b.fit(ctx, "PB-GP", b, paperTrainer(b.weights), t, options)
}

// FitEach returns what Fit would for each of the class weights, in about the
// time of one, since they share the sampler's runs. It uses no cache, and leaves
// out the further run from which Fit judges convergence.
func (b PBGPBuilder) FitEach(
	ctx context.Context, t *table.Table, weights []ClassWeights, options ...job.Options,
) ([]*Fit, error) {
	fits, ctx, o := make([]*Fit, len(weights)), setting.Context(ctx), job.Merge(options...)
	for _, w := range weights {
		if err := b.ClassWeights(w).Err(); err != nil {
			return nil, err
		}
	}
	if len(weights) == 0 {
		return fits, nil
	}
	s, err := b.setUp(ctx, "PB-GP", t)
	if err != nil {
		return nil, err
	}
	results, err := trainPaper(ctx, s.problem, weights, false, o.Part(0, 0.98))
	for i := 0; i < len(fits) && err == nil; i++ {
		if fits[i], err = s.finish(ctx, results[i]); err == nil {
			err = b.attach(fits[i], t)
		}
	}
	if err != nil {
		return nil, err
	}
	o.Report("done", 1)
	return fits, nil
}

type paperTrainer ClassWeights

func (w paperTrainer) Train(ctx context.Context, p learn.Problem, o job.Options) (learn.Result, error) {
	results, err := trainPaper(ctx, p, []ClassWeights{ClassWeights(w)}, true, o)
	if err != nil {
		return learn.Result{}, err
	}
	return results[0], nil
}

func trainPaper(
	ctx context.Context, p learn.Problem, weights []ClassWeights, diagnose bool, o job.Options,
) ([]learn.Result, error) {
	paper := gibbs.Paper{Diagnose: diagnose}
	for _, w := range weights {
		paper.Priors = append(paper.Priors, w.priors())
	}
	results, err := paper.TrainEach(ctx, p, o)
	for i := range results {
		results[i].Settings = slices.Insert(results[i].Settings, 0, learn.Setting{
			Name:  "class weights",
			Value: weights[i].String(),
		})
	}
	return results, err
}
