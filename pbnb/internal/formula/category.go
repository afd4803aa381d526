package formula

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/cells"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// A Column is what a table offers to a formula.
type Column interface {
	Len() int
	Missing() int
	Float(row int) float64
	Text(row int) string
	Spelling(row int) string
	Levels() []string
	ValueLabels() map[int]string
}

// Input presents a column as the formula's edition sees it.
func (f *Formula) Input(c Column, category bool) Input {
	in := Input{Number: c.Float, Text: c.Spelling, Blank: c.Missing() == c.Len()}
	if in.Blank || !category {
		return in
	}
	in.Category = true
	if f.edition == First {
		// Some of Stata's dates were numbers then, and are still spelt so.
		for row := range c.Len() {
			if c.Spelling(row) != c.Text(row) && !math.IsNaN(numberIn(c.Spelling(row))) {
				in.Category, in.Number = false, func(row int) float64 { return numberIn(c.Spelling(row)) }
				break
			}
		}
		return in
	}
	in.Text, in.Levels = c.Text, c.Levels()
	in.Codes = Codes(in.Levels, c.ValueLabels())
	return in
}

// Codes returns the numbers behind a category's labels: those that it was given, or 1 and 0 if
// its levels are true and false. It is nil if there are none, and NaN for a label of several codes.
func Codes(levels []string, labels map[int]string) map[string]float64 {
	codes := map[string]float64{}
	for code, label := range labels {
		_, twice := codes[label]
		codes[label] = float64(code)
		if twice {
			codes[label] = math.NaN()
		}
	}
	if len(labels) > 0 {
		return codes
	}
	for _, level := range levels {
		yes := strings.EqualFold(level, "true")
		if !yes && !strings.EqualFold(level, "false") {
			return nil
		}
		codes[level] = arith.Indicator(yes)
	}
	if len(codes) == 0 {
		return nil
	}
	return codes
}

// numberIn returns the number that a text spells, or NaN.
func numberIn(text string) float64 {
	if v, err := strconv.ParseFloat(text, 64); err == nil {
		return v
	}
	return math.NaN()
}

func (c *compiler) isCategory(n ast.Node) bool {
	i, ok := c.column(n)
	return ok && c.inputs[i].Category
}

// quantity compiles a column where a number is due. A labelled one gives its codes.
func (c *compiler) quantity(i int) (*Term, error) {
	in, name := c.inputs[i], Quote(c.f.columns[i])
	switch {
	case !in.Category:
		return &Term{Op: NumberOf, Column: i}, nil
	case in.Codes == nil && in.holdsDates():
		return nil, fmt.Errorf(`column %s holds dates: compare it with, or subtract, another such column or a date in quotes with its year first, as in %[1]s < "2024-01-31"`, name)
	case in.Codes == nil:
		return nil, fmt.Errorf(`column %s holds categories, not numbers: compare it with a text, as in %[1]s == "yes" ? 1 : 0`, name)
	}
	for _, level := range in.Levels {
		if math.IsNaN(in.Codes[level]) {
			return nil, fmt.Errorf("in column %s, several codes have the label %.40q: compare it with that text", name, level)
		}
	}
	return &Term{Op: CodeOf, Column: i}, nil
}

func (in Input) holdsDates() bool {
	return len(in.Levels) > 0 && !slices.ContainsFunc(in.Levels, func(level string) bool { return math.IsNaN(Day(level)) })
}

// Day counts the days from 1970 to a date. It is NaN for any other text.
func Day(text string) float64 {
	when, ok := cells.ParseDate(text)
	if !ok {
		return math.NaN()
	}
	return float64(when.UnixMilli()) / 86400_000
}

// dates compiles two dates as counts of days. It returns nil unless both are dates.
func (c *compiler) dates(a, b ast.Node) (days []*Term) {
	certain := false
	for _, n := range []ast.Node{a, b} {
		text, quoted := n.(*ast.StringNode)
		i, named := c.column(n)
		switch {
		case quoted && !math.IsNaN(Day(text.Value)):
			certain = true
			days = append(days, constant(Day(text.Value)))
		case named && c.inputs[i].Blank:
			days = append(days, constant(math.NaN()))
		case named && c.inputs[i].holdsDates():
			certain = true
			days = append(days, &Term{Op: DayOf, Column: i})
		default:
			return nil
		}
	}
	if !certain || c.f.edition == First {
		return nil
	}
	return days
}

