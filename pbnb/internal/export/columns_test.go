package export_test

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// drawn returns a file in which every column counts. Each row takes one of a column's cells, and the
// outcome y is likelier where many of them have an even place.
func drawn(t *testing.T, rows int, names []string, cells ...[]string) string {
	t.Helper()
	rng, lines := rand.New(rand.NewPCG(uint64(rows), 7)), [][]string{append(slices.Clone(names), "y")}
	for range rows {
		var line []string
		score := rng.NormFloat64() / 2
		for _, column := range cells {
			k := rng.IntN(len(column))
			line, score = append(line, column[k]), score+0.5-float64(k%2)
		}
		lines = append(lines, append(line, map[bool]string{true: "up", false: "down"}[score > 0]))
	}
	var b strings.Builder
	if err := csv.NewWriter(&b).WriteAll(lines); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

var (
	upOrDown = pbnb.Utility().Outcome("y", "up", "down")
	guessing = upOrDown.ZeroOne()
)

func TestUsersTextStaysText(t *testing.T) {
	names := []string{`x"; DROP TABLE cases; --`, "it's $1 %s :a ?", "select", "true", "v1", "value", "pbnb", "*/ é 日本", "a.b"}
	levels := []string{`'); DROP TABLE cases; --`, `back\slash\`, `"quoted"`, "two\nlines;\n.quit\n\\q", "%[1]s %", "$$ -- /*", "ÉTÉ", "日本"}
	cells := slices.Repeat([][]string{levels}, len(names))
	cells[2], cells[3] = []string{"1", "0"}, []string{"2", "5"}
	first, second := "it's\nDROP TABLE cases; --", `"no" \ 100%`
	utility := upOrDown.Actions(first, second).Payoffs("`select` + 1", -1, 0, 0)
	rule := must(pbnb.ML(utility).Fit(t.Context(), parsed(t, drawn(t, 800, names, cells...))))(t).Rule
	cells[0] = append(slices.Clone(levels), "été", "';")
	cases := drawn(t, 200, names, cells...)
	if counts := agree(t, rule, cases, sheetOf(t, cases)); counts[first] == 0 || counts[second] == 0 {
		t.Errorf("its decisions are %v", counts)
	}
	onEachEngine(t, func(t *testing.T, e engine) {
		for name, from := range map[string]string{`x"; DROP TABLE cases; --`: `x"; DROP TABLE cases; --`, "a.b": `"a.b"`} {
			if lines := must(e.try(t, e.create(name, sheetOf(t, cases))+must(rule.SQL(e.dialect, from))(t)))(t); len(lines) != 201 {
				t.Errorf("from %s it returns %d lines", from, len(lines))
			}
		}
	})
}

func TestColumnsOfAnyTypeGiveTheFilesDecisions(t *testing.T) {
	names := []string{"flag", "answer", "dummy", "zip", "grade", "rate", "count", "day", "job"}
	cells := [][]string{
		{"TRUE", "FALSE", ""}, {"yes", "no"}, {"1", "0"}, {"01", "02", "10", "99"}, {"1", "2", "3", ""}, {"0.3", "0.1", "0.7", ""},
		{"4", "999", "2", "1"}, {"2024-01-31", "2024-07-01", ""}, {"nurse", "?", "cook", "unknown"},
	}
	data := parsed(t, drawn(t, 1500, names, cells...), table.Verbatim("zip"))
	data = must(must(data.AsCategory("grade"))(t).MarkMissing("count", "999"))(t)
	data = must(must(data.MarkMissing("job", "unknown"))(t).MarkMissing("zip", "99"))(t)
	data = must(must(data.Derive("early", `day < "2024-03-01"`))(t).Derive("rate", "log(rate)"))(t)
	data = must(must(data.Derive("band", `count > 1 ? job : "few"`))(t).Rename("dummy", "renamed"))(t)
	// A stump's threshold is one of the values, so the last bit of the logarithm counts.
	learner := pbnb.Gibbs(guessing).Prior(pbnb.Prior().Stumps(3).Informed()).Particles(8).Lambda(100)
	rule := must(learner.Fit(t.Context(), data))(t).Rule

	cells[8] = append(cells[8], " cook ", "Nurse", "NA")
	cases := drawn(t, 300, names, cells...)
	for name, types := range map[string][]string{
		"as pandas types them": {"flag", "BOOLEAN", "day", "TIMESTAMP"},
		"as a warehouse does":  {"answer", "BOOLEAN", "dummy", "BOOLEAN", "zip", "INTEGER", "grade", "SMALLINT", "rate", "DECIMAL(9,4)", "day", "DATE"},
		"in single precision":  {"rate", "FLOAT4", "count", "FLOAT4"},
		"as text":              {"dummy", "TEXT", "zip", "TEXT", "grade", "TEXT", "rate", "TEXT", "count", "TEXT"},
	} {
		t.Run(name, func(t *testing.T) { agree(t, rule, cases, sheetOf(t, cases, types...)) })
	}
}

func TestCellsAreCleanedAsTheReaderDoes(t *testing.T) {
	levels := []string{"rent\u00a0free", "own", "cafe\u0301", "voilà", "\tlodger\u200b", "other", "'-rent", "flat", "A", "a"}
	file := drawn(t, 600, []string{"home"}, levels)
	rule := must(pbnb.ML(guessing).Fit(t.Context(), parsed(t, file)))(t).Rule
	if counts := agree(t, rule, file, sheetOf(t, file)); len(counts) != 2 {
		t.Errorf("its decisions are %v", counts)
	}
	onEachEngine(t, func(t *testing.T, e engine) {
		if e.dialect == pbnb.Postgres {
			return // It has no such collation of its own.
		}
		if got := e.decide(t, rule, sheetOf(t, "home\nA\na\n", "home", "TEXT COLLATE NOCASE")); got[0] == got[1] {
			t.Errorf("in a column that ignores letter case, both levels get %+v", got[0])
		}
	})
}

func TestABooleanFindsItsLevelAmongOthers(t *testing.T) {
	for _, levels := range [][]string{{"F", "M", "M"}, {"no", "maybe", "yes", "maybe"}} {
		file := drawn(t, 300, []string{"x"}, levels)
		file += strings.Repeat(levels[1]+",down\n", 100) // An unseen level counts as this one.
		rule := must(pbnb.ML(guessing).Fit(t.Context(), parsed(t, file)))(t).Rule
		cases := "x\n" + levels[0] + "\n"
		agree(t, rule, cases, sheetOf(t, cases, "x", "BOOLEAN"))
	}
}

func TestAMissingCodeIsFoundByItsValue(t *testing.T) {
	for _, c := range []struct {
		cells   []string // The first is the code.
		values  string
		formula string
	}{
		{[]string{"9,999", "1,500", "20", "2,500"}, "9999\n1500\n20\n2500\n", "x"},
		{[]string{"-9,99", "0,5", "7,5", "1,25"}, "-9.99\n0.5\n7.5\n1.25\n", "x"},
		{[]string{"999%", "80%", "5%", "95%"}, "9.99\n0.8\n0.05\n0.95\n", "x"},
		{[]string{"01/01/1900", "31/01/2024", "30/06/2024", "28/02/2024"}, "1900-01-01\n2024-01-31\n2024-06-30\n2024-02-28\n", `x - "2024-01-01"`},
		{[]string{"0000-00-00", "2024-01-31", "2024-06-30", "2024-02-28"}, "0000-00-00\n2024-01-31\n2024-06-30\n2024-02-28\n", `x - "2024-01-01"`},
	} {
		file, cases := drawn(t, 300, []string{"x"}, c.cells), "x\n\""+strings.Join(c.cells, "\"\n\"")+"\"\n"
		for _, data := range []*table.Table{parsed(t, file, table.Missing(c.cells[0])), must(parsed(t, file).MarkMissing("x", c.cells[0]))(t)} {
			// It acts only where x is missing, whatever the rows say.
			data = must(data.Derive("z", c.formula))(t)
			utility := upOrDown.Payoffs("missing(z) ? 1000 : 0.001", -1, 0, 0)
			rule := must(pbnb.ML(utility).Predictors("z").Fit(t.Context(), data))(t).Rule
			if counts := agree(t, rule, cases, sheetOf(t, "x\n"+c.values)); counts["act"] != 1 {
				t.Errorf("with the code %s its decisions are %v", c.cells[0], counts)
			}
		}
	}
}

func TestDatesThatAreAllDifferentAndWereReadAsText(t *testing.T) {
	file := "day,y\n"
	for i := range 200 {
		file += time.Date(2024, 1, i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) + []string{",up\n", ",down\n"}[i/100]
	}
	data := must(parsed(t, file, table.Verbatim("day")).Derive("age", `day - "2020-01-01"`))(t)
	rule := must(pbnb.ML(guessing).Predictors("age").Fit(t.Context(), data))(t).Rule
	if counts := agree(t, rule, file, sheetOf(t, file)); len(counts) != 2 {
		t.Errorf("its decisions are %v", counts)
	}
}

func TestAfterADecimalCommaOnlyATypedNumberMayHaveThreeDecimals(t *testing.T) {
	file := drawn(t, 200, []string{"x"}, []string{"1.250", "0,5"})
	rule := must(pbnb.ML(guessing).Fit(t.Context(), parsed(t, file, table.Decimal(','))))(t).Rule
	agree(t, rule, "x\n1250\n\"1,125\"\n", sheetOf(t, "x\n1250\n1.125\n"))
	onEachEngine(t, func(t *testing.T, e engine) {
		got := e.decide(t, rule, sheetOf(t, "x\n1.250\n1250\n", "x", "TEXT"))
		if got[0].Action != pbnb.Undecided || got[1].Action == pbnb.Undecided {
			t.Errorf("the texts get %+v", got)
		}
	})
}

func TestALabelledColumnMayHoldItsCodes(t *testing.T) {
	data := must(must(table.Read("../../table/testdata/labelled.dta"))(t).Derive("town", "3 * urban"))(t)
	repaid := must(data.Column("repaid"))(t).Levels()
	utility := pbnb.Utility().Outcome("repaid", repaid[0], repaid[1]).Payoffs("0.01 + 100 * town", -1, 0, 0)
	rule := must(pbnb.ML(utility).Fit(t.Context(), data))(t).Rule
	for _, cases := range []string{"urban,income\n1,30\n0,30\n", "urban,income\nyes,30\nNo,30\n"} {
		if counts := agree(t, rule, cases, sheetOf(t, cases)); len(counts) != 2 {
			t.Errorf("its decisions are %v", counts)
		}
	}
}

func TestARowAtWhichDecideStopsIsUndecided(t *testing.T) {
	names := []string{"stake", "cost", "size", "day"}
	data := parsed(t, drawn(t, 300, names, []string{"5", "1"}, []string{"2", "3"}, []string{"1", "4"}, []string{"2024-01-31", "2024-07-01"}))
	data = must(must(data.Derive("size", "1 / size"))(t).Derive("early", `day < "2024-03-01"`))(t)
	rule := must(pbnb.ML(upOrDown.Payoffs("stake", "-cost", 0, 0)).Fit(t.Context(), data))(t).Rule
	const header, sound = "stake,cost,size,day\n", "5,2,1,2024-01-31\n"
	unsound := []string{
		",2,1,2024-01-31\n", "-5,-2,1,2024-01-31\n", "5,2,0,2024-01-31\n", "5,2,1e200,2024-01-31\n", "5,2,\"1,5\",2024-01-31\n", "5,2,1,31/01/2024\n",
		"5,2,1,2024-02-30\n",
	}
	for _, row := range unsound[:3] {
		if _, err := rule.Decide(parsed(t, header+sound+row)); err == nil {
			t.Errorf("Decide takes %q", row)
		}
	}
	onEachEngine(t, func(t *testing.T, e engine) {
		for i, d := range e.decide(t, rule, sheetOf(t, header+sound+strings.Join(unsound, ""))) {
			if (d == pbnb.Decision{Action: pbnb.Undecided}) != (i > 0) {
				t.Errorf("row %d gets %+v", i+1, d)
			}
		}
		// SQLite takes an unknown name in double quotes for a text, unless it has its table's.
		if _, err := e.try(t, e.create("cases", sheetOf(t, "stake,cost,day\n5,2,2024-01-31\n"))+must(rule.SQL(e.dialect, "cases"))(t)); err == nil || !strings.Contains(err.Error(), "size") {
			t.Errorf("without a column the error is %v", err)
		}
	})
}

func TestTheQueryReadsAViewAndMakesOne(t *testing.T) {
	rule, cases := must(pbnb.Load("../../testdata/format3/referral.rule"))(t), policies(20, true)
	onEachEngine(t, func(t *testing.T, e engine) {
		schema := map[pbnb.Dialect]string{pbnb.SQLite: "temp", pbnb.DuckDB: "temp", pbnb.Postgres: "pg_temp"}[e.dialect]
		lines := must(e.try(t, e.create("cases", sheetOf(t, cases))+"CREATE TEMP VIEW open AS SELECT * FROM cases;\n"+
			"CREATE TEMP VIEW decided AS "+must(rule.SQL(e.dialect, schema+".open"))(t)+";\nSELECT decision, action FROM decided WHERE policy_id = 'p7919'"))(t)
		want := must(rule.Decide(parsed(t, cases)))(t)[1]
		if len(lines) != 2 || !slices.Equal(lines[1], []string{fmt.Sprint(want.Sign), want.Action}) {
			t.Errorf("it returns %q, want %+v", lines, want)
		}
	})
}

func TestATablesOwnDecisionsStayBesideTheRules(t *testing.T) {
	rule, cases := must(pbnb.Load("../../testdata/format3/referral.rule"))(t), "age,zone,premium,decision\n70,01,400,old\n"
	want := must(rule.Decide(parsed(t, cases)))(t)[0]
	onEachEngine(t, func(t *testing.T, e engine) {
		lines := must(e.try(t, e.create("cases", sheetOf(t, cases))+must(rule.SQL(e.dialect, "cases"))(t)))(t)
		if !slices.Equal(lines[0][4:], []string{"decision", "action"}) || !slices.Equal(lines[1][3:], []string{"old", fmt.Sprint(want.Sign), want.Action}) {
			t.Errorf("it returns %q, want %+v at the end", lines, want)
		}
	})
}

func TestTheCommentSaysWhatTheRuleIs(t *testing.T) {
	data := must(must(parsed(t, policies(600, false)).MarkMissing("age", "999"))(t).Derive("decades", "age / 10"))(t)
	rule := must(pbnb.ML(insuring).Predictors("decades", "zone").Holdout(pbnb.Random(0.5)).Seed(41).Fit(t.Context(), data))(t).Rule
	comment, _, _ := strings.Cut(must(rule.SQL(pbnb.DuckDB, "risk.cases"))(t), "\nWITH\n")
	said := strings.Join(strings.Fields(strings.ReplaceAll(comment, "--", "")), " ")
	for _, want := range []string{
		rule.Headlines()[0].String(), rule.Provenance().Fingerprint, "ML, with seed 41", `"risk"."cases"`,
		`"age": numbers; also missing: ["999"]`, `"zone": text`, `"premium": numbers`, `decision -1, action "refuse"`,
	} {
		if !strings.Contains(said, want) {
			t.Errorf("it lacks %s:\n%s", want, comment)
		}
	}
}

func TestWhatCannotBeExportedIsRefusedByName(t *testing.T) {
	long, digits := strings.Repeat("n", 63), []string{"1", "2", "3"}
	fitted := func(data *table.Table) *pbnb.Rule { return must(pbnb.ML(guessing).Fit(t.Context(), data))(t).Rule }
	of := func(names ...string) *table.Table {
		return parsed(t, drawn(t, 90, names, slices.Repeat([][]string{digits}, len(names))...))
	}
	given := func(c *table.Column) *pbnb.Rule { return fitted(must(of("x").With(c))(t)) }
	dated := "x,day,y\n"
	for i := range 600 {
		dated += fmt.Sprintf("%d,%s,%s\n", i%2, time.Unix(int64(i)*3600, 0).UTC().Format(time.RFC3339), []string{"down", "up"}[i%2])
	}
	for want, c := range map[string]struct {
		rule    *pbnb.Rule
		dialect pbnb.Dialect
		from    string
	}{
		"the mine rule is Go code": {must(pbnb.Custom("mine", guessing, learn.DecisionFunc(func(learn.Case) bool { return true })).Fit(t.Context(), of("x")))(t).Rule, pbnb.DuckDB, "cases"},
		`column "x" replaced`:      {given(table.Numbers("x", slices.Repeat([]float64{1, 2, 4}, 30))), pbnb.DuckDB, "cases"},
		`"x" and "X"`:              {fitted(of("x", "X")), pbnb.SQLite, "cases"},
		long + `b" apart`:          {fitted(of(long+"a", long+"b")), pbnb.Postgres, "cases"},
		"NUL":                      {given(table.Categories("z", slices.Repeat([]string{"a\x00", "b", "c"}, 30))), pbnb.Postgres, "cases"},
		`"day" holds dates`:        {must(pbnb.ML(guessing.Budget(0.2).DrawBy("day")).Fit(t.Context(), parsed(t, dated)))(t).Rule, pbnb.DuckDB, "cases"},
		`no dialect "oracle"`:      {fitted(of("x")), "oracle", "cases"},
		`"risk." is no name`:       {fitted(of("x")), pbnb.SQLite, "risk."},
		`"" is no name`:            {fitted(of("x")), pbnb.SQLite, ""},
		"there is no rule":         {nil, pbnb.SQLite, "cases"},
	} {
		if query, err := c.rule.SQL(c.dialect, c.from); query != "" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %s", err, want)
		}
	}
}
