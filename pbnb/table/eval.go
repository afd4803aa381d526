package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	expression "github.com/pbnb/pbnb/pbnb/internal/formula"
)

// Eval returns the value of a formula in each row, with true as 1 and false as
// 0. A result is NaN if it depends on a missing value or is undefined, and
// infinite after an overflow or a division by zero.
//
// A formula is made of numbers, columns, + - * / ^, comparisons, and, or, not,
// "test ? yes : no", "x ?? fallback", `Home in ["rent", "other"]`, and the
// functions abs, ceil, exp, floor, ifelse, log, max, min, missing, mod, pow,
// round and sqrt. A name that holds anything but letters, digits, _ and . goes
// in backticks. Results are the same on every processor.
//
// Dates can be compared and subtracted, as in `opened < "2024-01-31"`. A labelled
// Stata variable stands for its codes wherever a number is due.
func (t *Table) Eval(formula string) ([]float64, error) {
	f, columns, err := t.bind(formula)
	if err != nil {
		return nil, err
	}
	return f.Eval(t.Len(), inputs(f, columns))
}

// bind checks a formula that a user has stated, and finds its columns.
func (t *Table) bind(formula string) (*expression.Formula, []*Column, error) {
	f, err := expression.Stated.Parse(formula)
	if err != nil {
		return nil, nil, t.withBacktickHint(err, formula)
	}
	var columns []*Column
	for _, name := range f.Columns() {
		c, err := t.Column(name)
		if advice, ok := foreignWords[strings.ToLower(name)]; err != nil && ok {
			err = fmt.Errorf("%s has no meaning here: write %s", name, advice)
		}
		if err != nil {
			return nil, nil, t.withBacktickHint(fmt.Errorf("formula %.200q: %w", formula, err), formula)
		}
		columns = append(columns, c)
	}
	return f, columns, nil
}

const missingAdvice = "missing(x) to test for a missing value"

// foreignWords holds the constants of R and Python, which we take for names.
var foreignWords = map[string]string{"true": "true", "false": "false", "na": missingAdvice, "none": missingAdvice, "np.nan": missingAdvice}

func inputs(f *expression.Formula, columns []*Column) []expression.Input {
	in := make([]expression.Input, len(columns))
	for j, c := range columns {
		in[j] = f.Input(c, c.kind == Category)
		in[j].LeftOut = c.unfiltered
	}
	return in
}

// compute makes a column from a formula, and remembers how.
func (t *Table) compute(name, formula string) (*Column, error) {
	f, columns, err := t.bind(formula)
	if err != nil {
		return nil, err
	}
	return derive(name, formula, f, columns, t.Len())
}

// isOnly reports whether a formula is nothing but the name of a column.
func isOnly(formula, name string) bool {
	formula = strings.TrimSpace(formula)
	return strings.EqualFold(formula, name) || strings.EqualFold(formula, "`"+strings.ReplaceAll(name, "`", "``")+"`")
}

// evaluate returns a formula's values, as numbers or as categories.
func evaluate(name, formula string, f *expression.Formula, columns []*Column, rows int) (*Column, error) {
	in := inputs(f, columns)
	text, err := f.Texts(in)
	if err != nil {
		return nil, err
	}
	if text != nil {
		return categoryColumn(name, encode(rows, text)), nil
	}
	values, err := f.Eval(rows, in)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(values, func(v float64) bool { return math.IsInf(v, 0) }); i >= 0 {
		return nil, fmt.Errorf("%.200q is infinite in row %d: guard against that, as in b == 0 ? 0 : a / b", formula, i+1)
	}
	return numberColumn(name, values), nil
}

// derive is like evaluate, and gives the column its origin.
func derive(name, formula string, f *expression.Formula, columns []*Column, rows int) (*Column, error) {
	c, err := evaluate(name, formula, f, columns, rows)
	if err != nil {
		return nil, err
	}
	c.origin, c.inherited = c.history(), warningsOf(columns...)
	c.origin.Formula = formula
	for _, from := range columns {
		c.origin.Inputs = append(c.origin.Inputs, use{Name: from.name})
		c.origin.inputs = append(c.origin.inputs, input{from.history(), from.vocabulary()})
	}
	return c, nil
}

// withBacktickHint spots a name such as capital-gain, which reads as a
// subtraction unless it is quoted.
func (t *Table) withBacktickHint(err error, formula string) error {
	for _, name := range t.Names() {
		if quoted := expression.Quote(name); strings.Contains(formula, name) && !strings.Contains(formula, quoted) {
			return fmt.Errorf("%w; write the column %q in backticks: %s", err, name, quoted)
		}
	}
	return err
}
