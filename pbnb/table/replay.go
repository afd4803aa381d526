package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
)

// Apply returns the table with the recipe's columns made as they were before.
// Columns from a file are read again from their cells, and derived ones are
// computed. Levels get their former spelling. The rows, and all other columns,
// stay as they are. Given names, it makes only those of its columns.
//
// No step is taken twice. A column that Go code has given or derived under the
// name of a finished column is taken as finished, so Apply leaves alone both its
// own result and the table that the recipe came from.
func (r Recipe) Apply(t *Table, names ...string) (*Table, error) {
	if r.plan == nil {
		return t, nil
	}
	p := &replay{plan: r.plan, table: t, made: make(map[use]made, len(r.plan.Steps)), fresh: map[use]bool{}, derived: map[[2]string]bool{}}
	for _, s := range p.Steps {
		if s.Formula != "" {
			p.derived[[2]string{s.Name, s.Formula}] = true
		}
	}
	wanted := p.chosen(names)
	columns, taken := make([]*Column, len(wanted)), make(map[string]string, len(wanted))
	for j, u := range wanted {
		c, err := p.column(u)
		if err != nil {
			return nil, err
		}
		// The new table keeps its own letter case, and its own missing codes.
		if have, err := t.Column(u.Name); err == nil && (have.name == u.Name || !slices.ContainsFunc(p.Columns, func(u use) bool { return u.Name == have.name })) {
			if c = c.renamed(have.name); have.history().Name == c.origin.Name && have.history().Formula == c.origin.Formula {
				c = c.changed(slices.DeleteFunc(slices.Clone(have.history().Then), func(own change) bool { return own.Category }))
			}
		} else if s := p.Steps[u.Step]; err == nil && s.Formula == "" && s.Name == u.Name {
			return nil, fmt.Errorf("columns %q and %q are both needed, and the table has only %[2]q: add the other", u.Name, have.name)
		}
		if other, ok := taken[c.name]; ok {
			return nil, fmt.Errorf("columns %q and %q are both needed, and the table has only %q: add the other", other, u.Name, c.name)
		}
		columns[j], taken[c.name] = c, u.Name
	}
	out, err := t.With(columns...)
	if f := t.file(); err == nil && f != nil && f.blankRows && !p.File.Sections {
		out.warnings = slices.Concat(out.warnings, lacking(out.warnings, []string{"Blank rows were skipped. If they are cases, read the file with table.Like, which keeps their places."}))
	}
	return out, err
}

// chosen returns the columns that the names stand for, or all if there are none.
func (p *plan) chosen(names []string) []use {
	if len(names) == 0 {
		return p.Columns
	}
	exact, loose := make(map[string]bool, len(p.Columns)), map[string]bool{}
	for _, u := range p.Columns {
		exact[u.Name] = false
	}
	for _, name := range names {
		if _, ok := exact[name]; ok {
			exact[name] = true
		} else {
			loose[strings.ToLower(cleanName(name))] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Columns), func(u use) bool { return !exact[u.Name] && !loose[strings.ToLower(u.Name)] })
}

// A replay follows a plan on one table.
type replay struct {
	*plan
	table   *Table
	made    map[use]made
	fresh   map[use]bool
	derived map[[2]string]bool // The names and formulas of the derived steps.
}

type made struct {
	*Column
	err error
}

func (p *replay) column(u use) (*Column, error) {
	m, ok := p.made[u]
	if !ok {
		s := &p.Steps[u.Step]
		if m.Column, m.err = p.find(u, s); m.err == nil {
			m.Column = m.changed(s.Then).respelt(s.Levels).renamed(u.Name)
		}
		p.made[u] = m
	}
	return m.Column, m.err
}

// find returns a step's column before any change: the one that the user has
// prepared, or else one made from the raw columns, or else a finished one in the file.
func (p *replay) find(u use, s *step) (*Column, error) {
	have, absent := p.stage(u.Name, s)
	if absent == nil && !have.isRaw() && (s.Formula == "" || !p.isFresh(u)) {
		return s.reread(have)
	}
	var lack error
	if s.Formula == "" {
		var raw *Column
		if raw, lack = p.stage(s.Name, s); lack == nil {
			return s.reread(raw)
		}
	} else {
		columns := make([]*Column, len(s.Inputs))
		for k := 0; k < len(columns) && lack == nil; k++ {
			columns[k], lack = p.column(s.Inputs[k])
		}
		if lack == nil {
			return s.derive(columns, p.table.Len())
		}
	}
	switch {
	case absent == nil && !slices.Contains(p.Reused, u.Name):
		return s.reread(have)
	case s.Formula != "":
		return nil, fmt.Errorf("column %q is derived as %.200q: %.1000w", u.Name, s.Formula, lack)
	case s.Name != u.Name:
		return nil, fmt.Errorf("column %q was named %q in the file: %w", u.Name, s.Name, lack)
	}
	return nil, lack
}

// stage returns the table's column of a name, unless that is the result of
// another step, as when x has already been replaced by log(x).
func (p *replay) stage(name string, s *step) (*Column, error) {
	c, err := p.table.Column(name)
	if err == nil && c.origin != nil && c.origin.Formula != s.Formula && p.derived[[2]string{c.origin.Name, c.origin.Formula}] {
		return nil, fmt.Errorf("column %q has already been replaced by %.200q: give the table as it was read", name, c.origin.Formula)
	}
	return c, err
}

// isRaw reports whether the column is one of a file, under its name there.
func (c *Column) isRaw() bool {
	return c.origin != nil && c.origin.file != nil && c.origin.Name == c.name
}

// isFresh reports whether the user has derived a column as the recipe does, from
// cells that are still there. They may have been misread, so it is derived again.
func (p *replay) isFresh(u use) bool {
	fresh, ok := p.fresh[u]
	if !ok {
		s := p.Steps[u.Step]
		c, err := p.table.Column(u.Name)
		fresh = err == nil && c.origin != nil && c.origin.Formula == s.Formula && (s.Formula != "" || c.cells.kept() && c.origin.Name == s.Name) &&
			!slices.ContainsFunc(s.Inputs, func(input use) bool { return !p.isFresh(input) })
		p.fresh[u] = fresh
	}
	return fresh
}

func (s *step) derive(columns []*Column, rows int) (*Column, error) {
	f, err := formula.Parse(s.Formula)
	if err != nil {
		return nil, err
	}
	c, err := derive(s.Name, s.Formula, f, columns, rows)
	if err != nil {
		return nil, fmt.Errorf("column %q: %w", s.Name, err)
	}
	if s.Kind == Category { // Its categories may all be missing here.
		c = c.asCategory()
	}
	for _, input := range columns {
		for _, w := range input.warnings {
			if input.name == s.Name { // It is about to be replaced.
				c.remark("", w)
			}
		}
	}
	return c, nil
}

// changed returns the column after those changes that it has not had.
func (c *Column) changed(changes []change) *Column {
	for _, ch := range changes {
		had := func(own change) bool { return slices.Equal(own.Missing, ch.Missing) }
		if len(ch.Missing) > 0 && !slices.ContainsFunc(c.history().Then, had) {
			c = c.without(ch.Missing).after(c, ch)
		}
		if ch.Category && c.kind == Number {
			c = c.asCategory().after(c, ch)
		}
	}
	return c
}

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
		var d draft
		r := &reader{settings: settings{missing: o.Missing, decimal: o.file.decimal, dates: o.file.dates}, file: o.file}
		d.fill(r, o.Name, c.Len(), cells.all(), &s.reading)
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
