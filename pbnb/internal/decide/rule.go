// Package decide gets decisions on a table, from a rule or from another tool's column,
// and finds out which of its rows are new to them.
package decide

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/explain"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/saved"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Errors for a value that a failed call left nil.
var (
	ErrNoRule  = errors.New("there is no rule here: get one from a learner's Fit or from Load, and check the error")
	ErrNoTable = errors.New("there is no table: read one with table.Read, and check the error")
)

// Rule is a record with the voter that decides for it.
type Rule struct {
	saved.Record
	Voter learn.Voter
	// History points to the table that was given to Fit, so that Certify can
	// notice its rows. It is never saved.
	History    []certify.History
	UnitColumn string // That of its holdout's groups or times.

	columns []string // What Columns returns, if it has been worked out.
}

// New returns the rule whose voter is the record's form.
func New(r saved.Record) Rule {
	return Rule{Record: r, columns: r.Reads(), Voter: rule.Prepared{Encoder: &r.Encoder, Voter: sync.OnceValue(r.Form.Voter)}}
}

// Stored returns the rule's record, which is empty for a nil rule.
func (r *Rule) Stored() *saved.Record {
	if r == nil {
		return &saved.Record{}
	}
	return &r.Record
}

// Columns lists every column that the rule's decisions read.
func (r *Rule) Columns() []string {
	if r != nil && r.columns != nil {
		return slices.Clone(r.columns)
	}
	return r.Stored().Reads()
}

// Majority reports whether a share carries the vote. A tie does not.
func Majority(share float64) bool { return share > 0.5 }

// Shares returns the vote share of every row.
func (r *Rule) Shares(ctx context.Context, t *table.Table) ([]float64, error) {
	if r == nil {
		return nil, ErrNoRule
	}
	t, err := r.Prepare(t)
	if err != nil {
		return nil, err
	}
	var payoffs []payoff.Row
	if !r.Blind {
		if payoffs, err = r.Payoffs.Evaluate(t); err != nil {
			_, unbound := r.Encoder.Bind(t) // A missing predictor is reported before a missing payoff.
			return nil, cmp.Or(unbound, err)
		}
	}
	return r.Vote(ctx, problem.NewBallot(t, t.Len(), r.Guard.Apply(payoffs)))
}

// Vote returns the shares of a ballot. Under a budget they are 0 or 1.
func (r *Rule) Vote(ctx context.Context, b problem.Ballot) ([]float64, error) {
	if r.Threshold == nil {
		return b.Vote(ctx, r.Voter)
	}
	priorities, err := b.Priorities(ctx, r.Forecaster())
	return Above(priorities, *r.Threshold), err
}

// Above returns 1 for each priority over the threshold, and else 0.
func Above(priorities []float64, threshold float64) []float64 {
	shares := make([]float64, len(priorities))
	for i, p := range priorities {
		shares[i] = arith.Indicator(p > threshold)
	}
	return shares
}

// Explained returns the rule as package explain knows it.
func (r *Rule) Explained() explain.Rule {
	rule := explain.Rule{Vote: r.Vote, Terms: r.Terms()}
	switch _, foreign := r.Voter.(Foreign); {
	case !foreign:
		rule.Scorer = explain.Of(&r.Encoder, r.Form, r.HasForecasts())
	case r.Forecaster() != nil:
		rule.Scorer = explain.Opaque(r.Forecaster(), explain.Probability)
	default:
		rule.Scorer = explain.Opaque(r.Voter, explain.VoteShare)
	}
	if r.Blind && rule.Scale != explain.VoteShare { // Its odds are weighted by the stakes.
		rule.Scale = explain.Margin
	}
	return rule
}

// Terms returns what stands between the rule's score and its decision.
func (r *Rule) Terms() explain.Terms {
	return explain.Terms{Spec: r.Payoffs, Blind: r.Blind, Guard: r.Guard, Threshold: r.Threshold}
}
