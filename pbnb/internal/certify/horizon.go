package certify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/suspect"
)

// This file settles when outcomes become known, and doubts a certificate that may have that wrong.

const stateHorizon = "with the table's Sampled or --horizon"

// withHorizon settles the horizon of rows whose time is settled. Unless the table states one, it is the
// rule's, or as far as the outcome and the payoffs read ahead, if that is further.
func (s Survey) withHorizon(spec payoff.Spec) (Survey, error) {
	stated, own := s.Table.Sampling(), s.rule.Sampling
	lead, ahead := s.furthestAhead(spec)
	switch {
	case stated.Time == "" && stated.Horizon > 0:
		return s, fmt.Errorf("a Horizon of %d counts periods, and no date was found that puts the rows in order: "+
			"name their Time, with the table's Sampled or --time", stated.Horizon)
	case stated.Time == "":
		if ahead > 0 && !s.settled() {
			s.doubt("Column %q is made from a lead, and the rows have no Time. Name it, with the table's Sampled or --time, "+
				"or if their outcomes do not overlap, %s.", lead, stateIndependence)
		}
	case stated.Horizon > 0:
		if stated.Horizon < ahead {
			return s, fmt.Errorf("the Horizon is %d, and column %q reads %d periods ahead, so it is not known by then: "+
				"state a Horizon of at least %[3]d, %s, or state none", stated.Horizon, lead, ahead, stateHorizon)
		}
	case ahead > max(own.Horizon, 0):
		stated.Horizon = ahead
		s.note("Column %q is made from a lead of %d, so that is the Horizon. If it is known later still, state a longer one, %s.",
			lead, ahead, stateHorizon)
	case own.Horizon > 0:
		stated.Horizon = own.Horizon
		s.note("The rows' Horizon is %d, as for the rule's own. To overrule that, state another, %s.", own.Horizon, stateHorizon)
		if !strings.EqualFold(stated.Time, own.Time) {
			s.doubt("The rule's Horizon of %d counts periods of %q, and the Time of these rows is %q. "+
				"State their own Horizon, %s.", own.Horizon, own.Time, stated.Time, stateHorizon)
		}
	}
	return s.stating(stated)
}

// furthestAhead returns the column of the outcome or the payoffs that reads furthest ahead, and by how many periods.
func (s Survey) furthestAhead(spec payoff.Spec) (column string, periods int) {
	names, _ := spec.Columns() // They were checked when the payoffs were stated.
	for _, name := range slices.Concat(spec.Afterwards(), names) {
		// The rule may make it. If it cannot be made, that is reported when it is read.
		made, err := s.rule.Recipe.Apply(s.Table, name)
		if err != nil {
			continue
		}
		if c, _ := made.Column(name); c.Ahead() > periods {
			column, periods = name, c.Ahead()
		}
	}
	return column, periods
}

// overlapCaveats returns one if rows with a time state no horizon, and the gains of some claim look as they
// do when outcomes overlap. Limits would then take each outcome to be known by the next period.
func overlapCaveats(d sampling.Design, claims []Claim) []string {
	if d.Times == nil || d.Stated.Horizon > 0 {
		return nil
	}
	periods, noise := d.Periods(), suspect.OfMeans
	switch {
	case len(d.Times) < fewRowsInPeriod*len(periods):
		noise = suspect.OfRows
	case d.Stated.Clusters == d.Stated.Time:
		noise = suspect.OfShocks
	}
	for _, c := range claims {
		if c.Of != bound.VoteGain {
			continue
		}
		for _, s := range c.Series {
			if correlation, plain := suspect.Serial(departures(s.Values, periods), noise); plain {
				return []string{fmt.Sprintf("The gains of neighbouring periods of %q are alike, with a correlation of %.2f, "+
					"as they are when outcomes overlap. State as the Horizon how many periods pass before an outcome is known, %s. "+
					"It is 1 if each is known in time for the next period.", d.Stated.Time, min(correlation, 1), stateHorizon)}
			}
		}
	}
	return nil
}

// Periods with fewer rows than this, on average, are about as noisy as single rows.
const fewRowsInPeriod = 2

// departures returns each period's mean gain on the rows where the rule left its baseline, if there are any.
// A rule may stay with it for long spells, and those runs of zeros say nothing of the outcomes.
func departures(gains []float64, periods [][]int) (means []float64) {
	for _, rows := range periods {
		left := slices.DeleteFunc(sampling.Pick(gains, rows), func(gain float64) bool { return gain == 0 })
		if len(left) > 0 {
			means = append(means, arith.Mean(left, nil))
		}
	}
	return means
}
