package sampling

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
)

// This file makes every division of rows: the holdout, the preparation rows, and the folds
// within a learner and between learners. So all of them keep groups whole, and put earlier
// rows before later ones.
//
// A division depends on the seed and the rows, never on the payoffs.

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

// Ties divides rows into groups with equal keys, the lowest key first. Within a group
// the rows keep their order.
func Ties(rows []int, key func(row int) float64) (groups [][]int) {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(key(i), key(j)) })
	for from, to := 0, 1; to <= len(rows); to++ {
		if to == len(rows) || key(rows[to]) != key(rows[from]) {
			groups, from = append(groups, rows[from:to]), to
		}
	}
	return groups
}

// Pick returns the values of the given rows.
func Pick[T any](values []T, rows []int) []T {
	picked := make([]T, len(rows))
	for j, i := range rows {
		picked[j] = values[i]
	}
	return picked
}
