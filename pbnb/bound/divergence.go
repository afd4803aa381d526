package bound

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// weightTolerance is how far rounding may take a sum of weights from 1.
const weightTolerance = 1e-9

// KLDiscrete returns KL(ρ‖π) = Σ ρ_i ln(ρ_i/π_i). The weights ρ must sum to 1
// and the prior's to at most 1, so rules that ρ ignores may be left out. It is
// +Inf if ρ weighs a rule that the prior excludes.
func KLDiscrete(weights, prior []float64) (float64, error) {
	err := named("KLDiscrete",
		sameLength(weights, prior), checkWeights("weights", weights, 1), checkWeights("prior", prior, 0))
	if err != nil {
		return 0, err
	}
	var kl float64
	for i, w := range weights {
		if w > 0 {
			kl += float64(w * (arith.Log(w) - arith.Log(prior[i])))
		}
	}
	return above(max(kl, 0), 0), nil
}

// KLNormal returns the divergence of N(mean, diag(sd²)) from the prior
// N(priorMean, diag(priorSD²)),
//
//	Σ_i ln(σ0_i/σ_i) + (σ_i² + (μ_i − μ0_i)²)/(2σ0_i²) − 1/2.
//
// At unit variances this is ‖μ − μ0‖²/2. Seldin's slides omit the half.
func KLNormal(mean, sd, priorMean, priorSD []float64) (float64, error) {
	return klProduct("KLNormal", mean, sd, priorMean, priorSD, func(shift, ratio float64) float64 {
		return float64((float64(shift*shift)+float64((ratio-1)*(ratio+1)))/2) - arith.Log(ratio)
	})
}

// KLLaplace returns the divergence between two products of Laplace
// distributions, with densities exp(−|x − mean|/scale)/(2·scale),
//
//	Σ_i ln(b0_i/b_i) + ( d_i + b_i·exp(−d_i/b_i) )/b0_i − 1,    d_i = |μ_i − μ0_i|.
//
// At unit scales it is below the ‖μ − μ0‖₁ of Seldin's slides.
func KLLaplace(mean, scale, priorMean, priorScale []float64) (float64, error) {
	return klProduct("KLLaplace", mean, scale, priorMean, priorScale, func(shift, ratio float64) float64 {
		return shift + float64(ratio*arith.Expm1(-shift/ratio)) + (ratio - 1) - arith.Log(ratio)
	})
}

// klProduct adds up a divergence over independent coordinates. Each term gets
// the distance between the means and the spread, in units of the prior's spread.
func klProduct(
	call string, mean, spread, priorMean, priorSpread []float64, term func(shift, ratio float64) float64,
) (float64, error) {
	if err := named(call, sameLength(mean, spread, priorMean, priorSpread)); err != nil {
		return 0, err
	}
	var kl float64
	for i := range mean {
		if err := errors.Join(finite("the mean", mean[i]), finite("the prior's mean", priorMean[i]),
			positive("the spread", spread[i]), positive("the prior's spread", priorSpread[i])); err != nil {
			return 0, fmt.Errorf("bound.%s: coordinate %d: %w", call, i, err)
		}
		kl += term(math.Abs(mean[i]-priorMean[i])/priorSpread[i], spread[i]/priorSpread[i])
	}
	return settled(kl), nil
}

// KLNormalFull returns the divergence of N(mean, cov) from the prior
// N(priorMean, priorCov) in q dimensions (Lemma 13 of Pellatt and Sun),
//
//	½ [ (μ−μ0)ᵀΣ0⁻¹(μ−μ0) + tr(Σ0⁻¹Σ) − q + ln(det Σ0 / det Σ) ].
//
// Both covariances must be symmetric and positive definite.
func KLNormalFull(mean []float64, cov [][]float64, priorMean []float64, priorCov [][]float64) (float64, error) {
	if err := named("KLNormalFull", sameLength(mean, priorMean)); err != nil {
		return 0, err
	}
	q := len(mean)
	root, err := choleskyRoot("cov", cov, q)
	priorRoot, priorErr := choleskyRoot("priorCov", priorCov, q)
	err = named("KLNormalFull", err, priorErr, allFinite("mean", mean), allFinite("priorMean", priorMean))
	if err != nil {
		return 0, err
	}
	// With Σ = LLᵀ, the first two terms are the squared norm of L0⁻¹[L | μ−μ0].
	stacked := mat.NewDense(q, q+1, nil)
	stacked.Copy(root)
	var logDetRatio float64
	for i := range q {
		stacked.Set(i, q, mean[i]-priorMean[i])
		logDetRatio += arith.Log(priorRoot.At(i, i)) - arith.Log(root.At(i, i))
	}
	var whitened mat.Dense
	if err := priorRoot.SolveTo(&whitened, false, stacked); err != nil {
		return 0, fmt.Errorf("bound.KLNormalFull: priorCov is too near singular: add a little to its diagonal: %w", err)
	}
	norm := whitened.Norm(2)
	return settled(float64((above(norm*norm, 0)-float64(q))/2) + logDetRatio), nil
}

