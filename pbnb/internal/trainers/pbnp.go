package trainers

import (
	"context"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/form"
	"github.com/pbnb/pbnb/pbnb/internal/gaussian"
	"github.com/pbnb/pbnb/pbnb/internal/gibbs"
	"github.com/pbnb/pbnb/pbnb/internal/linear"
	"github.com/pbnb/pbnb/pbnb/internal/model"
	"github.com/pbnb/pbnb/pbnb/internal/screen"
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
	Prior                  setting.Optional[gibbs.Group]
	Shape                  gaussian.Shape
	ShapeName              string
	Lambdas                []float64
}

// Train implements [learn.Trainer].
func (b PBNP) Train(ctx context.Context, p learn.Problem, o job.Options) (r learn.Result, err error) {
	prior, err := b.prior(ctx, p, o.Part(0, 0.1))
	if err != nil {
		return r, err
	}
	if q := len(prior.Basis); b.Shape == gaussian.Full && q > maxFullTerms {
		return r, fmt.Errorf("FullCovariance: the class %q has %d coefficients, and the limit is %d: use DiagonalCovariance, or fewer predictors", prior.Name, q, maxFullTerms)
	}
	s, err := prior.View.Sample(p, prior.Class, split.All(p.Len()))
	if err != nil {
		return r, err
	}
	if b.Prior.Set {
		r.Note("prior", b.Prior.Value)
		s = gaussian.Whiten(s, prior.Mean, prior.Factor)
	}
	r.Note("covariance", b.ShapeName)
	r.Note("lambda", setting.Arguments(b.Lambdas))
	if b.Starts.Set {
		r.Note("starts", b.Starts.Value)
	}
	chosen := 0
	if len(b.Lambdas) > 1 {
		regrets, err := crossValidate(ctx, p, s, len(b.Lambdas), o.Part(0.1, 0.95), func(ctx context.Context, fold, l int, train, test linear.Sample) (float64, error) {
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
	kl := posterior.KL()
	if b.Prior.Set {
		posterior = posterior.Restore(prior.Mean, prior.Factor)
	}
	adoptNormal(&r, prior.Encoder, prior.Class, posterior.Mean, posterior.Factor, b.Shape == gaussian.Full || b.Prior.Value.Informed)
	r.Voter.(*model.Model).Forecasts = b.Prior.Value.Informed
	r.Note("KL divergence", kl)
	r.Evidence, r.Warnings = &learn.Evidence{KL: kl}, append(prior.Warnings, r.Warnings...)
	screen.Report(&r, prior.Findings...)
	return r, nil
}

// prior builds the class from the preparation rows alone. Unless a prior is stated it
// has no mean or factor, and stands for N(0, I).
func (b PBNP) prior(ctx context.Context, p learn.Problem, o job.Options) (n gibbs.Gaussian, err error) {
	if b.Prior.Set {
		return b.Prior.Value.Gaussian(ctx, p, o)
	}
	preparation, _ := p.Preparation()
	if n.Encoder, err = model.Encode(p, preparation, encode.Options{}); err != nil {
		return n, err
	}
	switch {
	case b.Stumps.Set:
		n.Class, err = model.Stumps(p, n.Encoder.All(), preparation, b.Stumps.Value, form.Cutoff)
	case len(n.Encoder.Of(encode.Value)) <= cubicColumns:
		n.Class, err = model.Polynomial(p, n.Encoder, b.Degree.Or(3), form.Cutoff)
	default:
		n.Class, err = model.Polynomial(p, n.Encoder, b.Degree.Or(1), form.Cutoff)
	}
	if err == nil {
		n.View, err = model.NewView(n.Encoder, p.Cases())
	}
	return n, err
}

func (b PBNP) optimise(ctx context.Context, p learn.Problem, s linear.Sample, lambda float64, part string) (gaussian.Posterior, error) {
	return gaussian.Fit(ctx, s, b.Shape, lambda, b.Starts.Or(gaussian.Starts(lambda, s.Len())), p.Rand(fmt.Sprint(part, " at ", lambda)))
}
