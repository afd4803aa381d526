package suspect

import (
	"slices"

	"github.com/pbnb/pbnb/pbnb/table"
)

// A group is the rows that share a value.
type group struct {
	number      float64
	text        string
	rows, first int // All of them, and those with the first outcome.
}

// errors counts the rows that the better constant guess gets wrong.
func (g group) errors() int { return min(g.first, g.rows-g.first) }

func (g group) plus(h group) group { return group{rows: g.rows + h.rows, first: g.first + h.first} }

// A profile is a column's values in some rows, with their outcomes.
type profile struct {
	*table.Column
	values           []group // In order.
	present, missing group
}

func newProfile(c *table.Column, rows []int, first []bool) profile {
	p := profile{Column: c}
	var keys [2][]float64 // The numbers, or the codes of the levels, by outcome.
	for _, i := range rows {
		one := group{rows: 1}
		if first[i] {
			one.first = 1
		}
		if c.IsMissing(i) {
			p.missing = p.missing.plus(one)
			continue
		}
		key := c.Float(i)
		if c.Kind() == table.Category {
			key = float64(c.Code(i))
		}
		keys[one.first] = append(keys[one.first], key)
		p.present = p.present.plus(one)
	}
	slices.Sort(keys[0])
	slices.Sort(keys[1])
	if c.Kind() == table.Number {
		p.values = make([]group, 0, min(p.present.rows, 1<<12))
	}
	for len(keys[0])+len(keys[1]) > 0 {
		side := 0
		if len(keys[0]) == 0 || len(keys[1]) > 0 && keys[1][0] < keys[0][0] {
			side = 1
		}
		if key := keys[side][0]; len(p.values) == 0 || p.values[len(p.values)-1].number != key {
			p.values = append(p.values, group{number: key})
		}
		last := &p.values[len(p.values)-1]
		last.rows, last.first, keys[side] = last.rows+1, last.first+side, keys[side][1:]
	}
	if c.Kind() == table.Category {
		levels := c.Levels()
		for k := range p.values {
			p.values[k].text = levels[int(p.values[k].number)]
		}
	}
	return p
}
