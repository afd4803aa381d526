package rule

import (
	"context"
	"sync"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// Score is what a rule has learnt to say of a case, before its policy decides.
type Score struct {
	Voter      learn.Voter
	Forecaster learn.Forecaster // Nil unless it has probabilities.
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
