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
	// An abrupt change would still look like dependence, so none spans the plainest.
	OfShocks
	// OfMeans is for means of independent rows, in which even a bend shows. Stretches are short
	// and lose a line, and the most dependent is passed over.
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
	var each, lengths []float64
	for _, stretch := range stretches(series, noise) {
		if r, varies := neighbours(stretch, noise != OfRows); varies {
			each, lengths = append(each, r), append(lengths, float64(len(stretch)))
		}
	}
	if noise == OfMeans && each != nil {
		lengths[slices.Index(each, slices.Max(each))] = 0
	}
	periods := arith.Sum(lengths)
	if periods == 0 {
		return 0, false
	}
	// For independent values, a correlation from n of them has a variance of about 1/n.
	correlation = arith.Mean(each, lengths)
	return correlation, correlation >= max(leastCorrelation, leastSurprise/math.Sqrt(periods))
}

// stretches cuts a series into those within which neighbours are compared.
func stretches(series []float64, noise Noise) (all [][]float64) {
	length, change := shortStretch, 0
	switch noise {
	case OfRows:
		length = longStretch
	case OfShocks:
		change = plainestChange(series)
	}
	for _, part := range [][]float64{series[:change], series[change:]} {
		if len(part) < fewestPeriods {
			continue
		}
		count := max((len(part)+length/2)/length, 1)
		for k := range count {
			all = append(all, part[k*len(part)/count:(k+1)*len(part)/count])
		}
	}
	return all
}

// plainestChange returns the place at which a change of mean would explain most of a series.
func plainestChange(series []float64) (place int) {
	n, mean := len(series), arith.Mean(series, nil)
	var sum, most float64
	for k := 1; k < n; k++ {
		sum += series[k-1] - mean
		if explained := sum * sum / (float64(k) * float64(n-k)); explained > most {
			place, most = k, explained
		}
	}
	return place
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
	if !(squares > 1e-20*arith.Dot(values, values)) { // Only rounding is left.
		return 0, false
	}
	return arith.Dot(residuals[1:], residuals[:n-1])/squares + coefficients/float64(n), true
}
