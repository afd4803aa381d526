// Package trainers holds pbnb's trainers, but for the Gibbs posterior. Each is
// plain data that its builder has checked, and implements [learn.Trainer].
package trainers

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/parallel"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/section"
)

// describe adds the section of a rule with one linear score, and returns it. sd may be nil.
func describe(r *learn.Result, e *encode.Encoder, c problem.Class, theta, sd []float64) *section.Linear {
	const z95 = 1.6448536269514722
	linear := &section.Linear{Class: c.Name}
	for j, name := range c.Basis.Names(e) {
		reach := 0.0
		if sd != nil {
			reach = z95 * sd[j]
		}
		linear.Coefficients = append(linear.Coefficients, section.Coefficient{
			Name: name, Trees: c.Basis.IsTrees(e, j), Lower: theta[j] - reach, Median: theta[j], Upper: theta[j] + reach,
		})
	}
	r.Sections = append(r.Sections, linear)
	r.Note("class", c.Name)
	return linear
}

// singleModel returns the model of one linear rule.
func singleModel(e *encode.Encoder, c problem.Class, theta []float64) *rule.Model {
	return &rule.Model{Encoder: *e, Form: rule.Form{Cloud: rule.Single(c.Class, theta)}}
}

// normalModel returns the vote of N(mean, LL′), for a lower triangular factor L, and each
// coefficient's standard deviation. Unless it is full, only its diagonal is stored.
func normalModel(e *encode.Encoder, c problem.Class, mean []float64, factor mat.Matrix, full bool) (*rule.Model, []float64) {
	g := &rule.Gaussian{Class: c.Class, Mean: mean}
	sd := make([]float64, len(mean))
	for column := range sd {
		g.Diagonal = append(g.Diagonal, factor.At(column, column))
		for row := column; row < len(sd); row++ {
			sd[row] = arith.Norm([]float64{sd[row], factor.At(row, column)})
			if row > column && full {
				g.Below = append(g.Below, factor.At(row, column))
			}
		}
	}
	return &rule.Model{Encoder: *e, Form: rule.Form{Gaussian: g}}, sd
}

// sampleOf returns rows as an optimiser sees them under one class.
func sampleOf(p learn.Problem, e *encode.Encoder, c problem.Class, rows []int) (problem.Sample, error) {
	view, err := rule.NewView(e, p.Cases())
	if err != nil {
		return problem.Sample{}, err
	}
	return problem.SampleOf(view, p, c, rows)
}

// crossValidate returns each candidate's loss per tested row. loss runs on every
// core.
func crossValidate(
	ctx context.Context, p learn.Problem, s problem.Sample, candidates int, o job.Options, loss func(ctx context.Context, fold, candidate int, train, test problem.Sample) (float64, error),
) ([]float64, error) {
	folds := p.Folds(problem.ValidationFolds)
	means, losses := make([]float64, candidates), make([]float64, candidates)
	for f, fold := range folds {
		train, test := s.Select(fold.Train), s.Select(fold.Test)
		part := o.Part(float64(f)/float64(len(folds)), float64(f+1)/float64(len(folds)))
		err := parallel.Reporting(ctx, candidates, "cross-validating", part, func(ctx context.Context, c int) (err error) {
			losses[c], err = loss(ctx, f, c, train, test)
			return err
		})
		if err != nil {
			return nil, err
		}
		arith.AddScaled(means, 1/problem.Tested(folds), losses)
	}
	return means, nil
}
