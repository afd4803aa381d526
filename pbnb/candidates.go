package pbnb

import (
	"context"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// evaluated is a policy, with the votes that it gives and what the holdout claims of it.
type evaluated struct {
	problem.Candidate
	fitted, held rule.Votes
	guarantee    certify.Guarantee
	caveats      []string // Why the holdout does not certify its constraints.
	prices       []Price
}

// refitting is the way out of a constraint that a holdout does not certify.
const refitting = "Fit to more rows, loosen the constraint, or merge any small groups. " +
	"Trying until one fit passes uses the holdout up, so certify that rule on new rows."

// historyScope is the scope of the claims on a holdout that skips a period.
const historyScope = "It counts 0 for a case that is left undecided because its lags read a period that the table does not hold."

// choosePolicy returns the first candidate whose constraints the holdout certifies, or else
// the last, which is the safest.
func (s *setup) choosePolicy(
	ctx context.Context, r *rule.Rule, evidence *learn.Evidence, fitted payoff.Rewards, held *holdout,
) (e evaluated, err error) {
	candidates := []problem.Candidate{{Policy: s.Policy}}
	calibration, err := s.problem.Calibration(ctx, r)
	if err == nil && calibration != nil {
		candidates, err = calibration.Candidates(ctx)
	}
	if err != nil {
		return e, err
	}
	var decisions certify.Decisions // What all the candidates share.
	if held != nil {
		decisions = certify.Decisions{
			Scope: certify.Undecided(&r.Record), Candidates: len(candidates),
			Content: certify.ContentOf(s.table, slices.Concat(r.Columns(), r.Payoffs.Scored()), s.Plan.Held),
		}
		if r.WithoutHistory(held.table) != nil {
			decisions.Scope = strings.TrimSpace(decisions.Scope + " " + historyScope)
		}
	}
	var unmet []string
	for _, candidate := range candidates {
		e = evaluated{Candidate: candidate, guarantee: certify.Guarantee{Conditions: s.Conditions}}
		if e.fitted, err = s.problem.Votes(ctx, r.Score, e.Policy, evidence); err != nil {
			return e, err
		}
		if held == nil {
			break
		}
		if e.held, err = e.Votes(ctx, r.Score, held.cases); err != nil {
			return e, err
		}
		e.held = r.Withhold(e.held, held.table)
		decisions.Votes, decisions.Policy, decisions.Turns = e.held, e.Policy, certify.Turns(e.Policy, r.Payoffs)
		decisions.Guesses = certify.Guesses(fitted, e.fitted.Choices, 0.001)
		e.guarantee = s.Conditions.Evaluate("held-out rows", held.rewards, decisions)
		if unmet, err = e.guarantee.Unmet(r.Payoffs, refitting); err != nil {
			return e, err
		}
		if unmet == nil {
			break
		}
	}
	e.caveats = e.guarantee.Join(unmet)
	if calibration != nil {
		e.prices, err = e.price(ctx, r.Score, calibration, held)
	}
	return e, err
}

// price measures what each constraint costs: on the holdout, or else on the calibration rows.
func (e evaluated) price(ctx context.Context, score rule.Score, c *problem.Calibration, held *holdout) (prices []Price, err error) {
	rewards, with, votes := c.Rewards, e.held, c.Votes
	if held == nil {
		with = votes(e.Policy)
	} else {
		cases, chances, err := score.Foresee(ctx, held.cases)
		if err != nil {
			return nil, err
		}
		rewards, votes = held.rewards, func(p rule.Policy) rule.Votes { return p.Choose(cases, chances) }
	}
	for k, constraint := range rewards.Spec.Constraints {
		free, found := c.Without(ctx, e.Candidate, k)
		if !found {
			continue
		}
		without := votes(free)
		both := rewards.Without(with.Undecided).Without(without.Undecided)
		test := tested{rewards: both, rows: sampling.All(both.Len())}
		prices = append(prices, Price{both.Spec.Title(constraint), test.estimate(both.Gains(without.Acts(), with.Acts()))})
	}
	return prices, nil
}
