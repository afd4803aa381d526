package pbnb

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/setting"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file finds the rows of a backtest that cannot be scored: some never, since the table lacks
// their history, and some not yet.

// A gap is a row of the first time at which something is still to come.
type gap struct {
	row    int
	lacks  string // Such as "outcome".
	timely bool   // Whether it lies at the table's end, where some rows must wait.
}

// firstGap returns each row's time, and the first gap in the outcomes or the payoffs, or nil.
func firstGap(t *table.Table, spec payoff.Spec) (times []float64, first *gap, err error) {
	times, row, err := certify.FirstGap(t, spec)
	if err != nil {
		return nil, nil, err
	}
	periods := sampling.Design{Times: times}.Periods()
	lastHorizon := times[periods[max(len(periods)-max(t.Sampling().Horizon, 1), 0)][0]]
	timely := func(c *table.Column, row int) bool {
		for i, time := range times {
			if time >= times[row] && !c.IsMissing(i) {
				return times[row] >= lastHorizon
			}
		}
		return true
	}
	for _, name := range spec.Afterwards() {
		if c, err := t.Column(name); err == nil && row >= 0 && c.IsMissing(row) {
			first = &gap{row, "outcome", timely(c, row)}
		}
	}
	for _, blank := range spec.Blanks(t) {
		row := slices.MinFunc(blank.Rows, func(i, j int) int { return cmp.Compare(times[i], times[j]) })
		found := gap{row, fmt.Sprintf("value in column %q", blank.Column.Name()), timely(blank.Column, row)}
		// Any other blank is a flaw in the table, and is refused when the payoffs are read.
		waits := found.timely || blank.Column.Ahead() > 0
		if waits && (first == nil || times[row] < times[first.row]) {
			first = &found
		}
	}
	return times, first, nil
}

// withoutHistory marks the rows in which some outcome or payoff is made from a lag of a period that
// the table does not hold. The times alone settle which those are, so leaving them out favours no outcome.
func withoutHistory(t *table.Table, specs ...payoff.Spec) []bool {
	lacking := make([]bool, t.Len())
	for _, spec := range specs {
		for i, column := range t.WithoutHistory(slices.Concat(spec.Scored(), spec.Afterwards())...) {
			lacking[i] = lacking[i] || column != ""
		}
	}
	return lacking
}

// divide sets the periods, and says which rows are not scored. Those before the gap are complete, once the rows
// that lack their history are passed over. The newest rows all stay, since they need decisions.
func (line *timeline) divide(times []float64, first *gap, lacking []bool) error {
	all := sampling.Design{Times: times}.Periods()
	lacks := func(row int) bool { return lacking[row] }
	waitingFrom, passed := 0, []int(nil)
	for k, rows := range all {
		if first != nil && times[rows[0]] >= times[first.row] {
			break
		}
		if kept := slices.DeleteFunc(slices.Clone(rows), lacks); len(kept) > 0 {
			line.periods, waitingFrom = append(line.periods, kept), k+1
		}
	}
	for _, row := range slices.Concat(all[:waitingFrom]...) {
		if lacking[row] {
			passed = append(passed, row)
		}
	}
	line.complete, line.periods = len(line.periods), append(line.periods, all[waitingFrom:]...)

	const noHistory = "an outcome or a payoff is made from a lag of a period that the table does not hold"
	switch {
	case line.complete == 0 && slices.Contains(lacking, true) && (first == nil || first.timely):
		return fmt.Errorf("Backtest: no row can be scored yet, since in the earliest %s: use more periods, or shorter lags", noHistory)
	case line.complete == 0:
		return fmt.Errorf("Backtest: row %d, of the first time, has no %s, so there is nothing to learn from: "+
			"leave out the times before outcomes were kept, with the table's Filter or with --filter", first.row+1, first.lacks)
	case passed != nil:
		line.notes = append(line.notes, fmt.Sprintf("The backtest passes over %s in which %s. The first is row %d.",
			setting.Counted(len(passed), "row"), noHistory, passed[0]+1))
	}

	switch waiting := line.rows(line.complete, len(line.periods)); {
	case len(waiting) == 0:
	case first == nil || first.timely:
		line.notes = append(line.notes, fmt.Sprintf("From time %s on, outcomes or payoffs are still to come. "+
			"Those rows are decided, and not scored.", line.spelt(line.complete)))
	default:
		line.warnings = append(line.warnings, fmt.Sprintf("Row %d has no %s, so the %d rows from time %s onwards are "+
			"neither learnt from nor scored: keeping the outcomes that came early would mislead. "+
			"If some cases never get one, leave out only those. %s.",
			first.row+1, first.lacks, len(waiting), line.spelt(line.complete), payoff.OnlyThoseWithOutcomes))
	}
	return nil
}
