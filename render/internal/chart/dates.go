package chart

import (
	"math"
	"time"
)

const secondsInDay = 86400

func dateAt(days float64) time.Time {
	return time.Unix(int64(math.Round(days*secondsInDay)), 0).UTC()
}

func daysTo(date time.Time) float64 { return float64(date.Unix()) / secondsInDay }

// dateLayout says how to write one value of an axis of dates: with the time of day, if the axis is short.
func (s *scale) dateLayout() string {
	if s.hi-s.lo < 10 && !s.Integer {
		return time.DateTime
	}
	return time.DateOnly
}

// dateTicks returns at most about n+1 ticks, at the starts of round years, months, days, hours or minutes.
func (s *scale) dateTicks(n float64) []tick {
	const daysInMonth = 30.44
	rough := (s.hi - s.lo) / n
	if s.Integer {
		rough = max(rough, 1)
	}
	for _, minutes := range []float64{1, 5, 15, 30, 60, 180, 360, 720} {
		if step := minutes * 60 / secondsInDay; rough <= step {
			return s.evenDateTicks(step, "2 Jan 15:04")
		}
	}
	for _, days := range []float64{1, 2, 7, 14} {
		if rough <= days {
			return s.evenDateTicks(days, time.DateOnly)
		}
	}
	for _, months := range []int{1, 2, 3, 6} {
		if rough <= float64(months)*daysInMonth {
			return s.monthTicks(months, "2006-01")
		}
	}
	return s.monthTicks(12*int(max(roundStep(rough/(12*daysInMonth)), 1)), "2006")
}

func (s *scale) evenDateTicks(days float64, layout string) (ticks []tick) {
	for k := math.Ceil(s.lo / days); k*days <= s.hi; k++ {
		ticks = append(ticks, tick{k * days, dateAt(k * days).Format(layout)})
	}
	return ticks
}

func (s *scale) monthTicks(months int, layout string) (ticks []tick) {
	// Months are counted from the year 0, so that the ticks fall on round years.
	for k := 12 * dateAt(s.lo).Year() / months; ; k++ {
		date := time.Date(0, time.Month(1+k*months), 1, 0, 0, 0, 0, time.UTC)
		at := daysTo(date)
		if at > s.hi {
			return ticks
		}
		if at >= s.lo {
			ticks = append(ticks, tick{at, date.Format(layout)})
		}
	}
}
