package pbnb

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/store"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// Refit describes one fit of a [Backtest]. Its times are spelt as in the table, and each range
// includes both ends.
type Refit struct {
	Rows                  int      // How many it was handed.
	KnownFrom, KnownUntil string   // Their times.
	From, Until           string   // The times that it decided.
	Warnings              []string // Those of the last refit are among the backtest's too.
}

// TimedDecision is what a [Backtest] did with one row.
type TimedDecision struct {
	Decision
	Row   int    // In the table, counted from 0.
	Time  string // As the table spells it.
	Refit int    // The place among the Refits of the one that decided.
	// Scored is false from the first time that lacks an outcome. Otherwise Payoff is what the
	// decision earned, as [Scores] counts it.
	Scored bool
	Payoff float64
}

// refitted is all that a backtest keeps of one fit, since hundreds of whole ones would fill the
// memory. It is cached as JSON.
type refitted struct {
	Rows int // How many it was handed.
	// Votes is about the scored rows of its stretch, in the actions of the backtest's payoffs.
	Votes rule.Votes
	// Decisions has one for each of those, and then for the waiting rows, if it could decide them.
	Decisions []Decision
	Failures  []string // Why it could not.

	Policy      rule.Policy // As far as it counts under those payoffs.
	Declared    float64     // Its own MaxRegret.
	Limited     bool        // Whether it may leave cases undecided.
	Constrained bool
	Turns       string

	Columns, InPayoffs []string // What its decisions read, and which of those through the payoffs.
	Notes, Warnings    []string
	Provenance         learn.Provenance
}

// replay makes every refit in turn, or takes them all from the cache.
func (b BacktestBuilder) replay(ctx context.Context, line timeline, stretches []stretch, o job.Options) ([]refitted, error) {
	var entry store.CacheEntry
	if _, ours := settingsOf(b.learner); ours && o.CacheDir != "" && fmt.Sprintf("%#v", b.learner) != "" {
		entry = store.CacheAt(o.CacheDir, "backtest", b.learner, b.judge.utility, stretches,
			line.table.Fingerprint(), line.table.Warnings(), Version())
	}
	var record []refitted
	if entry.Get(&record) && len(record) == len(stretches) {
		return record, nil
	}
	record = make([]refitted, len(stretches))
	ends := progressOf(stretches)
	for k, s := range stretches {
		stage := fmt.Sprintf("refit %d of %d", k+1, len(stretches))
		o.Report(stage, ends[k])
		part := job.Options{Progress: func(p job.Progress) { o.Report(stage, p.Fraction) }}.Part(ends[k], ends[k+1])
		var err error
		record[k], err = refit(ctx, b.learner, line, s, part)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, refitError(line, s, k, err)
		}
	}
	entry.Put(&record)
	return record, nil
}

// progressOf returns the share of the work that is done before each refit, and after the last.
// A refit is taken to cost in proportion to its periods.
func progressOf(stretches []stretch) []float64 {
	ends := make([]float64, len(stretches)+1)
	for k, s := range stretches {
		ends[k+1] = ends[k] + float64(s.learnTo-s.learnFrom)
	}
	for k := range ends {
		ends[k] /= ends[len(stretches)]
	}
	return ends
}

func refitError(line timeline, s stretch, k int, err error) error {
	err = fmt.Errorf("Backtest: refit %d, for time %s, on the %s from %s to %s (rows are numbered afresh): %w",
		k+1, line.spelt(s.from), counted(len(line.rows(s.learnFrom, s.learnTo)), "row"),
		line.spelt(s.learnFrom), line.spelt(s.learnTo-1), err)
	if k == 0 {
		return fmt.Errorf("%w\nIf those rows are too few, start later with From or pbnb backtest --from", err)
	}
	return err
}

