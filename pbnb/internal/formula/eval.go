package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// An Input is a column as a formula sees it.
type Input struct {
	Number   func(row int) float64 // NaN is missing.
	Text     func(row int) string  // "" is missing.
	Category bool                  // Whether arithmetic on it is a mistake.
}

// A Label is a text that a formula compares with a column.
type Label struct{ Column, Text string }

// Eval returns the formula's value in each row. There is one input for each of
// f.Columns, in that order. A result that depends on a missing value is NaN.
func (f *Formula) Eval(rows int, inputs []Input) ([]float64, error) {
	value, err := (&compiler{f: f, inputs: inputs}).number(f.root, 0)
	if err != nil {
		return nil, f.blame(err)
	}
	out := make([]float64, rows)
	for i := range out {
		out[i] = value(i)
	}
	return out, nil
}

// Labels lists the texts that f compares with columns. One that no row holds
// is probably misspelt.
func (f *Formula) Labels() []Label { return slices.Clone(f.labels) }

// A term gives a value for a row. Each operation is a call of its own, which
// keeps the compiler from fusing a product with a sum on some processors only.
type term = func(row int) float64

type compiler struct {
	f      *Formula
	inputs []Input
	labels []Label
}

var errUnsupported = errors.New("only numbers, columns, + - * / ^, comparisons, and, or, not, in, ?: and ?? can be used")

func constant(v float64) term { return func(int) float64 { return v } }

// column returns the position of the column that n names, if it names one.
func (c *compiler) column(n ast.Node) (int, bool) {
	id, ok := n.(*ast.IdentifierNode)
	if !ok {
		return 0, false
	}
	i, err := strconv.Atoi(strings.TrimPrefix(id.Value, "$"))
	return i, err == nil && i < len(c.inputs)
}

func (c *compiler) number(n ast.Node, depth int) (term, error) {
	if depth++; depth > MaxDepth {
		return nil, fmt.Errorf("it nests more than %d operations: derive a column for a part of it", MaxDepth)
	}
	if i, ok := c.column(n); ok {
		if c.inputs[i].Category {
			name := Quote(c.f.columns[i])
			return nil, fmt.Errorf(`column %s holds categories, not numbers: compare it with a text, as in %s == "yes" ? 1 : 0`, name, name)
		}
		return c.inputs[i].Number, nil
	}
	switch n := n.(type) {
	case *ast.FloatNode:
		return constant(n.Value), nil
	case *ast.BoolNode:
		return constant(truth(n.Value)), nil
	case *ast.StringNode:
		return nil, fmt.Errorf("the text %q is not a number; a column's name goes in backticks: %s", n.Value, Quote(n.Value))
	case *ast.UnaryNode:
		return c.apply(unary[n.Operator], depth, n.Node)
	case *ast.BinaryNode:
		return c.binary(n, depth)
	case *ast.ConditionalNode:
		return c.conditional(depth, n.Cond, n.Exp1, n.Exp2)
	case *ast.BuiltinNode:
		return c.call(n.Name, n.Arguments, depth)
	case *ast.CallNode:
		if id, ok := n.Callee.(*ast.IdentifierNode); ok {
			return c.call(id.Value, n.Arguments, depth)
		}
	}
	return nil, errUnsupported
}

func (c *compiler) numbers(depth int, nodes ...ast.Node) ([]term, error) {
	terms := make([]term, len(nodes))
	for i, n := range nodes {
		var err error
		if terms[i], err = c.number(n, depth); err != nil {
			return nil, err
		}
	}
	return terms, nil
}

// apply compiles an operation on one value, or folds one on two values over
// all of its arguments.
func (c *compiler) apply(op operation, depth int, args ...ast.Node) (term, error) {
	terms, err := c.numbers(depth, args...)
	switch {
	case err != nil:
		return nil, err
	case op.one != nil:
		return func(row int) float64 { return op.one(terms[0](row)) }, nil
	case op.two != nil:
		return fold(op.two, terms), nil
	}
	return nil, errUnsupported
}

func fold(op func(a, b float64) float64, terms []term) term {
	return func(row int) float64 {
		v := terms[0](row)
		for _, t := range terms[1:] {
			v = op(v, t(row))
		}
		return v
	}
}

