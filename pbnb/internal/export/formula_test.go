package export_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pbnb/pbnb/pbnb/internal/export"
)

func TestFormulasHaveTheSameBits(t *testing.T) {
	formulas := []string{
		"a + b * 0.1 - 3", "a / b", "a / -b", "a / 3", "-a / 0", "1 / (a / b)", "a / b - b / a", "0 * (a / b)", "- -a", "+a", "a - -1",
		"a < b", "a <= b", "a > b", "a >= b", "a == b", "a != b", "0 < a < 2", "a and b", "a or b", "not a", "a ?? b", "missing(a / b)",
		"a ? b : 7", "ifelse(a / b > 1, a, b)", "max(a, b, 1)", "min(a / b, 10)", "a in [0, 1, 2.5]",
		"abs(a)", "ceil(a)", "floor(a)", "round(a)", "round(a / b)", "sqrt(a)", "exp(a)", "exp(a / b)", "exp(-1000 * abs(round(a)))",
		"log(a)", "log(a / b)", "floor(log(abs(a)) / log(10))", "mod(a, b)", "mod(a, 0.1)", "mod(a, 0)", "mod(a, 1 / 0)", "mod(20240131 * round(a), 100)",
		"a ^ 0", "a ^ 3", "a ^ 0.5", "a ^ 1.7", "a ^ -2", "a ^ b", "1.01 ^ round(100 * a)", "pow(a, round(b))",
		strings.Repeat("max(b, 1 + ", 40) + "a" + strings.Repeat(")", 40), strings.Repeat("a + ", 300) + "b",
		`kind == "x"`, `kind != "it's"`, `kind in ["x", "7"]`, "kind == 7", "missing(kind)", `(kind ?? "x") == "x"`, `(a > 1 ? kind : "") == "x"`,
		"kind == other", "flag", "flag * a", "flag == true", "letter == 1", `a == "2"`,
		`day < "2024-03-01"`, "day - later", `day == "2024-02-29"`, `month >= "2024-02-01"`, `later - "2024-01-01"`,
	}
	rng := rand.New(rand.NewPCG(1, 31))
	pick := func(cells ...string) string { return cells[rng.IntN(len(cells))] }
	number := func() string {
		return pick("", "0", "1", "-1", "2", "0.5", "-2.5", "10", "0.3", "0.49999999999999994", fmt.Sprint(3*rng.NormFloat64()), fmt.Sprint(5*rng.Float64()))
	}
	text := "a,b,kind,other,flag,letter,day,later,month\n"
	for range 600 {
		text += strings.Join([]string{
			number(), number(), pick("", "x", "y", "it's", "7"), pick("", "x", "y"), pick("", "TRUE", "FALSE"), pick("", "T", "F"),
			pick("", "2024-02-29", "2024-03-01", "1969-12-30"), pick("", "2024-03-01 10:30:00", "2024-03-01T23:59:59.25Z", "2024-07-01 01:00:00+02:00"),
			pick("", "2024-01", "2024-02"),
		}, ",") + "\n"
	}
	data := parsed(t, text)
	for batch := range slices.Chunk(formulas, 16) {
		s := sheetOf(t, text, "day", "DATE", "flag", "BOOLEAN")
		var answers []string
		for k, formula := range batch {
			answers = append(answers, fmt.Sprint("answer", k))
			s.names, s.types = append(s.names, answers[k]), append(s.types, "DOUBLE PRECISION")
			for i, v := range must(data.Eval(formula))(t) {
				if math.IsInf(v, 0) {
					v = math.Copysign(1e149, v)
				}
				s.rows[i] = append(s.rows[i], strings.TrimPrefix(fmt.Sprint(v), "NaN"))
			}
		}
		onEachEngine(t, func(t *testing.T, e engine) {
			lines := must(e.try(t, e.create("cases", s)+must(export.Check(string(e.dialect), data, batch, answers))(t)))(t)
			if len(lines) != len(s.rows)+1 {
				t.Fatalf("it returns %d lines", len(lines))
			}
			told := map[int]bool{0: true}
			for i, line := range lines[1:] {
				if k := must(strconv.Atoi(line[len(line)-1]))(t); !told[k] {
					told[k] = true
					t.Errorf("%.60s is not %q on %q", batch[k-1], s.rows[i][8+k], s.rows[i][:9])
				}
			}
		})
	}
}

func TestDatesAreThoseOfGosCalendar(t *testing.T) {
	layouts := []string{
		"2006-01", time.DateOnly, time.DateTime, time.RFC3339, time.RFC3339Nano, "2006-01-02 15:04", "2006-01-02 15:04:05.0",
		"2006-01-02 15:04:05 UTC", "2006-01-02 15:04:05-07", "2006-01-02T15:04-0700",
	}
	rng, s := rand.New(rand.NewPCG(2, 31)), sheet{names: []string{"day", "answer"}, types: []string{"TEXT", "DOUBLE PRECISION"}}
	for i := range 500 {
		zone := time.FixedZone("", 1800*(rng.IntN(48)-24))
		when := time.Date(1890+rng.IntN(220), 1, 1+rng.IntN(366), 0, 0, rng.IntN(86400), rng.IntN(1e9), zone)
		layout := layouts[i%len(layouts)]
		text := when.Format(layout)
		when = must(time.Parse(layout, text))(t)
		s.rows = append(s.rows, []string{text, fmt.Sprint(float64(when.UnixMilli()) / 86400_000)})
	}
	for _, text := range []string{"2000-02-29", "2024-02-29", "0001-01-01", "9999-12-31"} {
		s.rows = append(s.rows, []string{text, fmt.Sprint(must(time.Parse(time.DateOnly, text))(t).Unix() / 86400)})
	}
	for _, none := range []string{
		"2023-02-29", "1900-02-29", "2024-04-31", "2024-13-01", "2024-00-10", "2024-01-00", "0000-00-00", "2024/01/31", "2024-01-311",
		"2024-01-31 24:00", "2024-01-31 10:60", "2024-01-31 10.30", "2024-01-31 10:00 PM", "2024-01-31 10:00+99", "2024-01-31 10:00+01:00:00", "soon",
	} {
		s.rows = append(s.rows, []string{none, ""})
	}
	data := parsed(t, "day\n2024-01-31\n")
	onEachEngine(t, func(t *testing.T, e engine) {
		query := must(export.Check(string(e.dialect), data, []string{`day - "1970-01-01"`}, []string{"answer"}))(t)
		lines := must(e.try(t, e.create("cases", s)+query))(t)
		if len(lines) != len(s.rows)+1 {
			t.Fatalf("it returns %d lines", len(lines))
		}
		for _, line := range lines[1:] {
			if line[len(line)-1] != "0" {
				t.Errorf("%q is not day %q", line[0], line[1])
			}
		}
	})
}
