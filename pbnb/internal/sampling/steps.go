package sampling

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// This file turns rows into the independent steps on which a certificate bets.
//
// A mean over the population is a ratio E S / E N. For a weighted row, S is the weight
// times the row's value and N is the weight. For a cluster they are sums over its
// rows. A case-control sample has no independent rows, since its counts were fixed, so
// it is dealt into tuples that each hold both outcomes.

// ByValue returns the design and the values with the rows in an order that their content
// fixes, so that nothing computed from them depends on the order in which they came.
func (d Design) ByValue(values []float64) (Design, []float64) {
	if d.Plain() && d.Weights == nil {
		return d, slices.Sorted(slices.Values(values))
	}
	outcome := func(i int) float64 { return arith.Indicator(d.First != nil && d.First[i]) }
	order := All(len(values))
	slices.SortFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(values[i], values[j]), cmp.Compare(d.Weight(i), d.Weight(j)), cmp.Compare(outcome(i), outcome(j)))
	})
	return d.Rows(order), Pick(values, order)
}

// Steps returns S and N, with N at most 1, or nil sizes if every N is 1. They follow
// one shuffle.
func (d Design) Steps(values []float64, rng *rand.Rand) (totals, sizes []float64) {
	switch {
	case d.CaseControl() && d.Base != nil:
		order := rng.Perm(len(values))
		return d.tuples(floats.MulTo(make([]float64, len(values)), values, d.Base), order), d.tuples(d.Base, order)
	case d.CaseControl():
		return d.tuples(values, rng.Perm(len(values))), nil
	case d.Weights == nil && d.Clusters == nil:
		return Pick(values, rng.Perm(len(values))), nil
	}
	totals, sizes = d.Totals(values), d.Sizes(len(values))
	order := All(len(totals))
	slices.SortFunc(order, func(j, k int) int {
		return cmp.Or(cmp.Compare(totals[j], totals[k]), cmp.Compare(sizes[j], sizes[k]))
	})
	order = Pick(order, rng.Perm(len(order)))
	largest := max(d.Largest(), slices.Max(sizes))
	for k := range totals {
		totals[k], sizes[k] = totals[k]/largest, sizes[k]/largest
	}
	return Pick(totals, order), Pick(sizes, order)
}

// Largest returns N_max: no step could have a greater total weight.
func (d Design) Largest() float64 { return d.LargestWeight * d.LargestCluster }

// tuples deals each outcome's rows, in the given order, into as many tuples as the rarer has rows.
// Given the outcomes, their weighted means are independent, with the population's mean.
func (d Design) tuples(values []float64, order []int) []float64 {
	classes := map[bool][]float64{}
	for _, i := range order {
		classes[d.First[i]] = append(classes[d.First[i]], values[i])
	}
	return Deal([2][]float64{classes[true], classes[false]}, [2]float64{d.Stated.Prevalence, 1 - d.Stated.Prevalence})
}

// Deal deals the values of each class in turn into as many tuples as the smaller has. A tuple
// is the sum of its means in the two classes, each times a factor.
func Deal(classes [2][]float64, factors [2]float64) []float64 {
	count := min(len(classes[0]), len(classes[1]))
	tuples := make([]float64, count)
	for k, class := range classes {
		for j, v := range class {
			dealt := (len(class) - j%count + count - 1) / count
			tuples[j%count] += factors[k] * v / float64(dealt)
		}
	}
	return tuples
}

// Periods returns the rows of each time, the earliest first.
func (d Design) Periods() [][]int {
	return Ties(All(len(d.Times)), func(i int) float64 { return d.Times[i] })
}

// InOrder returns the steps of each period: its rows' values or, if they share a shock,
// their total divided by the largest size of a period. Their mean would count a row for
// less the busier its period was.
func (d Design) InOrder(values []float64) (periods [][]float64) {
	for _, rows := range d.Periods() {
		steps := Pick(values, rows)
		if d.byPeriod() {
			steps = []float64{arith.Sum(steps) / d.LargestCluster}
		}
		periods = append(periods, steps)
	}
	return periods
}

// PerRow turns a mean over so many steps of [Design.InOrder] into one over their rows.
func (d Design) PerRow(mean float64, steps, rows int) float64 {
	if !d.byPeriod() {
		return mean
	}
	return mean * float64(steps) * d.LargestCluster / float64(rows)
}
