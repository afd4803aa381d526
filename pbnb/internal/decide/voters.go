package decide

import (
	"context"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// Foreign shows a user's voter the predictors, and no other column.
type Foreign struct {
	Reads *encode.Encoder
	learn.Voter
}

// Vote asks the user's voter.
func (v Foreign) Vote(ctx context.Context, cases learn.Cases) (shares []float64, err error) {
	if cases.Predictors, err = v.Reads.Read(cases.Predictors); err != nil {
		return nil, err
	}
	return v.Voter.Vote(ctx, cases)
}

// Forecaster returns the source of the rule's probabilities, if it has one.
func (r *Rule) Forecaster() learn.Voter {
	foreign, _ := r.Voter.(Foreign)
	switch own, ok := foreign.Voter.(learn.Forecaster); {
	case ok:
		return Foreign{foreign.Reads, voterFunc(own.Probabilities)}
	case r.HasForecasts():
		return rule.Prepared{Encoder: &r.Encoder, Voter: r.Form.Forecaster}
	}
	return nil
}

type voterFunc func(context.Context, learn.Cases) ([]float64, error)

func (f voterFunc) Vote(ctx context.Context, cases learn.Cases) ([]float64, error) {
	return f(ctx, cases)
}
