package pbnb

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Estimate is a mean over test rows, with its standard error. It is no
// certificate: it rests on the normal approximation, and takes the fitted rules
// as given, leaving out how they would vary with other training rows.
type Estimate struct {
	Mean float64 `json:"mean"`
	SE   float64 `json:"se"`
	// Clusters counts the independent rows, groups or times behind SE. With only
	// one the standard error is unknown, and SE is 0.
	Clusters int `json:"clusters"`
}

// Interval returns an approximate 95% interval, from Student's t with
// Clusters − 1 degrees of freedom. With fewer than two clusters it is infinite.
func (e Estimate) Interval() (lower, upper float64) {
	reach := math.Inf(1)
	if e.Clusters > 1 {
		reach = e.SE * distuv.StudentsT{Sigma: 1, Nu: float64(e.Clusters - 1)}.Quantile(0.975)
	}
	return e.Mean - reach, e.Mean + reach
}

// Noise reports whether the interval holds 0, so that a difference of this size
// could be chance.
func (e Estimate) Noise() bool {
	lower, upper := e.Interval()
	return lower <= 0 && 0 <= upper
}

// clusteredMean returns the weighted mean of some values, with a standard error that
// allows any dependence within a cluster.
func clusteredMean(values []float64, weight, cluster func(j int) float64) Estimate {
	var (
		e Estimate
		n float64
	)
	for j := range values {
		n += weight(j)
	}
	n = cmp.Or(n, 1) // Rows that stand for nobody have the mean 0.
	for j, v := range values {
		e.Mean += weight(j) * v / n
	}
	place := map[float64]int{}
	var sums []float64 // A slice, because a map would be summed in random order.
	for j, v := range values {
		k, ok := place[cluster(j)]
		if !ok {
			k = len(sums)
			place[cluster(j)] = len(sums)
			sums = append(sums, 0)
		}
		sums[k] += float64(weight(j) * (v - e.Mean))
	}
	e.Clusters = len(sums)
	if g := float64(e.Clusters); g > 1 {
		for _, s := range sums {
			e.SE += s * s * g / (g - 1)
		}
		e.SE = math.Sqrt(e.SE) / n
	}
	return e
}
