package sampler

import (
	"errors"
	"fmt"
	"math"

	"github.com/pbnb/pbnb/sampler/ieee"
	"github.com/pbnb/pbnb/sampler/internal/vec"
)

// raise takes the population to a higher λ, by reweighting and resampling.
func (p *population) raise(lambda float64, effort Effort) (Rung, error) {
	rung := Rung{Lambda: lambda}
	for k := range p.islands {
		isle := &p.islands[k]
		// The paper resamples after the moves, that is, before the next reweighting.
		// Resampling just before the moves lets them separate the copies.
		if effort != Paper {
			p.reweight(isle, lambda-p.lambda)
			rung.ESS += isle.ess
		}
		if isle.ess > 0 && isle.ess < effort.resampleBelow()*float64(isle.to-isle.from) {
			p.resample(isle)
			rung.Resampled = true
		}
		if effort == Paper {
			p.reweight(isle, lambda-p.lambda)
			rung.ESS += isle.ess
		}
	}
	p.lambda = lambda
	if rung.ESS == 0 {
		return rung, errors.New("sampler: every particle has infinite energy: " +
			"use more particles, or a prior with more mass where the energy is finite")
	}
	rung.LogZ = poolLogZ(p.islandLogZ(nil))
	if math.IsInf(rung.LogZ, 0) || math.IsNaN(rung.LogZ) {
		return rung, fmt.Errorf("sampler: λ times the energy overflows at λ = %g: "+
			"rescale the energy or shorten the ladder", lambda)
	}
	return rung, nil
}

// reweight multiplies an island's weights by exp(−step·E), and its Ẑ by their sum.
func (p *population) reweight(isle *island, step float64) {
	weights, energies := p.weight[isle.from:isle.to], p.energy[isle.from:isle.to]
	// At large λ every exp(−step·E) underflows, so measure E from its least.
	lowest := p.lowestEnergy(isle.from, isle.to)
	if math.IsInf(lowest, 1) {
		isle.logZ, isle.ess = math.Inf(-1), 0
		clear(weights)
		return
	}
	vec.Decay(weights, energies, lowest, step)
	sum := ieee.Sum(weights)
	isle.logZ += ieee.Log(sum) - float64(step*lowest)
	for i := range weights {
		weights[i] /= sum
	}
	isle.ess = 1 / ieee.Dot(weights, weights)
}

// lowestEnergy returns the least energy among the particles in [from, to) that
// have any weight.
func (p *population) lowestEnergy(from, to int) float64 {
	lowest := math.Inf(1)
	weights := p.weight[from:to]
	for i, e := range p.energy[from:to] {
		if e < lowest && weights[i] > 0 {
			lowest = e
		}
	}
	return lowest
}
