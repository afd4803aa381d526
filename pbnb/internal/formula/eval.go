package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"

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

// Texts is like Eval for a formula that gives text. It returns nil for any other.
func (f *Formula) Texts(inputs []Input) (func(row int) string, error) {
	c := &compiler{f: f, inputs: inputs}
	if !c.isText(f.root) {
		return nil, nil
	}
	text, err := c.text(f.root, 0)
	if err != nil {
		return nil, f.blame(err)
	}
	return text, nil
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

var (
	errUnsupported = errors.New("only numbers, columns, + - * / ^, comparisons, and, or, not, in, ?: and ?? can be used")
	errDeep        = fmt.Errorf("it nests more than %d operations: derive a column for a part of it", maxDepth)
)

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
	depth++
	if depth > maxDepth {
		return nil, errDeep
	}
	if i, ok := c.column(n); ok {
		return c.quantity(i)
	}
	switch n := n.(type) {
	case *ast.FloatNode:
		return constant(n.Value), nil
	case *ast.BoolNode:
		return constant(arith.Indicator(n.Value)), nil
	case *ast.StringNode:
		return nil, fmt.Errorf("the text %q is not a number; a column's name goes in backticks: %s", n.Value, Quote(n.Value))
	case *ast.UnaryNode:
		return c.apply(unary[n.Operator], depth, n.Node)
	case *ast.BinaryNode:
		return c.binary(n, depth)
	case *ast.ConditionalNode:
		return c.conditional(depth, n.Cond, n.Exp1, n.Exp2)
	}
	if name, args := called(n); name != "" {
		return c.call(name, args, depth)
	}
	return nil, errUnsupported
}

// called returns the name and the arguments of the function that n calls, if any.
func called(n ast.Node) (string, []ast.Node) {
	switch n := n.(type) {
	case *ast.BuiltinNode:
		return n.Name, n.Arguments
	case *ast.CallNode:
		if id, ok := n.Callee.(*ast.IdentifierNode); ok {
			return id.Value, n.Arguments
		}
	}
	return "", nil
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
	if name == "missing" && (c.isText(args[0]) || c.isCategory(args[0])) {
		text, err := c.text(args[0], depth)
		return func(row int) float64 { return arith.Indicator(text(row) == "") }, err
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
	case "<", "<=", ">", ">=", "-":
		if days := c.dates(n.Left, n.Right); days != nil {
			return fold(binary[n.Operator].two, days), nil
		}
		if n.Operator != "-" && (quoted(n.Left) || quoted(n.Right)) {
			return nil, errors.New(`only numbers and dates have an order: compare a column of dates with one whose year comes first, as in opened < "2024-01-31", ` +
				"and put a column's name in backticks")
		}
	}
	return c.apply(binary[n.Operator], depth, n.Left, n.Right)
}

func quoted(n ast.Node) bool {
	_, ok := n.(*ast.StringNode)
	return ok
}

// shares reports whether operand is the last operand of the chain.
func shares(chain, operand ast.Node) bool {
	for {
		b, ok := chain.(*ast.BinaryNode)
		if !ok {
			return false
		}
		chain = b.Right
		if chain == operand {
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
