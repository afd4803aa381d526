package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Apply returns the table with the recipe's columns made as they were before.
// Columns from a file are read again from their cells, and derived ones are
// computed. Levels get their former spelling. The rows, and all other columns,
// stay as they are. Given names, it makes only those of its columns.
//
// No step is taken twice, and none is skipped. A table that has had some of the steps gets
// the rest, so Apply leaves alone both its own result and the table that the recipe came
// from. Any other column that Go code has given or derived under the name of a finished
// column is taken as finished. It is an error if a column could be of either stage, or if
// many rows hold none of a category's usual levels. [Table.AsFinished] overrides both.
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
		s := &p.Steps[u.Step]
		have, err := t.Column(u.Name)
		switch {
		case err != nil:
		case have.name == u.Name || !slices.ContainsFunc(p.Columns, func(u use) bool { return u.Name == have.name }):
			c = c.renamed(have.name)
			own := have.history()
			if own.Name == c.origin.Name && own.Formula == c.origin.Formula && !p.Meanings.confuses(u.Name, own.identity(), s.Identity) {
				c = c.changed(slices.DeleteFunc(slices.Clone(own.Then), func(made change) bool { return made.Category }))
			}
		case s.Formula == "" && s.Name == u.Name:
			return nil, errBothNeeded(u.Name, have.name, have.name)
		}
		if other, ok := taken[c.name]; ok {
			return nil, errBothNeeded(other, u.Name, c.name)
		}
		columns[j], taken[c.name] = c, u.Name
	}
	out, err := t.put(columns...)
	if f := t.file(); err == nil && f != nil && f.blankRows && !p.File.Sections {
		out.warnings = setting.Union(out.warnings, []string{"Blank rows were skipped. If they are cases, read the file with table.Like, which keeps their places."})
	}
	return out, err
}

func errBothNeeded(one, other, found string) error {
	return fmt.Errorf("columns %q and %q are both needed, and the table has only %q: add the other", one, other, found)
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

	identities map[identity]*Column // The table's columns, once one is sought there.
}

type made struct {
	*Column
	err error
}

func (p *replay) column(u use) (*Column, error) {
	m, ok := p.made[u]
	if !ok {
		m.Column, m.err = p.find(u, &p.Steps[u.Step])
		if m.err == nil {
			m.Column = m.renamed(u.Name)
		}
		p.made[u] = m
	}
	return m.Column, m.err
}

// find returns a step's column: the one that the user has prepared, or else one
// made from the raw columns, or else a finished one in the file.
func (p *replay) find(u use, s *step) (*Column, error) {
	if c, ok := p.table.exactly(u.Name); ok && c.finished && slices.Contains(p.Columns, u) {
		return s.accept(c)
	}
	have, absent := p.stage(u.Name, s)
	if absent == nil && !have.isRaw() && (s.Formula == "" || !p.isFresh(u)) {
		return s.accept(have)
	}
	var lack error
	if s.Formula == "" {
		var raw *Column
		raw, lack = p.stage(s.Name, s)
		if lack == nil && !errors.Is(absent, errUnclear) {
			return s.accept(raw)
		}
	}
	if moved := p.elsewhere(s); moved != nil && absent != nil {
		return s.accept(moved)
	}
	if errors.Is(absent, errUnclear) {
		return nil, absent
	}
	if s.Formula != "" {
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
		return s.accept(have)
	case s.Formula != "":
		return nil, fmt.Errorf("column %q is derived as %.200q: %.1000w", u.Name, s.Formula, lack)
	case s.Name != u.Name:
		return nil, fmt.Errorf("column %q was named %q in the file: %w", u.Name, s.Name, lack)
	}
	return nil, lack
}

// errUnclear is for a column from Go, whose values show nothing of the steps behind them.
var errUnclear = errors.New("it was given in Go, and so was one that the fit replaced")

const prepareAlike = "prepare the table as for the fit, or declare the column finished with AsFinished or pbnb decide --finished"

