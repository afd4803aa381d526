package suspect

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/table"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// simulate makes a table from a function that returns row i.
func simulate(n int, names string, row func(i int) []float64) *table.Table {
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = row(i)
	}
	return must(table.FromRows(rows, strings.Fields(names)...))
}

// dice returns a function that draws a whole number below its argument.
func dice(random *rand.Rand) func(sides int) float64 {
	return func(sides int) float64 { return float64(random.IntN(sides)) }
}

// unitOf names the unit that is found among all columns but the outcome, or returns "".
func unitOf(data *table.Table, outcome string, random *rand.Rand) string {
	columns := slices.DeleteFunc(data.Columns(), func(c *table.Column) bool { return c.Name() == outcome })
	if unit, _ := Units(columns, random); unit != nil {
		return unit.Name()
	}
	return ""
}

// alarms tells of any copies or units in a table.
func alarms(data *table.Table, outcome string, random *rand.Rand) string {
	if copies := Copies(data); copies.Count > 0 {
		return copies.String()
	}
	return unitOf(data, outcome, random)
}

func TestCopiesAreCounted(t *testing.T) {
	const n = 600
	random := rand.New(rand.NewPCG(7, 1))
	roll := dice(random)
	people := simulate(n, "age income debt home job y", func(int) []float64 {
		return []float64{roll(50), roll(300), roll(100), roll(3), roll(4), roll(2)}
	})
	for _, c := range []struct{ copies, among int }{{30, n}, {120, n}, {3 * n, n}, {400, 10}} {
		rows := firstRows(n)
		for range c.copies {
			rows = append(rows, random.IntN(c.among))
		}
		copied, visits := must(people.Rows(rows)), map[int]float64{}
		added := simulate(len(rows), "line visit", func(i int) []float64 {
			visits[rows[i]]++
			return []float64{float64(i), visits[rows[i]]}
		}).Columns()
		counts := fmt.Sprintf("%d of %d rows are copies of earlier rows", c.copies, len(rows))
		for _, k := range []struct {
			data *table.Table
			want string
		}{
			{copied, counts + ","},
			{must(copied.AsCategory("age", "income", "debt")), counts + ","},
			{must(copied.With(added[0])), counts + ` apart from "line",`},
			{must(copied.With(added...)), counts + ` apart from "line", "visit"`},
		} {
			if got := Copies(k.data).String(); !strings.HasPrefix(got, k.want) {
				t.Errorf("columns %v: got %q, want %q", k.data.Names(), got, k.want)
			}
		}
	}
}

func TestIndependentRowsRaiseNoAlarm(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 2))
	roll := dice(random)
	for names, row := range map[string]func(int) []float64{
		"a b c d e y": func(int) []float64 { return []float64{roll(2), roll(3), roll(4), roll(2), roll(5), roll(2)} },
		"age job y":   func(int) []float64 { return []float64{roll(50), roll(5), roll(2)} },
		"x z age y":   func(int) []float64 { return []float64{random.Float64(), random.Float64(), roll(50), roll(2)} },
		"x lost y": func(int) []float64 {
			y := roll(2)
			return []float64{random.Float64(), y * min(random.Float64(), 0.9), y}
		},
		"age born sex job y": func(int) []float64 {
			age := roll(60)
			return []float64{age, 2020 - age, roll(2), roll(3), roll(2)}
		},
		"amount square cube y": func(int) []float64 {
			x := roll(300)
			return []float64{x, x * x, x * x * x, roll(2)}
		},
		"state tax a b c d e f g h y": func(int) []float64 {
			state := roll(40)
			return []float64{state, math.Sin(state), roll(99), roll(99), roll(99), roll(99), roll(99), roll(99), roll(99), roll(99), roll(2)}
		},
		"score debts limit months y": func(int) []float64 {
			if roll(25) == 0 { // The credit bureau has no record.
				return []float64{-9, -9, -9, -9, roll(2)}
			}
			return []float64{roll(400), roll(200), roll(90), roll(60), roll(2)}
		},
	} {
		for _, n := range []int{100, 1000, 5000} {
			data := simulate(n, names, row)
			if got := alarms(data, "y", random); got != "" {
				t.Errorf("%s: %s", names, got)
			}
		}
	}
	for outcome, data := range map[string]*table.Table{"Status": datasets.Loans(), "class": datasets.GermanCredit()} {
		if got := alarms(data, outcome, random); got != "" {
			t.Error(got)
		}
	}
}

// panel has 1 to 8 rows for each customer, in no order. Her wealth, region and
// home stay the same, and each row has its own x.
func panel(customers int, random *rand.Rand) *table.Table {
	var rows [][]float64
	for id := range customers {
		wealth, region, home := random.NormFloat64(), float64(random.IntN(4)), float64(random.IntN(3))
		for range 1 + random.IntN(8) {
			rows = append(rows, []float64{wealth, float64(1000 + 7*id), region, home, random.NormFloat64(), float64(random.IntN(2))})
		}
	}
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return must(table.FromRows(rows, "wealth", "customer", "region", "home", "x", "y"))
}

