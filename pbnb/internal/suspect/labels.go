package suspect

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file finds the columns that say which row a case is, or when it came, and nothing of
// the case itself. It never reads the outcome.

var (
	dateText   = regexp.MustCompile(`^(\d{4}-\d\d(-\d\d)?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?)([ T]\d.*)?$`)
	dateName   = regexp.MustCompile(`(?i:(^|[^a-z])(date|datum|dt|timestamp)($|[^a-z]))|[a-z]Date`)
	weightName = regexp.MustCompile(`(?i)wgt|^(ipw|[pfa]weight|(per|hh)wt)$|(sampl(e|ing)|survey|design|case|obs|person|final|population)[ _.]?(weight|wt)`)
	idName     = regexp.MustCompile(`(?i:(^|[^a-z])(id|uuid|key)$|^id[^a-z]|^(row.?)?index$)|[a-z](ID|Id)$`)
)

const (
	// A spreadsheet counts the days from 1980 to 2049 by these numbers.
	firstDay, lastDay = 29221, 54789
	// An order with ties has at least evenValues, within evenGap of uniform in distribution.
	evenValues, evenGap = 100, 0.1
	// Dates still sort the rows if one change in so many goes the other way, as late entries do.
	strayEvery = 20
)

// Label says why a column is no predictor, as in "looks like an ID". It is "" for any other.
// New cases will have other values there, so what is learnt from it holds for none of them,
// and yet would seem to hold on rows that were held out at random.
func Label(c *table.Column) string {
	switch s := (shape{c}); {
	case s.dates() && s.distinct() >= fewestRows:
		return "holds dates, and new cases will have later ones"
	case s.identifier():
		return "looks like an ID"
	case s.order():
		return "counts the rows in their order"
	}
	return ""
}

// Doubt returns a caveat for a predictor that may spoil a certificate, if only the user can
// know. It is "" for any other.
func Doubt(c *table.Column) string {
	const advice = "If new cases will have it, with values like these, name it among the Predictors " +
		"or in pbnb fit --predictors. Else " + leaveOut
	switch s := (shape{c}); {
	case s.dates() && s.distinct() > 1:
		return fmt.Sprintf("The predictor %q looks like dates. If the rows came in their order, "+
			"state it as the table's Time or with --time. %s", c.Name(), advice)
	case s.weights():
		return fmt.Sprintf("The predictor %q looks like sampling weights. If so, "+
			"state it as the table's Weights or with --weights. %s", c.Name(), advice)
	}
	return ""
}

// SortsByDate reports whether a column holds dates by which the rows are sorted, either way.
// Where the dates cannot be read, it is enough that equal ones lie together.
func SortsByDate(c *table.Column) bool {
	s := shape{c}
	if s.mostlyMissing() || !s.dates() || s.distinct() < fewestRows {
		return false
	}
	if c.Kind() == table.Number {
		return s.nearlySorted(c.Float)
	}
	times, readable := map[int]float64{}, true
	for i := range s.rows {
		if _, known := times[c.Code(i)]; !known {
			when, ok := cells.ParseDate(c.Text(i))
			times[c.Code(i)], readable = float64(when.UnixMicro()), readable && ok
		}
	}
	if !readable {
		along, against := s.changes(func(i int) float64 { return float64(c.Code(i)) })
		return along+against < len(times)
	}
	return s.nearlySorted(func(i int) float64 { return times[c.Code(i)] })
}

// A shape is a column's values in the order of the rows.
type shape struct{ *table.Column }

// rows yields those that have a value.
func (s shape) rows(yield func(int) bool) {
	for i := range s.Len() {
		if !s.IsMissing(i) && !yield(i) {
			return
		}
	}
}

func (s shape) present() int        { return s.Len() - s.Missing() }
func (s shape) mostlyMissing() bool { return 2*s.present() < s.Len() }

func (s shape) distinct() int {
	return newClasses(s.Len()).by(func(i int) uint64 { return hash(s.Column, 0, i) }).count - min(s.Missing(), 1)
}

// numbers reports whether the column holds numbers, all of which pass a test.
func (s shape) numbers(ok func(x float64) bool) bool {
	if s.Kind() != table.Number || s.present() == 0 {
		return false
	}
	for i := range s.rows {
		if !ok(s.Float(i)) {
			return false
		}
	}
	return true
}

