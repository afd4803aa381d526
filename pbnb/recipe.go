package pbnb

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Recipe returns how the rule's columns were read and derived. The rule follows it
// by itself on every table. Give it to the reader too, so that a file of new cases
// needs none of the fit's options, and a blank row keeps its place:
//
//	cases, err := table.Read("new.csv", table.Like(rule.Recipe()))
func (r *Rule) Recipe() table.Recipe { return r.stored().Recipe }

// scoredColumns lists what is read to judge decisions: the payoffs' columns and the outcome.
func scoredColumns(spec payoff.Spec) []string {
	names, _ := spec.Columns() // They were checked when the payoffs were stated.
	return append(names, spec.Column)
}

// keepRecipe notes how the columns of the rule's own table were made. The cache must
// not hold this, since equal tables may come from files of different forms.
func (r *Rule) keepRecipe(t *table.Table) (err error) {
	s := t.Sampling()
	sampling := slices.DeleteFunc([]string{s.Weights, s.Time}, func(name string) bool { return name == "" })
	r.record.Recipe, err = t.Recipe(slices.Concat(r.Columns(), scoredColumns(r.record.Payoffs), sampling)...)
	return err
}

// prepare makes the columns that decisions read, and any others that are named, as
// they were made for the fit. A nil rule leaves the table as it is.
func (r *Rule) prepare(t *table.Table, others ...string) (*table.Table, error) {
	if t == nil {
		return nil, errNoTable
	}
	names := slices.Concat(r.Columns(), others)
	if len(names) == 0 {
		return t, nil
	}
	t, err := r.Recipe().Apply(t, names...)
	if err != nil {
		return nil, fmt.Errorf("the rule cannot read the table: %w", err)
	}
	return t, nil
}
