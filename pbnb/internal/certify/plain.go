package certify

import (
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// This file holds the methods that need a plain random sample.

// byBettingBound certifies a gain by a bound that ignores the order of the rows.
func (g *Guarantee) byBettingBound(c Claim) method {
	var each []method
	for _, s := range c.Series {
		each = append(each, method{
			name: bound.MethodBetting, needsCeiling: true,
			certify: func(delta float64) (bound.Certificate, error) {
				limit, err := bound.BettingLower(g.inRange(s.Values), -g.MaxRegret, g.MaxRegret, delta)
				return bound.Certificate{Estimate: arith.Mean(s.Values, nil), Lower: &limit}, err
			},
			forecast: func(goal goal) (forecast, error) {
				return g.forecastOrderless(s, goal), nil
			},
		})
	}
	return leastOf(each, false)
}

// inRange returns some gains as they are counted, sorted, and with no loss that was rounded
// to beyond the largest regret.
func (g *Guarantee) inRange(gains []float64) []float64 {
	gains = g.counted(gains)
	for i, gain := range gains {
		gains[i] = max(gain, -g.MaxRegret)
	}
	slices.Sort(gains)
	return gains
}

// regretMethods lists the ways to certify a regret.
func (g *Guarantee) regretMethods(c Claim) []method {
	negatives := slices.Sorted(slices.Values(c.Series[0].Values))
	regrets := negated(negatives)
	fixed := bound.Evidence{Risk: min(arith.Mean(regrets, nil), g.MaxRegret), N: len(regrets), MaxLoss: g.MaxRegret}
	certificate := func(lower *float64, upper float64) bound.Certificate {
		return bound.Certificate{Estimate: fixed.Risk, Lower: lower, Upper: new(min(upper, g.MaxRegret))}
	}
	by := func(name string, f bound.Inequality) method {
		return method{
			name: name, needsCeiling: true,
			certify: func(delta float64) (bound.Certificate, error) {
				upper, err := f(fixed, delta)
				return certificate(nil, upper), err
			},
			forecast: func(goal goal) (forecast, error) {
				deviation := spreadOf(regrets)
				return normalForecast(fixed.N, goal.luck, func(rows int, shift float64) (float64, error) {
					e := fixed
					e.N, e.Risk = rows, shiftedRisk(e.Risk, deviation, shift, e.MaxLoss)
					upper, err := f(e, goal.delta)
					return goal.target - upper, err
				})
			},
		}
	}
	betting := method{
		name: bound.MethodBetting, needsCeiling: true,
		certify: func(delta float64) (bound.Certificate, error) {
			limits, err := bound.BettingInterval(regrets, 0, g.MaxRegret, delta)
			return certificate(&limits.Lower, limits.Upper), err
		},
		forecast: func(goal goal) (forecast, error) {
			goal.target, goal.delta = -goal.target, goal.delta/2
			return g.forecastOrderless(c.Series[0], goal), nil
		},
	}
	return []method{betting, by(bound.MethodKL, bound.KLBound), by(bound.MethodHoeffding, bound.Hoeffding)}
}

// clopperPearson returns the exact lower limit on a rate, from so many successes in n trials.
func clopperPearson(successes, n, delta float64) float64 {
	if successes == 0 {
		return 0
	}
	return max(1-invertBinomial(n-successes, n, delta)-1e-12, 0)
}

// invertBinomial returns the rate at which k or fewer successes in n trials have
// the chance delta, for k < n.
func invertBinomial(k, n, delta float64) float64 {
	low, high := 0.0, 1.0
	for range 50 {
		rate := float64((low + high) / 2)
		// Chances are in units of that of exactly k. Those that overflow dwarf the rest.
		odds, atMost, more := rate/(1-rate), 1.0, 0.0
		for i, term := k, 1.0; i > 0 && term > 1e-20*atMost; i-- {
			term = term * i / ((n - i + 1) * odds)
			atMost += term
		}
		for i, term := k, 1.0; i < n && term > 1e-20*more; i++ {
			term = term * odds * (n - i) / (i + 1)
			more += term
		}
		if more/atMost < (1-delta)/delta {
			low = rate
		} else {
			high = rate
		}
	}
	return high
}
