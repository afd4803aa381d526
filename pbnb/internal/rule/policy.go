package rule

import (
	"context"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Policy turns a score into decisions. It is plain data. The zero Policy takes the first
// action where the score passes the cutoff that a case's payoffs imply.
type Policy struct {
	// Blind keeps the payoffs out of every decision.
	Blind bool `json:"blind,omitempty"`
	// Guard, if there is one, makes large losses count for more.
	Guard *Guard `json:"guard,omitempty"`
	// Ceilings, if there are any, leaves undecided the cases on which too much is at stake.
	Ceilings *Ceilings `json:"ceilings,omitempty"`
	// Prices has one entry for each constraint. With any, the first action must be expected
	// to gain more than it is charged, so the score needs probabilities.
	Prices []Price `json:"prices,omitempty"`
}

// Price is what a policy charges for using up a constraint: its Lagrange multiplier.
type Price struct {
	Multiplier float64    `json:"multiplier"`
	Usage      payoff.Row `json:"usage"`
}

// Margins holds, for each candidate that a fit tries on its holdout, how many standard
// errors it stays within its constraints on the fitted rows.
var Margins = [...]float64{1.5, 2.5, 4}

// Candidates returns the number of policies among which a holdout chose this one.
func (p Policy) Candidates() int {
	if len(p.Prices) == 0 {
		return 1
	}
	return len(Margins)
}

// NewPolicy returns the policy with which a fit starts, before any guard or price. A trial
// has no payoffs that are known beforehand, so its policy is blind.
func NewPolicy(spec payoff.Spec, blind bool) Policy { return Policy{Blind: blind || spec.IsTrial()} }

// Majority reports whether a share carries the vote. A tie does not.
func Majority(share float64) bool { return share > 0.5 }

// Columns lists the columns that the policy reads.
func (p Policy) Columns(spec payoff.Spec) []string {
	if p.Blind {
		return nil
	}
	names, _ := spec.Columns() // They were checked when the payoffs were stated.
	return names
}

// Reads lists a score's predictors, and then any other column that the policy reads.
func (p Policy) Reads(spec payoff.Spec, predictors []string) []string {
	names := slices.Clone(predictors)
	for _, name := range p.Columns(spec) {
		if !setting.Among(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Payoffs evaluates the payoffs of a table's rows, unless the policy has no use for them.
func (p Policy) Payoffs(spec payoff.Spec, t *table.Table) ([]payoff.Row, error) {
	if p.Blind {
		return nil, nil
	}
	return spec.Evaluate(t)
}

// Cases selects the policy's inputs from the predictors and the payoffs of n rows.
func (p Policy) Cases(predictors *table.Table, payoffs []payoff.Row, n int) Cases {
	c := Cases{Cases: learn.Cases{Predictors: predictors, Cutoffs: slices.Repeat([]float64{0.5}, n)}}
	if !p.Blind {
		c.Payoffs = p.Guard.apply(payoffs)
	}
	for i, row := range c.Payoffs {
		if row.Choice() {
			c.Cutoffs[i] = row.Cutoff()
		}
	}
	return c
}

// Shares returns each case's weight on the first action. Under prices that is 0 or 1.
func (p Policy) Shares(ctx context.Context, score Score, c Cases) ([]float64, error) {
	if len(p.Prices) == 0 {
		shares, err := score.Voter.Vote(ctx, c.Cases)
		if err != nil {
			return nil, err
		}
		return c.Settle(shares)
	}
	chances, err := c.Forecast(ctx, score.Forecaster)
	if err != nil {
		return nil, err
	}
	shares := make([]float64, len(chances))
	for i, chance := range chances {
		shares[i] = arith.Indicator(c.payoffs(i).ExpectedAdvantage(chance) > p.charge(chance))
	}
	return shares, nil
}

// Votes returns the shares, and which cases are left undecided.
func (p Policy) Votes(ctx context.Context, score Score, c Cases) (Votes, error) {
	shares, err := p.Shares(ctx, score, c)
	return p.Ceilings.Votes(shares, c.Payoffs), err
}

// PricedOut reports for each case whether the first action is expected to gain, and yet
// is not taken because of its price.
func (p Policy) PricedOut(ctx context.Context, score Score, c Cases) ([]bool, error) {
	out := make([]bool, c.Len())
	if len(p.Prices) == 0 {
		return out, nil
	}
	chances, err := c.Forecast(ctx, score.Forecaster)
	for i, chance := range chances {
		gain := c.payoffs(i).ExpectedAdvantage(chance)
		out[i] = gain > 0 && gain <= p.charge(chance)
	}
	return out, err
}

// charge returns how much more the first action is expected to be charged than the second.
func (p Policy) charge(chance float64) (total float64) {
	for _, price := range p.Prices {
		// In this form, a use that is the same under both outcomes is not rounded.
		first, second := price.Usage.Advantage(true), price.Usage.Advantage(false)
		total += float64(price.Multiplier * (second + float64(chance*(first-second))))
	}
	return total
}

// Cutoffs returns the chance of the first outcome above which the policy acts on each of
// n cases. It is 0 or 1 where there is no choice.
func (p Policy) Cutoffs(payoffs []payoff.Row, n int) []float64 {
	c, cutoffs := p.Cases(nil, payoffs, n), make([]float64, n)
	for i := range cutoffs {
		row := c.payoffs(i)
		for _, price := range p.Prices {
			row = row.Less(price.Multiplier, price.Usage)
		}
		cutoffs[i] = row.Cutoff()
	}
	return cutoffs
}

// Open reports whether a cutoff leaves a choice.
func Open(cutoff float64) bool { return cutoff > 0 && cutoff < 1 }

// UsualCutoff returns the median of those cutoffs that leave a choice, or 0 if none does.
func (p Policy) UsualCutoff(payoffs []payoff.Row, n int) float64 {
	cutoffs := slices.DeleteFunc(p.Cutoffs(payoffs, n), func(c float64) bool { return !Open(c) })
	if len(cutoffs) == 0 {
		return 0
	}
	slices.Sort(cutoffs)
	return cutoffs[len(cutoffs)/2]
}

// MostAtRisk returns the most that the policy risks on one case, if it limits that.
func (p Policy) MostAtRisk() (amount float64, limited bool) {
	if p.Guard == nil {
		return 0, false
	}
	return p.Guard.Floor, true
}

// LargestStake returns the most that a wrong vote can cost on the scale by which the score
// learns, given the largest regret.
func (p Policy) LargestStake(ceiling float64) float64 {
	if p.Guard == nil {
		return ceiling
	}
	return p.Guard.Floor
}

// ScaleCaveats says why the regrets by which the score learns are not regrets in the
// payoffs' units. It is nil if they are.
func (p Policy) ScaleCaveats(spec payoff.Spec) []string {
	switch {
	case !spec.HasRegret():
		return []string{"In a trial nobody sees which action was right, so this is no regret in payoffs. Quote the gain."}
	case p.Guard != nil:
		return []string{"The rule is cautious, so this is about regret on the scale that it learns by, " +
			"and not in payoffs. Quote its gain."}
	}
	return nil
}

// Floor limits what a policy can lose on one case, against always taking one action.
type Floor struct {
	// Loss is the limit. It is infinite if only the largest regret bounds it.
	Loss float64
	// OneSided is true if it can lose only under the outcome for which that action is meant.
	OneSided bool
}

// Floor returns the limit against an action, which holds for every case that could occur.
func (p Policy) Floor(spec payoff.Spec, action int) Floor {
	// lost is what the other action loses under an outcome, if that is the same in every row.
	lost := func(outcome int) (float64, bool) {
		staying, ok := spec.Constant(action, outcome)
		leaving, okToo := spec.Constant(1-action, outcome)
		return staying - leaving, ok && okToo
	}
	// Under the outcome for which the other action is meant, it can lose only in a row
	// that leaves no choice.
	f := Floor{Loss: math.Inf(1), OneSided: p.takesIfDominant(action)}
	if loss, known := lost(action); known && loss > 0 {
		if other, known := lost(1 - action); known {
			f = Floor{Loss: max(loss, other), OneSided: f.OneSided || other <= 0}
		} else if f.OneSided {
			f.Loss = loss
		}
	}
	if p.Guard != nil && p.Guard.Stay == action && p.takesIfDominant(action) {
		f.Loss = min(f.Loss, p.Guard.Floor)
	}
	if p.Ceilings != nil {
		f.Loss = min(f.Loss, p.Ceilings[1-action])
	}
	return f
}

// takesIfDominant reports whether the policy takes an action wherever that is at least as
// good whatever happens. It may not if it is blind, or charges that action more.
func (p Policy) takesIfDominant(action int) bool {
	return !p.Blind && !slices.ContainsFunc(p.Prices, func(price Price) bool {
		first, second := price.Usage.Leaving(action)
		return min(first, second) < 0
	})
}

// check verifies a policy that came from a file.
func (p Policy) check(spec payoff.Spec, forecasts bool) error {
	var m setting.Mistakes
	m.Check(p.Guard.valid() && (p.Guard == nil || !p.Blind), "its guard has no action or no floor, or the rule is blind")
	m.Check(p.Ceilings.valid() && (p.Ceilings == nil || p.MayHaveCeilings(spec)),
		"its ceilings are not positive, or it is a rule that has none")
	fits := slices.EqualFunc(p.Prices, spec.Constraints(), func(price Price, c payoff.Constraint) bool {
		return forecasts && price.Multiplier >= 0 && price.Usage == c.Usage
	})
	m.Check(fits, "its budget does not fit its prices or its form")
	m.Check(p.Blind || !spec.IsTrial(), "it is from a trial, and not blind")
	return m.Err()
}
