package payoff

import (
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Facts is what a policy may know of some rows beforehand, besides their scores.
type Facts struct {
	// Payoffs holds what each action would earn under each outcome. It is nil where that
	// is unknown or may not be read.
	Payoffs []Row
	// Groups holds, for each constraint that is a gap, each row's place among its groups.
	Groups [][]int
}

// Rows returns the facts of some of the rows, which are numbered afresh.
func (f Facts) Rows(rows []int) Facts {
	return Facts{sampling.Pick(f.Payoffs, rows), pickEach(f.Groups, rows)}
}

// pickEach returns the same rows of each list.
func pickEach[T any](lists [][]T, rows []int) [][]T {
	lists = slices.Clone(lists)
	for k, list := range lists {
		lists[k] = sampling.Pick(list, rows)
	}
	return lists
}

// Suppose computes the payoffs of cases that were made by altering real ones, whose
// payoffs are given. An altered case may be impossible, with payoffs that are swapped
// or no numbers. It then keeps those of the real one.
func (s Spec) Suppose(altered *table.Table, real []Row) ([]Row, error) {
	rows := newRows(len(real), len(s.Names()))
	for a, pays := range s.Formulas() {
		for y, src := range pays {
			values, err := s.column(altered, src)
			if err != nil {
				return nil, err
			}
			for i, v := range values {
				rows[i][a][y] = v
			}
		}
	}
	impossible := func(pays [2]float64) bool { return !(math.Abs(pays[0])+math.Abs(pays[1]) <= 2*Largest) }
	for i, r := range rows {
		if slices.ContainsFunc(r, impossible) || r.swapped() {
			rows[i] = real[i]
		}
	}
	return rows, nil
}
