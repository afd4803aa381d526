package formula

import (
	"cmp"
	"math"
	"strconv"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// An Input is a column as a formula sees it.
type Input struct {
	Number   func(row int) float64 // NaN is missing.
	Text     func(row int) string  // "" is missing.
	Category bool                  // Whether it holds labels.
	Blank    bool                  // Whether it has no values, and so may be of any kind.
	Levels   []string              // Of a category.
	LeftOut  []string              // Its levels before some rows were left out.
	Codes    map[string]float64    // The numbers behind a category's labels, if it has any.
}

// Eval returns the formula's value in each row. There is one input for each of
// f.Columns, in that order. A result that depends on a missing value is NaN.
func (f *Formula) Eval(rows int, inputs []Input) ([]float64, error) {
	t, err := f.Term(inputs)
	if err != nil {
		return nil, err
	}
	value, out := t.number(inputs), make([]float64, rows)
	for i := range out {
		out[i] = value(i)
	}
	return out, nil
}

// Texts is like Eval for a formula that gives text. It returns nil for any other.
func (f *Formula) Texts(inputs []Input) (func(row int) string, error) {
	t, err := f.TextTerm(inputs)
	if t == nil {
		return nil, err
	}
	return t.text(inputs), nil
}

// number returns what gives the term's value in a row. Each operation is a call of its own,
// which keeps the compiler from fusing a product with a sum on some processors only.
func (t *Term) number(inputs []Input) func(row int) float64 {
	switch t.Op {
	case Constant:
		return func(int) float64 { return t.Value }
	case NumberOf:
		return inputs[t.Column].Number
	case CodeOf:
		return inputs[t.Column].code
	case DayOf:
		return inputs[t.Column].days()
	case Spells:
		text, want := inputs[t.Column].Text, t.Args[0].number(inputs)
		return func(row int) float64 { return spells(text(row), want(row)) }
	case If:
		return either(t.Args[0].number(inputs), t.Args[1].number(inputs), t.Args[2].number(inputs), math.NaN())
	case SameText:
		left, right := t.Args[0].text(inputs), t.Args[1].text(inputs)
		return func(row int) float64 { return sameText(left(row), right(row)) }
	case MissingText:
		text := t.Args[0].text(inputs)
		return func(row int) float64 { return arith.Indicator(text(row) == "") }
	}
	op, args := operations[t.Op], make([]func(row int) float64, len(t.Args))
	for k, arg := range t.Args {
		args[k] = arg.number(inputs)
	}
	if op.one != nil {
		return func(row int) float64 { return op.one(args[0](row)) }
	}
	return func(row int) float64 {
		v := args[0](row)
		for _, arg := range args[1:] {
			v = op.two(v, arg(row))
		}
		return v
	}
}

// text is like number, for a term that gives a text.
func (t *Term) text(inputs []Input) func(row int) string {
	switch t.Op {
	case TextOf:
		return inputs[t.Column].Text
	case TextIf:
		return either(t.Args[0].number(inputs), t.Args[1].text(inputs), t.Args[2].text(inputs), "")
	case TextOr:
		first, second := t.Args[0].text(inputs), t.Args[1].text(inputs)
		return func(row int) string { return cmp.Or(first(row), second(row)) }
	}
	return func(int) string { return t.Text }
}

func either[T any](test func(row int) float64, yes, no func(row int) T, missing T) func(row int) T {
	return func(row int) T {
		switch holds := test(row); {
		case math.IsNaN(holds):
			return missing
		case holds != 0:
			return yes(row)
		}
		return no(row)
	}
}

func (in Input) code(row int) float64 {
	if code, ok := in.Codes[in.Text(row)]; ok {
		return code
	}
	return numberIn(in.Text(row))
}

func (in Input) days() func(row int) float64 {
	known := map[string]float64{"": math.NaN()}
	for _, level := range in.Levels {
		known[level] = Day(level)
	}
	return func(row int) float64 { return known[in.Text(row)] }
}

func spells(text string, want float64) float64 {
	if text == "" || math.IsNaN(want) {
		return math.NaN()
	}
	if yes, err := strconv.ParseBool(text); err == nil {
		return arith.Indicator(arith.Indicator(yes) == want)
	}
	return arith.Indicator(numberIn(text) == want)
}

func sameText(a, b string) float64 {
	if a == "" || b == "" {
		return math.NaN()
	}
	return arith.Indicator(a == b)
}
