package trainers

import (
	"context"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/optimise"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// ML fits a logit by maximum likelihood, with one of the ridge penalties if
// there are any.
type ML struct {
	Degree    int
	Penalties []float64
}

// Train implements [learn.Trainer].
func (b ML) Train(ctx context.Context, p learn.Problem, o job.Options) (r learn.Result, err error) {
	o.Report("fitting", 0)
	rows := sampling.All(p.Len())
	encoder, err := problem.Encode(p, rows, encode.Options{})
	if err != nil {
		return r, err
	}
	class, err := problem.Polynomial(p, encoder, b.Degree, rule.LogitOffset)
	if err != nil {
		return r, err
	}
	class.Name += ", logistic"
	s, err := sampleOf(p, encoder, class, rows)
	if err != nil {
		return r, err
	}
	// From here on a row's stake is its weight in the likelihood.
	_, s.Stakes = problem.Labels(p, rows)
	penalty, err := b.choosePenalty(ctx, &r, p, s, o.Part(0, 0.95))
	if err != nil {
		return r, err
	}
	fitted, err := ridgeLogit(ctx, s, penalty)
	if err != nil {
		return r, err
	}
	if fitted.Separated {
		r.Warnings = []string{"The logit classifies every fitted row correctly, so the likelihood has no maximum and " +
			"the coefficients are arbitrary. Add a Ridge, and check that no predictor gives the outcome away."}
	}
	model := singleModel(encoder, class, fitted.Coef)
	model.Forecasts = true
	r.Voter = model
	linear := describe(&r, encoder, class, fitted.Coef, nil)
	linear.Terms, linear.Robust = logitTerms(encoder, class.Basis, p, s, fitted, penalty)
	return r, nil
}

func (b ML) choosePenalty(
	ctx context.Context, r *learn.Result, p learn.Problem, s problem.Sample, o job.Options,
) (float64, error) {
	if len(b.Penalties) == 0 {
		return 0, nil
	}
	r.Note("ridge", setting.Arguments(b.Penalties))
	if len(b.Penalties) == 1 {
		return b.Penalties[0], nil
	}
	losses, err := crossValidate(ctx, p, s, len(b.Penalties), o,
		func(ctx context.Context, _, c int, train, test problem.Sample) (loss float64, err error) {
			fitted, err := ridgeLogit(ctx, train, b.Penalties[c])
			for i := 0; err == nil && i < test.Len(); i++ {
				loss += float64(test.Stakes[i] * arith.LogLoss(arith.Dot(test.Row(i), fitted.Coef), test.Positive[i]))
			}
			return loss, err
		})
	if err != nil {
		return 0, err
	}
	return b.Penalties[problem.Choose(r, "ridge", "cross-validated log loss", b.Penalties, losses)], nil
}

// ridgeLogit fits a logit whose first coefficient, the constant, is free.
func ridgeLogit(ctx context.Context, s problem.Sample, penalty float64) (optimise.Logit, error) {
	precision := slices.Repeat([]float64{penalty}, s.Width)
	precision[0] = 0
	return optimise.FitLogit(ctx, s.Features, s.Width, s.Positive, s.Stakes, precision)
}
