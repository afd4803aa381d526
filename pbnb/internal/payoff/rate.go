package payoff

import (
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/store"
)

// Rate is what a constraint limits: the mean of a value from 0 to 1, within a part of the
// population. With a the chance of the action, and y 1 for the first outcome, they are
//
//	budget      a, among all
//	precision   y, among those acted on
//	recall      a, among those with the first outcome
//	gap         a, in each group
type Rate struct {
	Constraint
	Values store.Floats
	Base   store.Floats // How far each row is in the part. It is nil if all are.
	Places []int        // Each row's group. It is nil unless there are groups.
}

// Rate returns the one that constraint k limits, for some decisions on the rows.
func (r Rewards) Rate(k int, acts Acts) Rate {
	c := r.Spec.Constraints[k]
	rate := Rate{Constraint: c, Values: c.counted(acts)}
	switch c.Of {
	case bound.Precision:
		rate.Values, rate.Base = arith.Indicators(r.First), acts[0]
	case bound.Recall:
		rate.Base = arith.Indicators(r.First)
	case bound.RateGap:
		rate.Places = r.Groups[k]
	}
	return rate
}

// Part is a rate in one group.
type Part struct {
	Mean   float64 // It is 0 if the group has no weight.
	Weight float64 // The group's share of the population.
	Grain  float64 // About how far one row can move the mean.
	Rows   int     // Those that have any weight in it.
}

// Parts measures the rate in each group, or in its one part.
func (r Rate) Parts(d sampling.Design) []Part {
	parts, total := make([]Part, max(len(r.Groups), 1)), 0.0
	for i, v := range r.Values {
		part, weight := &parts[0], d.Weight(i)
		total += weight
		if r.Places != nil && r.Places[i] == NoGroup {
			continue
		}
		if r.Places != nil {
			part = &parts[r.Places[i]]
		}
		if r.Base != nil {
			weight = float64(weight * r.Base[i])
		}
		if weight > 0 {
			part.Mean += float64(weight * v)
			part.Weight += weight
			part.Grain += float64(weight * weight)
			part.Rows++
		}
	}
	for g, p := range parts {
		if p.Rows > 0 {
			parts[g] = Part{min(p.Mean/p.Weight, 1), p.Weight / total, p.Grain / p.Weight / p.Weight, p.Rows}
		}
	}
	return parts
}

// Extremes returns the parts with the greatest and the least mean, of those that have rows.
func Extremes(parts []Part) (high, low int) {
	high = max(slices.IndexFunc(parts, func(p Part) bool { return p.Rows > 0 }), 0)
	low = high
	for g, p := range parts {
		if p.Rows > 0 && p.Mean > parts[high].Mean {
			high = g
		}
		if p.Rows > 0 && p.Mean < parts[low].Mean {
			low = g
		}
	}
	return high, low
}

// Value returns the rate, or the largest gap between its groups, given its parts.
func (r Rate) Value(parts []Part) float64 {
	if r.Places == nil {
		return parts[0].Mean
	}
	high, low := Extremes(parts)
	return parts[high].Mean - parts[low].Mean
}

// Estimate returns that value with a standard error.
func (r Rate) Estimate(d sampling.Design) (value, se float64) {
	parts := r.Parts(d)
	if r.Places == nil {
		return r.Value(parts), r.SE(d, 0)
	}
	high, low := Extremes(parts)
	return r.Value(parts), arith.Norm([]float64{r.SE(d, high), r.SE(d, low)})
}

// Within returns the design of one group's part of the population, and the values of its rows.
func (r Rate) Within(d sampling.Design, group int) (sampling.Design, []float64) {
	base := []float64(r.Base)
	if r.Places != nil {
		base = make([]float64, len(r.Values))
		for i, place := range r.Places {
			base[i] = arith.Indicator(place == group)
		}
	}
	if base == nil {
		return d, r.Values
	}
	if r.Of == bound.Recall && d.CaseControl() {
		d = sampling.Design{LargestWeight: 1, LargestCluster: 1} // The rows of one outcome are a plain sample.
	}
	d, rows := d.Within(base)
	return d, sampling.Pick(r.Values, rows)
}

// SE returns the standard error of the rate in one group. It is 0 if that has no rows.
func (r Rate) SE(d sampling.Design, group int) float64 {
	d, values := r.Within(d, group)
	total := arith.Sum(d.Sizes(len(values)))
	if total == 0 {
		return 0
	}
	mean, errors := arith.Mean(values, d.Weights), make([]float64, len(values))
	for i, v := range values {
		errors[i] = v - mean
	}
	totals := d.Totals(errors)
	return math.Sqrt(arith.Dot(totals, totals)) / total
}
