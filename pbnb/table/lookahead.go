package table

import (
	"fmt"
	"hash/fnv"
)

// A quarter's mean, joined back to its own months, tells January about March. A summary of another
// table, such as a customer's earlier payments, is made the same way, and only the user knows its dates.
// So a table remembers the rows that it began with, and a summary remembers whose it pooled.

// A lineage stands for a table as it was first read or given, and for those that are made from it.
type lineage uint64

func lineageOf(columns []*Column) lineage {
	h := fnv.New64a()
	for _, c := range columns {
		_, _ = fmt.Fprintln(h, c.name, c.Len()) // A hash never fails to write.
	}
	return lineage(h.Sum64())
}

// PoolsTimes reports whether the column is made from a summary of groups that span several values of
// their table's stated Time, and that was joined back to that table. A row may then read later ones.
func (c *Column) PoolsTimes() bool { return c.reach().Pooled }

// spansTimes reports whether some group has rows of different times, if the table states a Time.
func (t *Table) spansTimes(g groups) bool {
	time, found := t.exactly(t.Sampling().Time)
	if !found {
		return false
	}
	for i, group := range g.of {
		if time.Code(i) != time.Code(g.firsts[group]) {
			return true
		}
	}
	return false
}

// pooling returns a summary of groups that span the times of a table. Any lead in it
// has no one time to count from.
func (c *Column) pooling(rows lineage) *Column {
	return c.amended(func(o *origin) { o.Reach.pools, o.Reach.Clock = rows, clock{} })
}

// joinedTo returns the column as it is among the rows of a table.
func (c *Column) joinedTo(rows lineage) *Column {
	if c.reach().pools != rows {
		return c
	}
	return c.reaching(reach{Pooled: true})
}
