package suspect

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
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
		counts := fmt.Sprintf("%d of the %d rows are copies of earlier rows", c.copies, len(rows))
		for _, k := range []struct {
			data *table.Table
			want string
		}{
			{copied, counts + ","},
			{must(copied.AsCategory("age", "income", "debt")), counts + ","},
			{must(copied.With(added[0])), counts + ` apart from "line",`},
			{must(copied.With(added...)), counts + ` apart from "line", "visit"`},
		} {
			if got := Copies(k.data); !strings.HasPrefix(got, k.want) {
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
			if got := Copies(data) + Units(data, "y", random); got != "" {
				t.Errorf("%s: %s", names, got)
			}
		}
	}
	for outcome, data := range map[string]*table.Table{"Status": datasets.Loans(), "class": datasets.GermanCredit()} {
		if got := Copies(data) + Units(data, outcome, random); got != "" {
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
		rows := map[float64]int{}
		for i := range data.Len() {
			rows[must(data.Column("customer")).Float(i)]++
		}
		var units, covered int
		for _, count := range rows {
			if count > 1 {
				units, covered = units+1, covered+count
			}
		}
		want := regexp.MustCompile(fmt.Sprintf(`^Column "customer" .* %d of its values cover %d of the %d rows.*Clusters`, units, covered, data.Len()))
		noise := simulate(data.Len(), "a b c d e f", func(int) []float64 {
			return []float64{random.Float64(), random.Float64(), random.Float64(), roll(2), roll(9), roll(80)}
		})
		for _, data := range []*table.Table{
			data, must(data.AsCategory("customer", "region")), must(data.With(noise.Columns()...)), must(data.Select("customer", "region", "home")),
		} {
			if got := Units(data, "y", random); !want.MatchString(got) {
				t.Errorf("got %q, want %s", got, want)
			}
		}
	}
}

func TestUnitsIgnoresTheOutcome(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 4))
	data := must(panel(300, random).Select("customer", "wealth"))
	if Units(data, "wealth", random) != "" || Units(data, "", random) == "" {
		t.Error("want an alarm only if the one stable column is not the outcome")
	}
}

func TestTablesWithNextToNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 5))
	blank := simulate(200, "a b c d e", func(int) []float64 { return []float64{math.NaN(), math.NaN(), 1, 1, 1} })
	for _, data := range []*table.Table{nil, {}, blank, must(blank.Rows([]int{0}))} {
		if got := Copies(data) + Units(data, "a", random); got != "" {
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
				Units(data, "", random)
			}
		})
	}
}
