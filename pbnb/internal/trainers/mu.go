package trainers

import (
	"context"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/parallel"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// discrepancyDraws is the number of sign draws behind MU-SMD's penalty.
const discrepancyDraws = 10

// MU seeks the rule of one degree that earns most. Penalised, it chooses among
// the degrees up to that one.
type MU struct {
	Degree    int
	Penalised bool
}

// Train implements [learn.Trainer].
func (b MU) Train(ctx context.Context, p learn.Problem, o job.Options) (r learn.Result, err error) {
	rows, degrees, draws := sampling.All(p.Len()), []int{b.Degree}, 0
	if b.Penalised && b.Degree > 1 {
		degrees, draws = sampling.All(b.Degree + 1)[1:], discrepancyDraws
	}
	encoder, err := problem.Encode(p, rows, encode.Options{})
	classes := make([]problem.Class, len(degrees))
	for i := 0; i < len(degrees) && err == nil; i++ {
		classes[i], err = problem.Polynomial(p, encoder, degrees[i], rule.CutoffOffset)
	}
	if err != nil {
		return r, err
	}
	thetas := make([][]float64, len(classes))
	values, scores := make([]float64, len(classes)), make([]float64, len(classes))
	for i, c := range classes {
		s, err := sampleOf(p, encoder, c, rows)
		if err != nil {
			return r, err
		}
		part := o.Part(float64(i)/float64(len(classes)), float64(i+1)/float64(len(classes)))
		if thetas[i], scores[i], err = search(ctx, p, s, draws, part); err != nil {
			return r, err
		}
		values[i] = float64(degrees[i])
	}
	best := 0
	if draws > 0 {
		best = problem.Choose(&r, "degree", "regret plus simulated maximal discrepancy", values, scores)
	}
	r.Voter = singleModel(encoder, classes[best], thetas[best])
	describe(&r, encoder, classes[best], thetas[best], nil)
	return r, nil
}

// search returns a class's best rule, and its regret per row plus the mean of
// that many draws of the discrepancy. Every class meets the same draws.
func search(
	ctx context.Context, p learn.Problem, s problem.Sample, draws int, o job.Options,
) (theta []float64, score float64, err error) {
	rng := p.Rand("annealing")
	seeds, penalties := make([]uint64, draws+1), make([]float64, draws)
	for i := range seeds {
		seeds[i] = rng.Uint64()
	}
	// Neighbouring rows are paired, and in a sorted table those are alike.
	shuffled := s.Select(rng.Perm(s.Len()))
	err = parallel.Reporting(ctx, len(seeds), "annealing", o, func(ctx context.Context, i int) (err error) {
		if i == 0 {
			theta, err = anneal(ctx, s, seeds[i])
		} else {
			penalties[i-1], err = discrepancy(ctx, shuffled, seeds[i])
		}
		return err
	})
	if err != nil || draws == 0 {
		return theta, 0, err
	}
	return theta, s.Regret(theta)/float64(s.Len()) + arith.Mean(penalties, nil), nil
}
