package table

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
	"github.com/pbnb/pbnb/pbnb/internal/formula"
)

// A Recipe says how some columns were made from a file: how its cells were read,
// and what was then derived, renamed or declared missing. It holds no rows, is
// immutable, and can be saved as JSON. The zero Recipe changes nothing.
type Recipe struct{ plan *plan }

// plan is a recipe's content.
type plan struct {
	File    dialect `json:"file,omitzero"`
	Steps   []step  `json:"steps"` // Each comes after its inputs.
	Columns []use   `json:"columns"`
	// Reused lists the names that stood for another column in the file. A new
	// file's column of such a name cannot stand in for the finished one.
	Reused []string `json:"reused,omitempty"`

	Edition int `json:"edition,omitempty"` // Of the readers.
	// Meanings holds those of its names that stood for several columns in turn. Format 3 adds it.
	Meanings meanings `json:"meanings,omitempty"`
}

// Recipe returns how the named columns were made. Which rows were kept, and how
// tables were joined or summarised, is no part of it, but it knows the columns that
// came from there.
func (t *Table) Recipe(names ...string) (Recipe, error) {
	columns, err := t.named("Recipe", names)
	if err != nil {
		return Recipe{}, err
	}
	p := &plan{Meanings: meanings{}, Edition: edition}
	remember := func(name string) {
		if all := t.meanings.of(name); len(all) > 1 {
			p.Meanings[strings.ToLower(name)] = all
		}
	}
	raw := map[string]bool{}
	if f := t.file(); f != nil {
		p.File = f.dialect
		for _, name := range f.names {
			raw[name] = true
		}
	}
	places := map[*origin]int{}
	var add func(name string, in input) use
	add = func(name string, in input) use {
		o := in.origin
		if _, ok := places[o]; !ok {
			s := o.step
			s.Inputs, s.Identity = slices.Clone(s.Inputs), o.identity()
			s.Levels, s.Closed = in.levels, in.closed
			for k, input := range o.inputs {
				s.Inputs[k] = add(s.Inputs[k].Name, input)
			}
			raw[s.Name] = raw[s.Name] || s.Formula == ""
			places[o] = len(p.Steps)
			p.Steps = append(p.Steps, s)
		}
		remember(name)
		remember(o.Name)
		if raw[name] && (o.Formula != "" || o.Name != name) && !slices.Contains(p.Reused, name) {
			p.Reused = append(p.Reused, name)
		}
		return use{name, places[o]}
	}
	added := map[*Column]bool{}
	for _, c := range columns {
		if !added[c] {
			added[c] = true
			words := c.vocabulary()
			u := add(c.name, input{origin: c.history()})
			p.Columns = append(p.Columns, u)
			p.Steps[u.Step].Levels, p.Steps[u.Step].Closed = words.levels, words.closed
		}
	}
	return Recipe{p}, nil
}

// Shifted returns those of the named columns that the recipe makes with a lag or a lead. They
// read other rows, so make them with [Recipe.Apply] before any rows are left out.
func (r Recipe) Shifted(names ...string) (shifted []string) {
	if r.plan == nil || len(names) == 0 {
		return nil
	}
	for _, u := range r.plan.chosen(names) {
		if s := r.plan.Steps[u.Step]; s.Formula != "" && s.Reach.Period != 0 {
			shifted = append(shifted, u.Name)
		}
	}
	return shifted
}

// file returns the file behind the table's first column that has one.
func (t *Table) file() *file {
	seen := map[*origin]bool{nil: true}
	var next []*origin
	for _, c := range t.orEmpty().columns {
		next = append(next, c.origin)
	}
	for i := 0; i < len(next); i++ {
		if o := next[i]; !seen[o] {
			if o.file != nil {
				return o.file
			}
			seen[o] = true
			for _, in := range o.inputs {
				next = append(next, in.origin)
			}
		}
	}
	return nil
}

// rawNames lists the columns that were read, by their names in the file.
func (p *plan) rawNames() []string {
	var names []string
	seen := map[string]bool{}
	for _, s := range p.Steps {
		if s.Formula == "" && !seen[s.Name] {
			names = append(names, s.Name)
			seen[s.Name] = true
		}
	}
	return names
}

// MarshalJSON implements [json.Marshaler].
func (r Recipe) MarshalJSON() ([]byte, error) { return json.Marshal(r.plan) }

