package recursive

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/job"
)

// A Family is a set of distributions over classifiers, and a way to train one.
// The bound holds however well or badly it trains. It must learn of the rows
// only through its tasks: a family that holds anything fitted to the sample,
// such as the trees of a forest, voids the bound.
type Family interface {
	// Prior returns π_0, from the shape of the data alone.
	Prior(features, classes int, rng *rand.Rand) (Distribution, error)
	// Train returns the next distribution. It must not alter prior.
	Train(ctx context.Context, prior Distribution, task *Task) (Distribution, error)
}

// A pointTrainer is a [Family] that can also fit one deterministic rule, in the
// ordinary way. Only the baseline [InformedExcess] needs it.
type pointTrainer interface {
	// trainPoint returns a rule whose error rates are all 0 or 1. It starts
	// from prior, which is π_0, and its KL is never asked for.
	trainPoint(ctx context.Context, prior Distribution, task *Task) (Exact, error)
}

// A Distribution is a randomised classifier. It must be [Exact] or [Sampled],
// and must not change once it has been returned.
type Distribution interface {
	// KL returns the divergence from an earlier distribution of the family.
	KL(prior Distribution) (float64, error)
}

// An Exact distribution knows how likely it is to err.
type Exact interface {
	Distribution
	// ErrorRates returns, for each row, the probability that a classifier drawn
	// from the distribution gets it wrong, to within 5e-10.
	ErrorRates(ctx context.Context, rows *Sample) ([]float64, error)
}

// A Sampled distribution can only be tried out, which costs a little of the bound.
type Sampled interface {
	Distribution
	// DrawErrors draws a fresh, independent classifier for each row, with rng as
	// its only source of randomness, and reports which of them err.
	DrawErrors(ctx context.Context, rows *Sample, rng *rand.Rand) ([]bool, error)
}

// A Task is one step's training. It holds nothing that the step may not see.
type Task struct {
	Rows *Sample // The rows to train on.
	// Reference is what the excess loss is measured against, with the weight
	// Gamma. It is nil where there is no excess loss, as at the first step.
	Reference Distribution
	Gamma     float64
	Rand      *rand.Rand  // The step's own random stream.
	Options   job.Options // Takes the step's progress, from 0 to 1.

	certified int       // How many rows the step's bound counts. Often more than it trains on.
	delta     float64   // The share of δ for each rate.
	klWeight  float64   // See LearnBuilder.Attenuate.
	old       []float64 // The reference's error rates on Rows.
	knots     knots
}

var (
	errNoTask     = errors.New("recursive: the task is empty: a family is trained through Learn")
	errNotTrained = errors.New("recursive: the distribution is empty: take one from the Posterior of a Step")
)

func (t *Task) empty() bool { return t == nil || t.certified == 0 || t.Rows.Len() == 0 }

// radius returns the ε that the step's bound will use at the given divergence,
// after any attenuation, and its derivative in kl.
func (t *Task) radius(kl float64) (eps, byKL float64, err error) {
	if t.empty() {
		return 0, 0, errNoTask
	}
	eps, err = bound.Radius(t.klWeight*kl, t.certified, t.delta)
	return eps, t.klWeight / float64(t.certified), err
}

// Objective returns the step's own term of the bound, as a share of the largest
// loss, for a distribution that errs on each of the task's rows at the given
// rates and lies at divergence kl from its prior. It also returns the derivative
// in kl, and stores those in the rates in byRate. To minimise it is to train on
// the bound. A smooth stand-in for the rates will do.
func (t *Task) Objective(rates []float64, kl float64, byRate []float64) (value, byKL float64, err error) {
	eps, epsByKL, err := t.radius(kl)
	if err != nil {
		return 0, 0, err
	}
	if n := t.Rows.Len(); len(rates) != n || len(byRate) != n || t.old != nil && len(t.old) != n {
		return 0, 0, fmt.Errorf("recursive: Objective: %d rates and %d derivatives: "+
			"want one of each for the task's %d rows", len(rates), len(byRate), n)
	}
	var l limits
	// term adds weight·invert(p, ε) to the objective, and returns its slope in p.
	term := func(weight, p float64, invert func(p, eps float64) (float64, error)) float64 {
		if weight == 0 {
			return 0
		}
		q := l.keep(invert(p, eps))
		byP, byEps, err := bound.InvertKLSlopes(p, q)
		value += float64(weight * l.keep(q, err))
		byKL += float64(weight * byEps * epsByKL)
		return weight * byP / float64(len(rates))
	}
	clear(byRate)
	for j, s := range t.knots.measure(t.Rows, rates, t.old) {
		width := t.knots.width(j) / t.Rows.maxLoss
		byLoss := term(width*(1-t.Gamma), s.Loss, bound.InvertKLUpper)
		byWorse := term(width*t.Gamma, s.Worse, bound.InvertKLUpper)
		byBetter := term(-width*t.Gamma, s.Better, bound.InvertKLLower)
		for i := range byRate {
			slope := byLoss
			if t.old != nil {
				slope += float64(byWorse*(1-t.old[i])) - float64(byBetter*t.old[i])
			}
			byRate[i] += float64(slope * t.knots.share(j, t.Rows.weights[i]))
		}
	}
	return value, byKL, l.err
}
