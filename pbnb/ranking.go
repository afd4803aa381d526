package pbnb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

const (
	mostBins       = 10
	mostCurveSteps = 200
	gainSteps      = 20
)

// Ranking says how good a rule's forecasts are on rows that it has not seen: whether
// its probabilities come true, and what it earns to act on the most promising rows
// first. These are estimates, and no certificates.
type Ranking struct {
	// Bins divides the rows by rising probability into about equal counts. There are
	// at most 10, or √rows if that is less. Equal probabilities share a bin. A trial has none.
	Bins []CalibrationBin
	// Brier is the mean of (probability − outcome)², where the first outcome counts
	// as 1. ConstantBrier is the least that one probability for all the rows scores.
	Brier, ConstantBrier float64

	// Curve scores giving the first action to the rows of highest expected gain, at
	// up to 201 evenly spaced action rates from 0 to 1. A rate that splits a row or a
	// tie gets the mean over splitting it at random. Picking the peak flatters it, so
	// judge a rate that was chosen here on other rows. The other rows get the second action.
	// In a trial a row is given its best treatment, and the action rate is the share treated.
	Curve []Score
	// Gains holds the curve's gain over its start, with its standard error, at the rates 0, 5%, …, 100%.
	Gains []Estimate
	// Always scores giving each action to every row, whatever the constraints.
	Always []Score
	// Scores holds the rule's own point, Vote. Acting at random earns the straight
	// line from Always[1] to Always[0], which for two actions are the ends of the curve.
	Scores Scores

	Warnings   []string
	Utility    UtilityBuilder
	Provenance learn.Provenance
}

// CalibrationBin sets the forecasts of some rows beside what happened.
type CalibrationBin struct {
	Forecast float64 // Their mean probability of the first outcome.
	Observed Rate    // The share that had it.
}

// Ranking judges the rule's forecasts (see [Rule.Forecast]) on the rows that
// it has not seen. Pass the table of a fit with a holdout, or new rows.
// A rule from [Load] cannot tell which rows it has seen, so give it only new ones.
func (r *Rule) Ranking(t *table.Table) (*Ranking, error) {
	forecasts, best, err := r.forecast(t)
	if err != nil {
		return nil, fmt.Errorf("Ranking: %w", err)
	}
	votes, err := r.core.Votes(context.Background(), t)
	if err != nil {
		return nil, fmt.Errorf("Ranking: %w", err)
	}
	test, caveats, err := r.unseen(t, votes)
	if errors.Is(err, errAllSeen) {
		err = fmt.Errorf("%w: fit it with a Holdout, or pass new rows", err)
	}
	if err != nil {
		return nil, fmt.Errorf("Ranking: %w", err)
	}
	ranked := ranking{sampling.Ties(test.rows, func(i int) float64 { return -forecasts[i].ExpectedGain }), best}
	rewards := test.rewards.Rows(test.rows)
	k := &Ranking{
		Curve: test.profitCurve(ranked), Gains: test.gains(ranked), Scores: scores(rewards, test.votes.Rows(test.rows)),
		Warnings: caveats, Utility: utilityOf(test.rewards.Spec), Provenance: r.Provenance(),
	}
	for action := range rewards.Earned {
		k.Always = append(k.Always, Score(rewards.Means(rewards.Always(action))))
	}
	if rewards.Spec.HasRegret() {
		k.Bins, k.Brier, k.ConstantBrier = test.calibration(forecasts)
	}
	return k, nil
}

func (r tested) calibration(forecasts []Forecast) (bins []CalibrationBin, brier, constantBrier float64) {
	n := r.weight(r.rows)
	members := make([][]int, min(mostBins, int(math.Sqrt(float64(len(r.rows))))))
	forecast := func(i int) float64 { return forecasts[i].Probability }
	below := 0.0
	for _, tie := range sampling.Ties(r.rows, forecast) {
		// A tie goes whole to the bin of its middle, so that row order cannot matter.
		k := min(int((below+float64(r.weight(tie)/2))*float64(len(members))/n), len(members)-1)
		members[k] = append(members[k], tie...)
		below += r.weight(tie)
	}
	outcome := func(i int) float64 { return arith.Indicator(r.rewards.First[i]) }
	for _, rows := range slices.DeleteFunc(members, func(rows []int) bool { return r.weight(rows) == 0 }) {
		bins = append(bins, CalibrationBin{r.rate(rows, forecast).Share, r.rate(rows, outcome)})
	}
	base := r.rate(r.rows, outcome).Share
	return bins, r.rate(r.rows, func(i int) float64 { return arith.Pow(forecast(i)-outcome(i), 2) }).Share, base * (1 - base)
}

// weight returns what some rows stand for.
func (r tested) weight(rows []int) (total float64) {
	for _, i := range rows {
		total += r.rewards.Design.Weight(i)
	}
	return total
}

// ranking is the order in which some rows get an action other than the second.
type ranking struct {
	ties    [][]int
	actions []int // By row.
}

// gain returns what row i earns by its action, over the second.
func (r tested) gain(k ranking, i int) float64 {
	return r.rewards.Earned[k.actions[i]][i] - r.rewards.Earned[1][i]
}

// gains estimates the gain from acting on each of some evenly spaced shares of the rows.
func (r tested) gains(k ranking) (gains []Estimate) {
	acted, values := make([]float64, r.rewards.Len()), make([]float64, len(r.rows))
	total := r.weight(r.rows)
	for step := range gainSteps + 1 {
		room := total * float64(step) / gainSteps
		for _, tie := range k.ties {
			weight := r.weight(tie)
			for _, i := range tie {
				acted[i] = min(max(room/cmp.Or(weight, 1), 0), 1)
			}
			room -= weight
		}
		for j, i := range r.rows {
			values[j] = acted[i] * r.gain(k, i)
		}
		gains = append(gains, r.estimate(values))
	}
	return gains
}

func (r tested) profitCurve(k ranking) []Score {
	n, steps := r.weight(r.rows), min(len(r.rows), mostCurveSteps)
	var at Score // Of acting on the ties so far.
	never := r.rewards.Always(1)
	for _, i := range r.rows {
		at.Payoff += r.rewards.Design.Weight(i) * r.rewards.Earns(i, never) / n
		at.Regret += r.rewards.Design.Weight(i) * r.rewards.Regret(i, never) / n
	}
	curve := []Score{at}
	for _, tie := range k.ties {
		gain, share := 0.0, r.weight(tie)/n
		for _, i := range tie {
			gain += r.rewards.Design.Weight(i) * r.gain(k, i) / n
		}
		// Across a tie the curve is straight, and what it gains is regret that it loses.
		for share > 0 && len(curve) <= steps && float64(len(curve)) <= (at.ActionRate+share+1e-9)*float64(steps) {
			rate := float64(len(curve)) / float64(steps)
			part := float64(gain * min((rate-at.ActionRate)/share, 1))
			curve = append(curve, Score{Payoff: at.Payoff + part, Regret: max(at.Regret-part, 0), ActionRate: rate})
		}
		at = Score{at.Payoff + gain, at.Regret - gain, at.ActionRate + share}
	}
	return curve
}
