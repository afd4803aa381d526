package pbnb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/ensemble"
	"github.com/pbnb/pbnb/pbnb/internal/advice"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/decide"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/saved"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// finish is the last step of a fit. It scores what was trained, and certifies it.
func (s *posed) finish(ctx context.Context, r learn.Result) (*Fit, error) {
	whole, ours, err := s.rule(r)
	if err != nil {
		return nil, err
	}
	rule, known, candidates := &whole.core, ours.Shares, 0
	if s.Book.Spec.Budget > 0 {
		var threshold float64
		if threshold, candidates, err = s.threshold(ctx, rule); err != nil {
			return nil, err
		}
		rule.Threshold, known = &threshold, nil
	}
	shares, err := s.vote(ctx, s.Fitted, rule, known)
	if err != nil {
		return nil, err
	}
	fit := &Fit{
		Rule: whole, Data: s.data, Roles: s.roles(), Fitted: scores(s.Book, s.Fitted, shares), path: ours.Path,
		Posterior: r.Posterior, Convergence: r.Convergence, Recursion: r.Recursion, Linear: r.Linear, Selection: r.Selection, Forest: r.Forest, Tree: r.Tree,
	}
	if fit.evidence, err = s.evidence(r, ours, shares); err != nil {
		return nil, err
	}
	fit.evidence.Candidates = candidates
	fit.Warnings = slices.Concat(s.warnings, r.Warnings, advice.MisspeltLabels(s.Book.Spec, s.table))
	if always := fit.Fitted.Always; !s.settings.constant {
		more, err := advice.Fit{
			Statement: s.Statement, Problem: s.problem, Shares: shares, Payoff: fit.Fitted.Vote.Payoff,
			Payoffs: [2]float64{always[0].Payoff, always[1].Payoff}, Regrets: [2]float64{always[0].Regret, always[1].Regret},
		}.Warnings(ctx)
		if fit.Warnings = append(fit.Warnings, more...); err != nil {
			return nil, err
		}
	}
	if s.held != nil {
		if shares, err = s.vote(ctx, s.held, rule, nil); err != nil {
			return nil, err
		}
		fit.HeldOut, fit.evidence.Held = new(scores(s.Book, s.held, shares)), certify.NewSample("held-out rows", s.Book, s.held, shares)
		if fit.Forest, err = s.testForest(ctx, r.Forest, ours); err != nil {
			return nil, err
		}
		if posterior := fit.evidence.Posterior; posterior != nil {
			refuted, err := fit.evidence.Refuted()
			if posterior.Caveats = append(posterior.Caveats, refuted...); err != nil {
				return nil, err
			}
		}
	}
	rule.Rows = slices.Compact(rule.Fingerprints(s.table, sampling.All(s.table.Len()), s.Fitted))
	rule.Ranges = saved.RangesOf(s.table, rule.Columns(), s.Fitted)
	rule.UsualCutoff = rule.Terms().UsualCutoff(sampling.Pick(s.Book.Rows, s.Fitted))
	rule.Certificates, err = fit.evidence.Certificates()
	return fit, cmp.Or(err, ctx.Err())
}

// rule makes the rule of a result, as yet without certificates. The model is
// empty if the voter is a user's.
func (s *posed) rule(r learn.Result) (*Rule, *rule.Model, error) {
	record := saved.Record{Provenance: s.provenance, Payoffs: s.Book.Spec, Blind: s.Blind, Guard: s.Terms.Guard, Sampling: s.table.Sampling(), Caveats: s.lasting, CeilingCaveats: s.copied}
	if times := s.Book.Design.Times; times != nil {
		record.Until = new(slices.Max(sampling.Pick(times, s.Fitted)))
	}
	record.Provenance.Settings = slices.Concat(s.provenance.Settings, r.Settings)
	if s.settings.preparation.Set {
		record.Provenance.Settings = append(record.Provenance.Settings, learn.Setting{Name: "preparation", Value: fmt.Sprint(s.Preparation)})
	}
	if m, ok := r.Voter.(*rule.Model); ok {
		record.Encoder, record.Form, record.Forecasts = m.Encoder, m.Form, m.Forecasts
		if err := m.Form.Check(m.Encoder.Width()); err != nil {
			return nil, nil, fmt.Errorf("the fit broke down numerically, so look for extreme values in the predictors or the settings: %w", err)
		}
		return newRule(record), m, nil
	}
	if isNil(r.Voter) {
		return nil, nil, errors.New("the trainer returned no Voter, and no error")
	}
	if r.Posterior != nil || r.Convergence != nil {
		return nil, nil, errors.New("the trainer returned a Posterior or a Convergence, which describe the particles of a Gibbs fit: return Evidence instead")
	}
	for _, name := range s.Predictors.Names() {
		e, err := encode.Learn(s.Predictors, []string{name}, s.Fitted, encode.Options{})
		if err != nil {
			return nil, nil, err
		}
		record.Encoder.Sources = append(record.Encoder.Sources, e.Sources...)
	}
	return &Rule{decide.Rule{Record: record, Voter: decide.Foreign{Reads: &record.Encoder, Voter: r.Voter}}}, &rule.Model{}, nil
}

