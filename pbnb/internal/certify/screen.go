package certify

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file settles which of a table's rows are new to some sources.

// Novelty is what the user states about that.
type Novelty struct {
	Unseen   bool // No source has seen any of the rows.
	SkipSeen bool // Rows like old ones are left out even if that leaves an odd population.
}

// Screened holds the rows to certify on.
type Screened struct {
	Rows     []int
	AllSeen  bool       // Whether those are all the rows only because none is new.
	Caveats  [][]string // By source.
	Warnings []string   // They count the rows that were left out.
}

const stateUnseen = "say so with Unseen or pbnb certify --unseen"

// A suspicion is some rows that a source may have met.
type suspicion struct {
	source int
	found  string // It completes "… of the … rows".
	count  int
	rows   []int // Those to leave out.
	common bool  // Whether leaving them out would change the population much.
}

// Screen leaves out the rows that a source is found to have seen, unless that is all of
// them. What it cannot put right, or cannot know, becomes a caveat.
func (n Novelty) Screen(rewards payoff.Rewards, sources []Source, names []string) (Screened, error) {
	out := Screened{Caveats: make([][]string, len(sources))}
	var suspicions []suspicion
	for i, s := range sources {
		d := s.Doubts(s.Table, rewards.Spec)
		draw := CheckDraw(s.Table, rewards, s.Columns())
		out.Caveats[i] = slices.Concat(draw.Caveats, s.inputLeaks(s.Table, rewards), d.Caveats(names[i]))
		if i == 0 {
			out.Warnings = draw.Warnings
		}
		vouched := n.Unseen || s.Precedes(s.Table)
		if !vouched && !d.Whole {
			out.Caveats[i] = append(out.Caveats[i], s.unknownPast(d, names[i])...)
		}
		for _, found := range s.suspicions(d, rewards.Design, vouched) {
			found.source = i
			suspicions = append(suspicions, found)
		}
	}
	skipped := make([]bool, rewards.Len())
	for _, s := range suspicions {
		for _, row := range s.rows {
			skipped[row] = skipped[row] || n.SkipSeen || !s.common
		}
	}
	out.AllSeen = !slices.Contains(skipped, false)
	if out.AllSeen && n.SkipSeen {
		return out, errors.New("SkipSeen(): every row has been seen before: certify on new rows, or fit with a Holdout")
	}
	out.Rows = slices.DeleteFunc(sampling.All(len(skipped)), func(row int) bool { return skipped[row] && !out.AllSeen })
	for i, s := range sources {
		out.Caveats[i] = append(out.Caveats[i], s.columnLeaks(s.Table, rewards, out.Rows)...)
	}
	for _, s := range suspicions {
		found := fmt.Sprintf("%d of the %d rows %s behind %s", s.count, len(skipped), s.found, names[s.source])
		leftOut := !out.AllSeen && (n.SkipSeen || !s.common)
		if leftOut {
			out.Warnings = append(out.Warnings, found+", and were left out.")
		}
		if s.common {
			out.Caveats[s.source] = append(out.Caveats[s.source], found+". New cases often do so by chance, "+
				"so leaving those out changes the population. Add a column that identifies each case, "+
				"or keep only new rows and "+stateUnseen+".")
		} else if !leftOut {
			out.Caveats[s.source] = append(out.Caveats[s.source], found+", which flatters it, and no row is new. Use new rows.")
		}
	}
	return out, nil
}

// unknownPast returns a caveat unless the source's history holds the rows that it learnt from,
// in a form by which they would be found.
//
// A rule can check that: it knows what it read, and some of the values. A column cannot, so finding
// no match proves nothing. It takes a key, or else that every old row is accounted for.
func (s Source) unknownPast(d Doubts, name string) []string {
	var tables []*table.Table
	traced := true
	for i, h := range s.History {
		tables = append(tables, h.Data)
		traced = traced && (h.Keys != nil || d.overlaps[i].Complete)
	}
	switch {
	case tables == nil:
		return []string{fmt.Sprintf("Some of these rows may have had a part in making %s. "+
			"Give the rows that did to FittedOn or pbnb certify --fitted-on, or if none did, %s.", name, stateUnseen)}
	case s.Rule == nil && !traced:
		return []string{fmt.Sprintf("Not all of the rows behind %s were found among these, and any that were written differently "+
			"would go unnoticed. Keep a column that identifies each case in both files: a text, or a whole number named like id "+
			"that is no row number. Or if none of the other rows is old, %s.", name, stateUnseen)}
	case !s.Rule.Stored().MayBeFrom(tables):
		return []string{fmt.Sprintf("The rows that were given to FittedOn or pbnb certify --fitted-on are not those behind %s, "+
			"since they lack a value that it saw. Give all of its rows, as it read them.", name)}
	}
	return nil
}

// suspicions lists the rows that equal the source's old ones, or share their keys or their clusters.
// Matches that chance explains are passed over if the rows are vouched for.
func (s Source) suspicions(d Doubts, design sampling.Design, vouched bool) (all []suspicion) {
	counted := make([]bool, s.Table.Len())
	// addRest adds those of some rows that have not been counted yet.
	addRest := func(found string, rows []int) {
		rows = slices.DeleteFunc(rows, func(row int) bool { return counted[row] })
		for _, row := range rows {
			counted[row] = true
		}
		if len(rows) > 0 {
			all = append(all, suspicion{found: found, count: len(rows), rows: rows})
		}
	}
	for i, h := range s.History {
		o := d.overlaps[i]
		// A key tells apart the rows that are often alike by chance, once it is seen to match at all.
		settled := o.Common && slices.ContainsFunc(h.Keys, func(key string) bool { return len(h.SharedKeys(s.Table, key)) > 0 })
		if o.Rows != nil && (o.Telling || !vouched) && !settled {
			found := fmt.Sprintf("(the first is row %d) equal one of those", s.number(o.Rows[0]))
			all = append(all, suspicion{found: found, count: len(o.Rows), rows: o.Alike, common: o.Common})
			for _, row := range o.Rows {
				counted[row] = counted[row] || o.Telling
			}
		}
	}
	for _, h := range s.History {
		for _, key := range h.Keys {
			addRest(fmt.Sprintf("have the %q of one of those", key), h.SharedKeys(s.Table, key))
		}
		addRest("are in Clusters that are among those", h.SharedClusters(s.Table, design.Stated))
	}
	return all
}