// stage returns the table's column of a name, unless that is the result of
// another step, as when x has already been replaced by log(x), or has yet to be.
func (p *replay) stage(name string, s *step) (*Column, error) {
	c, err := p.table.Column(name)
	if err != nil {
		return nil, err
	}
	if o := c.origin; o != nil && o.Formula != s.Formula && p.derived[[2]string{o.Name, o.Formula}] {
		return nil, fmt.Errorf("column %q has already been replaced by %.200q: give the table as it was read", name, o.Formula)
	}
	switch id := c.identity(); {
	case !p.Meanings.confuses(name, id, s.Identity):
		return c, nil
	case c.name != name && slices.Contains(p.Meanings.of(name), id):
		return nil, errBothNeeded(name, c.name, c.name)
	case id.How == fromGo:
		return nil, fmt.Errorf("column %q may not be finished, since %w: %s", name, errUnclear, prepareAlike)
	}
	return nil, fmt.Errorf("the fit had several columns named %q in turn, and this is not the one that is needed: %s", name, prepareAlike)
}

// elsewhere returns the column that a step made, under whatever name it now has, or nil.
func (p *replay) elsewhere(s *step) *Column {
	if p.identities == nil {
		p.identities = map[identity]*Column{}
		for _, c := range slices.Backward(p.table.orEmpty().columns) {
			p.identities[c.identity()] = c
		}
	}
	return p.identities[s.Identity]
}

// accept returns one of the table's columns as the result of the step.
func (s *step) accept(have *Column) (*Column, error) {
	if err := s.checkPeriod(have); err != nil {
		return nil, err
	}
	c, err := s.reread(have)
	if err != nil {
		return nil, err
	}
	c = s.finish(c).reaching(s.Reach)
	if c == have {
		return c, s.checkLevels(c)
	}
	out := *c
	out.inherited, out.finished, out.unfiltered = have.inherited, have.finished, have.unfiltered
	out.cutOff = have.cutOff
	return &out, s.checkLevels(&out)
}

// finish gives a column the step's changes, spellings and identity.
func (s *step) finish(c *Column) *Column {
	c = c.changed(s.Then)
	if s.Identity == (identity{}) {
		return c.respelt(s.Levels, spellingKey)
	}
	return s.matchTruth(c).respelt(s.Levels, levelKey).identified(s.Identity)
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
		c, err := p.stage(u.Name, &s)
		switch {
		case err != nil || c.origin == nil || c.origin.Formula != s.Formula:
		case s.Calendar != nil: // The rows that it read may have been left out since.
		case s.Formula == "":
			fresh = c.cells.kept() && c.origin.Name == s.Name
		default:
			fresh = !c.origin.stacked && !slices.ContainsFunc(s.Inputs, func(input use) bool { return !p.isFresh(input) })
		}
		p.fresh[u] = fresh
	}
	return fresh
}

func (s *step) derive(columns []*Column, rows int) (*Column, error) {
	c, err := s.compute(columns, rows)
	if err != nil {
		return nil, fmt.Errorf("column %q: %w", s.Name, err)
	}
	if s.Kind == Category { // Its categories may all be missing here.
		c = c.asCategory()
	}
	return s.finish(c), nil
}

// compute evaluates the step's formula on new rows, given one column for each of its inputs.
func (s *step) compute(inputs []*Column, rows int) (*Column, error) {
	f, err := formula.Accepted.ParseShifted(s.Formula)
	if err != nil {
		return nil, err
	}
	if s.Calendar == nil {
		return derive(s.Name, s.Formula, f, inputs, rows, nil)
	}
	columns, keys := inputs[:len(f.Columns())], inputs[len(f.Columns()):]
	p, err := s.Calendar.panel(keys)
	if err != nil {
		return nil, err
	}
	c, err := derive(s.Name, s.Formula, f, columns, rows, p)
	if err != nil {
		return nil, err
	}
	c.inherited = setting.Union(c.inherited, s.Calendar.doubt(p.times))
	return c, p.checkHistory(c)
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
