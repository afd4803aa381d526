package rule

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
)

// Ceilings holds the most that each action may cost, against any other. A policy leaves a
// case undecided if the action that it chose could cost more. Its gain over any other rule,
// counted as 0 on those cases, then has a floor whatever cases may come, and nobody need
// know the largest stake in the population. A nil value decides every case.
type Ceilings []float64

// headroom is how far a learnt ceiling lies above the largest cost that was seen. Without
// any, one case in n+1 would be undecided after n rows.
const headroom = 1.2

// MayHaveCeilings reports whether a policy for these payoffs can keep to ceilings, and has a
// use for them. A blind one cannot see the stakes, and a cautious one has an action to fall
// back on.
func (p Policy) MayHaveCeilings(spec payoff.Spec) bool {
	_, cautious := spec.Stay()
	return !p.Blind && !cautious && spec.Varies()
}

// NewCeilings returns the declared ceiling for every action or, if there is none, a round amount
// above the most that each could have cost in some rows, whatever their outcomes.
func NewCeilings(spec payoff.Spec, rows []payoff.Row) Ceilings {
	c := slices.Repeat(Ceilings{spec.MaxRegret}, len(spec.Names()))
	if spec.MaxRegret > 0 {
		return c
	}
	for _, row := range rows {
		for action := range c {
			c[action] = max(c[action], row.Cost(action))
		}
	}
	most := c.Largest()
	for action := range c {
		c[action] = roundUp(headroom * cmp.Or(c[action], most, 1)) // A bet needs a positive floor.
	}
	return c
}

// roundUp returns the least number of two significant digits that is at least x > 0.
func roundUp(x float64) float64 {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', 9, 64), "e")
	digits, _ := strconv.ParseFloat(mantissa+"e1", 64) // These are numbers that were just written.
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.1fe%s", math.Ceil(digits)/10, exponent), 64)
	return rounded
}

// Largest returns the most that a decision can cost, which is B.
func (c Ceilings) Largest() float64 { return slices.Max(c) }

// Amounts returns a ceiling for each action of a spec, which is infinite if there are none.
func (c Ceilings) Amounts(spec payoff.Spec) []float64 {
	if c == nil {
		return slices.Repeat([]float64{math.Inf(1)}, len(spec.Names()))
	}
	return slices.Clone(c)
}

// Bar reports whether an action could cost more on a case than it may.
func (c Ceilings) Bar(row payoff.Row, action int) bool {
	return c != nil && row.Cost(action) > c[action]*payoff.Rounding
}

// Outside marks the cases on which any action is barred. A randomised rule may take
// any, so it decides none of those, and no bound on the training rows counts them.
func (c Ceilings) Outside(rows []payoff.Row) []bool {
	if c == nil {
		return nil
	}
	outside := make([]bool, len(rows))
	for i, row := range rows {
		for action := range c {
			outside[i] = outside[i] || c.Bar(row, action)
		}
	}
	return outside
}

// Describe completes "if …", for actions of these names.
func (c Ceilings) Describe(actions []string) string {
	if slices.Min(c) == slices.Max(c) {
		return fmt.Sprintf("%s could cost over %.12g", strings.Join(actions, " or "), c[0])
	}
	said := fmt.Sprintf("%s could cost over %.12g", actions[0], c[0])
	for action := 1; action < len(c); action++ {
		said += fmt.Sprintf(" or %s over %.12g", actions[action], c[action])
	}
	return said
}

// valid reports whether ceilings that came from a file can be used. Nil can.
func (c Ceilings) valid(actions int) bool { return c == nil || len(c) == actions && slices.Min(c) > 0 }

// undecided marks the cases on which an action that may be chosen is barred.
func (c Ceilings) undecided(choices payoff.Acts, rows []payoff.Row) []bool {
	if c == nil {
		return nil
	}
	marked := make([]bool, len(rows))
	for action, chances := range choices {
		for i, chance := range chances {
			marked[i] = marked[i] || chance > 0 && c.Bar(rows[i], action)
		}
	}
	return marked
}
