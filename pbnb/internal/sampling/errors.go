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

// Estimator takes means over the rows of one design.
type Estimator struct {
	design Design
	// Cells are the rows that share both a cluster and a period. Only clusters that cross the periods have them.
	units, periods, cells partition
}

// A partition numbers each row's part, from 0.
type partition struct {
	of    []int
	count int
}

// partitionBy numbers the parts in the order in which they first appear.
func partitionBy[K comparable](rows int, key func(row int) K) partition {
	of, place := make([]int, rows), map[K]int{}
	for i := range of {
		k, ok := place[key(i)]
		if !ok {
			k = len(place)
			place[key(i)] = k
		}
		of[i] = k
	}
	return partition{of, len(place)}
}

// Estimator returns that of a design with so many rows.
func (d Design) Estimator(rows int) Estimator {
	e := Estimator{design: d, units: partitionBy(rows, d.Unit)}
	e.periods.of, e.periods.count = periodsOf(d.Times)
	if d.Times != nil && d.Clusters != nil && !d.byPeriod() {
		e.cells = partitionBy(rows, func(i int) [2]float64 { return [2]float64{d.Clusters[i], d.Times[i]} })
	}
	return e
}

// Mean estimates that of one value for each row. Its error allows any dependence within a cluster or
// a period, and between periods that are near each other.
func (e Estimator) Mean(values []float64) (m Mean) {
	d, total := e.design, 0.0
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
	m.Units = e.units.count
	if d.Times != nil {
		m.Units = min(m.Units, e.periods.count/d.Horizon())
	}
	if m.Units < 2 {
		return m
	}
	variance := e.units.variance(residuals)
	if d.Times != nil {
		serial, degrees := e.serialVariance(residuals)
		m.Degrees = min(degrees, m.Units-1)
		if e.cells.count == 0 {
			variance = serial
		} else {
			// A cluster's lasting luck is the same in every period, so the periods cannot show it.
			// As in clustering two ways, the variances add, less what both count.
			variance = max(variance+serial-e.cells.variance(residuals), variance, serial)
		}
	}
	m.SE = math.Sqrt(variance) / total
	return m
}

// variance returns that of a sum of residuals, if those of different parts are independent.
func (p partition) variance(residuals []float64) (variance float64) {
	sums, g := make([]float64, p.count), float64(p.count)
	for i, r := range residuals {
		sums[p.of[i]] += r
	}
	for _, s := range sums {
		variance += s * s * g / (g - 1)
	}
	return variance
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
func (e Estimator) serialVariance(residuals []float64) (variance float64, degrees int) {
	periods := e.periods.count
	totals := make([]float64, min(periods, mostPeriods))
	for i, r := range residuals {
		totals[e.periods.of[i]*len(totals)/periods] += r
	}
	count := len(totals)
	degrees = 1
	for next := 2; 125*next*next*next <= 8*count*count && next <= periods/e.design.Horizon()/2; next++ {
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
	return 2 * arith.Dot(waves, waves) / float64(degrees), degrees
}
