package pbnb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

const (
	unpreparedCaveat = "The prior and the encoding were learnt from the rows that are certified. " +
		"Set some rows aside for them with Preparation."
	repeatedCaveat = "The rule was fitted to repeated units, which new rows may share. " +
		"Fit it with those as Clusters, or to one row for each unit."
)

// setup is a table and a learner's settings, checked against each other and made
// into a problem. Nothing changes it.
type setup struct {
	problem.Task
	problem *problem.Problem

	settings common
	table    *table.Table
	data     Data
	warnings []string
	record   rule.Record // All that is known of the rule before it is trained.
}

// setUp is the first step of a fit: table + utility → rewards → plan → problem.
func (c common) setUp(ctx context.Context, name string, t *table.Table) (*setup, error) {
	task, err := c.read(t)
	if err != nil {
		return nil, err
	}
	s := &setup{settings: c, table: t}
	var p setting.Mistakes
	s.data, err = describeData(t, task)
	p.Add(err)
	ceiling, err := task.Rewards.Ceiling(t)
	p.Add(err)
	for _, column := range task.Predictors.Columns() {
		p.Add(encode.CheckNumbers(column)) // Here the rows still have the user's numbers.
	}
	if p != nil {
		return nil, p.Err()
	}
	s.data.MaxRegret = ceiling.Value

	task.Plan, err = c.holdout.scheme.Plan(task.Rewards.Design, t.Len(), c.preparation.Value, c.seed)
	if err != nil {
		return nil, err
	}
	task.Conditions = s.checkConditions(task, ceiling)
	if s.Task, err = problem.Pilot(ctx, task); err != nil {
		return nil, err
	}
	s.noteOrigin(name)
	if s.problem, err = problem.New(s.Task); err != nil {
		return nil, err
	}
	return s, ctx.Err()
}

// read returns a task that has its rewards, its predictors and its first policy.
func (c common) read(t *table.Table) (task problem.Task, err error) {
	if t == nil {
		return task, rule.ErrNoTable
	}
	if t.Len() == 0 {
		return task, errors.New("the table has no rows: check the file, and any filter")
	}
	spec, err := c.utility.spec()
	if err != nil {
		return task, err
	}
	spec.Edition = formula.Stated // Payoffs taken from an old rule are checked like any others.
	if _, gap, _ := certify.FirstGap(t, spec); gap >= 0 {
		return task, fmt.Errorf("row %d has no outcome yet: leave out all the rows of its time or later, "+
			"with the table's Filter or with --filter on %q, "+
			"since keeping the outcomes that came early would mislead", gap+1, t.Sampling().Time)
	}
	task = problem.Task{Policy: rule.NewPolicy(spec, c.blind), Unprepared: cmp.Or(c.unprepared, unpreparedCaveat)}

	var p setting.Mistakes
	task.Rewards, err = spec.Read(t)
	if err == nil && !task.Policy.Blind {
		err = task.Rewards.Unknown
	}
	p.Add(err)
	columns, err := problem.Predictors(t, task.Rewards.Spec, c.predictors, c.exclude)
	p.Add(err)
	if p != nil {
		return task, p.Err()
	}
	if c.constant {
		columns = nil
	}
	task.Predictors, err = t.Select(columns...)
	return task, err
}

// describeData refuses a table that leaves nothing to learn.
func describeData(t *table.Table, task problem.Task) (Data, error) {
	data := Data{Rows: t.Len()}
	for _, c := range t.Columns() {
		data.Columns = append(data.Columns, Column{Name: c.Name(), Kind: c.Kind(), Missing: c.Missing()})
	}
	var errOutcomes, errChoice error
	data.Positives, errOutcomes = task.Rewards.Spec.Positives(task.Rewards.First)
	data.NoChoice, errChoice = task.Rewards.NoChoice(task.Policy.Blind)
	return data, errors.Join(errOutcomes, errChoice)
}

// checkConditions returns those of the fit's certificates. It notes the ones that fail as
// warnings, and in the record if they fail for the rule on any rows.
func (s *setup) checkConditions(task problem.Task, ceiling payoff.Ceiling) certify.Conditions {
	t, rewards := s.table, task.Rewards
	inPayoffs, _ := rewards.Spec.Columns() // They have just been evaluated.
	realised, leaks := certify.Leaks(t, rewards, task.Plan.Fitted, task.Predictors.Names(), inPayoffs)
	if task.Policy.Blind && (realised != nil || rewards.Unknown != nil) {
		realised, s.data.NoChoice = nil, 0 // Only what happened is known, and needed.
	}
	copies, repeated := certify.Dependence(t, rewards.Spec.Column)
	ordered := s.settings.holdout.scheme.Caveats(t.Sampling())
	if ordered != nil {
		repeated = nil
	}
	lasting := slices.Concat(ordered, realised, leaks)

	s.warnings = slices.Concat(t.Warnings(), ceiling.Warnings, ceiling.Copied, realised, copies, repeated)
	s.record.Caveats, s.record.CeilingCaveats = lasting, ceiling.Copied
	if repeated != nil {
		s.record.Caveats = setting.Appended(lasting, repeatedCaveat)
	}
	return certify.Conditions{
		Confidence:     s.settings.confidence.Or(defaultConfidence),
		Seed:           s.settings.seed,
		Caveats:        slices.Concat(lasting, rewards.Caveats, copies, repeated),
		MaxRegret:      ceiling.Value,
		CeilingCaveats: slices.Concat(ceiling.Caveats, ceiling.Copied),
	}
}

// noteOrigin records what the rule is for, and what it is made from.
func (s *setup) noteOrigin(learner string) {
	r := &s.record
	r.Payoffs, r.Policy, r.Sampling = s.Rewards.Spec, s.Policy, s.table.Sampling()
	r.Provenance = learn.Provenance{
		Learner: learner, Settings: s.settings.settings(s.Task, r.Sampling), Seed: s.settings.seed,
		Fingerprint: s.table.Fingerprint(), Version: Version(), Arithmetic: arith.Edition,
	}
	if times := s.Rewards.Design.Times; times != nil {
		r.Until = new(slices.Max(sampling.Pick(times, s.Plan.Fitted)))
	}
}
