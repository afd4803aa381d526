package rule

import (
	"context"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// Cases is all that a policy sees of some rows: what it passes on to the score, and the
// payoffs by which it decides.
type Cases struct {
	learn.Cases
	payoff.Facts // The payoffs are nil for a blind policy, and a cautious one's are guarded.

	stated  []payoff.Row // The payoffs before any guard.
	actions int
	tieActs bool // Whether a tie goes to the first action.
}

// Actions returns the number of actions.
func (c Cases) Actions() int {
	if len(c.Payoffs) == 0 {
		return max(c.actions, 2)
	}
	return len(c.Payoffs[0])
}

// Asked reports whether row i is left to the score. It is not if the payoffs make one
// action at least as good whatever happens.
func (c Cases) Asked(i int) bool { return c.Payoffs == nil || c.Payoffs[i].Choice() }

// Settle checks a voter's shares, and returns them with the dominant action on each row
// that is not asked.
func (c Cases) Settle(shares []float64) ([]float64, error) {
	if len(shares) != c.Len() {
		return nil, fmt.Errorf("the voter returned %d shares for %d cases: want one for each", len(shares), c.Len())
	}
	shares = slices.Clone(shares)
	for i, share := range shares {
		if !c.Asked(i) {
			shares[i] = arith.Indicator(c.Payoffs[i].Dominant() || c.tieActs && c.Payoffs[i].Indifferent())
		} else if !isShare(share) {
			return nil, fmt.Errorf("the voter returned a share of %g: want from 0 to 1", share)
		}
	}
	return shares, nil
}

func isShare(v float64) bool { return v >= 0 && v <= 1 }

// Forecast returns each row's chance of the first outcome.
func (c Cases) Forecast(ctx context.Context, f learn.Forecaster) ([]float64, error) {
	chances, err := f.Probabilities(ctx, c.Cases)
	if err != nil {
		return nil, err
	}
	if len(chances) != c.Len() || slices.ContainsFunc(chances, func(p float64) bool { return !isShare(p) }) {
		return nil, fmt.Errorf("the voter returned %d probabilities for %d cases: want one for each, from 0 to 1",
			len(chances), c.Len())
	}
	return slices.Clone(chances), nil
}

// evenStakes stands for the payoffs that a blind policy may not see. Its score has
// weighed the rows by their stakes already.
var evenStakes = payoff.Row{{1, -1}, {0, 0}}

func (c Cases) payoffs(i int) payoff.Row {
	if c.Payoffs == nil {
		return evenStakes
	}
	return c.Payoffs[i]
}
