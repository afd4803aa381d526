package certify

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Kept is the rows of a table that can be certified.
type Kept struct {
	Rows     []int
	Warnings []string // They count the others.
	// Whole holds every row, with the outcomes and the payoffs as the first rule reads them.
	Whole   *table.Table
	sources []Source // Each with every row, as its own recipe makes it.
}

// Take returns some rows of the whole table, and the sources with the same ones.
func (k Kept) Take(rows []int) (*table.Table, []Source) {
	sources := slices.Clone(k.sources)
	if slices.Equal(rows, sampling.All(k.Whole.Len())) {
		return k.Whole, sources
	}
	for i := range sources {
		sources[i].Table, _ = sources[i].Table.Rows(rows) // They are its own.
		sources[i].places = rows
	}
	scored, _ := k.Whole.Rows(rows)
	return scored, sources
}

// PrepareEach makes the table as each source's recipe says, and finds the rows that do not
// wait for outcomes or lack their history.
func PrepareEach(t *table.Table, spec payoff.Spec, sources []Source, names []string) (_ Kept, err error) {
	var scored *table.Table
	sources = slices.Clone(sources)
	for i := range sources {
		s := &sources[i]
		if s.Table, err = s.Rule.Prepare(t); err != nil {
			return Kept{}, fmt.Errorf("Certify: %s: %w", names[i], err)
		}
		if scored == nil && s.Rule != nil {
			if scored, err = s.Rule.Prepare(t, spec.Scored()...); err != nil {
				return Kept{}, fmt.Errorf("Certify: Outcome(%q) and its payoffs: %w", spec.Column, err)
			}
			s.Table = scored
		}
	}
	scored = cmp.Or(scored, t)
	rows, warnings, err := arrived(scored, spec, sources)
	return Kept{Rows: rows, Warnings: warnings, Whole: scored, sources: sources}, err
}

// FirstGap returns each row's time, if the table has one, and a row of the first time at
// which an outcome is missing, or −1. No row from then on may be used: skipping only the
// gaps would favour the outcomes that come early.
func FirstGap(t *table.Table, spec payoff.Spec) (times []float64, gap int, err error) {
	gap = -1
	if t.Sampling().Time != "" {
		times, err = sampling.Keys(t, "Time", t.Sampling().Time, true)
	}
	for _, name := range spec.Afterwards() {
		c, missing := t.Column(name)
		cut := c.WithoutHistory() // Such an outcome is not late: the file began too late for it.
		for i := 0; i < len(times) && missing == nil; i++ {
			if _, isCut := slices.BinarySearch(cut, i); c.IsMissing(i) && !isCut && (gap < 0 || times[i] < times[gap]) {
				gap = i
			}
		}
	}
	return times, gap, err
}

// arrived returns the rows that came after every rule could be fitted, and before the first
// gap. There are warnings if that is not all.
func arrived(t *table.Table, spec payoff.Spec, sources []Source) (rows []int, warnings []string, err error) {
	times, gap, err := FirstGap(t, spec)
	rows = sampling.All(t.Len())
	leave := func(why string, out func(time float64) bool) {
		before := len(rows)
		rows = slices.DeleteFunc(rows, func(i int) bool { return out(times[i]) })
		if len(rows) < before {
			warnings = append(warnings, fmt.Sprintf("%d rows were left out, since %s.", before-len(rows), why))
		}
	}
	for _, s := range sources {
		if times != nil && s.Precedes(t) {
			leave("they are no later than those that a rule was fitted on", func(time float64) bool {
				return time <= *s.Rule.Until
			})
			horizon := t.Sampling().Horizon
			pending := sampling.Pending(times, *s.Rule.Until, horizon)
			why := fmt.Sprintf("under a Horizon of %d they may have been decided before a rule's last outcomes were known", horizon)
			leave(why, func(time float64) bool { return time <= pending })
		}
	}
	if gap >= 0 {
		leave(fmt.Sprintf("row %d has no outcome yet, and they are of its time or later", gap+1), func(time float64) bool {
			return time >= times[gap]
		})
	}
	rows, cut := withHistory(rows, t, spec, sources)
	warnings = append(warnings, cut...)
	if len(rows) == 0 {
		err = fmt.Errorf("Certify: there is nothing to certify yet. %s", strings.Join(warnings, " "))
	}
	return rows, warnings, err
}

// leastMicros parts times that are dates, and so counted in microseconds, from any count of days.
const leastMicros = 1e13

// Precedes reports whether a table's time shows which of its rows came after those of the
// source. [PrepareEach] keeps only those. Dates show nothing beside day numbers.
func (s Source) Precedes(t *table.Table) bool {
	stored := s.Rule.Stored()
	c, err := t.Column(t.Sampling().Time)
	if err != nil || stored.Until == nil || !strings.EqualFold(stored.Sampling.Time, c.Name()) {
		return false
	}
	inMicros := c.Kind() == table.Category || math.Abs(c.Float(0)) > leastMicros
	return inMicros == (math.Abs(*stored.Until) > leastMicros)
}
