package rule

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// Ceilings holds the most that each action may cost, against the other. A policy leaves a
// case undecided if the action that it chose could cost more. Its gain over any other rule,
// counted as 0 on those cases, then has a floor whatever cases may come, and nobody need
// know the largest stake in the population. A nil value decides every case.
type Ceilings [2]float64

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

// NewCeilings returns a declared ceiling for both actions or, if that is 0, a round amount
// above the most that each could have cost in some rows, whatever their outcomes.
func NewCeilings(declared float64, rows []payoff.Row) *Ceilings {
	if declared > 0 {
		return &Ceilings{declared, declared}
	}
	var most Ceilings
	for _, row := range rows {
		most = Ceilings{max(most[0], row.Cost(0)), max(most[1], row.Cost(1))}
	}
	var c Ceilings
	for action := range c {
		c[action] = roundUp(headroom * cmp.Or(most[action], most[1-action], 1)) // A bet needs a positive floor.
	}
	return &c
}

// roundUp returns the least number of two significant digits that is at least x > 0.
func roundUp(x float64) float64 {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', 9, 64), "e")
	digits, _ := strconv.ParseFloat(mantissa+"e1", 64) // These are numbers that were just written.
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.1fe%s", math.Ceil(digits)/10, exponent), 64)
	return rounded
}

// Largest returns the most that a decision can cost, which is B.
func (c *Ceilings) Largest() float64 { return max(c[0], c[1]) }

// Amounts returns the ceilings, which are infinite if there are none.
func (c *Ceilings) Amounts() [2]float64 {
	if c == nil {
		return [2]float64{math.Inf(1), math.Inf(1)}
	}
	return *c
}

// Bar reports whether an action could cost more on a case than it may.
func (c *Ceilings) Bar(row payoff.Row, action int) bool {
	return c != nil && row.Cost(action) > c[action]*payoff.Rounding
}

// Outside marks the cases on which either action is barred. A randomised rule may take
// either, so it decides none of those, and no bound on the training rows counts them.
func (c *Ceilings) Outside(rows []payoff.Row) []bool {
	if c == nil {
		return nil
	}
	outside := make([]bool, len(rows))
	for i, row := range rows {
		outside[i] = c.Bar(row, 0) || c.Bar(row, 1)
	}
	return outside
}

// Describe completes "if …", for actions of these names.
func (c *Ceilings) Describe(actions [2]string) string {
	if c[0] == c[1] {
		return fmt.Sprintf("%s or %s could cost over %.12g", actions[0], actions[1], c[0])
	}
	return fmt.Sprintf("%s could cost over %.12g or %s over %.12g", actions[0], c[0], actions[1], c[1])
}

// valid reports whether ceilings that came from a file can be used. Nil can.
func (c *Ceilings) valid() bool { return c == nil || c[0] > 0 && c[1] > 0 }

// Votes is what a policy makes of some cases.
type Votes struct {
	Shares []float64 // Each case's weight on the first action. The majority chooses.
	// Undecided marks those on which a ceiling bars that choice. It may be nil for none.
	Undecided []bool
}

// Votes holds some shares to the ceilings, given their cases' payoffs.
func (c *Ceilings) Votes(shares []float64, rows []payoff.Row) Votes {
	v := Votes{Shares: shares}
	if c != nil {
		v.Undecided = make([]bool, len(shares))
		for i, share := range shares {
			v.Undecided[i] = c.Bar(rows[i], int(arith.Indicator(!Majority(share))))
		}
	}
	return v
}

// Decided reports whether case i gets an action.
func (v Votes) Decided(i int) bool { return v.Undecided == nil || !v.Undecided[i] }

// Acts returns 1 for each case that gets the first action, and 0 for any other.
func (v Votes) Acts() []float64 {
	acts := make([]float64, len(v.Shares))
	for i, share := range v.Shares {
		acts[i] = arith.Indicator(Majority(share) && v.Decided(i))
	}
	return acts
}

// Rows returns the votes on some of the cases.
func (v Votes) Rows(rows []int) Votes {
	return Votes{sampling.Pick(v.Shares, rows), sampling.Pick(v.Undecided, rows)}
}
