package formula

import (
	"errors"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// choice returns the two values between which n chooses, if it does. The test
// is nil for "x ?? fallback".
func choice(n ast.Node) (test ast.Node, values []ast.Node) {
	switch n := n.(type) {
	case *ast.ConditionalNode:
		return n.Cond, []ast.Node{n.Exp1, n.Exp2}
	case *ast.BinaryNode:
		if n.Operator == "??" {
			return nil, []ast.Node{n.Left, n.Right}
		}
	}
	if name, args := called(n); name == "ifelse" && len(args) == 3 {
		return args[0], args[1:]
	}
	return nil, nil
}

// isText reports whether n can only be a text.
func (c *compiler) isText(n ast.Node) bool {
	if c.f.edition == First {
		return false
	}
	if i, ok := c.column(n); ok {
		return c.inputs[i].isWords()
	}
	_, values := choice(n)
	return quoted(n) || slices.ContainsFunc(values, c.isText)
}

// text compiles a quoted text, a column of any kind, or a choice between those.
func (c *compiler) text(n ast.Node, depth int) (*Term, error) {
	depth++
	if depth > maxDepth {
		return nil, errDeep
	}
	if i, ok := c.column(n); ok {
		return &Term{Op: TextOf, Column: i}, nil
	}
	if text, ok := n.(*ast.StringNode); ok {
		return &Term{Op: Quoted, Text: text.Value}, nil
	}
	test, values := choice(n)
	if values == nil {
		return nil, errors.New(`it mixes texts and numbers: put every text in quotes, as in n > 2 ? "3+" : "0", and a column's name in backticks`)
	}
	first, err := c.text(values[0], depth)
	if err != nil {
		return nil, err
	}
	second, err := c.text(values[1], depth)
	if err != nil {
		return nil, err
	}
	if test == nil {
		return applied(TextOr, first, second), nil
	}
	holds, err := c.number(test, depth)
	return applied(TextIf, holds, first, second), err
}

func (c *compiler) sameText(a, b ast.Node, depth int) (*Term, error) {
	left, err := c.text(a, depth)
	if err != nil {
		return nil, err
	}
	right, err := c.text(b, depth)
	return applied(SameText, left, right), err
}
