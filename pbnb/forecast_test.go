package pbnb_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

func savedAndLoaded(t *testing.T, fit *pbnb.Fit) *pbnb.Rule {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rule.json")
	if err := fit.Save(path); err != nil {
		t.Fatal(err)
	}
	return must(pbnb.Load(path))
}

func TestForecastsRecoverTheTrueChancesAndSurviveSaving(t *testing.T) {
	data, fresh := applicants(4000, 1), applicants(1000, 2)
	chance := columnOf(fresh, "chance")
	// A logit's four coefficients give an error of about 0.4·√(4/4000) = 0.013, and
	// missing scores add 0.005. A forest's leaves hold about 25 rows, so it misses by
	// about 0.8·0.4/√25 = 0.064.
	for name, c := range map[string]struct {
		learner pbnb.Learner
		within  float64
	}{
		"Gibbs":  {quickGibbs(lending), 0.04},
		"ML":     {pbnb.ML(lending).Predictors("score", "job"), 0.03},
		"Forest": {pbnb.Forest(lending).Predictors("score", "job"), 0.07},
	} {
		fit := fitTo(t, c.learner, data)
		forecasts := must(fit.Forecast(fresh))
		var miss float64
		for i, f := range forecasts {
			miss += math.Abs(f.Probability-chance.Float(i)) / float64(fresh.Len())
		}
		wantNear(t, name+"'s mean miss", miss, 0, c.within)
		if len(forecasts) != fresh.Len() || !slices.Equal(must(savedAndLoaded(t, fit).Forecast(fresh)), forecasts) {
			t.Errorf("%s: the %d forecasts change on saving, or are not one for each row", name, len(forecasts))
		}
	}
}

func TestExpectedGainFollowsThePayoffFormulasWithNoOutcome(t *testing.T) {
	u := lending.Pays("refuse", "good", "-0.1 * amount").Pays("refuse", "bad", 0.5)
	// The last row leaves no choice, since granting pays more whatever happens.
	cases := must(table.New(table.Numbers("chance", []float64{0.9, 0.2, 0, 1, 0.5}), table.Numbers("amount", []float64{10, 2, 4, 5, -1})))
	forecasts := must(fitTo(t, toldChances(u), applicants(50, 1)).Forecast(cases))
	for i, want := range []float64{0.9*4 - 0.1*10.5, 0.2*3.2 - 0.8*2.5, -4.5, 3.5, 0.5*2.9 + 0.5*0.5} {
		wantNear(t, "probability", forecasts[i].Probability, columnOf(cases, "chance").Float(i), 0)
		wantNear(t, "expected gain", forecasts[i].ExpectedGain, want, 1e-12)
	}
}

func TestRulesWithNoProbabilitiesSaySo(t *testing.T) {
	data := applicants(150, 3)
	for name, learner := range map[string]pbnb.Learner{
		"blind Gibbs":    quickGibbs(lending).Blind(),
		"blind ML":       pbnb.ML(lending).Predictors("score").Blind(),
		"blind forest":   pbnb.Forest(lending).Predictors("score").Trees(5).Blind(),
		"blind function": toldChances(lending).Blind(),
		"plain prior":    quickGibbs(lending).Prior(pbnb.Prior()),
		"MU":             pbnb.MU(lending).Predictors("score"),
		"Occam tree":     pbnb.OccamTree(lending).Predictors("score"),
		"decisions":      pbnb.Custom("all", lending, learn.DecisionFunc(func(learn.Case) bool { return true })).Predictors("score"),
	} {
		if _, err := fitTo(t, learner, data).Forecast(data); err == nil || !strings.Contains(err.Error(), "has no probabilities") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
