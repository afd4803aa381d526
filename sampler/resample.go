package sampler

// offspring sets count[i] to the number of copies that systematic resampling
// makes of particle i, given weights that sum to 1 and u uniform in [0, 1).
// At least one weight must be positive.
func offspring(count []int, weights []float64, u float64) {
	n := len(weights)
	var cumulative float64
	made, last := 0, 0
	for i, w := range weights {
		count[i] = 0
		if w > 0 {
			last = i
		}
		cumulative += float64(w * float64(n))
		for made < n && float64(made)+u < cumulative {
			count[i]++
			made++
		}
	}
	// Rounding may leave the sum short. What is missing must not go to a final
	// particle of weight zero.
	count[last] += n - made
}

// resample gives an island's particles equal weights. Survivors stay where they
// are, and their extra copies take the places of the others.
func (p *population) resample(isle *island) {
	count, weights := p.count[isle.from:isle.to], p.weight[isle.from:isle.to]
	offspring(count, weights, float64(p.rng.Float64()))
	free := 0
	for i, copies := range count {
		weights[i] = 1 / float64(len(weights))
		for ; copies > 1; copies-- {
			for count[free] != 0 {
				free++
			}
			to, from := isle.from+free, isle.from+i
			p.theta.duplicate(to, from)
			p.energy[to], p.logPrior[to] = p.energy[from], p.logPrior[from]
			free++
		}
	}
}
