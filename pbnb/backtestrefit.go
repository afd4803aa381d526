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
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Refit describes one fit of a [Backtest]. Its times are spelt as in the table, and each range
// includes both ends.
type Refit struct {
	Rows                  int      // How many it was handed.
	KnownFrom, KnownUntil string   // Their times.
	From, Until           string   // The times that it decided.
	At                    float64  // The first of those as a number, as in a [Look].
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
	Provenance         learn.Provenance
	// The cache leaves out the table's own warnings, which count rows of every time.
	Notes, Warnings []string
}

// refitTables holds the rows that a refit learns from, and those that it decides. Either of the last
// two is nil if it would be empty.
type refitTables struct{ known, scored, waiting *table.Table }

func (line timeline) tablesOf(s stretch) refitTables {
	waitingFrom := line.waitingFrom(s)
	tables := refitTables{known: line.known(s.learnFrom, s.learnTo)}
	if s.from < waitingFrom {
		tables.scored, _ = line.table.Rows(line.rows(s.from, waitingFrom)) // They are its own.
	}
	if waitingFrom < s.to {
		tables.waiting, _ = line.table.Rows(line.rows(waitingFrom, s.to)) // So are these.
	}
	return tables
}

// waitingFrom returns the first period of a stretch that is not scored, or else its end.
func (line timeline) waitingFrom(s stretch) int { return min(max(line.complete, s.from), s.to) }

// known returns a table of some periods, with its rows in their own order.
func (line timeline) known(from, to int) *table.Table {
	known, _ := line.table.Rows(sampling.Sorted(line.rows(from, to))) // They are its own.
	return known
}

// refit fits the learner to a table that holds the known rows and no others, so that nothing
// in the rule can come from later ones. It then decides the stretch.
func (b BacktestBuilder) refit(ctx context.Context, line timeline, s stretch, tables refitTables, o job.Options) (r refitted, err error) {
	fit, err := b.learner.Fit(setting.Tested(ctx), tables.known, o)
	if err != nil {
		return r, b.advised(ctx, line, err)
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
		Rows:        tables.known.Len(), Notes: fit.Notes, Provenance: own.Provenance,
	}
	r.Warnings = slices.DeleteFunc(slices.Clone(fit.Warnings), func(w string) bool { return slices.Contains(tables.known.Warnings(), w) })
	if tables, err = line.withOwnLags(own, s, tables); err != nil {
		return r, err
	}
	waitingFrom := line.waitingFrom(s)
	if tables.scored != nil {
		if r.Votes, r.Decisions, err = decideRows(ctx, fit.Rule, tables.scored); err != nil {
			return r, fmt.Errorf("deciding the rows up to %s: %w", line.spelt(waitingFrom-1), err)
		}
		if r.Votes, err = r.Votes.As(own.Payoffs, spec, true); err != nil {
			return r, err
		}
	}
	if tables.waiting != nil {
		_, waiting, err := decideRows(ctx, fit.Rule, tables.waiting)
		r.Decisions = append(r.Decisions, waiting...)
		if err != nil { // They may lack a stake too, and the record does not need them.
			r.Failures = []string{fmt.Sprintf("The rows of times %s to %s could not be decided (rows are numbered afresh): %v",
				line.spelt(waitingFrom), line.spelt(s.to-1), err)}
		}
	}
	return r, nil
}

// advised adds the way out to the error of a fit, if more rows would mend it. An error does not
// tell that, so it tries the learner on all the complete periods.
func (b BacktestBuilder) advised(ctx context.Context, line timeline, err error) error {
	if _, still := b.learner.Fit(setting.Tested(ctx), line.known(0, line.complete)); still != nil {
		return err
	}
	remedy := "start later, with From or pbnb backtest --from"
	if b.schedule.window.Set {
		remedy += ", or lengthen the Window"
	}
	return fmt.Errorf("%w\nThe learner can be fitted to the whole table, so those rows may be too few: %s", err, remedy)
}

// withOwnLags returns the tables of a stretch with any lags that the learner made for itself. They read
// rows before the stretch, so its first rows would otherwise lack their history, and be left undecided.
func (line timeline) withOwnLags(own *rule.Rule, s stretch, tables refitTables) (refitTables, error) {
	lags := own.Recipe.Shifted(own.Needs()...)
	if lags == nil {
		return tables, nil
	}
	lagged, err := own.Recipe.Apply(line.table, lags...) // No rule reads a lead, so later rows have no part.
	if err != nil {
		return tables, fmt.Errorf("making the learner's lags: %w", err)
	}
	if lagged == line.table {
		return tables, nil
	}
	line.table = lagged
	return line.tablesOf(s), nil
}

// decideRows applies a refit to some rows of its timeline. Only its ceilings can leave one undecided.
func decideRows(ctx context.Context, r *Rule, cases *table.Table) (rule.Votes, []Decision, error) {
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
	at, _ := timesAsNumbers(line.time)
	for k, s := range stretches {
		refits = append(refits, Refit{
			Rows: record[k].Rows, KnownFrom: line.spelt(s.learnFrom), KnownUntil: line.spelt(s.learnTo - 1),
			From: line.spelt(s.from), Until: line.spelt(s.to - 1), At: at[line.periods[s.from][0]], Warnings: record[k].Warnings,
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
		setting.Counted(len(c.Refits), "refit"), setting.Counted(c.Scores.Rows, "row"), c.Refits[0].From, c.Decisions[c.Scores.Rows-1].Time)
}
