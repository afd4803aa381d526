package suspect

import (
	"math"
	"math/bits"

	"github.com/pbnb/pbnb/pbnb/table"
)

// value returns a cell's number, or the code of its level. It is NaN if missing.
func value(c *table.Column, i int) float64 {
	if c.Kind() == table.Category && !c.IsMissing(i) {
		return float64(c.Code(i))
	}
	return c.Float(i)
}

// hash digests a cell of column j, with the mixer of SplitMix64. Cells of one
// column have equal hashes only if they are equal, or both missing.
func hash(c *table.Column, j, i int) uint64 {
	return Mix(math.Float64bits(value(c, i)) + uint64(j)*golden)
}

const golden = 0x9e3779b97f4a7c15

// Mix is one step of Steele, Lea and Flood's SplitMix64. The fingerprints in saved
// rules rest on it, so it must never change.
func Mix(x uint64) uint64 {
	x += golden
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// classes sorts rows into classes with equal hashes. It stands in for a map,
// which is several times slower on a million rows, and it reuses its memory.
type classes struct {
	leader []int32 // For each row, the first row of its class.
	count  int     // Of classes.
	keys   []uint64
	slots  []int32 // An open hash table of leaders, plus one.
}

func newClasses(rows int) *classes {
	return &classes{leader: make([]int32, rows), keys: make([]uint64, rows), slots: make([]int32, 2<<bits.Len(uint(rows)))}
}

// by forgets the old classes, and forms new ones from each row's hash.
func (s *classes) by(key func(row int) uint64) *classes {
	for i := range s.keys {
		s.keys[i] = key(i)
	}
	clear(s.slots)
	s.count = 0
	mask := uint64(len(s.slots) - 1)
	for i, k := range s.keys {
		at := k & mask
		for s.slots[at] != 0 && s.keys[s.slots[at]-1] != k {
			at = (at + 1) & mask
		}
		if s.slots[at] == 0 {
			s.slots[at] = int32(i + 1)
			s.count++
		}
		s.leader[i] = s.slots[at] - 1
	}
	return s
}
