package rule

import (
	"context"
	"slices"
	"sync"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// Score is what a rule has learnt to say of a case, before its policy decides.
type Score struct {
	Voter      learn.Voter
	Forecaster learn.Forecaster // Nil unless it has probabilities.
	// Expect is nil unless it has the effects of a trial's treatments, of which there are so many.
	Expect     func(context.Context, learn.Cases) (Expectation, error)
	treatments int
}

// Foresees reports whether the score can weigh any number of actions against their prices.
func (s Score) Foresees() bool { return s.Forecaster != nil || s.Expect != nil }

// Foresee returns what [Policy.Choose] needs of such a score: the cases with their payoffs, and each one's
// chance of the first outcome. A treatment's payoff is its expected gain, whatever that chance.
func (s Score) Foresee(ctx context.Context, c Cases) (Cases, []float64, error) {
	if s.Expect == nil {
		chances, err := c.Forecast(ctx, s.Forecaster)
		return c, chances, err
	}
	x, err := s.Expect(ctx, c.Cases)
	if err != nil {
		return c, nil, err
	}
	c.Payoffs, c.actions = x.payoffs(), s.treatments+1
	return c, slices.Repeat([]float64{0.5}, c.Len()), nil
}

// WhoForecasts is the advice for a score that has no probabilities.
const WhoForecasts = "use ML, Forest, a learn.Forecaster, or Gibbs with the default prior or one whose every group is informed"

// Model is a score that is plain data, and so can be saved. Every built-in trainer returns
// one as its voter.
type Model struct {
	Encoder encode.Encoder `json:"encoder"`
	Form    Form           `json:"form"`
	// Forecasts is true if a likelihood shaped the form, so that it has probabilities.
	Forecasts bool `json:"forecasts,omitempty"`
}

// Vote implements [learn.Voter].
func (m *Model) Vote(ctx context.Context, cases learn.Cases) ([]float64, error) {
	return m.answers(m.Form.Voter).Vote(ctx, cases)
}

// score returns the model as a score, which prepares its form once, when it is first asked.
func (m *Model) score() Score {
	s := Score{Voter: m.answers(sync.OnceValue(m.Form.Voter))}
	if m.Forecasts {
		s.Forecaster = m.answers(sync.OnceValue(m.Form.Forecaster))
	}
	if len(m.Form.Effects) > 0 {
		s.Expect, s.treatments = m.Expect, len(m.Form.Effects)
	}
	return s
}

func (m *Model) answers(voter func() BatchVoter) answers {
	return func(ctx context.Context, cases learn.Cases) ([]float64, error) {
		view, err := NewView(&m.Encoder, cases)
		if err != nil {
			return nil, err
		}
		return view.Vote(ctx, sampling.All(cases.Len()), voter())
	}
}

// customScore returns the score of a user's voter, which is shown the predictors that an
// encoder reads, and no other column.
func customScore(reads *encode.Encoder, voter learn.Voter) Score {
	narrowed := func(ask answers) answers {
		return func(ctx context.Context, cases learn.Cases) (_ []float64, err error) {
			if cases.Predictors, err = reads.Read(cases.Predictors); err != nil {
				return nil, err
			}
			return ask(ctx, cases)
		}
	}
	s := Score{Voter: narrowed(voter.Vote)}
	if f, ok := voter.(learn.Forecaster); ok {
		s.Forecaster = narrowed(f.Probabilities)
	}
	return s
}

// answers is a function that serves as a voter or as a forecaster.
type answers func(context.Context, learn.Cases) ([]float64, error)

func (f answers) Vote(ctx context.Context, cases learn.Cases) ([]float64, error) {
	return f(ctx, cases)
}

func (f answers) Probabilities(ctx context.Context, cases learn.Cases) ([]float64, error) {
	return f(ctx, cases)
}
