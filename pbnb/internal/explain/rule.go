package explain

import (
	"context"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Rule is a decision rule, as far as explaining it needs.
type Rule struct {
	Scorer
	// Vote returns the shares of a ballot, as the rule decides by them.
	Vote func(context.Context, problem.Ballot) ([]float64, error)
	Terms
}

// Terms says how a rule takes the payoffs into account.
type Terms struct {
	Spec      payoff.Spec
	Blind     bool
	Guard     *payoff.Guard
	Threshold *float64 // That of a budget.
}

// Cutoffs returns the chance above which the rule acts on each of n cases, with its
// caution or its budget. It is 0 or 1 where there is no choice. A blind rule ignores the payoffs.
func (r Terms) Cutoffs(payoffs []payoff.Row, n int) []float64 {
	if r.Blind {
		payoffs = slices.Repeat([]payoff.Row{problem.Blindfolded}, n)
	}
	cutoffs := make([]float64, n)
	for i, row := range r.Guard.Apply(payoffs) {
		if r.Threshold != nil {
			row = row.Charging(*r.Threshold)
		}
		cutoffs[i] = row.Cutoff()
	}
	return cutoffs
}

// UsualCutoff returns the median of those cutoffs that leave a choice, or 0 if none does.
func (r Terms) UsualCutoff(payoffs []payoff.Row) float64 {
	cutoffs := slices.DeleteFunc(r.Cutoffs(payoffs, len(payoffs)), func(c float64) bool { return !open(c) })
	if slices.Sort(cutoffs); len(cutoffs) == 0 {
		return 0
	}
	return cutoffs[len(cutoffs)/2]
}

// open reports whether a cutoff leaves a choice.
func open(cutoff float64) bool { return cutoff > 0 && cutoff < 1 }

// asked returns cutoffs as a voter gets them.
func asked(cutoffs []float64) []float64 {
	cutoffs = slices.Clone(cutoffs)
	for i, c := range cutoffs {
		if !open(c) {
			cutoffs[i] = 0.5
		}
	}
	return cutoffs
}

// paysBy reports whether a column reaches the rule's decisions through the payoffs.
func (r Terms) paysBy(column *table.Column) bool {
	names, _ := r.Spec.Columns() // They were checked when the rule was made.
	return !r.Blind && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, column.Name()) })
}

// take returns some rows of some columns.
func take(rows []int, columns ...*table.Column) (*table.Table, error) {
	t, err := table.New(columns...)
	if err != nil || len(columns) == 0 {
		return t, err
	}
	return t.Rows(rows)
}

// alter returns cases whose values in one column are those of other rows, and their
// payoffs, given the real ones.
func (r Terms) alter(cases *table.Table, payoffs []payoff.Row, column *table.Column, donors []int) (*table.Table, []payoff.Row, error) {
	values, err := take(donors, column)
	if err == nil {
		cases, err = cases.With(values.Columns()...)
	}
	if err == nil && r.paysBy(column) {
		payoffs, err = r.Spec.Suppose(cases, payoffs)
	}
	return cases, payoffs, err
}
