package sampler

import (
	"math"
	"slices"

	"github.com/pbnb/pbnb/sampler/ieee"
)

// Result is what one run found.
type Result struct {
	// Frozen is true if the ladder and the moves were fixed before the run.
	// Only then is Ẑ unbiased, and Cloud.KL fit for a certificate.
	Frozen bool
	Rungs  []Rung   // One for each step.
	Clouds []*Cloud // One for each λ kept, in rising order.
}

// Last returns the kept cloud of the highest λ, or nil if there is none.
func (r *Result) Last() *Cloud {
	if r == nil || len(r.Clouds) == 0 {
		return nil
	}
	return r.Clouds[len(r.Clouds)-1]
}

// Rung reports one step up the ladder.
type Rung struct {
	Lambda     float64 // Inverse temperature reached.
	ESS        float64 // Effective sample size before resampling, summed over the islands.
	Acceptance float64 // Share of proposed moves accepted.
	LogZ       float64 // Estimate of ln Z at Lambda.
	Resampled  bool    // Whether any island resampled.
	Moves      int     // Metropolis moves tried by each particle.
}

// Cloud is a weighted sample from the target at one λ.
type Cloud struct {
	Lambda float64
	Dim    int // Coordinates of each particle.
	// Theta holds the particles, one after another. Each value is exactly a
	// float32.
	Theta []float64
	// Weights sum to 1. An island's total is proportional to its Ẑ.
	Weights []float64
	// Energy is each particle's energy, as the Energy returned it.
	Energy []float64
	// LogZ is the logarithm of the mean of the islands' Ẑ.
	LogZ float64
	// LogZError is the Monte Carlo standard error of LogZ, judged from the
	// spread of the islands. With one island it is unknown, and set to 0.
	LogZError float64
	// Island gives each particle's island, as an index into IslandLogZ.
	Island []int
	// IslandLogZ is each island's own estimate of ln Z. It is −Inf for an island
	// whose particles all had infinite energy.
	IslandLogZ []float64
}

// MeanEnergy returns Σ W_i·E(θ_i). It is NaN for a nil cloud.
func (c *Cloud) MeanEnergy() float64 {
	if c == nil {
		return math.NaN()
	}
	var mean float64
	for i, w := range c.Weights {
		if w > 0 { // A particle of no weight may have infinite energy.
			mean += float64(w * c.Energy[i])
		}
	}
	return mean
}

// KL returns K̂ = −λ·MeanEnergy − LogZ, which estimates the divergence of the
// target from the prior. For a frozen run, a PAC-Bayes bound holds for the
// weighted particles themselves with K̂ in place of that divergence, provided
// that the rung was not picked after seeing the run.
//
// K̂ can come out negative. Raise it to 0 last, after pooling clouds. It is NaN
// for a nil cloud.
func (c *Cloud) KL() float64 {
	if c == nil {
		return math.NaN()
	}
	return float64(-c.Lambda*c.MeanEnergy()) - c.LogZ
}

// poolLogZ returns the logarithm of the mean of the islands' Ẑ.
func poolLogZ(logZ []float64) float64 {
	top := slices.Max(logZ)
	if math.IsInf(top, 0) {
		return top
	}
	var sum float64
	for _, l := range logZ {
		sum += ieee.Exp(l - top)
	}
	return top + ieee.Log(sum/float64(len(logZ)))
}

// logZError estimates the standard error of poolLogZ.
//
// The delta method, sd(Ẑ)/(mean(Ẑ)·√k), never exceeds 1 however far apart the
// islands are, so the spread is taken of the logarithms. The two agree when the
// islands are close. The delta method only serves to count dead islands.
func logZError(logZ []float64) float64 {
	if len(logZ) < 2 {
		return 0
	}
	pooled := poolLogZ(logZ)
	var ratios, logs []float64
	for _, l := range logZ {
		ratios = append(ratios, ieee.Exp(l-pooled))
		if !math.IsInf(l, -1) {
			logs = append(logs, l-pooled)
		}
	}
	sd := deviation(ratios)
	if len(logs) > 1 {
		sd = max(sd, deviation(logs))
	}
	return sd / math.Sqrt(float64(len(logZ)))
}

// deviation returns the standard deviation of a sample.
func deviation(x []float64) float64 {
	mean := ieee.Sum(x) / float64(len(x))
	squares := 0.0
	for _, v := range x {
		squares += float64((v - mean) * (v - mean))
	}
	return math.Sqrt(squares / float64(len(x)-1))
}
