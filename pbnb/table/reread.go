package table

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// agrees reports whether a column's cells were read in the step's way and left no
// doubt, so that reading them again would give the same.
func (s *step) agrees(c *Column) bool {
	plain := func(r *reading) bool { return !r.Strays && r.Dates == "" && r.Labels == nil }
	o := c.origin
	return o != nil && o.file != nil && o.Then == nil && c.warnings == nil && c.valueLabels == nil && plain(&o.reading) && plain(&s.reading) &&
		o.Kind == s.Kind && o.Unit == s.Unit && o.Verbatim == s.Verbatim && slices.Equal(o.Missing, s.Missing) &&
		(o.Decimal == 0 || o.Decimal == s.Decimal && o.file.shown&^s.Decimal == 0)
}

// reread reads a column's cells in the step's way. Values that came with their
// type stay, but for missing codes and labels.
func (s *step) reread(c *Column) (*Column, error) {
	if s.agrees(c) {
		return c, nil
	}
	o, names, cells := c.history(), c.valueLabels, c.cells
	if !cells.kept() && o.file != nil && c.kind == Category && names == nil && len(o.Then) == 0 {
		cells = c.spelling()
	}
	if cells.kept() && o.file != nil {
		d := o.draft(cells, &s.reading)
		mark := d.ownMark()
		if mark == 0 && d.numeric() && d.ambiguous >= 0 {
			var err error
			if mark, err = d.borrowMark(o.file.shown); err != nil && o.Decimal == 0 {
				return nil, err
			} else if err != nil {
				mark = o.Decimal
			}
		}
		c = d.column(mark)
	}
	if s.Kind == Category && c.valueLabels == nil && (names != nil || s.Labels != nil) {
		c = c.labelled(names, s.Labels)
	}
	return c.changed([]change{{Missing: lacking(c.declared, s.Missing)}}), nil
}

// draft starts to read some cells of the origin's file again, with the options that were stated for it.
func (o *origin) draft(cells spellings, like *reading) *draft {
	var d draft
	r := &reader{settings: settings{missing: o.Missing, decimal: o.file.decimal, dates: o.file.dates}, file: o.file}
	d.fill(r, o.Name, cells.len(), cells.all(), like)
	return &d
}

// labelled returns categories, with each code replaced by its label. With labels
// of its own the column holds codes. Otherwise it may hold codes or labels.
func (c *Column) labelled(own, usual map[int]string) *Column {
	names, known := own, map[string]bool{}
	if own == nil {
		names = usual
		for _, name := range usual {
			known[name] = true
		}
	}
	l := labels{c.Levels(), slices.Clone(c.coded().codes)}
	for i, level := range l.levels {
		if v, err := strconv.ParseFloat(level, 64); err == nil && v == math.Trunc(v) && math.Abs(v) < 1<<53 && !known[level] {
			l.levels[i] = cmp.Or(names[int(v)], level)
		}
		if slices.Contains(c.declared, l.levels[i]) {
			l.levels[i] = ""
		}
	}
	out := categoryColumn(c.name, l)
	out.valueLabels, out.declared, out.origin = names, c.declared, c.origin
	if own != nil {
		out.cells = c.cells
	}
	return out
}
