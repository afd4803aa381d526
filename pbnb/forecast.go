package pbnb

import (
	"context"
	"fmt"
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Forecast is what a rule's model expects of one row. It is an estimate, and no
// certificate covers it.
type Forecast struct {
	Probability float64 // Of the first outcome. It is NaN in a trial.
	// ExpectedGain is what the first action is expected to earn over the second. It is
	// the score by which to rank cases. In a trial it is that of the best treatment, after its cost.
	ExpectedGain float64
}

// Forecast returns each row's probability and expected gain. A rule has them if a
// likelihood shaped it and it is not blind: that is an informed, guided or boosted
// prior, as in the default, the logit, the forest, and a [learn.Forecaster]. In a trial it has
// gains if it has [Rule.ExpectedEffects].
//
// A vote is not a mean, so close to the cutoff the decision may differ from the sign
// of the expected gain. A cautious rule may also stay where leaving would gain.
// Both numbers are NaN for a row whose lags read a period that the table does not hold.
func (r *Rule) Forecast(t *table.Table) ([]Forecast, error) {
	forecasts, _, err := r.forecast(t)
	if err != nil {
		return nil, err
	}
	for _, i := range r.core.RowsWithoutHistory(t) {
		forecasts[i] = Forecast{math.NaN(), math.NaN()}
	}
	return forecasts, nil
}

// forecast also returns the action that each row's gain is about.
func (r *Rule) forecast(t *table.Table) ([]Forecast, []int, error) {
	if r.inner().Stored().Payoffs.IsTrial() {
		return r.forecastTrial(t)
	}
	t, _, err := r.inner().Bind(t)
	if err != nil {
		return nil, nil, err
	}
	forecaster := r.core.Score.Forecaster
	if r.core.Policy.Blind {
		return nil, nil, fmt.Errorf("this %s rule has no probabilities, since it is blind, "+
			"and so learnt only where to act", r.core.Provenance.Learner)
	}
	if forecaster == nil {
		return nil, nil, fmt.Errorf("this %s rule has no probabilities, since it learnt only where to act: %s",
			r.core.Provenance.Learner, rule.WhoForecasts)
	}
	payoffs, err := r.core.Payoffs.Evaluate(t)
	if err != nil {
		return nil, nil, err
	}
	chances, err := rule.Policy{}.Cases(t, payoff.Facts{Payoffs: payoffs}, t.Len()).Forecast(context.Background(), forecaster)
	if err != nil {
		return nil, nil, err
	}
	forecasts := make([]Forecast, len(chances))
	for i, p := range chances {
		forecasts[i] = Forecast{p, payoffs[i].Expected(0, p)}
	}
	return forecasts, make([]int, len(forecasts)), nil
}

func (r *Rule) forecastTrial(t *table.Table) (forecasts []Forecast, actions []int, err error) {
	x, err := r.expectation(t)
	if err != nil {
		return nil, nil, err
	}
	treatments := r.core.Payoffs.Treatments()
	for i := range x.Gains[0] {
		best := x.Best(i)
		forecasts, actions = append(forecasts, Forecast{math.NaN(), x.Gains[best][i]}), append(actions, treatments[best])
	}
	return forecasts, actions, nil
}
