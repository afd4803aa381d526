package certify

import (
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// This file forecasts the limit on a constraint's rate. A fit asks for that of every candidate
// that fails, so it takes formulas and no simulation.

// forecastCount forecasts a Clopper–Pearson limit. That reaches the target t just if a binomial test
// rejects it, which in n trials takes a share of successes of about
//
//	t + z·√(t(1−t)/n) + (1/2 + (z²−1)(1−2t)/6)/n,
//
// where z is the normal quantile of 1 − δ. The last term allows for whole counts and for skew.
func (r rates) forecastCount(g goal) (forecast, error) {
	share, target, trials := r.parts[0].Mean, g.target, float64(r.parts[0].Rows)
	if trials == 0 {
		return hopeless, nil
	}
	if r.rate.AtMost() {
		share, target = 1-share, 1-target
	}
	if target >= 1 {
		return hopeless, nil
	}
	share, target = wilson(share, trials, g.luck), max(target, 0)
	rows, z := len(r.rate.Values), -arith.NormalQuantile(g.delta)
	deviation := math.Sqrt(share * (1 - share) * float64(rows) / trials)
	correction := 0.5 + (float64(z*z)-1)*(1-float64(2*target))/6
	return normalForecast(rows, 0, func(studyRows int, shift float64) (float64, error) {
		n := float64(studyRows) * trials / float64(rows)
		needed := target + float64(z*math.Sqrt(target*(1-target)/n)) + correction/n
		return share + float64(shift*deviation) - needed, nil
	})
}

// wilson returns the rate that lies z of its own standard errors above a share of n trials. Unlike
// the share's standard error, that allows for a failure that the trials did not show.
func wilson(share, n, z float64) float64 {
	prior := z * z / n
	width := math.Sqrt((float64(share*(1-share)) + float64(prior/4)) / n)
	return min(max((share+float64(prior/2)+float64(z*width))/(1+prior), 0), 1)
}

// forecastByRoot forecasts any other limit roughly, from its present margin. It takes that
// and the standard error to shrink with the root of the rows.
func (r rates) forecastByRoot(margin float64, g goal) (forecast, error) {
	wanted := r.rate.Constraint
	wanted.Limit = g.target
	estimate, se := r.rate.Estimate(r.Design)
	rows := len(r.rate.Values)
	deviation := se * math.Sqrt(float64(rows))
	return normalForecast(rows, g.luck, func(studyRows int, shift float64) (float64, error) {
		shrunk := float64(margin * math.Sqrt(float64(rows)/float64(studyRows)))
		return wanted.Room(estimate) + float64(shift*deviation) - shrunk, nil
	})
}
