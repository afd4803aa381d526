package explain

import (
	"cmp"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// shortlist returns the indices of the columns that go most with the rule's votes on some
// rows, or of all if they are no more than wanted.
func shortlist(columns []*table.Column, rows []int, shares []float64, wanted int) []int {
	order := sampling.All(len(columns))
	if len(order) <= wanted {
		return order
	}
	strength := make([]float64, len(columns))
	for k, c := range columns {
		strength[k] = association(c, rows, shares)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(strength[b], strength[a]) })
	return sampling.Sorted(order[:wanted])
}

// association returns the variation in the shares that lies between a column's levels, or
// between eighths of its distinct numbers, less what chance would put there.
func association(c *table.Column, rows []int, shares []float64) (between float64) {
	levels, groups := len(c.Levels()), len(c.Levels())
	if c.Kind() == table.Number {
		groups = min(levels, 8)
	}
	mean, variance, n := 0.0, 0.0, float64(len(rows))
	for _, share := range shares {
		mean += share / n
	}
	sums, counts := make([]float64, groups+1), make([]float64, groups+1)
	for j, i := range rows {
		g, d := groups, shares[j]-mean
		if !c.IsMissing(i) {
			g = c.Code(i) * groups / levels
		}
		sums[g] += d
		counts[g]++
		variance += d * d / n
	}
	for g, count := range counts {
		if count > 0 {
			between += sums[g]*sums[g]/count - variance
		}
	}
	return between
}
