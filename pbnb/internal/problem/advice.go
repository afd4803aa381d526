package problem

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/suspect"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Warnings returns what looks doubtful in the predictors, and in a rule that has these
// shares on the fitted rows, whose rewards are given. No certificate depends on any of it.
// It leaves the holdout's outcomes alone, since the user may act on it.
func (p *Problem) Warnings(ctx context.Context, fitted payoff.Rewards, shares []float64) (warnings []string, err error) {
	t := p.task
	for _, c := range t.Predictors.Columns() {
		if err := ctx.Err(); err != nil { // Each column is sorted, which takes a while.
			return nil, err
		}
		warnings = append(warnings, suspect.Column(c, t.Plan.Fitted, t.Rewards.First)...)
	}
	return slices.Concat(warnings, rareOutcome(fitted), p.constantRule(shares), worseThanConstant(fitted, shares)), nil
}

func worseThanConstant(fitted payoff.Rewards, shares []float64) []string {
	name, best := "", payoff.Means{Payoff: math.Inf(-1)}
	for _, k := range fitted.Spec.Quoted() {
		baseline := fitted.Spec.Baselines()[k]
		if means := fitted.Means(func(int) float64 { return baseline.Share }); means.Payoff > best.Payoff {
			name, best = baseline.Name, means
		}
	}
	own := fitted.Means(func(i int) float64 { return arith.Indicator(rule.Majority(shares[i])) })
	if best.Payoff-own.Payoff <= 1e-9*(math.Abs(best.Payoff)+best.Regret) {
		return nil
	}
	return []string{fmt.Sprintf("The rule earns less than \"%s\" even on the rows that it was fitted to: "+
		"%s against %s per row. "+
		"Check that the payoffs hold no sampling weights and nothing known only afterwards, "+
		"or add predictors that tell the outcomes apart.",
		name, setting.Amount(own.Payoff), setting.Amount(best.Payoff))}
}

func rareOutcome(fitted payoff.Rewards) []string {
	const fewRows, smallShare = 20, 0.02
	if !fitted.Spec.HasRegret() { // The rows have arms, and no outcomes.
		return nil
	}
	var counts [2]int
	for _, first := range fitted.First {
		counts[int(arith.Indicator(!first))]++
	}
	rare := int(arith.Indicator(counts[1] < counts[0]))
	if counts[rare] >= fewRows && float64(counts[rare]) >= smallShare*float64(fitted.Len()) {
		return nil
	}
	return []string{fmt.Sprintf("The outcome %q is rare: %d of %d fitted rows have it, and the rule rests on those. "+
		"Use few predictors, or more rows. "+
		"Do not oversample it by copying rows: "+
		"the payoffs already weigh the mistakes, and the certificates need the true shares.",
		fitted.Spec.Outcomes[rare], counts[rare], fitted.Len())}
}

func (p *Problem) constantRule(shares []float64) []string {
	var taken [2]bool
	for j, row := range p.rows {
		if row.Asked {
			taken[int(arith.Indicator(!rule.Majority(shares[j])))] = true
		}
	}
	if taken[0] == taken[1] {
		return nil
	}
	return []string{fmt.Sprintf("The rule always does the same thing: "+
		"it chooses %q in every fitted row that leaves a choice. That may be right, "+
		"if no predictor moves the odds enough to pay. Check the signs and sizes of the payoffs, or add predictors or rows.",
		p.task.Rewards.Spec.Actions[int(arith.Indicator(taken[1]))])}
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
				warnings = append(warnings, fmt.Sprintf("A payoff compares column %q with %q, which no row holds; %s",
					c.Name(), label.Text, setting.Hint(label.Text, c.Levels())))
			}
		}
	}
	return warnings
}
