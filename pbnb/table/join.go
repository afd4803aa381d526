package table

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Join returns the table with the other table's columns beside its own, matched
// by key columns that both have. Every row keeps its place, so a key may occur
// only once in the other table. A row without a match gets missing values, with
// a warning. A missing key matches nothing.
func (t *Table) Join(other *Table, keys ...string) (*Table, error) {
	if len(keys) == 0 {
		return nil, errors.New(`Join: name the key columns, as in Join(other, "id")`)
	}
	left, errLeft := t.named("Join", keys)
	right, errRight := other.named("Join, in the other table", keys)
	if err := errors.Join(errLeft, errRight); err != nil {
		return nil, err
	}
	for k := range keys {
		if left[k].kind != right[k].kind { // A code may be a number in one file, and verbatim in the other.
			left[k], right[k] = left[k].asCategory(), right[k].asCategory()
		}
	}
	places := map[string]int{}
	for i := range other.Len() {
		key, whole := keyOf(right, i)
		if first, twice := places[key]; twice {
			return nil, fmt.Errorf("Join: rows %d and %d of the other table both have the key %.100s: add a key column, or Summarise that table first", first+1, i+1, key)
		} else if whole {
			places[key] = i
		}
	}
	rows, unmatched := make([]int, t.Len()), 0
	for i := range rows {
		key, _ := keyOf(left, i)
		var ok bool
		if rows[i], ok = places[key]; !ok {
			rows[i], unmatched = -1, unmatched+1
		}
	}
	columns := t.Columns()
	rest, _ := other.Drop(keys...) // They were found above.
	for _, c := range rest.Columns() {
		if _, taken := t.index[c.name]; taken {
			return nil, fmt.Errorf("Join: both tables have a column %q: Rename or Drop one, or make it a key", c.name)
		}
		columns = append(columns, c.take(rows).detached())
	}
	history := Table{notes: t.notes, warnings: slices.Concat(t.warnings, other.warnings), sampling: t.sampling}
	if first := slices.Index(rows, -1); first >= 0 {
		key, _ := keyOf(left, first)
		history.warnings = append(history.warnings, fmt.Sprintf("Join found no match for %d of %d rows, first for the key %.100s in row %d. "+
			"Their new columns are missing: check that both tables spell the keys alike.", unmatched, t.Len(), key, first+1))
	}
	return history.with(columns)
}

// keyOf spells a row's values, and reports whether it has them all.
func keyOf(columns []*Column, row int) (key string, whole bool) {
	var text []byte
	whole = true
	for k, c := range columns {
		if k > 0 {
			text = append(text, ", "...)
		}
		text, whole = strconv.AppendQuote(text, c.Text(row)), whole && !c.IsMissing(row)
	}
	return string(text), whole
}

// detached returns a column that leaves its table, so that a recipe looks for it
// under its present name, and not for what it was made from.
func (c *Column) detached() *Column {
	out, o := *c, *c.history()
	o.Name, o.Formula, o.Inputs, o.inputs = c.name, "", nil, nil
	out.origin = &o
	return &out
}

// Append returns the table with the other tables' rows below its own. Columns
// are matched by name. One that a table lacks is missing in that table's rows,
// with a warning.
func (t *Table) Append(others ...*Table) (*Table, error) {
	tables := slices.Concat([]*Table{t}, others)
	var names []string
	var history Table
	parts := map[string][]*Column{}
	for k, part := range tables {
		if part = part.orEmpty(); part.sampling != (Sampling{}) && history.sampling != (Sampling{}) && part.sampling != history.sampling {
			return nil, fmt.Errorf("Append: one table has %s, and another %s: append first, and then state the sampling", history.sampling, part.sampling)
		}
		history.sampling = cmp.Or(history.sampling, part.sampling)
		history.notes = append(history.notes, lacking(history.notes, part.notes)...)
		history.warnings = append(history.warnings, lacking(history.warnings, part.warnings)...)
		for _, c := range part.columns {
			if parts[c.name] == nil {
				names, parts[c.name] = append(names, c.name), make([]*Column, len(tables))
			}
			parts[c.name][k] = c
		}
	}
	columns := make([]*Column, len(names))
	for j, name := range names {
		var err error
		if columns[j], err = stack(tables, parts[name]); err != nil {
			return nil, fmt.Errorf("Append: %w", err)
		}
	}
	return history.with(columns)
}

// stack puts one column of several tables end to end. A nil part is missing.
func stack(tables []*Table, parts []*Column) (*Column, error) {
	// A part with no values is of either kind.
	model := max(0, slices.IndexFunc(parts, func(c *Column) bool { return c.Missing() < c.Len() }))
	first := cmp.Or(parts[model], cmp.Or(parts...))
	like := &Column{name: first.name, kind: first.kind, notes: first.notes, origin: first.origin, valueLabels: first.valueLabels}
	var numbers []float64
	var texts []string
	for k, c := range parts {
		for i := range tables[k].Len() {
			if first.kind == Number {
				numbers = append(numbers, c.Float(i))
			} else {
				texts = append(texts, c.Text(i))
			}
		}
		if c == nil && tables[k].Len() > 0 {
			like.remark("", fmt.Sprintf("is not in appended table %d, so it is missing in those rows; %s", k+1, setting.Hint(first.name, tables[k].Names())))
		}
		if c.Missing() == c.Len() {
			continue
		}
		if c.kind != first.kind {
			return nil, fmt.Errorf("column %q is a %s in table %d and a %s in table %d: use AsCategory on the numbers, or read the words as missing",
				c.name, first.kind, model+1, c.kind, k+1)
		}
		like.declared = append(like.declared, lacking(like.declared, c.declared)...)
		like.warnings = append(like.warnings, lacking(like.warnings, c.warnings)...)
		if c.origin != nil && first.origin != nil {
			like.remark("", unitWarning(first.origin.Unit, c.origin.Unit))
		}
		if !maps.Equal(c.valueLabels, first.valueLabels) {
			like.valueLabels = nil
		}
		if c.origin == nil || first.origin == nil || c.origin.Formula != first.origin.Formula {
			like.origin = nil // No one recipe makes all of it.
		}
	}
	if first.kind == Number {
		return like.refill(numbers, labels{}), nil
	}
	return like.refill(nil, encode(len(texts), func(i int) string { return texts[i] })), nil
}
