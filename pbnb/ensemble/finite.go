package ensemble

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// A FiniteSetBuilder describes the Gibbs posterior over a finite set of rules.
// Start from [FiniteSet].
type FiniteSetBuilder struct {
	loss       Loss
	prior      []float64
	confidence float64
}

// FiniteSet describes the distribution over a finite set of rules that
// minimises the PAC-Bayes-λ bound on the given loss (Thiemann, Igel,
// Wintenberger and Seldin, "A Strongly Quasiconvex PAC-Bayesian Bound").
func FiniteSet(loss Loss) FiniteSetBuilder { return FiniteSetBuilder{loss: loss, confidence: 0.95} }

// Prior sets each rule's prior weight. They must sum to 1, and be chosen
// without the rows. The default is equal weights.
func (b FiniteSetBuilder) Prior(weights ...float64) FiniteSetBuilder {
	b.prior = append([]float64{}, weights...)
	return b
}

// Confidence sets 1−δ. The default is 0.95.
func (b FiniteSetBuilder) Confidence(level float64) FiniteSetBuilder {
	b.confidence = level
	return b
}

// Err returns every problem with the settings.
func (b FiniteSetBuilder) Err() error {
	errs := []error{b.loss.check(), setting.Confidence(b.confidence)}
	if b.prior != nil {
		errs = append(errs, checkDistribution("Prior", b.prior))
	}
	return errors.Join(errs...)
}

// A Posterior is a distribution over a finite set of rules. Its certificate is
// for the randomised rule, which draws a rule afresh for each row. Under a
// convex loss, such as [Squared] or [Absolute], the weighted mean of the
// predictions does at least as well.
type Posterior struct {
	Weights []float64 // ρ, for each rule.
	Losses  []float64 // Each rule's mean loss on the rows.
	KL      float64   // KL(ρ‖π).
	// Steps traces the alternation, from the prior to the posterior.
	Steps []Step
	// Certificate is PAC-Bayes-kl, which is never above the last step's bound.
	Certificate bound.Certificate
}

// A Step holds the best λ for one ρ, and the PAC-Bayes-λ bound there.
type Step struct{ Lambda, Bound float64 }

// Certificates returns the posterior's certificate.
func (p *Posterior) Certificates() []bound.Certificate {
	if p == nil || p.Certificate.Upper == nil {
		return nil
	}
	return []bound.Certificate{p.Certificate}
}

// Fit weighs the rules, given predictions[i][r], rule i's prediction for row r.
// The rules must have been fixed without these rows.
func (b FiniteSetBuilder) Fit(predictions [][]float64, outcomes []float64) (*Posterior, error) {
	if err := b.Err(); err != nil {
		return nil, err
	}
	rates, err := b.loss.rates(predictions, outcomes)
	if err != nil {
		return nil, fmt.Errorf("Fit: %w", err)
	}
	logPrior := make([]float64, len(rates))
	if b.prior != nil && len(b.prior) != len(rates) {
		return nil, fmt.Errorf("Prior: %d weights for %d rules: want one for each", len(b.prior), len(rates))
	}
	for i, w := range b.prior {
		logPrior[i] = arith.Log(w)
	}
	n := len(outcomes)
	delta := 1 - b.confidence
	scale := b.loss.most
	logWeights, steps, err := alternate(rates, logPrior, n, delta)
	if err != nil {
		return nil, err
	}
	for i := range steps {
		steps[i].Bound *= scale
	}
	weights := normalise(logWeights)
	e, err := evidence(rates, weights, normalise(logPrior), n)
	if err != nil {
		return nil, err
	}
	upper, err := bound.PACBayesKL(e, delta)
	if err != nil {
		return nil, err
	}
	floats.Scale(scale, rates)
	return &Posterior{Weights: weights, Losses: rates, KL: e.KL, Steps: steps, Certificate: bound.Certificate{
		Of: bound.GibbsRegret, Method: "PAC-Bayes-kl", Rows: n, Confidence: b.confidence,
		Estimate: scale * e.Risk, Upper: new(scale * upper),
	}}, nil
}

func evidence(rates, weights, prior []float64, n int) (bound.Evidence, error) {
	kl, err := bound.KLDiscrete(weights, prior)
	return bound.Evidence{Risk: rate(arith.Dot(weights, rates)), KL: kl, N: n, MaxLoss: 1}, err
}

// alternate minimises PAC-Bayes-λ. Starting from the prior it takes in turn the
// best λ for ρ, and the best ρ for λ, which is ∝ π·exp(−λ·n·loss). Neither can
// raise the bound. Logarithms of weights go in and come out, up to a constant,
// since λ·n·loss easily exceeds the 745 at which exp underflows.
func alternate(rates, logPrior []float64, n int, delta float64) (logWeights []float64, steps []Step, err error) {
	const mostSteps, leastGain = 10000, 1e-9
	logWeights = slices.Clone(logPrior)
	prior := normalise(logWeights)
	for weights := prior; ; weights = normalise(logWeights) {
		e, err := evidence(rates, weights, prior, n)
		c := calculator{err: err}
		lambda := c.check(bound.BestLambda(e, delta))
		steps = append(steps, Step{lambda, c.check(bound.PACBayesLambda(e, lambda, delta))})
		last := len(steps) - 1
		if c.err != nil || last == mostSteps || last > 0 && steps[last-1].Bound-steps[last].Bound < leastGain {
			return logWeights, steps, c.err
		}
		arith.AddScaledTo(logWeights, logPrior, -lambda*float64(n), rates)
	}
}