func TestUnitsNamesTheIdentifier(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 3))
	roll := dice(random)
	for range 10 {
		data := panel(300, random)
		noise := simulate(data.Len(), "a b c d e f", func(int) []float64 {
			return []float64{random.Float64(), random.Float64(), random.Float64(), roll(2), roll(9), roll(80)}
		})
		for _, data := range []*table.Table{
			data, must(data.AsCategory("customer", "region")), must(data.With(noise.Columns()...)), must(data.Select("customer", "region", "home")),
		} {
			if got := unitOf(data, "y", random); got != "customer" {
				t.Errorf("among %q: got %q", data.Names(), got)
			}
		}
	}
}

func TestAUnitNeedsAStableColumn(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 4))
	data := must(panel(300, random).Select("customer", "wealth"))
	if unitOf(data, "wealth", random) != "" || unitOf(data, "", random) == "" {
		t.Error("want an alarm only if the one stable column is given")
	}
}

func TestUnitsMustCoverATwentiethOfTheRows(t *testing.T) {
	const n = 4000
	random := rand.New(rand.NewPCG(7, 7))
	for pairs, found := range map[int]bool{99: false, 100: true} {
		people := simulate(n-pairs, "customer wealth age", func(i int) []float64 {
			return []float64{float64(i), random.NormFloat64(), float64(random.IntN(60))}
		})
		data := must(people.Rows(append(firstRows(n-pairs), random.Perm(n - pairs)[:pairs]...)))
		// With the name of an ID, nothing else need stay the same.
		named := must(must(data.Select("customer")).Rename("customer", "customer_id"))
		for _, data := range []*table.Table{data, named} {
			if got := unitOf(data, "", random); strings.HasPrefix(got, "customer") != found || !found && got != "" {
				t.Errorf("%d pairs among %q: got %q", pairs, data.Names(), got)
			}
		}
	}
}

func TestCopiesAreFoundAmongCategoriesAlone(t *testing.T) {
	const n = 600
	random := rand.New(rand.NewPCG(7, 8))
	honest := simulate(n, "a b c d e f g h i j y", func(i int) (row []float64) {
		for range 10 {
			row = append(row, float64(random.IntN(4)))
		}
		return append(row, float64(min(i%10, 1)))
	})
	honest = must(honest.AsCategory(honest.Names()...))
	if got := Copies(honest); got.Count > 0 {
		t.Fatalf("honest rows: %s", got)
	}
	// Every tenth row has the rarer outcome.
	for _, c := range []struct {
		rare, common int
		oversampled  bool
	}{{400, 0, true}, {360, 40, true}, {200, 200, true}, {40, 360, false}, {0, 400, false}} {
		rows := firstRows(n)
		for k := range c.rare + c.common {
			rows = append(rows, 10*random.IntN(n/10)+min(max(k+1-c.rare, 0), 1))
		}
		data := must(honest.Rows(rows))
		got := Copies(data)
		if got.Count != 400 || !slices.Equal(got.Leaders, rows) || got.Oversampled(must(data.Column("y"))) != c.oversampled {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestAColumnFollowsTimeIfEachPeriodHasOneValue(t *testing.T) {
	data := simulate(200, "day rate season customer line", func(i int) []float64 {
		day := float64(i / 5)
		return []float64{day, math.Sin(day), math.Floor(day / 10), float64(i % 40), float64(i)}
	})
	day, line := must(data.Column("day")), must(data.Column("line"))
	for name, want := range map[string]bool{"rate": true, "season": true, "customer": false} {
		c := must(data.Column(name))
		if FollowsTime(c, day) != want {
			t.Errorf("%s follows the days: want %t", name, want)
		}
		if FollowsTime(c, line) {
			t.Errorf("%s follows times that never repeat", name)
		}
	}
}

func TestTablesWithNextToNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 5))
	blank := simulate(200, "a b c d e", func(int) []float64 { return []float64{math.NaN(), math.NaN(), 1, 1, 1} })
	for _, data := range []*table.Table{nil, {}, blank, must(blank.Rows([]int{0}))} {
		if got := alarms(data, "a", random); got != "" {
			t.Error(got)
		}
	}
}

func BenchmarkRows(b *testing.B) {
	random := rand.New(rand.NewPCG(7, 6))
	for _, size := range []struct{ rows, columns, values int }{{1e6, 20, 100}, {1e6, 20, 3e5}, {2000, 2000, 500}} {
		data := simulate(size.rows, "", func(int) []float64 {
			row := make([]float64, size.columns)
			for j := range row {
				row[j] = float64(random.IntN(size.values))
			}
			return row
		})
		b.Run(fmt.Sprint("Copies", size), func(b *testing.B) {
			for b.Loop() {
				Copies(data)
			}
		})
		b.Run(fmt.Sprint("Units", size), func(b *testing.B) {
			for b.Loop() {
				Units(data.Columns(), random)
			}
		})
	}
}