// equal compiles a == b. A column of codes may be read as numbers from one
// file and as categories from the next, so either kind can be compared with
// a text or with a number.
func (c *compiler) equal(a, b ast.Node, depth int) (*Term, error) {
	if days := c.dates(a, b); days != nil {
		return applied("==", days...), nil
	}
	if _, ok := c.column(a); !ok {
		a, b = b, a
	}
	i, named := c.column(a)
	j, both := c.column(b)
	label, quoted := b.(*ast.StringNode)
	switch {
	case named && quoted && c.f.edition == Stated && c.inputs[i].holdsDates():
		return nil, fmt.Errorf(`column %s holds dates, and %.40q is none that can be read: write the year first, as in "2024-01-31"`, Quote(c.f.columns[i]), label.Value)
	case named && quoted && c.f.edition == Stated && c.inputs[i].lacksTruth(label.Value):
		return nil, fmt.Errorf("column %s spells true and false in another way than %q: write %[1]s == %[3]s, without quotes",
			Quote(c.f.columns[i]), label.Value, strings.ToLower(label.Value))
	case named && quoted:
		c.labels = append(c.labels, Label{c.f.columns[i], label.Value})
		return c.sameText(a, b, depth)
	case both && (c.inputs[i].isWords() || c.inputs[j].isWords()), !both && c.isText(b), !named && c.isText(a):
		return c.sameText(a, b, depth)
	case !named || !c.inputs[i].isWords():
		if named && !both {
			if err := c.checkLevels(i, b); err != nil {
				return nil, err
			}
		}
		return c.apply("==", depth, a, b)
	}
	other, err := c.number(b, depth)
	if err == nil {
		err = c.checkLevels(i, b)
	}
	return &Term{Op: Spells, Column: i, Args: []*Term{other}}, err
}

// lacksTruth reports whether a text is TRUE or FALSE, and could equal no value of the
// column for its spelling alone: the column holds numbers, or True and False.
func (in Input) lacksTruth(text string) bool {
	if in.Blank || !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false") {
		return false
	}
	levels := slices.Concat(in.Levels, in.LeftOut)
	return !in.Category || !slices.Contains(levels, text) && slices.ContainsFunc(levels, func(level string) bool {
		return strings.EqualFold(level, text)
	})
}

// isWords reports whether a column holds labels with no numbers behind them.
func (in Input) isWords() bool { return in.Category && in.Codes == nil }

// checkLevels refuses to compare a category with a number that no level can equal.
func (c *compiler) checkLevels(i int, n ast.Node) error {
	in := c.inputs[i]
	if c.f.edition != Stated || !in.Category {
		return nil
	}
	// The F of F and M is no false, though that of F and T is.
	levels := slices.Concat(in.Levels, in.LeftOut)
	logical := !slices.ContainsFunc(levels, func(level string) bool { _, err := strconv.ParseBool(level); return err != nil })
	want, fixed := literal(n)
	can := func(v float64) bool { return v == want || !fixed && !math.IsNaN(v) }
	if logical && (can(0) || can(1)) || slices.ContainsFunc(levels, func(level string) bool {
		return in.Codes == nil && can(numberIn(level))
	}) {
		return nil
	}
	shown := slices.Clone(in.Levels)
	for label, code := range in.Codes {
		if can(code) || math.IsNaN(code) {
			return nil
		}
		if k := slices.Index(shown, label); k >= 0 {
			shown[k] = fmt.Sprintf("%s (%g)", label, code)
		}
	}
	name, number := Quote(c.f.columns[i]), "a number"
	if fixed {
		number = fmt.Sprint(want)
	}
	return fmt.Errorf("no level of column %s can equal %s; it holds %s: "+
		"compare it with a level in quotes, as in %[1]s == %[4]q", name, number, setting.List(shown), in.Levels[0])
}

// literal returns the number that n spells out, if it does.
func literal(n ast.Node) (float64, bool) {
	switch n := n.(type) {
	case *ast.FloatNode:
		return n.Value, true
	case *ast.BoolNode:
		return arith.Indicator(n.Value), true
	case *ast.UnaryNode:
		if v, ok := literal(n.Node); ok {
			return operations[unary[n.Operator]].one(v), true
		}
	}
	return math.NaN(), false
}
