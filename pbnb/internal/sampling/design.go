// Package sampling knows how the rows of a table depend on each other. A [Design] says how
// they were collected. A [Plan] gives each row its part in a fit, and keeps the rows of a
// unit together.
package sampling

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/store"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file reads how rows were sampled, and turns them into the independent steps on which
// a certificate bets.
//
// A mean over the population is a ratio E S / E N. For a weighted row, S is the weight
// times the row's value and N is the weight. For a cluster they are sums over its
// rows. A case-control sample has no independent rows, since its counts were fixed, so
// it is dealt into tuples that each hold both outcomes.

// Design is the sampling of some rows. A list is nil unless it is stated.
type Design struct {
	Stated          table.Sampling
	Weights         store.Floats // Under a prevalence, those that restore it.
	Clusters, Times store.Floats
	First           []bool // The outcomes, under a prevalence.
	// Largest is N_max: no step could have a greater total weight.
	Largest float64
	// Caveats says why certificates under this design are only indicative.
	Caveats []string
}

// fewestAtLargest is how many rows or clusters of the declared size show that it is no
// lone extreme.
const fewestAtLargest = 5

// ReadDesign checks a table's sampling against its rows, which have these outcomes.
func ReadDesign(t *table.Table, first []bool) (d Design, err error) {
	s := t.Sampling()
	d = Design{Stated: s, Largest: 1}
	if s.Weights != "" {
		err = d.readWeights(t)
	}
	if s.Prevalence > 0 {
		if !slices.Contains(first, true) || !slices.Contains(first, false) {
			return d, errors.New("a Prevalence needs rows with each outcome")
		}
		d.First, d.Weights = first, restoring(s.Prevalence, first)
		d.Largest = slices.Max(d.Weights)
	}
	if s.Clusters != "" && err == nil {
		err = d.readClusters(t)
	}
	if s.Time != "" && err == nil {
		d.Times, err = Keys(t, "Time", s.Time, true)
	}
	if s.Prevalence > 0 && s.Clusters != "" || s.Time != "" && !d.Timed() {
		d.Caveats = []string{Unproved(s.String())}
	}
	return d, err
}

// Unproved returns the caveat of a combination of settings that no theorem covers.
func Unproved(settings string) string {
	return "No theorem covers " + settings + " together. Drop one of them, if the rows allow it."
}

func (d *Design) readWeights(t *table.Table) error {
	c, err := t.Column(d.Stated.Weights)
	if err != nil {
		return fmt.Errorf("the table's Weights: %w", err)
	}
	d.Weights = make([]float64, t.Len())
	for i := range d.Weights {
		switch w := c.Float(i); {
		case c.IsMissing(i) && c.Spelling(i) == "":
			return fmt.Errorf("row %d has no weight in column %q: fill it in, or leave the row out", i+1, c.Name())
		case !(w >= 0 && w <= 1e100):
			return fmt.Errorf("row %d of column %q holds %.40q, and a weight must be a number that is not negative",
				i+1, c.Name(), c.Spelling(i))
		case w > d.Stated.MaxWeight*(1+1e-12) && d.Stated.MaxWeight > 0:
			return fmt.Errorf("row %d has the weight %g, above the declared largest of %g: "+
				"give MaxWeight or --max-weight the largest that any case could have", i+1, w, d.Stated.MaxWeight)
		default:
			d.Weights[i] = w
		}
	}
	if !(arith.Sum(d.Weights) > 1e-100) {
		return fmt.Errorf("every weight in column %q is 0", c.Name())
	}
	d.Largest = d.largest("weight", "MaxWeight or --max-weight", d.Stated.MaxWeight, d.Weights)
	return nil
}

func (d *Design) readClusters(t *table.Table) (err error) {
	if d.Clusters, err = Keys(t, "Clusters", d.Stated.Clusters, false); err != nil {
		return err
	}
	sizes := Design{Clusters: d.Clusters}.Sizes(t.Len())
	if declared, most := d.Stated.MaxCluster, int(slices.Max(sizes)); declared > 0 && most > declared {
		return fmt.Errorf("a cluster in column %q has %d rows, above the declared largest of %d: "+
			"give MaxCluster or --max-cluster the most that any cluster could have", d.Stated.Clusters, most, declared)
	}
	if !d.byPeriod() { // A period is one step, whatever its size.
		d.Largest *= d.largest("cluster", "MaxCluster or --max-cluster", float64(d.Stated.MaxCluster), sizes)
	}
	return nil
}

// largest returns the limit on some sizes, and notes a caveat if it comes from them.
func (d *Design) largest(what, setting string, declared float64, sizes []float64) float64 {
	seen := slices.Max(sizes)
	switch reached := floats.Count(func(size float64) bool { return size >= declared*(1-1e-9) }, sizes); {
	case declared == 0:
		d.Caveats = append(d.Caveats,
			fmt.Sprintf("The largest possible %s was not declared, "+
				"so the largest in these rows (%.6g) stands in for it. Declare it with %s.", what, seen, setting))
	case reached > 0 && reached < min(fewestAtLargest, len(sizes)):
		d.Caveats = append(d.Caveats,
			fmt.Sprintf("The declared largest %s, %g, is the largest in the rows, so it seems read off the data. "+
				"Give %s a limit that is known beforehand.", what, declared, setting))
	}
	return max(declared, seen)
}

