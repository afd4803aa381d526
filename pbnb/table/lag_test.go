package table_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pbnb/pbnb/pbnb/table"
)

// series returns a table of x = 1, 2, … at the given times, which are its Time.
func series(t *testing.T, times string) *table.Table {
	t.Helper()
	return must(rawSeries(t, times).Sampled(table.Sampling{Time: "t"}))
}

func rawSeries(t *testing.T, times string) *table.Table {
	t.Helper()
	text := "t,x\n"
	for i, when := range strings.Fields(times) {
		text += fmt.Sprintf("%s,%d\n", when, i+1)
	}
	return parse(t, text, table.Header(1))
}

func shown(t *table.Table, names ...string) string { return show(must(t.Select(names...))) }

// savedRecipe returns a recipe as it comes back from a file.
func savedRecipe(t *testing.T, from *table.Table, names ...string) (recipe table.Recipe) {
	t.Helper()
	if err := json.Unmarshal(must(json.Marshal(must(from.Recipe(names...)))), &recipe); err != nil {
		t.Fatal(err)
	}
	return recipe
}

func after(years, months, days int, layout string) func(int) string {
	return func(n int) string {
		return time.Date(2022, 10, 1, 0, 0, 0, 0, time.UTC).AddDate(n*years, n*months, n*days).Format(layout)
	}
}

// clocks spell the time of a period, given its number.
var clocks = map[string]func(int) string{
	"counts":         func(n int) string { return fmt.Sprint(5*n - 20) },
	"year fractions": func(n int) string { return fmt.Sprintf("%.3f", 2020+float64(n)/12) },
	"days":           after(0, 0, 1, time.DateOnly),
	"weeks":          after(0, 0, 7, "2 Jan 2006"),
	"six weeks":      after(0, 0, 42, time.DateOnly),
	"months":         after(0, 1, 0, "Jan-2006"),
	"quarters":       after(0, 3, 0, time.DateOnly),
	"years":          after(1, 0, 0, time.DateOnly),
	"yyyymm":         after(0, 1, 0, "200601"),
	"yyyymmdd":       after(0, 0, 7, "20060102"),
	"yyyy.mm":        after(0, 1, 0, "2006.01"),
	"yyyyq":          func(n int) string { return fmt.Sprint(10*(2019+n/4) + n%4 + 1) },
	"yyyy.q":         func(n int) string { return fmt.Sprintf("%d.%d", 2019+n/4, n%4+1) },
	"yyyyww": func(n int) string {
		year, week := time.Date(2020, 11, 2+7*n, 0, 0, 0, 0, time.UTC).ISOWeek() // 2020 has 53.
		return fmt.Sprint(100*year + week)
	},
	"month ends": func(n int) string {
		return time.Date(2023, time.Month(n), 0, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	},
	"weekdays": func(n int) string { return time.Date(2024, 1, 1+n/5*7+n%5, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) },
	"hours":    func(n int) string { return time.Date(2024, 1, 5, 15+n, 0, 0, 0, time.UTC).Format(time.DateTime) },
}

type observation struct {
	firm   string // "" is missing.
	period int    // −1 is missing.
	cells  [3]string
}

// drawPanel returns shuffled rows of three firms, of which two skip periods, and their file.
func drawPanel(rng *rand.Rand, clock func(int) string, first int, skipped int, firms string) (rows []observation, file string) {
	add := func(firm string, period int) {
		cells := [3]string{fmt.Sprint(len(rows)), []string{"up", "down", "flat", ""}[rng.IntN(4)], clocks["days"](rng.IntN(99))}
		rows = append(rows, observation{firm, period, cells})
	}
	for k, firm := range strings.Fields(firms) {
		for period := first; period < first+24; period++ {
			if period != skipped && (k == 0 || rng.IntN(4) > 0) {
				add(firm, period)
			}
		}
		add(firm, -1)
		add("", first+1)
	}
	rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	file = "firm,t,x,trend,due\n"
	for _, row := range rows {
		when := ""
		if row.period >= 0 {
			when = clock(row.period)
		}
		file += strings.Join(slices.Concat([]string{row.firm, when}, row.cells[:]), ",") + "\n"
	}
	return rows, file
}

// slowShift is the twin of a lag: it searches all the rows, and knows each one's period.
func slowShift(rows []observation, column, later int) string {
	cells := make([]string, len(rows))
	for i, row := range rows {
		for _, other := range rows {
			if row.firm != "" && other.firm == row.firm && min(row.period, other.period) >= 0 && other.period == row.period+later {
				cells[i] = other.cells[column]
			}
		}
	}
	return strings.Join(cells, "|")
}

func TestLagsMatchASlowTwin(t *testing.T) {
	for name, clock := range clocks {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			skipped := 9 // By every firm.
			if name == "weekdays" {
				skipped = -1 // It would be a holiday.
			}
			check := func(stage string, got *table.Table, rows []observation) {
				want := fmt.Sprintf("a=%s; b:%s; c:%s", slowShift(rows, 0, -1), slowShift(rows, 1, -8), slowShift(rows, 2, 3))
				if got := shown(got, "a", "b", "c"); got != want {
					t.Errorf("%s:\n got %s\nwant %s", stage, got, want)
				}
			}
			rows, file := drawPanel(rng, clock, 0, skipped, "p q r")
			data := must(parse(t, file).Sampled(table.Sampling{Time: "t", Clusters: "firm"}))
			data = must(must(must(data.Lag("a", "x", 1)).Lag("b", "trend", 8)).Lead("c", "due", 3))
			check("the fit's table", data, rows)

			rows, file = drawPanel(rng, clock, 31, 40, "u v w") // Other firms, later on.
			recipe := savedRecipe(t, data, "a", "b", "c")
			check("a new file", must(recipe.Apply(parse(t, file, table.Like(recipe), table.Only("a", "b", "c")))), rows)
		})
	}
}

