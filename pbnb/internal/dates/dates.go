// Package dates reads the ways in which people write a day, with or without a
// time. Some spellings, such as 2024-01-31, speak for themselves. Others, such
// as 01/02/2024, can be settled only by the rest of their column.
package dates

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	// pattern parts a text into what may be a date, and a time of day.
	pattern = regexp.MustCompile(`^(\w{1,9}[-/. ]\w{1,9}(?:[-/. ]|, )\d{1,4})(?:(?: +|T)(\d\d?:\d\d.*))?$`)

	certainLayouts = []string{"2006-1-2", "2006/1/2", "2006.1.2", "2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"}
	// By custom, the day comes first in the two that are added here.
	plainLayouts = slices.Concat(certainLayouts, []string{"2.1.2006", "2-Jan-06"})
	dayLayouts   = []string{"2/1/2006", "2-1-2006", "2/1/06"}
	monthLayouts = []string{"1/2/2006", "1-2-2006", "1/2/06"}
	clockLayouts = []string{"15:04", "15:04:05", "3:04 PM", "3:04:05 PM"}
)

// Parse reads the spellings of a time that cannot be misread: the year has four
// digits, and either comes first or the month has its name. A month alone
// stands for its first day, and a time without a zone is in UTC.
func Parse(text string) (time.Time, bool) {
	if when, ok := firstFit(text, []string{time.RFC3339, "2006-01"}); ok {
		return when, true
	}
	return parse(text, certainLayouts)
}

// Standardise rewrites the texts as 2024-01-31 if all are dates, so that
// their order as texts is their order in time. Empty texts stay.
func Standardise(texts []string, dayFirst *bool) (note, warning string) {
	first := slices.IndexFunc(texts, func(text string) bool { return text != "" })
	if first < 0 {
		return "", ""
	}
	dates := rewrite(texts, plainLayouts)
	if dates == nil {
		byDay, byMonth := rewrite(texts, dayLayouts), rewrite(texts, monthLayouts)
		switch {
		case byDay == nil:
			dates = byMonth
		case byMonth == nil || slices.Equal(byDay, byMonth) || dayFirst != nil && *dayFirst:
			dates = byDay
		case dayFirst != nil:
			dates = byMonth
		default:
			return "", fmt.Sprintf("holds dates such as %q, with either the day or the month first. They stay as they are written, "+
				"and do not sort by time. Say which with table.DayFirst or --day-first=true|false.", texts[first])
		}
	}
	if dates == nil {
		return "", ""
	}
	if note = "Dates."; dates[first] != texts[first] {
		note = fmt.Sprintf("Dates: %q is %s.", texts[first], dates[first])
	}
	copy(texts, dates)
	return note, ""
}

// rewrite returns nil unless each text fits one of the layouts.
func rewrite(texts, layouts []string) []string {
	var dates []string
	for _, text := range texts {
		if text != "" {
			when, ok := parse(text, layouts)
			if !ok {
				return nil
			}
			text = Format(when)
		}
		dates = append(dates, text)
	}
	return dates
}

// Format writes a time so that texts sort by time. Midnight is the date alone.
func Format(when time.Time) string {
	return strings.TrimSuffix(when.Format("2006-01-02 15:04:05.999999999"), " 00:00:00")
}

// parse reads a date in one of the layouts, and any time of day after it.
func parse(text string, layouts []string) (time.Time, bool) {
	parts := pattern.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, false
	}
	day, ok := firstFit(parts[1], layouts)
	if !ok || parts[2] == "" {
		return day, ok
	}
	clock, ok := firstFit(parts[2], clockLayouts)
	return day.Add(clock.Sub(clock.Truncate(24 * time.Hour))), ok
}

func firstFit(text string, layouts []string) (time.Time, bool) {
	for _, layout := range layouts {
		if when, err := time.Parse(layout, text); err == nil {
			return when, true
		}
	}
	return time.Time{}, false
}
