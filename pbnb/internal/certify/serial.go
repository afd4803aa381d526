package certify

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/suspect"
)

// This file doubts a certificate whose rows look as they do when outcomes overlap.

// overlapCaveats returns one if rows with a time state no horizon, and the gains of some claim are alike
// in periods that the limits take to be settled one before the other.
//
// If no lead gives a horizon either, it looks at the outcomes too, which may be nil. A rule that reads the
// last outcome departs from its baseline after runs of one kind, and that hides the overlap in its gains.
// Beside a lead, outcomes that persist are only something to forecast.
func overlapCaveats(d sampling.Design, claims []Claim, outcomes []float64) []string {
	if d.Times == nil || d.HorizonStated() {
		return nil
	}
	periods, noise := d.Periods(), suspect.OfMeans
	switch {
	case len(d.Times) < fewRowsInPeriod*len(periods):
		noise = suspect.OfRows
	case d.Stated.Clusters == d.Stated.Time:
		noise = suspect.OfShocks
	}
	var turns [][]int // The periods of the first gambler.
	for k := 0; k < len(periods); k += d.Horizon() {
		turns = append(turns, periods[k])
	}
	for _, c := range claims {
		if c.Of != bound.VoteGain {
			continue
		}
		for _, s := range c.Series {
			if correlation, plain := suspect.Serial(departures(s.Values, turns), noise); plain {
				return []string{overlapCaveat("gains", d, correlation)}
			}
		}
	}
	if outcomes == nil || d.HorizonFromLead {
		return nil
	}
	var means []float64
	for _, rows := range periods {
		means = append(means, arith.Mean(sampling.Pick(outcomes, rows), nil))
	}
	if correlation, plain := suspect.Serial(means, noise); plain {
		return []string{overlapCaveat("outcomes", d, correlation)}
	}
	return nil
}

func overlapCaveat(what string, d sampling.Design, correlation float64) string {
	which := fmt.Sprintf("of neighbouring periods of %q", d.Stated.Time)
	if d.Horizon() > 1 {
		which = fmt.Sprintf("that lie %s of %q apart", setting.Counted(d.Horizon(), "period"), d.Stated.Time)
	}
	return fmt.Sprintf("The %s %s are alike, with a correlation of %.2f, as they are when outcomes overlap. %s",
		what, which, min(correlation, 1), askHorizon)
}

// outcomesOf returns 1 for each row with the first outcome, and 0 for the others. It is nil for a trial.
func outcomesOf(rewards payoff.Rewards) []float64 {
	if rewards.Spec.IsTrial() || rewards.Design.Times == nil {
		return nil
	}
	return arith.Indicators(rewards.First)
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
