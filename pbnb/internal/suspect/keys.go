package suspect

import (
	"math"
	"slices"
	"strconv"

	"github.com/pbnb/pbnb/pbnb/table"
)

// This file finds the columns by which a case can be followed from one table to another.

// longestKey is the first whole number with more digits than R and spreadsheets keep.
const longestKey = 1e15

// SharedKey reports whether a column of one table and its namesake in another are an ID that
// gives each row of both a value of its own. A case is then in both only if its value is.
func SharedKey(a, b *table.Column) bool {
	kind := shape{a}.key()
	if kind == noKey || kind != (shape{b}).key() {
		return false
	}
	// Amounts may all differ too, so numbers must look like an ID.
	return kind == textKey || asNumbers(a).identifier() || asNumbers(b).identifier()
}

type keyKind int

const (
	noKey keyKind = iota
	textKey
	numberKey
)

// key says what a column holds, if that tells all its rows apart and is likely to be the same in any
// other file. Dates and measurements are written in many ways, and row numbers are given afresh.
func (s shape) key() keyKind {
	if s.Len() == 0 || s.Missing() > 0 || s.distinct() < s.Len() || s.dates() {
		return noKey
	}
	n := asNumbers(s.Column)
	if 2*n.present() <= n.Len() { // A few codes, such as 12e3, read as numbers by chance.
		return textKey
	}
	exact := func(x float64) bool { return whole(x) && math.Abs(x) < longestKey }
	if n.Missing() > 0 || !n.numbers(exact) {
		return noKey
	}
	least, greatest := n.span()
	if (least == 0 || least == 1) && greatest-least < float64(n.Len()) {
		return noKey
	}
	return numberKey
}

// asNumbers goes by a column's values, since numbers may have been read as categories.
// Any other text is missing.
func asNumbers(c *table.Column) shape {
	if c.Kind() == table.Number {
		return shape{c}
	}
	values := slices.Repeat([]float64{math.NaN()}, c.Len())
	for i := range values {
		if x, err := strconv.ParseFloat(c.Text(i), 64); err == nil {
			values[i] = x
		}
	}
	return shape{table.Numbers(c.Name(), values)}
}
