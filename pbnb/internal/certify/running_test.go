package certify

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestRatioAndOneLookMatchReference(t *testing.T) {
	gains, totals, sizes := referenceGains(), make([]float64, 200), make([]float64, 200)
	for t, g := range gains {
		sizes[t] = float64(1+t%3) / 3
		totals[t] = sizes[t] * g
	}
	if got, err := aimedLimit(totals, sizes, 5, 0.5, 16.0/9, 0.05); err != nil || math.Abs(got-0.2887637) > 1e-7 {
		t.Errorf("the ratio's limit is %.7f, want 0.2887637: %v", got, err)
	}
	// This variance makes the bet 0.1.
	if got := limitAtOneLook(gains, 1, 5, -math.Log(0.05), 0.05); math.Abs(got-0.2489704) > 1e-7 {
		t.Errorf("one look gives %.7f, want 0.2489704", got)
	}
}

// A fair coin is looked at after each of 40 periods. The controls are a limit for one
// look, and a test of each period by itself, both at the same δ.
func TestCoverageOfLooksAndAlarms(t *testing.T) {
	const runs, delta = 2000, 0.05
	random, failures := rand.New(rand.NewPCG(1, 16)), map[string]float64{}
	count := func(name string, failed bool) {
		if failures[name] += 0; failed {
			failures[name] += 1.0 / runs
		}
	}
	for range runs {
		gains := coin.draw(1000, random)
		periods, once, single := slices.Collect(slices.Chunk(gains, 25)), false, false
		for k, period := range periods {
			once = once || k%4 == 3 && newGame(gains[:25*(k+1)], nil, 1, 0, 1, delta).reaches(0)
			single = single || stat.Mean(period, nil) < -1.645/5
		}
		count("running limits", slices.Max(runningLimits(periods, 1, 1, delta)) > 0)
		count("the alarm", slices.Max(evidenceOfFall(periods, 1, 0, 1)) >= 1/delta)
		count("control: aimed bets at ten looks", once)
		count("control: a test of each period", single)
	}
	for name, rate := range failures {
		if t.Logf("%s: %.2f%%", name, 100*rate); rate > delta+3*math.Sqrt(delta/runs) != (name[:7] == "control") {
			t.Errorf("%s fails in %.1f%% of the runs", name, 100*rate)
		}
	}
}

func TestRunningLimitsFollowADrift(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 16))
	periods := [][]float64{lottery{1, 0.1, 1}.draw(2000, random), lottery{1, 0.7, 1}.draw(2000, random)}
	for k, limit := range runningLimits(periods, 1, 1, 0.05) {
		if truth := []float64{0.8, 0.2}[k]; limit > truth || limit < truth-0.12 {
			t.Errorf("after period %d the limit is %.3f, and the mean so far %g", k, limit, truth)
		}
	}
	if fall := evidenceOfFall(periods, 1, 0, 1); fall[0] > 1 || fall[1] < 1e6 {
		t.Errorf("the evidence of a fall is %g", fall)
	}
}
