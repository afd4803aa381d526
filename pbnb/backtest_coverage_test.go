package pbnb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// wanderingPrice has 700 periods, in which y is whether a Gaussian walk rises over the next h steps.
// The predictor x is an AR(1) with the coefficient 0.95, and a variance of 1. Each step has the mean
// skill·x, so that with no skill this is a placebo: no decision is expected to gain anything.
func wanderingPrice(h int, skill float64, seed uint64) *table.Table {
	const periods = 700
	rng := rand.New(rand.NewPCG(seed, uint64(h)))
	x, walk := []float64{rng.NormFloat64()}, []float64{0}
	for k := range periods + h {
		walk = append(walk, walk[k]+skill*x[k]+rng.NormFloat64())
		x = append(x, 0.95*x[k]+math.Sqrt(1-0.95*0.95)*rng.NormFloat64())
	}
	return must(table.New(column("t", periods, func(k int) float64 { return float64(k) }), table.Numbers("x", x[:periods]),
		column("y", periods, func(k int) float64 { return float64(oneIf(walk[k+h] > walk[k])) })))
}

// everCertifies reports whether the limit was above 0 at any look.
func everCertifies(result *pbnb.Certification) bool {
	return slices.ContainsFunc(result.Monitor.Looks, func(look pbnb.Look) bool { return look.Lower > 0 })
}

// The gain is over never acting, which is easier to beat by luck than the better constant rule.
func TestBacktestsOfAPlaceboSeldomCertify(t *testing.T) {
	learner := pbnb.ML(winOrLose.Against("x > 100")).Predictors("x")
	runs := coverageRuns(t, 20)
	for _, c := range []struct{ horizon, stated int }{{1, 1}, {6, 6}, {12, 12}, {12, 1}} {
		t.Run(fmt.Sprintf("horizon %d stated as %d", c.horizon, c.stated), func(t *testing.T) {
			certified := 0
			for run := range runs {
				data := inTime(wanderingPrice(c.horizon, 0, uint64(run)), c.stated)
				certified += oneIf(everCertifies(backtested(t, pbnb.Backtest(learner, data))))
			}
			t.Logf("%d of %d runs certified a gain at some look", certified, runs)
			if honest := c.stated == c.horizon; honest && tooOften(certified, runs, 0.05) {
				t.Error("that is too often")
			} else if !honest && certified*10 < runs {
				t.Error("a false horizon did no harm, so this shows nothing")
			}
		})
	}
}

func TestBacktestsCertifyARealSignal(t *testing.T) {
	runs := min(coverageRuns(t, 4), 200)
	for _, horizon := range []int{1, 6} {
		certified := 0
		for run := range runs {
			data := inTime(wanderingPrice(horizon, 0.7, uint64(run)), horizon)
			gain := backtested(t, pbnb.Backtest(pbnb.ML(winOrLose).Predictors("x"), data)).Certificates()[0]
			certified += oneIf(*gain.Lower > 0 && gain.Rigorous())
		}
		t.Logf("at a horizon of %d, %d of %d runs certified a gain at the last look", horizon, certified, runs)
		if certified*2 < runs {
			t.Error("that is too seldom")
		}
	}
}
