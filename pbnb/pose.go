package pbnb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/decide"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/saved"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

const unpreparedCaveat = "The prior and the encoding were learnt from the rows that are certified. Set some rows aside for them with Preparation."

// posed is a table and a learner's settings, checked against each other and made
// into a problem. Nothing changes it.
type posed struct {
	problem.Statement
	problem *problem.Problem
	held    []int

	settings   common
	provenance saved.Provenance
	table      *table.Table
	data       Data
	warnings   []string
	lasting    []string // The caveats that hold for the rule on any rows.
	copied     []string // The one that holds on any rows, under this MaxRegret.
}

// pose is the first step of a fit. It sets the holdout aside.
func (c common) pose(ctx context.Context, name string, t *table.Table) (*posed, error) {
	if t == nil {
		return nil, decide.ErrNoTable
	}
	if t.Len() == 0 {
		return nil, errors.New("the table has no rows: check the file, and any filter")
	}
	spec, err := c.utility.spec()
	if err != nil {
		return nil, err
	}
	spec.Edition = formula.Stated // Payoffs taken from an old rule are checked like any others.
	c.blind = c.blind || spec.IsTrial()
	if _, gap, _ := decide.FirstGap(t, spec); gap >= 0 {
		return nil, fmt.Errorf("row %d has no outcome yet: leave out all the rows of its time or later, with the table's Filter or with --filter on %q, since keeping the outcomes that came early would mislead", gap+1, t.Sampling().Time)
	}
	var p setting.Mistakes
	book, err := spec.Read(t)
	if err == nil && !c.blind {
		err = book.Unknown
	}
	p.Add(err)
	columns, err := problem.Predictors(t, book.Spec, c.predictors, c.exclude, c.holdout.scheme.Column)
	if c.constant {
		columns = nil
	}
	p.Add(err)
	if p != nil {
		return nil, p.Err()
	}

	data := Data{Rows: t.Len()}
	for _, c := range t.Columns() {
		data.Columns = append(data.Columns, Column{Name: c.Name(), Kind: c.Kind(), Missing: c.Missing()})
	}
	data.Positives, err = book.Spec.Positives(book.First)
	p.Add(err)
	data.NoChoice, err = book.NoChoice(c.blind)
	p.Add(err)
	ceiling, err := book.Ceiling(t)
	p.Add(err)
	units, err := c.holdout.scheme.Units(t)
	p.Add(err)
	predictors, err := t.Select(columns...)
	p.Add(err)
	for _, column := range predictors.Columns() {
		p.Add(encode.CheckNumbers(column)) // Here the rows still have the user's numbers.
	}
	if p != nil {
		return nil, p.Err()
	}

	fitted, held := c.holdout.scheme.Holdout(units, c.seed, book.Design.First)
	if c.holdout.scheme.Kind != sampling.None {
		p.Check(len(fitted) > 0 && len(held) > 0, "%s: under %s that leaves no rows to fit, or none to hold out: use more rows", c.holdout, t.Sampling())
		p.Add(cmp.Or(book.Design.Rows(fitted).Usable("fitted rows"), book.Design.Rows(held).Usable("held-out rows")))
	}
	if p != nil {
		return nil, p.Err()
	}
	inPayoffs, _ := book.Spec.Columns() // They have just been evaluated.
	realised, leaks := certify.Leaks(t, book, fitted, columns, inPayoffs)
	if c.blind && (realised != nil || book.Unknown != nil) {
		realised, data.NoChoice = nil, 0 // Only what happened is known, and needed.
	}
	copies, repeated := certify.Dependence(t, book.Spec.Column)
	var ordered []string
	if !c.holdout.scheme.Declared(t) {
		ordered, repeated = []string{saved.OrderCaveat(c.holdout.String())}, nil
	}
	data.MaxRegret = ceiling.Value
	s := &posed{
		settings: c, table: t, data: data, held: held, copied: ceiling.Copied, lasting: slices.Concat(ordered, realised, leaks),
		warnings:   slices.Concat(t.Warnings(), ceiling.Warnings, ceiling.Copied, realised, copies, repeated),
		provenance: saved.Provenance{Learner: name, Settings: c.settings(columns, t.Sampling()), Seed: c.seed, Fingerprint: t.Fingerprint(), Version: Version(), Arithmetic: arith.Edition},
	}
	s.Statement = problem.Statement{
		Predictors: predictors, Book: book, Units: units, Fitted: fitted, Blind: c.blind,
		Preparation: c.preparation.Value, Unprepared: cmp.Or(c.unprepared, unpreparedCaveat),
		Terms: certify.Evidence{
			Learner: name, Spec: book.Spec, Confidence: c.confidence.Or(defaultConfidence), Seed: c.seed, Overruled: !c.blind,
			Rationed: spec.Budget > 0, Unproved: unproved(book),
			MaxRegret: ceiling.Value, Ceiling: slices.Concat(ceiling.Caveats, ceiling.Copied), Caveats: slices.Concat(s.lasting, book.Caveats, copies, repeated),
		},
	}
	if repeated != nil {
		s.lasting = append(s.lasting, "The rule was fitted to repeated units, which new rows may share. Fit it with those as Clusters, or to one row for each unit.")
	}
	if s.problem, err = problem.New(s.Statement); err != nil {
		return nil, err
	}
	// A trial's scores and a cautious rule's guard come from a pilot fit to that problem.
	switch stay, cautious := book.Spec.Stay(); {
	case spec.IsTrial():
		s.Book, err = s.problem.Rescored(ctx)
	case cautious:
		if s.Terms.Guard, err = s.problem.Guard(ctx, stay, s.heldRows()); err == nil {
			s.provenance.Settings = append(s.provenance.Settings, learn.Setting{Name: "most at risk on a row", Value: setting.Amount(s.Terms.Guard.Floor)})
		}
	default:
		return s, ctx.Err()
	}
	if err == nil {
		s.problem, err = problem.New(s.Statement)
	}
	return s, err
}

// unproved names the settings, if any, that PAC-Bayesian bounds do not cover.
func unproved(book payoff.Book) string {
	var settings []string
	if !book.Design.Plain() {
		settings = append(settings, book.Design.Stated.String())
	}
	if book.Spec.Budget > 0 {
		settings = append(settings, "a Budget")
	}
	return strings.Join(settings, " and ")
}

// heldRows returns the number of held-out rows, as far as the rule may know it. The
// sizes of held-out clusters are data.
func (s *posed) heldRows() float64 {
	clusters := func(rows []int) float64 {
		return float64(len(s.Book.Design.Rows(rows).Sizes(len(rows))))
	}
	return clusters(s.held) * float64(len(s.Fitted)) / clusters(s.Fitted)
}
