// Package rule decides, and reads and writes a rule's file. It knows nothing of how a
// rule is trained, certified or explained.
//
// A [Rule] is a [Score] and then a [Policy]:
//
//	table → recipe → predictors → score → policy → decisions
//	               ↘ payoffs ───────────↗
//
// The score says how far a case speaks for the first action. The policy sets that against
// the case's payoffs, with any caution or constraint.
package rule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Errors for a value that a failed call left nil.
var (
	ErrNoRule  = errors.New("there is no rule here: get one from a learner's Fit or from Load, and check the error")
	ErrNoTable = errors.New("there is no table: read one with table.Read, and check the error")
)

// Undecided stands for the action of a case that gets none.
const Undecided = "undecided"

// Rule is a record with the score that decides for it.
type Rule struct {
	Record
	Score Score
	// Custom is true if the score is a user's Go code. The record's model then only lists
	// the predictors.
	Custom bool

	columns []string
}

// New returns the rule whose score is the record's model.
func New(r Record) *Rule {
	model := r.Model
	return &Rule{Record: r, Score: model.score(), columns: r.reads()}
}

// Trained returns the rule whose score is a trainer's voter, which learnt from some rows
// of the predictors. The record gives all else.
func Trained(r Record, voter learn.Voter, predictors *table.Table, rows []int) (*Rule, error) {
	if m, ok := voter.(*Model); ok {
		if err := m.Form.Check(m.Encoder.Width()); err != nil {
			return nil, fmt.Errorf("the fit broke down numerically, "+
				"so look for extreme values in the predictors or the settings: %w", err)
		}
		r.Model = *m
		return New(r), nil
	}
	var reads encode.Encoder
	for _, name := range predictors.Names() {
		e, err := encode.Learn(predictors, []string{name}, rows, encode.Options{})
		if err != nil {
			return nil, err
		}
		reads.Sources = append(reads.Sources, e.Sources...)
	}
	r.Model = Model{Encoder: reads}
	return &Rule{Record: r, Score: customScore(&reads, voter), Custom: true, columns: r.reads()}, nil
}

// Stored returns the rule's record, which is empty for a nil rule.
func (r *Rule) Stored() *Record {
	if r == nil {
		return &Record{}
	}
	return &r.Record
}

// Columns lists every column that the rule's decisions read.
func (r *Rule) Columns() []string {
	if r == nil {
		return nil
	}
	return slices.Clone(r.columns)
}

// Needs lists the columns that deciding takes: those, and the key by which ties are drawn.
func (r *Rule) Needs() []string {
	if key := r.Stored().key(); key != "" && !setting.Among(r.columns, key) {
		return append(r.Columns(), key)
	}
	return r.Columns()
}

// key names the column by which ties are drawn, if the rule has any use for one.
func (r *Record) key() string {
	if r.Policy.Band == 0 {
		return ""
	}
	return r.Payoffs.DrawBy
}

// Predictors lists the columns that the score reads.
func (r *Record) Predictors() []string {
	var names []string
	for _, source := range r.Encoder.Sources {
		names = append(names, source.Name)
	}
	return names
}

func (r *Record) reads() []string { return r.Policy.Reads(r.Payoffs, r.Predictors()) }

// Cases returns a table's rows as the rule's policy sees them.
func (r *Rule) Cases(t *table.Table) (Cases, error) {
	if r == nil {
		return Cases{}, ErrNoRule
	}
	t, err := r.Prepare(t)
	if err != nil {
		return Cases{}, err
	}
	facts, err := r.Policy.Facts(r.Payoffs, t)
	if err != nil {
		_, unbound := r.Encoder.Bind(t) // A missing predictor is reported before a missing payoff.
		return Cases{}, cmp.Or(unbound, err)
	}
	return r.Policy.Cases(t, facts, t.Len()), nil
}

// Votes returns what the rule makes of every row.
func (r *Rule) Votes(ctx context.Context, t *table.Table) (Votes, error) {
	cases, err := r.Cases(t)
	if err != nil {
		return Votes{}, err
	}
	votes, err := r.Policy.Votes(ctx, r.Score, cases)
	if err != nil {
		return Votes{}, err
	}
	return r.Withhold(votes, cases.Predictors), nil
}

// Keys returns the column of a table by which ties are drawn, or nil if the rule reads none.
func (r *Rule) Keys(t *table.Table) (*table.Column, error) {
	key := r.key()
	if key == "" {
		return nil, nil
	}
	t, err := r.Prepare(t, key)
	if err != nil {
		return nil, err
	}
	return t.Column(key)
}
