package pbnb

import (
	"cmp"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
)

// Scores sets a rule beside its rivals, on the same rows.
type Scores struct {
	Rows int `json:"rows"`
	// Undecided counts the rows that the rule left undecided. Every rule earns 0 on those.
	Undecided int `json:"undecided"`
	// Drawn counts the rows whose action is left to chance, so as to fill a constraint. Each
	// counts by its chances.
	Drawn  int      `json:"drawn"`
	Vote   Score    `json:"vote"`   // The rule, as Decide follows it.
	Gibbs  Score    `json:"gibbs"`  // The randomised rule, averaged over its draws.
	Always [2]Score `json:"always"` // Always the first action, and always the second.
	// Rates holds the share of the rows to which the rule gives each action, in the order of [Terms].
	Rates []float64 `json:"rates"`
	// Rivals holds the constant rule of each action, and then any incumbent. Under a budget on an
	// action, its rival takes it at random within the budget.
	Rivals []Baseline `json:"rivals"`
	// Disagreements holds each way in which the rule departs from the incumbent, the commonest first.
	Disagreements []Disagreement `json:"disagreements,omitempty"`
}

// Score is what a rule did on some rows, as means per row. They are weighted as the
// table's sampling says, and so stand for the population.
type Score struct {
	Payoff     float64 `json:"payoff"`
	Regret     float64 `json:"regret"`
	ActionRate float64 `json:"action_rate"` // Share of the rows given the first action, or in a trial any treatment.
}

// Baseline is a rule or column against which a rule is measured.
type Baseline struct {
	Name  string `json:"name"`
	Score Score  `json:"score"`
}

// Disagreement describes the cases to which the rule gives one action and the incumbent another.
type Disagreement struct {
	Rule      string  `json:"rule"` // The two actions.
	Incumbent string  `json:"incumbent"`
	Rows      int     `json:"rows"`
	Share     float64 `json:"share"` // Of all the cases.
	// Positives is the share of them that have the first outcome.
	Positives float64 `json:"positives"`
	// RulePayoff and IncumbentPayoff are what each action earns on them, per case.
	RulePayoff      float64 `json:"rule_payoff"`
	IncumbentPayoff float64 `json:"incumbent_payoff"`
	// Gain is what they add to the gain per row over the incumbent, which is the sum of these.
	Gain float64 `json:"gain"`
}

// scores scores a rule with the given votes beside its rivals.
func scores(rewards payoff.Rewards, votes rule.Votes) Scores {
	rewards, acts := rewards.Without(votes.Undecided), votes.Acts()
	score := func(acts payoff.Acts) Score { return Score(rewards.Means(acts)) }
	s := Scores{
		Rows: rewards.Len(), Vote: score(acts), Gibbs: score(votes.Randomised().Without(votes.Undecided)),
		Always:        [2]Score{score(rewards.Always(0)), score(rewards.Always(1))},
		Disagreements: disagreements(rewards, acts),
	}
	for _, chances := range acts {
		s.Rates = append(s.Rates, arith.Mean(chances, rewards.Design.Weights))
	}
	for _, baseline := range rewards.Spec.Baselines() {
		s.Rivals = append(s.Rivals, Baseline{baseline.Name, score(rewards.ActsOf(baseline))})
	}
	for i := range s.Rows {
		if !votes.Decided(i) {
			s.Undecided++
		}
		if acts.Mixed(i) {
			s.Drawn++
		}
	}
	return s
}

func disagreements(rewards payoff.Rewards, acts payoff.Acts) (all []Disagreement) {
	if rewards.Incumbent == nil {
		return nil
	}
	names, total := rewards.Spec.Names(), arith.Sum(rewards.Design.Sizes(rewards.Len()))
	for ours, chances := range acts {
		cells := make([]Disagreement, len(names)) // Weighted sums, by the incumbent's action.
		for i, theirs := range rewards.Incumbent {
			weight, d := float64(rewards.Design.Weight(i)*chances[i]), &cells[theirs]
			if weight > 0 && ours != theirs {
				d.Rows++
				d.Share += weight
				d.Positives += float64(weight * arith.Indicator(rewards.First[i]))
				d.RulePayoff += float64(weight * rewards.Earned[ours][i])
				d.IncumbentPayoff += float64(weight * rewards.Earned[theirs][i])
			}
		}
		for theirs, d := range cells {
			if d.Rows > 0 {
				all = append(all, Disagreement{
					Rule: names[ours], Incumbent: names[theirs], Rows: d.Rows, Share: d.Share / total, Positives: d.Positives / d.Share,
					RulePayoff: d.RulePayoff / d.Share, IncumbentPayoff: d.IncumbentPayoff / d.Share,
					Gain: (d.RulePayoff - d.IncumbentPayoff) / total,
				})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Disagreement) int { return cmp.Compare(b.Share, a.Share) })
	return all
}
