package suspect

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/table"
)

func TestLabelsDoubtsAndDatesThatSort(t *testing.T) {
	const n = 400
	numbers := func(name string, value func(i int) int) *table.Column {
		return simulate(n, name, func(i int) []float64 { return []float64{float64(value(i))} }).Columns()[0]
	}
	days := func(layout string, day func(i int) int) *table.Column {
		texts := make([]string, n)
		for i := range texts {
			texts[i] = time.Date(2023, 12, 1+day(i), 0, 0, 0, 0, time.UTC).Format(layout)
		}
		return table.Categories("x", texts)
	}
	rising := func(i int) int { return i / 4 }
	scattered := func(i int) int { return i * 37 % 100 }
	mostlyMissing := make([]float64, n)
	for i := range mostlyMissing {
		mostlyMissing[i] = []float64{float64(i), math.NaN(), math.NaN()}[i%3]
	}
	for name, c := range map[string]struct {
		column       *table.Column
		label, doubt string
		sorts        bool
	}{
		"rising dates":           {days(time.DateOnly, rising), "dates", "", true},
		"falling dates":          {days(time.DateOnly, func(i int) int { return -i }), "dates", "", true},
		"dates with slashes":     {days("02/01/2006", rising), "dates", "", true},
		"scattered dates":        {days(time.DateOnly, scattered), "dates", "", false},
		"scattered with slashes": {days("02/01/2006", scattered), "dates", "", false},
		"twenty dates":           {days(time.DateOnly, func(i int) int { return i / 20 }), "dates", "", true},
		"nineteen dates":         {days(time.DateOnly, func(i int) int { return i * 19 / n }), "", "dates", false},
		"one date":               {days(time.DateOnly, func(int) int { return 0 }), "", "", false},
		"a spreadsheet's days":   {numbers("x", func(i int) int { return 45000 + rising(i) }), "dates", "", true},
		"those with a name":      {numbers("issue_date", func(i int) int { return 45000 + scattered(i) }), "dates", "", false},
		"salaries":               {numbers("x", func(i int) int { return 45000 + scattered(i) }), "", "", false},
		"shuffled line numbers":  {numbers("x", func(i int) int { return i * 7 % n }), "ID", "", false},
		"a counter with gaps":    {numbers("x", func(i int) int { return i * i }), "order", "", false},
		"100 even batches":       {numbers("x", func(i int) int { return -rising(i) }), "order", "", false},
		"80 even batches":        {numbers("x", func(i int) int { return i / 5 }), "", "", false},
		"sorted skewed amounts":  {numbers("x", func(i int) int { return i * i * i / 10_000 }), "", "", false},
		"mostly missing":         {table.Numbers("id", mostlyMissing), "", "", false},
		"survey weights":         {numbers("sample_weight", scattered), "", "weights", false},
		"a weight of few values": {numbers("weight", func(i int) int { return 1 + i%3 }), "", "weights", false},
		"kilograms":              {numbers("weight", scattered), "", "", false},
	} {
		says := func(got, want string) bool { return (got == "") == (want == "") && strings.Contains(got, want) }
		if got := Label(c.column); !says(got, c.label) {
			t.Errorf("%s: the label is %q, want %q", name, got, c.label)
		}
		if got := Doubt(c.column); c.label == "" && !says(got, c.doubt) {
			t.Errorf("%s: the doubt is %q, want %q", name, got, c.doubt)
		}
		if SortsByDate(c.column) != c.sorts {
			t.Errorf("%s: sorted by date: want %t", name, c.sorts)
		}
	}
}

func TestHonestTablesRaiseNothingHoweverTheyAreSorted(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 1))
	for outcome, data := range map[string]*table.Table{"Status": datasets.Loans(), "class": datasets.GermanCredit()} {
		for _, by := range data.Columns() {
			rows := firstRows(data.Len())
			slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(value(by, i), value(by, j)) })
			sorted := must(data.Rows(rows))
			if got := alarms(sorted, outcome, random); got != "" {
				t.Errorf("sorted by %s: %s", by.Name(), got)
			}
			for _, c := range sorted.Columns() {
				if got := Label(c) + Doubt(c); got != "" || SortsByDate(c) {
					t.Errorf("sorted by %s: %s seems to sort by date, or %q", by.Name(), c.Name(), got)
				}
			}
		}
	}
}
