package formula

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// An operation takes one value or two.
type operation struct {
	one func(float64) float64
	two func(a, b float64) float64
}

// operations holds what each operator and function does, by its name in a Term.
var operations = map[string]operation{
	Negative: {one: func(x float64) float64 { return -x }},
	"plus":   {one: func(x float64) float64 { return x }},
	"not":    {one: not},

	"+":   {two: func(a, b float64) float64 { return a + b }},
	"-":   {two: func(a, b float64) float64 { return a - b }},
	"*":   {two: func(a, b float64) float64 { return float64(a * b) }},
	"/":   {two: func(a, b float64) float64 { return a / b }},
	"==":  known(func(a, b float64) float64 { return arith.Indicator(a == b) }),
	"<":   known(func(a, b float64) float64 { return arith.Indicator(a < b) }),
	"<=":  known(func(a, b float64) float64 { return arith.Indicator(a <= b) }),
	">":   known(func(a, b float64) float64 { return arith.Indicator(a > b) }),
	">=":  known(func(a, b float64) float64 { return arith.Indicator(a >= b) }),
	"and": {two: and},
	"or":  {two: or},
	"??": {two: func(a, b float64) float64 {
		if math.IsNaN(a) {
			return b
		}
		return a
	}},

	"abs":     {one: math.Abs},
	"ceil":    {one: math.Ceil},
	"exp":     {one: exp},
	"floor":   {one: math.Floor},
	"log":     {one: log},
	"max":     known(math.Max),
	"min":     known(math.Min),
	"missing": {one: func(x float64) float64 { return arith.Indicator(math.IsNaN(x)) }},
	"mod":     {two: math.Mod},
	"pow":     {two: pow},
	"round":   {one: math.Round},
	"sqrt":    {one: math.Sqrt},
}

// These give the name of each operator that may be written.
var (
	unary  = map[string]string{"-": Negative, "+": "plus", "!": "not", "not": "not"}
	binary = map[string]string{
		"+": "+", "-": "-", "*": "*", "/": "/", "^": "pow", "**": "pow", "<": "<", "<=": "<=", ">": ">", ">=": ">=",
		"and": "and", "&&": "and", "or": "or", "||": "or", "??": "??",
	}
)

var functions = map[string]struct {
	least, most int // Number of arguments.
	usage       string
}{
	"abs":     {1, 1, "abs(x)"},
	"ceil":    {1, 1, "ceil(x)"},
	"exp":     {1, 1, "exp(x)"},
	"floor":   {1, 1, "floor(x)"},
	If:        {3, 3, "ifelse(test, yes, no)"},
	"log":     {1, 1, "log(x)"},
	"max":     {2, maxLength, "max(a, b), which compares values within a row"},
	"min":     {2, maxLength, "min(a, b), which compares values within a row"},
	"missing": {1, 1, "missing(x)"},
	"mod":     {2, 2, "mod(a, b)"},
	"pow":     {2, 2, "pow(x, y)"},
	"round":   {1, 1, "round(x)"},
	"sqrt":    {1, 1, "sqrt(x)"},
}

// functionAdvice says what to write for a function that another language has.
func functionAdvice(name string) string {
	switch name {
	case "is.na", "isna", "pd.isna", "isnull", "mi":
		return "write missing(x)"
	case "as.Date", "date", "td", "mdy", "pd.Timestamp":
		return `write a date in quotes, as in opened < "2024-01-31"`
	case "shift", "L", "dplyr.lag", "diff":
		return "write lag(x, 1) or lead(x, 1) for another period's value"
	case "c", "inlist":
		return `write a list as in Home in ["rent", "other"]`
	}
	return "there are " + strings.Join(slices.Sorted(maps.Keys(functions)), ", ")
}

// known makes an operation whose result is missing when an operand is.
func known(op func(a, b float64) float64) operation {
	return operation{two: func(a, b float64) float64 {
		if math.IsNaN(a) || math.IsNaN(b) {
			return math.NaN()
		}
		return op(a, b)
	}}
}

// Logic has three values, as in R and SQL: "false and missing" is false,
// whatever the missing value was, but "true and missing" is missing.

func not(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	return arith.Indicator(x == 0)
}

func and(a, b float64) float64 {
	switch {
	case a == 0 || b == 0:
		return 0
	case math.IsNaN(a) || math.IsNaN(b):
		return math.NaN()
	}
	return 1
}

func or(a, b float64) float64 { return not(and(not(a), not(b))) }
