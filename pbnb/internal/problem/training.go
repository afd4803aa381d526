package problem

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// This file turns what a trainer reports of its own rows into what they certify.

// Shares returns a policy's shares on the fitted rows. The score's voter is not asked if
// the trainer's evidence holds its votes.
func (p *Problem) Shares(ctx context.Context, score rule.Score, policy rule.Policy, e *learn.Evidence) ([]float64, error) {
	if e != nil && e.Shares != nil {
		score.Voter = knownShares(e.Shares)
	}
	return policy.Shares(ctx, score, p.cases)
}

type knownShares []float64

func (s knownShares) Vote(context.Context, learn.Cases) ([]float64, error) { return s, nil }

func (t Task) otherScale() []string { return t.Policy.ScaleCaveats(t.Rewards.Spec) }

func (t Task) unprepared() []string {
	if t.Plan.Prepared {
		return nil
	}
	return []string{t.Unprepared}
}

// Caveats returns those of a trainer's own certificates.
func (p *Problem) Caveats() []string {
	t := p.task
	if unproved := t.Rewards.Unproved(); unproved != "" {
		return []string{"No theorem certifies the fitted rows under " + unproved + ". Quote the gain on a Holdout."}
	}
	if caveats := t.otherScale(); caveats != nil {
		return caveats
	}
	return slices.Concat(t.Conditions.CeilingCaveats, t.Conditions.Caveats, t.unprepared())
}

// Training returns what the fitted rows certify of a result, given the rule's shares there.
func (p *Problem) Training(r learn.Result, shares []float64) (t certify.Training, err error) {
	t.Unproved = p.task.Rewards.Unproved()
	if t.Unproved != "" {
		return t, nil
	}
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
	certified := t.Rewards.Rows(sampling.Pick(t.Plan.Fitted, t.Plan.Certified))
	prepared := t.Rewards.Rows(sampling.Pick(t.Plan.Fitted, t.Plan.Preparation))
	posterior := certify.NewPosterior(certified, prepared, t.Policy, sampling.Pick(shares, t.Plan.Certified))
	posterior.KL = e.KL
	posterior.Caveats = slices.Concat(t.unprepared(), e.Caveats)
	if t.otherScale() == nil {
		posterior.Ladder = e.Ladder
	}
	return posterior, nil
}

// GainLimit returns the limit that a posterior would get.
func (p *Problem) GainLimit(shares []float64, kl float64) (float64, error) {
	if unproved := p.task.Rewards.Unproved(); unproved != "" {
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
