package kernel

import (
	"math"
	"slices"
)

// Acts reports whether φ·θ > offset. This is the definition of a linear rule's
// action: float64, in order and unfused, so it is the same on every processor.
func Acts(phi, theta []float64, offset float64) bool {
	var sum float64
	phi = phi[:len(theta)]
	for j, t := range theta {
		sum += float64(phi[j] * t) // The conversion forbids a fused multiply-add.
	}
	return sum > offset
}

// Voter counts the votes of a weighted cloud of linear rules. It is safe for
// concurrent use.
type Voter struct {
	q       int
	theta   []float64 // The rules as given.
	weights []float64 // Padded with zeros to whole tiles.
	rules   int
	rounded []float32 // The rules in float32, a group at a time.
	list    []uint32  // The places of a group's rules.
	largest []float64 // The largest absolute value of each coefficient.
}

// groupSize is the number of rules whose votes are counted again, exactly, when
// one of them is too close to call.
const groupSize = 8 * tileSize

// NewVoter prepares the vote of the rules in the row-major matrix theta, which
// has q ≥ 1 columns and a row for each weight. It keeps theta, which must not
// change while the voter is in use.
func NewVoter(q int, theta, weights []float64) *Voter {
	n := len(weights)
	v := &Voter{
		q: q, rules: n, theta: theta[:n*q], weights: make([]float64, roundUp(n, tileSize)),
		rounded: make([]float32, roundUp(n+tileSize, 3*width)*q),
		list:    make([]uint32, 3*width),
		largest: make([]float64, q),
	}
	copy(v.weights, weights)
	for i := range v.list {
		v.list[i] = place(i, q)
	}
	if n == 0 {
		return v
	}
	for j := range q {
		var largest uint64 // Sizes are ordered as their bits are, with NaN last.
		for first := 0; first < len(v.weights); first += width {
			lanes := v.rounded[first*q+j*width:][:min(width, len(v.weights)-first)]
			for lane := range lanes {
				// Padding repeats the last rule, since a rule of zeros would be a close call.
				t := theta[min(first+lane, n-1)*q+j]
				lanes[lane] = float32(t)
				largest = max(largest, math.Float64bits(t)&^(1<<63))
			}
		}
		v.largest[j] = math.Float64frombits(largest)
	}
	return v
}

func (v *Voter) rule(p int) []float64 { return v.theta[p*v.q : (p+1)*v.q] }

// Shares sets dst[i] to the sum, taken in order, of the weights of the rules for
// which [Acts] holds on row i. The rows are those of the row-major matrix phi.
//
// The vector kernel settles the cases whose margin exceeds its rounding error
// and Acts settles the rest, so the bits are the same on every processor.
func (v *Voter) Shares(dst, phi, offset []float64) {
	block := make([]lanes, v.q+1)
	for first := 0; first < len(dst); first += width {
		end := min(first+width, len(dst))
		v.voteBlock(dst[first:end], phi[first*v.q:end*v.q], offset[first:end], block)
	}
}

func (v *Voter) voteBlock(dst, phi, offset []float64, block []lanes) {
	var t tally
	var doubt lanes
	for i := range dst {
		row := phi[i*v.q : (i+1)*v.q]
		for j, x := range row {
			block[j][i] = float32(-x) // So that the sign bit is set where a rule acts.
		}
		block[v.q][i] = float32(offset[i])
		doubt[i] = v.roundingError(row, offset[i])
	}
	for from := 0; from < v.rules; from += groupSize {
		// Two groups fill three blocks, so the list of places repeats.
		to := min(from+groupSize, len(v.weights))
		inPair := from % len(v.list)
		before := t
		t.closest = farthest
		votes(&t, block, v.rounded[(from-inPair)*v.q:], v.list[inPair:inPair+to-from], v.weights[from:to])
		for i := range dst {
			if !(t.closest[i] > doubt[i]) {
				*t.sum(i) = v.recount(*before.sum(i), phi[i*v.q:(i+1)*v.q], offset[i], from, min(to, v.rules))
			}
		}
	}
	for i := range dst {
		dst[i] = *t.sum(i)
	}
}

var farthest = lanes(slices.Repeat([]float32{math.MaxFloat32}, width))

// roundingError bounds how far a float32 margin on the row can lie from the
// float64 one, for any rule. Rounding φ, θ and each product moves a term by at
// most 3·2⁻²⁴ of its size, and each of the q additions moves the sum by at most
// 2⁻²⁴ of the terms' total size. The tiny additions cover underflow. If anything
// could overflow, or is NaN, the bound is infinite.
func (v *Voter) roundingError(phi []float64, offset float64) float32 {
	const tiny, huge = 1e-30, 1e30
	size := math.Abs(offset) + tiny
	factors := 0.0
	for j, x := range phi {
		x = math.Abs(x)
		size += float64(x * v.largest[j])
		factors += x + v.largest[j]
	}
	if !(size < huge && factors < huge) || v.q > 1<<16 {
		return float32(math.Inf(1))
	}
	return float32(1.01 * 0x1p-24 * float64(v.q+4) * (size + float64(tiny*factors)))
}

// recount adds to sum the weights of the rules in [from, to) that act on a row.
func (v *Voter) recount(sum float64, phi []float64, offset float64, from, to int) float64 {
	for p := from; p < to; p++ {
		if Acts(phi, v.rule(p), offset) {
			sum += v.weights[p]
		}
	}
	return sum
}
