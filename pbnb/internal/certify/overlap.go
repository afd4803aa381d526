package certify

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// History is a table that a rule was made from.
type History struct {
	Data *table.Table
	Held []int    // The rows that it did not use, in order.
	Keys []string // The columns that identify a case, both here and in the rows to certify on.
}

func (h History) used(row int) bool {
	_, held := slices.BinarySearch(h.Held, row)
	return !held
}

// SharedClusters returns the rows of t that are in a cluster with a used row, given the
// sampling of t. In the order of time that does no harm.
func (h History) SharedClusters(t *table.Table, stated table.Sampling) []int {
	name := stated.Clusters
	if !stated.Independent {
		name = cmp.Or(name, h.Data.Sampling().Clusters)
	}
	fresh, err := t.Column(name)
	old, errOld := h.Data.Column(name)
	if err != nil || errOld != nil || stated.Time != "" {
		return nil
	}
	known := map[string]bool{}
	for i := range old.Len() {
		known[old.Text(i)] = known[old.Text(i)] || h.used(i) && !old.IsMissing(i)
	}
	return slices.DeleteFunc(sampling.All(t.Len()), func(i int) bool { return !known[fresh.Text(i)] })
}

// SharedKeys returns the rows of t that have the value of a used row in a key.
func (h History) SharedKeys(t *table.Table, key string) []int {
	used, _ := h.count(asRewritten.rowDigests(h.Data, []string{key}))
	fresh := asRewritten.rowDigests(t, []string{key})
	return slices.DeleteFunc(sampling.All(t.Len()), func(i int) bool { return used[fresh[i]] == 0 })
}

// Overlap describes the rows of a new table that a rule has met before.
type Overlap struct {
	Rows []int
	// Telling is false if independent rows could well agree this often, as they
	// do when the columns take few values.
	Telling bool
	// Alike holds the rows to leave out. They are matched without
	// the outcome: dropping only those that share a fitted row's outcome would
	// leave the rest with the opposite one.
	Alike []int
	// Common is true if new cases are often alike, so that the rest are no longer
	// a sample of all cases.
	Common bool
	// Complete is true if each used row was found, so that none can be hidden among the rest.
	Complete bool
}

// Overlap finds the rows of t that equal a used row. It compares all the columns
// that the tables share, where one identifier can tell rows apart, and then only
// the essential ones, in case another has been recoded since. Rows that differ
// somewhere are more likely new, so the second look gives them more benefit of
// the doubt. A third is at what the essential ones were derived from.
func (h History) Overlap(t *table.Table, essential []string, outcome string) Overlap {
	o := h.overlapIn(t, t.Names(), outcome, 0)
	looks := [][]string{essential, h.underived(t, essential, outcome)}
	for _, columns := range slices.CompactFunc(looks, slices.Equal) {
		narrow := h.overlapIn(t, columns, outcome, 3)
		// If an earlier look was telling, rows that are often alike by chance must not undo it.
		if narrow.Telling && (!o.Telling || !narrow.Common && len(narrow.Rows) > len(o.Rows)) {
			o = narrow
		}
	}
	return o
}

// underived puts the sources of each column but the outcome in its place, if both tables have
// them. Rounding a number twice changes nothing, but a formula of rounded numbers gives another result.
func (h History) underived(t *table.Table, columns []string, outcome string) (names []string) {
	unshared := func(name string) bool { return !h.shares(t, name) }
	for _, name := range columns {
		c, _ := t.Column(name) // One that is not there has no sources.
		sources := c.Sources()
		if sources == nil || strings.EqualFold(name, outcome) || slices.ContainsFunc(sources, unshared) {
			sources = []string{name}
		}
		names = append(names, sources...)
	}
	return names
}

// shares reports whether both tables have a column.
func (h History) shares(t *table.Table, name string) bool {
	_, errOld := h.Data.Column(name)
	_, errNew := t.Column(name)
	return errOld == nil && errNew == nil
}

