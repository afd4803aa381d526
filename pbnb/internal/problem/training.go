package problem

import (
	"errors"

	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// This file turns what a trainer reports of its own rows into what they certify.

// Votes returns a policy's votes on the fitted rows. The score's voter is not asked if
// the trainer's evidence holds its votes.
func (p *Problem) Votes(ctx context.Context, score rule.Score, policy rule.Policy, e *learn.Evidence) (rule.Votes, error) {
	if e != nil && e.Shares != nil {
		if err := p.checkShares(ctx, score.Voter, e.Shares); err != nil {
			return rule.Votes{}, err
		}
		score.Voter = knownShares(e.Shares)
	}
	return policy.Votes(ctx, score, p.cases)
}

// checkedRows is on how many rows a voter is asked whether the shares are its own.
const checkedRows = 64

func (p *Problem) checkShares(ctx context.Context, voter learn.Voter, shares []float64) error {
	if len(shares) != p.Len() {
		return fmt.Errorf("the trainer's Evidence has %d Shares for %d rows: want one for each", len(shares), p.Len())
	}
	rows := Thin(sampling.All(p.Len()), checkedRows)
	cases, err := p.task.Cases(sampling.Pick(p.task.Plan.Fitted, rows))
	if err != nil {
		return err
	}
	votes, err := voter.Vote(ctx, cases.Cases)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(votes, sampling.Pick(shares, rows), func(a, b float64) bool { return math.Abs(a-b) <= 1e-9 }) {
		return errors.New("the Shares in the trainer's Evidence are not those that its Voter returns: leave them out")
	}
	return nil
}

type knownShares []float64

func (s knownShares) Vote(context.Context, learn.Cases) ([]float64, error) { return s, nil }

func (t Task) otherScale() []string { return t.Policy.ScaleCaveats(t.Rewards.Spec) }

// unproved names the stated settings, if any, under which the fitted rows certify nothing.
func (t Task) unproved() string {
	stated := t.Rewards
	stated.Design.Stated = t.Stated
	return stated.Unproved()
}

// trainingCaveats returns the conditions that fail for any certificate on the fitted rows alone.
func (t Task) trainingCaveats() (caveats []string) {
	if found := t.Rewards.Unproved(); found != "" {
		caveats = append(caveats, noTheorem(found))
	}
	learnt := t.Policy.Ceilings != nil && t.Rewards.Spec.MaxRegret == 0
	if !t.Plan.Prepared {
		caveats = append(caveats, t.Unprepared)
	}
	if learnt && !t.certifiesFitted() {
		caveats = append(caveats, "The rule's ceilings were learnt from the rows that are certified. "+
			"Declare them with MaxRegret, or fit with no holdout.")
	}
	return caveats
}

func noTheorem(settings string) string {
	return "No theorem certifies the fitted rows under " + settings + ". Quote the gain on a Holdout."
}

// certified returns some of the fitted rows as their certificates count them.
func (t Task) certified(places []int) payoff.Rewards {
	rewards := t.Rewards.Rows(sampling.Pick(t.Plan.Fitted, places))
	return rewards.Without(t.Policy.Ceilings.Outside(rewards.Payoffs))
}

// Caveats returns those of a trainer's own certificates.
func (p *Problem) Caveats() []string {
	t := p.task
	if unproved := t.unproved(); unproved != "" {
		return []string{noTheorem(unproved)}
	}
	if caveats := t.otherScale(); caveats != nil {
		return caveats
	}
	return slices.Concat(t.Conditions.CeilingCaveats, t.Conditions.Caveats, t.trainingCaveats())
}

// Scope returns that of any certificate on the fitted rows.
func (p *Problem) Scope() string {
	c := p.task.Policy.Ceilings
	if c == nil {
		return ""
	}
	return "It counts 0 for a case in which " + c.Describe(p.task.Rewards.Spec.Names()) + "."
}

// Training returns what the fitted rows certify of a result, given the rule's shares there.
func (p *Problem) Training(r learn.Result, shares []float64) (t certify.Training, err error) {
	t.Unproved = p.task.unproved()
	if t.Unproved != "" {
		return t, nil
	}
	t.OnRequest = p.task.Plan.Held != nil && !p.task.Plan.Prepared
	t.Scope = p.Scope()
	if p.task.otherScale() == nil {
		t.Own = certify.Clone(r.Certificates)
	}
	for i, c := range t.Own {
		if c.Lower == nil && c.Upper == nil || c.Confidence != p.Confidence() {
			return t, fmt.Errorf("the trainer's certificate by %q has no limit, "+
				"or is not at the problem's confidence", c.Method)
		}
		t.Own[i].Caveats = slices.Concat(p.Caveats(), c.Caveats)
	}
	if r.Evidence != nil {
		t.Posterior, err = p.posterior(shares, *r.Evidence)
	}
	return t, err
}

// posterior returns what the certified rows say of one, from its shares on all the fitted rows.
func (p *Problem) posterior(shares []float64, e learn.Evidence) (*certify.Posterior, error) {
	if !(e.KL >= 0 && e.KL < math.Inf(1)) {
		return nil, fmt.Errorf("the posterior's KL is %g: want a finite number, 0 or more", e.KL)
	}
	t := p.task
	certified, prepared := t.certified(t.Plan.Certified), t.certified(t.Plan.Preparation)
	posterior := certify.NewPosterior(certified, prepared, t.Policy, sampling.Pick(shares, t.Plan.Certified))
	posterior.KL = e.KL
	posterior.Caveats = slices.Concat(t.trainingCaveats(), e.Caveats)
	if e.Ladder == nil || t.otherScale() != nil {
		return posterior, nil
	}
	ladder := *e.Ladder
	ladder.Rungs = slices.Clone(ladder.Rungs)
	posterior.Ladder = &ladder
	return posterior, checkLadder(ladder, certified.Means(payoff.Between(posterior.Shares, 2)).Regret)
}

// checkLadder holds a trainer's ladder to the regret that its voter has on the certified rows.
func checkLadder(l learn.Ladder, regret float64) error {
	usable, mixed := setting.FinitePositive(l.MeanStake) && l.FixedLambda >= 0, 0.0
	for _, r := range l.Rungs {
		usable = usable && setting.FinitePositive(r.Lambda) && r.Weight >= 0 && r.Regret >= 0 && r.KL >= 0
		mixed += float64(r.Weight * r.Regret)
	}
	if !usable {
		return errors.New("the trainer's Ladder needs a positive MeanStake, a positive λ at each rung, and no negative number")
	}
	if tolerance := 1e-6 * max(regret, l.MeanStake); !(math.Abs(l.Regret-regret) <= tolerance && math.Abs(mixed-regret) <= tolerance) {
		return fmt.Errorf("the trainer's Ladder has a Regret of %g, and its rungs one of %g, "+
			"but its Voter's regret on the certified rows is %g", l.Regret, mixed, regret)
	}
	return nil
}

// GainLimit returns the limit that a posterior would get.
func (p *Problem) GainLimit(shares []float64, kl float64) (float64, error) {
	if unproved := p.task.unproved(); unproved != "" {
		return 0, fmt.Errorf("TightestLambda, like any choice by the limit on the fitted rows, "+
			"needs a theorem, and none covers %s: use a Holdout", unproved)
	}
	shares, err := p.cases.Settle(shares)
	if err != nil {
		return 0, err
	}
	g := certify.Guarantee{Conditions: p.task.Conditions}
	g.MaxRegret = p.ceiling
	if g.Posterior, err = p.posterior(shares, learn.Evidence{KL: kl}); err != nil {
		return 0, err
	}
	return g.GainLimit()
}
