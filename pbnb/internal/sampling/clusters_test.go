package sampling

import (
	"math"
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

// clustersOf returns a design whose clusters have these sizes, and no declared largest.
func clustersOf(sizes ...int) Design {
	d := Design{Stated: table.Sampling{Clusters: "firm"}, LargestWeight: 1}
	for key, size := range sizes {
		d.Clusters = append(d.Clusters, slices.Repeat([]float64{float64(key)}, size)...)
	}
	return d
}

func TestACapCoversAllButAHundredthOfTheRows(t *testing.T) {
	pairs := slices.Repeat([]int{2}, 495)
	for largest, want := range map[int]int{2: 2, 10: 2, 11: 11} {
		if got := clustersOf(append(pairs, largest)...).Cap(); got != want {
			t.Errorf("990 rows in pairs and %d in one cluster: got the cap %d, want %d", largest, got, want)
		}
	}
}

func TestOnlyClustersOfUndeclaredSizeAreCapped(t *testing.T) {
	for stated, want := range map[table.Sampling]int{
		{}: 0, {Clusters: "firm"}: 2, {Clusters: "firm", MaxCluster: 3}: 0, {Clusters: "day", Time: "day"}: 0,
	} {
		d := fiveRows(t, stated)
		capped := d.WithCap(1)
		if d.Cap() != want || capped.Capped != (want > 0) || (capped.Unbounded != nil) != (stated.Time != "") {
			t.Errorf("%#v: the cap is %d, and with one the design is %+v", stated, d.Cap(), capped)
		}
	}
}

func TestAThinnedClusterWeighsNoMoreThanTheCap(t *testing.T) {
	d := clustersOf(1, 4, 2).WithCap(2)
	d.Weights = []float64{3, 1, 1, 2, 2, 1, 1}
	if got, want := d.Thinned().Weights, []float64{3, 0.5, 0.5, 1, 1, 1, 1}; !slices.Equal(got, want) {
		t.Errorf("got the weights %v, want %v", got, want)
	}
	if got := clustersOf(1, 4, 2).Thinned().Weights; got != nil {
		t.Errorf("with no cap the weights are %v", got)
	}
}

func TestARowWithNoValueIsAClusterByItself(t *testing.T) {
	keys := GroupsOf(table.Numbers("firm", []float64{7, math.NaN(), 7, math.NaN(), 0})).Keys
	if got, want := Firsts(keys), []int{0, 1, 3, 4}; !slices.Equal(got, want) {
		t.Errorf("clusters begin at the rows %v, want %v", got, want)
	}
}
