package certify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// This file settles when outcomes become known.

const (
	stateHorizon = "with the table's Sampled or --horizon"
	askHorizon   = "State as the Horizon how many periods pass before an outcome is known, " + stateHorizon +
		". It is 1 if each is known in time for the next period."
)

// withHorizon settles the horizon of rows whose time is settled. Unless the table states one, it is the
// rule's, or as far as the outcome and the payoffs read ahead, if that is further.
func (s Survey) withHorizon(spec payoff.Spec) (Survey, error) {
	stated, own := s.Table.Sampling(), s.rule.Sampling
	least, most, unclear := s.leads(spec)
	switch {
	case stated.Time == "" && stated.Horizon > 0:
		return s, fmt.Errorf("a Horizon of %d counts periods, and no date was found that puts the rows in order: "+
			"name their Time, with the table's Sampled or --time", stated.Horizon)
	case stated.Time == "":
		if unclear != "" && !s.settled() {
			s.doubt("Column %q is made from a lead, and the rows have no Time. Name it, with the table's Sampled or --time, "+
				"or if their outcomes do not overlap, %s.", unclear, stateIndependence)
		}
	case stated.Horizon > 0:
		if stated.Horizon < least.periods {
			return s, fmt.Errorf("the Horizon is %d, and column %q reads %d periods ahead, so it is not known by then: "+
				"state a Horizon of at least %[3]d, %s, or state none", stated.Horizon, least.column, least.periods, stateHorizon)
		}
	case unclear != "" && own.Horizon <= 0:
		s.doubt("Column %q is made from a lead, whose periods cannot be counted in those of %q. %s", unclear, stated.Time, askHorizon)
	case most.periods > max(own.Horizon, 0):
		stated.Horizon, s.horizonFromLead = most.periods, true
		length := setting.Counted(most.periods, "period")
		if least.periods < most.periods {
			length = "up to " + length
		}
		s.note("Column %q is made from a lead of %s of %q, so that is the Horizon. If it is known later still, state a longer one, %s.",
			most.column, length, stated.Time, stateHorizon)
	case own.Horizon > 0:
		// A rule does not record whether its own was stated, unless it is longer than the lead.
		stated.Horizon, s.horizonFromLead = own.Horizon, own.Horizon == most.periods
		s.note("The rows' Horizon is %d, as for the rule's own. To overrule that, state another, %s.", own.Horizon, stateHorizon)
		if !strings.EqualFold(stated.Time, own.Time) {
			s.doubt("The rule's Horizon of %d counts periods of %q, and the Time of these rows is %q. "+
				"State their own Horizon, %s.", own.Horizon, own.Time, stated.Time, stateHorizon)
		}
	}
	return s.stating(stated)
}

// A lead is a column that reads so many periods of the rows' time ahead.
type lead struct {
	column  string
	periods int
}

// leads returns how far ahead the outcome and the payoffs read, at least and at most. It also
// names any of their columns whose lead cannot be counted in the rows' time.
func (s Survey) leads(spec payoff.Spec) (least, most lead, unclear string) {
	names, _ := spec.Columns() // They were checked when the payoffs were stated.
	for _, name := range slices.Concat(spec.Afterwards(), names) {
		// The rule may make it. If it cannot be made, that is reported when it is read.
		made, err := s.rule.Recipe.Apply(s.Table, name)
		if err != nil {
			continue
		}
		c, _ := made.Column(name)
		time, _ := made.Column(s.Table.Sampling().Time) // It is nil if there is none.
		low, high := c.AheadIn(time)
		if c.Ahead() > 0 && high == 0 {
			unclear = cmp.Or(unclear, name)
		}
		if low > least.periods {
			least = lead{name, low}
		}
		if high > most.periods {
			most = lead{name, high}
		}
	}
	return least, most, unclear
}
