// Package advice finds what looks doubtful in a fit, though no certificate depends on it.
package advice

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/decide"
	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/suspect"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Fit is what a rule did on its fitted rows. The advice leaves the holdout's outcomes
// alone, since the user may act on it.
type Fit struct {
	problem.Statement
	Problem *problem.Problem
	Shares  []float64
	Payoff  float64 // Per row.
	// Payoffs and Regrets are those of the two constant rules.
	Payoffs, Regrets [2]float64
}

// Warnings returns doubts about the predictors, and about the rule.
func (s Fit) Warnings(ctx context.Context) (warnings []string, err error) {
	for _, c := range s.Predictors.Columns() {
		if err := ctx.Err(); err != nil { // Each column is sorted, which takes a while.
			return nil, err
		}
		warnings = append(warnings, suspect.Column(c, s.Fitted, s.Book.First)...)
	}
	return slices.Concat(warnings, s.rareOutcome(), s.constantRule(), s.worseThanConstant()), nil
}

func (s Fit) worseThanConstant() []string {
	spec := s.Book.Spec
	best := int(arith.Indicator(s.Payoffs[1] > s.Payoffs[0]))
	if baseline, fixed := spec.Baseline(); fixed {
		best = baseline
	}
	if s.Payoffs[best]-s.Payoff <= 1e-9*(math.Abs(s.Payoffs[best])+s.Regrets[best]) {
		return nil
	}
	return []string{fmt.Sprintf("The rule earns less than \"always %s\" even on the rows that it was fitted to: %s against %s per row. "+
		"Check that the payoffs hold no sampling weights and nothing known only afterwards, or add predictors that tell the outcomes apart.",
		spec.Actions[best], setting.Amount(s.Payoff), setting.Amount(s.Payoffs[best]))}
}

func (s Fit) rareOutcome() []string {
	const fewRows, smallShare = 20, 0.02
	var counts [2]int
	for _, i := range s.Fitted {
		counts[int(arith.Indicator(!s.Book.First[i]))]++
	}
	rare := int(arith.Indicator(counts[1] < counts[0]))
	if n := len(s.Fitted); !s.Book.Spec.IsTrial() && (counts[rare] < fewRows || float64(counts[rare]) < smallShare*float64(n)) {
		return []string{fmt.Sprintf("The outcome %q is rare: %d of %d fitted rows have it, and the rule rests on those. Use few predictors, or more rows. "+
			"Do not oversample it by copying rows: the payoffs already weigh the mistakes, and the certificates need the true shares.",
			s.Book.Spec.Outcomes[rare], counts[rare], n)}
	}
	return nil
}

func (s Fit) constantRule() []string {
	var taken [2]bool
	for j := range s.Fitted {
		if s.Problem.Row(j).Asked {
			taken[int(arith.Indicator(!decide.Majority(s.Shares[j])))] = true
		}
	}
	if taken[0] != taken[1] {
		return []string{fmt.Sprintf("The rule always does the same thing: it chooses %q in every fitted row that leaves a choice. That may be right, "+
			"if no predictor moves the odds enough to pay. Check the signs and sizes of the payoffs, or add predictors or rows.",
			s.Book.Spec.Actions[int(arith.Indicator(taken[1]))])}
	}
	return nil
}

// MisspeltLabels finds a misspelt text in a payoff, which would never match.
func MisspeltLabels(spec payoff.Spec, t *table.Table) (warnings []string) {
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
			if !slices.ContainsFunc(sampling.All(c.Len()), func(i int) bool { return c.Spelling(i) == label.Text }) {
				warnings = append(warnings, fmt.Sprintf("A payoff compares column %q with %q, which no row holds; %s", c.Name(), label.Text, setting.Hint(label.Text, c.Levels())))
			}
		}
	}
	return warnings
}
