package sampling

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/table"
)

// fiveRows returns a design for the fiveValues.
func fiveRows(t *testing.T, stated table.Sampling) Design {
	t.Helper()
	return designOf(t, stated, []bool{true, false, false, true, false},
		table.Numbers("weight", []float64{1, 2, 1, 3, 1}),
		table.Categories("firm", []string{"b", "a", "b", "c", "a"}),
		table.Categories("day", []string{"2024-03-01", "2023-12-31", "2024-03-01", "2024-01-15", "2023-12-31"}))
}

var fiveValues = []float64{10, -4, 2, 1, 7}

func TestStepsAreClusterTotalsOverTheLargestPossibleWeight(t *testing.T) {
	d := fiveRows(t, table.Sampling{Weights: "weight", MaxWeight: 4, Clusters: "firm", MaxCluster: 4})
	totals, sizes := d.Steps(fiveValues, Stream(1, "steps"))
	got := map[float64]float64{}
	for k, total := range totals {
		got[16*total] = 16 * sizes[k]
	}
	if want := map[float64]float64{12: 2, -1: 3, 3: 3}; !reflect.DeepEqual(got, want) || d.Caveats != nil {
		t.Errorf("the totals have the weights %v, want %v; the caveats are %q", got, want, d.Caveats)
	}
}

func TestPlainStepsAreShuffled(t *testing.T) {
	values := make([]float64, 50)
	floats.Span(values, 1, 50)
	steps, sizes := Design{}.Steps(values, Stream(1, "steps"))
	if sizes != nil || slices.IsSorted(steps) || !slices.Equal(slices.Sorted(slices.Values(steps)), values) {
		t.Errorf("the steps are %v, with the sizes %v", steps, sizes)
	}
}

func TestEveryTupleStandsForThePopulation(t *testing.T) {
	d := fiveRows(t, table.Sampling{Prevalence: 0.1})
	values, want := []float64{30, -2, -2, 30, -2}, 0.1*30+0.9*-2
	tuples, _ := d.Steps(values, Stream(1, "steps"))
	if len(tuples) != 2 || !(math.Abs(tuples[0]-want) <= 1e-12 && math.Abs(tuples[1]-want) <= 1e-12) {
		t.Errorf("the tuples are %v, want two of %g", tuples, want)
	}
	for _, rows := range [][]int{All(5), {0, 1, 2}, {0, 3, 4}} {
		mean := floats.Sum(d.Rows(rows).Totals(Pick(values, rows))) / float64(len(rows))
		if !(math.Abs(mean-want) <= 1e-12) {
			t.Errorf("rows %v have the weighted mean %g, want %g", rows, mean, want)
		}
	}
	if d.Rows([]int{1, 2}).Usable("rows") == nil {
		t.Error("rows with one outcome stand for the population")
	}
}

func TestPeriodsComeInTheOrderOfTime(t *testing.T) {
	for stated, want := range map[table.Sampling][][]float64{
		{Time: "day"}: {{-4, 7}, {1}, {10, 2}},
		{Time: "day", Clusters: "day", MaxCluster: 4}: {{0.75}, {0.25}, {3}},
	} {
		if d := fiveRows(t, stated); !d.Timed() || !reflect.DeepEqual(d.InOrder(fiveValues), want) {
			t.Errorf("%s: got %v, want %v", stated, d.InOrder(fiveValues), want)
		}
	}
}

func TestADesignSaysWhenNoTheoremCoversIt(t *testing.T) {
	for stated, doubtful := range map[table.Sampling]bool{
		{Weights: "weight", MaxWeight: 4}:                  false,
		{Weights: "weight"}:                                true,
		{Weights: "weight", MaxWeight: 3}:                  true, // It was read off the rows.
		{Clusters: "firm", MaxCluster: 3}:                  false,
		{Clusters: "firm"}:                                 true,
		{Clusters: "day", Time: "day", MaxCluster: 3}:      false,
		{Clusters: "day", Time: "day"}:                     true,
		{Clusters: "firm", MaxCluster: 3, Time: "day"}:     true,
		{Clusters: "firm", MaxCluster: 3, Prevalence: 0.1}: true,
		{Weights: "weight", MaxWeight: 4, Time: "day"}:     true,
	} {
		d := fiveRows(t, stated)
		if got := slices.Concat(d.Caveats, d.Unbounded); (got != nil) != doubtful {
			t.Errorf("%#v has the caveats %q", stated, got)
		}
	}
}

func TestAMeanOverPeriodsBecomesOnePerRow(t *testing.T) {
	for _, stated := range []table.Sampling{{Time: "day"}, {Time: "day", Clusters: "day", MaxCluster: 7}} {
		d := fiveRows(t, stated)
		steps := slices.Concat(d.InOrder(fiveValues)...)
		if got := d.PerRow(floats.Sum(steps)/float64(len(steps)), len(steps), 5); !(math.Abs(got-3.2) <= 1e-12) {
			t.Errorf("%s: the mean per row is %g, want 3.2", stated, got)
		}
	}
}

func TestStepsByValueIgnoreTheOrderOfTheRows(t *testing.T) {
	for _, stated := range []table.Sampling{
		{}, {Prevalence: 0.1}, {Clusters: "person"}, {Weights: "month"}, {Weights: "month", Clusters: "person"},
	} {
		d, values, rng := panel(t, 1, stated), make([]float64, 240), Stream(1, "values")
		for i := range values {
			values[i] = float64(rng.IntN(3)) / 10 // Many tie, and their sums depend on their order.
		}
		steps := func(order []int) [2][]float64 {
			sorted, values := d.Rows(order).ByValue(Pick(values, order))
			totals, sizes := sorted.Steps(values, Stream(1, "steps"))
			return [2][]float64{totals, sizes}
		}
		if !reflect.DeepEqual(steps(rng.Perm(240)), steps(All(240))) {
			t.Errorf("%s: a shuffle changes the steps", stated)
		}
	}
}
