package pbnb

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

const unpreparedCaveat = "The prior and the encoding were learnt from the rows that are certified. Set some rows aside for them with Preparation."

// posed is a table and a learner's settings, checked against each other and made
// into a problem. Nothing changes it.
type posed struct {
	problem.Statement
	problem learn.Problem
	held    []int

	settings   common
	provenance Provenance
	table      *table.Table
	data       Data
	warnings   []string
	lasting    []string // The caveats that hold for the rule on any rows.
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
	var p setting.Mistakes
	book, err := spec.Read(t)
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
	data.NoChoice, err = book.Spec.NoChoice(book.Rows)
	p.Add(err)
	ceiling, err := book.Spec.Ceiling(book.Rows, book.First)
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

	data.MaxRegret = ceiling.Value
	s := &posed{
		settings: c, table: t, data: data, warnings: slices.Concat(t.Warnings(), ceiling.Warnings),
		provenance: Provenance{Learner: name, Settings: c.settings(columns), Seed: c.seed, Fingerprint: t.Fingerprint(), Version: Version()},
	}
	if !c.holdout.scheme.Kind.Independent() {
		s.lasting = []string{orderCaveat(c.holdout.String())}
	}
	s.Statement = problem.Statement{
		Predictors: predictors, Book: book, Units: units, Blind: c.blind, Seed: c.seed,
		Preparation: c.preparation.Value, Unprepared: cmp.Or(c.unprepared, unpreparedCaveat),
		MaxRegret: ceiling.Value, Confidence: c.confidence.Or(defaultConfidence), Caveats: slices.Concat(ceiling.Caveats, s.lasting),
	}
	s.Fitted, s.held = c.holdout.scheme.Holdout(units, c.seed)
	s.problem, err = problem.New(s.Statement)
	return s, cmp.Or(err, ctx.Err())
}

func orderCaveat(split string) string {
	return split + " declares that the rows are ordered or grouped, and certificates assume independent, identically distributed rows. If they are, split with Random."
}
