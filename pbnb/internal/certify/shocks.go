package certify

import (
	"fmt"
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// ShockCaveats returns one if the bets count each row of a period by itself, and the first claim's
// gains show that those rows share a shock. Luck in one period would then count many times.
func (g *Guarantee) ShockCaveats() []string {
	d := g.Design
	if d.Times == nil || d.Clusters != nil || d.Stated.Independent {
		return nil
	}
	for _, s := range g.Claims[0].Series {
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
// steps share a period, the sum of their squares would have a variance of about 3·Σv².
func periodsVary(values []float64, periods [][]int) bool {
	const leastRatio, standardErrors = 1.5, 4
	var means, variances []float64
	for _, rows := range periods {
		if own := sampling.Pick(values, rows); len(own) > 1 {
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
	return squares > max(leastRatio*expected, expected+float64(standardErrors*math.Sqrt(3*expectedSquares)))
}
