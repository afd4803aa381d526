package pbnb

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
)

// This file words what a route through a tree asks of one column.

// A columnRange holds the values of one column that a route allows.
type columnRange struct {
	encode.Source
	// A number, with Fill in place of a missing one, is above low and at most high.
	low, high float64
	// It may also have to be missing, or to be present.
	missing, present bool
	// A category has one of the levels in, and none of those out.
	in, out []string
}

// rangeOf merges a route's tests of one column.
func (t plainTree) rangeOf(r route, source int) columnRange {
	c := columnRange{Source: t.Sources[source], low: math.Inf(-1), high: math.Inf(1)}
	c.in = slices.Clone(c.Levels)
	for _, u := range r {
		switch v := t.Variables[t.Feature[u.node]]; {
		case v.Source != source:
		case v.Kind == encode.Level:
			c.in = slices.DeleteFunc(c.in, func(level string) bool { return (level == c.Levels[v.Level]) != u.passes })
		case v.Kind == encode.Missing && u.passes:
			c.missing = true
		case v.Kind == encode.Missing:
			c.present = true
		case u.passes:
			c.low = max(c.low, t.Value[u.node])
		default:
			c.high = min(c.high, t.Value[u.node])
		}
	}
	c.out = slices.DeleteFunc(slices.Clone(c.Levels), func(level string) bool { return slices.Contains(c.in, level) })
	return c
}

func (c columnRange) holdsFill() bool { return c.low < c.Fill && c.Fill <= c.high }

func (c columnRange) empty() bool {
	if !c.Numeric {
		return len(c.in) == 0
	}
	return c.low >= c.high || c.missing && (c.present || !c.holdsFill())
}

// compares reports whether the range is written with a threshold.
func (c columnRange) compares() bool {
	return !c.missing && !(math.IsInf(c.low, -1) && math.IsInf(c.high, 1))
}

// named returns the levels by which a range is written, and whether they are those that it allows.
func (c columnRange) named() (levels []string, allowed bool) {
	if len(c.in) == 1 {
		return c.in, true
	}
	return c.out, false
}

// clauses writes the range as conditions that must all hold.
func (c columnRange) clauses() (clauses []string) {
	name := word(c.Name)
	if !c.Numeric {
		levels, allowed := c.named()
		for _, level := range levels {
			switch {
			case level == "" && allowed:
				clauses = append(clauses, name+" is missing")
			case level == "":
				clauses = append(clauses, name+" is not missing")
			case allowed:
				clauses = append(clauses, name+" = "+word(level))
			default:
				clauses = append(clauses, name+" ≠ "+word(level))
			}
		}
		return clauses
	}
	if c.missing {
		return []string{name + " is missing"}
	}
	if c.present && c.holdsFill() {
		clauses = append(clauses, name+" is not missing")
	}
	switch {
	case !c.compares():
	case math.IsInf(c.low, -1):
		clauses = append(clauses, name+" ≤ "+exactly(c.high))
	case math.IsInf(c.high, 1):
		clauses = append(clauses, name+" > "+exactly(c.low))
	default:
		clauses = append(clauses, exactly(c.low)+" < "+name+" ≤ "+exactly(c.high))
	}
	return clauses
}

// readingOf says how to read a column's missing values and unfamiliar levels, as far as that
// bears on the ranges that were written.
func readingOf(s encode.Source, ranges []columnRange) (lines []string) {
	if len(ranges) == 0 {
		return nil
	}
	name := word(s.Name)
	if len(s.MissingCodes) > 0 {
		lines = append(lines, fmt.Sprintf("%s is missing where it is %s.", name, anyOf(s.MissingCodes)))
	}
	if s.Numeric {
		if slices.ContainsFunc(ranges, columnRange.compares) {
			lines = append(lines, fmt.Sprintf("A missing %s is compared as %s.", name, exactly(s.Fill)))
		}
		return lines
	}
	// An unknown level counts as the commonest. Only where that one is named must a reader know
	// which levels are known.
	commonest, others := s.Levels[0], s.Levels[1:]
	namesCommonest := slices.ContainsFunc(ranges, func(c columnRange) bool {
		levels, _ := c.named()
		return slices.Contains(levels, commonest)
	})
	which := "A missing or unfamiliar " + name
	switch {
	case namesCommonest && slices.Contains(s.Levels, ""):
		which = fmt.Sprintf("Any %s but %s", name, anyOf(others))
	case namesCommonest:
		which = fmt.Sprintf("Any %s but %s, even a missing one,", name, anyOf(others))
	case slices.Contains(s.Levels, ""):
		which = "An unfamiliar " + name
	}
	return append(lines, fmt.Sprintf("%s counts as %s.", which, anyOf([]string{commonest})))
}

// exactly writes a number with the fewest digits that read back as the same number.
func exactly(x float64) string {
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e15) {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

var plainWord = regexp.MustCompile(`^[\pL\pN_.\-]+$`)

// word quotes a name or a level that could be taken for part of the sentence around it.
func word(s string) string {
	if plainWord.MatchString(s) && !slices.Contains([]string{"and", "or", "missing"}, s) {
		return s
	}
	return strconv.Quote(s)
}

// anyOf lists levels as "a, b or c".
func anyOf(levels []string) string {
	words := make([]string, len(levels))
	for k, level := range levels {
		words[k] = word(level)
		if level == "" {
			words[k] = "missing"
		}
	}
	return joinedBy("or", words)
}
