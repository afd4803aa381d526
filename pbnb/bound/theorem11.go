package bound

import (
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// Theorem11a returns Pellatt and Sun's upper limit on the Gibbs risk,
//
//	B·kl⁺(r/B, e),    e = (KL + ln(ξ(n)/δ))/n.
//
// It is [PACBayesKL] with the exact constant [Xi], and so a little tighter. It
// has no λ and holds for every ρ at once, which makes it the bound to quote
// for a posterior that was tuned on the sample.
func Theorem11a(e Evidence, delta float64) (float64, error) {
	if err := e.check("Theorem11a", delta); err != nil {
		return 0, err
	}
	return e.upperAt(e.exactRadius(delta)), nil
}

// Theorem11aInterval adds the lower limit B·kl⁻(r/B, e) to [Theorem11a]. One
// event gives both ends, so the second costs nothing.
func Theorem11aInterval(e Evidence, delta float64) (Interval, error) {
	if err := e.check("Theorem11aInterval", delta); err != nil {
		return Interval{}, err
	}
	return e.intervalAt(e.exactRadius(delta)), nil
}

// Theorem11bInterval returns r ± B·√(e/2), which relaxes [Theorem11aInterval]
// by Pinsker's inequality and holds under the same conditions.
func Theorem11bInterval(e Evidence, delta float64) (Interval, error) {
	if err := e.check("Theorem11bInterval", delta); err != nil {
		return Interval{}, err
	}
	margin := e.MaxLoss * math.Sqrt(e.exactRadius(delta)/2)
	return Interval{Lower: below(e.Risk, margin), Upper: above(e.Risk, margin)}, nil
}

func (e Evidence) exactRadius(delta float64) float64 {
	return (e.KL + arith.Log(xi(e.N)) - arith.Log(delta)) / float64(e.N)
}
