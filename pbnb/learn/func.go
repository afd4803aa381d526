package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Case is one row, as a function sees it. Asking for a column that is no
// predictor ends the vote with an error.
type Case struct {
	cases *Cases
	row   int
	err   *error
}

func (c Case) column(name string) *table.Column {
	if c.cases == nil {
		return nil
	}
	column, err := c.cases.Predictors.Column(name)
	if err != nil && *c.err == nil {
		*c.err = fmt.Errorf("the function may read only the predictors: %w", err)
	}
	return column
}

// Float returns the number in a column, or NaN if it is missing.
func (c Case) Float(name string) float64 {
	column := c.column(name)
	if column != nil && column.Kind() != table.Number && !column.IsMissing(c.row) && *c.err == nil {
		*c.err = fmt.Errorf("Float(%q): that column holds text, such as %q: read it with Text", name, column.Text(c.row))
	}
	return column.Float(c.row)
}

// Text returns the value in a column as text, or "" if it is missing.
func (c Case) Text(name string) string { return c.column(name).Text(c.row) }

// DecisionFunc is a rule that is settled already: it reports whether a case gets
// the first action. It is a [Voter], and a [Trainer] that learns nothing. Its
// certificates hold only on rows that had no part in writing it.
type DecisionFunc func(Case) bool

// Train returns the function itself.
func (f DecisionFunc) Train(context.Context, Problem, job.Options) (Result, error) {
	return Result{Voter: f}, nil
}

// Vote returns 1 for the first action, and 0 for the second.
func (f DecisionFunc) Vote(ctx context.Context, cases Cases) ([]float64, error) {
	if f == nil {
		return nil, errors.New("the function is nil")
	}
	return each(ctx, cases, func(c Case) float64 {
		if f(c) {
			return 1
		}
		return 0
	})
}

// ProbabilityFunc is like [DecisionFunc], and returns the chance of [Row.First].
// The rule takes the first action where that exceeds the case's cutoff.
type ProbabilityFunc func(Case) float64

// Train returns the function itself.
func (f ProbabilityFunc) Train(context.Context, Problem, job.Options) (Result, error) {
	return Result{Voter: f}, nil
}

// Vote returns 1 for the first action, and 0 for the second.
func (f ProbabilityFunc) Vote(ctx context.Context, cases Cases) ([]float64, error) {
	shares, err := f.Probabilities(ctx, cases)
	for i, chance := range shares {
		shares[i] = 0
		if chance > cases.Cutoffs[i] {
			shares[i] = 1
		}
	}
	return shares, err
}

// Probabilities implements [Forecaster].
func (f ProbabilityFunc) Probabilities(ctx context.Context, cases Cases) ([]float64, error) {
	if f == nil {
		return DecisionFunc(nil).Vote(ctx, cases)
	}
	return each(ctx, cases, func(c Case) float64 {
		chance := f(c)
		if !(chance >= 0 && chance <= 1) && *c.err == nil {
			*c.err = fmt.Errorf("the function returned %g, and a probability lies from 0 to 1: "+
				"look for missing values, which Float gives as NaN", chance)
		}
		return chance
	})
}

// each returns the function's value for every case, until one is in error.
func each(ctx context.Context, cases Cases, f func(Case) float64) ([]float64, error) {
	values := make([]float64, cases.Len())
	var err error
	for i := 0; i < len(values) && err == nil && ctx.Err() == nil; i++ {
		values[i] = f(Case{&cases, i, &err})
	}
	return values, cmp.Or(err, ctx.Err())
}
