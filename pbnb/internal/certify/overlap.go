package certify

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/split"
	"github.com/pbnb/pbnb/pbnb/table"
)

// History is a table that a rule was made from.
type History struct {
	Data *table.Table
	Held []int // The rows that it did not use, in order.
}

func (h History) used(row int) bool {
	_, held := slices.BinarySearch(h.Held, row)
	return !held
}

// Overlap describes the rows of a new table that a rule has met before.
type Overlap struct {
	Rows []int
	// Telling is false if independent rows could well agree this often, as they
	// do when the columns take few values.
	Telling bool
}

// Overlap finds the rows of t that equal a used row. It compares all the columns
// that the tables share, where one identifier can tell rows apart, and then only
// the essential ones, in case another has been recoded since. Rows that differ
// somewhere are more likely new, so the second look gives them more benefit of
// the doubt.
func (h History) Overlap(t *table.Table, essential []string) Overlap {
	o := h.overlapIn(t, t.Names(), 0)
	if narrow := h.overlapIn(t, essential, 3); !o.Telling && narrow.Telling {
		return narrow
	}
	return o
}

// overlapIn compares the given columns, as if that many more of the used rows
// had a twin.
func (h History) overlapIn(t *table.Table, columns []string, twins float64) Overlap {
	old, fresh := rowDigests(h.Data, t, columns)
	if slices.Equal(old, fresh) {
		// Rows that agree in order are the same rows, however few values they take.
		return Overlap{Rows: slices.DeleteFunc(split.All(len(old)), func(i int) bool { return !h.used(i) }), Telling: true}
	}
	used, unused := map[uint64]int{}, map[uint64]int{}
	n := 0.0
	for i, digest := range old {
		if !h.used(i) {
			unused[digest]++
		} else {
			used[digest]++
			n++
		}
	}
	var o Overlap
	for i, digest := range fresh {
		if unused[digest] > 0 {
			unused[digest]--
		} else if used[digest] > 0 {
			o.Rows = append(o.Rows, i)
		}
	}

	// An independent row matches a used one about as often as a used row matches
	// another (Good and Turing). If no two used rows agree, one match tells.
	for _, count := range used {
		if count > 1 {
			twins += float64(count)
		}
	}
	m, rate := float64(len(fresh)), min(twins/n, 1)
	noise := math.Sqrt(m * rate * (1 - rate) * (1 + 2*m/n))
	o.Telling = float64(len(o.Rows)) > m*rate+4*noise
	return o
}

// rowDigests hashes each row of two tables, over those of the columns that both have.
func rowDigests(a, b *table.Table, columns []string) (ofA, ofB []uint64) {
	ofA, ofB = make([]uint64, a.Len()), make([]uint64, b.Len())
	seed := maphash.MakeSeed()
	for _, name := range columns {
		inA, errA := a.Column(name)
		inB, errB := b.Column(name)
		if errA == nil && errB == nil {
			asText := inA.Kind() != table.Number || inB.Kind() != table.Number
			mixColumn(ofA, inA, seed, asText)
			mixColumn(ofB, inB, seed, asText)
		}
	}
	return ofA, ofB
}

func mixColumn(digests []uint64, c *table.Column, seed maphash.Seed, asText bool) {
	for i := range digests {
		var cell uint64
		switch {
		case c.IsMissing(i):
		case asText:
			cell = maphash.String(seed, c.Text(i))
		default:
			cell = maphash.Comparable(seed, c.Float(i))
		}
		digests[i] = maphash.Comparable(seed, [2]uint64{digests[i], cell})
	}
}
