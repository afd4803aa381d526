package table_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"pgregory.net/rapid"

	"github.com/pbnb/pbnb/pbnb/table"
)

// saved returns the recipe of some columns, or of all, after a trip through JSON.
func saved(data *table.Table, names ...string) table.Recipe {
	if names == nil {
		names = data.Names()
	}
	var recipe table.Recipe
	return *must(&recipe, json.Unmarshal(must(json.Marshal(must(data.Recipe(names...)))), &recipe))
}

// A form is one way to save a table, with the options that it calls for.
type form struct {
	top     string
	rows    []string
	options []table.Option
	polish  bool
	plain   bool // Whether its rows and names can be found without options.
}

func (f form) text(rows []int) *strings.Reader {
	text := f.top
	for _, i := range rows {
		text += f.rows[i]
	}
	if f.polish {
		text = encoded(charmap.Windows1250, text)
	}
	return strings.NewReader(text)
}

func drawForm(t *rapid.T) form {
	flip := func(name string) bool { return rapid.Bool().Draw(t, name) }
	one := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	f := form{plain: true}
	state := func(option table.Option, when bool) bool {
		if when {
			f.options = append(f.options, option)
		}
		return when
	}
	separator, layout := one(",", ";", "\t", "~"), one("2006-01-02", "02/01/2006", "01/02/2006", "Jan-2006")
	mark, thousands, unit := ".", one("", ","), one("", "%", " €", " kg")
	if flip("comma") {
		mark, thousands = ",", swap(thousands, ",", ".")
	}
	state(table.Decimal(rune(mark[0])), flip("state the mark"))
	state(table.DayFirst(layout[1] == '2'), flip("state the order"))
	state(table.Verbatim("land"), flip("verbatim land"))
	state(table.Verbatim("zip"), flip("verbatim zip"))
	state(table.Missing("-9", "refused"), flip("missing"))
	f.polish = state(table.Encoding("windows-1250"), flip("Polish"))
	f.plain = !state(table.Separator('~'), separator == "~") && !f.polish
	line := func(cells ...string) string { return `"` + strings.Join(cells, `"`+separator+`"`) + "\"\n" }
	f.top = line("id", "amount", "rate", "land", "zip", "opened", "kids")
	if state(table.Header(2), flip("names above")) {
		f.top, f.plain = line("a", "b", "c", "d", "e", "f", "g")+f.top, false
	}
	for i := range rapid.IntRange(1, 12).Draw(t, "rows") {
		day := time.Date(2024, time.Month(rapid.IntRange(1, 12).Draw(t, "month")), rapid.IntRange(1, 14).Draw(t, "day"), 0, 0, 0, 0, time.UTC)
		number := func(choices ...string) string { return swap(one(choices...), ",", thousands, ".", mark) }
		f.rows = append(f.rows, line(fmt.Sprint(100+i),
			number("8,500", "1,250", "800", "12,000.5", "1.125", "-9", "999", "", "refused", "-"),
			number("10"+unit, "2.5"+unit, "0.125"+unit, "10"+unit, "NA", "7"),
			one("NA", "DE", "de", "Łódź", "", "refused"), one("007", "7", "1.10", "1.1"), day.Format(layout), one("0", "1", "3+", "3+")))
	}
	return f
}

var preparations = []func(*table.Table) (*table.Table, error){
	func(t *table.Table) (*table.Table, error) { return t.MarkMissing("amount", "999") },
	func(t *table.Table) (*table.Table, error) { return t.MarkMissing("land", "DE") },
	func(t *table.Table) (*table.Table, error) { return t.AsCategory("zip") },
	func(t *table.Table) (*table.Table, error) { return t.Derive("amount", "2 * amount + 1") },
	func(t *table.Table) (*table.Table, error) { return t.Derive("cost", "amount * rate") },
	func(t *table.Table) (*table.Table, error) { return t.Derive("rate", "cost / 3") },
	func(t *table.Table) (*table.Table, error) { return t.Derive("land", `land == "NA" ? "Africa" : land`) },
	func(t *table.Table) (*table.Table, error) { return t.Derive("age", `"2025-01-01" - opened`) },
	func(t *table.Table) (*table.Table, error) { return t.Derive("none", "kids == 0") },
	func(t *table.Table) (*table.Table, error) { return t.Rename("rate", "share") },
	func(t *table.Table) (*table.Table, error) { return t.Rename("amount", "rate") },
	func(t *table.Table) (*table.Table, error) { return t.Rename("cost", "amount") },
	func(t *table.Table) (*table.Table, error) { return t.Drop("amount") },
}

