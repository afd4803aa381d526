package recursive

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/kernel"
	"github.com/pbnb/pbnb/pbnb/internal/optimise"
)

// A LinearBuilder is the family of [GaussianLinear] distributions.
type LinearBuilder struct{ iterations int }

// Linear returns the family of linear classifiers with Gaussian weights of unit
// variance, starting from a mean of zero. Its error rates are exact, for any
// number of classes. It adds no constant feature. Rescaling a row changes
// nothing, but the columns should be on like scales. A step takes up to 50
// iterations of L-BFGS.
func Linear() LinearBuilder { return LinearBuilder{iterations: 50} }

// Err returns an error unless the builder came from [Linear].
func (b LinearBuilder) Err() error {
	if b.iterations < 1 {
		return errors.New("the LinearBuilder is empty: start one with recursive.Linear()")
	}
	return nil
}

// Prior implements [Family].
func (b LinearBuilder) Prior(features, classes int, _ *rand.Rand) (Distribution, error) {
	if err := checkShape([]int{features, classes}); err != nil {
		return nil, err
	}
	return &GaussianLinear{features, classes, make([]float64, features*classes)}, nil
}

// Train implements [Family]. It minimises [Task.Objective] from the prior's
// mean, with 1 − softmax(1.28·scores) standing in for a row's error rate.
func (b LinearBuilder) Train(ctx context.Context, prior Distribution, task *Task) (Distribution, error) {
	return b.fit(ctx, prior, task, onTheBound(task))
}

func onTheBound(task *Task) softmaxLoss {
	return func(right []float64, kl float64, byLog []float64) (value, byKL float64, err error) {
		rates := make([]float64, len(right))
		for i, p := range right {
			rates[i] = 1 - p
		}
		value, byKL, err = task.Objective(rates, kl, byLog)
		for i, p := range right {
			byLog[i] *= -p
		}
		return value, byKL, err
	}
}

// trainPoint implements pointTrainer, by multinomial logistic regression with
// a light ridge.
func (b LinearBuilder) trainPoint(ctx context.Context, prior Distribution, task *Task) (Exact, error) {
	logistic := func(right []float64, kl float64, byLog []float64) (value, byKL float64, err error) {
		const ridge = 0.05
		total := max(arith.Sum(task.Rows.weights), math.SmallestNonzeroFloat32)
		for i, p := range right {
			byLog[i] = -task.Rows.weights[i] / total
			value += float64(byLog[i] * arith.Log(max(p, 1e-300)))
		}
		byKL = ridge / float64(len(right))
		return value + float64(byKL*kl), byKL, nil
	}
	g, err := b.fit(ctx, prior, task, logistic)
	if err != nil {
		return nil, err
	}
	return linearPoint{g}, nil
}

// A softmaxLoss scores the softmax probabilities of the right classes and the
// divergence. It stores its derivatives in the logarithms of those probabilities.
type softmaxLoss func(right []float64, kl float64, byLog []float64) (value, byKL float64, err error)

// With this slope the softmax is close to the probability of winning the race
// of lossOfRace.
const softmaxSlope = 1.28

func (b LinearBuilder) fit(
	ctx context.Context, prior Distribution, task *Task, loss softmaxLoss,
) (*GaussianLinear, error) {
	start, ok := prior.(*GaussianLinear)
	if !ok {
		return nil, fmt.Errorf("recursive: Linear cannot train from %T: want a distribution of its own", prior)
	}
	if task.empty() {
		return nil, errNoTask
	}
	if _, err := start.accept(task.Rows); err != nil {
		return nil, err
	}
	if err := task.Rows.checkClasses(start.classes); err != nil {
		return nil, err
	}
	p := newLinearProblem(start, task.Rows, loss)
	means, err := optimise.Minimise(ctx, func(means, gradient []float64) (float64, error) {
		return p.evaluate(ctx, means, gradient)
	}, start.means, b.iterations, task.Options)
	if err != nil {
		return nil, err
	}
	return &GaussianLinear{start.features, start.classes, means}, nil
}