func TestUnevenTimesGoByTheirValues(t *testing.T) {
	for times, want := range map[string]string{
		"1 3 6 7 11":  "g=|1|2|3|4",
		"1 2 4 5":     "g=|1||3",
		"0.5 0.1 1.8": "g=2||1",
		// A weekend and a holiday are no periods, but three weeks are no holiday.
		"2024-01-11 2024-01-12 2024-01-16 2024-01-17 2024-01-18 2024-02-08 2024-02-09": "g=|1|2|3|4||6",
		// Good Friday moves a week's figure to Thursday.
		"2024-03-15 2024-03-22 2024-03-28 2024-04-05 2024-04-12": "g=|1|2|3|4",
		// A spreadsheet's numbers for the first days of months, without May.
		"45292 45323 45352 45383 45444 45474": "g=|1|2|3||5",
		// The last working days of months, without May.
		"2024-01-31 2024-02-29 2024-03-28 2024-04-30 2024-06-28": "g=|1|2|3|",
	} {
		if got := shown(must(series(t, times).Lag("g", "x", 1)), "g"); got != want {
			t.Errorf("%s: got %s, want %s", times, got, want)
		}
	}
}

func TestNewRowsAreHeldToTheFitsPeriod(t *testing.T) {
	const (
		months  = "2020-01 2020-02 2020-03 2020-04"
		trading = "2024-01-10 2024-01-11 2024-01-12 2024-01-16 2024-01-17"
	)
	for _, c := range []struct{ fit, fresh, want, warning string }{
		{months, "2021-01-15 2021-02-15 2021-03-15", "g=||1", ""},
		{months, "2021-01 2021-02 2021-04", "g=||2", ""},
		{months, "2021-01 2021-03", "g=|1", ""},
		{"202001 202002 202003", "2020-12 2021-01 2021-02", "g=||1", ""},
		{months, "2021-03", "of 2021-03, lack their history", ""},
		{months, "2021-01 2021-03 2021-04", "lack their history", ""},
		{months, "2021-01 2021-03 2021-05", "was 1 month for the fit, but these are 2 months apart", ""},
		{months, "2021-01-01 2021-02-01 2021-02-15 2021-03-01", "2021-02-01 is followed by 2021-02-15", ""},
		{months, "1 2 3", `holds "1", which is no date`, ""},
		{months, "NA NA", "no row has a value in the Time", ""},
		{"202001 202002 202003", "202011 202012 202013", "held dates as yyyymm", ""},
		{"1 2 3", months, "held numbers for the fit", ""},
		{"2 4 6", "1 2 3 4 5", "was 2 units for the fit, but 1 is followed by 2", ""},
		{trading, "2024-02-01 2024-02-02 2024-02-05", "g=||1", ""},
		{trading, "2024-02-01 2024-02-02 2024-02-06", "g=||1", "from 2024-02-02 to 2024-02-06"},
		{trading, "2024-02-01 2024-02-02 2024-02-07", "lack their history", ""},
		{trading, "2024-02-01 2024-02-02 2024-02-03", "2024-02-03 is on a weekend", ""},
		{"10 30 60 70 110", "1 2 3 4 5 6 7 8 9", "was 20 units for the fit, but these are 1 unit apart", ""},
	} {
		recipe := savedRecipe(t, must(series(t, c.fit).Lag("g", "x", 2)), "g")
		made, err := recipe.Apply(rawSeries(t, c.fresh))
		if !strings.HasPrefix(c.want, "g=") {
			wantError(t, err, c.want)
			continue
		}
		if err != nil || shown(made, "g") != c.want {
			t.Errorf("%s after %s: got %s and %v, want %s", c.fresh, c.fit, show(made), err, c.want)
		}
		wantWarning(t, made, c.warning)
	}

	counted := must(table.New(table.Numbers("t", []float64{1, 2, 3}), table.Numbers("x", []float64{4, 5, 6})))
	_, err := savedRecipe(t, must(series(t, months).Lag("g", "x", 1)), "g").Apply(counted)
	wantError(t, err, "held dates for the fit")

	twice := must(must(series(t, months).Lag("g", "x", 1)).Derive("d", "lag(g, 1) + 1"))
	recipe := savedRecipe(t, twice, "d")
	_, err = recipe.Apply(rawSeries(t, "2021-01 2021-02"))
	wantError(t, err, "lack their history")
	_, err = recipe.Apply(must(series(t, "2021-01 2021-04 2021-07").Derive("d", "lag(x, 2) + 1")))
	wantError(t, err, "3 times as long as the fit's")
}

