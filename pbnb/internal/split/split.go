// Package split makes every division of rows: the holdout, the preparation
// rows, and the folds within a learner and between learners. So all of them keep
// groups whole, and put earlier rows before later ones.
//
// A division depends on the seed and the rows, never on the payoffs.
package split

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/dates"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Kind says how rows depend on each other.
type Kind int

// Rows are independent under None and Random.
const (
	None Kind = iota
	Random
	Last
	ByGroup
	ByTime
)

// Scheme is a user's statement of which rows are set aside for testing.
type Scheme struct {
	Kind   Kind
	Share  float64
	Column string
}

// String returns the call that makes the scheme.
func (s Scheme) String() string {
	name := [...]string{"", "Random", "Last", "ByGroup", "ByTime"}[s.Kind]
	switch s.Kind {
	case None:
		return "none"
	case ByGroup, ByTime:
		return fmt.Sprintf("%s(%q, %g)", name, s.Column, s.Share)
	}
	return fmt.Sprintf("%s(%g)", name, s.Share)
}

// Err checks the share.
func (s Scheme) Err() error {
	if s.Kind != None && !(s.Share > 0 && s.Share < 1) {
		return fmt.Errorf("%s: want a share between 0 and 1, such as 0.3", s)
	}
	return nil
}

// Independent reports whether the scheme takes the rows as independent.
func (k Kind) Independent() bool { return k == None || k == Random }

// Ordered reports whether later rows must never train for earlier ones.
func (k Kind) Ordered() bool { return k == Last || k == ByTime }

// Stream returns a source of randomness that belongs to one purpose, so that
// no two uses of a seed are correlated.
func Stream(seed uint64, purpose string) *rand.Rand {
	h := fnv.New64a()
	_, _ = fmt.Fprint(h, purpose, "/", seed) // A hash never fails to write.
	return rand.New(rand.NewPCG(h.Sum64(), seed))
}

// All returns 0, 1, …, n−1.
func All(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}

// Sorted returns a sorted copy.
func Sorted(rows []int) []int { return slices.Sorted(slices.Values(rows)) }

// Pick returns the values of the given rows.
func Pick[T any](values []T, rows []int) []T {
	picked := make([]T, len(rows))
	for j, i := range rows {
		picked[j] = values[i]
	}
	return picked
}

// Units holds rows that are ready to be divided. Those of one unit stay together.
type Units struct {
	kind Kind
	keys []float64 // Each row's group, time or place.
}

// Units reads the scheme's column.
func (s Scheme) Units(t *table.Table) (Units, error) {
	u := Units{kind: s.Kind, keys: make([]float64, t.Len())}
	c, err := t.Column(s.Column)
	if err != nil && (s.Kind == ByGroup || s.Kind == ByTime) {
		return u, fmt.Errorf("%s: %w", s, err)
	}
	for i := range u.keys {
		switch {
		case s.Kind != ByGroup && s.Kind != ByTime:
			u.keys[i] = float64(i)
		case c.IsMissing(i):
			return u, fmt.Errorf("%s: row %d has no value in column %q: fill it in, or leave the row out with the table's Filter", s, i+1, s.Column)
		case s.Kind == ByGroup:
			u.keys[i] = float64(c.Code(i))
		case c.Kind() == table.Number:
			u.keys[i] = c.Float(i)
		default:
			when, ok := dates.Parse(c.Text(i))
			if !ok {
				return u, fmt.Errorf("%s: row %d of column %q holds %q: want numbers, or dates written year first, such as 2024-03-31", s, i+1, s.Column, c.Text(i))
			}
			u.keys[i] = float64(when.UnixMicro())
		}
	}
	if s.Kind != None && u.count() < 2 {
		return u, fmt.Errorf("%s: the table has only one row, group or time, so nothing can be set aside", s)
	}
	return u, nil
}

// Rows returns the units of some of the rows, which are numbered afresh.
func (u Units) Rows(rows []int) Units { return Units{u.kind, Pick(u.keys, rows)} }

// Unit returns a number that a row shares with the others of its unit.
func (u Units) Unit(row int) float64 { return u.keys[row] }

func (u Units) distinct() []float64 { return slices.Compact(slices.Sorted(slices.Values(u.keys))) }
func (u Units) count() int          { return len(u.distinct()) }

// line lines the rows up by time, or else unit by unit in a random order. ends
// lists where each unit stops.
func (u Units) line(rng *rand.Rand) (order, ends []int) {
	n := len(u.keys)
	if u.kind.Independent() {
		return rng.Perm(n), All(n + 1)[1:]
	}
	keys := u.keys
	if u.kind == ByGroup {
		groups := u.distinct()
		places := rng.Perm(len(groups))
		keys = make([]float64, n)
		for i, key := range u.keys {
			group, _ := slices.BinarySearch(groups, key)
			keys[i] = float64(places[group])
		}
	}
	order = All(n)
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(keys[i], keys[j]) })
	for k := 1; k <= n; k++ {
		if k == n || keys[order[k]] != keys[order[k-1]] {
			ends = append(ends, k)
		}
	}
	return order, ends
}

// nearestEnd returns the end of a unit, other than the last, that lies closest
// to a position.
func nearestEnd(ends []int, position float64) int {
	return slices.MinFunc(ends[:len(ends)-1], func(a, b int) int {
		return cmp.Compare(math.Abs(float64(a)-position), math.Abs(float64(b)-position))
	})
}

// Cut divides the rows in two, each part in order. The first has about count
// rows, and the earlier ones where there is a time. With one unit the second is
// empty.
func (u Units) Cut(rng *rand.Rand, count float64) (first, second []int) {
	order, ends := u.line(rng)
	if len(ends) < 2 {
		return Sorted(order), nil
	}
	cut := nearestEnd(ends, count)
	return Sorted(order[:cut]), Sorted(order[cut:])
}

// Holdout returns the rows that may be fitted, and those that are held out.
func (s Scheme) Holdout(u Units, seed uint64) (fitted, held []int) {
	if s.Kind == None {
		return All(len(u.keys)), nil
	}
	return u.Cut(Stream(seed, "holdout"), (1-s.Share)*float64(len(u.keys)))
}