func (c *compiler) conditional(depth int, parts ...ast.Node) (term, error) {
	t, err := c.numbers(depth, parts...)
	if err != nil {
		return nil, err
	}
	return func(row int) float64 {
		switch test := t[0](row); {
		case math.IsNaN(test):
			return test
		case test != 0:
			return t[1](row)
		}
		return t[2](row)
	}, nil
}

func (c *compiler) call(name string, args []ast.Node, depth int) (term, error) {
	fn, ok := functions[name]
	if !ok {
		return nil, errUnsupported
	}
	if len(args) < fn.least || len(args) > fn.most {
		return nil, fmt.Errorf("%s cannot take %d values: write %s", name, len(args), fn.usage)
	}
	if name == "ifelse" {
		return c.conditional(depth, args...)
	}
	if i, ok := c.column(args[0]); ok && name == "missing" && c.inputs[i].Category {
		return func(row int) float64 { return truth(c.inputs[i].Text(row) == "") }, nil
	}
	return c.apply(fn.operation, depth, args...)
}

func (c *compiler) binary(n *ast.BinaryNode, depth int) (term, error) {
	// The parser turns a < b < c into a < b && b < c with b shared, so nested
	// chains would double the work at each level.
	if right, ok := n.Right.(*ast.BinaryNode); ok && n.Operator == "&&" && shares(n.Left, right.Left) {
		switch right.Left.(type) {
		case *ast.IdentifierNode, *ast.FloatNode:
		default:
			return nil, errors.New("only a column or a number can stand in the middle of a < b < c: write a < b and b < c")
		}
	}
	switch n.Operator {
	case "==":
		return c.equal(n.Left, n.Right, depth)
	case "!=":
		same, err := c.equal(n.Left, n.Right, depth)
		return func(row int) float64 { return not(same(row)) }, err
	case "in":
		return c.member(n, depth)
	}
	return c.apply(binary[n.Operator], depth, n.Left, n.Right)
}

// shares reports whether operand is the last operand of the chain.
func shares(chain, operand ast.Node) bool {
	for {
		b, ok := chain.(*ast.BinaryNode)
		if !ok {
			return false
		}
		if chain = b.Right; chain == operand {
			return true
		}
	}
}

func (c *compiler) member(n *ast.BinaryNode, depth int) (term, error) {
	list, ok := n.Right.(*ast.ArrayNode)
	if _, named := c.column(n.Left); !named || !ok || len(list.Nodes) == 0 {
		return nil, errors.New(`in needs a column and a list, as in Home in ["rent", "other"]`)
	}
	tests := make([]term, len(list.Nodes))
	for i, item := range list.Nodes {
		var err error
		if tests[i], err = c.equal(n.Left, item, depth); err != nil {
			return nil, err
		}
	}
	return fold(or, tests), nil
}

// equal compiles a == b. A column of codes may be read as numbers from one
// file and as categories from the next, so either kind can be compared with
// a text or with a number.
func (c *compiler) equal(a, b ast.Node, depth int) (term, error) {
	if _, ok := c.column(a); !ok {
		a, b = b, a
	}
	i, ok := c.column(a)
	if !ok {
		return c.apply(binary["=="], depth, a, b)
	}
	in := c.inputs[i]
	if label, ok := b.(*ast.StringNode); ok {
		c.labels = append(c.labels, Label{c.f.columns[i], label.Value})
		return sameText(in.Text, func(int) string { return label.Value }), nil
	}
	if j, ok := c.column(b); ok && (in.Category || c.inputs[j].Category) {
		return sameText(in.Text, c.inputs[j].Text), nil
	}
	if !in.Category {
		return c.apply(binary["=="], depth, a, b)
	}
	other, err := c.number(b, depth)
	return func(row int) float64 {
		text, want := in.Text(row), other(row)
		if text == "" || math.IsNaN(want) {
			return math.NaN()
		}
		if yes, err := strconv.ParseBool(text); err == nil {
			return truth(truth(yes) == want)
		}
		v, err := strconv.ParseFloat(text, 64)
		return truth(err == nil && v == want)
	}, err
}

func sameText(a, b func(int) string) term {
	return func(row int) float64 {
		x := a(row)
		if y := b(row); x != "" && y != "" {
			return truth(x == y)
		}
		return math.NaN()
	}
}
