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
	// Clusters counts the rows, groups or times behind SE, where a Horizon of h makes h times
	// count as one. With fewer than two the standard error is unknown, and SE is 0.
	Clusters int `json:"clusters"`
	// Degrees is set under a Time, where SE allows for dependence between periods, and so has
	// fewer degrees of freedom than Clusters − 1.
	Degrees int `json:"degrees,omitempty"`
}

// Interval returns an approximate 95% interval, from Student's t with Degrees, or
// else Clusters − 1, degrees of freedom. With fewer than two clusters it is infinite.
func (e Estimate) Interval() (lower, upper float64) {
	reach := math.Inf(1)
	if e.Clusters > 1 {
		reach = e.SE * distuv.StudentsT{Sigma: 1, Nu: float64(cmp.Or(e.Degrees, e.Clusters-1))}.Quantile(0.975)
	}
	return e.Mean - reach, e.Mean + reach
}

// Noise reports whether the interval holds 0, so that a difference of this size
// could be chance.
func (e Estimate) Noise() bool {
	lower, upper := e.Interval()
	return lower <= 0 && 0 <= upper
}
