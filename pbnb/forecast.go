package pbnb

import (
	"context"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Forecast is what a rule's model expects of one row. It is an estimate, and no
// certificate covers it.
type Forecast struct {
	Probability float64 // Of the first outcome.
	// ExpectedGain is what the first action is expected to earn over the second. It is
	// the score by which to rank cases.
	ExpectedGain float64
}

// Forecast returns each row's probability and expected gain. A rule has them if a
// likelihood shaped it and it is not blind: that is an informed, guided or boosted
// prior, as in the default, the logit, the forest, and a [learn.Forecaster].
//
// A vote is not a mean, so close to the cutoff the decision may differ from the sign
// of the expected gain. A cautious rule may also stay where leaving would gain.
func (r *Rule) Forecast(t *table.Table) ([]Forecast, error) {
	t, _, err := r.inner().Bind(t)
	if err != nil {
		return nil, err
	}
	forecaster := r.core.Score.Forecaster
	if r.core.Policy.Blind {
		return nil, fmt.Errorf("this %s rule has no probabilities, since it is blind or from a trial, "+
			"and so learnt only where to act", r.core.Provenance.Learner)
	}
	if forecaster == nil {
		return nil, fmt.Errorf("this %s rule has no probabilities, since it learnt only where to act: %s",
			r.core.Provenance.Learner, rule.WhoForecasts)
	}
	payoffs, err := r.core.Payoffs.Evaluate(t)
	if err != nil {
		return nil, err
	}
	chances, err := rule.Policy{}.Cases(t, payoff.Facts{Payoffs: payoffs}, t.Len()).Forecast(context.Background(), forecaster)
	if err != nil {
		return nil, err
	}
	forecasts := make([]Forecast, len(chances))
	for i, p := range chances {
		forecasts[i] = Forecast{p, payoffs[i].Expected(0, p)}
	}
	return forecasts, nil
}
