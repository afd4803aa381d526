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

var unary = map[string]operation{
	"-":   {one: func(x float64) float64 { return -x }},
	"+":   {one: func(x float64) float64 { return x }},
	"!":   {one: not},
	"not": {one: not},
}

var binary = map[string]operation{
	"+":   {two: func(a, b float64) float64 { return a + b }},
	"-":   {two: func(a, b float64) float64 { return a - b }},
	"*":   {two: func(a, b float64) float64 { return float64(a * b) }},
	"/":   {two: func(a, b float64) float64 { return a / b }},
	"^":   {two: pow},
	"**":  {two: pow},
	"==":  known(func(a, b float64) float64 { return arith.Indicator(a == b) }),
	"<":   known(func(a, b float64) float64 { return arith.Indicator(a < b) }),
	"<=":  known(func(a, b float64) float64 { return arith.Indicator(a <= b) }),
	">":   known(func(a, b float64) float64 { return arith.Indicator(a > b) }),
	">=":  known(func(a, b float64) float64 { return arith.Indicator(a >= b) }),
	"and": {two: and},
	"&&":  {two: and},
	"or":  {two: or},
	"||":  {two: or},
	"??": {two: func(a, b float64) float64 {
		if math.IsNaN(a) {
			return b
		}
		return a
	}},
}

var functions = map[string]struct {
	operation
	least, most int // Number of arguments.
	usage       string
}{
	"abs":     {operation{one: math.Abs}, 1, 1, "abs(x)"},
	"ceil":    {operation{one: math.Ceil}, 1, 1, "ceil(x)"},
	"exp":     {operation{one: exp}, 1, 1, "exp(x)"},
	"floor":   {operation{one: math.Floor}, 1, 1, "floor(x)"},
	"ifelse":  {operation{}, 3, 3, "ifelse(test, yes, no)"},
	"log":     {operation{one: log}, 1, 1, "log(x)"},
	"max":     {known(math.Max), 2, maxLength, "max(a, b), which compares values within a row"},
	"min":     {known(math.Min), 2, maxLength, "min(a, b), which compares values within a row"},
	"missing": {operation{one: func(x float64) float64 { return arith.Indicator(math.IsNaN(x)) }}, 1, 1, "missing(x)"},
	"mod":     {operation{two: math.Mod}, 2, 2, "mod(a, b)"},
	"pow":     {operation{two: pow}, 2, 2, "pow(x, y)"},
	"round":   {operation{one: math.Round}, 1, 1, "round(x)"},
	"sqrt":    {operation{one: math.Sqrt}, 1, 1, "sqrt(x)"},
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
