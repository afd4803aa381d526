package pbnb

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/split"
	"github.com/pbnb/pbnb/pbnb/internal/suggest"
	"github.com/pbnb/pbnb/pbnb/internal/suspect"
	"github.com/pbnb/pbnb/pbnb/table"
)

// advise returns warnings about the data, and about a rule with these shares on
// the fitted rows. It leaves the holdout's outcomes alone, since the user may act
// on what it says.
func (s *posed) advise(ctx context.Context, shares []float64, fitted Scores) ([]string, error) {
	warnings := misspeltLabels(s.Book.Spec, s.table)
	if s.settings.constant {
		return warnings, nil
	}
	for _, c := range s.Predictors.Columns() {
		if err := ctx.Err(); err != nil { // Each column is sorted, which takes a while.
			return nil, err
		}
		warnings = append(warnings, suspect.Column(c, s.Fitted, s.Book.First)...)
	}
	return slices.Concat(warnings, s.rareOutcome(), s.constantRule(shares), s.worseThanConstant(fitted)), nil
}

func (s *posed) worseThanConstant(fitted Scores) []string {
	spec := s.Book.Spec
	best := int(indicator(fitted.Always[1].Payoff > fitted.Always[0].Payoff))
	if baseline, fixed := spec.Baseline(); fixed {
		best = baseline
	}
	if rival := fitted.Always[best]; rival.Payoff-fitted.Vote.Payoff <= 1e-9*(math.Abs(rival.Payoff)+rival.Regret) {
		return nil
	}
	return []string{fmt.Sprintf("The rule earns less than \"always %s\" even on the rows that it was fitted to: %s against %s per row. "+
		"Check that the payoffs hold no sampling weights and nothing known only afterwards, or add predictors that tell the outcomes apart.",
		spec.Actions[best], amount(fitted.Vote.Payoff), amount(fitted.Always[best].Payoff))}
}

func (s *posed) rareOutcome() []string {
	const fewRows, smallShare = 20, 0.02
	var counts [2]int
	for _, i := range s.Fitted {
		counts[int(indicator(!s.Book.First[i]))]++
	}
	rare := int(indicator(counts[1] < counts[0]))
	if n := len(s.Fitted); !s.Book.Spec.IsTrial() && (counts[rare] < fewRows || float64(counts[rare]) < smallShare*float64(n)) {
		return []string{fmt.Sprintf("The outcome %q is rare: %d of %d fitted rows have it, and the rule rests on those. Use few predictors, or more rows. "+
			"Do not oversample it by copying rows: the payoffs already weigh the mistakes, and the certificates need the true shares.",
			s.Book.Spec.Outcomes[rare], counts[rare], n)}
	}
	return nil
}

func (s *posed) constantRule(shares []float64) []string {
	var taken [2]bool
	for j := range s.Fitted {
		if s.problem.Row(j).Asked {
			taken[int(indicator(!majority(shares[j])))] = true
		}
	}
	if taken[0] != taken[1] {
		return []string{fmt.Sprintf("The rule always does the same thing: it chooses %q in every fitted row that leaves a choice. That may be right, "+
			"if no predictor moves the odds enough to pay. Check the signs and sizes of the payoffs, or add predictors or rows.",
			s.Book.Spec.Actions[int(indicator(taken[1]))])}
	}
	return nil
}

// misspeltLabels finds a misspelt text in a payoff, which would never match.
func misspeltLabels(spec payoff.Spec, t *table.Table) (warnings []string) {
	var said []formula.Label
	pays := spec.Pays
	for _, src := range slices.Concat(pays[0][:], pays[1][:]) {
		f, err := formula.Parse(src)
		if err != nil {
			continue // It is empty, or a plain number.
		}
		for _, label := range f.Labels() {
			c, err := t.Column(label.Column)
			if err != nil || slices.Contains(said, label) {
				continue
			}
			said = append(said, label)
			if !slices.ContainsFunc(split.All(c.Len()), func(i int) bool { return c.Spelling(i) == label.Text }) {
				warnings = append(warnings, fmt.Sprintf("A payoff compares column %q with %q, which no row holds; %s", c.Name(), label.Text, suggest.Hint(label.Text, c.Levels())))
			}
		}
	}
	return warnings
}