// refit fits the learner to a table that holds the known rows and no others, so that nothing
// in the rule can come from later ones. It then decides the stretch.
func refit(ctx context.Context, l Learner, line timeline, s stretch, o job.Options) (r refitted, err error) {
	known, _ := line.table.Rows(sampling.Sorted(line.rows(s.learnFrom, s.learnTo))) // They are its own.
	fit, err := l.Fit(setting.Tested(ctx), known, o)
	if err != nil {
		return r, err
	}
	own, spec := fit.rule().inner(), line.rewards.Spec
	if own == nil {
		return r, rule.ErrNoRule
	}
	// The horizon and the gaps are those of the scored outcome. Another may come later.
	if !slices.EqualFunc(own.Payoffs.Afterwards(), spec.Afterwards(), strings.EqualFold) {
		return r, fmt.Errorf("it learns from the outcome %s, and is scored on %s: give both the same",
			setting.List(own.Payoffs.Afterwards()), setting.List(spec.Afterwards()))
	}
	if later := own.Sampling.Horizon; later > line.horizon {
		return r, fmt.Errorf("what it learns from is known only after %d periods, and the backtest's horizon is %d: "+
			"state a Horizon of %[1]d, with the table's Sampled", later, line.horizon)
	}
	r = refitted{
		Policy: fit.source().Policy(spec), Declared: own.Payoffs.MaxRegret, Limited: own.Policy.Ceilings != nil,
		Turns: certify.Turns(own.Policy, own.Payoffs), Columns: own.Columns(), InPayoffs: own.Policy.Columns(own.Payoffs),
		Constrained: own.Payoffs.Constraints != nil,
		Rows:        known.Len(), Notes: fit.Notes, Warnings: fit.Warnings, Provenance: own.Provenance,
	}
	waitingFrom := min(max(line.complete, s.from), s.to)
	if waitingFrom > s.from {
		if r.Votes, r.Decisions, err = decideRows(ctx, fit.Rule, line, line.rows(s.from, waitingFrom)); err != nil {
			return r, fmt.Errorf("deciding the rows up to %s: %w", line.spelt(waitingFrom-1), err)
		}
		if r.Votes, err = r.Votes.As(own.Payoffs, spec, true); err != nil {
			return r, err
		}
	}
	if waitingFrom < s.to {
		_, waiting, err := decideRows(ctx, fit.Rule, line, line.rows(waitingFrom, s.to))
		r.Decisions = append(r.Decisions, waiting...)
		if err != nil { // They may lack a stake too, and the record does not need them.
			r.Failures = []string{fmt.Sprintf("The rows of times %s to %s could not be decided (rows are numbered afresh): %v",
				line.spelt(waitingFrom), line.spelt(s.to-1), err)}
		}
	}
	return r, nil
}

// decideRows applies a refit to some rows of its timeline.
func decideRows(ctx context.Context, r *Rule, line timeline, rows []int) (rule.Votes, []Decision, error) {
	cases, _ := line.table.Rows(rows) // They are its own.
	// They were made with the known rows. So a level that is new in all of them is no misspelling,
	// and a lag of a period that was skipped is a missing value.
	cases, _ = cases.AsFinished(cases.Names()...)
	votes, err := r.core.Votes(ctx, cases)
	if err != nil {
		return votes, nil, err
	}
	decisions, err := r.decided(cases, votes)
	return votes, decisions, err
}

// joinedVotes returns those of every refit, one after another.
func joinedVotes(record []refitted) rule.Votes {
	all := rule.Votes{Choices: make(payoff.Acts, len(record[0].Votes.Choices))}
	for _, r := range record {
		all.Shares, all.Drawn = append(all.Shares, r.Votes.Shares...), all.Drawn || r.Votes.Drawn
		for action, chances := range r.Votes.Choices {
			all.Choices[action] = append(all.Choices[action], chances...)
		}
		for j := range r.Votes.Shares {
			all.Undecided = append(all.Undecided, !r.Votes.Decided(j))
		}
	}
	return all
}

// describeRecord lists the refits and their decisions. The rewards and the acts are those of
// the scored rows, which come first.
func describeRecord(
	line timeline, stretches []stretch, record []refitted, rewards payoff.Rewards, acts payoff.Acts,
) (refits []Refit, decisions []TimedDecision) {
	for k, s := range stretches {
		refits = append(refits, Refit{
			Rows: record[k].Rows, KnownFrom: line.spelt(s.learnFrom), KnownUntil: line.spelt(s.learnTo - 1),
			From: line.spelt(s.from), Until: line.spelt(s.to - 1), Warnings: record[k].Warnings,
		})
		rows := line.rows(s.from, s.to)
		for j, decision := range record[k].Decisions {
			d := TimedDecision{Decision: decision, Row: rows[j], Time: line.time.Text(rows[j]), Refit: k}
			if place := len(decisions); place < rewards.Len() {
				d.Scored, d.Payoff = true, rewards.Earns(place, acts)
			}
			decisions = append(decisions, d)
		}
	}
	return refits, decisions
}

// warningsOfRecord returns those of the table, of rows that could not be decided, and of the last refit.
// The early refits have few rows, and often doubt what the later ones do not.
func warningsOfRecord(line timeline, record []refitted) []string {
	warnings := setting.Union(line.table.Warnings(), line.warnings, line.rewards.Caveats)
	for _, r := range record {
		warnings = append(warnings, r.Failures...)
	}
	for _, w := range record[len(record)-1].Warnings {
		if !slices.Contains(warnings, w) {
			warnings = append(warnings, "In the last refit: "+w)
		}
	}
	return warnings
}

// schedule says in a line what a backtest decided, and is empty for any other certification.
func (c *Certification) schedule() string {
	if len(c.Refits) == 0 || c.Scores.Rows > len(c.Decisions) {
		return ""
	}
	return fmt.Sprintf("Backtest of %s: %s, scored on %s from time %s to %s.\n", c.provenance.Learner,
		counted(len(c.Refits), "refit"), counted(c.Scores.Rows, "row"), c.Refits[0].From, c.Decisions[c.Scores.Rows-1].Time)
}
