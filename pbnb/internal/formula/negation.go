package formula

import (
	"errors"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// checkNegations refuses a "not" whose reach is in doubt. R and Python read
// "not x < 5" as not (x < 5), and Stata and our parser as (not x) < 5.
func (f *Formula) checkNegations() error {
	// A tree keeps no brackets, so parse again with each pair as a call.
	marked, _ := f.replaceNames(" abs(") // Its mistakes have been reported.
	tree, err := parser.Parse(marked)
	if err != nil {
		return f.syntaxError(err)
	}
	var doubt negationDoubt
	ast.Walk(&tree.Node, &doubt)
	if doubt {
		return errors.New("languages differ on how far not, ! and ~ reach: add brackets, as in not (x < 5) or (not x) * 5")
	}
	return nil
}

type negationDoubt bool

func (d *negationDoubt) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.BinaryNode:
		if !slices.Contains([]string{"and", "&&", "or", "||"}, n.Operator) && endsInNegation(n.Left) {
			*d = true
		}
	case *ast.UnaryNode:
		// The parser lets a negation reach over a product, and Stata does not.
		if b, ok := n.Node.(*ast.BinaryNode); ok && n.Operator == "!" && (b.Operator == "*" || b.Operator == "/") {
			*d = true
		}
	}
}

func endsInNegation(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.UnaryNode:
		return n.Operator == "not" || n.Operator == "!" || endsInNegation(n.Node)
	case *ast.BinaryNode:
		return endsInNegation(n.Right)
	}
	return false
}
