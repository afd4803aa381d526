package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// MarkMissing returns the table with some values of a column, such as "999" or
// "unknown", declared missing. A code may be written as in the file, such as "9,999".
// It is no mistake if no row holds a code.
func (t *Table) MarkMissing(name string, codes ...string) (*Table, error) {
	old, err := t.Column(name)
	if err != nil {
		return nil, fmt.Errorf("MarkMissing: %w", err)
	}
	codes = old.history().withValues(codes)
	return t.put(old.without(codes).after(old, change{Missing: codes}))
}

// withValues returns some codes, and the values that they are read as where those are spelt
// otherwise: 9999 for 9,999, or 1900-01-01 for 01/01/1900.
func (r *reading) withValues(codes []string) []string {
	all := slices.Clone(codes)
	for _, code := range codes {
		value, mark, n := []string{code}, max(r.Decimal, point), parseNumeral(code)
		isNumber := r.Kind == Number && n.valid&mark != 0 && (n.unit == r.Unit || n.unit == "")
		plain, err := strconv.ParseFloat(code, 64)
		switch {
		case r.Dates != "":
			cells.StandardiseDate(value, r.Dates)
		case isNumber && (err != nil || plain != n.value(mark)):
			value[0] = formatNumber(n.value(mark))
		}
		all = append(all, lacking(all, value)...)
	}
	return all
}

// without returns the column with some values declared missing.
func (c *Column) without(codes []string) *Column {
	var numbers []float64
	for _, code := range codes {
		if v, err := strconv.ParseFloat(code, 64); err == nil {
			numbers = append(numbers, v)
		}
	}
	values, spelt := slices.Clone(c.numbers.slice()), labels{c.labels.levels, slices.Clone(c.labels.codes)}
	for i := range c.Len() {
		former := c.former.at(i)
		if slices.Contains(numbers, c.Float(i)) || slices.Contains(codes, spelt.at(i)) || former != "" && slices.Contains(codes, former) {
			if values != nil {
				values[i] = math.NaN()
			}
			if spelt.codes != nil {
				spelt.codes[i] = -1
			}
		}
	}
	out := c.refill(numberList{stored: values}, spelt)
	out.declared = slices.Concat(c.declared, lacking(c.declared, codes))
	out.remark("Declared missing: "+setting.List(codes)+".", "")
	return out
}
