// Package formula evaluates arithmetic on the columns of a table, such as the
// payoff "0.01 * Time * Amount".
//
// Formulas are stored in saved rules, so they may come from anywhere and must
// mean the same for ever. The package therefore borrows only the parser of
// expr-lang/expr, and gives meaning to a small part of its grammar: numbers,
// text, columns, operators, conditionals and a few functions. There are no
// loops, so the work for a row is bounded by the length of the formula.
//
// A value is a float64 or a text. True is 1, false is 0, and NaN and "" are missing.
package formula

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// Limits on a formula.
const (
	maxLength = 16384 // Bytes of source.
	maxDepth  = 500   // Operations nested in one another. A sum of k terms has depth k.
)

// An Edition says by which rules a formula is read. It is saved with the formula.
type Edition int

// The editions.
const (
	// Stated is for a formula that someone has just typed. It is refused if R,
	// Stata and Python disagree on it, or if a comparison can never hold.
	Stated Edition = 0
	// First is for the rules of format 1. In those | is a pipe, and a category
	// is only its spelling: it has no codes, and is no date.
	First Edition = 1
	// Accepted means what Stated does, and has passed its checks. They are not
	// made again, since a few new rows need not hold every level.
	Accepted Edition = 2
)

// IsZero lets JSON leave out the first edition, as the files of its time do.
func (e Edition) IsZero() bool { return e == First }

// A Formula is a checked formula. It is safe for concurrent use.
type Formula struct {
	src     string
	edition Edition
	root    ast.Node
	columns []string
	shifts  []int // For each column, as in Shifts.
	labels  []Label
}

// Columns checks that a formula of any edition can give a number, and lists the
// columns that it reads in the order of their first use.
func Columns(src string) ([]string, error) {
	f, err := Parse(src)
	if err == nil {
		_, err = f.Eval(0, f.blankInputs())
	}
	if err == nil {
		return f.Columns(), nil
	}
	if old, errOld := First.Parse(src); errOld == nil {
		return old.Columns(), nil
	}
	return nil, err
}

// Columns lists the columns that f reads, in the order of their first use.
func (f *Formula) Columns() []string { return slices.Clone(f.columns) }

// Parse checks the syntax and limits of an accepted formula.
func Parse(src string) (*Formula, error) { return Accepted.Parse(src) }

// Parse checks the syntax and limits of a formula that reads one row at a time.
func (e Edition) Parse(src string) (*Formula, error) {
	f, err := e.ParseShifted(src)
	if err == nil && f.Shifted() {
		return nil, f.blame(errShiftPlace)
	}
	return f, err
}

// ParseShifted is like Parse, for a caller that supplies lags and leads: see [Formula.Shifts].
func (e Edition) ParseShifted(src string) (*Formula, error) {
	if e < Stated || e > Accepted {
		return nil, fmt.Errorf("formulas of edition %d are unknown to this release: update pbnb", e)
	}
	if len(src) > maxLength {
		return nil, fmt.Errorf("the formula has %d bytes and the limit is %d: derive a column for a part of it", len(src), maxLength)
	}
	if f := remembered.recall(e, src); f != nil {
		return f, nil
	}
	f := &Formula{src: src, edition: e}
	if err := f.parse(); err != nil {
		return nil, f.blame(err)
	}
	remembered.keep(f)
	return f, nil
}

func (f *Formula) blame(err error) error { return fmt.Errorf("formula %.200q: %w", f.src, err) }

func (f *Formula) parse() error {
	if strings.TrimSpace(f.src) == "" {
		return errors.New("it is empty; write a number or arithmetic on columns, such as -0.75 * Amount")
	}
	if !utf8.ValidString(f.src) {
		return errors.New("it is not valid UTF-8")
	}
	plain, err := f.replaceNames("(")
	if err != nil {
		return err
	}
	tree, err := parser.Parse(plain)
	if err != nil {
		return f.syntaxError(err)
	}
	f.root = tree.Node
	if f.edition == Stated {
		if err := f.checkNegations(); err != nil {
			return err
		}
	}
	// Compiling against columns of no particular kind finds every mistake
	// that does not depend on the data.
	c := compiler{f: f, inputs: f.blankInputs()}
	if c.isText(f.root) {
		_, err = c.text(f.root, 0)
	} else {
		_, err = c.number(f.root, 0)
	}
	f.labels = c.labels
	return err
}

func (f *Formula) blankInputs() []Input { return slices.Repeat([]Input{{Blank: true}}, len(f.columns)) }

