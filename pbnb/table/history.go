package table

import (
	"fmt"
	"slices"
)

// A lag may be missing because its cluster has no row in that period, which is a fact about the
// case. Or the table may not hold the period at all, which is a fact about the file. A column keeps
// track of the rows of the second kind, since no formula's fallback makes their values right.

// WithoutHistory lists the rows, counted from 0, in which the column was made from a lag of a period that
// its table did not hold, as the first rows of any file are, or in which a lag found no time or cluster.
// A rule leaves such rows undecided.
func (c *Column) WithoutHistory() (rows []int) {
	for i, cut := range c.orEmpty().cutOff {
		if cut {
			rows = append(rows, i)
		}
	}
	return rows
}

// WithoutHistory names, for each row, the first of some columns in which it lacks its history, as
// [Column.WithoutHistory] has it. That is "" for a row with all its history, and the list is nil if
// every row has. It passes over a name that the table lacks.
func (t *Table) WithoutHistory(columns ...string) (lacking []string) {
	for _, name := range slices.Backward(columns) {
		c, _ := t.Column(name)
		for _, i := range c.WithoutHistory() {
			if lacking == nil {
				lacking = make([]string, t.Len())
			}
			lacking[i] = c.name
		}
	}
	return lacking
}

// cutOffIn marks the rows that are cut off in any of the columns. It is nil if none of them has a lag.
func cutOffIn(columns []*Column) (all []bool) {
	for _, c := range columns {
		if all == nil {
			all = slices.Clone(c.cutOff)
			continue
		}
		for i, cut := range c.cutOff {
			all[i] = all[i] || cut
		}
	}
	return all
}

// stackCutOff puts the marks of the parts end to end. A table that has no part made no lags.
func stackCutOff(parts []part, rows int) []bool {
	if !slices.ContainsFunc(parts, func(p part) bool { return p.cutOff != nil }) {
		return nil
	}
	all := slices.Repeat([]bool{true}, rows)
	for _, p := range parts {
		own := all[p.start : p.start+p.Len()]
		clear(own)
		copy(own, p.cutOff)
	}
	return all
}

// checkHistory refuses a column that is cut off in all the rows of the latest period. The first
// rows of any file are, but it is for the latest that a file is brought to a rule.
func (p *panel) checkHistory(c *Column) error {
	time, last := p.keys[0], p.times.len()-1
	if c.cutOff == nil || c.Len() == 0 {
		return nil
	}
	if last < 0 {
		return fmt.Errorf("no row has a value in the Time, column %q: fill it in", time.name)
	}
	for i, cut := range c.cutOff {
		if !cut && !time.IsMissing(i) && p.times.places[time.Code(i)] == last {
			return nil
		}
	}
	return fmt.Errorf("the latest rows, of %s, lack their history: give the earlier rows that its lags read, "+
		"and a row with only its time and cluster for a period that has no data; a period is %s. "+
		"If the table holds this column itself, declare it with AsFinished or pbnb decide --finished",
		p.times.text(last), p.calendar.span(p.calendar.Step))
}
