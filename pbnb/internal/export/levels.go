package export

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/table"
)

// A typed column has lost its file's spelling: 01 is 1 or 1.0, TRUE is true or 1, and DuckDB reads
// yes and no as true and false. So a level is found by its value as well as by its text.

// A matching says whether letter case counts.
type matching bool

const exactCase, anyCase matching = false, true

// lookup gives the result for the label that a column holds, by its place among the labels. Labels that
// share a value, or differ only in letter case, were told apart by the fit, and must be spelt just so.
func (x *exporter) lookup(c *column, labels []string, match matching, result func(place int) expr, otherwise expr) expr {
	known := slices.Compact(slices.Sorted(slices.Values(slices.Concat(labels, c.Levels))))
	logical := c.Labels == nil && len(c.Levels) > 0 && !slices.ContainsFunc(c.Levels, func(level string) bool { return !isTruth(level) })
	values, folded := map[float64]int{}, map[string]int{}
	for _, label := range known {
		values[c.valueOf(label, logical)]++
		folded[strings.ToLower(label)]++
	}
	var byText, byValue, byLetters []when
	for place, label := range labels {
		if v := c.valueOf(label, logical); isFinite(v) && (values[v] == 1 || c.Kind == table.Number) {
			byValue = append(byValue, when{x.literal(v), result(place)})
		}
		if label == "" || c.Kind == table.Number {
			continue
		}
		byText = append(byText, when{x.f("%s", label), result(place)})
		if match == anyCase && folded[strings.ToLower(label)] == 1 {
			for _, spelling := range spellings(label) {
				byLetters = append(byLetters, when{x.f("lower(%s)", spelling), result(place)})
			}
		}
	}
	return x.match(c.text, byText, x.match(c.number, byValue, x.match(x.f("lower(%s)", c.text), byLetters, otherwise)))
}

func (x *exporter) quotedAmong(labels []string) func(place int) expr {
	return func(place int) expr { return x.f("%s", labels[place]) }
}

// placeAmong gives the place of the label that a column holds, or −1.
func (x *exporter) placeAmong(c *column, labels []string, match matching) expr {
	return x.lookup(c, labels, match, func(place int) expr { return x.f("%s", place) }, x.f("%s", -1))
}

// truths holds the words that some reader takes for a Boolean.
var truths = map[string]float64{"true": 1, "false": 0, "yes": 1, "no": 0, "t": 1, "f": 0}

func isTruth(label string) bool {
	_, ok := truths[strings.ToLower(label)]
	return ok
}

// valueOf returns the column's number where it holds a label, or NaN. It is logical if all its levels are truths.
func (c *column) valueOf(label string, logical bool) float64 {
	const exactDigits = 15 // A longer code would equal its neighbours.
	v, err := strconv.ParseFloat(label, 64)
	switch lower := strings.ToLower(label); {
	case c.Dates:
		return formula.Day(label)
	case lower == "true", lower == "false", logical && isTruth(label):
		return truths[lower]
	case err != nil, len(label) > exactDigits && c.Kind == table.Category:
		return math.NaN()
	}
	return v
}

// spellings lists a label in the letter cases that an engine may not fold. SQLite folds only A to Z.
func spellings(label string) []string {
	found := []string{label}
	for _, other := range []string{strings.ToLower(label), strings.ToUpper(label)} {
		same := func(known string) bool { return lowerASCII(known) == lowerASCII(other) }
		if strings.ToLower(other) == strings.ToLower(label) && !slices.ContainsFunc(found, same) {
			found = append(found, other)
		}
	}
	return found
}
