package trees

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// Ranked holds a matrix with each value replaced by its rank among the
// distinct values of its column, so that a node sorts small integers. Ranks
// are taken over all rows, but a tree uses only their order, which is the
// same whatever other rows exist.
type Ranked struct {
	rows   int
	ranks  [][]uint32  // By feature, then row.
	values [][]float64 // By feature, then rank. NaN comes first.
}

// CheckRows reports whether every row has the given number of features, each
// a finite number or NaN.
func CheckRows(x [][]float64, features int) error {
	for i, row := range x {
		if len(row) != features {
			return fmt.Errorf("row %d has %d features: want %d in every row", i+1, len(row), features)
		}
		for j, v := range row {
			if math.Abs(v) >= math.MaxFloat64 {
				return fmt.Errorf("row %d, feature %d is %g: want a finite number, or NaN where it is missing",
					i+1, j+1, v)
			}
		}
	}
	return nil
}

// Rank prepares rows that pass [CheckRows]. There must be at least one.
func Rank(x [][]float64) *Ranked {
	d := len(x[0])
	f := &Ranked{rows: len(x), ranks: make([][]uint32, d), values: make([][]float64, d)}
	type cell struct {
		value float64
		row   int
	}
	cells := make([]cell, len(x))
	for j := range d {
		for i, row := range x {
			cells[i] = cell{row[j] + 0, i} // Adding 0 turns −0 into 0.
		}
		slices.SortFunc(cells, func(a, b cell) int { return cmp.Compare(a.value, b.value) })
		f.ranks[j] = make([]uint32, len(x))
		for i, c := range cells {
			if i == 0 || cmp.Less(cells[i-1].value, c.value) {
				f.values[j] = append(f.values[j], c.value)
			}
			f.ranks[j][c.row] = uint32(len(f.values[j]) - 1)
		}
	}
	return f
}

// A key is a rank in the high half and a position among a node's rows in the
// low half. Keys are distinct, so every way of sorting them agrees.
type key uint64

func (k key) rank() uint32     { return uint32(k >> 32) }
func (k key) position() uint32 { return uint32(k) }

// sortKeys sorts keys, which start in order of position and have ranks from
// low to high. The result is in keys or in spare, which is as long.
func sortKeys(keys, spare []key, low, high uint32) []key {
	if len(keys) <= 24 {
		for i := 1; i < len(keys); i++ {
			k, j := keys[i], i
			for ; j > 0 && keys[j-1] > k; j-- {
				keys[j] = keys[j-1]
			}
			keys[j] = k
		}
		return keys
	}
	// A stable radix sort, with the rank's bits shared evenly among passes.
	const widest = 8
	width := bits.Len32(high - low)
	passes := (width + widest - 1) / widest
	digit := (width + passes - 1) / passes
	mask := uint32(1)<<digit - 1
	var start [1 << widest]uint32
	for shift := 0; shift < width; shift += digit {
		clear(start[:mask+1])
		for _, k := range keys {
			start[uint8((k.rank()-low)>>(shift&31)&mask)]++
		}
		var sum uint32
		for d, count := range start[:mask+1] {
			start[d] = sum
			sum += count
		}
		for _, k := range keys {
			d := uint8((k.rank() - low) >> (shift & 31) & mask)
			spare[start[d]] = k
			start[d]++
		}
		keys, spare = spare, keys
	}
	return keys
}
