// Package sampling knows how the rows of a table depend on each other. A [Design] says how
// they were collected. A [Plan] gives each row its part in a fit, and keeps the rows of a
// unit together.
package sampling

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/store"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Design is the sampling of some rows. A list is nil unless it applies.
type Design struct {
	Stated          table.Sampling // With any clusters that were found.
	Weights         store.Floats   // Under a prevalence, those that restore it.
	Clusters, Times store.Floats
	First           []bool // The outcomes, under a prevalence.
	// Base tells how far each row of a case-control sample counts. See [Design.Within].
	Base store.Floats
	// No row could weigh more than LargestWeight, and no step have more rows than LargestCluster.
	LargestWeight, LargestCluster float64
	// Capped is true if that holds only because larger clusters are [Design.Thinned].
	Capped bool
	// HorizonFromLead is true if the user stated no horizon, and a lead gave it.
	HorizonFromLead bool
	// Caveats says why certificates under this design are only indicative. So does
	// Unbounded, until [Design.WithCap] gives the clusters a largest size.
	Caveats, Unbounded []string
}

// fewestAtLargest is how many rows or clusters of the declared size show that it is no
// lone extreme.
const fewestAtLargest = 5

// ReadDesign checks a table's sampling against its rows, which have these outcomes.
// The groups supply what the table leaves open about its clusters.
func ReadDesign(t *table.Table, first []bool, g Groups) (d Design, err error) {
	s := t.Sampling()
	s.Clusters, s.MaxCluster = cmp.Or(s.Clusters, g.Name), cmp.Or(s.MaxCluster, g.Largest)
	d = Design{Stated: s, LargestWeight: 1, LargestCluster: 1}
	if s.Weights != "" {
		err = d.readWeights(t)
	}
	if s.Prevalence > 0 {
		if !slices.Contains(first, true) || !slices.Contains(first, false) {
			return d, errors.New("a Prevalence needs rows with each outcome")
		}
		d.First, d.Weights = first, restoring(s.Prevalence, first)
		d.LargestWeight = slices.Max(d.Weights)
	}
	if s.Clusters != "" && err == nil {
		err = d.readClusters(t, g.Keys)
	}
	if s.Time != "" && err == nil {
		d.Times, err = Keys(t, "Time", s.Time, true)
	}
	if s.Prevalence > 0 && s.Clusters != "" || s.Time != "" && !d.Timed() {
		d.Caveats = []string{Unproved(s.String())}
		if d.Followable() { // Only the clusters are in the way.
			d.Caveats[0] += fmt.Sprintf(" For a panel, make the Time the Clusters, with the most rows that a period could have "+
				"as MaxCluster (--clusters %s --max-cluster N, and for any lags pbnb fit --series %s).", s.Time, s.Clusters)
		}
	}
	d.Caveats = append(d.Caveats, t.Caveats()...)
	return d.WithCap(g.Cap), err
}

// Unproved returns the caveat of a combination of settings that no theorem covers.
func Unproved(settings string) string {
	return "No theorem covers " + settings + " together. Drop one of them, if the rows allow it. " +
		"If it was not stated but found, state the rest, and that the rows are Independent (--independent)."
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
	var caveats []string
	d.LargestWeight, caveats = largest("weight", "MaxWeight or --max-weight", d.Stated.MaxWeight, d.Weights)
	d.Caveats = append(d.Caveats, caveats...)
	return nil
}

// largest returns the limit on some sizes, and a caveat if it comes from them.
func largest(what, setting string, declared float64, sizes []float64) (limit float64, caveats []string) {
	seen := slices.Max(sizes)
	switch reached := floats.Count(func(size float64) bool { return size >= declared*(1-1e-9) }, sizes); {
	case declared == 0:
		caveats = []string{fmt.Sprintf("The largest possible %s was not declared, "+
			"so the largest in these rows (%.6g) stands in for it. Declare it with %s.", what, seen, setting)}
	case reached > 0 && reached < min(fewestAtLargest, len(sizes)):
		caveats = []string{fmt.Sprintf("The declared largest %s, %g, is the largest in the rows, so it seems read off the data. "+
			"Give %s a limit that is known beforehand.", what, declared, setting)}
	}
	return max(declared, seen), caveats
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
func (d Design) Plain() bool { return d.Stated.Plain() }

func (d Design) byPeriod() bool { return d.Stated.Time != "" && d.Stated.Clusters == d.Stated.Time }

// Timed reports whether certificates follow the order of time.
func (d Design) Timed() bool {
	return d.Followable() && (d.Clusters == nil || d.byPeriod())
}

// Followable reports whether the rows' running mean through time stands for the population.
func (d Design) Followable() bool { return d.Times != nil && !d.weighted() }

// Horizon returns how many periods after a decision its outcome is known, which is 1 unless more is stated.
func (d Design) Horizon() int { return max(d.Stated.Horizon, 1) }

// HorizonStated reports whether the user has said when outcomes become known.
func (d Design) HorizonStated() bool { return d.Stated.Horizon > 0 && !d.HorizonFromLead }

func (d Design) weighted() bool { return d.Stated.Weights != "" || d.Stated.Prevalence > 0 }

// CaseControl reports whether the steps are tuples.
func (d Design) CaseControl() bool { return d.First != nil && d.Clusters == nil }

// Describe says what the design makes of some rows, such as "held-out rows".
func (d Design) Describe(rows string) string {
	switch {
	case d.byPeriod() && d.Timed():
		return rows + " in whole periods"
	case d.Clusters != nil:
		rows += " in whole clusters"
	}
	if d.weighted() {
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
	if d.Base != nil {
		d.Base = Pick(d.Base, rows)
		floats.Mul(d.Weights, d.Base)
	}
	return d
}

// Within returns the design of a part of the population, and its rows. The base tells how far
// each row is in that part, from 0 to 1.
//
// Given which steps hold any of the part, those are still independent, so the other rows go. A
// case-control sample keeps them, since its tuples need both outcomes in their fixed counts.
func (d Design) Within(base []float64) (Design, []int) {
	rows := All(len(base))
	if d.CaseControl() {
		d.Base = base
		return d.Rows(rows), rows
	}
	rows = slices.DeleteFunc(rows, func(i int) bool { return base[i] == 0 })
	weights := make([]float64, len(rows))
	for j, i := range rows {
		weights[j] = d.Weight(i) * base[i]
	}
	d.First = nil // The weights are to stay those of the whole table.
	d = d.Rows(rows)
	d.Weights = weights
	return d, rows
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

// Unit returns a number that row i shares with the others of its cluster, or else of its time.
func (d Design) Unit(i int) float64 {
	switch {
	case d.Clusters != nil:
		return d.Clusters[i]
	case d.Times != nil:
		return d.Times[i]
	}
	return float64(i)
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