// vote returns the shares of some rows. The rule is asked unless they are known.
func (s *posed) vote(ctx context.Context, rows []int, rule *decide.Rule, known []float64) ([]float64, error) {
	ballot, err := s.Ballot(rows)
	switch {
	case err != nil:
		return nil, err
	case known != nil:
		return ballot.Count(known)
	}
	return rule.Vote(ctx, ballot)
}

func (s *posed) roles() []Role {
	roles := slices.Repeat([]Role{Unused}, s.data.Rows)
	for _, i := range s.Fitted {
		roles[i] = Training
	}
	if preparation, _ := s.problem.Preparation(); len(preparation) < len(s.Fitted) {
		for _, j := range preparation {
			roles[s.Fitted[j]] = Preparation
		}
	}
	for _, i := range s.held {
		roles[i] = Holdout
	}
	return roles
}

// evidence gathers what the fitted rows certify, given their shares.
func (s *posed) evidence(r learn.Result, ours *rule.Model, shares []float64) (e certify.Evidence, err error) {
	e = s.Terms
	e.Guesses = certify.NewSample("", s.Book, s.Fitted, shares).Guesses(e.Spec, 0.001)
	if e.Unproved != "" {
		return e, nil
	}
	// The trainer's own regrets are not in the payoffs' units if it is cautious, and
	// mean nothing in a trial.
	inPayoffs := e.Guard == nil && !e.Spec.IsTrial()
	if inPayoffs {
		e.Own = certify.Clone(r.Certificates)
	}
	for i, c := range e.Own {
		if e.Own[i].Caveats = slices.Concat(s.problem.Caveats(), c.Caveats); c.Lower == nil && c.Upper == nil || c.Confidence != e.Confidence {
			return e, fmt.Errorf("the trainer's certificate by %q has no limit, or is not at the problem's confidence", c.Method)
		}
	}
	if r.Evidence == nil {
		return e, nil
	}
	if e.Posterior, err = s.problem.Evidence(shares, *r.Evidence); err == nil && ours.Path != nil && inPayoffs {
		e.Posterior.Ladder, e.Posterior.FixedLambda = r.Posterior, ours.FixedLambda
	}
	return e, err
}

// testForest returns a forest's section with the regret of each weighting on the
// holdout. Which of them decides was settled before.
func (s *posed) testForest(ctx context.Context, section *ensemble.Comparison, ours *rule.Model) (*ensemble.Comparison, error) {
	if section == nil || ours.Trees == nil {
		return section, nil
	}
	all := append(slices.Clone(section.Optimised), section.Equal)
	for i, w := range all {
		weighted := &rule.Model{Encoder: ours.Encoder, Form: rule.Form{TreeVote: rule.NewTreeVote(ours.Trees, w.Weights)}}
		shares, err := s.vote(ctx, s.held, &decide.Rule{Voter: weighted}, nil)
		if err != nil {
			return nil, err
		}
		all[i].TestLoss = scores(s.Book, s.held, shares).Vote.Regret
	}
	last := len(all) - 1
	return &ensemble.Comparison{Equal: all[last], Optimised: all[:last:last], TestRows: len(s.held)}, nil
}

// scores scores a rule with the given vote shares beside the constant rules.
func scores(book payoff.Book, rows []int, shares []float64) Scores {
	s, sampled, total := Scores{Rows: len(rows)}, book.Design.Rows(rows), 0.0
	all := []*Score{&s.Vote, &s.Gibbs, &s.Always[0], &s.Always[1]}
	for j, i := range rows {
		row, first, weight := book.Rows[i], book.First[i], sampled.Weight(j)
		for k, share := range [...]float64{arith.Indicator(decide.Majority(shares[j])), shares[j], 1, 0} {
			all[k].Payoff += float64(weight * row.Earns(share, first))
			all[k].Regret += float64(weight * row.Expected(share, first) * arith.Indicator(!book.Spec.IsTrial()))
			all[k].ActionRate += float64(weight * share)
		}
		total += weight
	}
	for _, score := range all {
		score.Payoff, score.Regret, score.ActionRate = score.Payoff/total, score.Regret/total, score.ActionRate/total
	}
	return s
}

// AtRandom returns the score of giving the first action to a share of the rows, drawn
// at random. It is the rival of a rule under that budget.
func (s Scores) AtRandom(share float64) Score {
	mix := func(always, never float64) float64 { return float64(share*always) + float64((1-share)*never) }
	return Score{mix(s.Always[0].Payoff, s.Always[1].Payoff), mix(s.Always[0].Regret, s.Always[1].Regret), share}
}
