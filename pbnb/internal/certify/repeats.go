package certify

import (
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/suspect"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file is the part of a survey that looks for copies and for units that repeat.

const copiesRemedy = "Use the original rows, from before any oversampling or join: the payoffs already weigh the mistakes, " +
	"and merely dropping duplicates can distort the shares. If they are different cases, " + stateIndependence + "."

// withRepeats looks for copies and units. It clusters by them if it may.
func (s Survey) withRepeats(spec payoff.Spec) Survey {
	var copies suspect.Repeats
	if !s.ownTimes() {
		copies = suspect.Copies(s.Table)
	}
	if outcome, err := s.Table.Column(spec.Column); err == nil && copies.Count > 0 && copies.Oversampled(outcome) {
		s.doubt("The table seems oversampled: %s, and they favour the rarer outcome. %s", copies, copiesRemedy)
	}
	if c, err := s.Table.Column(s.Table.Sampling().Clusters); err == nil {
		return s.doubtingCopies(sampling.GroupsOf(c))
	}
	if s.Groups.Keys == nil {
		s = s.withUnit(spec, copies)
	}
	if s.Groups.Keys != nil {
		return s.doubtingCopies(s.Groups)
	}
	if copies.Count > 0 {
		s.Groups.Name = IdenticalRows
		for _, leader := range copies.Leaders {
			s.Groups.Keys = append(s.Groups.Keys, float64(leader))
		}
		s.note("%s, so identical rows are clustered. To overrule that, %s.", copies, stateIndependence)
	}
	return s
}

// doubtingCopies adds a caveat if different clusters begin with copies of one row.
func (s Survey) doubtingCopies(g sampling.Groups) Survey {
	firsts, _ := s.Table.Rows(sampling.Firsts(g.Keys)) // They are its own.
	if copies := suspect.Copies(firsts); copies.Count > 0 {
		s.doubt("Among the first rows of the clusters, %s. %s", copies, copiesRemedy)
	}
	return s
}

// ownTimes reports whether each row has a time of its own, and so is no copy.
func (s Survey) ownTimes() bool {
	c, err := s.Table.Column(s.Table.Sampling().Time)
	return err == nil && len(sampling.Firsts(sampling.GroupsOf(c).Keys)) == c.Len()
}

// withUnit clusters by a column that names repeated units, if there is one. Copies would make any column
// look like one, so it reads each once.
func (s Survey) withUnit(spec payoff.Spec, copies suspect.Repeats) Survey {
	distinct := s
	if copies.Count > 0 {
		distinct.Table, _ = s.Table.Rows(sampling.Firsts(copies.Leaders)) // They are its own.
	}
	stated := s.Table.Sampling()
	columns := distinct.evidence(spec, stated.Time, stated.Weights)
	if time, err := distinct.Table.Column(stated.Time); err == nil {
		columns = slices.DeleteFunc(columns, func(c *table.Column) bool { return suspect.FollowsTime(c, time) })
	}
	// The finding is about the table, so it must not change with a fit's seed.
	found, crossing := suspect.Units(columns, sampling.Stream(0, "units"))
	if found == nil {
		return s
	}
	unit, _ := s.Table.Column(found.Name())
	s.Groups = sampling.GroupsOf(unit)
	if suspect.OnlyNames(unit) {
		s.Names = []string{unit.Name()}
	}
	s.note("Column %q seems to name units that repeat, such as customers, so the rows are clustered by it. "+
		"To overrule that, %s.", unit.Name(), stateIndependence)
	if crossing != nil {
		s.doubt("Column %q also seems to name units that repeat, across those of %q, and rows can be clustered in one way only. "+
			"State the one that new cases will not share, as the table's Clusters or with --clusters.", crossing.Name(), unit.Name())
	}
	return s
}
