package export

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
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
	values, folded := map[float64]int{}, map[string]int{}
	for _, label := range known {
		values[c.valueOf(label)]++
		folded[strings.ToLower(label)]++
	}
	var byText, byValue, byLetters []when
	for place, label := range labels {
		if v := c.valueOf(label); isFinite(v) && (values[v] == 1 || c.Kind == table.Number) {
			byValue = append(byValue, when{x.literal(v), result(place)})
		}
		if label == "" || c.Kind == table.Number {
			continue
		}
		for _, form := range forms(label) {
			if _, taken := slices.BinarySearch(known, form); form == label || !taken {
				byText = append(byText, when{x.f("%s", form), result(place)})
			}
		}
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

// valueOf returns the column's number where it holds a label, or NaN.
func (c *column) valueOf(label string) float64 {
	const exactDigits = 15 // A longer code would equal its neighbours.
	v, err := strconv.ParseFloat(label, 64)
	lower := strings.ToLower(label)
	truth, isTruth := truths[lower]
	switch {
	case c.Dates:
		return formula.Day(label)
	case lower == "true", lower == "false", isTruth && c.Kind == table.Category && c.Labels == nil:
		return truth
	case err != nil, len(label) > exactDigits && c.Kind == table.Category:
		return math.NaN()
	}
	return v
}

// forms lists the cells that the reader turns into a label, beyond what [exporter.cleaned] does. Accents may
// be characters of their own, and a spreadsheet's guard may come first.
func forms(label string) []string {
	return slices.Compact([]string{table.SafeText(label), label, norm.NFD.String(label)})
}

// cleaned trims a text and replaces its look-alikes, as the reader does. It leaves alone a column whose
// levels would change, since that came from no file.
func (x *exporter) cleaned(text expr, step *table.Step) expr {
	levels := step.Levels
	if k := sourceNamed(&x.rule.Encoder, step.Name); k >= 0 {
		levels = slices.Concat(levels, x.rule.Encoder.Sources[k].Levels)
	}
	if slices.ContainsFunc(levels, func(level string) bool { return level != cells.Tidy(level) }) {
		return text
	}
	text = x.f("trim(%s, %s)", text, padding())
	for pair := range slices.Chunk(cells.LookAlikes, 2) {
		text = x.f("replace(%s, %s, %s)", text, pair[0], pair[1])
	}
	return x.let(text)
}

// padding holds the characters that the reader trims, but for NUL, which SQL cannot spell.
var padding = sync.OnceValue(func() string {
	var found []rune
	for r := rune(1); r <= math.MaxUint16; r++ {
		if cells.IsPadding(r) {
			found = append(found, r)
		}
	}
	return string(found)
})

// spellings lists a label in the letter cases that an engine may not fold. SQLite folds only A to Z.
func spellings(label string) []string {
	found, lower := []string{label}, strings.ToLower(label)
	for _, other := range []string{lower, strings.ToUpper(label)} {
		same := func(known string) bool { return lowerASCII(known) == lowerASCII(other) }
		if strings.ToLower(other) == lower && !slices.ContainsFunc(found, same) {
			found = append(found, other)
		}
	}
	return found
}
