package table

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// named looks up several columns on behalf of a call.
func (t *Table) named(call string, names []string) ([]*Column, error) {
	columns := make([]*Column, len(names))
	for j, name := range names {
		var err error
		if columns[j], err = t.Column(name); err != nil {
			return nil, fmt.Errorf("%s: %w", call, err)
		}
	}
	return columns, nil
}

// Select returns the named columns, in the given order.
func (t *Table) Select(names ...string) (*Table, error) {
	columns, err := t.named("Select", names)
	if err != nil {
		return nil, err
	}
	return t.with(columns)
}

// Drop returns the table without the named columns.
func (t *Table) Drop(names ...string) (*Table, error) {
	dropped, err := t.named("Drop", names)
	if err != nil {
		return nil, err
	}
	kept := t.Columns()
	for _, c := range dropped {
		kept[t.index[c.name]] = nil
	}
	return t.with(slices.DeleteFunc(kept, func(c *Column) bool { return c == nil }))
}

// With returns the table with more columns. One whose name is taken replaces
// the old column in its place, and keeps its warnings, since it may be made from it.
func (t *Table) With(columns ...*Column) (*Table, error) {
	columns = slices.Clone(columns)
	for j, c := range columns {
		if c != nil {
			columns[j] = t.orEmpty().admit(c)
		}
	}
	return t.put(columns...)
}

// admit returns a column from elsewhere as a later meaning of its name.
func (t *Table) admit(c *Column) *Column {
	if c.origin != nil && c.origin.Formula != "" {
		if own := t.file(); own != nil && (&Table{columns: []*Column{c}}).file() != own {
			c = c.detached() // Its inputs are not this table's, whatever their names.
		}
	}
	old, replaces := t.exactly(c.name)
	if t.meanings.of(c.name) == nil || replaces && c.isFormOf(old) {
		return c
	}
	how := c.identity().How
	if how == fromFile {
		how = fromJoin
	}
	c = c.amended(func(o *origin) { o.Identity = t.meanings.next(c.name, how) })
	if replaces {
		c.inherited = setting.Union(c.inherited, warningsOf(old))
	}
	return c
}

// isFormOf reports whether both columns came of one reading or one formula.
func (c *Column) isFormOf(other *Column) bool {
	return c == other || c.origin != nil && c.identity() == other.identity() && c.origin.file == other.history().file
}

// put is like With, for columns that were made from the table's own.
func (t *Table) put(columns ...*Column) (*Table, error) {
	all := t.Columns()
	for _, c := range columns {
		if j, ok := t.orEmpty().index[c.Name()]; ok && c.Len() == t.Len() {
			all[j] = c
		} else if ok {
			return nil, fmt.Errorf("With: column %q has %d rows, but the table has %d", c.Name(), c.Len(), t.Len())
		} else {
			all = append(all, c)
		}
	}
	return t.with(all)
}

// Rename returns the table with one column renamed.
func (t *Table) Rename(from, to string) (*Table, error) {
	old, err := t.Column(from)
	if err != nil {
		return nil, fmt.Errorf("Rename: %w", err)
	}
	columns := t.Columns()
	columns[t.index[old.name]] = old.renamed(to)
	past := t.past()
	for _, column := range past.sampling.columns() {
		if *column == old.name {
			*column = to
		}
	}
	return past.with(columns)
}

func (c *Column) renamed(name string) *Column {
	if name == c.name && c.origin != nil {
		return c
	}
	out := *c
	out.name, out.origin = name, c.history()
	return &out
}

// Derive returns the table with a column computed by a formula, as in
// [Table.Eval]. Where the result is undefined it is missing, and where it is
// infinite that is an error. A formula that gives text makes categories, as in
// `Home in ["rent", "parents"] ? "tenant" : Home`. For a column that needs Go
// code, see [Table.With].
//
// Here a formula may also read other periods, as in "level / lag(level, 12) - 1" or
// "lead(level, 6) > level": see [Table.Lag].
func (t *Table) Derive(name, formula string) (*Table, error) {
	t, err := t.derived(name, formula)
	if err != nil {
		return nil, fmt.Errorf("Derive(%q): %w", name, err)
	}
	return t, nil
}

func (t *Table) derived(name, formula string) (*Table, error) {
	c, err := t.compute(name, formula)
	if err != nil {
		return nil, err
	}
	c.origin.Identity = t.orEmpty().meanings.next(name, computedBy(formula))
	return t.put(c)
}

// Filter returns the rows for which a condition, written as in [Table.Eval], is true.
//
// If a missing value leaves the condition open, that is an error, so that no
// row is lost by accident. Say what should happen: "(Income > 100) ?? false".
func (t *Table) Filter(condition string) (*Table, error) {
	yes, _, err := t.partition(condition)
	if err != nil {
		return nil, fmt.Errorf("Filter: %w", err)
	}
	return t.filtered(yes, condition)
}

// Split is like [Table.Filter], and also returns the other rows.
func (t *Table) Split(condition string) (yes, no *Table, err error) {
	in, out, err := t.partition(condition)
	if err != nil {
		return nil, nil, fmt.Errorf("Split: %w", err)
	}
	yes, errYes := t.filtered(in, condition)
	no, errNo := t.filtered(out, condition)
	return yes, no, errors.Join(errYes, errNo)
}

// filtered returns the rows that a condition chose. What is doubted in its columns
// now holds for the whole table, whose prevalence these rows may not share.
func (t *Table) filtered(rows []int, condition string) (*Table, error) {
	out, err := t.Rows(rows)
	if err != nil {
		return nil, err
	}
	_, columns, _ := t.bind(condition) // It has been evaluated.
	out.warnings = setting.Union(out.warnings, warningsOf(columns...))
	if out.sampling.Prevalence > 0 && out.Len() < t.Len() {
		out.filteredSince = true
	}
	return out, nil
}

func (t *Table) partition(condition string) (yes, no []int, err error) {
	values, err := t.Eval(condition)
	for i, v := range values {
		switch {
		case v == 1:
			yes = append(yes, i)
		case v == 0:
			no = append(no, i)
		case math.IsNaN(v):
			return nil, nil, fmt.Errorf("a missing value leaves the condition open in row %d: write (%.200s) ?? false to count such rows out, or ?? true to count them in", i+1, condition)
		default:
			return nil, nil, fmt.Errorf("%.200q is %g in row %d, and neither true nor false: compare it with something", condition, v, i+1)
		}
	}
	return yes, no, err
}

// AsCategory returns the table with the named columns as categories, for
// numbers that are only codes. The labels are those of [Column.Spelling].
func (t *Table) AsCategory(names ...string) (*Table, error) {
	columns, err := t.named("AsCategory", names)
	if err != nil {
		return nil, err
	}
	for j, c := range columns {
		columns[j] = c.asCategory().after(c, change{Category: true})
	}
	return t.put(columns...)
}

func (c *Column) asCategory() *Column {
	if c.kind == Category {
		return c
	}
	out := categoryColumn(c.name, encode(c.Len(), c.Spelling))
	out.declared, out.origin, out.cells = c.declared, c.origin, c.cells
	out.inherited, out.finished, out.cutOff = c.inherited, c.finished, c.cutOff
	if c.labels.codes == nil { // Without its spellings, stray words and leading zeros stay lost.
		out.warnings = c.warnings
	}
	out.remark("Declared to be categories.", "")
	return out
}
