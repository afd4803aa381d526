package sampling

import (
	"math"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

// The rows come in no order, several to a period, with weights. The formula is written out with math.Cos.
func TestErrorsThroughTimeFollowTheFormula(t *testing.T) {
	for _, c := range []struct{ periods, horizon, degrees, units int }{
		{2, 0, 1, 2}, {12, 1, 2, 12}, {124, 0, 9, 124}, {125, 0, 10, 125}, {700, 6, 31, 116}, {700, 24, 14, 29}, {24, 12, 1, 2},
	} {
		rng, n := Stream(1, "errors"), 3*c.periods-1
		d := Design{Stated: table.Sampling{Time: "t", Horizon: c.horizon}}
		var values []float64
		var sum, weight float64
		for _, place := range rng.Perm(n) {
			v, w := rng.NormFloat64()+math.Sin(float64(place)/20), 0.5+rng.Float64()
			values, d.Weights, d.Times = append(values, v), append(d.Weights, w), append(d.Times, float64(7*(place/3)))
			sum, weight = sum+w*v, weight+w
		}
		periods, squares := float64(c.periods), 0.0
		for j := 1; j <= c.degrees; j++ {
			wave := 0.0
			for i, v := range values {
				wave += math.Sqrt(2/periods) * d.Weights[i] * (v - sum/weight) * math.Cos(math.Pi*float64(j)*(d.Times[i]/7+0.5)/periods)
			}
			squares += wave * wave / float64(c.degrees)
		}
		got, want := d.Estimator(n).Mean(values), math.Sqrt(squares*periods)/weight
		if !(math.Abs(got.SE/want-1) < 1e-9) || got.Degrees != c.degrees || got.Units != c.units {
			t.Errorf("%+v: got %+v, want the error %g", c, got, want)
		}
	}
	overlapping := Design{Stated: table.Sampling{Time: "t", Horizon: 2}, Times: []float64{1, 2, 3}}
	if got := overlapping.Estimator(3).Mean([]float64{1, 5, 6}); got != (Mean{Value: 4, Units: 1}) {
		t.Errorf("three periods at a horizon of 2 give %+v", got)
	}
}

// Each firm has its lasting luck, and all share an AR(1), so that the mean's variance is known. Either
// kind of error alone would give about half of it.
func TestErrorsCountClustersAndPeriodsTogether(t *testing.T) {
	const firms, periods, runs, persistence = 40, 200, 100, 0.5
	rng, d := Stream(2, "errors"), Design{Stated: table.Sampling{Time: "t", Clusters: "firm"}}
	for i := range firms * periods {
		d.Times, d.Clusters = append(d.Times, float64(i/firms)), append(d.Clusters, float64(i%firms))
	}
	estimator, values, variance := d.Estimator(firms*periods), make([]float64, firms*periods), 0.0
	for range runs {
		luck, shock := make([]float64, firms), 0.0
		for i := range values {
			if i < firms {
				luck[i] = rng.NormFloat64()
			}
			if i%firms == 0 {
				shock = persistence*shock + rng.NormFloat64()
			}
			values[i] = luck[i%firms] + shock + 10*rng.NormFloat64()
		}
		variance += math.Pow(estimator.Mean(values).SE, 2) / runs
	}
	want := 1.0/firms + 1/(periods*(1-persistence)*(1-persistence)) + 100.0/(firms*periods)
	if !(math.Abs(variance/want-1) < 0.1) {
		t.Errorf("the variance is estimated as %.4f, and is %.4f", variance, want)
	}
}

func TestALongSeriesIsSummedIntoStretches(t *testing.T) {
	const n = 50_000
	rng, d, values := Stream(3, "errors"), Design{Stated: table.Sampling{Time: "t"}}, make([]float64, n)
	for i := range values {
		values[i], d.Times = rng.NormFloat64(), append(d.Times, float64(i))
	}
	// On 100 degrees, an error itself errs by 7%.
	if got := d.Estimator(n).Mean(values); got.Degrees != 100 || !(math.Abs(got.SE*math.Sqrt(n)-1) < 0.25) {
		t.Errorf("got %+v, want an error near %g", got, 1/math.Sqrt(n))
	}
}
