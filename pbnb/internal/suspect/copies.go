package suspect

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Repeats describes rows that are copies of each other.
type Repeats struct {
	Count   int      // Of the rows that repeat an earlier one.
	Leaders []int    // For each row, the first that it is identical with.
	Ignored []string // The columns in which copies may differ.
}

// Copies returns the repeats if there are more than independent draws could explain, as
// after oversampling or a join. Otherwise their count is 0.
//
// It ignores columns whose values all differ, such as a row number. A join may
// also have added a column that tells the copies apart, so it looks a second time
// without the column that tells the most rows apart.
//
// Copies of under 1% of the rows pass. So do any in a table of few columns with few
// values, because honest rows repeat there too.
func Copies(t *table.Table) (found Repeats) {
	r := records{scratch: newClasses(t.Len()), sums: make([]uint64, t.Len())}
	for j, c := range t.Columns() {
		if r.scratch.by(func(i int) uint64 { return hash(c, j, i) }).count < t.Len() {
			r.columns = append(r.columns, field{c, j})
			for i, h := range r.scratch.keys {
				r.sums[i] += h
			}
		} else {
			found.Ignored = append(found.Ignored, c.Name())
		}
	}
	found.Count = r.copies()
	// In a narrower table, what is left could be an age and its powers.
	if found.Count == 0 && len(r.columns) > 4 {
		if f, ok := r.dropJoined(); ok {
			found.Count = r.copies()
			found.Ignored = append(found.Ignored, f.Name())
		}
	}
	if found.Count == 0 {
		return Repeats{}
	}
	for _, leader := range r.whole().leader {
		found.Leaders = append(found.Leaders, int(leader))
	}
	return found
}

// String says how many rows are copies.
func (r Repeats) String() string {
	apart := ""
	if r.Ignored != nil {
		apart = " apart from " + setting.List(r.Ignored)
	}
	return fmt.Sprintf("%d of %d rows are copies of earlier rows%s, too many for chance", r.Count, len(r.Leaders), apart)
}

// oversampledShare is how many of the copies must have the rarer outcome.
const oversampledShare = 0.9

// Oversampled reports whether nearly all the copies have an outcome that is the rarer among
// distinct rows. Clustering them then does not help, since the table's shares are wrong.
func (r Repeats) Oversampled(outcome *table.Column) bool {
	distinct, copies := map[int]int{}, map[int]int{}
	for i, leader := range r.Leaders {
		if leader == i {
			distinct[outcome.Code(i)]++
		} else {
			copies[outcome.Code(i)]++
		}
	}
	for code, count := range copies {
		if float64(count) >= oversampledShare*float64(r.Count) && 2*distinct[code] < len(r.Leaders)-r.Count {
			return true
		}
	}
	return false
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
// exp(−D·ln(D/E) + D − E).
func (r *records) copies() int {
	n := len(r.sums)
	same := r.whole()
	repeats := n - same.count
	if repeats < r.fewest() || len(r.columns) == 0 {
		return 0
	}
	original := make([]bool, n)
	for i, leader := range same.leader {
		original[i] = int(leader) == i
	}
	for _, f := range r.columns {
		e := r.honestRepeats(f, original)
		if d := float64(repeats); d <= e || float64(d*arith.Log(d/e))-d+e <= arith.Log(1000) {
			return 0
		}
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
func (r *records) honestRepeats(f field, original []bool) (expected float64) {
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
	fine := c <= 0.05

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
	return expected
}
