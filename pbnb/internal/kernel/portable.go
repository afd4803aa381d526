package kernel

import (
	"math"

	"github.com/pbnb/pbnb/sampler/ieee"
)

// costsGo adds to sums[i] the cost of each listed row on which particle i has
// start + φ·θ > offset. A row holds φ, its offset, and the bits of its cost.
//
// The score is a chain of fused multiply-adds, in the order of the coordinates.
// Those are slow in Go, so they only settle what unfused sums leave in doubt.
func costsGo(sums *[width]int32, start *lanes, theta []lanes, rows []float32, list []uint32) {
	end := len(theta) * width
	length := longest(start, theta)
	var scores [2]lanes
	for k := 0; k < len(list); k += 2 {
		products(&scores, start, theta, rows[list[k]:], rows[list[k+1]:])
		for r := range scores {
			row := rows[list[k+r]:]
			offset := row[end]
			cost := int32(math.Float32bits(row[end+width]))
			largest := magnitude(1)
			for j := 0; j < end; j += width {
				largest = max(largest, magnitude(row[j]))
			}
			// The two chains make fewer than 3·(q+1) roundings between them, each
			// of at most 2⁻²⁴ of the terms' total size. If a sum could overflow,
			// so does the first product here.
			doubt := float32(8*length*math.Float32frombits(largest)*0x1p-25*float32(len(theta)+1)) + 1e-30
			for i, score := range &scores[r] {
				if gap := score - offset; !(gap*gap > doubt*doubt) {
					score = start[i]
					for j := range theta {
						score = ieee.FMA32(row[j*width], theta[j][i], score)
					}
				}
				sums[i] += above(score, offset) & cost
			}
		}
	}
}

// magnitude returns bits that are ordered as |x| is, with NaN last.
func magnitude(x float32) uint32 { return math.Float32bits(x) & math.MaxInt32 }

// longest returns the greatest sum of a particle's absolute coordinates.
func longest(start *lanes, theta []lanes) (length float32) {
	for i, v := range start {
		sum := math.Float32frombits(magnitude(v))
		for j := range theta {
			sum += math.Float32frombits(magnitude(theta[j][i]))
		}
		length = max(length, sum)
	}
	return length
}

// above returns a mask of ones if x > y. It compiles without a branch.
func above(x, y float32) (mask int32) {
	if x > y {
		mask = 1
	}
	return -mask
}

// votesGo adds, in order, the weight of each listed rule to the rows on which it
// acts, and lowers each row's closest margin. A row holds −φ and its offset.
//
// The assembly fuses its multiply-adds and this does not. The callers allow for
// the rounding error of either, so their results are the same.
func votesGo(t *tally, rows []lanes, rules []float32, list []uint32, weights []float64) {
	q := len(rows) - 1
	var margins [2]lanes
	for k := 0; k < len(list); k += 2 {
		products(&margins, &rows[q], rows[:q], rules[list[k]:], rules[list[k+1]:])
		weight0, weight1 := math.Float64bits(weights[k]), math.Float64bits(weights[k+1])
		for i := range uint(width) {
			m0 := math.Float32bits(margins[0][i])
			m1 := math.Float32bits(margins[1][i])
			sum := &t.sums[i%2][i/2]
			*sum = *sum + math.Float64frombits(weight0&-uint64(m0>>31)) + math.Float64frombits(weight1&-uint64(m1>>31))
			t.closest[i] = math.Float32frombits(min(math.Float32bits(t.closest[i]), m0&math.MaxInt32, m1&math.MaxInt32))
		}
	}
}

// products sets dst to start + a·block and start + b·block. It works on two
// items by four lanes: eight independent sums keep the floating-point units
// busy, and still fit in registers.
func products(dst *[2]lanes, start *lanes, block []lanes, a, b []float32) {
	a = a[:(len(block)-1)*width+1]
	b = b[:len(a)]
	for i := 0; i <= width-4; i += 4 {
		a0, a1, a2, a3 := start[i], start[i+1], start[i+2], start[i+3]
		b0, b1, b2, b3 := a0, a1, a2, a3
		for j := range block {
			x, aj, bj := &block[j], a[j*width], b[j*width]
			a0, b0 = a0+float32(aj*x[i]), b0+float32(bj*x[i])
			a1, b1 = a1+float32(aj*x[i+1]), b1+float32(bj*x[i+1])
			a2, b2 = a2+float32(aj*x[i+2]), b2+float32(bj*x[i+2])
			a3, b3 = a3+float32(aj*x[i+3]), b3+float32(bj*x[i+3])
		}
		dst[0][i], dst[0][i+1], dst[0][i+2], dst[0][i+3] = a0, a1, a2, a3
		dst[1][i], dst[1][i+1], dst[1][i+2], dst[1][i+3] = b0, b1, b2, b3
	}
}
