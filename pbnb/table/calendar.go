package table

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// A lag by one period is not the row before, nor always the time before: a file may skip a
// month, or come by the quarter. So a lag learns from its table's times how long a period is,
// and a recipe holds new rows to that.

// A calendar says which times are one period apart.
type calendar struct {
	Digits digits   `json:"digits,omitempty"` // How numbers spelt dates, if they did.
	Unit   timeUnit `json:"unit"`
	Step   float64  `json:"step"` // The usual gap between times, in units.
	// Longest is 0 if the times are evenly spaced, so that a gap of three steps is three
	// periods. Otherwise any gap up to it is one period, and nothing reaches over a longer one.
	Longest float64 `json:"longest,omitempty"`
}

// A timeUnit is what a calendar counts.
type timeUnit string

const (
	inNumbers  timeUnit = "unit"
	inDays     timeUnit = "day"
	inWeekdays timeUnit = "weekday"
	inMonths   timeUnit = "month"
)

// unitLength gives the days in each unit of dates, on average.
var unitLength = map[timeUnit]float64{inNumbers: 1, inDays: 1, inWeekdays: 1.4, inMonths: 30.44}

const (
	// slack is the share of a step by which a gap may be off, as between 2024.083 and 2024.167.
	slack = 0.02
	// roomForAnother is the length, in steps, beyond which a gap may hide a period.
	roomForAnother = 1.5
	// longestHoliday is the most weekdays from one working day to the next.
	longestHoliday = 7
	// outOfReach is more periods than any chain of lags spans.
	outOfReach = 1 << 32
)

// isUsable checks a calendar from a file.
func (k *calendar) isUsable() bool {
	if k == nil || unitLength[k.Unit] == 0 || !(k.Step > 0) || k.Longest < 0 {
		return false
	}
	return k.Digits == "" || k.Unit != inNumbers && slices.Contains(digitForms, k.Digits)
}

// length returns about how long a period is, in days if the times are dates.
func (k *calendar) length() float64 { return k.Step * unitLength[k.Unit] }

// span spells so many of the calendar's units.
func (k *calendar) span(units float64) string {
	unit := string(k.Unit)
	if k.Unit == inDays && units < 1 {
		units, unit = units*24, "hour"
	}
	return setting.Counted(units, unit)
}

// newCalendar learns from two or more times.
func newCalendar(times timeline) *calendar {
	k := &calendar{Digits: times.digits, Unit: times.unit()}
	gaps := times.gaps(k.Unit)
	k.Step = median(gaps)
	longestUpTo := func(limit float64) float64 {
		return slices.Max(slices.DeleteFunc(slices.Clone(gaps), func(gap float64) bool { return gap > limit }))
	}
	switch {
	case k.Unit == inWeekdays:
		if longest := longestUpTo(longestHoliday); longest > k.Step {
			k.Longest = longest
		}
	case !slices.ContainsFunc(gaps, func(gap float64) bool { return k.steps(gap) == 0 }):
	case k.isNearlyEven(gaps):
		k.Longest = longestUpTo(roomForAnother * k.Step)
	default:
		k.Longest = slices.Max(gaps)
	}
	return k
}

// isNearlyEven reports whether four gaps in five are about one step, as those of months are in days.
// A much longer one has then skipped a period.
func (k *calendar) isNearlyEven(gaps []float64) bool {
	const wander = 0.15 // A day in a week.
	near := 0
	for _, gap := range gaps {
		if math.Abs(gap-k.Step) <= wander*k.Step {
			near++
		}
	}
	return 5*near >= 4*len(gaps)
}

// median returns the lower one of two.
func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[(len(values)-1)/2]
}

// steps returns how many steps a gap is, or 0 if that is no whole number.
func (k *calendar) steps(gap float64) int64 {
	ratio := min(gap/k.Step, outOfReach)
	if whole := math.Round(ratio); math.Abs(ratio-whole) <= float64(slack*whole) {
		return int64(whole)
	}
	return 0
}

// periods returns the number of each time's period. It refuses times of another frequency.
func (k *calendar) periods(times timeline) ([]int64, error) {
	gaps := times.gaps(k.Unit)
	if k.Unit == inWeekdays {
		if i := slices.IndexFunc(times.dates, isWeekend); i >= 0 {
			return nil, k.errFrequency(times, fmt.Sprintf("%s is on a weekend", times.text(i)))
		}
	}
	if k.isOtherPace(gaps) {
		return nil, k.errFrequency(times, "these are "+k.span(median(gaps))+" apart")
	}
	periods := make([]int64, times.len())
	for i, gap := range gaps {
		var steps int64
		switch {
		case k.Longest == 0:
			steps = k.steps(gap)
		case gap > k.Longest*(1+slack):
			steps = outOfReach
		case gap > 0:
			steps = 1
		}
		if steps == 0 {
			return nil, k.errFrequency(times, fmt.Sprintf("%s is followed by %s", times.text(i), times.text(i+1)))
		}
		periods[i+1] = periods[i] + steps
	}
	return periods, nil
}

// isOtherPace reports whether gaps that might each be possible are together of another frequency.
func (k *calendar) isOtherPace(gaps []float64) bool {
	if k.Longest == 0 {
		return len(gaps) > 1 && k.steps(slices.Min(gaps)) > 1
	}
	// Months and quarters, the closest of the usual frequencies, differ by a factor of 3.
	const fewestGaps, factor = 8, 2.5
	return len(gaps) >= fewestGaps && median(gaps) > 0 && (median(gaps) > factor*k.Step || k.Step > factor*median(gaps))
}

func (k *calendar) errFrequency(times timeline, evidence string) error {
	return fmt.Errorf("a period of column %q was %s for the fit, but %s: give rows of that frequency, or fit again",
		times.column.name, k.span(k.Step), evidence)
}

// doubt warns of the gaps that an uneven calendar takes for one period, and that may be more.
func (k *calendar) doubt(times timeline) []string {
	for i, gap := range times.gaps(k.Unit) {
		if gap > roomForAnother*k.Step && gap <= k.Longest*(1+slack) {
			return []string{fmt.Sprintf("The fit's times in column %q were unevenly spaced, so its lags take any gap of up to %s "+
				"for one period, such as that from %s to %s. Check that the rows leave out no period.",
				times.column.name, k.span(k.Longest), times.text(i), times.text(i+1))}
		}
	}
	return nil
}

func isWeekend(date time.Time) bool {
	return date.Weekday() == time.Saturday || date.Weekday() == time.Sunday
}
