package optimise

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
)

// regression draws n rows of q standard normal features, and y = x·θ + noise of variance 1/weight.
func regression(n int, theta []float64, rng *rand.Rand) (x, y, weights []float64) {
	for range n {
		weight, mean := 0.5+rng.Float64(), 0.0
		for _, t := range theta {
			x = append(x, rng.NormFloat64())
			mean += t * x[len(x)-1]
		}
		y, weights = append(y, mean+rng.NormFloat64()/math.Sqrt(weight)), append(weights, weight)
	}
	return x, y, weights
}

// The evidence is the density of y under N(0, W⁻¹ + X·S²·X′), which gonum computes in the rows' own space.
func TestRidgeMatchesTheNormalModel(t *testing.T) {
	const n, q = 30, 3
	rng, prior := rand.New(rand.NewPCG(1, 2)), Ridge{SD: []float64{2, 0.5, 0.1}, Groups: make([]int, q)}
	x, y, weights := regression(n, []float64{1, -0.5, 0}, rng)
	early, late := NewSquares(q), NewSquares(q)
	early.Add(x[:10*q], y[:10], weights[:10])
	late.Add(x[10*q:], y[10:], weights[10:])
	first, errFirst := FitRidge(t.Context(), early, prior)
	fit, err := FitRidge(t.Context(), Together(early, late), prior)
	if err != nil || errFirst != nil {
		t.Fatal(err, errFirst)
	}

	noise, marginal := mat.NewSymDense(n, nil), mat.NewSymDense(n, nil)
	for i, w := range weights {
		noise.SetSym(i, i, 1/w)
	}
	var scaled mat.Dense
	scaled.Mul(mat.NewDense(n, q, x), mat.NewDiagDense(q, prior.SD))
	marginal.SymRankK(noise, 1, &scaled)
	with, _ := distmv.NewNormal(make([]float64, n), marginal, nil)
	without, _ := distmv.NewNormal(make([]float64, n), noise, nil)
	if want := with.LogProb(y) - without.LogProb(y); math.Abs(fit.LogEvidence-want) > 1e-9 {
		t.Errorf("the log evidence is %g, want %g", fit.LogEvidence, want)
	}
	var solved, mean mat.VecDense
	if err := solved.SolveVec(marginal, mat.NewVecDense(n, y)); err != nil {
		t.Fatal(err)
	}
	mean.MulVec(scaled.T(), &solved)
	for j, sd := range prior.SD {
		if want := sd * mean.AtVec(j); math.Abs(fit.Mean[j]-want) > 1e-9 {
			t.Errorf("coefficient %d is %g, want %g", j, fit.Mean[j], want)
		}
	}
	after, _ := distmv.NewNormal(fit.Mean, fit.Covariance, nil)
	before, _ := distmv.NewNormal(first.Mean, first.Covariance, nil)
	if want := (distmv.KullbackLeibler{}).DistNormal(after, before); math.Abs(fit.Divergence(first)-want) > 1e-9 {
		t.Errorf("the divergence is %g, want %g", fit.Divergence(first), want)
	}
}

func TestRidgeFindsEachGroupsDeviation(t *testing.T) {
	theta := slices.Concat(slices.Repeat([]float64{0.5, -0.5}, 10), make([]float64, 20))
	squares := NewSquares(len(theta))
	squares.Add(regression(2000, theta, rand.New(rand.NewPCG(3, 4))))
	groups := slices.Concat(slices.Repeat([]int{1}, 20), slices.Repeat([]int{2}, 20))
	fit, err := FitRidge(t.Context(), squares, Ridge{SD: slices.Repeat([]float64{0.1}, 40), Groups: groups})
	if sd := fit.Ridge.SD; err != nil || math.Abs(sd[0]-0.5) > 0.05 || sd[39] > 0.02 {
		t.Errorf("the deviations are %v, want 0.5 and about 0 (%v)", sd, err)
	}
}
