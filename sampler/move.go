package sampler

import (
	"context"
	"math"
	"slices"

	"github.com/pbnb/pbnb/sampler/internal/vec"
)

// A kernel says how particles move at one rung. It rests on a normal
// approximation N(m, L·Lᵀ) of the target. With u = L⁻¹(θ − m) and z standard
// normal, it proposes
//
//	u′ = √(1 − s²)·u + s·z,
//
// the preconditioned Crank–Nicolson step of Cotter, Roberts, Stuart and White.
// This leaves the approximation invariant, so Metropolis and Hastings's rule only
// has to correct for the difference, and long steps are accepted even with many
// coordinates. The paper's random walk, u′ = u + s·z, is the case of no pull
// towards m.
type kernel struct {
	moves    int
	factor   vec.Triangle // L.
	whitener whitener     // From θ to u. The random walk has none.
	// Each proposal picks one of these pairs at random: s, and √(1 − s²) − 1.
	spread, pull [stepSizes]float32
}

const stepSizes = 16

// move applies the kernel to every particle and returns the share of proposals
// accepted.
func (p *population) move(ctx context.Context, k *kernel) (float64, error) {
	err := p.crew.each(func(from, to int, s *scratch) error {
		s.accepted = 0
		theta := p.theta.part(from, to)
		proposal := s.proposal
		proposal.n = theta.n
		for range k.moves {
			for b := range theta.blocks() {
				k.propose(proposal.padded(b), &s.allowance[b], theta.padded(b), &p.streams[from+b], s)
			}
			if err := p.evaluate(ctx, s.energy[:theta.n], s.logPrior[:theta.n], proposal, s); err != nil {
				return err
			}
			p.accept(from, proposal, s)
		}
		return nil
	})
	var accepted int
	for _, s := range p.crew.scratch {
		accepted += s.accepted
	}
	return float64(accepted) / float64(k.moves*p.theta.n), err
}

// propose writes a block's proposals to dst, and to allowance how far the log
// density of the target may fall for each to be accepted.
func (k *kernel) propose(dst []vec.Lanes, allowance *vec.Lanes, theta []vec.Lanes, streams *vec.Streams, s *scratch) {
	vec.Normals(s.noise, streams)
	z, spare := s.noise[:len(theta)], s.noise[len(theta):]
	// Half the sum of two squared normals is distributed as −ln U.
	vec.SumSquares(allowance, spare)

	// The size of a step must be random, and not tied to a lane: resampling puts
	// particles in lanes according to their weights, which would bias Ẑ.
	var spread, pull, before, after vec.Lanes
	for i, v := range &spare[0] {
		size := math.Float32bits(v) % stepSizes
		spread[i] = k.spread[size]
		pull[i] = k.pull[size]
	}
	if k.whitener.centre == nil {
		vec.Mix(z, z, z, &spread, &pull)
	} else {
		u := s.white[:len(s.particle)] // Without the coordinate that pads the block.
		k.whitener.apply(s.white, theta, s)
		vec.SumSquares(&before, u)
		vec.Mix(z, z, s.white, &spread, &pull)
		vec.Mix(u, u, z, &ones, &ones)
		vec.SumSquares(&after, u)
	}
	// Adding the difference to θ keeps more digits than rebuilding θ from u′.
	k.factor.MulAdd(dst, theta, z)
	for i := range allowance {
		allowance[i] = (allowance[i] + (after[i] - before[i])) / 2
	}
}

var ones = vec.Lanes(slices.Repeat([]float32{1}, BlockSize))

// accept takes or refuses the proposals for the blocks from the given one on.
func (p *population) accept(from int, proposal Batch, s *scratch) {
	for b := range proposal.blocks() {
		n := min(BlockSize, proposal.n-b*BlockSize)
		first := (from + b) * BlockSize
		energy, logPrior := p.energy[first:][:n], p.logPrior[first:][:n]
		newEnergy, newLogPrior := s.energy[b*BlockSize:][:n], s.logPrior[b*BlockSize:][:n]
		var chosen vec.Mask
		accepted := 0
		for i, allowance := range s.allowance[b][:n] {
			// The choice is a coin toss to the branch predictor, so it is made an
			// index. An infinite new energy gives +Inf or NaN, and either is refused.
			take := 0
			if float64(p.lambda*(newEnergy[i]-energy[i]))+(logPrior[i]-newLogPrior[i]) < float64(allowance) {
				take = 1
			}
			energy[i] = [2]float64{energy[i], newEnergy[i]}[take]
			logPrior[i] = [2]float64{logPrior[i], newLogPrior[i]}[take]
			chosen[i] = -int32(take)
			accepted += take
		}
		s.accepted += accepted
		vec.Take(p.theta.padded(from+b), proposal.padded(b), &chosen)
	}
}
