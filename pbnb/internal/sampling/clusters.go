package sampling

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Groups tells what is known of a table's clusters, besides what it states. The zero value
// is nothing.
type Groups struct {
	// Name and Keys are the clusters, if the table states none. There is a key for each row.
	Name string
	Keys []float64
	// Largest is a size that was declared for them elsewhere, and Cap one that was learnt.
	Largest, Cap int
}

// GroupsOf returns the clusters that a column names. A row with no value is one by itself.
func GroupsOf(c *table.Column) Groups {
	keys := make([]float64, c.Len())
	for i := range keys {
		keys[i] = float64(c.Code(i))
		if c.IsMissing(i) {
			keys[i] = float64(-1 - i)
		}
	}
	return Groups{Name: c.Name(), Keys: keys}
}

// readClusters takes the given keys, or else those of the stated column.
func (d *Design) readClusters(t *table.Table, keys []float64) (err error) {
	if d.Clusters = keys; keys == nil {
		if d.Clusters, err = Keys(t, "Clusters", d.Stated.Clusters, false); err != nil {
			return err
		}
	}
	what, setting := "cluster", "MaxCluster or --max-cluster"
	if d.byPeriod() {
		what = "period"
	}
	sizes, declared := d.clusterRows(), d.Stated.MaxCluster
	if most := int(slices.Max(sizes)); declared > 0 && most > declared {
		return fmt.Errorf("a %s in column %q has %d rows, above the declared largest of %d: "+
			"give %s the most that any %[1]s could have", what, d.Stated.Clusters, most, declared, setting)
	}
	if keys != nil {
		setting += ", beside Clusters or --clusters"
	}
	d.LargestCluster, d.Unbounded = largest(what, setting, float64(declared), sizes)
	if declared > 0 && d.Unbounded != nil && !d.byPeriod() {
		d.Capped, d.Unbounded = true, nil // It may have been read off the rows, but it serves as a cap.
	}
	return nil
}

// clusterRows counts the rows of each cluster.
func (d Design) clusterRows() []float64 { return Design{Clusters: d.Clusters}.Sizes(len(d.Clusters)) }

const (
	// uncappedShare is the least share of the learning rows that lie in clusters within a cap.
	uncappedShare = 0.99
	// Among manyClusters, one with over giantShare of the rows has no say in the cap. It is
	// often a placeholder, such as customer 0, and would leave no limit worth having.
	manyClusters, giantShare = 30, 0.05
)

// cappable reports whether the clusters lack a largest size, and may be thinned. Periods may
// not: their sizes drift, and a rule may well do worst in the busiest.
func (d Design) cappable() bool {
	return d.Clusters != nil && d.Stated.MaxCluster == 0 && !d.byPeriod()
}

// Cap returns a size within which nearly all the rows' clusters lie, or 0 if they need none.
func (d Design) Cap() int {
	if !d.cappable() {
		return 0
	}
	sizes, within := slices.Sorted(slices.Values(d.clusterRows())), 0.0
	if len(sizes) >= manyClusters {
		sizes = slices.DeleteFunc(sizes, func(size float64) bool { return size > giantShare*float64(len(d.Clusters)) })
	}
	enough := uncappedShare * arith.Sum(sizes)
	for _, size := range sizes {
		within += size
		if within >= enough {
			return int(size)
		}
	}
	return 0
}

// WithCap returns the design with a cap in place of an undeclared largest cluster. It must
// not have been chosen from the rows that are certified. A cap of 0 changes nothing.
func (d Design) WithCap(rows int) Design {
	if rows > 0 && d.cappable() {
		d.LargestCluster, d.Capped, d.Unbounded = float64(rows), true, nil
	}
	return d
}

// Thinned returns the design in which no cluster counts for more rows than the cap. Each
// row of a larger one weighs its chance of being kept if that many were drawn at random,
// which has the mean of such a draw and none of its noise.
func (d Design) Thinned() Design {
	if !d.Capped {
		return d
	}
	sizes := map[float64]float64{}
	for _, key := range d.Clusters {
		sizes[key]++
	}
	weights := make([]float64, len(d.Clusters))
	for i, key := range d.Clusters {
		weights[i] = d.Weight(i) * min(d.LargestCluster/sizes[key], 1)
	}
	d.Weights = weights
	return d
}

// Scope says what a certificate counts, if the clusters are capped.
func (d Design) Scope() string {
	switch {
	case !d.Capped:
		return ""
	case d.LargestCluster == 1:
		return "It counts each cluster as one row."
	}
	return fmt.Sprintf("It counts at most %d rows of a cluster.", int(d.LargestCluster))
}