// The two ways to spell a column.
const quotedName, plainName = "`(?:[^`]|``)*`", `[\pL_][\pL\pM\pN_.]*`

// token matches, in this order: a whole lag or lead, a name in backticks, a quoted text, a number,
// a word with an opening bracket if one follows, the pairs of signs that would
// start a comment and so hide the rest of the formula, and the signs that other
// languages use otherwise.
var token = regexp.MustCompile(shiftPattern + `|` + quotedName + `|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'` +
	`|(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|` + plainName + `(?:\s*\()?|//|/\*|[=!<>~]=|&&?|\|\|?|%in%|\.+|[` + "`" + `=$%~(]`)

// synonyms holds the signs of R, Stata and pandas that mean one of ours.
var synonyms = map[string]string{"&": "&&", "|": "||", "~": "!", "~=": "!="}

var (
	keywords    = []string{"and", "or", "not", "in", "true", "false", "if", "else"}
	placeholder = regexp.MustCompile(`\$\d+`)
)

// replaceNames rewrites each column as $0, $1, …, so that the parser need not
// cope with dots, spaces or reserved words in names. A bracket that only groups
// is written as given.
func (f *Formula) replaceNames(bracket string) (string, error) {
	var problem error
	plain := token.ReplaceAllStringFunc(f.src, func(t string) string {
		switch c := t[0]; {
		case synonyms[t] != "" && f.edition != First:
			return " " + synonyms[t] + " "
		case t == "(":
			return bracket
		case t == "%in%":
			problem = errors.New(`for %in%, write Home in ["rent", "other"]`)
		case t == "." && f.edition != First:
			problem = errors.New("a point alone has no meaning here: write missing(x) to test for a missing value")
		case t == "`":
			problem = errors.New("a backtick is never closed")
		case t == "=":
			problem = errors.New("write == to compare two values")
		case t == "%" || t == "$":
			problem = fmt.Errorf("%s has no meaning here: write plain numbers (0.05 for 5%%), mod(a, b) for a remainder, and backticks around unusual names", t)
		case c == '/':
			problem = fmt.Errorf("%s is not an operator", t)
		case c == '`':
			return f.place(unquote(t), 0)
		case shiftCall.MatchString(t):
			placed, err := f.placeShift(t)
			problem = cmp.Or(problem, err)
			return placed
		case c == '.' || c >= '0' && c <= '9':
			if !strings.ContainsAny(t, ".eE") {
				return t + ".0 " // An integer would overflow in the parser.
			}
		case strings.ContainsRune(`"'=!<>&|~`, rune(c)):
		case strings.HasSuffix(t, "("):
			name := strings.TrimSpace(t[:len(t)-1])
			if slices.Contains(keywords, name) {
				return name + " " + bracket
			}
			if name == "lag" || name == "lead" {
				problem = cmp.Or(problem, errShiftUsage)
			}
			if _, ok := functions[name]; !ok && problem == nil {
				problem = fmt.Errorf("there is no function %s; %s", name, functionAdvice(name))
			}
		case !slices.Contains(keywords, t):
			return f.place(t, 0)
		}
		return t
	})
	return plain, problem
}

// place returns what stands for a column that is read so many periods later.
func (f *Formula) place(name string, shift int) string {
	i := 0
	for i < len(f.columns) && (f.columns[i] != name || f.shifts[i] != shift) {
		i++
	}
	if i == len(f.columns) {
		f.columns, f.shifts = append(f.columns, name), append(f.shifts, shift)
	}
	return " $" + strconv.Itoa(i) + " "
}

// syntaxError restates the parser's complaint with the user's own names.
func (f *Formula) syntaxError(err error) error {
	message := err.Error()
	if located, ok := errors.AsType[*file.Error](err); ok {
		message = located.Message
	}
	message = placeholder.ReplaceAllStringFunc(message, func(p string) string {
		if i, err := strconv.Atoi(p[1:]); err == nil && i < len(f.columns) {
			return f.columns[i]
		}
		return p
	})
	if message == "unexpected token EOF" {
		return errors.New("it ends too early: is a bracket or a value missing?")
	}
	return fmt.Errorf("%.200s (write * between factors, decimals with a point, and `backticks` around a name with spaces or signs)", message)
}

var bareName = regexp.MustCompile(`^` + plainName + `$`)

// Quote returns a column's name as a formula must spell it.
func Quote(name string) string {
	if bareName.MatchString(name) && !slices.Contains(keywords, name) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// unquote undoes Quote.
func unquote(name string) string {
	if name[0] != '`' {
		return name
	}
	return strings.ReplaceAll(name[1:len(name)-1], "``", "`")
}