func TestLagsKeepTheirValuesAsRowsComeAndGo(t *testing.T) {
	raw := series(t, "1 2 3 4 5 6")
	lagged := must(must(raw.Lag("g", "x", 1)).Derive("d", "10 * x - g"))
	recipe := savedRecipe(t, must(lagged.Filter("t > 2")), "g", "d")
	early, late := must(raw.Filter("t <= 3")), must(raw.Filter("t > 3"))
	for name, c := range map[string]struct {
		rows *table.Table
		want string
	}{
		"filtered after":   {must(lagged.Filter("t == 3 or t == 6")), "g=2|5; d=28|55"},
		"some rows":        {must(lagged.Rows([]int{4, 4, 1})), "g=4|4|1; d=46|46|19"},
		"half prepared":    {must(must(raw.Lag("g", "x", 1)).Rows([]int{5})), "g=5; d=55"},
		"filtered before":  {must(must(raw.Filter("t != 3")).Lag("g", "x", 1)), "g=|1||4|5; d=|19||46|55"},
		"appended raw":     {must(late.Append(early)), "g=3|4|5||1|2; d=37|46|55||19|28"},
		"appended lagged":  {must(must(early.Lag("g", "x", 1)).Append(must(late.Lag("g", "x", 1)))), "g=|1|2||4|5; d=|19|28||46|55"},
		"finished in file": {parse(t, "x,g\n7,3\n"), "g=3; d=67"},
		"no rows":          {must(raw.Rows(nil)), "g=; d="},
	} {
		if got := shown(must(recipe.Apply(c.rows)), "g", "d"); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}

	renamed := must(must(raw.Rename("t", "month")).Derive("x", "x - lag(x)"))
	recipe = savedRecipe(t, renamed, "x")
	if got := shown(must(recipe.Apply(must(recipe.Apply(rawSeries(t, "9 7 8"))))), "x"); got != "x=-2||1" {
		t.Errorf("a column replaced by its change: got %s", got)
	}
}