func TestOwnRowsComeOutAsTheFitSawThem(t *testing.T) {
	var cases, unaided int
	property := func(t *rapid.T) {
		f := drawForm(t)
		all := make([]int, len(f.rows))
		for i := range all {
			all[i] = i
		}
		fitted, err := table.Parse(f.text(all), f.options...)
		if err != nil || fitted.Len() != len(all) || fitted.Names()[0] != "id" {
			t.Skip("it needs more options")
		}
		for _, k := range rapid.SliceOfN(rapid.IntRange(0, len(preparations)-1), 0, 8).Draw(t, "preparations") {
			if next, err := preparations[k](fitted); err == nil {
				fitted = next
			}
		}
		recipe, rows := saved(fitted), rapid.SliceOfN(rapid.SampledFrom(all), 1, 6).Draw(t, "new rows")
		want := must(fitted.Rows(rows))
		cases++
		tables := map[string]*table.Table{"prepared": want, "read alike": must(table.Parse(f.text(rows), table.Like(recipe)))}
		if plain, err := table.Parse(f.text(rows)); err == nil && f.plain && plain.Len() == len(rows) {
			tables["read plainly"] = plain
			unaided++
		}
		for name, got := range tables {
			for range 2 { // The second time changes nothing.
				got = must(recipe.Apply(got))
				if same := must(got.Select(want.Names()...)); show(same) != show(want) || same.Fingerprint() != want.Fingerprint() {
					t.Fatalf("%s: got\n%s\nwant\n%s\nfrom\n%s%s", name, show(same), show(want), f.top+strings.Join(f.rows, ""), must(json.Marshal(recipe)))
				}
			}
		}
	}
	for cases < 100 && !t.Failed() { // With -short, one check draws too few for the count below.
		rapid.Check(t, property)
	}
	if unaided < 10 {
		t.Errorf("only %d tables could be read without options", unaided)
	}
}

func TestRecipeOnOtherFiles(t *testing.T) {
	german := parse(t, "amount,y\n5.851,a\n", table.Decimal(','))
	rich := must(must(parse(t, "pay,n\n10,2\n").Derive("pay", "pay / n")).Derive("rich", "pay > 3"))
	homes := must(parse(t, "home\nrent\nrent\nown\nown\nOWN\nAnn\n").Derive("tenant", `home == "rent"`))
	stata := must(must(parse(t, fixture(t, "labelled.dta")).Derive("twice", "2 * urban")).Select("urban", "twice"))
	for _, c := range []struct {
		name, text, want, warning string
		fitted                    *table.Table
		option                    table.Option
	}{
		{name: "thousands", fitted: german, text: "amount,y\n8.500,a\n", want: "amount=8500; y:a"},
		{name: "its own mark", fitted: german, text: "amount,y\n8.500,a\n1.5,a\n", want: "amount=8.5|1.5; y:a|a"},
		{name: "its file's mark", fitted: german, text: "amount,y,z\n8.500,a,1.5\n", want: "amount=8.5; y:a; z=1.5", warning: "would have been 8500"},
		{name: "a stated mark", fitted: german, option: table.Decimal('.'), text: "amount,y\n8.500,a\n", want: "amount=8.5; y:a"},
		{name: "another letter case", fitted: german, text: "AMOUNT,Y\n8.500,a\n", want: "AMOUNT=8500; Y:a"},
		{name: "words stay words", fitted: german, text: "amount,y\nmuch,a\n", want: "amount:much; y:a"},
		{name: "no percent", fitted: parse(t, "used\n78%\n"), text: "used\n10\n", want: "used=10", warning: `"used" is written in plain numbers, but was in "%"`},
		{name: "another unit", fitted: parse(t, "term\n36 months\n"), text: "term\n3 years\n", want: "term=3", warning: `was in "months"`},
		{name: "no title", fitted: parse(t, "a:b\nx:y\n1:2\n", table.Header(2), table.Separator(':')), text: "x,y\n3,4\n", want: "x=3; y=4"},
		{name: "now in UTF-8", fitted: parse(t, "a\n\xcc\n", table.Encoding("windows-1251")), text: "a\nМ\n", want: "a:М"},
		{name: "levels in another case", fitted: homes, text: "home\nRENT\nOwn\nANN\n", want: "home:rent|Own|ANN; tenant=1|0|0"},
		{name: "and only in a formula", fitted: must(homes.Select("tenant")), text: "home\nRENT\n", want: "home:RENT; tenant=1"},
		{name: "labels in another case", fitted: stata, text: "urban\nYES\nNo\n", want: "urban:yes|no; twice=2|0"},
		{name: "codes without their zeros", fitted: parse(t, "zip\n02\n02\n07\n07\n7\n", table.Verbatim("zip")), text: "zip\n2\n7\n", want: "zip:02|7"},
		{name: "raw", fitted: rich, text: "pay,n\n9,3\n", want: "pay=3; n=3; rich=0"},
		{name: "finished", fitted: must(rich.Select("rich")), text: "rich\n1\n", want: "rich=1"},
		{name: "codes", fitted: stata, text: "urban\n1\n0\n", want: "urban:yes|no; twice=2|0"},
		{name: "labels", fitted: stata, text: "urban\nyes\nno\n", want: "urban:yes|no; twice=2|0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			recipe := saved(c.fitted)
			wantShown(t, must(recipe.Apply(parse(t, c.text, c.option, table.Like(recipe)))), c.want, c.warning)
		})
	}
	wantError(t, second(saved(rich, "pay").Apply(parse(t, "pay\n9\n"))), `column "pay" is derived as "pay / n": no column is named "n"`)
	wantError(t, second(saved(parse(t, "ab,AB\n1,2\n")).Apply(parse(t, "ab\n9\n"))), "both needed")
	wantShown(t, must(saved(german).Apply(parse(t, "amount\n8.500\n"), "Amount", "unknown")), "amount=8500", "")
}

