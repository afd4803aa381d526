package pbnb

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// timeline is the table of a backtest, period by period. Periods are counted from 0, and a range
// of them leaves out its end.
type timeline struct {
	table   *table.Table // With its Time stated.
	time    *table.Column
	periods [][]int // The rows of each.
	horizon int

	// The first so many periods are complete: no outcome is missing in them. The scored table holds
	// their rows, and the rewards are its own.
	complete int
	scored   *table.Table
	rewards  payoff.Rewards
	place    []int // Of each of those rows in the scored table.

	notes, warnings []string
}

var errNoTime = errors.New("Backtest: the table has no Time: name the column of numbers or dates by which its rows came, " +
	"with the table's Sampled or with --time")

// readTimeline surveys the whole table. But for the Time, what it finds bears on the certificates
// alone: each refit surveys its own rows.
func readTimeline(t *table.Table, spec payoff.Spec) (line timeline, err error) {
	if t.Len() == 0 {
		return line, errors.New("Backtest: the table has no rows: check the file, and any filter")
	}
	survey, err := certify.NewSurvey(t, nil)
	if err == nil {
		survey, err = survey.WithTime(spec)
	}
	if err != nil {
		return line, err
	}
	line.table = survey.Table
	if line.table.Sampling().Time == "" {
		return line, errNoTime
	}
	times, gap, err := certify.FirstGap(line.table, spec)
	if err != nil {
		return line, err
	}
	line.time, _ = line.table.Column(line.table.Sampling().Time) // It has just been read.
	line.periods = sampling.Design{Times: times}.Periods()
	line.complete = len(line.periods)
	if gap >= 0 {
		line.complete = slices.IndexFunc(line.periods, func(rows []int) bool { return times[rows[0]] == times[gap] })
	}
	if line.complete == 0 {
		return line, fmt.Errorf("Backtest: row %d, of the first time, has no outcome, so there is nothing to learn from: "+
			"leave out the times before outcomes were kept, with the table's Filter or with --filter", gap+1)
	}

	rows := sampling.Sorted(line.rows(0, line.complete))
	line.place = make([]int, t.Len())
	for j, i := range rows {
		line.place[i] = j
	}
	line.scored, _ = line.table.Rows(rows) // They are its own.
	survey.Table = line.scored
	survey = survey.WithClusters(spec)
	if line.rewards, err = survey.Read(spec); err != nil {
		return line, err
	}
	if _, err := line.rewards.Positives(); err != nil {
		return line, err
	}
	line.horizon, line.notes = line.rewards.Design.Horizon(), survey.Notes
	if gap >= 0 {
		line.noteWaiting(gap)
	}
	return line, nil
}

// noteWaiting says which rows are not scored, given a row of the first time that lacks an outcome.
// That is as it should be within the last horizon, or if no later row has one.
func (line *timeline) noteWaiting(gap int) {
	waiting := line.rows(line.complete, len(line.periods))
	outcome, _ := line.table.Column(line.rewards.Spec.Column) // The rewards were read from it.
	someKnown := slices.ContainsFunc(waiting, func(i int) bool { return !outcome.IsMissing(i) })
	if !someKnown || len(line.periods)-line.complete <= line.horizon {
		line.notes = append(line.notes, fmt.Sprintf("From time %s on, outcomes are still to come. "+
			"Those rows are decided, and not scored.", line.spelt(line.complete)))
		return
	}
	line.warnings = append(line.warnings, fmt.Sprintf("Row %d has no outcome, so the %d rows from its time, %s, onwards are "+
		"neither learnt from nor scored: keeping the outcomes that came early would mislead. "+
		"If some cases never get one, leave out only those. %s.",
		gap+1, len(waiting), line.spelt(line.complete), payoff.OnlyThoseWithOutcomes))
}

// rows returns those of some periods, in the order of time.
func (line timeline) rows(from, to int) []int { return slices.Concat(line.periods[from:to]...) }

// places is like rows for complete periods, and counts in the scored table.
func (line timeline) places(from, to int) []int {
	return sampling.Pick(line.place, line.rows(from, to))
}

// outcome returns the place of a complete row's outcome, or of its arm in a trial, among the payoffs' labels.
func (line timeline) outcome(row int) int {
	switch i := line.place[row]; {
	case line.rewards.Draws.Arms != nil:
		return line.rewards.Draws.Arms[i]
	case line.rewards.First[i]:
		return 0
	}
	return 1
}

// spelt returns a period's time as the table spells it.
func (line timeline) spelt(period int) string { return line.time.Text(line.periods[period][0]) }
