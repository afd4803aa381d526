package bound

import (
	"errors"
	"fmt"
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// ErrOutOfReach reports that no realistic number of rows would bring a limit
// to its target, usually because the estimate itself falls short of it.
var ErrOutOfReach = errors.New("more rows alone would not reach the target")

// RowsNeeded estimates how many rows would bring an inequality's limit down to
// target, if the risk and the divergence stayed as they are. It is a forecast
// and no guarantee: with more rows a learner usually moves further from its
// prior, and its empirical risk changes too.
func RowsNeeded(e Evidence, inequality Inequality, target, delta float64) (int, error) {
	if err := e.checkTails("RowsNeeded", delta, checkInequalities(inequality), finite("target", target)); err != nil {
		return 0, err
	}
	if _, err := inequality(e, delta); err != nil {
		return 0, err
	}
	return leastRows("RowsNeeded", e.Risk, target, func(n int) bool {
		e.N = n
		upper, err := inequality(e, delta)
		return err == nil && upper <= target
	})
}

// BettingRowsNeeded estimates how many rows, distributed as the values are,
// would bring [BettingLower] up to target. For an upper limit, negate the
// values, the range and the target. A fresh sample of that size succeeds about
// half the time, if the true mean is the present one.
func BettingRowsNeeded(values []float64, low, high, target, delta float64) (int, error) {
	if err := checkBetting("BettingRowsNeeded", values, low, high, delta); err != nil {
		return 0, err
	}
	if err := named("BettingRowsNeeded", finite("target", target)); err != nil {
		return 0, err
	}
	z, mean := rescale(values, low, high)
	m := (target - low) / (high - low)
	if m <= 0 {
		return 1, nil
	}
	return leastRows("BettingRowsNeeded", low+float64(mean*(high-low)), target, func(n int) bool {
		return m < mean && logWealth(z, n, max(m, smallestMean)) >= -arith.Log(delta)
	})
}

// leastRows returns the first n that is enough, if all later ones are too.
func leastRows(call string, estimate, target float64, enough func(n int) bool) (int, error) {
	const most = math.MaxInt32
	if !enough(most) {
		return 0, fmt.Errorf("bound.%s: the estimate is %.4g and the target %.4g: %w",
			call, estimate, target, ErrOutOfReach)
	}
	few, many := 0, most
	for many-few > 1 {
		if middle := few + (many-few)/2; enough(middle) {
			many = middle
		} else {
			few = middle
		}
	}
	return many, nil
}
