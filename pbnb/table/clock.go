package table

import (
	"math"
	"slices"
)

// A lead counts the periods of the table in which it was made. Its rows may since have been thinned,
// or joined to rows of another frequency, and a horizon counts the periods of the table as it is now.

// A clock says what a lead's periods are. It is zero if that is not known.
type clock struct {
	calendar
	// Time is the column that held the lead's times. It is zero if the rows no longer go by that column.
	Time identity `json:"time,omitzero"`
}

// with returns a clock whose periods are as long as those of either.
func (k clock) with(other clock) clock {
	if k.Unit != other.Unit {
		return clock{}
	}
	if !k.Time.is(other.Time) || k.Digits != other.Digits {
		k.Time = identity{}
	}
	k.Step, k.Longest = max(k.Step, other.Step), max(k.Longest, other.Longest)
	return k
}

func (k clock) isDated() bool { return k.Unit != "" && k.Unit != inNumbers }

// compares reports whether the lengths of two clocks' periods are on one scale. Plain numbers
// may count months in one column, and days in another.
func (k clock) compares(other clock) bool {
	return k.Time.is(other.Time) || k.isDated() && other.isDated()
}

// matchedBy returns a column as a join or a summary carries it to other rows, by some keys. Those rows
// have the times of its lead only if the times are among the keys, under the identities that they have there.
func (c *Column) matchedBy(keys, there []*Column) *Column {
	if c.Ahead() == 0 {
		return c
	}
	return c.amended(func(o *origin) {
		time := identity{}
		for k, key := range keys {
			if key.identity().is(o.Reach.Clock.Time) {
				time = there[k].identity()
			}
		}
		o.Reach.Clock.Time = time
	})
}

// AheadIn is like [Column.Ahead], but counts the distinct values of a column of times in its table. Every
// sixth month of a six-month lead reads 1 ahead, and a monthly lead among daily rows reads 30 or more.
//
// The count lies from least to most. Both are 0 if the column reads no lead, or if the lead's periods cannot
// be compared with these times, as when they are plain numbers from another column.
func (c *Column) AheadIn(time *Column) (least, most int) {
	ahead, k := c.Ahead(), c.reach().Clock
	if ahead == 0 || time == nil || k.Unit == "" {
		return 0, 0
	}
	own, form := k.Time.is(time.identity()), k.Digits
	if !own {
		form = digitsOf(time)
	}
	times, err := newTimeline(time, form)
	switch {
	case err != nil || k.isDated() != (times.dates != nil):
		return 0, 0
	case own:
		return k.amongOwn(ahead, times)
	case k.isDated():
		return k.amongDates(ahead, times)
	}
	return 0, 0
}

// amongOwn counts a lead in some of the times that it was made by. The closest two settle it.
func (k clock) amongOwn(ahead int, times timeline) (least, most int) {
	if times.len() < 2 {
		return ahead, ahead
	}
	gap := slices.Min(times.gaps(k.Unit))
	count := func(period float64) int {
		inGap := max(math.Round(gap/period), 1)
		return int(math.Ceil(float64(ahead) / inGap))
	}
	return count(k.Step), count(max(k.Step, k.Longest))
}

// amongDates counts a lead in other dates. A row may lie at the start of its period, and
// the later value be known only at the end of its own, so at most it takes one period more.
func (k clock) amongDates(ahead int, times timeline) (least, most int) {
	const longestMonth, weekend = 31, 2
	days := float64(float64(ahead+1) * max(k.Step, k.Longest))
	switch k.Unit {
	case inMonths:
		days *= longestMonth
	case inWeekdays:
		days = float64(days*unitLength[inWeekdays]) + weekend
	}
	for i, start := range times.numbers {
		known, _ := slices.BinarySearch(times.numbers, start+float64(days*secondsInDay))
		most = max(most, known-i)
	}
	if times.len() < 2 {
		return most, most
	}
	meanGap := (times.numbers[times.len()-1] - times.numbers[0]) / secondsInDay / float64(times.len()-1)
	return int(min(max(float64(ahead)*k.length()/meanGap, 1), float64(most))), most
}
