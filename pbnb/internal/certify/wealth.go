package certify

import (
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// This file turns a gambler's winnings into lower limits on a mean gain.
//
// To test the claim "the mean gain is only m", stake a fraction b of your
// wealth on each row, which multiplies it by 1 + b·(g − m). If the claim is true
// the game is fair, and by Ville's inequality the chance of ever multiplying the
// wealth by 1/δ is at most δ. The claims that are refuted in this way lie below
// the true mean, with probability 1 − δ.
//
// The gambler must never go into debt, so every limit needs a floor C, with
// g ≥ −C in every row that could occur. The worst loss in the sample is no floor.
//
// [AimedRatio] serves one fixed rule on rows that it has not seen. [wealthLimit] serves a
// posterior on the rows that it was fitted to.

// wealthLimit returns the lower limit of PAC-Bayes on the gain,
//
//	expm1( (S − KL − ln(1/δ)) / n ) / λ,
//
// where λ is the bet, and the log-wealth S is the posterior's average, over its
// voters θ, of Σ_i ln(1 + λ·g_i(θ)).
//
// A voter's wealth has the expectation (1 + λ·G(θ))ⁿ, where G(θ) is its true
// gain. Changing measure from the prior to the posterior costs KL, and Jensen's
// inequality takes the average inside the logarithm (compare Jang, Jun,
// Kuzborskij and Orabona, COLT 2023). So with probability 1 − δ the limit holds
// for all posteriors at once, if the n rows are independent and identically
// distributed, no voter can lose 1/λ or more on a row, and neither the prior nor
// λ was chosen from these rows.
//
// The result is rounded down. Meaningless arguments give −Inf, which claims nothing.
func wealthLimit(logWealth, kl float64, n int, bet, delta float64) float64 {
	if !(delta > 0 && delta < 1) {
		return math.Inf(-1)
	}
	return limitAtCost(logWealth, max(kl, 0)-arith.Log(delta), n, bet)
}

// limitAtCost is [wealthLimit] with a cost in place of KL + ln(1/δ).
func limitAtCost(logWealth, cost float64, n int, bet float64) float64 {
	if !(n > 0 && bet > 0 && bet < math.Inf(1) && cost > 0 && logWealth < math.Inf(1)) {
		return math.Inf(-1)
	}
	const roundoff = 1e-12
	// Each row's term of S was rounded too, and terms of both signs may cancel.
	cost += float64(roundoff*(cost+math.Abs(logWealth))) + float64(1e-14*float64(n))
	limit := arith.Expm1((logWealth-cost)/float64(n)) / bet
	return min(limit*(1-roundoff), limit*(1+roundoff))
}
