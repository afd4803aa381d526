package kernel

import (
	"context"
	"fmt"
	"math"
	"sync"
	"unsafe"

	"github.com/pbnb/pbnb/sampler"
)

// Risk is the total cost of a linear rule's actions on a set of rows. It
// implements [sampler.Energy], and takes about 4·(q+3) bytes a row.
//
// Margins are computed in float32, so a row within about 1e-6 of a rule's
// boundary may be put on the wrong side. The costs are summed as integers, a
// chunk of rows at a time, and the total is within 5e-7 of Σ|costAct − costPass|
// however many rows there are.
type Risk struct {
	q       int
	base    float64   // The cost of never acting.
	chunks  []*chunk  // All but the last are full.
	pending []float64 // The last chunk's costAct − costPass.
	list    []uint32  // The places of a full chunk's rows.
	metric  *metric   // Nil where no screen is tried.
	ready   sync.Once // Done once the rows added so far are ready for use.
}

// chunkRows is small enough for a chunk to stay in the cache while every
// particle visits it. It is a whole number of tiles, and leaves an empty place
// in the last block, with which the screen pads its tiles.
const chunkRows = 30*width - tileSize

// A chunk holds blocks of rows: q features, the offset, and the extra cost of
// acting, as the bits of an int32.
type chunk struct {
	values    []float32
	rows      int
	unit      float64 // What an integer cost of 1 is worth.
	intercept bool    // Whether every first feature is 1, which needs no multiplying.

	norms    []float32 // For the screen, which computes them when it first needs them.
	measured sync.Once
}

// block returns the rows from k·width on, for rules of q coefficients.
func (c *chunk) block(k, q int) []lanes {
	return unsafe.Slice((*lanes)(c.values[k*(q+2)*width:(k+1)*(q+2)*width]), q+2)
}

// NewRisk returns a risk with no rows, for rules of q ≥ 1 coefficients.
func NewRisk(q int) *Risk {
	r := &Risk{q: q, list: make([]uint32, chunkRows+1)}
	for i := range r.list {
		r.list[i] = place(i, q+2)
	}
	return r
}

// Add adds a row, which costs costAct if φ·θ > offset and costPass otherwise.
// It copies phi, and must not run at the same time as any other method.
func (r *Risk) Add(phi []float64, offset, costAct, costPass float64) {
	r.base += costPass
	if costAct == costPass {
		return
	}
	if len(r.pending) == chunkRows {
		r.seal()
		r.pending = r.pending[:0]
	}
	if len(r.pending) == 0 {
		r.chunks = append(r.chunks, &chunk{
			values:    make([]float32, roundUp(chunkRows, width)*(r.q+2)),
			intercept: r.q > 1,
		})
	}
	c := r.chunks[len(r.chunks)-1]
	row := c.values[r.list[c.rows]:]
	for j, v := range phi[:r.q] {
		row[j*width] = float32(v)
	}
	row[r.q*width] = float32(offset)
	c.intercept = c.intercept && phi[0] == 1
	c.rows++
	r.pending = append(r.pending, costAct-costPass)
	r.ready = sync.Once{}
}

// seal writes the last chunk's costs as integers whose sum cannot overflow.
func (r *Risk) seal() {
	if len(r.pending) == 0 {
		return
	}
	var total float64
	for _, d := range r.pending {
		total += math.Abs(d)
	}
	const units = 1 << 30
	c := r.chunks[len(r.chunks)-1]
	c.unit = total / units
	for i, d := range r.pending {
		cost := int32(math.Round(d / total * units))
		c.values[int(r.list[i])+(r.q+1)*width] = math.Float32frombits(uint32(cost))
	}
}

func (r *Risk) prepare() {
	r.seal()
	if len(r.chunks)*chunkRows < screenFrom(r.q) {
		return
	}
	r.metric = r.newMetric()
	for _, c := range r.chunks {
		c.measured = sync.Once{}
	}
}

// Energies sets dst to the risk of each particle.
func (r *Risk) Energies(ctx context.Context, dst []float64, theta sampler.Batch) error {
	if theta.Dim() != r.q {
		return fmt.Errorf("kernel: particles of %d coefficients for rows of %d features", theta.Dim(), r.q)
	}
	r.ready.Do(r.prepare)
	screen := r.metric.newScreen(theta)
	dst = dst[:theta.Len()]
	for i := range dst {
		dst[i] = r.base
	}
	for _, c := range r.chunks {
		list := r.list[:roundUp(c.rows, tileSize)] // Rows past the end cost nothing.
		settled := int32(0)
		if screen != nil {
			list, settled = r.sift(screen, c)
		}
		for first := 0; first < len(dst); first += 2 * width {
			if first%(32*width) == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			c.addCosts(dst[first:min(first+2*width, len(dst))], theta, first/width, list, settled)
		}
	}
	return nil
}

var noIntercept lanes

// addCosts adds to dst the cost of the listed rows, and that settled by the screen, for
// the particles of one or two blocks from the given one on.
func (c *chunk) addCosts(dst []float64, theta sampler.Batch, block int, list []uint32, settled int32) {
	bundles := make([]bundle, 2)[:(len(dst)+width-1)/width]
	rows := c.values
	if c.intercept {
		rows = rows[width:]
	}
	for k := range bundles {
		b := &bundles[k]
		b.start = &noIntercept
		b.theta = theta.Block(block + k)
		b.particles = min(width, len(dst)-k*width)
		if c.intercept {
			b.start, b.theta = &b.theta[0], b.theta[1:]
		}
	}
	if len(list) > 0 {
		costs(bundles, rows, list)
	}
	for k := range bundles {
		for i, sum := range bundles[k].sums[:bundles[k].particles] {
			dst[k*width+i] += float64(c.unit * float64(settled+sum))
		}
	}
}
