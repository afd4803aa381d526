package pbnb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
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

// The gain is over never acting, which is easier to beat by luck than the better constant rule. A horizon
// that is not stated must do harm, or the test would show nothing, and those certificates must be indicative.
func TestBacktestsOfAPlaceboSeldomCertify(t *testing.T) {
	learner := pbnb.ML(winOrLose.Against("x > 100")).Predictors("x")
	runs := coverageRuns(t, 12)
	for _, c := range []struct{ horizon, stated int }{{1, 1}, {6, 6}, {12, 12}, {12, 0}} {
		t.Run(fmt.Sprintf("horizon %d stated as %d", c.horizon, c.stated), func(t *testing.T) {
			certified, rigorous := 0, 0
			for run := range runs {
				data := inTime(wanderingPrice(c.horizon, 0, uint64(runs+run)), c.stated)
				if result := backtested(t, pbnb.Backtest(learner, data)); pbnb.HighestLimit(result) > 0 {
					certified++
					rigorous += oneIf(result.Certificates()[0].Rigorous())
				}
			}
			t.Logf("%d of %d runs showed a gain at some look, and %d of those were rigorous", certified, runs, rigorous)
			if tooOften(rigorous, runs, 0.05) || c.stated > 0 && tooOften(certified, runs, 0.05) {
				t.Error("that is too often")
			}
			if c.stated == 0 && (certified*10 < runs || rigorous*2 > certified) {
				t.Error("without its horizon, the placebo should often show a gain, and be doubted")
			}
		})
	}
}

func TestBacktestsCertifyARealSignal(t *testing.T) {
	runs := min(coverageRuns(t, 4), 200)
	for _, horizon := range []int{1, 6} {
		certified := 0
		for run := range runs {
			data := inTime(wanderingPrice(horizon, 1, uint64(runs+run)), horizon)
			gain := backtested(t, pbnb.Backtest(pbnb.ML(winOrLose).Predictors("x"), data)).Certificates()[0]
			certified += oneIf(*gain.Lower > 0 && gain.Rigorous())
		}
		t.Logf("at a horizon of %d, %d of %d runs certified a gain at the last look", horizon, certified, runs)
		if certified*2 < runs {
			t.Error("that is too seldom")
		}
	}
}

// No decision has any skill here. The predictor is alike within a period, and the outcome is too if there is a shock.
func TestRowsThatShareAShockAreDoubted(t *testing.T) {
	const periods, each = 30, 50
	runs := min(coverageRuns(t, 4), 500)
	for _, shock := range []float64{0, 1} {
		doubted := 0
		for run := range runs {
			rng := rand.New(rand.NewPCG(uint64(runs+run), 30))
			x := column("x", periods, func(int) float64 { return rng.NormFloat64() })
			luck := column("luck", periods, func(int) float64 { return shock * rng.NormFloat64() })
			data := must(table.New(column("t", periods*each, func(i int) float64 { return float64(i / each) }),
				column("x", periods*each, func(i int) float64 { return x.Float(i/each) + rng.NormFloat64() }),
				column("y", periods*each, func(i int) float64 { return float64(oneIf(luck.Float(i/each)+rng.NormFloat64() > 0)) })))
			gain := func(s table.Sampling) bound.Certificate {
				return backtested(t, pbnb.Backtest(pbnb.ML(winOrLose), must(data.Sampled(s))).Every(15)).Certificates()[0]
			}
			doubted += oneIf(says(gain(table.Sampling{Time: "t", Horizon: 1}).Caveats, "share a shock"))
			timed := must(data.Sampled(table.Sampling{Time: "t", Horizon: 1}))
			fit := fitTo(t, pbnb.ML(winOrLose).Holdout(halved), timed)
			watched := must(pbnb.Certify(pbnb.DecisionsIn("up")).Utility(winOrLose).Unseen().On(t.Context(), must(timed.Derive("up", "x > 0"))))
			doubted += oneIf(says(fit.Headlines()[0].Caveats, "share a shock")) + oneIf(says(watched.Headlines()[0].Caveats, "share a shock"))
			if run == 0 && !(gain(table.Sampling{Time: "t", Horizon: 1, Independent: true}).Rigorous() &&
				gain(table.Sampling{Time: "t", Horizon: 1, Clusters: "t", MaxCluster: each}).Rigorous()) {
				t.Errorf("with a shock of %g, a way out leaves a caveat", shock)
			}
		}
		t.Logf("with a shock of %g, %d of %d backtests, fits and certifications were doubted", shock, doubted, 3*runs)
		if mistakes := math.Abs(float64(doubted) - shock*float64(3*runs)); mistakes > 0.03*float64(3*runs) {
			t.Error("that is too many mistakes")
		}
	}
}
