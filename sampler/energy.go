package sampler

import (
	"context"
	"errors"

	"github.com/pbnb/pbnb/sampler/internal/vec"
)

// Energy is the function E of the target π(θ)·exp(−λ·E(θ)).
type Energy interface {
	// Energies sets dst[i] to the energy of particle i of the batch. It is
	// called from several goroutines at once, and a particle's energy must
	// depend on that particle alone. +Inf rules a particle out; NaN and −Inf
	// stop the run with an error. A slow energy should watch ctx.
	Energies(ctx context.Context, dst []float64, theta Batch) error
}

// EnergyFunc makes an [Energy] of a function of one particle. The function must
// be safe for concurrent use and must not keep its argument. It may be handed
// points outside the prior's support, where its value is ignored.
type EnergyFunc func(theta []float64) float64

// Energies calls f for each particle.
func (f EnergyFunc) Energies(ctx context.Context, dst []float64, theta Batch) error {
	if f == nil || len(dst) < theta.Len() {
		return errors.New("sampler.EnergyFunc: want a function that is not nil, and room in dst for every particle")
	}
	particle := make([]float64, theta.Dim())
	for i := range theta.Len() {
		if err := ctx.Err(); err != nil {
			return err
		}
		theta.Particle(particle, i)
		dst[i] = f(particle)
	}
	return nil
}

// BlockSize is the number of particles in a block of a [Batch].
const BlockSize = 32

// Batch is a read-only set of particles, laid out for vector arithmetic.
type Batch struct {
	lanes  []vec.Lanes
	n, dim int
}

// NewBatch lays out the particles of the row-major matrix theta, which has dim
// columns, rounding them to float32. It serves to call an [Energy] by hand.
func NewBatch(dim int, theta []float64) Batch {
	if dim <= 0 {
		return Batch{}
	}
	b := makeBatch(len(theta)/dim, dim)
	for i := range b.n {
		b.set(i, theta[i*dim:(i+1)*dim])
	}
	return b
}

func makeBatch(n, dim int) Batch {
	b := Batch{n: n, dim: dim}
	b.lanes = make([]vec.Lanes, b.blocks()*b.stride())
	return b
}

// Len returns the number of particles.
func (b Batch) Len() int { return b.n }

// Dim returns the number of coordinates of each particle.
func (b Batch) Dim() int { return b.dim }

// Particle copies particle i to dst, which should hold Dim values. If there is
// no such particle, or dst is too short, it fills dst with NaN.
func (b Batch) Particle(dst []float64, i int) {
	if i < 0 || i >= b.n || len(dst) < b.dim {
		spoil(dst)
		return
	}
	block, lane := b.block(i/BlockSize), uint(i)%BlockSize
	for j := range block {
		dst[j] = float64(block[j][lane])
	}
}

// unpack copies all the particles to the row-major matrix dst.
func (b Batch) unpack(dst []float64) {
	for k := range b.blocks() {
		block := b.block(k)
		rows := dst[k*BlockSize*b.dim:]
		for j := range block {
			for lane, v := range block[j][:min(BlockSize, b.n-k*BlockSize)] {
				rows[lane*b.dim+j] = float64(v)
			}
		}
	}
}

// Block returns the particles from k·BlockSize on: Block(k)[j][i] is coordinate
// j of particle k·BlockSize + i. Lanes past the last particle mean nothing,
// and a block past it is nil.
func (b Batch) Block(k int) [][BlockSize]float32 {
	if k < 0 || k >= b.blocks() {
		return nil
	}
	return b.block(k)
}

func (b Batch) block(k int) []vec.Lanes { return b.padded(k)[:b.dim] }

// stride is Dim made even, since the vector code works on pairs of coordinates.
func (b Batch) stride() int { return b.dim + b.dim%2 }

func (b Batch) blocks() int { return (b.n + BlockSize - 1) / BlockSize }

func (b Batch) padded(k int) []vec.Lanes { return b.lanes[k*b.stride() : (k+1)*b.stride()] }

// part returns the particles of the blocks in [from, to).
func (b Batch) part(from, to int) Batch {
	return Batch{b.lanes[from*b.stride() : to*b.stride()], min(b.n, to*BlockSize) - from*BlockSize, b.dim}
}

func (b Batch) set(i int, theta []float64) {
	block, lane := b.block(i/BlockSize), uint(i)%BlockSize
	for j := range block {
		block[j][lane] = float32(theta[j])
	}
}

// duplicate overwrites particle to with particle from.
func (b Batch) duplicate(to, from int) {
	dst, src := b.block(to/BlockSize), b.block(from/BlockSize)
	for j := range dst {
		dst[j][uint(to)%BlockSize] = src[j][uint(from)%BlockSize]
	}
}
