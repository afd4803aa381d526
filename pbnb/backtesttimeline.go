package pbnb

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// timeline is the table of a backtest, period by period. Periods are counted from 0, and a range
// of them leaves out its end.
type timeline struct {
	table   *table.Table // With its Time stated.
	time    *table.Column
	periods [][]int // The rows of each, but for those that can never be scored.
	horizon int

	// The first so many periods are complete: no outcome or payoff is missing in them. The scored table holds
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
// alone: each refit surveys its own rows. The payoffs that are learnt may be empty, if they are not known.
func readTimeline(t *table.Table, spec, learnt payoff.Spec) (line timeline, err error) {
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
	times, gap, err := firstGap(line.table, spec)
	if err != nil {
		return line, err
	}
	line.time, _ = line.table.Column(line.table.Sampling().Time) // It has just been read.
	if err := line.divide(times, gap, withoutHistory(line.table, spec, learnt)); err != nil {
		return line, err
	}

	rows := sampling.Sorted(line.rows(0, line.complete))
	line.place = make([]int, t.Len())
	for j, i := range rows {
		line.place[i] = j
	}
	line.scored, _ = line.table.Rows(rows) // They are its own.
	survey.Table = line.scored
	survey = survey.WithClusters(spec)
	line.rewards, err = survey.Read(spec)
	if err != nil && rows[len(rows)-1] >= len(rows) {
		err = fmt.Errorf("Backtest: among the %s from %s to %s (rows are numbered afresh): %w",
			setting.Counted(len(rows), "row"), line.spelt(0), line.spelt(line.complete-1), err)
	}
	if err != nil {
		return line, err
	}
	if _, err := line.rewards.Positives(); err != nil {
		return line, err
	}
	line.horizon, line.notes = line.rewards.Design.Horizon(), slices.Concat(survey.Notes, line.notes)
	return line, nil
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
