package pbnb

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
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
	provenance Provenance
	table      *table.Table
	data       Data
	warnings   []string
	lasting    []string // The caveats that hold for the rule on any rows.
	copied     []string // The one that holds on any rows, under this MaxRegret.
}

// pose is the first step of a fit. It sets the holdout aside.
func (c common) pose(ctx context.Context, name string, t *table.Table) (*posed, error) {
	if t == nil {
		return nil, errNoTable
	}
	if t.Len() == 0 {
		return nil, errors.New("the table has no rows: check the file, and any filter")
	}
	spec, err := c.utility.spec()
	if err != nil {
		return nil, err
	}
	spec.Edition = formula.Stated // Payoffs taken from an old rule are checked like any others.
	var p setting.Mistakes
	book, err := spec.Read(t)
	if err == nil && !c.blind {
		err = book.Unknown
	}
	p.Add(err)
	columns, err := c.choosePredictors(t, book.Spec.Column)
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

	fitted, held := c.holdout.scheme.Holdout(units, c.seed)
	inPayoffs, _ := book.Spec.Columns() // They have just been evaluated.
	realised, leaks := certify.Leaks(t, book, fitted, columns, inPayoffs)
	if c.blind && (realised != nil || book.Unknown != nil) {
		realised, data.NoChoice = nil, 0 // Only what happened is known, and needed.
	}
	copies, repeated := certify.Dependence(t, book.Spec.Column)
	var ordered []string
	if !c.holdout.scheme.Kind.Independent() {
		ordered, repeated = []string{orderCaveat(c.holdout.String())}, nil
	}
	data.MaxRegret = ceiling.Value
	s := &posed{
		settings: c, table: t, data: data, held: held, copied: ceiling.Copied, lasting: slices.Concat(ordered, realised, leaks),
		warnings:   slices.Concat(t.Warnings(), ceiling.Warnings, ceiling.Copied, realised, copies, repeated),
		provenance: Provenance{Learner: name, Settings: c.settings(columns), Seed: c.seed, Fingerprint: t.Fingerprint(), Version: Version()},
	}
	s.Statement = problem.Statement{
		Predictors: predictors, Book: book, Units: units, Fitted: fitted, Blind: c.blind,
		Preparation: c.preparation.Value, Unprepared: cmp.Or(c.unprepared, unpreparedCaveat),
		Terms: certify.Evidence{
			Learner: name, Spec: book.Spec, Confidence: c.confidence.Or(defaultConfidence), Seed: c.seed, Overruled: !c.blind,
			MaxRegret: ceiling.Value, Ceiling: slices.Concat(ceiling.Caveats, ceiling.Copied), Caveats: slices.Concat(s.lasting, copies, repeated),
		},
	}
	if repeated != nil {
		s.lasting = append(s.lasting, "The rule was fitted to repeated units, which new rows may share. Fit it to one row for each unit.")
	}
	stay, cautious := book.Spec.Stay()
	if s.problem, err = problem.New(s.Statement); err != nil || !cautious {
		return s, cmp.Or(err, ctx.Err())
	}
	if s.Terms.Guard, err = s.problem.Guard(ctx, stay, len(held)); err != nil {
		return nil, err
	}
	s.provenance.Settings = append(s.provenance.Settings, Setting{Name: "most at risk on a row", Value: amount(s.Terms.Guard.Floor)})
	s.problem, err = problem.New(s.Statement)
	return s, err
}

func orderCaveat(split string) string {
	return split + " declares that the rows are ordered or grouped, and certificates assume independent, identically distributed rows. If they are, split with Random."
}