func TestRowsWithoutHistoryAreThoseThatTheFileCutOff(t *testing.T) {
	// Firm b skips period 2 and firm c is new, which are facts. No firm has period 4.
	panel := parse(t, "t,firm,x\n1,a,1\n1,b,2\n2,a,3\n3,a,4\n3,b,5\n3,c,6\n5,a,7\n6,a,8\n7,a,9\n,a,10\n")
	data := must(must(panel.Sampled(table.Sampling{Time: "t", Clusters: "firm"})).Derive("g", "lag(x) ?? 0"))
	for name, c := range map[string]struct {
		made *table.Table
		want []int
	}{
		"a lag":          {data, []int{0, 1, 6, 9}},
		"a raw file":     {must(savedRecipe(t, data, "g").Apply(panel)), []int{0, 1, 6, 9}},
		"a formula":      {must(must(data.Derive("g", "g + x")).AsCategory("g")), []int{0, 1, 6, 9}},
		"a lag of a lag": {must(data.Lag("g", "g", 1)), []int{0, 1, 2, 6, 7, 9}},
		"a lead":         {must(data.Lead("g", "x", 1)), nil},
		"some rows":      {must(data.Rows([]int{7, 6})), []int{1}},
		"raw rows below": {must(must(data.Rows([]int{0, 8})).Append(parse(t, "t,firm,x\n8,a,1\n"))), []int{0, 2}},
		"finished":       {must(data.AsFinished("g")), nil},
	} {
		if got := must(c.made.Column("g")).WithoutHistory(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got rows %v, want %v", name, got, c.want)
		}
	}
}

func TestAheadFollowsEveryChain(t *testing.T) {
	data := must(series(t, "1 2 3 4 5 6 7 8").Derive("y", "lead(x, 3) > x"))
	ahead := func(in *table.Table, name string) int { return must(in.Column(name)).Ahead() }
	for formula, want := range map[string]int{
		"x": 0, "lag(x, 2)": 0, "y": 3, `y ? "up" : "down"`: 3, "lag(y, 1)": 2, "lag(y, 3)": 0, "lag(y, 5)": 0,
		"lead(y, 2)": 5, "lag(y, 3) + lead(x)": 1,
	} {
		if got := ahead(must(data.Derive("z", formula)), "z"); got != want {
			t.Errorf("%s reads %d ahead, want %d", formula, got, want)
		}
	}
	other := rawSeries(t, "1 2 3 4 5 6 7 8")
	quarterly := must(must(data.Derive("day", "t / 90")).Sampled(table.Sampling{Time: "day"}))
	for name, made := range map[string]*table.Table{
		"Rename":                   must(must(must(data.Rename("y", "w")).MarkMissing("w", "9")).Rename("w", "y")),
		"AsCategory":               must(must(data.AsCategory("y")).AsFinished("y")),
		"Join":                     must(other.Join(must(data.Drop("x")), "t")),
		"With":                     must(other.With(must(data.Column("y")))),
		"Append":                   must(must(other.Derive("y", "x > 2")).Append(data)),
		"Summarise":                must(data.Summarise([]string{"t"}, "y = mean(y)")),
		"a lag by shorter periods": must(quarterly.Lag("y", "y", 3)),
		"a finished file":          must(savedRecipe(t, data, "y").Apply(parse(t, "y\n1\n0\n"))),
	} {
		if got := ahead(made, "y"); got != 3 {
			t.Errorf("after %s, y reads %d ahead, want 3", name, got)
		}
	}
	if got := must(must(data.Lag("z", "y", 3)).Column("z")).Sources(); !slices.Equal(got, []string{"x", "lag(x, 3)"}) {
		t.Errorf("got sources %q", got)
	}
}

