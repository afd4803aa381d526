//go:build unix

package table_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

// ledger reads a table with a shuffled id, a customer for every four rows, and columns
// of amounts and of labels in turn.
func ledger(rows, columns int, prefix string) *table.Table {
	rng := rand.New(rand.NewPCG(uint64(rows), uint64(len(prefix))))
	var text strings.Builder
	text.WriteString("id,customer")
	for j := range columns {
		fmt.Fprintf(&text, ",%s%d", prefix, j)
	}
	for _, id := range rng.Perm(rows) {
		fmt.Fprintf(&text, "\n%d,c%d", id, id/4)
		for range columns / 2 {
			fmt.Fprintf(&text, ",%d.5,level %c", rng.IntN(1000), 'a'+rng.IntN(8))
		}
	}
	return must(table.Parse(strings.NewReader(text.String())))
}

// Ten times the rows, or ten times the columns, should cost at most 13 times as much.
func BenchmarkCombine(b *testing.B) {
	for _, size := range [][2]int{{10_000, 10}, {100_000, 10}, {1_000_000, 10}, {200, 400}, {200, 4000}} {
		b.Run(fmt.Sprintf("%d by %d", size[0], size[1]), func(b *testing.B) {
			one, other := ledger(size[0], size[1], "x"), ledger(size[0], size[1], "other")
			var summaries []string
			for j := 0; j < size[1]; j += 2 {
				summaries = append(summaries, fmt.Sprintf("s%d = %s(x%[1]d)", j, []string{"sum", "max"}[j/2%2]), fmt.Sprintf("s%d = last(x%[1]d)", j+1))
			}
			run := func(name string, operation func() (*table.Table, error)) {
				b.Run(name, func(b *testing.B) {
					defer measure(b)()
					for b.Loop() {
						must(operation())
					}
				})
			}
			beside := must(other.Drop("customer"))
			run("Append", func() (*table.Table, error) { return one.Append(one) })
			run("Append other columns", func() (*table.Table, error) { return one.Append(other) })
			run("Join", func() (*table.Table, error) { return one.Join(beside, "id") })
			run("Summarise", func() (*table.Table, error) { return one.Summarise([]string{"customer"}, summaries...) })
		})
	}
}

func BenchmarkAppendManyTables(b *testing.B) {
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var tables []*table.Table
			for k := range count {
				tables = append(tables, must(ledger(50, 10, "x").Derive("file", fmt.Sprint(k))))
			}
			defer measure(b)()
			for b.Loop() {
				must(tables[0].Append(tables[1:]...))
			}
		})
	}
}
