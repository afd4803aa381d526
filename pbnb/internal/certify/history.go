package certify

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/table"
)

// withHistory returns those of some rows in which no lag of the payoffs, or of a source, reads a period
// that the table does not hold. The times alone settle which those are. There is a warning if any go.
func withHistory(rows []int, scored *table.Table, spec payoff.Spec, sources []Source) (kept []int, warnings []string) {
	marks := [][]string{scored.WithoutHistory(spec.Scored()...)}
	for _, s := range sources {
		marks = append(marks, s.Table.WithoutHistory(s.Columns()...))
	}
	lacks := func(row int) bool {
		return slices.ContainsFunc(marks, func(columns []string) bool { return columns != nil && columns[row] != "" })
	}
	first := slices.IndexFunc(rows, lacks)
	if first < 0 {
		return rows, nil
	}
	kept = slices.DeleteFunc(slices.Clone(rows), lacks)
	return kept, []string{fmt.Sprintf("%d rows were left out, since a lag of theirs reads a period that the table does not hold. "+
		"The first is row %d.", len(rows)-len(kept), rows[first]+1)}
}
