package pbnb

import (
	"fmt"
	"math"
	"strconv"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Treatment states a randomised trial, in place of an outcome and its payoffs. The
// column says which arm each row was drawn for, and treated is its value for the
// treated. The propensity is the known chance of that, as a number or a formula. No
// row's treatment may affect another row. Add a [UtilityBuilder.Reward].
//
// The rule learns whom to treat, from the predictors alone. Its actions are "treat" and
// "withhold" by default. Nobody sees which was right for a row, so regrets are given as 0.
func (b UtilityBuilder) Treatment(column, treated string, propensity any) UtilityBuilder {
	call := fmt.Sprintf("Treatment(%q, %q, %v)", column, treated, propensity)
	b.column, b.outcomes = column, [2]string{treated, ""}
	b.trial.Propensity = b.formula(call, propensity)
	if e, err := strconv.ParseFloat(b.trial.Propensity, 64); err == nil && !payoff.ValidPropensity(e) {
		b.mistakes = setting.Appended(b.mistakes, call+": want as the propensity "+payoff.PropensityRange)
	}
	return b
}

// Reward states what each row of a trial went on to earn, as a formula of columns, and
// the range that any reward lies in. The range must be known from outside the data. The
// rule never reads those columns.
func (b UtilityBuilder) Reward(formula string, low, high float64) UtilityBuilder {
	call := fmt.Sprintf("Reward(%q, %g, %g)", formula, low, high)
	b.trial.Reward = b.formula(call, formula)
	b.trial.Range = [2]float64{low, high}
	b.trial.Typical = [2]float64{float64(low/2) + float64(high/2), float64(low/2) + float64(high/2)}
	return b
}

// Cost states what it costs to treat a case, in the reward's units, as a number or a
// formula. Unlike a payoff, it is positive. The default is 0. The rule allows for a cost
// that varies only if its columns are predictors.
func (b UtilityBuilder) Cost(amount any) UtilityBuilder {
	b.trial.Cost = b.formula(fmt.Sprintf("Cost(%v)", amount), amount)
	return b
}

func (b UtilityBuilder) trialErr() error {
	var p setting.Mistakes
	low, high := b.trial.Range[0], b.trial.Range[1]
	p.Check(b.trial.Propensity != "" && b.trial.Reward != "",
		`Utility(): a trial needs both its Treatment and its Reward, as in Treatment("arm", "offer", 0.5).Reward("bought", 0, 1)`)
	p.Check(b.trial.Reward == "" || low < high && max(math.Abs(low), math.Abs(high)) <= payoff.Largest/1e10,
		"Reward(%q, %g, %g): want the lowest possible reward and then the highest, both finite", b.trial.Reward, low, high)
	p.Check(b.wholeBy == nil && b.named == nil,
		"Utility(): a Treatment's payoffs are its Reward and its Cost, so state no others")
	p.Check(!b.cautious.Set, "Cautious(%q): no theorem covers a cautious rule for a Treatment, "+
		"whose losses are not known beforehand: drop Cautious", b.cautious.Value)
	return p.Err()
}