func whole(x float64) bool { return x == math.Trunc(x) }

// changes counts how often a key moves from one row to the next, in its commoner direction
// and against it.
func (s shape) changes(key func(row int) float64) (along, against int) {
	last, rises, falls := math.NaN(), 0, 0
	for i := range s.rows {
		switch next := key(i); {
		case next > last:
			rises++
		case next < last:
			falls++
		}
		last = key(i)
	}
	return max(rises, falls), min(rises, falls)
}

func (s shape) nearlySorted(key func(row int) float64) bool {
	along, against := s.changes(key)
	return strayEvery*against <= along
}

// span returns the least and the greatest number.
func (s shape) span() (least, greatest float64) {
	least, greatest = math.Inf(1), math.Inf(-1)
	for i := range s.rows {
		least, greatest = min(least, s.Float(i)), max(greatest, s.Float(i))
	}
	return least, greatest
}

func (s shape) dates() bool {
	if s.Kind() == table.Category {
		checked := map[int]bool{}
		for i := range s.rows {
			if !checked[s.Code(i)] && !isDate(s.Text(i)) {
				return false
			}
			checked[s.Code(i)] = true
		}
		return len(checked) > 0
	}
	if s.numbers(likeDay) || s.numbers(likeMonth) {
		return s.distinct() > 2
	}
	// A count of days or seconds is large and varies little, unlike "sales to date".
	if dateName.MatchString(s.Name()) && s.numbers(func(x float64) bool { return x > 1e4 }) {
		least, greatest := s.span()
		return greatest < 4*least
	}
	// Salaries lie among a spreadsheet's days too, so those count only if they sort the rows.
	return s.numbers(func(x float64) bool { return x >= firstDay && x <= lastDay }) &&
		s.nearlySorted(s.Float) && s.distinct() >= fewestRows
}

// likeMonth reports whether a number is written like 202401, and likeDay like 20240131.
func likeMonth(x float64) bool {
	month := math.Mod(x, 100)
	return whole(x) && x > 1900e2 && x < 2100e2 && month >= 1 && month <= 12
}

func likeDay(x float64) bool {
	day := math.Mod(x, 100)
	return likeMonth(math.Floor(x/100)) && day >= 1 && day <= 31
}

func isDate(text string) bool {
	_, ok := cells.ParseDate(text)
	return ok || dateText.MatchString(text)
}

// weights goes by the column's name. A bare "weight" with many values may be in kilograms.
func (s shape) weights() bool {
	bare := strings.EqualFold(strings.TrimSuffix(s.Name(), "s"), "weight") && s.distinct() <= 10
	return (bare || weightName.MatchString(s.Name())) && s.numbers(func(x float64) bool { return x >= 0 })
}

func (s shape) identifier() bool {
	n := s.present()
	if n < fewestRows || s.mostlyMissing() || s.Kind() == table.Number && !s.numbers(whole) {
		return false
	}
	distinct := s.distinct()
	mostDiffer := 2*distinct > n
	if s.Kind() == table.Category {
		return mostDiffer
	}
	// Amounts may all differ too, but they do not fill a range without gaps.
	least, greatest := s.span()
	return distinct == n && greatest-least < 1.5*float64(s.Len()) ||
		idName.MatchString(s.Name()) && (mostDiffer || distinct > encode.MaxLevels)
}

// order tells a running number from a quantity by which the rows happen to be sorted, such
// as an age. That has ties, and is far from uniform or has few values.
func (s shape) order() bool {
	if s.mostlyMissing() || !s.numbers(whole) {
		return false
	}
	if _, against := s.changes(s.Float); against > 0 {
		return false
	}
	n, distinct := s.present(), s.distinct()
	if distinct == n || distinct < evenValues {
		return distinct == n && n >= fewestRows
	}
	least, greatest := s.span()
	rank, rising, falling := 0.0, 0.0, 0.0
	for i := range s.rows {
		place, share := (s.Float(i)-least)/(greatest-least), (rank+0.5)/float64(n)
		rising, falling = max(rising, math.Abs(place-share)), max(falling, math.Abs(1-place-share))
		rank++
	}
	return min(rising, falling) <= evenGap
}
