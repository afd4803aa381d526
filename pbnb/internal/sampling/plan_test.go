package sampling

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

// panel returns the design of 240 rows in no order, from 60 people over 12 months. A quarter
// have the first outcome.
func panel(t *testing.T, seed uint64, stated table.Sampling) Design {
	t.Helper()
	const n = 240
	rng := Stream(seed, "panel")
	people, months, first := make([]float64, n), make([]float64, n), make([]bool, n)
	for i, place := range rng.Perm(n) {
		people[i] = float64(rng.IntN(60))
		months[i] = float64(rng.IntN(12))
		first[i] = place < n/4
	}
	return designOf(t, stated, first, table.Numbers("person", people), table.Numbers("month", months))
}

func designOf(t *testing.T, stated table.Sampling, first []bool, columns ...*table.Column) Design {
	t.Helper()
	data, err := table.New(columns...)
	if err != nil {
		t.Fatal(err)
	}
	if data, err = data.Sampled(stated); err != nil {
		t.Fatal(err)
	}
	d, err := ReadDesign(data, first, Groups{})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func planOf(t *testing.T, s Scheme, d Design, preparation float64, seed uint64) Plan {
	t.Helper()
	p, err := s.Plan(d, 240, Needs{Preparation: preparation}, seed)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func overlap(a, b []float64) bool {
	return slices.ContainsFunc(a, func(key float64) bool { return slices.Contains(b, key) })
}

func TestAPlanPartitionsTheRows(t *testing.T) {
	for _, stated := range []table.Sampling{
		{}, {Prevalence: 0.1}, {Clusters: "person"}, {Time: "month"}, {Time: "month", Clusters: "month"},
	} {
		for seed := range uint64(10) {
			d := panel(t, seed, stated)
			p := planOf(t, Scheme{Random, 0.3}, d, 0.25, seed)
			if !slices.Equal(Sorted(slices.Concat(p.Fitted, p.Held)), All(240)) {
				t.Fatalf("%s: fitted %v, and held out %v", stated, p.Fitted, p.Held)
			}
			if !p.Prepared || !slices.Equal(Sorted(slices.Concat(p.Preparation, p.Certified)), All(len(p.Fitted))) {
				t.Fatalf("%s: prepared %v, and certified %v", stated, p.Preparation, p.Certified)
			}
			held, prepared := float64(len(p.Held))/240, float64(len(p.Preparation))/float64(len(p.Fitted))
			if !(math.Abs(held-0.3) <= 0.1 && math.Abs(prepared-0.25) <= 0.1) {
				t.Errorf("%s: %g are held out, and %g prepare", stated, held, prepared)
			}
			checkApart(t, d, [][]int{Pick(p.Fitted, p.Preparation), Pick(p.Fitted, p.Certified), p.Held})
		}
	}
}

// checkApart wants each part in order, of clusters of its own, and earlier than the next.
func checkApart(t *testing.T, d Design, parts [][]int) {
	t.Helper()
	for k, part := range parts {
		later := slices.Concat(parts[k+1:]...)
		if !slices.IsSorted(part) || overlap(Pick(d.Clusters, part), Pick(d.Clusters, later)) {
			t.Errorf("%s: part %d is out of order, or shares a cluster", d.Stated, k)
		}
		own, next := Pick(d.Times, part), Pick(d.Times, later)
		if len(next) > 0 && !(slices.Max(own) < slices.Min(next)) {
			t.Errorf("%s: part %d is not before the next", d.Stated, k)
		}
	}
}

func TestCalibrationRowsAreApartFromTheFittedAndTheHeldOut(t *testing.T) {
	for _, stated := range []table.Sampling{
		{}, {Prevalence: 0.1}, {Clusters: "person"}, {Time: "month"}, {Time: "month", Clusters: "month"},
	} {
		for seed := range uint64(10) {
			d, scheme := panel(t, seed, stated), []Scheme{{Random, 0.3}, {}}[seed%2]
			p, err := scheme.Plan(d, 240, Needs{Preparation: 0.25, Calibration: true}, seed)
			if err != nil {
				t.Fatal(err)
			}
			parts := [][]int{Pick(p.Fitted, p.Preparation), Pick(p.Fitted, p.Certified), p.Calibration, p.Held}
			if !slices.Equal(Sorted(slices.Concat(parts...)), All(240)) {
				t.Fatalf("%s: the parts are %v", stated, parts)
			}
			if share := float64(len(p.Calibration)) / 240; !(math.Abs(share-0.15) <= 0.07) {
				t.Errorf("%s: %g calibrate", stated, share)
			}
			if plain := planOf(t, scheme, d, 0, seed); !slices.Equal(p.Held, plain.Held) || !slices.Equal(p.Seen(), plain.Fitted) {
				t.Errorf("%s: calibrating changes the holdout", stated)
			}
			checkApart(t, d, parts)
		}
	}
}

func TestCalibrationTakesAFixedNumberOfRows(t *testing.T) {
	calibrating := func(d Design, rows int) ([]int, error) {
		p, err := Scheme{}.Plan(d, rows, Needs{Calibration: true}, 1)
		return p.Calibration, err
	}
	d := panel(t, 1, table.Sampling{Prevalence: 0.1})
	rows, err := calibrating(d, 240)
	first := slices.DeleteFunc(Pick(d.First, rows), func(is bool) bool { return !is })
	if err != nil || len(rows) != 36 || len(first) != 9 {
		t.Errorf("%d rows calibrate, and %d have the first outcome, want 36 and 9; the error is %v", len(rows), len(first), err)
	}
	if rows, err = calibrating(Design{}, 210_000); err != nil || len(rows) != 30_000 {
		t.Errorf("%d of 210,000 rows calibrate, want 30,000; the error is %v", len(rows), err)
	}
	if _, err = calibrating(Design{Clusters: []float64{7, 7, 7}}, 3); err == nil {
		t.Error("a single cluster was divided")
	}
}

func TestAHoldoutIsBothLaterAndOfOtherPeople(t *testing.T) {
	for seed := range uint64(10) {
		d := panel(t, seed, table.Sampling{Time: "month", Clusters: "person"})
		p := planOf(t, Scheme{Random, 0.3}, d, 0.25, seed)
		if !(slices.Max(Pick(d.Times, p.Fitted)) < slices.Min(Pick(d.Times, p.Held))) {
			t.Errorf("seed %d: a held-out row is no later than a fitted one", seed)
		}
		people := Pick(d.Clusters, p.Fitted)
		if overlap(people, Pick(d.Clusters, p.Held)) ||
			overlap(Pick(people, p.Preparation), Pick(people, p.Certified)) {
			t.Errorf("seed %d: a person has two parts", seed)
		}
		for j := range people {
			for k := range j {
				if (people[j] == people[k]) != (p.Units.Unit(j) == p.Units.Unit(k)) {
					t.Fatalf("seed %d: the units of fitted rows %d and %d do not follow their people", seed, j, k)
				}
			}
		}
	}
}

func TestWithNothingSetAsideEveryRowDoesEverything(t *testing.T) {
	p, all := planOf(t, Scheme{}, Design{}, 0, 1), All(240)
	parts := [][]int{p.Fitted, p.Preparation, p.Certified}
	if p.Held != nil || p.Prepared || !reflect.DeepEqual(parts, [][]int{all, all, all}) {
		t.Errorf("got %+v", p)
	}
	if got := planOf(t, Scheme{Last, 0.25}, Design{}, 0, 1).Held; !slices.Equal(got, all[180:]) {
		t.Errorf("the last quarter is %v", got)
	}
	if _, err := (Scheme{Random, 0.5}).Plan(Design{Clusters: []float64{7, 7, 7}}, 3, Needs{}, 1); err == nil {
		t.Error("a single cluster was divided")
	}
}

func TestEveryRowIsHeldOutEquallyOften(t *testing.T) {
	const seeds = 300
	counts := make([]float64, 240)
	for seed := range uint64(seeds) {
		for _, i := range planOf(t, Scheme{Random, 0.3}, Design{}, 0, seed).Held {
			counts[i]++
		}
	}
	for i, count := range counts {
		if !(math.Abs(count-0.3*seeds) <= 4.5*math.Sqrt(seeds*0.3*0.7)) {
			t.Errorf("row %d was held out under %g of %d seeds", i, count, seeds)
		}
	}
}

func TestAHoldoutHasAFixedNumberOfIndependentSteps(t *testing.T) {
	for seed := range uint64(10) {
		d := panel(t, seed, table.Sampling{Prevalence: 0.1})
		first := Pick(d.First, planOf(t, Scheme{Random, 0.3}, d, 0, seed).Held)
		if got := len(slices.DeleteFunc(first, func(is bool) bool { return !is })); got != 18 {
			t.Errorf("seed %d: %d of the 60 rows with the first outcome are held out, want 18", seed, got)
		}

		// Twenty clusters, of 4 or 20 rows.
		d = Design{}
		for cluster := range 20 {
			d.Clusters = append(d.Clusters, slices.Repeat([]float64{float64(cluster)}, 4+16*(cluster%2))...)
		}
		p := planOf(t, Scheme{Random, 0.3}, d, 0, seed)
		if got := len(d.Rows(p.Held).Sizes(len(p.Held))); got != 6 {
			t.Errorf("seed %d: %d of the 20 clusters are held out, want 6", seed, got)
		}
		if got, want := p.HeldRows(d), 6*float64(len(p.Fitted))/14; !(math.Abs(got-want) <= 1e-9) {
			t.Errorf("seed %d: the holdout is taken to have %g rows, want %g", seed, got, want)
		}
	}
}
