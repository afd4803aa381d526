package export

import (
	"maps"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/table"
)

// A scope spells one formula, given its columns.
type scope struct {
	*exporter
	columns []*column
}

// deepest is how many operations nest before one gets a name. Older releases of SQLite parse little more.
const deepest = 6

// formula spells one that reads columns by their names.
func (x *exporter) formula(f payoff.Formula, named func(string) *column) expr {
	parsed, err := f.Edition.Parse(f.Text)
	if err != nil {
		x.fail("%w", err)
		return null
	}
	s := scope{exporter: x}
	for _, name := range parsed.Columns() {
		s.columns = append(s.columns, named(name))
	}
	return x.let(s.value(parsed, f.Edition))
}

// compiled resolves a formula with its columns as the fit had them. A recipe keeps no level that was seen
// only once, so a category that has none is taken for dates if the formula makes no sense otherwise.
func (s scope) compiled(compile func([]formula.Input) (*formula.Term, error), edition formula.Edition) (*formula.Term, error) {
	t, err := compile(s.described(edition, false))
	if err != nil {
		return compile(s.described(edition, true))
	}
	return t, nil
}

func (s scope) described(edition formula.Edition, unknownAreDates bool) []formula.Input {
	isNoDate := func(level string) bool { return math.IsNaN(formula.Day(level)) }
	inputs := make([]formula.Input, len(s.columns))
	for k, c := range s.columns {
		inputs[k].Category = c.Kind == table.Category
		switch {
		case !inputs[k].Category, edition == formula.First:
		case c.Dates, (len(c.Levels) > 0 || unknownAreDates) && !slices.ContainsFunc(c.Levels, isNoDate):
			inputs[k].Levels = []string{"1970-01-01"}
		default:
			inputs[k].Codes = formula.Codes(c.Levels, c.Labels)
		}
	}
	return inputs
}

func (s scope) value(f *formula.Formula, edition formula.Edition) expr {
	t, err := s.compiled(f.Term, edition)
	if err != nil {
		s.fail("%w", err)
		return null
	}
	return s.number(t, 0)
}

// number spells a term that lies so deep in another.
func (s scope) number(t *formula.Term, depth int) expr {
	if depth == deepest {
		return s.let(s.number(t, 0))
	}
	switch t.Op {
	case formula.Constant:
		return s.literal(t.Value)
	case formula.NumberOf:
		return s.columns[t.Column].number
	case formula.DayOf:
		return s.days(s.columns[t.Column])
	case formula.CodeOf:
		return s.code(s.columns[t.Column])
	case formula.Spells:
		return s.spells(s.columns[t.Column], s.let(s.number(t.Args[0], 0)))
	case formula.SameText:
		return s.sameText(t.Args[0], t.Args[1])
	case formula.MissingText:
		return s.indicator(s.f("%s IS NULL", s.let(s.text(t.Args[0], 0))))
	}
	args := each(t.Args, func(arg *formula.Term) expr { return s.number(arg, depth+1) })
	switch t.Op {
	case formula.If:
		return s.either(args[0], args[1], args[2])
	case "and":
		return s.indicator(s.f("%s <> 0 AND %s <> 0", args[0], args[1]))
	case "or":
		return s.indicator(s.anyOf(each(args, func(arg expr) expr { return s.f("%s <> 0", arg) })))
	case "pow":
		if t.Args[1].Op == formula.Constant {
			return s.powerOf(args[0], t.Args[1].Value)
		}
	case "+", "-", "*", "/":
		if staysFinite(t) {
			return s.f("(%s "+t.Op+" %s)", args[0], args[1])
		}
	}
	result := args[0]
	if len(args) == 1 {
		return s.unary(t.Op, result)
	}
	for _, arg := range args[1:] {
		result = s.binary(t.Op, result, arg)
	}
	return result
}

// staysFinite reports whether a term needs no guard against infinities.
func staysFinite(t *formula.Term) bool {
	switch t.Op {
	case "log", "exp", "pow":
		return false
	case "/":
		if t.Args[1].Op != formula.Constant || t.Args[1].Value == 0 {
			return false
		}
	}
	return !slices.ContainsFunc(t.Args, func(arg *formula.Term) bool { return !staysFinite(arg) })
}

// either is NULL where its test is.
func (s scope) either(test, yes, no expr) expr {
	return s.f("CASE CAST(%s <> 0 AS INTEGER) WHEN 1 THEN %s WHEN 0 THEN %s END", test, yes, no)
}

// text is like number, for a term that gives a text.
func (s scope) text(t *formula.Term, depth int) expr {
	switch {
	case depth == deepest:
		return s.let(s.text(t, 0))
	case t.Op == formula.TextOf:
		return s.columns[t.Column].text
	case t.Op == formula.TextIf:
		return s.either(s.number(t.Args[0], depth+1), s.text(t.Args[1], depth+1), s.text(t.Args[2], depth+1))
	case t.Op == formula.TextOr:
		return s.f("COALESCE(%s, %s)", s.text(t.Args[0], depth+1), s.text(t.Args[1], depth+1))
	case t.Text == "":
		return s.f("CAST(NULL AS TEXT)")
	}
	return s.f("%s", t.Text)
}

func (s scope) sameText(a, b *formula.Term) expr {
	if a.Op != formula.TextOf || b.Op != formula.Quoted || b.Text == "" {
		return s.indicator(s.f("%s = %s", s.let(s.text(a, 0)), s.let(s.text(b, 0))))
	}
	c := s.columns[a.Column]
	return s.let(s.f("CASE WHEN %s IS NOT NULL THEN %s END", c.text,
		s.lookup(c, []string{b.Text}, exactCase, func(int) expr { return s.literal(1) }, s.literal(0))))
}

func (s scope) code(c *column) expr {
	codes := formula.Codes(c.Levels, c.Labels)
	var branches []when
	for _, label := range slices.Sorted(maps.Keys(codes)) {
		code := s.f("CAST(NULL AS DOUBLE PRECISION)") // For a label of several codes.
		if isFinite(codes[label]) {
			code = s.literal(codes[label])
		}
		branches = append(branches, when{s.f("%s", label), code})
	}
	return s.let(s.match(c.text, branches, c.number))
}

func (s scope) spells(c *column, want expr) expr {
	spelt := s.f("CASE lower(%s) WHEN 't' THEN %s WHEN 'f' THEN %s ELSE %s END", c.text, 1.0, 0.0, c.number)
	return s.let(s.f("CASE WHEN %s IS NOT NULL AND %s IS NOT NULL THEN COALESCE(%s, %s) END",
		c.text, want, s.indicator(s.f("%s = %s", spelt, want)), 0.0))
}
