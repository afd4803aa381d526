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

// withHorizon settles the horizon of rows whose time is settled. Unless the table states one, it is the rule's.
func (s Survey) withHorizon(spec payoff.Spec) (Survey, error) {
	stated, own := s.Table.Sampling(), s.rule.Sampling
	if stated.Time == "" {
		if stated.Horizon > 0 {
			return s, fmt.Errorf("a Horizon of %d counts periods, and no date was found that puts the rows in order: "+
				"name their Time, with the table's Sampled or --time", stated.Horizon)
		}
		return s, nil
	}
	if stated.Horizon == 0 && own.Horizon > 0 {
		stated.Horizon = own.Horizon
		s.note("The rows' Horizon is %d, as for the rule's own. To overrule that, state another, %s.", own.Horizon, stateHorizon)
		if !strings.EqualFold(stated.Time, own.Time) {
			s.doubt("The rule's Horizon of %d counts periods of %q, and the Time of these rows is %q. "+
				"State their own Horizon, %s.", own.Horizon, own.Time, stated.Time, stateHorizon)
		}
	}
	return s.stating(stated)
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
