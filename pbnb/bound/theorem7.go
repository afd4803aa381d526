package bound

import (
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// Theorem7a returns Pellatt and Sun's r + H(ln(1/δ)), where
//
//	H(L) = ( λ²B²/(8n) + KL + L ) / λ.
//
// For unbounded losses, [Evidence].SubGaussian replaces B²/8. The bound holds
// for every ρ at once; at the Gibbs posterior it is Theorem 8(a).
//
// λ multiplies the risk in the loss's own units, and must be fixed before the
// sample is seen. Cross-validating it, or dividing it by the sample's mean
// stake, breaks that: use [Theorem9c] or [Theorem11a] then.
func Theorem7a(e Evidence, lambda, delta float64) (float64, error) {
	if err := e.checkTails("Theorem7a", delta, positive("lambda", lambda)); err != nil {
		return 0, err
	}
	return above(e.Risk, e.hoeffdingMargin(lambda*e.scale(), -arith.Log(delta))), nil
}

// Theorem7aLower returns r − H(ln(1/δ)), under the conditions of [Theorem7a].
// Each of the two holds by itself; for both, use [Theorem8Interval].
func Theorem7aLower(e Evidence, lambda, delta float64) (float64, error) {
	if err := e.checkTails("Theorem7aLower", delta, positive("lambda", lambda)); err != nil {
		return 0, err
	}
	return below(e.Risk, e.hoeffdingMargin(lambda*e.scale(), -arith.Log(delta))), nil
}

// Theorem7b returns Catoni's bound, under the conditions of [Theorem7a]:
//
//	B · (1 − exp(−(λr + KL + ln(1/δ))/n)) / (1 − exp(−λB/n)).
func Theorem7b(e Evidence, lambda, delta float64) (float64, error) {
	if err := e.check("Theorem7b", delta, positive("lambda", lambda)); err != nil {
		return 0, err
	}
	return e.catoni(lambda*e.MaxLoss, 1, -arith.Log(delta)), nil
}

// Theorem7c returns the smaller of [Theorem7a] and [Theorem7b]. One event gives
// both, so the choice costs nothing. At the Gibbs posterior it is Theorem 8(d).
func Theorem7c(e Evidence, lambda, delta float64) (float64, error) {
	if err := e.check("Theorem7c", delta, positive("lambda", lambda)); err != nil {
		return 0, err
	}
	return e.temperedUpper(lambda*e.MaxLoss, 1, -arith.Log(delta)), nil
}

// Theorem8Interval returns the confidence interval that follows Theorem 8(b):
// [Theorem7aLower] and [Theorem7c], each at δ/2, under their conditions. For
// unbounded losses the upper end is [Theorem7a].
func Theorem8Interval(e Evidence, lambda, delta float64) (Interval, error) {
	if err := e.checkTails("Theorem8Interval", delta, positive("lambda", lambda)); err != nil {
		return Interval{}, err
	}
	heat := lambda * e.scale()
	logTerm := math.Ln2 - arith.Log(delta)
	return Interval{
		Lower: below(e.Risk, e.hoeffdingMargin(heat, logTerm)),
		Upper: e.temperedUpper(heat, 1, logTerm),
	}, nil
}

// Theorem8c returns the oracle inequality R + 2·H(ln(2/δ)): the true risk of
// the exact Gibbs posterior at λ is at most this, for any rival ρ. Here e
// describes the rival, and its Risk is the true risk R. The best rival is
// ρ ∝ π·exp(−λR/2). Since no sample reveals R, this is for simulations and
// theory, and is never a certificate.
func Theorem8c(e Evidence, lambda, delta float64) (float64, error) {
	if err := e.checkTails("Theorem8c", delta, positive("lambda", lambda)); err != nil {
		return 0, err
	}
	return above(e.Risk, 2*float64(e.hoeffdingMargin(lambda*e.scale(), math.Ln2-arith.Log(delta)))), nil
}

// scale returns B, or for unbounded losses the B that gives the same H. The
// helpers below take heat = λ·scale, which has no units.
func (e Evidence) scale() float64 {
	if e.SubGaussian > 0 {
		return math.Sqrt(8) * math.Sqrt(e.SubGaussian)
	}
	return e.MaxLoss
}

// hoeffdingMargin returns H(logTerm).
func (e Evidence) hoeffdingMargin(heat, logTerm float64) float64 {
	return e.scale() * (heat/(8*float64(e.N)) + (e.KL+logTerm)/heat)
}

// catoni returns the bound of Theorem 9(d), which at α = 1 is Theorem 7(b).
func (e Evidence) catoni(heat, alpha, logTerm float64) float64 {
	// With no risk, an overflow in λB would give ∞·0.
	heat = min(heat, math.MaxFloat64)
	n := float64(e.N)
	return above(e.MaxLoss*(arith.Expm1(-(float64(heat*e.rate())+e.KL+logTerm)/n)/arith.Expm1(-heat/(alpha*n))), 0)
}

// temperedUpper returns the smaller of r + α·H and, where it applies, catoni.
func (e Evidence) temperedUpper(heat, alpha, logTerm float64) float64 {
	upper := above(e.Risk, alpha*e.hoeffdingMargin(heat, logTerm))
	if e.SubGaussian > 0 {
		return upper
	}
	return min(upper, e.catoni(heat, alpha, logTerm))
}
