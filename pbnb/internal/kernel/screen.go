package kernel

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/pbnb/pbnb/sampler"
)

// Once a cloud has contracted, most rows are so far from its boundary that every
// particle acts alike on them. This file proves that for a row at the cost of a
// few particles, so that only the other rows go through the kernel. The costs are
// integers, so the result has the same bits as without the screen.
//
// Write a row as x = (φ, offset) and a rule as v = (θ, −1), so that the margin is
// x·v. For any positive definite S and any t > 0, by Cauchy and Schwarz,
//
//	|x·(t·v) − x·c| ≤ √(xᵀS⁻¹x) · ‖t·v − c‖_S.
//
// So all the particles act as their centre c does if |x·c| exceeds the row's norm
// times the cloud's radius. S is the rows' second moment, in whose metric a
// posterior is nearly round. A free t removes the spread in the length of θ,
// which is large and changes no action.

// screenFrom is the number of rows from which the screen is worth trying.
func screenFrom(q int) int { return 2000 + 100*q }

// A metric holds S = UᵀU.
type metric struct {
	factor, inverse blas64.Triangular // U and U⁻¹.
	scale           []float64         // The roots of S's diagonal.
}

// newMetric estimates S from rows spread over the chunks. It returns nil if they
// hold values that are not finite.
func (r *Risk) newMetric() *metric {
	d := r.q + 1
	full := len(r.chunks) - 1
	s := blas64.Symmetric{Uplo: blas.Upper, N: d, Stride: d, Data: make([]float64, d*d)}
	x := make([]float64, d)
	samples := 1000 + 20*d
	for k := range samples {
		r.row(x, r.chunks[k%full], k/full%chunkRows)
		blas64.Syr(1/float64(samples), blas64.Vector{N: d, Inc: 1, Data: x}, s)
	}
	m := &metric{scale: make([]float64, d)}
	for j := range d {
		s.Data[j*d+j] += 1e-6*s.Data[j*d+j] + 1e-12 // Columns may be collinear, or zero.
		m.scale[j] = math.Sqrt(s.Data[j*d+j])
	}
	var ok bool
	if !(floats.Sum(m.scale) < 1e15) {
		return nil
	}
	if m.factor, ok = lapack64.Potrf(s); !ok {
		return nil
	}
	m.inverse = m.factor
	m.inverse.Data = append([]float64(nil), m.factor.Data...)
	if !lapack64.Trtri(m.inverse) {
		return nil
	}
	return m
}

// row copies φ and the offset of a chunk's row i to dst.
func (r *Risk) row(dst []float64, c *chunk, i int) {
	for j := range dst {
		dst[j] = float64(c.values[int(r.list[i])+j*width])
	}
}

// measure gives each of a chunk's rows its norm √(xᵀS⁻¹x), rounded up.
func (r *Risk) measure(c *chunk) {
	x := blas64.Vector{N: r.q + 1, Inc: 1, Data: make([]float64, r.q+1)}
	c.norms = make([]float32, c.rows)
	for i := range c.norms {
		r.row(x.Data, c, i)
		blas64.Trmv(blas.Trans, r.metric.inverse, x)
		norm := 1.001 * math.Sqrt(floats.Dot(x.Data, x.Data))
		if !(norm < 1e15) { // Its margins might overflow.
			norm = math.Inf(1)
		}
		c.norms[i] = float32(norm)
	}
}

// A screen is the centre and radius of one batch of particles.
type screen struct {
	centre []float32 // −θ of the centre, laid out as the vote's kernel wants it.
	radius float32
	open   []uint32 // Scratch for the rows that are not settled.
}

// newScreen returns nil if too few rows would be settled for a screen to pay.
func (m *metric) newScreen(theta sampler.Batch) *screen {
	if m == nil || theta.Len() < width {
		return nil
	}
	q := theta.Dim()
	d := theta.Dim() + 1
	s := &screen{centre: make([]float32, q*width)}
	centre, v := make([]float64, d), make([]float64, d)
	for i := range width { // Any centre is valid, and one block's mean is near enough.
		theta.Particle(v, i)
		floats.AddScaled(centre, 1.0/width, v)
	}
	for j, c := range centre[:q] {
		s.centre[j*width] = -float32(c)
		centre[j] = float64(float32(c))
	}
	// A margin's rounding error is at most this, times the row's norm, times the
	// length of the rule with its coefficients in units of m.scale.
	rounding := 0x1p-23 * float64(d+2) * math.Sqrt(float64(d))
	centreSize := m.whiten(centre)
	centreSquare := floats.Dot(centre, centre)
	// A typical row has norm √d and a margin of the centre's length. At this
	// radius about two rows in three would stay open.
	limit := min(math.Sqrt(centreSquare/float64(d)), 1e15)
	var radius float64
	for i := range theta.Len() {
		theta.Particle(v, i)
		size := m.whiten(v)
		inner := floats.Dot(v, centre)
		t := inner / floats.Dot(v, v)
		distance := math.Sqrt(max(centreSquare-t*inner, 0)+1e-12*centreSquare) + rounding*(t*size+centreSize)
		if !(distance < limit && t > 1e-3 && t < 1e3) {
			return nil
		}
		radius = max(radius, distance)
	}
	s.radius = float32(radius)
	s.open = make([]uint32, chunkRows+tileSize)
	return s
}

// whiten replaces θ, in the first places of v, with U·(θ, −1), and returns the
// length that (θ, −1) had in units of m.scale.
func (m *metric) whiten(v []float64) float64 {
	v[len(v)-1] = -1
	var square float64
	for j, s := range m.scale {
		square += (s * v[j]) * (s * v[j])
	}
	blas64.Trmv(blas.NoTrans, m.factor, blas64.Vector{N: len(v), Inc: 1, Data: v})
	return math.Sqrt(square)
}

// sift returns the places of the chunk's rows on which the particles may differ,
// in whole tiles, and the cost of those on which they all act.
func (r *Risk) sift(s *screen, c *chunk) (open []uint32, settled int32) {
	c.measured.Do(func() { r.measure(c) })
	var (
		sameRule [tileSize]uint32
		once     = [tileSize]float64{1}
		n        int
	)
	for first := 0; first < c.rows; first += width {
		// The centre's vote gives both the side and the size of each margin.
		block := c.block(first/width, r.q)
		t := tally{closest: farthest}
		votes(&t, block[:r.q+1], s.centre, sameRule[:], once[:])
		for i, norm := range c.norms[first:min(first+width, c.rows)] {
			far := above(t.closest[i], norm*s.radius+1e-30) & above(math.MaxFloat32, t.closest[i])
			settled += far & -int32(*t.sum(i)) & int32(math.Float32bits(block[r.q+1][i]))
			s.open[n] = r.list[first+i]
			n += int(1 + far)
		}
	}
	for ; n%tileSize != 0; n++ {
		s.open[n] = r.list[chunkRows] // A row that costs nothing.
	}
	return s.open[:n], settled
}
