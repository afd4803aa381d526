package explain

import (
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Rule is a decision rule, with a score that can be taken apart.
type Rule struct {
	Scorer
	*rule.Rule
}

// New returns a rule as it is explained.
func New(r *rule.Rule) Rule {
	x := Rule{Rule: r}
	switch {
	case !r.Custom:
		x.Scorer = ofModel(&r.Model)
	case r.Score.Forecaster != nil:
		x.Scorer = opaque(r.Score.Forecaster.Probabilities, Probability)
	default:
		x.Scorer = opaque(r.Score.Voter.Vote, VoteShare)
	}
	if r.Policy.Blind && x.Scale != VoteShare { // Its odds are weighted by the stakes.
		x.Scale = Margin
	}
	return x
}

// asked returns cutoffs as a voter gets them.
func asked(cutoffs []float64) []float64 {
	cutoffs = slices.Clone(cutoffs)
	for i, c := range cutoffs {
		if !rule.Open(c) {
			cutoffs[i] = 0.5
		}
	}
	return cutoffs
}

// paysBy reports whether a column reaches the rule's decisions through the payoffs.
func (r Rule) paysBy(column *table.Column) bool {
	return setting.Among(r.Policy.Columns(r.Payoffs), column.Name())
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
// facts, given the real ones.
func (r Rule) alter(
	cases *table.Table, facts payoff.Facts, column *table.Column, donors []int,
) (*table.Table, payoff.Facts, error) {
	values, err := take(donors, column)
	if err == nil {
		cases, err = cases.With(values.Columns()...)
	}
	if err == nil && r.paysBy(column) {
		facts.Payoffs, err = r.Payoffs.Suppose(cases, facts.Payoffs)
	}
	if err == nil && setting.Among(r.Payoffs.GroupColumns(), column.Name()) {
		facts.Groups, _, err = r.Payoffs.ReadGroups(cases)
	}
	return cases, facts, err
}
