package certify

import (
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// shockCaveats returns one if the bets count each row of a period by itself, and a claim's
// gains show that those rows share a shock. Luck in one period would then count many times.
func shockCaveats(d sampling.Design, c Claim) []string {
	if d.Times == nil || d.Clusters != nil || d.Stated.Independent {
		return nil
	}
	for _, s := range c.Series {
		if periodsVary(s.Values, d.Periods()) {
			return []string{fmt.Sprintf("The rows of a period of %q seem to share a shock, since the periods' gains vary "+
				"far more than independent rows would make them. Name that column as the Clusters too, with a MaxCluster "+
				"(--clusters, --max-cluster). If they share none, %s.", d.Stated.Time, stateIndependence)}
		}
	}
	return nil
}

// periodsVary reports whether the squared steps between the means of neighbouring periods are plainly above
// the variances v that independent rows would give them. Slow drift cancels in a step. Since neighbouring
// steps share a period, the sum of their squares would have a variance of about 3·Σv². Its tail is taken as that of
// the χ² with the same mean and variance, by Chernoff's bound.
func periodsVary(values []float64, periods [][]int) bool {
	// The variances need some rows to rest on, besides the one that each period's mean takes.
	const leastRatio, odds, fewestSpareRows = 1.5, 10_000, 20
	spare := 0
	var means, variances []float64
	for _, rows := range periods {
		if own := sampling.Pick(values, rows); len(own) > 1 {
			spare += len(own) - 1
			means = append(means, arith.Mean(own, nil))
			variances = append(variances, arith.PopVariance(own)/float64(len(own)-1))
		}
	}
	var squares, expected, expectedSquares float64
	for k := 1; k < len(means); k++ {
		step, variance := means[k]-means[k-1], variances[k]+variances[k-1]
		squares += float64(step * step)
		expected += variance
		expectedSquares += float64(variance * variance)
	}
	if spare < fewestSpareRows || !(squares > leastRatio*expected) {
		return false
	}
	if expected == 0 { // The rows of each period are all alike.
		return true
	}
	ratio, degrees := squares/expected, 2*expected*expected/(3*expectedSquares)
	return degrees/2*(ratio-1-arith.Log(ratio)) > arith.Log(odds)
}