// A linearProblem is a loss as a function of the means, with its workspace.
type linearProblem struct {
	prior        *GaussianLinear
	rows         *Sample
	loss         softmaxLoss
	scales       []float64 // softmaxSlope/‖x‖.
	right, byLog []float64
	means        kernel.Matrix[float32]
	scores       kernel.Matrix[float32]   // Then probabilities, then derivatives.
	partial      []kernel.Matrix[float32] // Each block's part of the gradient, class by class.
}

func newLinearProblem(prior *GaussianLinear, rows *Sample, loss softmaxLoss) *linearProblem {
	n := rows.Len()
	p := &linearProblem{
		prior: prior, rows: rows, loss: loss,
		scales: make([]float64, n), right: make([]float64, n), byLog: make([]float64, n),
		means:  kernel.NewMatrix[float32](prior.features, prior.classes),
		scores: kernel.NewMatrix[float32](n, prior.classes),
	}
	for range blocksOf(n) {
		p.partial = append(p.partial, kernel.NewMatrix[float32](prior.classes, prior.features))
	}
	for i := range n {
		var sum float64
		for _, v := range rows.x.Row(i) {
			sum += float64(float64(v) * float64(v))
		}
		if sum > 1e-50 { // A shorter row would overflow the gradient, and is left out of it.
			p.scales[i] = softmaxSlope / math.Sqrt(sum)
		}
	}
	return p
}

func (p *linearProblem) evaluate(ctx context.Context, means, gradient []float64) (float64, error) {
	classes := p.prior.classes
	for i, m := range means {
		p.means.Row(i / classes)[i%classes] = float32(m)
	}
	err := inBlocks(ctx, p.rows.Len(), func(_, from, to int) {
		scores := p.scores.Slice(from, to)
		scores.Clear()
		kernel.AddProduct(scores, p.rows.x.Slice(from, to), p.means)
		for i := from; i < to; i++ {
			p.right[i] = softmax(p.scores.Row(i), p.scales[i], p.rows.labels[i])
		}
	})
	if err != nil {
		return 0, err
	}

	floats.SubTo(gradient, means, p.prior.means)
	value, byKL, err := p.loss(p.right, arith.Dot(gradient, gradient)/2, p.byLog)
	if err != nil {
		return 0, err
	}
	floats.Scale(byKL, gradient)

	err = inBlocks(ctx, p.rows.Len(), func(block, from, to int) {
		for i := from; i < to; i++ {
			softmaxSlopes(p.scores.Row(i), p.rows.labels[i], p.byLog[i]*p.scales[i])
		}
		p.partial[block].Clear()
		kernel.AddTransposedProduct(p.partial[block], p.scores.Slice(from, to), p.rows.x.Slice(from, to))
	})
	for _, part := range p.partial {
		for c := range classes {
			for j, v := range part.Row(c) {
				gradient[j*classes+c] += float64(v)
			}
		}
	}
	return value, err
}

// softmax replaces the scores by softmax(scale·scores), and returns the entry at
// label in full precision.
func softmax(scores []float32, scale float64, label int) float64 {
	top := float64(slices.Max(scores))
	var sum, right float64
	for c, s := range scores {
		var e float64
		// Negligible entries become 0, since denormals are slow to multiply.
		if z := scale * (float64(s) - top); z > -20 || c == label {
			e = arith.Exp(z)
		}
		if c == label {
			right = e
		}
		scores[c] = float32(e)
		sum += e
	}
	for c := range scores {
		scores[c] *= float32(1 / sum)
	}
	return right / sum
}

// softmaxSlopes replaces the probabilities by factor times the derivatives of
// ln(probabilities[label]) in the softmax's arguments.
func softmaxSlopes(probabilities []float32, label int, factor float64) {
	if math.Abs(factor) < 1e-28 {
		factor = 0
	}
	probabilities[label]--
	for c := range probabilities {
		probabilities[c] *= float32(-factor)
	}
}
