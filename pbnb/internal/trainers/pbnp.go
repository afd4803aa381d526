package trainers

import (
	"context"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/form"
	"github.com/pbnb/pbnb/pbnb/internal/gaussian"
	"github.com/pbnb/pbnb/pbnb/internal/linear"
	"github.com/pbnb/pbnb/pbnb/internal/model"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/split"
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
	Shape                  gaussian.Shape
	ShapeName              string
	Lambdas                []float64
}

// Train implements [learn.Trainer].
func (b PBNP) Train(ctx context.Context, p learn.Problem, o job.Options) (r learn.Result, err error) {
	preparation, _ := p.Preparation()
	encoder, err := model.Encode(p, preparation, encode.Options{})
	if err != nil {
		return r, err
	}
	class, err := b.class(p, encoder, preparation)
	if err != nil {
		return r, err
	}
	s, err := sampleOf(p, encoder, class, split.All(p.Len()))
	if err != nil {
		return r, err
	}
	r.Note("covariance", b.ShapeName)
	r.Note("lambda", setting.Arguments(b.Lambdas))
	if b.Starts.Set {
		r.Note("starts", b.Starts.Value)
	}
	chosen := 0
	if len(b.Lambdas) > 1 {
		regrets, err := crossValidate(ctx, p, s, len(b.Lambdas), o.Part(0, 0.95), func(ctx context.Context, fold, l int, train, test linear.Sample) (float64, error) {
			posterior, err := b.optimise(ctx, p, train, b.Lambdas[l], fmt.Sprint("fold ", fold))
			if err != nil {
				return 0, err
			}
			return test.Regret(posterior.Mean), nil
		})
		if err != nil {
			return r, err
		}
		chosen = model.Choose(&r, "λ", "cross-validated regret", b.Lambdas, regrets)
	}
	o.Report("optimising", 0.95)
	posterior, err := b.optimise(ctx, p, s, b.Lambdas[chosen], "all rows")
	if err != nil {
		return r, err
	}
	adoptNormal(&r, encoder, class, posterior.Mean, posterior.Factor, b.Shape == gaussian.Full)
	r.Note("KL divergence", posterior.KL())
	r.Evidence = &learn.Evidence{KL: max(posterior.KL(), 0)} // Rounding may leave it below 0.
	return r, nil
}

// class builds the features from the preparation rows alone.
func (b PBNP) class(p learn.Problem, e *encode.Encoder, preparation []int) (c model.Class, err error) {
	switch {
	case b.Stumps.Set:
		c, err = model.Stumps(p, e.All(), preparation, b.Stumps.Value, form.Cutoff)
	case len(e.Of(encode.Value)) <= cubicColumns:
		c, err = model.Polynomial(p, e, b.Degree.Or(3), form.Cutoff)
	default:
		c, err = model.Polynomial(p, e, b.Degree.Or(1), form.Cutoff)
	}
	if q := len(c.Basis); err == nil && b.Shape == gaussian.Full && q > maxFullTerms {
		err = fmt.Errorf("FullCovariance: the class %q has %d coefficients, and the limit is %d: use DiagonalCovariance, or fewer predictors", c.Name, q, maxFullTerms)
	}
	return c, err
}

func (b PBNP) optimise(ctx context.Context, p learn.Problem, s linear.Sample, lambda float64, part string) (gaussian.Posterior, error) {
	return gaussian.Fit(ctx, s, b.Shape, lambda, b.Starts.Or(gaussian.Starts(lambda, s.Len())), p.Rand(fmt.Sprint(part, " at ", lambda)))
}
