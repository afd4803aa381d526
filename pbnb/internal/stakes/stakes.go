// Package stakes holds the bets of the betting bound, for the bound itself and for
// the forecasts that rehearse it.
package stakes

import (
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// Count is J, the number of fractions.
const Count = 14

// For returns the fractions of the wealth that are staked on each of n rows. The
// best one is near (m/σ)·√(2 ln(1/δ)/n), which is √(6/n) for a fair coin at δ = 0.05
// and more for anything steadier. Twelve fractions cover that range, and two smaller
// ones serve means that come from rare large values.
func For(n int) (f [Count]float64) {
	const top = 0.97
	coin := min(math.Sqrt(6/float64(n)), 0.4)
	f[0], f[1] = coin/9, coin/3
	for j := 2; j < Count; j++ {
		f[j] = coin * arith.Pow(top/coin, float64(j-2)/(Count-3))
	}
	return f
}
