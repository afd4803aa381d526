package suspect

import (
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// This file tells outcomes that overlap in time from a level that drifts.
//
// Both make a series resemble its own past. But over a short stretch slow drift is lost in the
// noise, or is nearly a straight line. Overlap makes neighbours alike within any stretch.

// Noise says what the values of a series are.
type Noise int

// The less noise a value has, the more plainly drift shows, and the more of it must be taken out.
const (
	// OfRows is for single rows. A stretch loses its mean.
	OfRows Noise = iota
	// OfShocks is for means of rows that share a shock. A stretch is shorter, and loses a straight line.
	OfShocks
	// OfMeans is for means of independent rows. One abrupt change then makes its stretch look
	// dependent, so the most dependent stretch is passed over too.
	OfMeans
)

const (
	longStretch, shortStretch, fewestPeriods = 48, 24, 10
	// The correlation must be leastCorrelation, below which a limit's own slack covers it, and
	// leastSurprise standard errors.
	leastCorrelation, leastSurprise = 0.15, 2.75
)

// Serial returns how far neighbours in a series are correlated, beyond any slow drift, and whether that is plain.
func Serial(series []float64, noise Noise) (correlation float64, plain bool) {
	if len(series) < fewestPeriods {
		return 0, false
	}
	length := shortStretch
	if noise == OfRows {
		length = longStretch
	}
	count := max((len(series)+length/2)/length, 1)
	var each []float64
	for k := range count {
		if r, varies := neighbours(series[k*len(series)/count:(k+1)*len(series)/count], noise != OfRows); varies {
			each = append(each, r)
		}
	}
	slices.Sort(each)
	if noise == OfMeans && each != nil {
		each = each[:len(each)-1]
	}
	if len(each) == 0 {
		return 0, false
	}
	// For independent values, a correlation from n of them has a variance of about 1/n.
	periods := float64(len(each)*len(series)) / float64(count)
	correlation = arith.Mean(each, nil)
	return correlation, correlation >= max(leastCorrelation, leastSurprise/math.Sqrt(periods))
}

// neighbours returns the correlation of neighbouring residuals from the mean, or from a least-squares line.
// Each coefficient that is fitted lowers that of n independent values by 1/n, which is added back.
func neighbours(values []float64, line bool) (correlation float64, varies bool) {
	n, mean := len(values), arith.Mean(values, nil)
	places, residuals := make([]float64, n), make([]float64, n)
	for t, v := range values {
		places[t], residuals[t] = float64(2*t-n+1), v-mean
	}
	coefficients := 1.0
	if line {
		arith.AddScaled(residuals, -arith.Dot(places, residuals)/arith.Dot(places, places), places)
		coefficients++
	}
	squares := arith.Dot(residuals, residuals)
	if squares <= 1e-20*arith.Dot(values, values) { // Only rounding is left.
		return 0, false
	}
	return arith.Dot(residuals[1:], residuals[:n-1])/squares + coefficients/float64(n), true
}
