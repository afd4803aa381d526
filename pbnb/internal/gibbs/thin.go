package gibbs

import (
	"math"
	"math/rand/v2"

	"github.com/pbnb/pbnb/sampler"
)

// DefaultVoters is the fewest voters to which a rung is thinned. The default rule has
// four rungs, and the median of 512 draws lies within an eighteenth of a deviation of the
// posterior's, so only rows that are all but tied can change sides.
const DefaultVoters = 128

// thinning resamples the clouds of a finished run, to make a light rule. The zero value
// keeps them whole.
type thinning struct {
	particles, fewest int
	rng               *rand.Rand
}

// voters returns how many are drawn from a class with some share of a rung, which has
// some weight in the vote. Together the rungs keep half as many as a class has particles.
func (t thinning) voters(rungWeight, classShare float64) int {
	return int(math.Ceil(classShare * max(rungWeight*float64(t.particles)/2, float64(t.fewest))))
}

// apply returns the voters that stand for a class's cloud. A rung that does not vote
// is not saved, and stays whole for the figures.
func (t thinning) apply(c *sampler.Cloud, rungWeight, classShare float64) *sampler.Cloud {
	count := t.voters(rungWeight, classShare)
	if t.rng == nil || rungWeight == 0 || count >= len(c.Weights) {
		return c
	}
	return resample(c, count, t.rng.Float64())
}

// resample draws count particles by systematic resampling, for u uniform in [0, 1), and
// merges the copies of each. A particle's new weight has its old one as its mean, so
// Ẑ·Σ W·g keeps its mean for every g. That is all that the certificates ask of a cloud.
// The draw must be made once, whatever comes of it.
func resample(c *sampler.Cloud, count int, u float64) *sampler.Cloud {
	last := len(c.Weights) - 1
	for c.Weights[last] == 0 {
		last--
	}
	thin := &sampler.Cloud{Lambda: c.Lambda, Dim: c.Dim, LogZ: c.LogZ}
	reach, drawn := 0.0, 0
	for i, w := range c.Weights[:last+1] {
		reach += float64(w * float64(count))
		before := drawn
		for drawn < count && (float64(drawn)+u < reach || i == last) { // Rounding may leave the sum short.
			drawn++
		}
		if drawn > before {
			thin.Theta = append(thin.Theta, c.Theta[i*c.Dim:(i+1)*c.Dim]...)
			thin.Energy = append(thin.Energy, c.Energy[i])
			thin.Weights = append(thin.Weights, float64(drawn-before)/float64(count))
		}
	}
	return thin
}
