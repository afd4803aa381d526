package formula

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// evalRow evaluates a formula on one row.
func evalRow(src string) (float64, error) {
	numbers := map[string]float64{"x": 7, "y": -2, "gap": math.NaN(), "emp.var.rate": 0.5, "net-pay %": 3, "a`b": 4, "in": 5, "max": 6, "größe": 8, "nil": 9}
	texts := map[string]string{"home": "rent", "was": "rent", "blank": "", "grade": "2", "flag": "TRUE"}
	f, err := Parse(src)
	if err != nil {
		return 0, err
	}
	var inputs []Input
	for _, name := range f.Columns() {
		text, category := texts[name]
		inputs = append(inputs, Input{Number: func(int) float64 { return numbers[name] }, Text: func(int) string { return text }, Category: category})
	}
	values, err := f.Eval(1, inputs)
	if err != nil {
		return 0, err
	}
	return values[0], nil
}

var values = map[string]float64{
	"1 + 2*x - y":            17,
	"7 / 2":                  3.5,
	"-2^2 + 2**3^2":          508,
	"10^-2":                  0.01,
	"y^3":                    -8,
	".5 + 1e2 + 1_000 + 3.":  1103.5,
	"99999999999999999999*x": 7e20,
	"x / 0":                  math.Inf(1),

	"emp.var.rate * `net-pay %` + `a``b` + `in`": 10.5,
	"max(max, größe, nil) + min (x, y)":          7,

	"abs(y) + sqrt(9) + floor(1.5) + ceil(1.5) + round(2.5) + mod(x, 4) + pow(2, 3) + log(1) + exp(0)": 23,

	"(x > 1) + (x <= 1) + (x != y) + true":       3,
	"1 < x < 5":                                  0,
	"x > 1 and not (y > 1) || false":             1,
	`home == "rent" ? x : y`:                     7,
	`ifelse('a = b%' != home, 1, 2)`:             1,
	"if x < 0 { 1 } else { 2 }":                  2,
	`home in ["own", "rent"] and x not in [1,2]`: 1,
	"home == was and grade == 2 && flag == true": 1,

	"0 * gap":                       math.NaN(),
	"gap > 1 ? 1 : 1":               math.NaN(),
	"max(gap, 1/0)":                 math.NaN(),
	"gap^0":                         math.NaN(),
	`blank != "rent"`:               math.NaN(),
	"gap > 1 and true":              math.NaN(),
	"log(y)":                        math.NaN(),
	"gap > 1 and false":             0,
	"gap > 1 or true":               1,
	"x > 0 ? 1 : gap":               1,
	"(gap ?? 3) + (x ?? 1)":         10,
	"missing(gap) + missing(blank)": 2,
}

func TestValues(t *testing.T) {
	for src, want := range values {
		if got, err := evalRow(src); err != nil || got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Errorf("%s = %v, %v; want %v", src, got, err, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for src, want := range map[string]string{
		" ":                   "empty",
		"x +":                 "ends too early",
		"2 x":                 `"x"`,
		"0,75 * x":            "decimals with a point",
		"5% * x":              "0.05",
		"$0":                  "no meaning",
		"x = 1":               "==",
		"`x":                  "never closed",
		"x // 2":              "not an operator",
		"ln(x)":               "no function ln",
		"repeat('a', 1e9)":    "no function repeat",
		"max(x)":              "within a row",
		"1 .. 1000000000":     "can be used",
		"x[1]":                "can be used",
		"x; y":                "can be used",
		`2 * "x"`:             "backticks",
		"2 * home":            "holds categories",
		"x in y":              "needs a column and a list",
		"1 < (1 < x < 2) < 3": "middle",

		strings.Repeat("-", maxDepth+1) + "1":                         "nests",
		strings.Repeat("1", maxLength+1):                              "limit",
		strings.Repeat("1<(", 100) + "x" + strings.Repeat(")<3", 100): "middle",
	} {
		if _, err := evalRow(src); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %.300v, want an error with %q", src, err, want)
		}
	}
}

func TestAnyNameCanBeQuoted(t *testing.T) {
	names := []string{"x", "emp.var.rate", "default next month", "a`b", "if", "2nd", `"q"`, "$0", "a//b", "收入"}
	var terms []string
	for _, name := range names {
		terms = append(terms, Quote(name))
	}
	if got, err := Columns(strings.Join(terms, "+") + "+x"); !slices.Equal(got, names) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPortableFunctionsAgreeWithMath(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	near := func(name string, x, got, want, tolerance float64) {
		if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
			t.Fatalf("%s(%g) = %g, want %g", name, x, got, want)
		}
	}
	for range 20_000 {
		x := 700 * math.Pow(2*random.Float64()-1, 5)
		y := math.Exp(x)
		near("exp", x, exp(x), y, 1e-15)
		near("log", y, log(y), math.Log(y), 1e-15)
		near("pow", y, pow(y, 0.3), math.Pow(y, 0.3), 1e-13)
		near("Φ", x/20, NormalCDF(x/20), math.Erfc(-x/20/math.Sqrt2)/2, 1e-12)
	}
}

func FuzzFormula(f *testing.F) {
	for src := range values {
		f.Add(src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		first, err := evalRow(src)
		if again, _ := evalRow(" (" + src + ") "); err == nil && first != again && !math.IsNaN(first) && !strings.Contains(src, ";") {
			t.Errorf("%s is %v, but %v in brackets", src, first, again)
		}
	})
}