// UnmarshalJSON reads what MarshalJSON writes, and refuses what could not be followed.
func (r *Recipe) UnmarshalJSON(data []byte) error {
	var p *plan
	err := json.Unmarshal(data, &p)
	if err == nil && p != nil {
		p.markEdition()
		err = p.check()
	}
	if err != nil {
		return fmt.Errorf("the recipe is damaged: %w", err)
	}
	r.plan = p
	return nil
}

func (p *plan) check() error {
	if len(p.Steps) > 2*cells.MaxColumns || len(p.Columns) > cells.MaxColumns {
		return cells.ErrColumns
	}
	sound := func(uses []use, before int) bool {
		return !slices.ContainsFunc(uses, func(u use) bool { return u.Name == "" || u.Step < 0 || u.Step >= before })
	}
	for i, s := range p.Steps {
		keys, shifted := len(s.Inputs), false
		if s.Formula != "" {
			f, err := formula.Accepted.ParseShifted(s.Formula)
			if err != nil {
				return err
			}
			keys, shifted = keys-len(f.Columns()), f.Shifted()
		}
		fits := keys == 0 && s.Calendar == nil
		if shifted {
			fits = (keys == 1 || keys == 2) && s.Calendar.isUsable()
		}
		if s.Name == "" || !fits || !sound(s.Inputs, i) {
			return fmt.Errorf("step %d has no name, or inputs that do not fit", i)
		}
	}
	if !sound(p.Columns, len(p.Steps)) {
		return errors.New("a column has no name or no step")
	}
	_, err := newSettings(p.File.options())
	return err
}

func (d dialect) options() (options []Option) {
	if separator, size := utf8.DecodeRuneInString(d.Separator); size > 0 {
		options = append(options, Separator(separator))
	}
	if d.Header != nil {
		options = append(options, Header(*d.Header))
	}
	if d.Encoding != "" {
		options = append(options, Encoding(d.Encoding))
	}
	return append(options, Sheet(d.Sheet))
}

// readings returns how each of a file's columns was read, by its name in lower
// case. Names that differ only in case have none, and wait for Apply.
func (p *plan) readings() map[string]*reading {
	found, names := map[string]*reading{}, map[string]string{}
	for _, s := range cmp.Or(p, &plan{}).Steps {
		switch key := strings.ToLower(s.Name); {
		case s.Formula != "":
		case names[key] == "":
			found[key], names[key] = &s.reading, s.Name
		case names[key] != s.Name:
			found[key] = nil
		}
	}
	return found
}

// readLike reads a file with the options that were stated for the recipe's own.
// New cases may come in another form, so it gives them up if that finds more of
// the recipe's columns.
func (p *plan) readLike(stated settings, data string, read func(settings) (*Table, error)) (*Table, error) {
	usual, _ := newSettings(p.File.options()) // They have been checked.
	stated.allRows = stated.allRows || p.File.AllRows
	encoded := stated
	if !utf8.ValidString(data) || utf8.RuneCountInString(data) == len(data) { // Nothing is UTF-8 by chance.
		encoded.encoding = cmp.Or(stated.encoding, usual.encoding)
	}
	all := encoded
	all.separator = cmp.Or(all.separator, usual.separator)
	all.header = cmp.Or(all.header, usual.header)
	all.sheet = cmp.Or(all.sheet, usual.sheet)
	attempts := slices.CompactFunc([]settings{all, encoded, stated}, func(a, b settings) bool {
		return newFile(a).dialect == newFile(b).dialect
	})

	var best *Table
	var failure error
	needed, most := p.rawNames(), 0
	for _, s := range attempts {
		t, err := read(s)
		if err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		if s.sheet != stated.sheet && t.file().workbook {
			t.warnings = append(t.warnings,
				fmt.Sprintf("Read the sheet %q, as for the fit. To choose, use table.Sheet or --sheet.", s.sheet))
		}
		found := 0
		for _, name := range needed {
			if _, err := t.Column(name); err == nil {
				found++
			}
		}
		if found == len(needed) {
			return t, nil
		}
		if found > most || most == 0 { // New cases need not have every column, such as the outcome.
			best, most = t, found
		}
	}
	if best == nil {
		return nil, failure
	}
	return best, nil
}
