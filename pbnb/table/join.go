package table

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Join returns the table with the other table's columns beside its own, matched
// by key columns that both have. Every row keeps its place, so a key may occur
// only once in the other table. A row without a match gets missing values, with
// a warning. A missing key matches nothing.
func (t *Table) Join(other *Table, keys ...string) (*Table, error) {
	if len(keys) == 0 {
		return nil, errors.New(`Join: name the key columns, as in Join(other, "id")`)
	}
	left, errLeft := t.named("Join", keys)
	right, errRight := other.named("Join, in the other table", keys)
	if err := errors.Join(errLeft, errRight); err != nil {
		return nil, err
	}
	for k := range keys {
		both := inOneNotation([]*Column{left[k], right[k]})
		if err := checkKeys("Join", both); err != nil {
			return nil, err
		}
		left[k], right[k] = both[0], both[1]
		if left[k].kind != right[k].kind { // A code may be a number in one file, and verbatim in the other.
			left[k], right[k] = left[k].asCategory(), right[k].asCategory()
		}
	}
	rows, err := match(left, right)
	if err != nil {
		return nil, err
	}
	past := t.past()
	past.meanings = past.meanings.clone()
	past.warnings = setting.Union(t.warnings, other.warnings, warningsOf(left...), warningsOf(right...), unmatched(left, rows))
	columns := t.Columns()
	rest, _ := other.Drop(keys...) // They were found above.
	for _, c := range rest.columns {
		if _, taken := t.index[c.name]; taken {
			return nil, fmt.Errorf("Join: both tables have a column %q: Rename or Drop one, or make it a key", c.name)
		}
		id := past.meanings.join(c, other.meanings)
		c = c.matchedBy(right, left).joinedTo(t.lineage)
		columns = append(columns, c.take(rows).detached().identified(id))
	}
	return past.with(columns)
}

// match returns, for each row of the left keys, the row of the right ones that equals it, or −1.
func match(left, right []*Column) ([]int, error) {
	n := left[0].Len()
	keys := keyRows(n+right[0].Len(), left, right)
	places := slices.Repeat([]int{-1}, keys.count)
	for i, code := range keys.codes[n:] {
		if first := places[code]; first >= 0 {
			return nil, fmt.Errorf("Join: rows %d and %d of the other table both have the key %.100s: "+
				"add a key column, or Summarise that table first", first+1, i+1, spellKey(right, i))
		}
		if !slices.ContainsFunc(right, func(c *Column) bool { return c.IsMissing(i) }) {
			places[code] = i
		}
	}
	rows := make([]int, n)
	for i := range rows {
		rows[i] = places[keys.codes[i]]
	}
	return rows, nil
}

// unmatched warns of the rows that found no match, if there are any.
func unmatched(keys []*Column, rows []int) []string {
	first := slices.Index(rows, -1)
	if first < 0 {
		return nil
	}
	count := 0
	for _, row := range rows {
		if row < 0 {
			count++
		}
	}
	return []string{fmt.Sprintf("Join found no match for %d of %d rows, first for the key %.100s in row %d. "+
		"Their new columns are missing: check that both tables spell the keys alike.", count, len(rows), spellKey(keys, first), first+1)}
}

// join adds all that a column's name has meant in its own table, as later than what it has
// meant in m, and returns the column's new identity.
func (m meanings) join(c *Column, own meanings) identity {
	base := m.next(c.name, "").Version
	moved := func(id identity) identity {
		id.Version += base
		if id.How == fromFile {
			id.How = fromJoin
		}
		if id.Name != c.name { // This table may have had a column of its former name.
			id.Name += " as " + c.name
		}
		return id
	}
	for _, id := range own.of(c.name) {
		m.add(c.name, moved(id))
	}
	return moved(c.identity())
}
