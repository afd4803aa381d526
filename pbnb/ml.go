package pbnb

import (
	"context"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/trainers"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// MLBuilder states a logit that is fitted by maximum likelihood. Its rule takes
// the first action where the fitted probability exceeds c(x). The payoffs play
// no part in the fit, which is why a wrong model can decide so badly.
type MLBuilder struct {
	common
	degree    setting.Optional[int]
	penalties []float64
}

// ML starts the maximum likelihood learner for these payoffs.
func ML(utility UtilityBuilder) MLBuilder { return MLBuilder{common: common{utility: utility}} }

// Degree sets the degree of the polynomial in the standardised columns of
// numbers. Categories enter linearly. The default is 1.
func (b MLBuilder) Degree(degree int) MLBuilder {
	b.degree = setting.Some(degree)
	return b
}

// Ridge subtracts ½·penalty·θ² from the log likelihood for each coefficient but
// the constant. Of several penalties, five-fold cross-validation of the log loss
// chooses one. With none given it tries 13, from 0.01 to 10,000. The default is
// no ridge.
func (b MLBuilder) Ridge(penalties ...float64) MLBuilder {
	b.penalties = sortedFloats(penalties)
	if len(penalties) == 0 {
		b.penalties = []float64{0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000, 10000}
	}
	return b
}

// Blind makes the rule decide from its predictors alone. It then has no c(x),
// so it weighs each row by its stake, and acts where the odds exceed 1.
func (b MLBuilder) Blind() MLBuilder {
	b.blind = true
	return b
}

// Predictors names the columns that the model may learn from. The default is
// every column but the outcome.
func (b MLBuilder) Predictors(columns ...string) MLBuilder {
	b.predictors = setting.Some(slices.Clone(columns))
	return b
}

// Exclude removes columns from the predictors.
func (b MLBuilder) Exclude(columns ...string) MLBuilder {
	b.exclude = setting.Appended(b.exclude, columns...)
	return b
}

// Holdout keeps some rows from the fit, and certifies the rule on them. The
// default is none.
func (b MLBuilder) Holdout(split Split) MLBuilder {
	b.holdout = split
	return b
}

// Seed fixes every random choice. The default is 0.
func (b MLBuilder) Seed(seed uint64) MLBuilder {
	b.seed = seed
	return b
}

// Confidence sets the probability with which each certificate holds. The
// default is 0.95.
func (b MLBuilder) Confidence(level float64) MLBuilder {
	b.confidence = setting.Some(level)
	return b
}

// Err returns every problem with the settings that can be found without data.
func (b MLBuilder) Err() error {
	var p setting.Mistakes
	p.Add(b.err())
	p.Add(checkDegree(b.degree.Or(1)))
	p.Check(!slices.ContainsFunc(b.penalties, func(v float64) bool { return v != 0 && !setting.FinitePositive(v) }),
		"Ridge(%s): want finite penalties of 0 or more, or none at all", setting.Arguments(b.penalties))
	return p.Err()
}

// Fit fits the logit. Only a holdout gives it certificates.
func (b MLBuilder) Fit(ctx context.Context, t *table.Table, options ...job.Options) (*Fit, error) {
	return b.fit(ctx, "ML", b, trainers.ML{Degree: b.degree.Or(1), Penalties: b.penalties}, t, options)
}

// sortedFloats returns candidates in rising order, each once.
func sortedFloats(values []float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

func checkDegree(degree int) error {
	if degree < 0 || degree > encode.MaxDegree {
		return fmt.Errorf("Degree(%d): want a degree from 0 to %d", degree, encode.MaxDegree)
	}
	return nil
}
