package pbnb

import (
	"context"
	"errors"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/trainers"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// MUBuilder states the maximum utility estimator of Elliott and Lieli: the one
// rule sign(φ(x)·θ − c(x)) that earns most on the fitted rows, as far as
// simulated annealing can find it. It aims at the payoff itself, and overfits
// readily.
type MUBuilder struct {
	common
	degree    setting.Optional[int]
	penalised bool
}

// MU starts the maximum utility learner for these payoffs.
func MU(utility UtilityBuilder) MUBuilder { return MUBuilder{common: common{utility: utility}} }

// MUSMD starts a maximum utility learner that chooses its degree. It adds to
// each degree's regret the simulated maximal discrepancy: how well that class
// fits rows whose outcomes were reversed at random, averaged over ten draws.
//
// Pellatt and Sun take this method from Su (2020). Ours is the standard
// construction of such a penalty, and has not been checked against Su's paper
// or code.
func MUSMD(utility UtilityBuilder) MUBuilder {
	return MUBuilder{common: common{utility: utility}, penalised: true}
}

// Degree sets the degree of the polynomial in the standardised columns of
// numbers, by default 1. For [MUSMD] it is the highest degree tried, by default
// 3. Categories enter linearly.
func (b MUBuilder) Degree(degree int) MUBuilder {
	b.degree = setting.Some(degree)
	return b
}

// Predictors names the columns that the model may learn from. The default is
// every column but the outcome.
func (b MUBuilder) Predictors(columns ...string) MUBuilder {
	b.predictors = setting.Some(slices.Clone(columns))
	return b
}

// Exclude removes columns from the predictors.
func (b MUBuilder) Exclude(columns ...string) MUBuilder {
	b.exclude = setting.Appended(b.exclude, columns...)
	return b
}

// Blind makes the rule decide from its predictors alone, as
// [GibbsBuilder.Blind] does.
func (b MUBuilder) Blind() MUBuilder {
	b.blind = true
	return b
}

// Holdout keeps some rows from the fit, and certifies the rule on them. The
// default is none.
func (b MUBuilder) Holdout(split Split) MUBuilder {
	b.holdout = split
	return b
}

// Seed fixes every random choice. The default is 0.
func (b MUBuilder) Seed(seed uint64) MUBuilder {
	b.seed = seed
	return b
}

// Confidence sets the probability with which each certificate holds. The
// default is 0.95.
func (b MUBuilder) Confidence(level float64) MUBuilder {
	b.confidence = setting.Some(level)
	return b
}

// Err returns every problem with the settings that can be found without data.
func (b MUBuilder) Err() error { return errors.Join(b.err(), checkDegree(b.degree.Or(1))) }

// Fit seeks the rule. Only a holdout gives it certificates.
func (b MUBuilder) Fit(ctx context.Context, t *table.Table, options ...job.Options) (*Fit, error) {
	if b.penalised {
		return b.fit(ctx, "MU-SMD", b, trainers.MU{Degree: b.degree.Or(3), Penalised: true}, t, options)
	}
	return b.fit(ctx, "MU", b, trainers.MU{Degree: b.degree.Or(1)}, t, options)
}