func TestRecipeLeavesTypedTablesAsTheyAre(t *testing.T) {
	for _, name := range []string{"release118.dta", "labelled.dta", "periods.dta", "td9999.dta"} {
		for _, option := range []table.Option{{}, table.Missing("99", "bad", "697")} {
			fitted := parse(t, fixture(t, name), option)
			if got := must(saved(fitted).Apply(parse(t, fixture(t, name)))); got.Fingerprint() != fitted.Fingerprint() {
				t.Errorf("%s: got %.400s, want %.400s", name, show(got), show(fitted))
			}
		}
	}
	// In these two rows each value has a label, as if the variable were a category.
	fitted := parse(t, fixture(t, "release118.dta"))
	labelled := parse(t, fixture(t, "release118.dta"), table.Missing("3"))
	wantShown(t, must(must(saved(fitted, "trust").Apply(labelled)).Select("trust")), "trust=1||99|", "")
}

func TestRecipeAndPreparationsByHand(t *testing.T) {
	prepare := func(data *table.Table) *table.Table { return must(data.Derive("half", "amount / 2")) }
	recipe := saved(prepare(parse(t, "amount\n5.851\n", table.Decimal(','))))
	misread := prepare(parse(t, "amount\n8.500\n"))
	wantShown(t, must(recipe.Apply(misread)), "amount=8500; half=4250", "")
	given := must(table.New(table.Numbers("amount", []float64{8.125})))
	wantShown(t, must(recipe.Apply(given)), "amount=8.125; half=4.0625", "")
	wantShown(t, must(recipe.Apply(must(given.With(table.Numbers("half", []float64{1}))))), "amount=8.125; half=1", "")

	// A joined column is looked for under the name that it was joined with.
	joined := must(parse(t, "id,x\n1,2\n").Join(must(parse(t, "id,x\n1,3\n").Rename("x", "z")), "id"))
	wantShown(t, must(saved(joined).Apply(parse(t, "id,x,z\n1,4,5\n"))), "id=1; x=4; z=5", "")
}

func TestRecipeReadsAnyNumberOfSpellingsAgain(t *testing.T) {
	text := "amount\n"
	for i := range 5000 {
		text += fmt.Sprintf("%d.%03d\n", 1+i/1000, i%1000)
	}
	got := must(saved(parse(t, text, table.Decimal(','))).Apply(must(parse(t, text).Rows([]int{4999, 0}))))
	wantShown(t, got, "amount=5999|1000", "")
}

func TestNewCasesKeepTheirPlaces(t *testing.T) {
	const cases = "a,b\n,\n1,2\n,\n\n3,4\n,\n"
	wantShown(t, parse(t, cases, table.AllRows(), table.Like(saved(parse(t, "a,b\n1,2\n")))), "a=|1||3|; b=|2||4|", "")
	wantShown(t, parse(t, cases, table.Like(saved(parse(t, cases)))), "a=1|3; b=2|4", "2 blank rows")
	wantShown(t, must(saved(parse(t, "a,b\n1,2\n")).Apply(parse(t, cases))), "a=1|3; b=2|4", "table.Like")
}

func TestDamagedRecipesAreRefused(t *testing.T) {
	for _, text := range []string{
		`{"steps":[],"columns":[{"name":"x","step":0}]}`,
		`{"steps":[{"name":"x","formula":"x","inputs":[{"name":"x","step":0}]}]}`,
		`{"steps":[{"name":"x","formula":"y"}]}`,
		`{"steps":[{"name":"x","formula":"1 +"}]}`,
		`{"steps":[{"name":"x","decimal":"dash"}]}`,
		`{"file":{"encoding":"morse"}}`,
	} {
		wantError(t, json.Unmarshal([]byte(text), new(table.Recipe)), "the recipe is damaged")
	}
}

func FuzzRecipe(f *testing.F) {
	const text = "amount,rate,land,zip,opened,kids\n8.500,5%,NA,007,13/01/2024,3+\n999,,DE,7,,0\n"
	data := must(table.Parse(strings.NewReader(text), table.Decimal(','), table.Verbatim("land"), table.Header(1)))
	for _, prepare := range preparations {
		if next, err := prepare(data); err == nil {
			data = next
		}
		f.Add(must(json.Marshal(saved(data))))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		var recipe table.Recipe
		if json.Unmarshal(content, &recipe) != nil {
			return
		}
		if raw, err := table.Parse(strings.NewReader(text), table.Like(recipe)); err == nil {
			if got, err := recipe.Apply(raw); err == nil && got.Len() != raw.Len() {
				t.Errorf("%d rows became %d", raw.Len(), got.Len())
			}
		}
	})
}
