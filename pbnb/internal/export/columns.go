package export

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file follows the recipe: it reads the table's columns, and derives the others.

// A column is the result of a step.
type column struct {
	*table.Step
	// text and number are what it holds, or NULL. The number of a category is the one that its
	// text spells, with true as 1 and false as 0, or for dates the count of days from 1970.
	text, number expr
}

// stepsOf returns the steps of a rule's recipe. One of format 1 has none, and reads each column as it is.
func stepsOf(r *rule.Rule) map[string]*table.Step {
	if steps := r.Recipe.Steps(); steps != nil {
		return steps
	}
	steps := map[string]*table.Step{}
	for _, name := range r.Needs() {
		c := table.Numbers(name, nil)
		if k := sourceNamed(&r.Encoder, name); k >= 0 && !r.Encoder.Sources[k].Numeric {
			c = table.Categories(name, r.Encoder.Sources[k].Levels)
		}
		// A table refuses only a name that no fit can have had, and the rule then has no such column.
		if t, err := table.New(c); err == nil {
			recipe, _ := t.Recipe(name)
			maps.Copy(steps, recipe.Steps())
		}
	}
	return steps
}

// placeOf finds a name as a table does: as it is spelt, or else in another letter case.
func placeOf(names []string, name string) int {
	if k := slices.Index(names, name); k >= 0 {
		return k
	}
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func sourceNamed(e *encode.Encoder, name string) int {
	return placeOf((&rule.Record{Model: rule.Model{Encoder: *e}}).Predictors(), name)
}

// named returns one of the rule's columns.
func (x *exporter) named(name string) *column {
	if step, ok := x.steps[name]; ok {
		return x.column(step)
	}
	names := slices.Sorted(maps.Keys(x.steps))
	if k := placeOf(names, name); k >= 0 {
		return x.column(x.steps[names[k]])
	}
	x.fail("the rule's recipe does not make its column %.80q: the file is damaged", name)
	return &column{&table.Step{}, null, null}
}

func (x *exporter) column(step *table.Step) *column {
	if x.columns[step] != nil {
		return x.columns[step]
	}
	var c *column
	if step.Formula == "" {
		c = x.read(step)
	} else {
		c = x.derive(step)
	}
	c = x.without(c, step.Missing)
	if step.Labels != nil {
		c = x.without(x.labelled(c), step.Missing)
	}
	if step.Dates {
		x.days(c)
	} else if step.Kind == table.Category {
		c = x.withText(step, x.lookup(c, step.Levels, anyCase, x.quotedAmong(step.Levels), c.text))
	}
	x.columns[step] = c
	return c
}

// largestNumber is the greatest size of a number that the query reads, as for a predictor.
const largestNumber = 1e150

// read takes a column from the table, whatever its type.
func (x *exporter) read(step *table.Step) *column {
	if step.Replaced {
		x.fail("column %q replaced another of that name by With, Join or Summarise, and the query cannot take that step: "+
			"give it a name of its own, and fit again", step.Name)
	}
	x.inputs = append(x.inputs, step)
	raw := x.input(step.Name)
	if step.Kind == table.Category {
		text := x.cleaned(x.let(x.f(x.asText, raw)), step)
		return x.withText(step, x.f("CASE WHEN NOT %s THEN %s END", x.listed(text, step.Blanks), text))
	}
	text, number := x.f("trim(CAST(%s AS TEXT))", raw), x.spelt(raw)
	readable := x.f("COALESCE(abs(%s) <= %s, 1 = 0)", number, largestNumber)
	if step.DecimalComma { // The text 1.250 may then be 1250.
		readable = x.f("%s AND NOT (%s AND %s LIKE '%%.___')", readable, x.f(x.isText, raw), text)
	}
	x.unreadable = append(x.unreadable, x.f("NOT %s AND NOT (%s)", x.listed(text, slices.Concat(step.Blanks, step.Missing)), readable))
	number = x.let(number)
	return x.withNumber(step, x.f("CASE WHEN abs(%[1]s) <= %[2]s THEN %[1]s END", number, largestNumber))
}

// spelt returns the number that a value of any type stands for, with true as 1 and false as 0.
func (x *exporter) spelt(value expr) expr {
	return x.f("CASE lower(CAST(%s AS TEXT)) WHEN 'true' THEN %s WHEN 'false' THEN %s ELSE %s END", value, 1.0, 0.0, x.f(x.asNumber, value))
}

func (x *exporter) withText(step *table.Step, text expr) *column {
	text = x.let(text)
	if step.Dates {
		return &column{step, text, x.day(text)}
	}
	return &column{step, text, x.let(x.spelt(text))}
}

// days returns a column as dates. A row in which it holds any other text is undecided.
func (x *exporter) days(c *column) expr {
	if _, ok := x.dates[c]; !ok {
		days := c.number
		if !c.Dates {
			days = x.day(c.text)
		}
		x.dates[c] = days
		x.unfit = append(x.unfit, x.f("%s IS NOT NULL AND %s IS NULL", c.text, days))
	}
	return x.dates[c]
}

func (x *exporter) withNumber(step *table.Step, number expr) *column {
	number = x.let(x.f("%s + %s", number, 0.0)) // A column has no −0.
	text := x.f("CASE WHEN %[1]s = floor(%[1]s) AND abs(%[1]s) < %[2]s THEN CAST(CAST(%[1]s AS BIGINT) AS TEXT) ELSE CAST(%[1]s AS TEXT) END", number, 1e18)
	return &column{step, x.let(text), number}
}

// derive works out a step's formula.
func (x *exporter) derive(step *table.Step) *column {
	f, err := formula.Accepted.ParseShifted(step.Formula)
	if err != nil || f.Shifted() {
		x.fail("column %q is derived as %.200q, and the query cannot take a lag or a lead: "+
			"make that column in the database, and fit the rule to a table that holds it", step.Name, step.Formula)
		return &column{step, null, null}
	}
	s := scope{exporter: x}
	for _, input := range step.Inputs {
		s.columns = append(s.columns, x.column(input))
	}
	text, err := s.compiled(f.TextTerm, formula.Accepted)
	if err == nil && text != nil {
		return x.withText(step, s.text(text, 0))
	}
	number := x.let(s.value(f, formula.Accepted))
	x.unfit = append(x.unfit, x.f("abs(%s) > %s", number, largestNumber))
	return x.withNumber(step, x.f("CASE WHEN abs(%[1]s) <= %[2]s THEN %[1]s END", number, largestNumber))
}

// without makes some values of a column missing.
func (x *exporter) without(c *column, codes []string) *column {
	if len(codes) == 0 {
		return c
	}
	declared := x.let(x.lookup(c, codes, exactCase, func(int) expr { return x.f("%s", 1) }, x.f("%s", 0)))
	unless := func(value expr) expr { return x.let(x.f("CASE WHEN %s = 0 THEN %s END", declared, value)) }
	return &column{c.Step, unless(c.text), unless(c.number)}
}

// labelled replaces each code by its label. The column may hold either.
func (x *exporter) labelled(c *column) *column {
	var codes []when
	for _, code := range slices.Sorted(maps.Keys(c.Labels)) {
		codes = append(codes, when{x.literal(float64(code)), x.f("%s", c.Labels[code])})
	}
	isLabel := x.listed(c.text, slices.Sorted(maps.Values(c.Labels)))
	return x.withText(c.Step, x.cases([]when{{isLabel, c.text}}, x.match(c.number, codes, c.text)))
}

// checkNames refuses two columns that the engine would take for one.
func (x *exporter) checkNames() {
	seen := map[string]string{}
	for _, step := range x.inputs {
		key := x.sameName(step.Name)
		if other, ok := seen[key]; ok && other != step.Name {
			x.fail("%s cannot tell the columns %q and %q apart: rename one in the file, and fit again", x.title, other, step.Name)
		}
		seen[key] = step.Name
	}
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
