package certify

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// Guess is what some rows suggest of a rule's gain on others, so that the first bets can
// be aimed. The zero value is none.
type Guess struct{ Mean, Variance float64 } // The variance is that of a step.

// Guesses returns one for the gain over each of the payoffs' baselines, from how
// some acts fared. A rule that never left the baseline here may yet do so,
// so the variance is at least some part of the mean squared stake.
func Guesses(rewards payoff.Rewards, acts payoff.Acts, least float64) []Guess {
	steps := func(values []float64) (totals, sizes []float64) {
		if rewards.Design.Timed() {
			return slices.Concat(rewards.Design.InOrder(values)...), nil
		}
		return rewards.Design.Steps(values, sampling.Stream(0, "guess"))
	}
	stakes, _ := steps(floats.SubTo(make([]float64, rewards.Len()), rewards.Earned[0], rewards.Earned[1]))
	var guesses []Guess
	for _, baseline := range rewards.Spec.Baselines() {
		var g Guess
		totals, sizes := steps(rewards.Gains(acts, rewards.ActsOf(baseline)))
		if sizes != nil {
			g.Mean = arith.Sum(totals) / arith.Sum(sizes)
			arith.AddScaled(totals, -g.Mean, sizes)
		}
		g.Variance = max(arith.PopVariance(totals), least*arith.Dot(stakes, stakes)/float64(len(stakes)))
		guesses = append(guesses, g)
	}
	return guesses
}
