package sampling

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Units holds rows that are ready to be divided. Those of one unit stay together.
type Units struct {
	kind   Kind
	keys   []float64 // Each row's group, time or place.
	groups []float64 // Each row's group, if the keys put the rows in order.
	// counted is true if a part takes a fixed number of groups, and not of rows, as a
	// certificate over clusters needs.
	counted bool
}

// Keys reads a column of groups or of times, on behalf of a setting.
func Keys(t *table.Table, setting, column string, times bool) ([]float64, error) {
	c, err := t.Column(column)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting, err)
	}
	keys := make([]float64, t.Len())
	for i := range keys {
		switch {
		case c.IsMissing(i):
			return nil, fmt.Errorf("%s: row %d has no value in column %q: fill it in, or leave the row out with the table's Filter", setting, i+1, column)
		case !times:
			keys[i] = float64(c.Code(i))
		case c.Kind() == table.Number:
			keys[i] = c.Float(i)
		default:
			when, ok := cells.ParseDate(c.Text(i))
			if !ok {
				return nil, fmt.Errorf("%s: row %d of column %q holds %q: want numbers, or dates written year first, such as 2024-03-31", setting, i+1, column, c.Text(i))
			}
			keys[i] = float64(when.UnixMicro())
		}
	}
	return keys, nil
}

// Units reads the scheme's column, and the table's own clusters and time.
func (s Scheme) Units(t *table.Table) (u Units, err error) {
	stated := t.Sampling()
	read := func(kind Kind, setting, column string) ([]float64, error) {
		switch {
		case s.Kind == kind && column != "" && !strings.EqualFold(column, s.Column):
			return nil, fmt.Errorf("%s: the table has %s %q, which every split follows: use Random", s, setting, column)
		case s.Kind == kind:
			return Keys(t, s.String(), s.Column, kind == ByTime)
		case column != "":
			return Keys(t, setting, column, kind == ByTime)
		}
		return nil, nil
	}
	groups, err := read(ByGroup, "Clusters", stated.Clusters)
	times, errTimes := read(ByTime, "Time", stated.Time)
	if err = cmp.Or(err, errTimes); err != nil {
		return u, err
	}
	u = Units{kind: s.Kind, keys: make([]float64, t.Len())}
	for i := range u.keys {
		u.keys[i] = float64(i)
	}
	switch {
	case stated.Clusters != "" && (Units{keys: groups}).count() == t.Len() && times == nil && s.Kind != Last:
		u.kind = Random
	case times != nil:
		u.kind, u.keys, u.groups = ByTime, times, groups
	case s.Kind == Last:
		u.groups = groups
	case groups != nil:
		u.kind, u.keys, u.counted = ByGroup, groups, stated.Clusters != ""
	}
	if s.Kind != None && u.count() < 2 {
		return u, fmt.Errorf("%s: the table has only one row, group or time, so nothing can be set aside", s)
	}
	return u, nil
}

// Declared reports whether the table states all that the scheme says of its rows.
func (s Scheme) Declared(t *table.Table) bool {
	stated := t.Sampling()
	return s.Kind.Independent() || s.Kind == ByGroup && stated.Clusters != "" || s.Kind.Ordered() && stated.Time != ""
}

// Ordered reports whether later rows must never train for earlier ones.
func (u Units) Ordered() bool { return u.kind.Ordered() }

// Rows returns the units of some of the rows, which are numbered afresh, for a learner
// to divide. It must use them all, so a group that spans several times takes its first.
func (u Units) Rows(rows []int) Units {
	inner := Units{kind: u.kind, keys: Pick(u.keys, rows), counted: u.counted}
	if u.groups == nil {
		return inner
	}
	order, groups, ranks := All(len(rows)), Pick(u.groups, rows), map[float64]float64{}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(inner.keys[i], inner.keys[j]) })
	for _, j := range order {
		ranks[groups[j]] = cmp.Or(ranks[groups[j]], float64(len(ranks)+1))
	}
	for j, group := range groups {
		inner.keys[j] = ranks[group]
	}
	return inner
}

// Unit returns a number that a row shares with the others on which it may depend.
func (u Units) Unit(row int) float64 {
	if u.groups != nil {
		return u.groups[row]
	}
	return u.keys[row]
}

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
	if u.counted {
		cut = ends[nearestEnd(All(len(ends) + 1)[1:], count*float64(len(ends))/float64(len(order)))-1]
	}
	return Sorted(order[:cut]), Sorted(order[cut:])
}

// Holdout returns the rows that may be fitted, and those that are held out. Unless
// strata is nil, independent rows are divided within each of its two values.
func (s Scheme) Holdout(u Units, seed uint64, strata []bool) (fitted, held []int) {
	n, rng := len(u.keys), Stream(seed, "holdout")
	switch {
	case s.Kind == None:
		return All(n), nil
	case strata == nil || !u.kind.Independent():
		fitted, held = u.Cut(rng, (1-s.Share)*float64(n))
		return u.separate(rng, s.Share, fitted, held)
	}
	for _, stratum := range []bool{true, false} {
		rows := slices.DeleteFunc(All(n), func(i int) bool { return strata[i] != stratum })
		first, second := u.Rows(rows).Cut(rng, (1-s.Share)*float64(len(rows)))
		fitted, held = append(fitted, Pick(rows, first)...), append(held, Pick(rows, second)...)
	}
	return Sorted(fitted), Sorted(held)
}

// separate leaves no group both among the earlier rows and the later. One that is in
// both keeps its later rows with the given chance, and else its earlier ones.
func (u Units) separate(rng *rand.Rand, share float64, earlier, later []int) (train, test []int) {
	if u.groups == nil {
		return earlier, later
	}
	trained, tested := map[float64]bool{}, map[float64]bool{}
	for _, i := range earlier {
		trained[u.groups[i]] = true
	}
	for _, i := range later {
		if _, settled := tested[u.groups[i]]; !settled {
			tested[u.groups[i]] = !trained[u.groups[i]] || rng.Float64() < share
		}
	}
	return slices.DeleteFunc(earlier, func(i int) bool { return tested[u.groups[i]] }), slices.DeleteFunc(later, func(i int) bool { return !tested[u.groups[i]] })
}
