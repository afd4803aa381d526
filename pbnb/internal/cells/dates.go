package cells

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// This file reads the ways in which people write a month, or a day with or without a time.
// Some spellings, such as 2024-01-31, speak for themselves. Others, such as 01/02/2024, can
// be settled only by the rest of their column.

var (
	// pattern parts a text into what may be a date, and a time of day.
	pattern = regexp.MustCompile(`^(\w{1,9}[-/. ]\w{1,9}(?:[-/. ]|, )\d{1,4})(?:(?: +|T)(\d\d?:\d\d.*))?$`)
	// zoned parts a time of day from its zone. Names such as CST stand for several
	// zones, so only an offset will do, or UTC.
	zoned = regexp.MustCompile(`^(.*:\d\d(?:[.,]\d+)?(?: [AP]M)?) ?(?:Z|UTC|GMT|(?:UTC|GMT)?([-+]\d\d(?::?\d\d)?)(?: [A-Z]{3,5})?)$`)

	certainLayouts = []string{"2006-1-2", "2006/1/2", "2006.1.2", "2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"}
	// By custom, the day comes first in the two that are added here.
	plainLayouts = slices.Concat(certainLayouts, []string{"2.1.2006", "2-Jan-06"})
	dayLayouts   = []string{"2/1/2006", "2-1-2006", "2/1/06"}
	monthLayouts = []string{"1/2/2006", "1-2-2006", "1/2/06"}
	clockLayouts = []string{"15:04", "15:04:05", "3:04 PM", "3:04:05 PM"}
	zoneLayouts  = []string{"-07:00", "-0700", "-07"}

	// These name a month alone. 2018m2 is Stata's way, and Feb-18 is Excel's.
	certainMonths = []string{MonthLayout, "Jan-2006", "Jan 2006", "January 2006", "January-2006", "2006-Jan", "2006 Jan", "2006m1"}
	plainMonths   = slices.Concat(certainMonths, []string{"1/2006", "Jan-06"})
)

// MonthLayout is the layout in which a month is written.
const MonthLayout = "2006-01"

// A DateStyle says how a column's dates were written.
type DateStyle string

// The styles. Texts that are no dates, or whose order is open, have none.
const (
	Plain      DateStyle = "plain" // Days that have one reading.
	DayFirst   DateStyle = "day first"
	MonthFirst DateStyle = "month first"
	Months     DateStyle = "months"
	// DottedMonths are like 2024.1 and 2024.10. They pass for numbers, so they are read
	// only where this is the usual style.
	DottedMonths DateStyle = "dotted months"
)

// ParseDate reads the spellings of a time that cannot be misread: the year has four
// digits, and either comes first or the month has its name. A month alone
// stands for its first day, and a time without a zone is in UTC.
func ParseDate(text string) (time.Time, bool) {
	if when, ok := firstFit(text, certainMonths); ok {
		return when, true
	}
	return parseDate(text, certainLayouts)
}

// StandardiseDate rewrites the texts as 2024-01-31, or as 2024-01, if all are dates,
// so that their order as texts is their order in time. Times with a zone are given in
// UTC, and empty texts stay. The usual style settles what the texts leave open.
func StandardiseDate(texts []string, usual DateStyle) (style DateStyle, note, warning string) {
	first := slices.IndexFunc(texts, func(text string) bool { return text != "" })
	if first < 0 {
		return "", "", ""
	}
	style, dates := Plain, rewrite(texts, asDay(plainLayouts))
	if dates == nil {
		style, dates = Months, rewrite(texts, asMonth(plainMonths))
	}
	if dates == nil && usual == DottedMonths {
		style, dates = DottedMonths, rewrite(texts, asMonth([]string{"2006.1", "2006,1"}))
	}
	if dates == nil {
		byDay, byMonth := rewrite(texts, asDay(dayLayouts)), rewrite(texts, asDay(monthLayouts))
		switch {
		case byDay == nil || byMonth != nil && usual == MonthFirst:
			style, dates = MonthFirst, byMonth
		case byMonth == nil || usual == DayFirst:
			style, dates = DayFirst, byDay
		case slices.Equal(byDay, byMonth):
			style, dates = Plain, byDay
		default:
			return "", "", fmt.Sprintf("holds dates such as %q, with either the day or the month first. They stay as they are written, "+
				"and do not sort by time. Say which with table.DayFirst or --day-first=true|false.", texts[first])
		}
	}
	if dates == nil {
		return "", "", ""
	}
	note = "Dates"
	if HasZone(texts[first]) {
		note = "Dates, in UTC"
	}
	if dates[first] != texts[first] {
		note += fmt.Sprintf(": %q is %s", texts[first], dates[first])
	}
	copy(texts, dates)
	return style, note + ".", ""
}

// HasZone reports whether a text ends in a time of day and its zone.
func HasZone(text string) bool { return zoned.MatchString(text) }

func asDay(layouts []string) func(string) (string, bool) {
	return func(text string) (string, bool) {
		when, ok := parseDate(text, layouts)
		return FormatDate(when), ok
	}
}

func asMonth(layouts []string) func(string) (string, bool) {
	return func(text string) (string, bool) {
		when, ok := firstFit(text, layouts)
		return when.Format(MonthLayout), ok
	}
}

// rewrite returns nil unless each text can be read.
func rewrite(texts []string, read func(string) (string, bool)) []string {
	var dates []string
	for _, text := range texts {
		if text != "" {
			var ok bool
			text, ok = read(text)
			if !ok {
				return nil
			}
		}
		dates = append(dates, text)
	}
	return dates
}

// FormatDate writes a time so that texts sort by time. Midnight is the date alone.
func FormatDate(when time.Time) string {
	return strings.TrimSuffix(when.Format("2006-01-02 15:04:05.999999999"), " 00:00:00")
}

// parseDate reads a date in one of the layouts, and any time of day after it.
func parseDate(text string, layouts []string) (time.Time, bool) {
	parts := pattern.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, false
	}
	day, ok := firstFit(parts[1], layouts)
	if !ok || parts[2] == "" {
		return day, ok
	}
	clock, ok := parseClock(parts[2])
	return day.Add(clock), ok
}

// parseClock reads a time of day, as the time since midnight in UTC.
func parseClock(text string) (time.Duration, bool) {
	var offset int
	if parts := zoned.FindStringSubmatch(text); parts != nil {
		zone, ok := firstFit(cmp.Or(parts[2], "+00"), zoneLayouts)
		if !ok {
			return 0, false
		}
		text = parts[1]
		_, offset = zone.Zone()
	}
	clock, ok := firstFit(text, clockLayouts)
	return clock.Sub(clock.Truncate(24*time.Hour)) - time.Duration(offset)*time.Second, ok
}

func firstFit(text string, layouts []string) (time.Time, bool) {
	for _, layout := range layouts {
		if when, err := time.Parse(layout, text); err == nil {
			return when, true
		}
	}
	return time.Time{}, false
}