// overlapIn compares the given columns, as if that many more of the used rows
// had a twin.
func (h History) overlapIn(t *table.Table, columns []string, outcome string, twins float64) (o Overlap) {
	columns = slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return !h.shares(t, name) })
	old, fresh := asRewritten.rowDigests(h.Data, columns), asRewritten.rowDigests(t, columns)
	used, unused := h.count(old)
	inOrder := slices.Equal(old, fresh)
	grown := len(columns) > 0 && len(old) < len(fresh) && slices.Equal(old, fresh[:len(old)])
	for i, digest := range fresh {
		switch {
		case inOrder && !h.used(i):
		case !inOrder && unused[digest] > 0:
			unused[digest]--
		case used[digest] > 0:
			o.Rows = append(o.Rows, i)
		}
	}
	if slices.Equal(slices.Sorted(slices.Values(old)), slices.Sorted(slices.Values(fresh))) {
		// These are the same rows, however few values they take.
		return Overlap{Rows: o.Rows, Telling: true, Alike: o.Rows, Complete: true}
	}
	n, m := float64(len(old)-len(h.Held)), float64(len(fresh))
	rate := chanceOfMatch(used, fresh, n, twins)
	o.Telling = float64(len(o.Rows)) > float64(m*rate)+float64(4*math.Sqrt(m*rate*(1-rate)*(1+2*m/n)))
	if o.Rows == nil {
		return o
	}
	o.Complete = allAmong(used, fresh)
	columns = slices.DeleteFunc(columns, func(name string) bool { return strings.EqualFold(name, outcome) })
	used, _ = h.count(asRewritten.rowDigests(h.Data, columns))
	fresh = asRewritten.rowDigests(t, columns)
	o.Alike = slices.DeleteFunc(sampling.All(len(fresh)), func(i int) bool { return used[fresh[i]] == 0 })
	o.Common = chanceOfMatch(used, fresh, n, 0) > 0.01 || float64(len(o.Alike)) > 3*n
	if o.Common && grown {
		// However few values they take, the old rows are known by their place.
		o.Rows = slices.DeleteFunc(sampling.All(len(old)), func(i int) bool { return !h.used(i) })
		return Overlap{Rows: o.Rows, Telling: true, Alike: o.Rows, Complete: true}
	}
	return o
}

// count tallies the digests of the rows that were used, and of the others.
func (h History) count(digests []uint64) (used, unused map[uint64]int) {
	used, unused = map[uint64]int{}, map[uint64]int{}
	for i, digest := range digests {
		if h.used(i) {
			used[digest]++
		} else {
			unused[digest]++
		}
	}
	return used, unused
}

// allAmong reports whether each used row has a fresh one of its own that equals it.
func allAmong(used map[uint64]int, fresh []uint64) bool {
	counts := map[uint64]int{}
	for _, digest := range fresh {
		counts[digest]++
	}
	for digest, count := range used {
		if counts[digest] < count {
			return false
		}
	}
	return true
}

// chanceOfMatch estimates how often an independent row equals one of n used rows.
// That is about as often as a used row equals another (Good and Turing). A few used
// rows may all differ by luck, so it also asks how often the unmatched new rows
// repeat, and supposes that each used row would as often.
func chanceOfMatch(used map[uint64]int, fresh []uint64, n, twins float64) float64 {
	for _, count := range used {
		if count > 1 {
			twins += float64(count)
		}
	}
	counts := map[uint64]float64{}
	var unmatched, pairs float64
	for _, digest := range fresh {
		if used[digest] == 0 {
			unmatched++
			pairs += 2 * counts[digest]
			counts[digest]++
		}
	}
	return min(max(twins/n, n*pairs/max(unmatched, 1)/float64(len(fresh))), 1)
}

// Content stands for what some rows hold, in whatever order they come.
type Content struct {
	Digest string
	// FewKinds is true if the rows are so alike that few tables of their size could occur.
	FewKinds bool
}

// fewKinds is the most kinds of row that count as few.
const fewKinds = 3

// ContentOf returns that of some rows in some columns.
func ContentOf(t *table.Table, columns []string, rows []int) Content {
	digests, kinds := sampling.Pick(asLabels.rowDigests(t, columns), rows), map[uint64]bool{}
	var sum uint64
	for _, digest := range digests {
		sum += digest
		if len(kinds) <= fewKinds {
			kinds[digest] = true
		}
	}
	return Content{fmt.Sprintf("%016x", sum), len(kinds) <= fewKinds}
}

// fingerprints digests each set of rows of a table, over the given columns, whatever
// the order of the rows. Saved rules hold them, so they must never change.
func fingerprints(t *table.Table, columns []string, sets ...[]int) (prints []string) {
	digests := asWritten.rowDigests(t, columns)
	for _, rows := range sets {
		var sum uint64
		for _, i := range rows {
			sum += digests[i]
		}
		prints = append(prints, fmt.Sprintf("%016x", sum))
	}
	return prints
}
