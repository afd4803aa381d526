package certify

import (
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// halvings is the number of constant bets that are tried. The j-th is half the one
// before, and has the share 1/((j+1)(j+2)) of δ.
const halvings = 16

func eachBet(floor float64, visit func(bet, share float64)) {
	for j := range halvings {
		visit(math.Ldexp(0.9/floor, -j), 1/float64((j+1)*(j+2)))
	}
}

func logWealth(gains []float64, bet, level float64) (sum float64) {
	for _, gain := range gains {
		sum += arith.Log1p(bet * (gain - level))
	}
	return sum
}

// runningLimits returns, after each period, a lower limit on the mean so far of μ_t, which is
// what the t-th gain was expected to be given those before it. The gains may drift and
// depend on each other, and none may be below −floor.
//
// For a constant bet λ, Π(1 + λ·g_t)/(1 + λ·μ_t) is a martingale. So by Ville's
// inequality the limits hold all together, with probability 1 − δ, however often one
// looks. A product does not depend on the order within a period.
func runningLimits(periods [][]float64, floor, delta float64) []float64 {
	limits := make([]float64, len(periods))
	for k := range limits {
		limits[k] = -floor
	}
	eachBet(floor, func(bet, share float64) {
		sum, n := 0.0, 0
		for k, gains := range periods {
			sum, n = sum+logWealth(gains, bet, 0), n+len(gains)
			limits[k] = max(limits[k], wealthLimit(sum, 0, n, bet, delta*share))
		}
	})
	return limits
}

// limitAtOneLook is the last limit of [runningLimits], for a number of gains that was fixed beforehand.
// It is tighter, since it makes one bet, from a guess at their variance.
func limitAtOneLook(gains []float64, floor, variance, delta float64) float64 {
	bet := min(math.Sqrt(-2*arith.Log(delta)/(float64(len(gains))*variance)), 0.9/floor)
	return max(wealthLimit(logWealth(gains, bet, 0), 0, len(gains), bet, delta), -floor)
}

// evidenceOfFall returns, after each period, the evidence that the gain has fallen below a level.
// No gain may exceed the ceiling, which must lie above the level. If every μ_t is at
// the level or above, the evidence ever reaches 1/δ with probability at most δ.
//
// A gambler who bets on the fall joins at the start of each period k, with the wealth
// 1/(k(k+1)). So a fall is noticed even after a long good run.
func evidenceOfFall(periods [][]float64, level, ceiling float64) []float64 {
	evidence := make([]float64, len(periods))
	eachBet(ceiling-level, func(bet, share float64) {
		wealth := 0.0
		for k, gains := range periods {
			wealth += 1 / (float64(k+1) * float64(k+2))
			wealth = min(wealth*arith.Exp(logWealth(gains, -bet, level)), 1e100)
			evidence[k] += float64(share * wealth)
		}
	})
	return evidence
}
