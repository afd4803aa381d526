package sampler

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/sampler/ieee"
	"github.com/pbnb/pbnb/sampler/internal/vec"
)

// A target is what is sampled.
type target struct {
	prior  Prior
	energy Energy
}

// A population is the state of a run. Its islands lie end to end in the same
// arrays, so that they share blocks.
type population struct {
	target
	lambda   float64
	theta    Batch
	energy   []float64
	logPrior []float64
	weight   []float64 // They sum to 1 within each island that is alive.
	islands  []island

	rng     *rand.Rand    // For prior draws and resampling.
	streams []vec.Streams // For moves: they belong to places, not to workers.
	count   []int         // Scratch for resampling.
	crew    *crew
}

// An island is a run of its own on the particles in [from, to).
type island struct {
	from, to int
	logZ     float64
	ess      float64
}

// Runs of different kinds draw from different streams, even with one seed.
const (
	tuningStream = iota + 1
	frozenStream
)

func newRand(seed uint64, stream byte) *rand.Rand {
	key := [32]byte{8: stream}
	binary.LittleEndian.PutUint64(key[:], seed)
	return rand.New(rand.NewChaCha8(key))
}

// newPopulation draws n particles from the prior.
func newPopulation(ctx context.Context, t target, n, islands, workers int, rng *rand.Rand) (*population, error) {
	p := &population{
		target: t, rng: rng, theta: makeBatch(n, t.prior.Dim()), count: make([]int, n),
		energy: make([]float64, n), logPrior: make([]float64, n), weight: make([]float64, n),
	}
	p.crew = newCrew(workers, p.theta)
	for k := range islands {
		isle := island{from: k * n / islands, to: (k + 1) * n / islands}
		isle.ess = float64(isle.to - isle.from)
		floats.AddConst(1/isle.ess, p.weight[isle.from:isle.to])
		p.islands = append(p.islands, isle)
	}
	p.streams = make([]vec.Streams, p.theta.blocks())
	for k := range p.streams {
		for i := range BlockSize {
			a := rng.Uint64()
			b := rng.Uint64()
			s := &p.streams[k]
			s[0][i], s[1][i], s[2][i], s[3][i] = uint32(a)|1, uint32(a>>32), uint32(b), uint32(b>>32)
		}
	}
	if err := p.drawPrior(ctx); err != nil {
		return nil, err
	}
	return p, p.crew.each(func(from, to int, s *scratch) error {
		part := p.theta.part(from, to)
		first := from * BlockSize
		return p.evaluate(ctx, p.energy[first:first+part.n], p.logPrior[first:first+part.n], part, s)
	})
}

func (p *population) drawPrior(ctx context.Context) error {
	draw := make([]float64, p.theta.dim)
	for i := range p.theta.n {
		if err := ctx.Err(); err != nil {
			return err
		}
		p.prior.Draw(draw, p.rng)
		for j, v := range draw {
			if !(math.Abs(v) <= 1e18) {
				return fmt.Errorf("sampler: the prior drew %g for coordinate %d: want a number within ±1e18", v, j)
			}
		}
		p.theta.set(i, draw)
	}
	return nil
}

// evaluate computes the energy and the log prior density of each particle.
func (t target) evaluate(ctx context.Context, energy, logPrior []float64, theta Batch, s *scratch) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	t.logPriors(logPrior, theta, s)
	if err := t.energy.Energies(ctx, energy, theta); err != nil {
		return err
	}
	for i, e := range energy {
		if logPrior[i] < -math.MaxFloat64 {
			energy[i] = math.Inf(1)
		} else if !(e >= -math.MaxFloat64 && logPrior[i] <= math.MaxFloat64) {
			theta.Particle(s.particle, i)
			return fmt.Errorf("sampler: the energy is %g and the prior's log density %g at θ = %.6g: "+
				"want numbers, or an energy of +Inf to rule θ out", e, logPrior[i], s.particle)
		}
	}
	return nil
}

func (t target) logPriors(dst []float64, theta Batch, s *scratch) {
	gaussian, ok := t.prior.(*normal)
	if !ok {
		for i := range dst {
			theta.Particle(s.particle, i)
			dst[i] = t.prior.LogDensity(s.particle)
		}
		return
	}
	var squares vec.Lanes
	for k := range theta.blocks() {
		gaussian.whitener.apply(s.white, theta.padded(k), s)
		vec.SumSquares(&squares, s.white)
		for i := range min(BlockSize, len(dst)-k*BlockSize) {
			dst[k*BlockSize+i] = -float64(squares[i]) / 2
		}
	}
}

func (p *population) islandLogZ(dst []float64) []float64 {
	for _, isle := range p.islands {
		dst = append(dst, isle.logZ)
	}
	return dst
}

// snapshot writes the pooled cloud to c, or to a new one if c is nil.
func (p *population) snapshot(c *Cloud) *Cloud {
	n, q := p.theta.n, p.theta.dim
	if c == nil {
		c = &Cloud{Dim: q, Theta: make([]float64, n*q), Weights: make([]float64, n), Island: make([]int, n)}
	}
	c.Lambda = p.lambda
	c.Energy = append(c.Energy[:0], p.energy...)
	c.IslandLogZ = p.islandLogZ(c.IslandLogZ[:0])
	c.LogZ = poolLogZ(c.IslandLogZ)
	c.LogZError = logZError(c.IslandLogZ)
	top := floats.Max(c.IslandLogZ)
	for k, isle := range p.islands {
		share := ieee.Exp(isle.logZ - top)
		for i := isle.from; i < isle.to; i++ {
			c.Weights[i] = share * p.weight[i]
			c.Island[i] = k
		}
	}
	p.theta.unpack(c.Theta)
	floats.Scale(1/ieee.Sum(c.Weights), c.Weights)
	return c
}