func TestLagsRefuseMistakes(t *testing.T) {
	data := series(t, "1 2 3")
	panel := parse(t, "t,firm,x\n1,a,1\n1,b,2\n2,a,3\n2,a,4\n")
	lag := func(in *table.Table, s table.Sampling) error {
		_, err := must(in.Sampled(s)).Lag("g", "x", 1)
		return err
	}
	failure := func(_ *table.Table, err error) error { return err }
	for want, err := range map[string]error{
		`Lag("g", "x", 1): a lag or a lead needs the table's Time`:       lag(data, table.Sampling{}),
		`rows 3 and 4 both have "2" in column "t" and "a" in column "fi`: lag(panel, table.Sampling{Time: "t", Clusters: "firm"}),
		`rows 1 and 2 both have "1" in column "t", so`:                   lag(panel, table.Sampling{Time: "t", Clusters: "t"}),
		`row 1 of the Time, column "firm", holds "a"`:                    lag(panel, table.Sampling{Time: "firm"}),
		"two or more periods":                 failure(series(t, "1").Lag("g", "x", 1)),
		`no column is named "t"`:              failure(must(data.Drop("t")).Lag("g", "x", 1)),
		`no column is named "z"`:              failure(data.Lead("g", "z", 1)),
		`Lead("g", "x", -1): want from 1`:     failure(data.Lead("g", "x", -1)),
		`"lag(x, 0)": lag and lead take`:      failure(data.Derive("g", "lag(x, 0)")),
		`"lag(x, -1)": lag and lead take`:     failure(data.Derive("g", "lag(x, -1)")),
		`"lag(log(x), 1)": lag and lead take`: failure(data.Derive("g", "lag(log(x), 1)")),
		"they can only make a column":         failure(data.Filter("lag(x) > 1")),
		"append first, and then make them":    failure(must(data.Lag("g", "x", 1)).Append(must(series(t, "3 6").Lag("g", "x", 1)))),
	} {
		wantError(t, err, want)
	}

	saved := string(must(json.Marshal(must(must(data.Lag("g", "x", 1)).Recipe("g")))))
	damage := map[string]string{`"calendar"`: `"other"`, `"unit":"unit"`: `"unit":"age"`, `,{"name":"t","step":1}`: ""}
	for old, damaged := range damage {
		wantError(t, json.Unmarshal([]byte(strings.Replace(saved, old, damaged, 1)), new(table.Recipe)), "damaged")
	}
}

func TestFormulasReadLagsAsColumns(t *testing.T) {
	data := parse(t, "t,lag,my x,state,due\n1,5,2,on,2024-01-01\n2,6,8,on,2024-01-11\n3,7,4,off,2024-01-14\n")
	data = must(data.Sampled(table.Sampling{Time: "t"}))
	for formula, want := range map[string]string{
		"`my x` / lag( `my x` )":    "z=|4|0.5",
		"lag + lag(lag, 2)":         "z=||12",
		"state == lag(state, 1)":    "z=|1|0",
		`lead(state) in ["off"]`:    "z=0|1|",
		`lag(state) ?? "lag(t, 1)"`: "z:lag(t, 1)|on|on",
		"due - lag(due)":            "z=|10|3",
	} {
		if got := shown(must(data.Derive("z", formula)), "z"); got != want {
			t.Errorf("%s: got %s, want %s", formula, got, want)
		}
	}
}
