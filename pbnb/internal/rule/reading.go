package rule

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/table"
)

// KeepRecipe notes how the columns of the rule's own table were made. The cache must
// not hold this, since equal tables may come from files of different forms.
func (r *Rule) KeepRecipe(t *table.Table) (err error) {
	s := t.Sampling()
	design := slices.DeleteFunc([]string{s.Weights, s.Time}, func(name string) bool { return name == "" })
	r.Recipe, err = t.Recipe(slices.Concat(r.Needs(), r.Payoffs.Scored(), design)...)
	return err
}

// Prepare makes the columns that decisions read, and any others that are named, as
// they were made for the fit. A nil rule leaves the table as it is.
func (r *Rule) Prepare(t *table.Table, others ...string) (*table.Table, error) {
	if t == nil {
		return nil, ErrNoTable
	}
	names := slices.Concat(r.Columns(), others)
	if len(names) == 0 {
		return t, nil
	}
	t, err := r.Stored().Recipe.Apply(t, names...)
	if err != nil {
		return nil, fmt.Errorf("the rule cannot read the table: %w", err)
	}
	for _, name := range r.Stored().Predictors() {
		if c, _ := t.Column(name); c.Ahead() > 0 { // One that is not there is reported when it is read.
			return nil, fmt.Errorf("the rule cannot read the table: its predictor %q is here made from a lead, "+
				"and a decision cannot read the future: make it as for the fit, or leave that to the rule", name)
		}
	}
	return t, nil
}

// PayoffsFor returns the rule's own payoffs, which are given, without their incumbent if a table does
// not hold it, as when the rule has replaced it. The note then says so.
func (r *Rule) PayoffsFor(t *table.Table, spec payoff.Spec) (_ payoff.Spec, notes []string) {
	for _, name := range spec.IncumbentColumns() {
		made, err := r.Recipe.Apply(t, name)
		if err == nil {
			_, err = made.Column(name)
		}
		if err != nil {
			spec.Incumbent = ""
			return spec, []string{fmt.Sprintf("The incumbent needs column %q, which these rows do not give, "+
				"so the gain is over %s.", name, spec.QuotedName())}
		}
	}
	return spec, nil
}

// Bind returns the table as the rule's recipe makes it, and its predictors.
func (r *Rule) Bind(t *table.Table) (*table.Table, *encode.Rows, error) {
	if r == nil {
		return nil, nil, ErrNoRule
	}
	t, err := r.Prepare(t)
	if err != nil {
		return nil, nil, err
	}
	encoded, err := r.Encoder.Bind(t)
	return t, encoded, err
}
