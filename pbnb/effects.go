package pbnb

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// ExpectedEffects is what a rule's model expects of one treatment, row by row. These are estimates,
// which are shrunk towards the average effect, and no certificate covers them.
type ExpectedEffects struct {
	Action string
	// Effects holds what the treatment adds to each row's reward, and Gains that less its cost.
	Effects, Gains []float64
}

// ExpectedEffects returns those of each treatment of a trial. It takes the tables that [Rule.Decide] takes.
// A rule has them if [Gibbs] made it, with the default prior and ladder. They are NaN for a row that lacks its history.
func (r *Rule) ExpectedEffects(t *table.Table) ([]ExpectedEffects, error) {
	x, err := r.expectation(t)
	if err != nil {
		return nil, err
	}
	var all []ExpectedEffects
	lacking := r.core.RowsWithoutHistory(t)
	for k, action := range r.core.Payoffs.Treatments() {
		for _, i := range lacking {
			x.Gains[k][i] = math.NaN()
		}
		floats.Add(x.Costs[k], x.Gains[k])
		all = append(all, ExpectedEffects{r.core.Payoffs.Names()[action], x.Costs[k], x.Gains[k]})
	}
	return all, nil
}

func (r *Rule) expectation(t *table.Table) (rule.Expectation, error) {
	cases, err := r.inner().Cases(t)
	switch {
	case err != nil:
		return rule.Expectation{}, err
	case !r.core.Payoffs.IsTrial():
		return rule.Expectation{}, errors.New("this rule is not from a trial, so it has no effects: " +
			"see Forecast for its probabilities, and Explain for what drives it")
	case r.core.Score.Expect == nil:
		return rule.Expectation{}, fmt.Errorf("this %s rule has no expected effects, since it learnt only where to treat: %s",
			r.core.Provenance.Learner, whoRegresses)
	}
	return r.core.Score.Expect(context.Background(), cases.Cases)
}

// whoRegresses is the advice for a learner that does not estimate effects.
const whoRegresses = "fit with Gibbs, and leave out its Prior, Ladder and any Lambda"

// AverageEffect is what a treatment adds to the reward on average, over the control and before its cost.
// It is a doubly robust estimate from all the rows of a trial, whatever the rule.
type AverageEffect struct {
	Action string
	Effect Estimate // Its [Estimate.Interval] gives the limits.
	Cost   float64  // The mean.
}

// String says it in a sentence.
func (a AverageEffect) String() string {
	said := fmt.Sprintf("On average, %q adds %s to the reward", a.Action, setting.Amount(a.Effect.Mean))
	if lower, upper := a.Effect.Interval(); !math.IsInf(upper, 0) {
		said += fmt.Sprintf(" (95%% interval %s to %s)", setting.Amount(lower), setting.Amount(upper))
	}
	return fmt.Sprintf("%s, and costs %s.", said, setting.Amount(a.Cost))
}

// averageEffects returns that of each treatment, or nil if the rewards are not those of a trial.
func (s *setup) averageEffects() (all []AverageEffect) {
	rewards := s.Rewards
	if s.record.Suspects != nil { // A guess from a column that was measured after the draw would hide part of the effect.
		rewards = rewards.Centred(s.Plan.Fitted)
	}
	for _, action := range rewards.Spec.Treatments() {
		test := tested{rewards: rewards, rows: sampling.All(rewards.Len())}
		effects := make([]float64, rewards.Len())
		for i := range effects {
			effects[i] = rewards.Effect(action, i)
		}
		all = append(all, AverageEffect{
			Action: rewards.Spec.Names()[action], Effect: test.estimate(effects),
			Cost: arith.Mean(rewards.Draws.Costs[action], rewards.Design.Weights),
		})
	}
	return all
}
