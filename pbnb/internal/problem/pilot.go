package problem

import (
	"context"
	"slices"
	"sync"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/optimise"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// maxPilotTerms limits a pilot's logit, whose time is cubic in its size.
const maxPilotTerms = 300

// Pilot returns the task with all that a plain logit must settle before training: less
// noisy rewards, and the policy's guard. Like a prior, it reads the preparation rows
// alone. Most tasks need neither, and then it fits nothing.
func Pilot(ctx context.Context, t Task) (Task, error) {
	terms := sync.OnceValues(t.pilotTerms)
	rewards, err := t.Rewards.Refined(t.Plan.Fitted, func(target []float64, usable func(int) bool) ([]float64, error) {
		p, err := terms()
		if err != nil {
			return nil, err
		}
		return p.regress(ctx, target, usable)
	})
	if err != nil {
		return t, err
	}
	t.Rewards = rewards
	t.Policy.Guard, err = t.guard(ctx)
	return t, err
}

// pilot holds the terms of a plain logit on a task's preparation rows.
type pilot struct {
	Task
	cases   rule.Cases // The fitted rows.
	encoder *encode.Encoder
	basis   encode.Basis
}

func (t Task) pilotTerms() (p pilot, err error) {
	p.Task = t
	if p.cases, err = t.Cases(t.Plan.Fitted); err != nil {
		return p, err
	}
	predictors := p.cases.Predictors
	if p.encoder, err = encode.Learn(predictors, predictors.Names(), t.Plan.Preparation,
		encode.Options{Clip: Clip}); err != nil {
		return p, err
	}
	p.basis = encode.Linear(sampling.All(min(p.encoder.Width(), maxPilotTerms)))
	return p, nil
}

// regress is a [payoff.Regression]. A row counts in part as a 1, and in part as a 0.
func (p pilot) regress(ctx context.Context, target []float64, usable func(row int) bool) ([]float64, error) {
	view, err := rule.NewView(p.encoder, learn.Cases{Predictors: p.Predictors})
	if err != nil {
		return nil, err
	}
	var (
		rows    []int
		y       []bool
		weights []float64
	)
	q := len(p.basis)
	for _, i := range Thin(sampling.Pick(p.Plan.Fitted, p.Plan.Preparation), LogitCells/q) {
		if usable(i) {
			rows = append(rows, i, i)
			y = append(y, true, false)
			weights = append(weights, target[i], 1-target[i])
		}
	}
	fit := optimise.BayesLogit{Mean: make([]float64, q)}
	if rows != nil {
		if fit, err = optimise.FitBayesLogit(ctx, view.Matrix(p.basis, rows), q, y, weights, PlainRidge(q)); err != nil {
			return nil, err
		}
	}
	predictions := make([]float64, 0, len(target))
	for batch := range slices.Chunk(sampling.All(len(target)), rule.BatchRows) {
		for phi := range slices.Chunk(view.Matrix(p.basis, batch), q) {
			predictions = append(predictions, formula.Logistic(arith.Dot(phi, fit.Mean)))
		}
	}
	return predictions, nil
}

// decide returns what a logit of the outcome does on the preparation rows.
func (p pilot) decide(ctx context.Context) (payoff.Acts, error) {
	view, err := rule.NewView(p.encoder, p.cases.Cases)
	if err != nil {
		return nil, err
	}
	q := len(p.basis)
	rows := Thin(p.Plan.Preparation, LogitCells/q)
	y, weights := labels(sampling.Pick(p.rows(p.cases), rows), p.Policy.Blind)
	fit, err := optimise.FitBayesLogit(ctx, view.Matrix(p.basis, rows), q, y, weights, PlainRidge(q))
	if err != nil {
		return nil, err
	}
	class := rule.Class{Basis: p.basis, Offset: rule.LogitOffset}
	logit := &rule.Model{Encoder: *p.encoder, Form: rule.Form{Cloud: rule.Single(class, fit.Mean)}}
	votes, err := p.Policy.Poll(ctx, logit, p.cases)
	return votes.Choices.Rows(p.Plan.Preparation), err
}
