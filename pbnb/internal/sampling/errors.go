package sampling

import (
	"cmp"
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// This file gives a mean the standard error that its design calls for.

// Mean is a weighted mean, with its standard error.
type Mean struct {
	Value, SE float64
	// Units counts the rows, clusters or periods behind SE, where a horizon of h makes h periods count as one.
	// With fewer than two the error is unknown, and SE is 0.
	Units int
	// Degrees are those of Student's t under a time. Otherwise it is 0, and they are Units − 1.
	Degrees int
}

// Mean estimates that of one value for each row. Its error allows any dependence within a cluster or
// a period, and between periods that are near each other.
func (d Design) Mean(values []float64) (m Mean) {
	total := 0.0
	for i := range values {
		total += d.Weight(i)
	}
	total = cmp.Or(total, 1) // Rows that stand for nobody have the mean 0.
	for i, v := range values {
		m.Value += d.Weight(i) * v / total
	}
	residuals := make([]float64, len(values))
	for i, v := range values {
		residuals[i] = float64(d.Weight(i) * (v - m.Value))
	}
	variance, units := clusteredVariance(residuals, d.Unit)
	m.Units = units
	if d.Times != nil {
		serial, periods, degrees := d.serialVariance(residuals)
		m.Units = min(units, periods/d.Horizon())
		m.Degrees = max(min(degrees, m.Units-1), 0)
		if d.Clusters == nil || d.byPeriod() {
			variance = serial
		} else {
			// A cluster's lasting luck is the same in every period, so the periods cannot show it. The two variances
			// add, less what both count (Cameron, Gelbach and Miller, "Robust Inference with Multiway Clustering").
			shared, _ := clusteredVariance(residuals, func(i int) [2]float64 { return [2]float64{d.Clusters[i], d.Times[i]} })
			variance = max(variance+serial-shared, variance, serial)
		}
	}
	if m.Units > 1 {
		m.SE = math.Sqrt(variance) / total
	}
	return m
}

// clusteredVariance returns that of a sum of residuals, if those of different units are independent.
func clusteredVariance[K comparable](residuals []float64, unit func(row int) K) (variance float64, units int) {
	place := map[K]int{}
	var sums []float64 // A slice, because a map would be summed in random order.
	for i, r := range residuals {
		k, ok := place[unit(i)]
		if !ok {
			k = len(sums)
			place[unit(i)] = k
			sums = append(sums, 0)
		}
		sums[k] += r
	}
	if g := float64(len(sums)); g > 1 {
		for _, s := range sums {
			variance += s * s * g / (g - 1)
		}
	}
	return variance, len(sums)
}

// A series of more than mostPeriods is summed into that many stretches. They give 100 degrees, and
// more would cost time and narrow an interval by only 1%.
const mostPeriods = 4000

// serialVariance returns the variance of a sum of residuals that may depend on each other through time, by
// the equal-weighted cosines of Lazarus, Lewis, Stock and Watson, "HAR Inference: Recommendations for Practice".
// With the totals u_t of T periods, it is T times the mean of Λ_j² for j = 1…ν, where
//
//	Λ_j = √(2/T)·Σ u_t·cos(πj(t − ½)/T)  and  ν = ⌊0.4·T^(2/3)⌋.
//
// These slow waves are nearly independent, and have the variance of the mean, so Student's t has ν degrees.
// Outcomes that overlap damp any wave that is not much longer than their horizon h, so ν is at most T/(2h).
func (d Design) serialVariance(residuals []float64) (variance float64, periods, degrees int) {
	period, periods := periodsOf(d.Times)
	totals := make([]float64, min(periods, mostPeriods))
	for i, r := range residuals {
		totals[period[i]*len(totals)/periods] += r
	}
	count := len(totals)
	degrees = 1
	for next := 2; 125*next*next*next <= 8*count*count && next <= periods/d.Horizon()/2; next++ {
		degrees = next
	}
	waves := make([]float64, degrees)
	for t, total := range totals {
		first := arith.Cos(math.Pi * float64(2*t+1) / float64(2*count))
		before, cosine := 1.0, first
		for j := range waves {
			waves[j] += float64(total * cosine)
			before, cosine = cosine, float64(2*first*cosine)-before // cos((j+1)θ) = 2·cos θ·cos(jθ) − cos((j−1)θ).
		}
	}
	return 2 * arith.Dot(waves, waves) / float64(degrees), periods, degrees
}
