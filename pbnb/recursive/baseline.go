package recursive

import (
	"context"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/job"
)

// A Baseline is an older way to get a PAC-Bayes certificate.
type Baseline string

// The baselines of the paper.
const (
	// Uninformed trains from π_0 on all the rows, and certifies on all of them.
	Uninformed Baseline = "uninformed"
	// Informed trains a prior on half the rows, then trains and certifies on
	// the other half.
	Informed Baseline = "informed"
	// InformedExcess also fits a deterministic rule to the first half, and
	// bounds the excess over it and its own loss separately (after Mhammedi,
	// Grünwald and Guedj). The family must be [Linear] or [Network].
	InformedExcess Baseline = "informed + excess"
)

// A BaselineResult reports one baseline. Its bound holds by itself, at the
// confidence of the run.
type BaselineResult struct {
	Baseline  Baseline     `json:"baseline"`
	Posterior Distribution `json:"-"`
	Statistics
	Bound float64  `json:"bound"`
	Train float64  `json:"train"`          // The loss on all the rows of the sample.
	Test  *float64 `json:"test,omitempty"` // The loss on the test rows, if any.
}

// RunBaseline runs one baseline in place of the recursion. It takes no notice
// of the steps or of γ. Its halves are those of a run with two steps.
func (b LearnBuilder) RunBaseline(
	ctx context.Context, baseline Baseline, options ...job.Options,
) (BaselineResult, error) {
	result, err := b.runBaseline(ctx, baseline, stage(job.Merge(options...), string(baseline)+" baseline"))
	if err != nil {
		return BaselineResult{}, fmt.Errorf("recursive: baseline %q: %w", baseline, err)
	}
	return result, nil
}

func (b LearnBuilder) runBaseline(
	ctx context.Context, baseline Baseline, o job.Options,
) (result BaselineResult, err error) {
	switch baseline {
	case Uninformed:
		b = b.Steps(1)
	case Informed, InformedExcess:
		b = b.Steps(2)
	default:
		return result, fmt.Errorf("want one of %q, %q and %q", Uninformed, Informed, InformedExcess)
	}
	if err := b.Err(); err != nil {
		return result, err
	}
	r, err := b.start(ctx)
	if err != nil {
		return result, err
	}
	n := r.rows.Len()
	half := r.cuts[b.steps-1] // The uninformed prior has no rows.
	task := r.task(1, half, n, n-half, 1)
	done := 0.0

	var reference rowRates
	if baseline == InformedExcess {
		done = 1.0 / 3
		task = r.task(1, half, n, n-half, 4)
		if task.Reference, reference, err = r.trainPoint(ctx, half, o.Part(0, done)); err != nil {
			return result, err
		}
		task.Gamma = 1
		task.old = reference.part(half, n)
	}
	prior := r.prior
	if half > 0 {
		first := r.task(0, 0, half, half, 1)
		first.Options = o.Part(done, (1+done)/2)
		done = (1 + done) / 2
		informed, err := r.train(ctx, 0, prior, first)
		if err != nil {
			return result, err
		}
		prior = informed.Distribution
	}
	task.Options = o.Part(done, 1)
	posterior, err := r.train(ctx, 1, prior, task)
	if err != nil {
		return result, err
	}

	segments := posterior.one.statistics(r.knots, r.rows, half, reference, posterior.kl)
	result = BaselineResult{
		Baseline: baseline, Posterior: posterior.Distribution, Statistics: r.knots.join(segments),
		Train: r.rows.loss(posterior.one.rates), Test: posterior.test,
	}
	if baseline == InformedExcess {
		result.Bound, err = excessBound(segments, reference.statistics(r.knots, r.rows, half, rowRates{}, 0),
			r.knots, r.risk)
		return result, err
	}
	steps, err := recurse([][]Statistics{segments}, r.knots, 0, r.risk)
	result.Bound = steps[0].Bound
	return result, err
}

// trainPoint fits the reference rule to the first rows, and scores it on all.
func (r *run) trainPoint(ctx context.Context, rows int, o job.Options) (Distribution, rowRates, error) {
	trainer, ok := r.family.(pointTrainer)
	if !ok {
		return nil, rowRates{}, fmt.Errorf("the family %T cannot fit a deterministic rule: "+
			"use Linear or Network, or another baseline", r.family)
	}
	task := r.task(2, 0, rows, rows, 1)
	task.Options = o
	point, err := trainer.trainPoint(ctx, r.prior, task)
	if err != nil {
		return nil, rowRates{}, err
	}
	rates, _, err := errorRates(ctx, point, r.rows, 0, nil)
	return point, rates, err
}
