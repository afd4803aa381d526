package suspect

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Copies warns if more rows repeat than independent draws could explain, as
// after oversampling or a join. Otherwise it returns "".
//
// It ignores columns whose values all differ, such as a row number. A join may
// also have added a column that tells the copies apart, so it looks a second time
// without the column that tells the most rows apart.
//
// Copies of under 1% of the rows pass. So do any in a table whose columns all
// take few values, because honest rows repeat there too.
func Copies(t *table.Table) string {
	r := records{scratch: newClasses(t.Len()), sums: make([]uint64, t.Len())}
	var ignored []string
	for j, c := range t.Columns() {
		if r.scratch.by(func(i int) uint64 { return hash(c, j, i) }).count < t.Len() {
			r.columns = append(r.columns, field{c, j})
			for i, h := range r.scratch.keys {
				r.sums[i] += h
			}
		} else {
			ignored = append(ignored, c.Name())
		}
	}
	copies, apart := r.copies(), ""
	// In a narrower table, what is left could be an age and its powers.
	if copies == 0 && len(r.columns) > 4 {
		if f, ok := r.dropJoined(); ok {
			copies = r.copies()
			ignored = append(ignored, f.Name())
		}
	}
	if copies == 0 {
		return ""
	}
	if ignored != nil {
		apart = " apart from " + setting.List(ignored)
	}
	return fmt.Sprintf("%d of the %d rows are copies of earlier rows%s, too many for chance, "+
		"and the certificates need independent rows. "+
		"Fit on the original rows, from before any oversampling or join: the payoffs already weigh the mistakes, "+
		"and merely dropping duplicates can distort the shares. If they are repeated units, such as customers, "+
		"state them as Clusters, or keep one row for each unit.", copies, t.Len(), apart)
}

// A field is a column and its position in the table.
type field struct {
	*table.Column
	j int
}

// records holds the sum of each row's hashes, from which a column is easily taken out.
type records struct {
	columns []field
	sums    []uint64
	scratch *classes
}

// without classes the rows that agree in every column but f.
func (r *records) without(f field) *classes {
	return r.scratch.by(func(i int) uint64 { return r.sums[i] - hash(f.Column, f.j, i) })
}

// whole classes the rows that agree in every column.
func (r *records) whole() *classes { return r.scratch.by(func(i int) uint64 { return r.sums[i] }) }

// fewest is the number of copies that is worth an alarm.
func (r *records) fewest() int { return max(10, len(r.sums)/100) }

// dropJoined takes out the column that alone tells the most rows apart, unless
// they are few. The outcome of many cases with one blank record is no such column.
func (r *records) dropJoined() (f field, ok bool) {
	joined, left := -1, r.whole().count-r.fewest()+1
	for k, f := range r.columns {
		if count := r.without(f).count; count < left {
			joined, left = k, count
		}
	}
	if joined < 0 {
		return field{}, false
	}
	f = r.columns[joined]
	copy(r.sums, r.without(f).keys)
	r.columns = slices.Delete(r.columns, joined, joined+1)
	return f, true
}

// copies returns the number D of rows that repeat an earlier one, or 0 if chance
// could explain them. Each column offers a generous estimate E of the honest
// repeats, and D must exceed them all at the level 0.001, by Chernoff's bound
// exp(−D·ln(D/E) + D − E). At least one column must be fine.
func (r *records) copies() int {
	n := len(r.sums)
	same := r.whole()
	repeats := n - same.count
	if repeats < r.fewest() {
		return 0
	}
	original := make([]bool, n)
	for i, leader := range same.leader {
		original[i] = int(leader) == i
	}
	anyFine := false
	for _, f := range r.columns {
		e, fine := r.honestRepeats(f, original)
		if d := float64(repeats); d <= e || float64(d*arith.Log(d/e))-d+e <= arith.Log(1000) {
			return 0
		}
		anyFine = anyFine || fine
	}
	if !anyFine {
		return 0
	}
	return repeats
}

// honestRepeats estimates from one column how many rows could repeat by chance.
// The column is fine if two different rows share a value with chance c ≤ 0.05.
//
// To repeat, a row must agree with earlier rows in the other columns, and then
// hit one of the k different values that those have in this one. For a fine
// column that has a chance of about c·k, and ten times as much is allowed. Counting
// earlier rows and not values would let a row's many copies excuse each other. But
// a fine column may also heap up at a zero, a cap or a blank, so any repeat at one
// of its three commonest values is excused.
//
// A coarse column says little about that chance. But where rows agree by
// accident, about as many just fail to, so it counts the rows that differ from
// some other in this column alone. That spares a table whose fine columns are
// functions of each other, such as an age and a year of birth.
func (r *records) honestRepeats(f field, original []bool) (expected float64, fine bool) {
	seen := make([]int32, len(original))
	var pairs, rows float64
	values := slices.Clone(r.scratch.by(func(i int) uint64 { return hash(f.Column, f.j, i) }).leader)
	counts := make([]int32, len(original))
	for i, leader := range values {
		counts[leader]++
		if original[i] {
			pairs += float64(seen[leader])
			rows++
			seen[leader]++
		}
	}
	c := (2*pairs + rows) / (rows * rows) // The sum of the squared shares.
	fine = c <= 0.05

	var heaps [3]int32
	for k := range heaps {
		heaps[k] = int32(slices.Index(counts, slices.Max(counts)))
		counts[heaps[k]] = 0
	}

	clear(seen)
	leaders := r.without(f).leader
	for i, leader := range leaders {
		if fine && !original[i] && slices.Contains(heaps[:], values[i]) {
			expected++
		} else if fine {
			expected += min(1, 10*c*float64(seen[leader]))
		}
		if original[i] {
			seen[leader]++
		}
	}
	for _, leader := range leaders {
		if !fine && seen[leader] > 1 {
			expected++
		}
	}
	return expected, fine
}