// restoring returns weights, with mean 1, under which the first outcome has a given share.
func restoring(prevalence float64, first []bool) []float64 {
	n, counts := float64(len(first)), map[bool]float64{}
	for _, is := range first {
		counts[is]++
	}
	weights := make([]float64, len(first))
	for i, is := range first {
		share := 1 - prevalence
		if is {
			share = prevalence
		}
		weights[i] = share * n / counts[is]
	}
	return weights
}

// Plain reports whether the rows are a plain random sample.
func (d Design) Plain() bool { return d.Stated == table.Sampling{} }

func (d Design) byPeriod() bool { return d.Stated.Time != "" && d.Stated.Clusters == d.Stated.Time }

// Timed reports whether certificates follow the order of time.
func (d Design) Timed() bool {
	return d.Times != nil && d.Weights == nil && (d.Clusters == nil || d.byPeriod())
}

// CaseControl reports whether the steps are tuples.
func (d Design) CaseControl() bool { return d.First != nil && d.Clusters == nil }

// Describe says what the design makes of some rows, such as "held-out rows".
func (d Design) Describe(rows string) string {
	switch {
	case d.byPeriod() && d.Timed():
		return rows + " with each period counted once"
	case d.Clusters != nil:
		rows += " in whole clusters"
	}
	if d.Weights != nil {
		rows = "weighted " + rows
	}
	return rows
}

// Rows returns the design of some of the rows, which are numbered afresh.
func (d Design) Rows(rows []int) Design {
	d.Weights, d.Clusters, d.Times = Pick(d.Weights, rows), Pick(d.Clusters, rows), Pick(d.Times, rows)
	if d.First != nil {
		d.First = Pick(d.First, rows)
		d.Weights = restoring(d.Stated.Prevalence, d.First)
	}
	return d
}

// Usable says if the design's rows, which are described, cannot stand for the population.
func (d Design) Usable(rows string) error {
	switch {
	case d.First != nil && !(slices.Contains(d.First, true) && slices.Contains(d.First, false)):
		return fmt.Errorf("the %s have one outcome only, and a Prevalence needs both: use more rows", rows)
	case d.Weights != nil && arith.Sum(d.Weights) == 0:
		return fmt.Errorf("the %s all have a weight of 0: use more rows", rows)
	}
	return nil
}

// Weight returns what row i stands for, on no particular scale.
func (d Design) Weight(i int) float64 {
	if d.Weights == nil {
		return 1
	}
	return d.Weights[i]
}

// Totals sums the rows' weighted values within each cluster, in the order in which
// the clusters first appear.
func (d Design) Totals(values []float64) (totals []float64) {
	place := map[float64]int{}
	for i, v := range values {
		k := len(totals)
		if d.Clusters != nil {
			k = cmp.Or(place[d.Clusters[i]], k+1) - 1
			place[d.Clusters[i]] = k + 1
		}
		if k == len(totals) {
			totals = append(totals, 0)
		}
		totals[k] += float64(d.Weight(i) * v)
	}
	return totals
}

// Sizes returns the total weight of each cluster, in the order of [Design.Totals], for a
// design of n rows.
func (d Design) Sizes(n int) []float64 { return d.Totals(slices.Repeat([]float64{1}, n)) }

// Steps returns S and N, with N at most 1, or nil sizes if every N is 1. They follow
// one shuffle, since a table may be sorted.
func (d Design) Steps(values []float64, rng *rand.Rand) (totals, sizes []float64) {
	switch {
	case d.CaseControl():
		return d.tuples(values, rng), nil
	case d.Weights == nil && d.Clusters == nil:
		return Pick(values, rng.Perm(len(values))), nil
	}
	totals, sizes = d.Totals(values), d.Sizes(len(values))
	order, largest := rng.Perm(len(totals)), max(d.Largest, slices.Max(sizes))
	for k := range totals {
		totals[k], sizes[k] = totals[k]/largest, sizes[k]/largest
	}
	return Pick(totals, order), Pick(sizes, order)
}

// tuples deals each outcome's rows in turn into as many tuples as the rarer has rows.
// Given the outcomes, their weighted means are independent, with the population's mean.
func (d Design) tuples(values []float64, rng *rand.Rand) []float64 {
	classes := map[bool][]float64{}
	for _, i := range rng.Perm(len(values)) {
		classes[d.First[i]] = append(classes[d.First[i]], values[i])
	}
	count := min(len(classes[true]), len(classes[false]))
	tuples := make([]float64, count)
	for k, share := range []float64{d.Stated.Prevalence, 1 - d.Stated.Prevalence} {
		class := classes[k == 0]
		for j, v := range class {
			dealt := (len(class) - j%count + count - 1) / count
			tuples[j%count] += share * v / float64(dealt)
		}
	}
	return tuples
}

// Periods returns the rows of each time, the earliest first.
func (d Design) Periods() [][]int {
	return Ties(All(len(d.Times)), func(i int) float64 { return d.Times[i] })
}

// InOrder returns the steps of each period: its rows' values or, if they share a
// shock, their mean.
func (d Design) InOrder(values []float64) (periods [][]float64) {
	for _, rows := range d.Periods() {
		steps := Pick(values, rows)
		if d.byPeriod() {
			steps = []float64{arith.Sum(steps) / float64(len(steps))}
		}
		periods = append(periods, steps)
	}
	return periods
}
