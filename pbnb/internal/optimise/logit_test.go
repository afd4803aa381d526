package optimise

import (
	"math"
	"testing"
)

// With an intercept and one dummy, the fit reproduces each group's log odds.
func TestSaturatedModelHasClosedForm(t *testing.T) {
	x := []float64{1, 0, 1, 0, 1, 1e6, 1, 1e6}
	model, err := FitLogit(t.Context(), x, 2, []bool{true, false, true, false}, []float64{1, 3, 5, 2}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, pair := range map[string][2]float64{
		"intercept":      {model.Coef[0], math.Log(1.0 / 3)},
		"slope":          {model.Coef[1] * 1e6, math.Log(7.5)},
		"curvature":      {model.Hessian.At(0, 0), 3.0/4 + 10.0/7},
		"log likelihood": {model.LogLikelihood, math.Log(0.25) + 3*math.Log(0.75) + 5*math.Log(5.0/7) + 2*math.Log(2.0/7)},
	} {
		if !(math.Abs(pair[0]-pair[1]) < 1e-8) {
			t.Errorf("%s = %g, want %g", name, pair[0], pair[1])
		}
	}
	if model.Separated {
		t.Error("overlapping classes were called separated")
	}
}

func TestRidgeMeetsItsFirstOrderCondition(t *testing.T) {
	model, err := FitLogit(t.Context(), []float64{1, 1, 1}, 1, []bool{true, true, true}, nil, []float64{2})
	if err != nil {
		t.Fatal(err)
	}
	theta := model.Coef[0]
	if gap := 3/(1+math.Exp(theta)) - 2*theta; !(math.Abs(gap) < 1e-9) {
		t.Errorf("the gradient at θ = %g is %g", theta, gap)
	}
}

func TestDegenerateDataGiveFiniteFits(t *testing.T) {
	for _, c := range []struct {
		name      string
		x         []float64
		y         []bool
		want      float64
		separated bool
	}{
		{"separable", []float64{1, -2, 1, -1, 1, 3}, []bool{false, true, true}, 0, true},
		{"one class", []float64{1, -2, 1, -1, 1, 3}, []bool{false, false, false}, 0, true},
		{"collinear", []float64{1, 2, 1, 2, 1, 2}, []bool{false, true, true}, math.Log(4.0 / 27), false},
		{"zero column", []float64{1, 0, 1, 0, 1, 0}, []bool{false, true, true}, math.Log(4.0 / 27), false},
		{"no rows", nil, nil, 0, false},
	} {
		model, err := FitLogit(t.Context(), c.x, 2, c.y, nil, nil)
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		if !(math.Abs(model.LogLikelihood-c.want) < 1e-8) || model.Separated != c.separated || !(math.Abs(model.Coef[1]) < 1e3) {
			t.Errorf("%s: got %+v, want log likelihood %g and separated %t", c.name, model, c.want, c.separated)
		}
	}
}

func TestBadInputIsRefused(t *testing.T) {
	y := []bool{true}
	for name, p := range map[string]likelihood{
		"shape":     {x: []float64{1, 2}, q: 1, y: y},
		"NaN":       {x: []float64{math.NaN()}, q: 1, y: y},
		"overflow":  {x: []float64{1e200}, q: 1, y: y},
		"weight":    {x: []float64{1}, q: 1, y: y, weights: []float64{-1}},
		"precision": {x: []float64{1}, q: 1, y: y, precision: []float64{1, 1}},
	} {
		if _, err := FitLogit(t.Context(), p.x, p.q, p.y, p.weights, p.precision); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
