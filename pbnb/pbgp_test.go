package pbnb

import (
	"math"
	"reflect"
	"slices"
	"testing"
)

func TestPBGPFollowsThePaper(t *testing.T) {
	if testing.Short() {
		t.Skip("36 runs of the sampler are too slow for -short")
	}
	data, model := bowl(t, 100, 9), PBGP(bowlPayoff).Predictors("x").Seed(3)
	fits, err := model.FitEach(t.Context(), data, []ClassWeights{EqualWeights, ParameterWeights, ValidatedWeights})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range [][3]float64{{1, 1, 1}, {2, 3, 4}} {
		for k, class := range fits[i].Posterior.Classes {
			if share := want[k] / (want[0] + want[1] + want[2]); !(math.Abs(class.Prior-share) < 1e-12) {
				t.Errorf("%v: %s has prior weight %g, want %g", ClassWeights(i), class.Name, class.Prior, share)
			}
		}
	}
	classes := fits[2].Posterior.Classes
	eta := math.Log(classes[0].Prior/classes[2].Prior) / (math.Sqrt(math.Log(4)) - math.Sqrt(math.Log(2)))
	if !slices.Contains([]float64{0.25, 0.5, 1, 2, 4, 8}, math.Round(eta*1e6)/1e6) {
		t.Errorf("CV: the class weights imply η = %g", eta)
	}

	for _, fit := range fits {
		s := fit.Selection
		if len(s.Values) != 295 || s.Values[0] != 97.5 || s.Values[294] != 1600 || fit.Posterior.Rungs[0].Lambda != s.Values[s.Best] {
			t.Errorf("voting at λ = %g, from the candidates %g", fit.Posterior.Rungs[0].Lambda, s.Values)
		}
		if !(s.Scores[s.Best] < fit.Fitted.Always[1].Regret && s.Scores[s.Best] > 0) {
			t.Errorf("the cross-validated regret is %g", s.Scores[s.Best])
		}
		for _, c := range fit.Certificates() {
			if c.Rigorous() {
				t.Errorf("the published sampler is not frozen, and yet: %v", c)
			}
		}
	}
	alone := fitLearner(t, model.ClassWeights(ParameterWeights), data)
	if !reflect.DeepEqual(alone.core.Record, fits[1].core.Record) || !reflect.DeepEqual(alone.Posterior, fits[1].Posterior) {
		t.Error("sharing the runs changed the fit")
	}
	if v := alone.Convergence; v == nil || !(v.LogZError > 0) || len(v.WeightErrors) != 3 {
		t.Errorf("convergence: %+v", v)
	}
}
