package bound

import (
	"fmt"
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// Theorem9b returns Pellatt and Sun's bound for a λ chosen from the sample,
//
//	r + α·H(L),    L = ln(1/δ) + 2 ln( ln(α²λB) / ln α ),
//
// with H as in [Theorem7a]. It is a union of Theorem 7 over the grid
// λB = 1, α, α², …, and holds for every ρ and every λ with λB > 1 at once. The
// spacing α > 1 must be fixed beforehand; 1.1 to 2 are usual.
//
// The paper starts the grid at λ = 1, which makes the result depend on the unit
// of money. For unbounded losses √(8·SubGaussian) stands for B throughout.
func Theorem9b(e Evidence, lambda, alpha, delta float64) (float64, error) {
	if err := e.checkTails("Theorem9b", delta, checkAlpha(alpha), e.checkHeat(lambda)); err != nil {
		return 0, err
	}
	return above(e.Risk, e.gridMargin(lambda*e.scale(), alpha, -arith.Log(delta))), nil
}

// Theorem9bLower returns r − α·H(L), under the conditions of [Theorem9b].
func Theorem9bLower(e Evidence, lambda, alpha, delta float64) (float64, error) {
	if err := e.checkTails("Theorem9bLower", delta, checkAlpha(alpha), e.checkHeat(lambda)); err != nil {
		return 0, err
	}
	return below(e.Risk, e.gridMargin(lambda*e.scale(), alpha, -arith.Log(delta))), nil
}

// Theorem9d returns, at no further cost, the smaller of [Theorem9b] and
//
//	B · (1 − exp(−(λr + KL + L)/n)) / (1 − exp(−λB/(αn))).
func Theorem9d(e Evidence, lambda, alpha, delta float64) (float64, error) {
	if err := e.check("Theorem9d", delta, checkAlpha(alpha), e.checkHeat(lambda)); err != nil {
		return 0, err
	}
	return e.gridUpper(lambda*e.MaxLoss, alpha, -arith.Log(delta)), nil
}

// Theorem9a returns the least [Theorem9b] over λ.
func Theorem9a(e Evidence, alpha, delta float64) (float64, error) {
	if err := e.checkTails("Theorem9a", delta, checkAlpha(alpha)); err != nil {
		return 0, err
	}
	return above(e.Risk, e.leastOverHeat(e.gridMargin, alpha, -arith.Log(delta))), nil
}

// Theorem9aLower returns the greatest [Theorem9bLower] over λ.
func Theorem9aLower(e Evidence, alpha, delta float64) (float64, error) {
	if err := e.checkTails("Theorem9aLower", delta, checkAlpha(alpha)); err != nil {
		return 0, err
	}
	return below(e.Risk, e.leastOverHeat(e.gridMargin, alpha, -arith.Log(delta))), nil
}

// Theorem9c returns the least [Theorem9d] over λ.
func Theorem9c(e Evidence, alpha, delta float64) (float64, error) {
	if err := e.check("Theorem9c", delta, checkAlpha(alpha)); err != nil {
		return 0, err
	}
	return e.leastOverHeat(e.gridUpper, alpha, -arith.Log(delta)), nil
}

// Theorem9Interval returns [Theorem9aLower] and [Theorem9c], each at δ/2. For
// unbounded losses the upper end is [Theorem9a].
func Theorem9Interval(e Evidence, alpha, delta float64) (Interval, error) {
	if err := e.checkTails("Theorem9Interval", delta, checkAlpha(alpha)); err != nil {
		return Interval{}, err
	}
	logTerm := math.Ln2 - arith.Log(delta)
	return Interval{
		Lower: below(e.Risk, e.leastOverHeat(e.gridMargin, alpha, logTerm)),
		Upper: e.leastOverHeat(e.gridUpper, alpha, logTerm),
	}, nil
}

// gridPrice is what the union over the grid adds to ln(1/δ).
func gridPrice(heat, alpha float64) float64 {
	return 2 * arith.Log(2+arith.Log(heat)/arith.Log(alpha))
}

func (e Evidence) gridMargin(heat, alpha, logTerm float64) float64 {
	return alpha * e.hoeffdingMargin(heat, logTerm+gridPrice(heat, alpha))
}

func (e Evidence) gridUpper(heat, alpha, logTerm float64) float64 {
	return e.temperedUpper(heat, alpha, logTerm+gridPrice(heat, alpha))
}

// leastOverHeat minimises a limit over λB ≥ 1. Every λ gives a valid bound, so
// an inexact search costs only tightness. The smaller of two bounds can have
// two dips, hence a scan that zooms in rather than a descent.
func (e Evidence) leastOverHeat(limit func(heat, alpha, logTerm float64) float64, alpha, logTerm float64) float64 {
	// H is least near √(8n(KL+L)), and Catoni's form is flat beyond 40αn.
	n := float64(e.N)
	low, high := 0.0, arith.Log(40*alpha)+arith.Log(n)+float64(arith.Log1p((e.KL+logTerm)/n)/2)
	least, at := math.Inf(1), 0.0
	for points := 128.0; high-low > 1e-6; points = 8 {
		step := float64((high - low) / points)
		for i := 0.0; i <= points; i++ {
			if value := limit(arith.Exp(low+float64(i*step)), alpha, logTerm); value < least {
				least, at = value, low+float64(i*step)
			}
		}
		low, high = max(0, at-step), at+step
		if math.IsInf(step, 1) {
			break
		}
	}
	return least
}

func checkAlpha(alpha float64) error {
	if !(alpha > 1) || math.IsInf(alpha, 1) {
		return fmt.Errorf("alpha is %g: want a finite grid spacing above 1, such as 1.2", alpha)
	}
	return nil
}

func (e Evidence) checkHeat(lambda float64) error {
	if heat := lambda * e.scale(); !(heat > 1) || math.IsInf(heat, 1) {
		return fmt.Errorf("lambda is %g: want a finite λ above 1/B = %g", lambda, 1/e.scale())
	}
	return nil
}
