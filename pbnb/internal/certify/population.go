package certify

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// This file makes a population of a pilot's steps, from which a study of any size is drawn cheaply.

// leastPool is the fewest blocks of one length from which studies are drawn.
const leastPool = 4096

// A population is a distribution of steps.
type population struct {
	mean, variance float64 // Of one step's excess.
	// pools[j] holds equally likely blocks of 2ʲ steps. Later ones are added as they are needed.
	pools [][]block
	rng   *rand.Rand
}

// populationLike returns the population of a pilot's steps, as in [aimedLimit], but for a goal's luck.
//
// Luck tilts the steps: one whose residual is r weighs exp(luck·r/√Σr²), which moves the mean by
// about that many standard errors. Unlike a shift it changes how often a rare loss occurs, and so the
// variance too. No tilt can show a loss that the pilot missed, so bad luck also adds one step at the floor.
func populationLike(totals, sizes []float64, floor, centre float64, g goal) *population {
	if sizes == nil {
		sizes = slices.Repeat([]float64{1}, len(totals))
	}
	weights := tilted(totals, sizes, g.luck)
	if g.luck < 0 {
		size := arith.Mean(sizes, nil)
		totals = slices.Concat(totals, []float64{-floor * size})
		sizes = slices.Concat(sizes, []float64{size})
		weights = append(weights, arith.Mean(weights, nil))
	}
	above := func(level float64) []float64 {
		return arith.AddScaledTo(make([]float64, len(totals)), totals, -level, sizes)
	}
	excesses, centred := above(g.target), above(centre)
	p := &population{mean: arith.Mean(excesses, weights), rng: sampling.Stream(0, "population")}
	steps, squares := make([]block, len(totals)), make([]float64, len(totals))
	middle := arith.Mean(centred, weights)
	for t, excess := range excesses {
		steps[t], squares[t] = blockOf(excess, centred[t]-middle), (excess-p.mean)*(excess-p.mean)
	}
	p.variance = arith.Mean(squares, weights)
	p.addPool(inProportion(steps, weights))
	return p
}

// tilted returns the weight of each step under some luck.
func tilted(totals, sizes []float64, luck float64) []float64 {
	ratio := arith.Sum(totals) / arith.Sum(sizes)
	weights := arith.AddScaledTo(make([]float64, len(totals)), totals, -ratio, sizes)
	norm := cmp.Or(arith.Norm(weights), 1)
	for t, residual := range weights {
		weights[t] = arith.Exp(luck * residual / norm)
	}
	return weights
}

// inProportion repeats each step in proportion to its weight. They are taken in the order of their
// excess, so that what rounding takes from one goes to a step like it.
func inProportion(steps []block, weights []float64) []block {
	order := sampling.All(len(steps))
	slices.SortFunc(order, func(s, t int) int { return cmp.Or(cmp.Compare(steps[s].excess, steps[t].excess), s-t) })
	size := len(steps) * ((leastPool-1)/len(steps) + 1)
	pool, perWeight, due := make([]block, 0, size), float64(size)/arith.Sum(weights), 0.0
	for _, t := range order {
		due += float64(weights[t] * perWeight)
		for float64(len(pool))+0.5 < due {
			pool = append(pool, steps[t])
		}
	}
	return pool
}

// blocks returns equally likely blocks of 2ʲ steps. Each is two blocks of half its length, and
// all of those are used, so a rare loss keeps its frequency.
func (p *population) blocks(j int) []block {
	for len(p.pools) <= j {
		halves := p.pools[len(p.pools)-1]
		pool := make([]block, max(len(halves)/2, leastPool))
		order := slices.Concat(p.rng.Perm(len(halves)), p.rng.Perm(len(halves)))
		for i := range pool {
			pool[i] = halves[order[2*i]].plus(halves[order[2*i+1]])
		}
		p.addPool(pool)
	}
	return p.pools[j]
}

// addPool adds the pool of the next length, with the exact mean and variance that such blocks have.
// A large study would detect even a slight error in the mean.
func (p *population) addPool(pool []block) {
	excesses := make([]float64, len(pool))
	for i, b := range pool {
		excesses[i] = b.excess
	}
	length := math.Ldexp(1, len(p.pools))
	mean, scale := arith.Mean(excesses, nil), 0.0
	if variance := arith.PopVariance(excesses); variance > 0 {
		scale = math.Sqrt(length * p.variance / variance)
	}
	for i, excess := range excesses {
		pool[i].excess = float64(length*p.mean) + float64(scale*(excess-mean))
	}
	p.pools = append(p.pools, pool)
}
