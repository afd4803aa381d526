package pbnb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// finish is the last step of a fit: score → policy → claims → fit.
func (s *setup) finish(ctx context.Context, result learn.Result) (*Fit, error) {
	r, err := s.trained(result)
	if err != nil {
		return nil, err
	}
	fit := &Fit{Rule: &Rule{core: r}, Notes: s.notes, Data: s.data, Roles: s.roles()}
	if err := fit.adopt(result.Sections); err != nil {
		return nil, err
	}
	fitted := s.Rewards.Scored(s.Plan.Fitted)
	held, err := s.holdout(ctx)
	if err != nil {
		return nil, err
	}
	e, err := s.choosePolicy(ctx, r, result.Evidence, fitted, held)
	if err != nil {
		return nil, err
	}
	r.Policy, fit.guarantee = e.policy, e.guarantee
	fit.Fitted = scores(fitted, r.Policy.Ceilings.Votes(e.fitted, fitted.Payoffs))
	if fit.guarantee.Training, err = s.problem.Training(result, e.fitted); err != nil {
		return nil, err
	}
	if held != nil {
		if err := held.test(fit, result, e.held); err != nil {
			return nil, err
		}
	}
	if fit.Warnings, err = s.warn(ctx, result, fitted, e.fitted); err != nil {
		return nil, err
	}

	r.Rows = slices.Compact(certify.Fingerprints(r, s.table, sampling.All(s.table.Len()), s.Plan.Fitted))
	r.Ranges = rule.RangesOf(s.table, r.Columns(), s.Plan.Fitted)
	r.UsualCutoff = r.Policy.UsualCutoff(fitted.Payoffs, fitted.Len())
	r.Certificates, err = fit.guarantee.Certificates()
	return fit, cmp.Or(err, ctx.Err())
}

// trained makes the rule of a result, as yet without prices or certificates.
func (s *setup) trained(result learn.Result) (*rule.Rule, error) {
	if isNil(result.Voter) {
		return nil, errors.New("the trainer returned no Voter, and no error")
	}
	record := s.record
	settings := slices.Concat(record.Provenance.Settings, result.Settings)
	if preparation := s.settings.preparation; preparation.Set {
		settings = append(settings, learn.Setting{Name: "preparation", Value: fmt.Sprint(preparation.Value)})
	}
	record.Provenance.Settings = settings
	return rule.Trained(record, result.Voter, s.Predictors, s.Plan.Fitted)
}

// evaluated is a policy, with the shares that it gives and what the holdout claims of it.
type evaluated struct {
	policy    rule.Policy
	fitted    []float64
	held      rule.Votes
	guarantee certify.Guarantee
}

// choosePolicy returns the first candidate whose constraints the holdout certifies, or else
// the last, which is the safest.
func (s *setup) choosePolicy(
	ctx context.Context, r *rule.Rule, evidence *learn.Evidence, fitted payoff.Rewards, held *holdout,
) (e evaluated, err error) {
	candidates, err := s.problem.Candidates(ctx, r)
	if err != nil {
		return e, err
	}
	var decisions certify.Decisions // What all the candidates share.
	if held != nil {
		decisions = certify.Decisions{
			Scope: certify.Undecided(&r.Record), Candidates: len(candidates),
			Content: certify.ContentOf(s.table, slices.Concat(r.Columns(), r.Payoffs.Scored()), s.Plan.Held),
		}
	}
	for _, policy := range candidates {
		e = evaluated{policy: policy, guarantee: certify.Guarantee{Conditions: s.Conditions}}
		e.fitted, err = s.problem.Shares(ctx, r.Score, policy, evidence)
		if err != nil || held == nil {
			return e, err
		}
		if e.held, err = policy.Votes(ctx, r.Score, held.cases); err != nil {
			return e, err
		}
		decisions.Votes, decisions.Policy = e.held, policy
		decisions.Guesses = certify.Guesses(fitted, e.fitted, 0.001)
		e.guarantee = s.Conditions.Evaluate("held-out rows", held.rewards, decisions)
		if e.guarantee.Feasible() {
			break
		}
	}
	return e, nil
}

// warn gathers a fit's warnings, given its shares on the fitted rows.
func (s *setup) warn(ctx context.Context, result learn.Result, fitted payoff.Rewards, shares []float64) ([]string, error) {
	warnings := slices.Concat(s.warnings, result.Warnings, problem.MisspeltLabels(s.Rewards.Spec, s.table))
	if s.settings.constant {
		return warnings, nil
	}
	more, err := s.problem.Warnings(ctx, fitted, shares)
	return append(warnings, more...), err
}

func (s *setup) roles() []Role {
	roles := slices.Repeat([]Role{Unused}, s.data.Rows)
	for _, i := range s.Plan.Fitted {
		roles[i] = Training
	}
	if s.Plan.Prepared {
		for _, j := range s.Plan.Preparation {
			roles[s.Plan.Fitted[j]] = Preparation
		}
	}
	for _, i := range s.Plan.Held {
		roles[i] = Holdout
	}
	return roles
}
