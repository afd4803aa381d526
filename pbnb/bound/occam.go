package bound

import (
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// Hoeffding returns r + B·√(ln(1/δ)/(2n)), for one rule that was fixed before
// the sample was drawn. KL must be 0.
func Hoeffding(e Evidence, delta float64) (float64, error) {
	if err := e.check("Hoeffding", delta, e.checkFixed()); err != nil {
		return 0, err
	}
	return e.pinsker(e.occamRadius(delta)), nil
}

// KLBound returns B·kl⁺(r/B, ln(1/δ)/n), Chernoff's bound for one rule that was
// fixed before the sample was drawn. KL must be 0. It is never above
// [Hoeffding], and far below it when the risk is small.
func KLBound(e Evidence, delta float64) (float64, error) {
	if err := e.check("KLBound", delta, e.checkFixed()); err != nil {
		return 0, err
	}
	return e.upperAt(e.occamRadius(delta)), nil
}

// FiniteClass applies an inequality for one fixed rule at δ/M. By the union
// bound the result holds for all of M rules at once, and so for the one that
// looks best. The M rules must be fixed before the sample is drawn.
func FiniteClass(e Evidence, inequality Inequality, rules int, delta float64) (float64, error) {
	if rules < 1 {
		return 0, fmt.Errorf("bound.FiniteClass: there are %d rules: want at least one", rules)
	}
	if err := named("FiniteClass", checkDelta(delta), checkInequalities(inequality)); err != nil {
		return 0, err
	}
	return inequality(e, delta/float64(rules))
}

// OccamKL returns B·kl⁺(r/B, ε_h) with ε_h = ln(1/(π(h)·δ))/n, for one rule h of
// a countable class. Give ln(1/π(h)) as KL: it is the divergence of a ρ that is
// sure of h, and unlike π(h) it does not underflow. The bound holds for all h
// at once, if the weights π sum to at most 1 and were fixed beforehand. It does
// not hold for the KL of a ρ that is spread out: that needs [PACBayesKL].
func OccamKL(e Evidence, delta float64) (float64, error) {
	if err := e.check("OccamKL", delta); err != nil {
		return 0, err
	}
	return e.upperAt(e.occamRadius(delta)), nil
}

// OccamHoeffding returns r + B·√(ε_h/2), under the conditions of [OccamKL].
func OccamHoeffding(e Evidence, delta float64) (float64, error) {
	if err := e.check("OccamHoeffding", delta); err != nil {
		return 0, err
	}
	return e.pinsker(e.occamRadius(delta)), nil
}

// OccamFastRate returns B·(p + √(2pε_h) + 2ε_h) with p = r/B, under the
// conditions of [OccamKL]. At zero risk it shrinks as 1/n.
func OccamFastRate(e Evidence, delta float64) (float64, error) {
	if err := e.check("OccamFastRate", delta); err != nil {
		return 0, err
	}
	return e.refinedPinsker(e.occamRadius(delta)), nil
}

func (e Evidence) occamRadius(delta float64) float64 {
	return (e.KL - arith.Log(delta)) / float64(e.N)
}

func (e Evidence) checkFixed() error {
	if e.KL != 0 {
		return fmt.Errorf("KL is %g, but this bound is for a rule fixed beforehand: "+
			"use OccamKL or PACBayesKL for one that was learned", e.KL)
	}
	return nil
}
