package problem

import (
	"context"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Ballot is some cases on their way to a voter, with the payoffs that overrule
// it where they leave no choice.
type Ballot struct {
	Cases   learn.Cases
	payoffs []payoff.Row // Nil for a blind rule, which may not look at them.
}

// NewBallot returns the ballot of n rows.
func NewBallot(predictors *table.Table, n int, payoffs []payoff.Row) Ballot {
	b := Ballot{learn.Cases{Predictors: predictors, Cutoffs: slices.Repeat([]float64{0.5}, n)}, payoffs}
	for i, row := range payoffs {
		if b.asked(i) {
			b.Cases.Cutoffs[i] = row.Cutoff()
		}
	}
	return b
}

func (b Ballot) asked(i int) bool { return b.payoffs == nil || b.payoffs[i].Choice() }

// Vote returns each row's share of the vote for the first action.
func (b Ballot) Vote(ctx context.Context, voter learn.Voter) ([]float64, error) {
	shares, err := voter.Vote(ctx, b.Cases)
	if err != nil {
		return nil, err
	}
	return b.Count(shares)
}

// Count checks a voter's shares, and returns them with the rows that leave no
// choice overruled.
func (b Ballot) Count(shares []float64) ([]float64, error) {
	if len(shares) != b.Cases.Len() {
		return nil, fmt.Errorf("the voter returned %d shares for %d cases: want one for each", len(shares), b.Cases.Len())
	}
	shares = slices.Clone(shares)
	for i, share := range shares {
		if !b.asked(i) {
			shares[i] = 1 - b.payoffs[i].Cutoff()
		} else if !(share >= 0 && share <= 1) {
			return nil, fmt.Errorf("the voter returned a share of %g: want from 0 to 1", share)
		}
	}
	return shares, nil
}

// Forecast returns each row's chance of the first outcome, from a voter whose shares
// are such chances.
func (b Ballot) Forecast(ctx context.Context, forecaster learn.Voter) ([]float64, error) {
	chances, err := forecaster.Vote(ctx, b.Cases)
	if err == nil && (len(chances) != b.Cases.Len() || slices.ContainsFunc(chances, func(p float64) bool { return !(p >= 0 && p <= 1) })) {
		err = fmt.Errorf("the voter returned %d probabilities for %d cases: want one for each, from 0 to 1", len(chances), b.Cases.Len())
	}
	return slices.Clone(chances), err
}

// Blindfolded stands for the payoffs that a blind rule may not see.
var Blindfolded = payoff.Row{{1, -1}}

// Priorities returns the score by which a budget is spent: the expected gain of the
// first action. A blind rule knows that only as a share of the stake.
func (b Ballot) Priorities(ctx context.Context, forecaster learn.Voter) ([]float64, error) {
	priorities, err := b.Forecast(ctx, forecaster)
	for i := 0; i < len(priorities) && err == nil; i++ {
		row := Blindfolded
		if b.payoffs != nil {
			row = b.payoffs[i]
		}
		priorities[i] = row.ExpectedAdvantage(priorities[i])
	}
	return priorities, err
}
