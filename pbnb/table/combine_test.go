package table_test

import (
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

const visits = "id,year,paid,day\n7,2020,10,2020-05-01\n3,2020,,2020-02-01\n7,2021,5,2020-03-01\n,2021,1,\n9,2021,2,2021-01-01\n"

func wantShown(t *testing.T, got *table.Table, want, warning string) {
	t.Helper()
	if show(got) != want {
		t.Errorf("got  %s\nwant %s", show(got), want)
	}
	wantWarning(t, got, warning)
}

func TestJoin(t *testing.T) {
	left := must(parse(t, visits).Select("id", "year"))
	people := parse(t, "ID,town\n3,Bern\n7,Thun\n,Chur\n,Sion\n8,Biel\n", table.Verbatim("ID"))
	wantShown(t, must(left.Join(people, "id")), "id=7|3|7||9; year=2020|2020|2021|2021|2021; town:Thun|Bern|Thun||", "no match for 2 of 5 rows")
	first := must(left.Rows([]int{2, 0}))
	wantShown(t, must(first.Join(parse(t, "year,id,x\n2020,7,1\n2021,7,2\n"), "id", "year")), "id=7|7; year=2021|2020; x=2|1", "")

	wantError(t, second(people.Join(left, "id")), `rows 1 and 3 of the other table both have the key "7"`)
	wantError(t, second(people.Join(people, "id")), `both tables have a column "town"`)
	wantError(t, second(left.Join(people, "year")), "in the other table")
	wantError(t, second(left.Join(nil, "id")), "no column")
	wantError(t, second(left.Join(people)), "name the key")
}

func TestAppend(t *testing.T) {
	may, june := parse(t, "x,g,note\n1,b,\n"), parse(t, "note,g,x\nlate,a,2\n,b,3\n")
	wantShown(t, must(may.Append(june, nil, may)), "x=1|2|3|1; g:b|a|b|b; note:|late||", "")
	wantShown(t, must(must(may.Select("x", "g")).Append(parse(t, "X,g\n5,c\n"))), "x=1|; g:b|c; X=|5", `did you mean "X"`)
	wantError(t, second(parse(t, "x\n5%\n").Append(parse(t, "x\n6\n"))), `"%" in table 1 and in plain numbers in table 2`)
	wantError(t, second(may.Append(parse(t, "x,g\na,b\nc,d\n"))), `"x" is a number in table 1 and a category in table 2`)
}

func TestAppendStopsWhereValuesMayMeanDifferentThings(t *testing.T) {
	german, guessed := parse(t, "x;y\n1.250;1\n2,5;2\n"), parse(t, "x,y\n1.250,3\n")
	raw, days, open := parse(t, "x\n4\n999\n"), parse(t, "x\n13/01/2024\n"), parse(t, "x\n01/02/2024\n")
	derived := func(data *table.Table, formula string) *table.Table {
		return must(must(data.Derive("z", formula)).Select("z"))
	}
	logged := must(raw.Derive("x", "log(x)"))
	for name, c := range map[string]struct {
		one, other *table.Table
		want       string
	}{
		"a guessed mark":         {german, guessed, `could be 1.25 or 1250`},
		"a stated mark":          {parse(t, "x\n1.250\n", table.Decimal(',')), guessed, "table.Decimal"},
		"another column's mark":  {german, parse(t, "x,y\n1.250,0.5\n"), "table.Decimal"},
		"a mark under a formula": {derived(german, "x / 2"), derived(guessed, "x / 2"), "decimal marks differ"},
		"units":                  {parse(t, "x\n36 months\n"), parse(t, "x\n3 years\n"), `"months"`},
		"an open order of dates": {days, open, "table.DayFirst"},
		"Namibia":                {parse(t, "x\nNA\nDE\n", table.Verbatim("x")), parse(t, "x\nNA\nFR\n"), `"NA" counted as missing`},
		"derived on raw":         {logged, raw, "replaced by a formula"},
		"twice on once":          {must(logged.Derive("x", "log(x)")), logged, "replaced by a formula"},
		"by way of another name": {must(derived(raw, "log(x)").Rename("z", "x")), raw, "replaced by a formula"},
		"summed on raw":          {must(raw.Summarise(nil, "x = sum(x)")), raw, "replaced by a formula"},
		"under a formula":        {derived(logged, "x / 2"), derived(raw, "x / 2"), "earlier formulas differ"},
		"codes under a formula":  {derived(must(raw.MarkMissing("x", "999")), "x / 2"), derived(raw, "x / 2"), "missing codes differ"},
	} {
		t.Run(name, func(t *testing.T) {
			wantError(t, second(c.one.Append(c.other)), c.want)
			wantError(t, second(c.other.Append(c.other, c.one)), c.want)
		})
	}
}

func TestAppendReconciles(t *testing.T) {
	raw := parse(t, "x\n4\n999\n")
	derived := func(text, formula string) *table.Table {
		return must(must(parse(t, text).Derive("z", formula)).Select("z"))
	}
	for name, c := range map[string]struct {
		one, other *table.Table
		want       string
	}{
		"marks that are shown":  {parse(t, "x;y\n1.250;1\n2,5;2\n"), parse(t, "x,y\n1.250,3\n0.5,4\n"), "x=1250|2.5|1.25|0.5; y=1|2|3|4"},
		"marks that are stated": {parse(t, "x\n1.250\n", table.Decimal(',')), parse(t, "x\n1.250\n", table.Decimal('.')), "x=1250|1.25"},
		"orders that are shown": {parse(t, "x\n13/01/2024\n02/01/2024\n"), parse(t, "x\n01/14/2024\n02/01/2024\n"), "x:2024-01-13|2024-01-02|2024-01-14|2024-02-01"},
		"missing codes":         {raw, must(raw.MarkMissing("x", "999")), "x=4||4|"},
		"those of a reader":     {raw, parse(t, "x\n4\n999\n", table.Missing("999")), "x=4||4|"},
		"truth":                 {parse(t, "x\nTRUE\nFALSE\n"), parse(t, "x\nTrue\nFalse\n"), "x:TRUE|FALSE|TRUE|FALSE"},
		"a label for each":      {derived("x\n1\n", `"may"`), derived("x\n1\n", `"june"`), "z:may|june"},
		"a conversion":          {derived("cents\n250\n", "cents / 100"), parse(t, "z\n3\n"), "z=2.5|3"},
		"plain copies":          {derived("x\n5%\n", "x"), derived("x\n0.06\n", "x"), "z=0.05|0.06"},
		"another name":          {must(parse(t, "sum\n7\n").Rename("sum", "x")), raw, "x=7|4|999"},
	} {
		t.Run(name, func(t *testing.T) {
			both := must(c.one.Append(c.other))
			wantShown(t, both, c.want, "")
			wantShown(t, must(saved(both).Apply(both)), c.want, "")
		})
	}
}

func TestNotationIsToldFromAllTables(t *testing.T) {
	file := func(cells string) *table.Table {
		return must(parse(t, "x;y\n"+strings.ReplaceAll(cells, " ", ";1\n")+";1\n").Select("x"))
	}
	for name, c := range map[string]struct{ one, other, want, warning string }{
		"months":             {"2024.1 2024.9", "2024.10", "x:2024-01|2024-09|2024-10", ""},
		"padded months":      {"2024.01 2024.09", "2024.10", "x=2024.01|2024.09|2024.1", ""},
		"keys":               {"1.1 1.10", "2.10 2.3", "x:1.1|1.10|2.10|2.3", "read as categories"},
		"two ways to pad":    {"1.1 1.05", "1.10 1.11", "x=1.1|1.05|1.1|1.11", ""},
		"lists":              {"1 2", "1,3 2,4", "x:1|2|1,3|2,4", "those of lists"},
		"decimals, no lists": {"1,3 2,4", "3,1 0,5", "x=1.3|2.4|3.1|0.5", ""},
	} {
		t.Run(name, func(t *testing.T) {
			both := must(file(c.one).Append(file(c.other)))
			wantShown(t, both, c.want, c.warning)
			if again := must(saved(both).Apply(both)); show(again) != c.want {
				t.Errorf("its own recipe gave %s", show(again))
			}
		})
	}
	wantError(t, second(file("2024.1 2024.25").Append(file("2024.10"))), "is a number in table 1")

	rates := parse(t, "x,rate\n2024.1,5\n2024.2,6\n2024.10,7\n")
	wantShown(t, must(file("2024.2 2024.1").Join(rates, "x")), "x=2024.2|2024.1; rate=6|5", "")
	rates = parse(t, "x,rate\n2024.09,5\n2024.10,6\n2024.11,7\n")
	wantShown(t, must(file("2024.10 2024.11").Join(rates, "x")), "x:2024-10|2024-11; rate=6|7", "")

	wantError(t, second(file("1.1 1.2").Append(file("1.10 1.11"))), "one number or two codes")
	wantError(t, second(file("1.10 1.2").Join(parse(t, "x,rate\n1.1,5\n1.2,6\n"), "x")), "one number or two codes")
	for want, option := range map[string]table.Option{"x=1.1|1.2|1.1": table.Decimal('.'), "x:1.1|1.2|1.10": table.Verbatim("x")} {
		one, other := must(table.Parse(strings.NewReader("x\n1.1\n1.2\n"), option)), must(table.Parse(strings.NewReader("x\n1.10\n"), option))
		wantShown(t, must(one.Append(other)), want, "")
	}
}

func TestAppendKeepsHowCellsWereSpelt(t *testing.T) {
	codes := must(parse(t, "x\n01\n").Append(parse(t, "x\n2\n"), parse(t, "x\n1.0\n")))
	wantShown(t, must(codes.AsCategory("x")), "x:01|2|1.0", "")
	german := saved(parse(t, "x\n5.851\n", table.Decimal(',')))
	wantShown(t, must(german.Apply(must(parse(t, "x\n8.500\n").Append(parse(t, "x\n1.125\n"))))), "x=8500|1125", "")
}

func TestWarningsFollowTheirValues(t *testing.T) {
	data := parse(t, "id,x\n1,100\n1,2OO\n2,300\n")
	ids := must(must(data.Select("id")).Rows([]int{0, 2}))
	without := func(data *table.Table) *table.Table { return must(data.Drop("x")) }
	for name, got := range map[string]*table.Table{
		"sum":        must(data.Summarise([]string{"id"}, "total = sum(x)")),
		"first":      must(data.Summarise([]string{"id"}, "one = first(x)")),
		"group":      without(must(data.Summarise([]string{"x"}, "n = count()"))),
		"derived":    without(must(data.Derive("z", "x / 2"))),
		"in place":   must(data.Derive("x", "x / 2")),
		"categories": must(must(data.Derive("x", "x / 2")).AsCategory("x")),
		"replaced":   must(data.With(table.Numbers("x", []float64{1, 2, 3}))),
		"filter":     without(must(data.Filter("(x > 5) ?? false"))),
		"joined":     must(ids.Join(must(data.Summarise([]string{"id"}, "total = sum(x)")), "id")),
		"key":        must(parse(t, "x\n100\n").Join(data, "x")),
		"appended":   must(parse(t, "id,x\n3,5\n").Append(must(data.Rows([]int{1})))),
		"kept too":   must(data.Derive("z", "x / 2")),
	} {
		if all := got.Warnings(); len(all) != 1 || !strings.Contains(all[0], "2OO") {
			t.Errorf("%s: got the warnings %q", name, all)
		}
	}
	wantWarning(t, without(data), "")
	wantWarning(t, must(data.Summarise([]string{"id"}, "n = count()")), "")
}

func TestOnlyNumbersAndKnownDatesHaveAnOrder(t *testing.T) {
	for _, summary := range []string{"m = max(x)", "m = min(x)", `m = max(x ?? "01/01/2020")`} {
		wantError(t, second(parse(t, "x\n01/12/2024\n02/01/2024\n").Summarise(nil, summary)), "table.DayFirst")
		wantError(t, second(parse(t, "x\nlow\nhigh\n").Summarise(nil, summary)), "neither a number nor a date")
	}
	given := must(table.New(table.Categories("x", []string{"9 Jan 2024", "10 Feb 2024", "", "1 Dec 2023", "31 Jan 2024"})))
	wantShown(t, must(given.Summarise(nil, "from = min(x)", "to = max(x)")), "from:1 Dec 2023; to:10 Feb 2024", "")
}

func TestSummarise(t *testing.T) {
	data := parse(t, visits)
	got := must(data.Summarise([]string{"id"}, "n = count()", "known=count(paid)", "total = sum(paid)", "large = mean(paid > 5)",
		"least = min(paid)", "latest = max(day)", "from = first(day)", "to = last(day)"))
	wantShown(t, got, "id=7|3||9; n=2|1|1|1; known=2|0|1|1; total=15||1|2; large=0.5||0|0; least=5||1|2; "+
		"latest:2020-05-01|2020-02-01||2021-01-01; from:2020-05-01|2020-02-01||2021-01-01; to:2020-03-01|2020-02-01||2021-01-01", "")
	wantShown(t, must(data.Summarise(nil, "all = sum(paid)")), "all=18", "")
	wantError(t, second(data.Summarise([]string{"id"}, "median(paid)")), "want a name")
	wantError(t, second(data.Summarise([]string{"id"}, "s = sum(day)")), "gives categories")
	wantError(t, second(data.Summarise([]string{"id"}, "s = sum(paid) / sum(year)")), "Summarise")
	wantError(t, second(data.Summarise([]string{"id"}, "id = count()")), "two columns")
}
