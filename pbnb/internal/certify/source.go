package certify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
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

// Votes returns what the source does on some rows of its table, with each share on the
// rewards' first action.
func (s Source) Votes(ctx context.Context, rewards payoff.Rewards, rows []int) (rule.Votes, error) {
	if s.Rule == nil {
		shares, err := s.Read(s.Table, rewards, rows)
		return rule.Votes{Shares: shares}, err
	}
	spec := rewards.Spec
	own := s.Rule.Payoffs.Actions
	first, second := payoff.LabelIndex(spec.Actions, own[0]), payoff.LabelIndex(spec.Actions, own[1])
	if first+second != 1 {
		return rule.Votes{}, fmt.Errorf("its actions are %q and %q, and those of the payoffs %q and %q: "+
			"name them alike with Actions", own[0], own[1], spec.Actions[0], spec.Actions[1])
	}
	votes, err := s.Rule.Votes(ctx, s.Table)
	if err != nil {
		return votes, err
	}
	for i, share := range votes.Shares {
		if first == 1 {
			// A tie goes to the rule's own second action, so 1 − share will not do.
			votes.Shares[i] = arith.Indicator(!rule.Majority(share))
		}
	}
	return votes.Rows(rows), nil
}

// Columns lists those that the source's decisions read.
func (s Source) Columns() []string {
	if s.Rule == nil {
		return []string{s.Column}
	}
	return s.Rule.Columns()
}

// Read returns 1 for each of the rows to which the column gives the first action,
// and else 0.
func (s Source) Read(t *table.Table, rewards payoff.Rewards, rows []int) ([]float64, error) {
	column, err := t.Column(s.Column)
	if err != nil {
		return nil, err
	}
	if column.Name() == rewards.Spec.Column {
		return nil, errors.New("that is the outcome, which is unknown when the decision is made: " +
			"name the column that holds the decisions")
	}
	if j := slices.IndexFunc(rows, column.IsMissing); j >= 0 {
		return nil, fmt.Errorf("row %d has no decision (%d rows have none): "+
			"fill them in, since leaving out the hard cases would flatter the rule", rows[j]+1, column.Missing())
	}
	var meanings []int
	if s.Chances {
		err = rewards.Unknown
	} else {
		meanings, err = decisionMeanings(column.Levels(), rewards.Spec)
	}
	if err != nil {
		return nil, err
	}
	shares := make([]float64, len(rows))
	for j, i := range rows {
		switch chance := column.Float(i); {
		case !s.Chances:
			shares[j] = arith.Indicator(meanings[column.Code(i)] == 0)
		case chance >= 0 && chance <= 1:
			cutoff := rewards.Payoffs[i].Cutoff()
			shares[j] = arith.Indicator(chance > cutoff || cutoff == 0)
		default:
			return nil, fmt.Errorf("row %d holds %.40q: want the probability of %q, from 0 to 1, "+
				"and not a percentage or log odds", i+1, column.Text(i), rewards.Spec.Outcomes[0])
		}
	}
	return shares, nil
}

// decisionMeanings returns the action, 0 or 1, for which each level stands.
func decisionMeanings(levels []string, spec payoff.Spec) ([]int, error) {
	var found []int
	for v, vocabulary := range [][2]string{
		spec.Actions, spec.Outcomes, {"1", "-1"}, {"1", "0"}, {"true", "false"},
		{"yes", "no"},
	} {
		meanings := make([]int, len(levels))
		for l, level := range levels {
			meanings[l] = payoff.LabelIndex(vocabulary, level)
		}
		switch {
		case slices.Contains(meanings, -1):
			continue
		case v == 0:
			return meanings, nil
		case found != nil && !slices.Equal(found, meanings):
			return nil, fmt.Errorf("it holds %s, which mean one thing as predicted outcomes and the opposite as "+
				"decisions: write %q and %q in it", setting.List(levels), spec.Actions[0], spec.Actions[1])
		}
		found = meanings
	}
	if found == nil {
		return nil, fmt.Errorf("it holds %s: want %q and %q, or 1 and -1; read probabilities with ProbabilitiesIn, "+
			"or turn a score into decisions with the table's Derive", setting.List(levels), spec.Actions[0], spec.Actions[1])
	}
	return found, nil
}

// Policy returns what is known of how the source decides under some payoffs. What a rule
// does to limit its losses counts only under the payoffs that it reads.
func (s Source) Policy(spec payoff.Spec) rule.Policy {
	if s.Rule != nil && s.Rule.Payoffs.Pays == spec.Pays && s.Rule.Payoffs.Actions == spec.Actions {
		return s.Rule.Policy
	}
	return rule.Policy{Blind: true}
}
