package rule

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
)

// This file decides by probabilities, as a policy must if it has prices or over two actions.

// Price is what a policy charges for an action in order to keep to a constraint: the
// constraint's Lagrange multiplier, times what the action uses of it.
type Price struct {
	Constraint int `json:"constraint"` // Its place among the payoffs' constraints.
	Action     int `json:"action"`
	// Amounts holds the charge under each outcome. A negative one is a reward.
	Amounts [2]float64 `json:"amounts"`
	// Group, for a gap, is the place of the one group whose cases are charged.
	Group int `json:"group,omitempty"`
}

// UnmarshalJSON refuses a price with a field that it does not know. Read in part, a price could
// charge nothing, and the rule would break its constraint.
func (p *Price) UnmarshalJSON(data []byte) error {
	type plain Price
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode((*plain)(p))
}

// applies reports whether the price is charged on case i.
func (p Price) applies(c Cases, i int) bool {
	return c.Groups == nil || c.Groups[p.Constraint] == nil || c.Groups[p.Constraint][i] == p.Group
}

// expected returns the charge, if the first outcome has the given chance. In this form, one
// that is the same under both outcomes is not rounded.
func (p Price) expected(chance float64) float64 {
	return p.Amounts[1] + float64(chance*(p.Amounts[0]-p.Amounts[1]))
}

// Margins holds, for each candidate that a fit tries on its holdout, how many standard
// errors it stays within its constraints on the calibration rows.
var Margins = [...]float64{1.5, 2.5, 4}

// Candidates returns the most policies among which a holdout may have chosen this one.
func (p Policy) Candidates() int {
	if len(p.Prices) == 0 {
		return 1
	}
	return len(Margins)
}

// Choose gives each case the action with the greatest expected payoff, less its prices, given
// the chances of the first outcome.
func (p Policy) Choose(c Cases, chances []float64) Votes {
	choices, worth := payoff.NoActs(c.Actions(), len(chances)), make([]float64, c.Actions())
	for i, chance := range chances {
		for action := range worth {
			worth[action] = c.payoffs(i).Expected(action, chance)
			if p.Guard != nil && p.Guard.bars(c.stated[i], action) {
				worth[action] = math.Inf(-1)
			}
		}
		for _, price := range p.Prices {
			if price.applies(c, i) {
				worth[price.Action] -= price.expected(chance)
			}
		}
		p.divide(worth)
		for action, share := range worth {
			choices[action][i] = share
		}
	}
	return Votes{Shares: choices[0], Choices: choices, Undecided: p.Ceilings.undecided(choices, c.Payoffs), Drawn: p.Band > 0}
}

// divide turns what each action is worth into the chance of taking it.
//
// The best is taken for sure, unless others lie within the band of it. The chances are then
// max(worth − level, 0)/band, at the level where they add up to 1. So they move smoothly with the
// prices, and a price can fill a constraint exactly, however many cases have one score.
func (p Policy) divide(worth []float64) {
	best := p.TieAction()
	worth[best] += p.Band // Now it is taken for sure where it is as good as the others.
	for action, w := range worth {
		if w > worth[best] {
			best = action
		}
	}
	top, near := worth[best], 0
	for action := range worth {
		worth[action] -= top
		if worth[action] > -p.Band {
			near++
		}
	}
	if near < 2 {
		clear(worth)
		worth[best] = 1
		return
	}
	level := -p.Band
	for range worth { // Each pass drops the actions below the level, which raises it.
		sum, count := 0.0, 0.0
		for _, w := range worth {
			if w > level {
				sum, count = sum+w, count+1
			}
		}
		level = (sum - p.Band) / count
	}
	for action, w := range worth {
		worth[action] = min(max(w-level, 0)/p.Band, 1)
	}
}

// Priced returns the payoffs by which case i is decided, less the prices.
func (p Policy) Priced(c Cases, i int) payoff.Row {
	row := c.payoffs(i)
	for _, price := range p.Prices {
		if price.applies(c, i) && price.Action < len(row) { // A blind policy's cutoff is between the main two.
			row = row.Less(price.Action, price.Amounts)
		}
	}
	return row
}

// Swaying returns the prices that speak for the action that case i gets, against another that it
// would get without any. The first outcome has the given chance there.
func (p Policy) Swaying(c Cases, i int, chance float64, free, taken int) []Price {
	return slices.DeleteFunc(slices.Clone(p.Prices), func(price Price) bool {
		charge := price.expected(chance)
		sways := price.Action == free && charge > 0 || price.Action == taken && charge < 0
		return free == taken || !price.applies(c, i) || !sways
	})
}

// favoursLeaving reports whether some price could make the policy leave an action for another.
func (p Policy) favoursLeaving(action int) bool {
	return slices.ContainsFunc(p.Prices, func(price Price) bool {
		if price.Action == action {
			return max(price.Amounts[0], price.Amounts[1]) > 0
		}
		return min(price.Amounts[0], price.Amounts[1]) < 0
	})
}

// pricesFit reports whether the prices that came from a file are those of some constraints.
func (p Policy) pricesFit(constraints []payoff.Constraint) bool {
	priced := make([]bool, len(constraints))
	for _, price := range p.Prices {
		if price.Constraint < 0 || price.Constraint >= len(constraints) {
			return false
		}
		c := constraints[price.Constraint]
		if price.Action != c.Action || price.Group < 0 || price.Group >= max(len(c.Groups), 1) {
			return false
		}
		if c.Of == bound.RateGap && len(c.Groups) < 2 || c.Of == bound.ActionRate && price.Amounts[1]*c.Use()[1] < 0 {
			return false
		}
		priced[price.Constraint] = true
	}
	return p.Band >= 0 && !slices.Contains(priced, false)
}
