package export

import (
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
)

// An encoding spells the variables of a rule's encoder, each when it is first asked for. None is ever NULL.
type encoding struct {
	*exporter
	*encode.Encoder
	sources   []*source
	variables map[int]expr
}

// A source is one of the encoder's columns, as its variables read it.
type source struct {
	*column
	level  expr // Of a category: the place of its level, or −1.
	value  expr // Its number, or its level's effect, or else the place of its level.
	filled expr // That, with the median where it is missing.
	rank   expr // Its place among the knots, if it has any.
}

func (x *exporter) encoding() *encoding {
	e := &encoding{exporter: x, Encoder: &x.rule.Encoder, variables: map[int]expr{}}
	for k := range e.Sources {
		e.sources = append(e.sources, x.source(&e.Sources[k]))
	}
	return e
}

func (x *exporter) source(s *encode.Source) *source {
	c := x.named(s.Name)
	c = x.without(c, slices.DeleteFunc(slices.Clone(s.MissingCodes), func(code string) bool { return slices.Contains(c.Missing, code) }))
	if s.Numeric {
		filled := x.let(x.f("COALESCE(%s, %s)", c.number, s.Fill))
		return &source{column: c, value: c.number, filled: filled, rank: x.rank(filled, s.Knots)}
	}
	missing := when{x.f("%s IS NULL", c.text), x.f("%s", slices.Index(s.Levels, ""))}
	level := x.let(x.cases([]when{missing}, x.placeAmong(c, s.Levels, exactCase)))
	value := level
	if s.Effects != nil {
		var effects []when
		for place, effect := range s.Effects {
			effects = append(effects, when{x.f("%s", place), x.literal(effect)})
		}
		value = x.let(x.match(level, effects, x.literal(0)))
	}
	return &source{column: c, level: level, value: value, filled: value}
}

// rank says where a number lies among some knots, from 0 to 1.
func (x *exporter) rank(number expr, knots []float64) expr {
	var branches []when
	for k, knot := range knots {
		place := x.literal(0)
		if k > 0 {
			place = x.f("(%s + (%s - %s) / %s) / %s", float64(k-1), number, knots[k-1], knot-knots[k-1], float64(len(knots)-1))
		}
		branches = append(branches, when{x.f("%s <= %s", number, knot), place})
	}
	return x.let(x.cases(branches, x.literal(1)))
}

// bound returns a column as the encoder's own formulas read it.
func (e *encoding) bound(name string) *column { return e.sources[sourceNamed(e.Encoder, name)].column }

func (e *encoding) variable(j int) expr {
	if _, ok := e.variables[j]; !ok {
		e.variables[j] = e.let(e.spell(e.Variables[j]))
	}
	return e.variables[j]
}

func (e *encoding) spell(v encode.Variable) expr {
	s, limit := e.sources[v.Source], e.Limit(v)
	standard := func(raw expr) expr { return e.clamped(e.f("(%s - %s) / %s", raw, v.Mean, v.Scale), -limit, limit) }
	indicator := func(condition expr) expr {
		at := func(raw float64) float64 { return math.Min(math.Max((raw-v.Mean)/v.Scale, -limit), limit) }
		return e.f("CASE WHEN %s THEN %s ELSE %s END", condition, at(1), at(0))
	}
	switch v.Kind {
	case encode.Value, encode.Effect:
		return standard(s.filled)
	case encode.Missing:
		return indicator(e.f("%s IS NULL", s.value))
	case encode.Level: // An unknown level counts as the commonest.
		return indicator(e.f("%s = %s", e.larger(s.level, 0), v.Level))
	case encode.Stump:
		return indicator(e.f("%s > %s", s.filled, v.Threshold))
	case encode.Bump:
		return e.bump(standard(s.filled))
	case encode.RankBump:
		return e.bump(standard(s.rank))
	case encode.Ramp:
		return standard(s.rank)
	case encode.Trees:
		return standard(e.let(e.boosted(&e.Boosted[v.Level])))
	case encode.Formula:
		value := e.formula(e.Formulas[v.Level], e.bound)
		return standard(e.f("CASE WHEN abs(%[1]s) <= %[2]s THEN %[1]s ELSE %[3]s END", value, largestNumber, v.Mean))
	}
	e.fail("the query cannot work out a variable of kind %q", v.Kind)
	return null
}

// bump is the fourth power of 1 − u², and 0 where that is negative.
func (e *encoding) bump(u expr) expr {
	v := e.let(e.larger(e.f("1 - %[1]s * %[1]s", e.let(u)), 0.0))
	return e.f("(%[1]s * %[1]s) * (%[1]s * %[1]s)", v)
}

// features returns the terms of a basis.
func (e *encoding) features(basis encode.Basis) []expr {
	return each(basis, func(term []int) expr {
		switch len(term) {
		case 0:
			return e.literal(1)
		case 1:
			return e.variable(term[0])
		}
		return e.f("(%s)", join(each(term, e.variable), " * "))
	})
}
