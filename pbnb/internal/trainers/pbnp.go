package trainers

import (
	"context"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/gibbs"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
)

const (
	// cubicColumns is the most columns of numbers that PBNP expands by default.
	cubicColumns = 4
	// maxFullTerms limits a full covariance, whose cost grows as its square.
	maxFullTerms = 300
)

// PBNP fits a normal posterior over linear rules, at the best of the λ.
type PBNP struct {
	Degree, Stumps, Starts setting.Optional[int]
	Prior                  setting.Optional[gibbs.Group]
	Shape                  Shape
	ShapeName              string
	Lambdas                []float64
}

// Train implements [learn.Trainer].
func (b PBNP) Train(ctx context.Context, p learn.Problem, o job.Options) (r learn.Result, err error) {
	prior, err := b.prior(ctx, p, o.Part(0, 0.1))
	if err != nil {
		return r, err
	}
	if q := len(prior.Basis); b.Shape == Full && q > maxFullTerms {
		return r, fmt.Errorf("FullCovariance: the class %q has %d coefficients, and the limit is %d: "+
			"use DiagonalCovariance, or fewer predictors", prior.Name, q, maxFullTerms)
	}
	s, err := problem.SampleOf(prior.View, p, prior.Class, sampling.All(p.Len()))
	if err != nil {
		return r, err
	}
	if b.Prior.Set {
		r.Note("prior", b.Prior.Value)
		s = whiten(s, prior.Mean, prior.Factor)
	}
	r.Note("covariance", b.ShapeName)
	r.Note("lambda", setting.Arguments(b.Lambdas))
	if b.Starts.Set {
		r.Note("starts", b.Starts.Value)
	}
	chosen := 0
	if len(b.Lambdas) > 1 {
		regrets, err := crossValidate(ctx, p, s, len(b.Lambdas), o.Part(0.1, 0.95),
			func(ctx context.Context, fold, l int, train, test problem.Sample) (float64, error) {
				posterior, err := b.optimise(ctx, p, train, b.Lambdas[l], fmt.Sprint("fold ", fold))
				if err != nil {
					return 0, err
				}
				return test.Regret(posterior.Mean), nil
			})
		if err != nil {
			return r, err
		}
		chosen = problem.Choose(&r, "λ", "cross-validated regret", b.Lambdas, regrets)
	}
	o.Report("optimising", 0.95)
	posterior, err := b.optimise(ctx, p, s, b.Lambdas[chosen], "all rows")
	if err != nil {
		return r, err
	}
	kl := posterior.KL()
	if b.Prior.Set {
		posterior = posterior.Restore(prior.Mean, prior.Factor)
	}
	informed := b.Prior.Value.Informed
	model, sd := normalModel(prior.Encoder, prior.Class, posterior.Mean, posterior.Factor, b.Shape == Full || informed)
	model.Forecasts = informed
	r.Voter = model
	describe(&r, prior.Encoder, prior.Class, posterior.Mean, sd)
	r.Note("KL divergence", kl)
	r.Evidence = &learn.Evidence{KL: kl}
	r.Warnings = append(prior.Warnings, r.Warnings...)
	problem.ReportScreening(&r, model, prior.Findings...)
	return r, nil
}

// prior builds the class from the preparation rows alone. Unless a prior is stated it
// has no mean or factor, and stands for N(0, I).
func (b PBNP) prior(ctx context.Context, p learn.Problem, o job.Options) (n gibbs.Gaussian, err error) {
	if b.Prior.Set {
		return b.Prior.Value.Gaussian(ctx, p, o)
	}
	preparation, _ := p.Preparation()
	if n.Encoder, err = problem.Encode(p, preparation, encode.Options{}); err != nil {
		return n, err
	}
	switch {
	case b.Stumps.Set:
		n.Class, err = problem.Stumps(p, n.Encoder.All(), preparation, b.Stumps.Value, rule.CutoffOffset)
	case len(n.Encoder.Of(encode.Value)) <= cubicColumns:
		n.Class, err = problem.Polynomial(p, n.Encoder, b.Degree.Or(3), rule.CutoffOffset)
	default:
		n.Class, err = problem.Polynomial(p, n.Encoder, b.Degree.Or(1), rule.CutoffOffset)
	}
	if err == nil {
		n.View, err = rule.NewView(n.Encoder, p.Cases())
	}
	return n, err
}

func (b PBNP) optimise(ctx context.Context, p learn.Problem, s problem.Sample, lambda float64, part string) (gaussian, error) {
	return fitGaussian(ctx, s, b.Shape, lambda, b.Starts.Or(defaultStarts(lambda, s.Len())),
		p.Rand(fmt.Sprint(part, " at ", lambda)))
}
