package trainers

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
)

// This file finds the best normal posterior over linear rules.
//
// The prior on θ is N(0, I) and the rule is sign(φ·θ − offset). Under the
// posterior N(μ, LL′) both the Gibbs risk and the KL divergence have closed
// forms (Lemmas 13 and 14 of Pellatt and Sun), so that
//
//	λ·risk/ψ̄ + KL
//
// can be minimised directly, where ψ̄ is the mean stake. The majority vote of
// such a posterior is the single rule θ = μ.

// Shape says which covariances the posterior may have.
type Shape int

// The shapes, each of which contains the one before.
const (
	Identity Shape = iota // Equation (35).
	Diagonal              // Equation (34).
	Full
)

// gaussian is the normal distribution N(Mean, Factor·Factor′).
type gaussian struct {
	Mean   []float64
	Factor *mat.TriDense // Lower triangular, with a positive diagonal.
}

// KL returns the divergence from the prior N(0, I).
func (p gaussian) KL() float64 {
	sum := arith.Dot(p.Mean, p.Mean)
	for j := range p.Mean {
		for k := range j + 1 {
			sum += float64(p.Factor.At(j, k) * p.Factor.At(j, k))
		}
		sum -= 1 + 2*arith.Log(p.Factor.At(j, j))
	}
	return max(sum/2, 0)
}

// defaultStarts returns the number of random starting points that Pellatt and Sun
// use at λ for n rows.
func defaultStarts(lambda float64, n int) int {
	if lambda <= 10*float64(n) {
		return 15
	}
	return 100
}

// fitGaussian minimises λ·risk/ψ̄ + KL. The objective has many local minima, so the
// mean is sought from the given number of prior draws with the covariance held
// at I. The best of them is then improved over the covariances that shape
// allows. The only error is the context's.
func fitGaussian(
	ctx context.Context, s problem.Sample, shape Shape, lambda float64, starts int, rng *rand.Rand,
) (gaussian, error) {
	mean, err := searchMean(ctx, newMeanObjective(s, lambda), starts, rng)
	if err != nil {
		return gaussian{}, err
	}
	p := gaussian{Mean: mean, Factor: mat.NewTriDense(s.Width, mat.Lower, nil)}
	for j := range s.Width {
		p.Factor.SetTri(j, j, 1)
	}
	// Going through the diagonal makes each shape at least as good as the last.
	for next := Diagonal; next <= shape && err == nil; next++ {
		p, err = refine(ctx, newJointObjective(s, lambda, next == Full), p)
	}
	return p, err
}

// rowWeights returns each row's factor in the objective: λ·ψ/Σψ.
func rowWeights(s problem.Sample, lambda float64) []float64 {
	weights := make([]float64, s.Len())
	if total := arith.Sum(s.Stakes); total > 0 {
		for i, stake := range s.Stakes {
			weights[i] = lambda * (stake / total)
		}
	}
	return weights
}
