package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/pbnb/pbnb/pbnb/table/internal/columnar"
)

// Stata and Parquet files state the type of each column, so nothing is worked out.

func (r *reader) readParquet(data string) ([]*Column, error) {
	if columnar.ReadParquet == nil {
		return nil, errors.New(`it is a Parquet file: to read those, add import _ "github.com/pbnb/pbnb/pbnb/table/parquet"`)
	}
	stored, err := columnar.ReadParquet(data)
	if err != nil {
		return nil, err
	}
	r.note("Parquet file.")
	columns := make([]*Column, len(stored))
	for j, c := range stored {
		name := cleanName(c.Name)
		if name == "" {
			name = fmt.Sprintf("V%d", j+1)
		}
		if c.Codes != nil {
			columns[j] = r.texts(name, labels{c.Texts, c.Codes}, cleanText)
		} else {
			columns[j] = r.numbers(name, c.Numbers)
		}
		columns[j].remark(c.Note, "")
	}
	return r.adopt(columns)
}

// texts takes over the labels, and leaves out those that were declared missing.
func (r *reader) texts(name string, l labels, clean func(string) string) *Column {
	for i, level := range l.levels {
		if l.levels[i] = clean(level); slices.Contains(r.missing, l.levels[i]) {
			l.levels[i] = ""
		}
	}
	return categoryColumn(name, l)
}

// numbers takes over the values, and leaves out infinities and those that were
// declared missing.
func (r *reader) numbers(name string, values []float64) *Column {
	var codes []float64
	for _, code := range r.missing {
		if v, err := strconv.ParseFloat(code, 64); err == nil {
			codes = append(codes, v)
		}
	}
	warning := ""
	for i, v := range slices.Backward(values) {
		if slices.Contains(codes, v) {
			values[i] = math.NaN()
		} else if math.IsInf(v, 0) {
			values[i], warning = math.NaN(), fmt.Sprintf("has infinite values, first in row %d, which counted as missing.", i+1)
		}
	}
	c := numberColumn(name, values)
	c.remark("", warning)
	return c
}

// adopt records where typed columns came from, and applies Verbatim.
func (r *reader) adopt(columns []*Column) ([]*Column, error) {
	for _, c := range columns {
		c.declared = r.missing
		c.origin = c.history()
		c.origin.file = r.file
	}
	t, err := New(columns...)
	if err == nil && len(r.verbatim) > 0 {
		t, err = t.AsCategory(r.verbatim...)
	}
	return t.Columns(), err
}