// choleskyRoot returns the lower triangular L with LLᵀ = cov.
func choleskyRoot(name string, cov [][]float64, q int) (*mat.TriDense, error) {
	if len(cov) != q {
		return nil, fmt.Errorf("%s has %d rows: want %d, one for each mean", name, len(cov), q)
	}
	symmetric := mat.NewSymDense(q, nil)
	for i, row := range cov {
		if len(row) != q {
			return nil, fmt.Errorf("%s[%d] has %d entries: want %d", name, i, len(row), q)
		}
		for j, v := range row[:i+1] {
			if !(math.Abs(v-cov[j][i]) <= 1e-9*math.Sqrt(math.Abs(row[i]*cov[j][j]))) {
				return nil, fmt.Errorf("%s[%d][%d] is %g and its mirror image %g: want a finite, symmetric matrix",
					name, i, j, v, cov[j][i])
			}
			symmetric.SetSym(i, j, v)
		}
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(symmetric) {
		return nil, fmt.Errorf("%s is not positive definite: want a covariance with no direction of zero variance",
			name)
	}
	var root mat.TriDense
	cholesky.LTo(&root)
	return &root, nil
}

// KLParticles returns what stands for KL when ρ is a cloud of weighted particles,
//
//	K̂ = −Σ W_i·A_i − ln Ẑ,    or 0 if that is negative.
//
// The sampler aimed at π·exp(−A), where A is any function of the parameters and
// the data, usually λ times the risk. energies holds the A_i, the weights sum
// to 1, and logZ is its estimate of ln ∫ exp(−A) dπ.
//
// If Ẑ·Σ W_i·g(θ_i) is unbiased for ∫ g·exp(−A) dπ, every PAC-Bayes bound here
// but [Theorem8c] holds for the particles themselves, with K̂ for KL, however
// badly the sampler mixed. The chance δ then covers the sampler's draws too.
// Sequential Monte Carlo is unbiased if it starts from fresh prior draws, with
// its ladder and moves fixed before the run. So tune in a pilot run, and add
// ln G to K̂ if you pick among G rungs or runs afterwards.
func KLParticles(weights, energies []float64, logZ float64) (float64, error) {
	if err := named("KLParticles", sameLength(weights, energies), checkWeights("weights", weights, 1),
		allFinite("energies", energies), finite("logZ", logZ)); err != nil {
		return 0, err
	}
	var energy, total float64
	for i, w := range weights {
		energy += float64(w * energies[i])
		total += w
	}
	return max(0, above(-logZ, -energy/total)), nil
}

// settled rounds a divergence up. Only an overflow makes one NaN.
func settled(kl float64) float64 {
	if math.IsNaN(kl) {
		return math.Inf(1)
	}
	return above(max(kl, 0), 0)
}

func sameLength(first []float64, others ...[]float64) error {
	if len(first) == 0 {
		return errors.New("the first slice is empty: want at least one entry")
	}
	for _, other := range others {
		if len(other) != len(first) {
			return fmt.Errorf("the slices have lengths %d and %d: want them all alike", len(first), len(other))
		}
	}
	return nil
}

func allFinite(name string, values []float64) error {
	for i, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return finite(fmt.Sprintf("%s[%d]", name, i), v)
		}
	}
	return nil
}

// checkWeights wants weights whose sum is from least to 1.
func checkWeights(name string, weights []float64, least float64) error {
	var sum float64
	for i, w := range weights {
		if !(w >= 0) {
			return nonNegative(fmt.Sprintf("%s[%d]", name, i), w)
		}
		sum += w
	}
	if sum < least-weightTolerance || sum > 1+weightTolerance {
		return fmt.Errorf("the sum of %s is %.12g: divide each by it", name, sum)
	}
	return nil
}
