package formula

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// This file turns a formula's syntax into a Term, and refuses what has no meaning.

// A Label is a text that a formula compares with a column.
type Label struct{ Column, Text string }

// Labels lists the texts that f compares with columns. One that no row holds
// is probably misspelt.
func (f *Formula) Labels() []Label { return slices.Clone(f.labels) }

type compiler struct {
	f      *Formula
	inputs []Input
	labels []Label
}

var (
	errUnsupported = errors.New("only numbers, columns, + - * / ^, comparisons, and, or, not, in, ?: and ?? can be used")
	errDeep        = fmt.Errorf("it nests more than %d operations: derive a column for a part of it", maxDepth)
)

// column returns the position of the column that n names, if it names one.
func (c *compiler) column(n ast.Node) (int, bool) {
	id, ok := n.(*ast.IdentifierNode)
	if !ok {
		return 0, false
	}
	i, err := strconv.Atoi(strings.TrimPrefix(id.Value, "$"))
	return i, err == nil && i < len(c.inputs)
}

func (c *compiler) number(n ast.Node, depth int) (*Term, error) {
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
		return c.apply(If, depth, n.Cond, n.Exp1, n.Exp2)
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

// apply compiles an operation on numbers. Its name is empty if the language lacks it.
func (c *compiler) apply(op string, depth int, args ...ast.Node) (*Term, error) {
	t := applied(op)
	for _, n := range args {
		arg, err := c.number(n, depth)
		if err != nil {
			return nil, err
		}
		t.Args = append(t.Args, arg)
	}
	if op == "" {
		return nil, errUnsupported
	}
	return t, nil
}

func (c *compiler) call(name string, args []ast.Node, depth int) (*Term, error) {
	fn, ok := functions[name]
	if !ok {
		return nil, errUnsupported
	}
	if len(args) < fn.least || len(args) > fn.most {
		return nil, fmt.Errorf("%s cannot take %d values: write %s", name, len(args), fn.usage)
	}
	if name == "missing" && (c.isText(args[0]) || c.isCategory(args[0])) {
		text, err := c.text(args[0], depth)
		return applied(MissingText, text), err
	}
	return c.apply(name, depth, args...)
}

func (c *compiler) binary(n *ast.BinaryNode, depth int) (*Term, error) {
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
		return applied("not", same), err
	case "in":
		return c.member(n, depth)
	case "<", "<=", ">", ">=", "-":
		if days := c.dates(n.Left, n.Right); days != nil {
			return applied(n.Operator, days...), nil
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

func (c *compiler) member(n *ast.BinaryNode, depth int) (*Term, error) {
	list, ok := n.Right.(*ast.ArrayNode)
	if _, named := c.column(n.Left); !named || !ok || len(list.Nodes) == 0 {
		return nil, errors.New(`in needs a column and a list, as in Home in ["rent", "other"]`)
	}
	tests := make([]*Term, len(list.Nodes))
	for i, item := range list.Nodes {
		var err error
		if tests[i], err = c.equal(n.Left, item, depth); err != nil {
			return nil, err
		}
	}
	return applied("or", tests...), nil
}
