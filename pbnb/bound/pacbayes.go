package bound

import (
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// PACBayesKL returns the upper limit B·kl⁺(r/B, ε) on the true risk, where ε
// is the [Radius] (Seeger; Maurer). It holds for every ρ at once, so ρ may be
// chosen from the sample in any way.
func PACBayesKL(e Evidence, delta float64) (float64, error) {
	if err := e.check("PACBayesKL", delta); err != nil {
		return 0, err
	}
	return e.upperAt(radius(e.KL, e.N, delta)), nil
}

// PACBayesKLInterval adds the lower limit B·kl⁻(r/B, ε) to [PACBayesKL]. One
// event gives both ends, so the second costs nothing.
func PACBayesKLInterval(e Evidence, delta float64) (Interval, error) {
	if err := e.check("PACBayesKLInterval", delta); err != nil {
		return Interval{}, err
	}
	return e.intervalAt(radius(e.KL, e.N, delta)), nil
}

// McAllester returns r + B·√(ε/2), which relaxes [PACBayesKL] by Pinsker's
// inequality. It holds for every ρ at once.
func McAllester(e Evidence, delta float64) (float64, error) {
	if err := e.check("McAllester", delta); err != nil {
		return 0, err
	}
	return e.pinsker(radius(e.KL, e.N, delta)), nil
}

// RefinedPinsker returns B·(p + √(2pε) + 2ε) with p = r/B, a relaxation of
// [PACBayesKL] that shrinks as 1/n when the risk is small. It holds for every ρ
// at once. Seldin's slides print the 2ε under the root.
func RefinedPinsker(e Evidence, delta float64) (float64, error) {
	if err := e.check("RefinedPinsker", delta); err != nil {
		return 0, err
	}
	return e.refinedPinsker(radius(e.KL, e.N, delta)), nil
}

// Quadratic returns B·(√(p + ε/2) + √(ε/2))² with p = r/B, which is
// [PACBayesLambda] at [BestLambda]. It holds for every ρ at once.
func Quadratic(e Evidence, delta float64) (float64, error) {
	if err := e.check("Quadratic", delta); err != nil {
		return 0, err
	}
	half := float64(radius(e.KL, e.N, delta) / 2)
	root := math.Sqrt(e.rate()+half) + math.Sqrt(half)
	return above(e.MaxLoss*root*root, 0), nil
}

// PACBayesLambda returns r/(1−λ/2) + B·ε/(λ(1−λ/2)), a relaxation of
// [PACBayesKL] (Thiemann, Igel, Wintenberger and Seldin). It holds for every ρ
// and every λ in (0, 2) at once, and for a given λ it is least at
// ρ ∝ π·exp(−λ·n·r/B).
func PACBayesLambda(e Evidence, lambda, delta float64) (float64, error) {
	if err := e.check("PACBayesLambda", delta, strictlyWithin("lambda", lambda, 0, 2)); err != nil {
		return 0, err
	}
	return above((e.Risk+e.MaxLoss*radius(e.KL, e.N, delta)/lambda)/(1-float64(lambda/2)), 0), nil
}

// BestLambda returns 2/(√(2p/ε + 1) + 1) with p = r/B, the λ at which
// [PACBayesLambda] is least.
func BestLambda(e Evidence, delta float64) (float64, error) {
	if err := e.check("BestLambda", delta); err != nil {
		return 0, err
	}
	return 2 / (math.Sqrt(2*e.rate()/radius(e.KL, e.N, delta)+1) + 1), nil
}

// PACBayesHoeffding returns r + B·(λ/8 + (KL + ln(1/δ))/(nλ)). It holds for
// every ρ at once, but λ > 0 must be fixed before the sample is seen. It is
// [Theorem7a] with λ counted per row and per unit of B.
func PACBayesHoeffding(e Evidence, lambda, delta float64) (float64, error) {
	if err := e.check("PACBayesHoeffding", delta, positive("lambda", lambda)); err != nil {
		return 0, err
	}
	return above(e.Risk, e.hoeffdingMargin(lambda*float64(e.N), -arith.Log(delta))), nil
}

func (e Evidence) pinsker(eps float64) float64 {
	return above(e.Risk, e.MaxLoss*math.Sqrt(eps/2))
}

func (e Evidence) refinedPinsker(eps float64) float64 {
	return above(e.Risk, e.MaxLoss*(math.Sqrt(2*e.rate()*eps)+2*eps))
}

// upperAt returns the largest risk within eps of the empirical one in kl.
func (e Evidence) upperAt(eps float64) float64 {
	return min(e.MaxLoss, above(e.MaxLoss*klUpper(e.rate(), eps), 0))
}

// intervalAt returns all the risks within eps of the empirical one in kl.
func (e Evidence) intervalAt(eps float64) Interval {
	return Interval{Lower: below(e.MaxLoss*klLower(e.rate(), eps), 0), Upper: e.upperAt(eps)}
}
