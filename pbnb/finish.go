package pbnb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/ensemble"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/form"
	"github.com/pbnb/pbnb/pbnb/internal/model"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/split"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// finish is the last step of a fit. It scores what was trained, and certifies it.
func (s *posed) finish(ctx context.Context, r learn.Result) (*Fit, error) {
	rule, ours, err := s.rule(r)
	if err != nil {
		return nil, err
	}
	shares, err := s.vote(ctx, s.Fitted, rule.voter, ours.Shares)
	if err != nil {
		return nil, err
	}
	fit := &Fit{
		Rule: rule, Data: s.data, Roles: s.roles(), Fitted: scores(s.Book, s.Fitted, shares), path: ours.Path,
		Posterior: r.Posterior, Convergence: r.Convergence, Recursion: r.Recursion, Linear: r.Linear, Selection: r.Selection, Forest: r.Forest, Tree: r.Tree,
	}
	if fit.evidence, err = s.evidence(r, ours, shares); err != nil {
		return nil, err
	}
	advice, err := s.advise(ctx, shares, fit.Fitted)
	if fit.Warnings = slices.Concat(s.warnings, r.Warnings, advice); err != nil {
		return nil, err
	}
	if s.held != nil {
		if shares, err = s.vote(ctx, s.held, rule.voter, nil); err != nil {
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
	rule.record.Rows = slices.Compact(rule.fingerprints(s.table, split.All(s.table.Len()), s.Fitted))
	rule.record.Ranges = rangesOf(s.table, rule.Columns(), s.Fitted)
	rule.record.Certificates, err = fit.evidence.Certificates()
	return fit, cmp.Or(err, ctx.Err())
}

// rule makes the rule of a result, as yet without certificates. The model is
// empty if the voter is a user's.
func (s *posed) rule(r learn.Result) (*Rule, *model.Model, error) {
	saved := record{Provenance: s.provenance, Payoffs: s.Book.Spec, Blind: s.Blind, Guard: s.Terms.Guard, Caveats: s.lasting, CeilingCaveats: s.copied}
	saved.Provenance.Settings = slices.Concat(s.provenance.Settings, r.Settings)
	if s.settings.preparation.Set {
		saved.Provenance.Settings = append(saved.Provenance.Settings, Setting{Name: "preparation", Value: fmt.Sprint(s.Preparation)})
	}
	if m, ok := r.Voter.(*model.Model); ok {
		saved.Encoder, saved.Form, saved.Forecasts = m.Encoder, m.Form, m.Forecasts
		if err := m.Form.Check(m.Encoder.Width()); err != nil {
			return nil, nil, fmt.Errorf("the fit broke down numerically, so look for extreme values in the predictors or the settings: %w", err)
		}
		return newRule(saved), m, nil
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
		saved.Encoder.Sources = append(saved.Encoder.Sources, e.Sources...)
	}
	return &Rule{record: saved, voter: foreignVoter{&saved.Encoder, r.Voter}}, &model.Model{}, nil
}

// vote returns the shares of some rows. The voter is asked unless they are known.
func (s *posed) vote(ctx context.Context, rows []int, voter learn.Voter, known []float64) ([]float64, error) {
	ballot, err := s.Ballot(rows)
	switch {
	case err != nil:
		return nil, err
	case known != nil:
		return ballot.Count(known)
	}
	return ballot.Vote(ctx, voter)
}

func (s *posed) roles() []Role {
	roles := make([]Role, s.data.Rows)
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
func (s *posed) evidence(r learn.Result, ours *model.Model, shares []float64) (e certify.Evidence, err error) {
	e = s.Terms
	e.Variances = certify.NewSample("", s.Book, s.Fitted, shares).GainVariances(0.001)
	// A cautious trainer's own figures are not in the units of the payoffs.
	inPayoffs := e.Guard == nil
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
func (s *posed) testForest(ctx context.Context, section *ensemble.Comparison, ours *model.Model) (*ensemble.Comparison, error) {
	if section == nil || ours.Trees == nil {
		return section, nil
	}
	all := append(slices.Clone(section.Optimised), section.Equal)
	for i, w := range all {
		weighted := &model.Model{Encoder: ours.Encoder, Form: form.Form{TreeVote: form.NewTreeVote(ours.Trees, w.Weights)}}
		shares, err := s.vote(ctx, s.held, weighted, nil)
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
	s := Scores{Rows: len(rows)}
	for j, i := range rows {
		row, first := book.Rows[i], book.First[i]
		s.Vote.add(row, first, indicator(majority(shares[j])))
		s.Gibbs.add(row, first, shares[j])
		s.Always[0].add(row, first, 1)
		s.Always[1].add(row, first, 0)
	}
	for _, score := range []*Score{&s.Vote, &s.Gibbs, &s.Always[0], &s.Always[1]} {
		score.divide(len(rows))
	}
	return s
}

// add counts a row on which the first action is taken with that probability.
func (s *Score) add(row payoff.Row, first bool, share float64) {
	s.Payoff += row.Earns(share, first)
	s.Regret += row.Expected(share, first)
	s.ActionRate += share
}

func (s *Score) divide(rows int) {
	n := float64(rows)
	s.Payoff, s.Regret, s.ActionRate = s.Payoff/n, s.Regret/n, s.ActionRate/n
}

func indicator(is bool) float64 {
	if is {
		return 1
	}
	return 0
}
