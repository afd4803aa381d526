package bound

import (
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/stakes"
)

// BettingLower returns a lower limit on the mean of independent, identically
// distributed values, all of whose possible values lie in [low, high]. The
// range must be known beforehand.
//
// With the values rescaled to z_i in [0, 1], a gambler who stakes the fraction
// f of her wealth, on each row, against "the mean is m" multiplies it by
// 1 + f·(z_i/m − 1). Averaged over J fractions that depend only on n, her wealth
//
//	E(m) = (1/J) Σ_j Π_i ( 1 + f_j·(z_i/m − 1) )
//
// has expectation 1 at the true mean, and falls as m grows. By Markov's
// inequality, the m at which it equals 1/δ is a lower limit (after Waudby-Smith
// and Ramdas, "Estimating means of bounded random variables by betting").
//
// The limit adapts to the variance and ignores the order of the values. Even
// with no variance it lies about (mean − low)·ln(1/δ)/n below the mean, because
// a rare value near low might not have turned up yet.
func BettingLower(values []float64, low, high, delta float64) (float64, error) {
	if err := checkBetting("BettingLower", values, low, high, delta); err != nil {
		return 0, err
	}
	return betFrom(values, low, high, -arith.Log(delta)), nil
}

// Betting returns the upper limit that mirrors [BettingLower].
func Betting(values []float64, low, high, delta float64) (float64, error) {
	if err := checkBetting("Betting", values, low, high, delta); err != nil {
		return 0, err
	}
	return betFrom(values, high, low, -arith.Log(delta)), nil
}

// BettingInterval returns [BettingLower] and [Betting], each at δ/2.
func BettingInterval(values []float64, low, high, delta float64) (Interval, error) {
	if err := checkBetting("BettingInterval", values, low, high, delta); err != nil {
		return Interval{}, err
	}
	goal := math.Ln2 - arith.Log(delta)
	return Interval{Lower: betFrom(values, low, high, goal), Upper: betFrom(values, high, low, goal)}, nil
}

func checkBetting(call string, values []float64, low, high, delta float64) error {
	if err := named(call, checkSpan(low, high), checkDelta(delta)); err != nil {
		return err
	}
	return named(call, checkValues(values, low, high))
}

// betFrom returns the limit on the side of the range's end called from: the
// mean at which the log of the wealth reaches goal.
func betFrom(values []float64, from, to, goal float64) float64 {
	z, mean := rescale(values, from, to)
	// Each factor of the wealth is rounded, and the errors add up in its log.
	goal += float64(roundoff*goal) + float64(1e-14*float64(len(z)))
	m := solveWealth(func(logM float64) float64 {
		return logWealth(z, len(z), arith.Exp(logM)) - goal
	}, mean, 1/math.Sqrt(float64(len(z))))
	if from < to {
		return max(from, below(from, -m*(to-from)))
	}
	return min(from, above(from, m*(to-from)))
}

// rescale maps from to 0 and to to 1, and returns the values and their mean.
func rescale(values []float64, from, to float64) (z []float64, mean float64) {
	z = make([]float64, len(values))
	for i, v := range values {
		z[i] = (v - from) / (to - from)
		mean += z[i] / float64(len(z))
	}
	return z, mean
}

// smallestMean is where the search for a limit gives up and returns 0.
const smallestMean = 1e-18

// logWealth returns ln E(m), for m from smallestMean to 1, after n rows that are
// distributed as z is.
func logWealth(z []float64, n int, m float64) float64 {
	fractions := stakes.For(n)
	repeats := float64(n) / float64(len(z))
	// A logarithm for each factor would take twenty times as long as the
	// product. The factors lie in [0.03, 1/m], so a block of them can be
	// multiplied without overflow and then folded into the logarithm.
	block := int(min(128, 600/(1-arith.Log(m))))
	inverse := 1 / m
	var logs [stakes.Count]float64
	for ; len(z) > 0; z = z[min(block, len(z)):] {
		part := z[:min(block, len(z))]
		for j := 0; j < stakes.Count; j += 2 {
			f, g := fractions[j], fractions[j+1]
			byF, byG := 1.0, 1.0
			for _, v := range part {
				x := float64(v*inverse) - 1
				byF *= 1 + float64(f*x)
				byG *= 1 + float64(g*x)
			}
			logs[j] += float64(repeats * arith.Log(byF))
			logs[j+1] += float64(repeats * arith.Log(byG))
		}
	}
	top := slices.Max(logs[:])
	var sum float64
	for _, l := range logs {
		sum += arith.Exp(l - top)
	}
	return top + arith.Log(sum/stakes.Count)
}

// solveWealth returns an m just below the root of excess(ln m), a falling
// function that is negative at the sample mean. step guesses their distance in
// logs. Whatever it returns, other than 0, was seen to have excess ≥ 0.
func solveWealth(excess func(logM float64) float64, mean, step float64) float64 {
	if mean <= smallestMean {
		return 0
	}
	high := arith.Log(min(mean, 1))
	atHigh := excess(high)
	low, atLow := high, atHigh
	for ; atLow < 0; step *= 4 {
		if low <= arith.Log(smallestMean) {
			return 0
		}
		high, atHigh = low, atLow
		low = max(low-step, arith.Log(smallestMean))
		atLow = excess(low)
	}
	// False position, halving the value at an end that stays put twice (the
	// Illinois rule), needs a fifth of the passes that bisection would.
	for moved, i := 0, 0; i < 100 && high-low > 1e-12; i++ {
		middle := low + (high-low)*atLow/(atLow-atHigh)
		at := excess(middle)
		switch {
		case at >= 0 && at < 1e-7:
			return arith.Exp(middle)
		case at >= 0:
			if moved < 0 {
				atHigh /= 2
			}
			low, atLow, moved = middle, at, -1
		default:
			if moved > 0 {
				atLow /= 2
			}
			high, atHigh, moved = middle, at, 1
		}
	}
	return arith.Exp(low)
}
