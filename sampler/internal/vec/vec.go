// Package vec does arithmetic on blocks of 32 particles at once.
//
// A block is a slice of Lanes, one for each coordinate, and lane i of every
// coordinate belongs to particle i. Each operation has a portable version,
// which is its specification, and versions in assembly for AVX2 and NEON. All
// three give the same bits. The assembly checks no bounds, and its loops run at
// least once.
package vec

//go:generate go run -C ../../../.ci/asm ./vec -pkg vec -out ../../sampler/internal/vec/vec_amd64.s -stubs ../../sampler/internal/vec/vec_amd64.go

// Width is the number of particles in a block.
const Width = 32

// Lanes holds one number for each particle of a block.
type Lanes = [Width]float32

// Mask chooses particles of a block: -1 for chosen, 0 for not.
type Mask = [Width]int32

// Streams holds one xoshiro128++ generator (Blackman and Vigna) for each
// particle of a block. No generator's four words may all be zero.
type Streams = [4][Width]uint32

// Normals fills dst, whose length must be even, with standard normal draws.
func Normals(dst []Lanes, s *Streams) {
	if vectorised && len(dst) > 0 {
		_ = dst[(len(dst)-1)|1]
		normalsVector(dst, s)
	} else {
		normalsGo(dst, s)
	}
}

// Triangle is a lower triangular matrix of even order, stored two rows at a
// time: columns 0 to r+1 of rows r and r+1, interleaved.
type Triangle []float32

// NewTriangle packs the lower triangle of the row-major q×q matrix
// m. If q is odd it adds a row of zeros.
func NewTriangle(m []float64, q int) Triangle {
	pairs := (q + 1) / 2
	t := make(Triangle, 2*pairs*(pairs+1))
	for r := range q {
		start := 2*(r/2)*(r/2+1) + r%2
		for c, v := range m[r*q : r*q+r+1] {
			t[start+2*c] = float32(v)
		}
	}
	return t
}

// MulAdd sets dst = base + t·x for each particle. The blocks have the order of
// t for their length. dst may be base, but not x.
func (t Triangle) MulAdd(dst, base, x []Lanes) {
	pairs := (len(dst) + 1) / 2
	dst, base, x, t = dst[:2*pairs], base[:2*pairs], x[:2*pairs], t[:2*pairs*(pairs+1)]
	if vectorised && pairs > 0 {
		mulAddVector(dst, base, x, t)
	} else {
		mulAddGo(dst, base, x, t)
	}
}

// Standardise sets dst[j] = (x[j] − centre[j])·scale[j] for each particle.
func Standardise(dst, x []Lanes, centre, scale []float32) {
	if q := len(centre); vectorised && q > 0 {
		standardiseVector(dst[:q], x[:q], centre, scale[:q])
	} else {
		standardiseGo(dst, x, centre, scale)
	}
}

// Mix sets dst[j] = a·x[j] + b·y[j], where each particle has its own a and b.
// dst may be x or y.
func Mix(dst, x, y []Lanes, a, b *Lanes) {
	if q := len(dst); vectorised && q > 0 {
		mixVector(dst, x[:q], y[:q], a, b)
	} else {
		mixGo(dst, x, y, a, b)
	}
}

// SumSquares sets dst to each particle's Σ x[j]².
func SumSquares(dst *Lanes, x []Lanes) {
	if vectorised && len(x) > 0 {
		sumSquaresVector(dst, x)
	} else {
		sumSquaresGo(dst, x)
	}
}

// Take copies the chosen particles from x to dst.
func Take(dst, x []Lanes, chosen *Mask) {
	if q := len(dst); vectorised && q > 0 {
		takeVector(dst, x[:q], chosen)
	} else {
		takeGo(dst, x, chosen)
	}
}

// Dots sets dst[j] to the sum over all particles of w times coordinate j. The
// particles are so many blocks of x, which start stride apart, and the blocks'
// weights lie wStride apart.
func Dots(dst []float32, w, x []Lanes, blocks, wStride, stride int) {
	if vectorised && blocks > 0 && len(dst) > 0 {
		dotsVector(dst, w[:(blocks-1)*wStride+1], x[:(blocks-1)*stride+len(dst)], blocks, wStride, stride)
	} else {
		dotsGo(dst, w, x, blocks, wStride, stride)
	}
}

// Decay multiplies each weight by exp(−step·(energy − lowest)). A factor above 1
// is taken as 1, and one below e⁻⁷⁰⁸ or undefined as 0.
func Decay(weights, energies []float64, lowest, step float64) {
	energies = energies[:len(weights)]
	done := decayFirst(weights, energies, lowest, step)
	decayGo(weights[done:], energies[done:], lowest, step)
}
