package rule

import (
	"context"
	"slices"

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
	Ceilings Ceilings `json:"ceilings,omitempty"`
	// Tie is the action that is taken where the best are equally good. It is nil for the second.
	Tie *int `json:"tie,omitempty"`
	// Prices keeps to the constraints. With any, the score needs probabilities.
	Prices []Price `json:"prices,omitempty"`
	// Band is how near in worth actions must be to share a case by chance. It is 0 unless so
	// many cases had one score that no price alone could fill a constraint.
	Band float64 `json:"band,omitempty"`
}

// NewPolicy returns the policy with which a fit starts, before any guard or price. A trial
// has no payoffs that are known beforehand, so its policy is blind.
func NewPolicy(spec payoff.Spec, blind bool) Policy {
	p := Policy{Blind: blind || spec.IsTrial()}
	if tie := slices.Index(spec.Names(), spec.Ties); tie >= 0 {
		p.Tie = &tie
	}
	return p
}

// TieAction returns the action that is taken where the best are equally good.
func (p Policy) TieAction() int {
	if p.Tie == nil {
		return 1
	}
	return *p.Tie
}

// Majority reports whether a share carries the vote. A tie does not.
func Majority(share float64) bool { return share > 0.5 }

// Columns lists the columns that the policy reads through the payoffs.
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
	for _, name := range slices.Concat(p.Columns(spec), spec.GroupColumns()) {
		if !setting.Among(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Facts reads a table's groups, and its payoffs unless the policy has no use for them.
func (p Policy) Facts(spec payoff.Spec, t *table.Table) (facts payoff.Facts, err error) {
	if facts.Groups, _, err = spec.ReadGroups(t); err != nil || p.Blind {
		return facts, err
	}
	facts.Payoffs, err = spec.Evaluate(t)
	return facts, err
}

// Cases selects the policy's inputs from the predictors and the facts of n rows.
func (p Policy) Cases(predictors *table.Table, facts payoff.Facts, n int) Cases {
	c := Cases{Cases: learn.Cases{Predictors: predictors, Cutoffs: slices.Repeat([]float64{0.5}, n)}}
	c.Groups, c.tieActs = facts.Groups, p.TieAction() == 0
	if !p.Blind {
		c.Payoffs, c.stated = p.Guard.apply(facts.Payoffs), facts.Payoffs
	}
	for i, row := range c.Payoffs {
		if row.Choice() {
			c.Cutoffs[i] = row.Cutoff()
		}
	}
	return c
}

// NeedsForecasts reports whether a policy for these payoffs decides by probabilities, and not
// by a vote between two actions.
func NeedsForecasts(spec payoff.Spec) bool { return len(spec.Constraints) > 0 || len(spec.Also) > 0 }

// Polls reports whether the policy decides among so many actions by the score's vote, and not by its probabilities.
func (p Policy) Polls(score Score, actions int) bool {
	return len(p.Prices) == 0 && actions == 2 && score.treatments < 2
}

// Votes returns what the policy makes of some cases.
func (p Policy) Votes(ctx context.Context, score Score, c Cases) (Votes, error) {
	if p.Polls(score, c.Actions()) {
		return p.Poll(ctx, score.Voter, c)
	}
	c, chances, err := score.Foresee(ctx, c)
	if err != nil {
		return Votes{}, err
	}
	return p.Choose(c, chances), nil
}

// Poll gives each case the one of the main two actions that most voters favour, whatever the prices.
func (p Policy) Poll(ctx context.Context, voter learn.Voter, c Cases) (Votes, error) {
	shares, err := voter.Vote(ctx, c.Cases)
	if err != nil {
		return Votes{}, err
	}
	return p.Majority(c, shares)
}

// Majority is [Policy.Poll] for a voter's shares.
func (p Policy) Majority(c Cases, shares []float64) (Votes, error) {
	shares, err := c.Settle(shares)
	if err != nil {
		return Votes{}, err
	}
	taken := make([]int, len(shares))
	for i, share := range shares {
		if !(Majority(share) || c.tieActs && share == 0.5) {
			taken[i] = 1
		}
	}
	choices := payoff.Taking(taken, c.Actions())
	return Votes{Shares: shares, Choices: choices, Undecided: p.Ceilings.undecided(choices, c.Payoffs)}, nil
}

// Cutoffs returns the chance of the first outcome above which the policy takes the first action,
// on each of n cases. It is 0 or 1 where it always or never does.
func (p Policy) Cutoffs(facts payoff.Facts, n int) []float64 {
	c, cutoffs := p.Cases(nil, facts, n), make([]float64, n)
	for i := range cutoffs {
		row := p.Priced(c, i)
		cutoffs[i] = row.Cutoff()
		if c.tieActs && row.Indifferent() {
			cutoffs[i] = 0
		}
		if len(row) > 2 {
			cutoffs[i], _ = row.Region(0)
		}
	}
	return cutoffs
}

// Open reports whether a cutoff leaves a choice.
func Open(cutoff float64) bool { return cutoff > 0 && cutoff < 1 }

// UsualCutoff returns the median of those cutoffs that leave a choice, or 0 if none does.
func (p Policy) UsualCutoff(facts payoff.Facts, n int) float64 {
	cutoffs := slices.DeleteFunc(p.Cutoffs(facts, n), func(c float64) bool { return !Open(c) })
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

// check verifies a policy that came from a file.
func (p Policy) check(spec payoff.Spec, score Score) error {
	var m setting.Mistakes
	actions := len(spec.Names())
	m.Check(p.Guard.valid(actions) && (p.Guard == nil || !p.Blind), "its guard has no action or no floor, or the rule is blind")
	m.Check(p.Ceilings.valid(actions) && (p.Ceilings == nil || p.MayHaveCeilings(spec)),
		"its ceilings are not positive, or it is a rule that has none")
	m.Check(p.TieAction() >= 0 && p.TieAction() < actions, "a tie goes to no action")
	m.Check(p.pricesFit(spec.Constraints), "its constraints do not fit its prices")
	m.Check(score.Foresees() || !NeedsForecasts(spec), "its prices or its further actions need probabilities, and its form has none")
	m.Check(!p.Blind || actions == 2 || score.Expect != nil, "it is blind, and has over two actions")
	m.Check(score.Expect == nil || score.treatments == len(spec.Treatments()), "its effects are not those of its treatments")
	m.Check(p.Blind || !spec.IsTrial(), "it is from a trial, and not blind")
	return m.Err()
}
