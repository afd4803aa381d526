package pbnb

import (
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
)

// Scores sets a rule beside the two constant rules, on the same rows.
type Scores struct {
	Rows int `json:"rows"`
	// Undecided counts the rows that the rule left undecided. Every rule earns 0 on those.
	Undecided int      `json:"undecided"`
	Vote      Score    `json:"vote"`   // The majority vote, as Decide takes it.
	Gibbs     Score    `json:"gibbs"`  // The randomised rule, averaged over its draws.
	Always    [2]Score `json:"always"` // Always the first action, and always the second.
}

// Score is what a rule did on some rows, as means per row. They are weighted as the
// table's sampling says, and so stand for the population.
type Score struct {
	Payoff     float64 `json:"payoff"`
	Regret     float64 `json:"regret"`
	ActionRate float64 `json:"action_rate"` // Share of the rows given the first action.
}

// scores scores a rule with the given votes beside the constant rules.
func scores(rewards payoff.Rewards, votes rule.Votes) Scores {
	rewards, acts := rewards.Without(votes.Undecided), votes.Acts()
	always := func(share float64) Score { return Score(rewards.Means(func(int) float64 { return share })) }
	s := Scores{
		Rows:   rewards.Len(),
		Vote:   Score(rewards.Means(func(i int) float64 { return acts[i] })),
		Gibbs:  Score(rewards.Means(func(i int) float64 { return votes.Shares[i] * arith.Indicator(votes.Decided(i)) })),
		Always: [2]Score{always(1), always(0)},
	}
	for i := range acts {
		if !votes.Decided(i) {
			s.Undecided++
		}
	}
	return s
}

// AtRandom returns the score of giving the first action to a share of the rows, drawn
// at random. It is the rival of a rule under that budget.
func (s Scores) AtRandom(share float64) Score {
	mix := func(always, never float64) float64 { return float64(share*always) + float64((1-share)*never) }
	return Score{mix(s.Always[0].Payoff, s.Always[1].Payoff), mix(s.Always[0].Regret, s.Always[1].Regret), share}
}
