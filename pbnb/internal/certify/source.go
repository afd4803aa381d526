package certify

import (
	"context"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Source is a rule, or else a column of decisions.
type Source struct {
	Rule    *rule.Rule
	Column  string
	Chances bool         // The column holds probabilities.
	Label   string       // The user's name for it.
	History []History    // The rows that it is known to have seen.
	Table   *table.Table // The rows to certify on, as it reads them.

	places []int // Of those rows in the user's table, if some were left out.
}

// number returns the one by which the user knows a row of the source's table.
func (s Source) number(row int) int {
	if s.places != nil {
		row = s.places[row]
	}
	return row + 1
}

// Name is what a message calls the source, as the subject or as a baseline.
func (s Source) Name(subject bool) string {
	switch {
	case s.Label != "":
		return s.Label
	case s.Chances:
		return fmt.Sprintf("the probabilities in column %q", s.Column)
	case s.Rule == nil:
		return fmt.Sprintf("the decisions in column %q", s.Column)
	case subject:
		return "the rule"
	}
	return fmt.Sprintf("the %s rule", s.Rule.Provenance.Learner)
}

// Names gives the subject and each baseline a name of its own.
func Names(sources []Source) []string {
	var names []string
	for i, s := range sources {
		name := s.Name(i == 0)
		if slices.Contains(names, name) {
			name += fmt.Sprintf(" (baseline %d)", i)
		}
		names = append(names, name)
	}
	return names
}

// Votes returns what the source does on some rows of its table, in terms of the rewards' actions.
func (s Source) Votes(ctx context.Context, rewards payoff.Rewards, rows []int) (rule.Votes, error) {
	if s.Rule == nil {
		return s.Read(s.Table, rewards, rows)
	}
	votes, err := s.Rule.Votes(ctx, s.Table)
	if err != nil {
		return votes, err
	}
	return votes.Rows(rows).As(s.Rule.Payoffs, rewards.Spec, true)
}

// Columns lists those that the source's decisions read.
func (s Source) Columns() []string {
	if s.Rule == nil {
		return []string{s.Column}
	}
	return s.Rule.Columns()
}

const (
	scoreAdvice = "read probabilities with ProbabilitiesIn or pbnb certify --probabilities, " +
		`or turn a score into decisions by a condition such as "score > 600", with the table's Derive or pbnb certify --derive`
	// decideBeforehand follows the advice to make a rule blind, which a column cannot take.
	decideBeforehand = "In place of probabilities, certify the decisions that were made beforehand, " +
		"with DecisionsIn or pbnb certify --decisions."
)

// Read returns what the source's column does on some of the rows.
func (s Source) Read(t *table.Table, rewards payoff.Rewards, rows []int) (rule.Votes, error) {
	spec := rewards.Spec
	column, err := t.Column(s.Column)
	if err != nil {
		return rule.Votes{}, err
	}
	if err := spec.CheckDecisions(column, rows); err != nil {
		return rule.Votes{}, err
	}
	if !s.Chances {
		taken, err := spec.Decisions(column, rows)
		if err != nil && column.Kind() == table.Number && len(column.Levels()) > len(spec.Names())+1 {
			err = fmt.Errorf("it holds %d different numbers, and not decisions: %s", len(column.Levels()), scoreAdvice)
		}
		return rule.VotesFor(taken, len(spec.Names())), err
	}
	if rewards.Unknown != nil && !spec.IsTrial() {
		return rule.Votes{}, fmt.Errorf("%w %s", rewards.Unknown, decideBeforehand)
	}
	if rewards.Unknown != nil {
		return rule.Votes{}, rewards.Unknown
	}
	chances := make([]float64, len(rows))
	for j, i := range rows {
		chances[j] = column.Float(i)
		if !(chances[j] >= 0 && chances[j] <= 1) {
			return rule.Votes{}, fmt.Errorf("row %d holds %.40q: want the probability of %q, from 0 to 1, "+
				"and not a percentage or log odds", i+1, column.Text(i), spec.Outcomes[0])
		}
	}
	policy := rule.NewPolicy(spec, false)
	cases := policy.Cases(nil, rewards.Facts.Rows(rows), len(rows))
	if cases.Actions() > 2 {
		return policy.Choose(cases, chances), nil
	}
	for j, chance := range chances {
		chances[j] = arith.Indicator(chance > cases.Cutoffs[j])
	}
	return policy.Majority(cases, chances)
}

// Policy returns what is known of how the source decides under some payoffs. What a rule
// does to limit its losses counts only under the payoffs that it reads.
func (s Source) Policy(spec payoff.Spec) rule.Policy {
	if s.Rule != nil && slices.Equal(s.Rule.Payoffs.Formulas(), spec.Formulas()) &&
		slices.Equal(s.Rule.Payoffs.Names(), spec.Names()) {
		return s.Rule.Policy
	}
	return rule.Policy{Blind: true}
}
