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

// Under a horizon of h periods, a period's gains are known only h periods later. So μ_t is what the t-th gain
// was expected to be given the periods that are at least h earlier, and the steps before it in its own. No one
// gambler can bet on every period, but h can take turns, and each has a martingale W_r. The log-wealth of
// all the steps is Σ ln W_r, however many steps each period has. docs/proofs.md gives the proofs.

// costAtOneLook returns what Σ ln W_r exceeds with probability at most δ, at a period that was fixed beforehand.
// That is h·ln(1/δ), since the geometric mean of the W_r has an expectation of at most 1.
func costAtOneLook(horizon int, delta float64) float64 {
	return float64(float64(horizon) * -arith.Log(delta))
}

// costAtAllLooks returns what Σ ln W_r ever exceeds with probability at most δ. The gamblers share no
// filtration, so Ville's inequality serves each alone. Joining them costs ln h each by a union bound, or
// 1 by averaging their maxima.
func costAtAllLooks(horizon int, delta float64) float64 {
	h := float64(horizon)
	return costAtOneLook(horizon, delta) + float64(h*min(1, arith.Log(h)))
}

// runningLimits returns, after each period, a lower limit on the mean so far of μ_t. The gains may
// drift and depend on each other, and none may be below −floor.
//
// For a constant bet λ, each gambler's Π(1 + λ·g_t)/(1 + λ·μ_t) is a martingale. So by Ville's
// inequality the limits hold all together, with probability 1 − δ, however often one
// looks. A product does not depend on the order within a period.
func runningLimits(periods [][]float64, horizon int, floor, delta float64) []float64 {
	limits := make([]float64, len(periods))
	for k := range limits {
		limits[k] = -floor
	}
	eachBet(floor, func(bet, share float64) {
		sum, n, cost := 0.0, 0, costAtAllLooks(horizon, delta*share)
		for k, gains := range periods {
			sum, n = sum+logWealth(gains, bet, 0), n+len(gains)
			limits[k] = max(limits[k], limitAtCost(sum, cost, n, bet))
		}
	})
	return limits
}

// lastRunningLimit is the last of [runningLimits], without the work of the others.
func lastRunningLimit(periods [][]float64, horizon int, floor, delta float64) float64 {
	limit := -floor
	eachBet(floor, func(bet, share float64) {
		sum, n := 0.0, 0
		for _, gains := range periods {
			sum, n = sum+logWealth(gains, bet, 0), n+len(gains)
		}
		limit = max(limit, limitAtCost(sum, costAtAllLooks(horizon, delta*share), n, bet))
	})
	return limit
}

// limitAtOneLook is the last limit of [runningLimits], for a number of gains that was fixed beforehand.
// It is tighter, since it makes one bet, from a guess at their variance.
func limitAtOneLook(gains []float64, horizon int, floor, variance, delta float64) float64 {
	cost := costAtOneLook(horizon, delta)
	bet := min(math.Sqrt(2*cost/(float64(len(gains))*variance)), 0.9/floor)
	return max(limitAtCost(logWealth(gains, bet, 0), cost, len(gains), bet), -floor)
}

// evidenceOfFall returns, after each period, the evidence that the gain has fallen below a level.
// No gain may exceed the ceiling, which must lie above the level. If every μ_t is at
// the level or above, the evidence ever reaches 1/δ with probability at most δ. So does the mean,
// period by period, of the evidence from several series.
//
// A gambler who bets on the fall joins at the start of each period k, with the wealth
// 1/(k(k+1)). So a fall is noticed even after a long good run. Under a horizon h, h teams take the
// periods in turn. Each counts its own periods, and starts with 1/h. The evidence after a period is
// the wealth of that period's team alone, since a sum over the teams is no supermartingale.
func evidenceOfFall(periods [][]float64, horizon int, level, ceiling float64) []float64 {
	evidence := make([]float64, len(periods))
	eachBet(ceiling-level, func(bet, share float64) {
		wealth := make([]float64, min(horizon, len(periods)))
		for k, gains := range periods {
			team, turn := k%horizon, k/horizon+1
			wealth[team] += 1 / (float64(turn) * float64(turn+1))
			wealth[team] = min(wealth[team]*arith.Exp(logWealth(gains, -bet, level)), 1e100)
			evidence[k] += float64(share*wealth[team]) / float64(horizon)
		}
	})
	return evidence
}
