package vec

import (
	"math"
	"math/bits"

	"github.com/pbnb/pbnb/sampler/ieee"
)

// normalsGo is the method of Box and Muller, with polynomials for the
// logarithm, sine and cosine that are as accurate as a float32.
func normalsGo(dst []Lanes, s *Streams) {
	for j := 0; j < len(dst); j += 2 {
		x, y := &dst[j], &dst[j+1]
		for i := range Width {
			state := [4]uint32{s[0][i], s[1][i], s[2][i], s[3][i]}
			first, second := next(&state), next(&state)
			s[0][i], s[1][i], s[2][i], s[3][i] = state[0], state[1], state[2], state[3]
			x[i], y[i] = boxMuller(first, second)
		}
	}
}

func next(s *[4]uint32) uint32 {
	out := bits.RotateLeft32(s[0]+s[3], 7) + s[0]
	shifted := s[1] << 9
	s[2] ^= s[0]
	s[3] ^= s[1]
	s[1] ^= s[2]
	s[0] ^= s[3]
	s[2] ^= shifted
	s[3] = bits.RotateLeft32(s[3], 11)
	return out
}

// boxMuller turns two random words into two independent normal draws.
func boxMuller(first, second uint32) (x, y float32) {
	// The radius is √(−2 ln u) with u = (first>>1 | 1)/2³¹. Write u as m·2^e
	// with m between √½ and √2, where ln m = 2 artanh((m−1)/(m+1)).
	const sqrtHalf = 0x3f3504f3
	u := math.Float32bits(float32(int32(first>>1|1))) - sqrtHalf
	e := float32(int32(u>>23) - 31)
	m := math.Float32frombits(u&0x7fffff + sqrtHalf)
	t := (m - 1) / (m + 1)
	square := ieee.FMA32(e, -2*math.Ln2, t*polynomial(t*t, -4./7, -4./5, -4./3, -4))
	radius := float32(math.Sqrt(float64(square)))

	// The angle is uniform between ±π/2, and one more bit picks the half plane.
	a := float32(int32(second)>>1) * (math.Pi / (1 << 31))
	aa := a * a
	sin := a * polynomial(aa, -1./39916800, 1./362880, -1./5040, 1./120, -1./6, 1)
	cos := polynomial(aa, 1./479001600, -1./3628800, 1./40320, -1./720, 1./24, -1./2, 1)
	radius = math.Float32frombits(math.Float32bits(radius) ^ second<<31)
	return radius * cos, radius * sin
}

// polynomial evaluates coefficients, given from the highest power down, at x.
func polynomial(x float32, coefficients ...float32) float32 {
	sum := coefficients[0]
	for _, c := range coefficients[1:] {
		sum = ieee.FMA32(sum, x, c)
	}
	return sum
}

func mulAddGo(dst, base, x []Lanes, t []float32) {
	for r := 0; r < len(dst); r += 2 {
		upper, lower := base[r], base[r+1]
		for c := range x[:r+2] {
			a, b := t[2*c], t[2*c+1]
			for i, v := range &x[c] {
				upper[i], lower[i] = ieee.FMA32(a, v, upper[i]), ieee.FMA32(b, v, lower[i])
			}
		}
		dst[r], dst[r+1] = upper, lower
		t = t[2*(r+2):]
	}
}

func standardiseGo(dst, x []Lanes, centre, scale []float32) {
	for j, c := range centre {
		d, s := &dst[j], scale[j]
		for i, v := range &x[j] {
			d[i] = (v - c) * s
		}
	}
}

func mixGo(dst, x, y []Lanes, a, b *Lanes) {
	for j := range dst {
		d, xj, yj := &dst[j], &x[j], &y[j]
		for i := range Width {
			d[i] = ieee.FMA32(b[i], yj[i], a[i]*xj[i])
		}
	}
}

func sumSquaresGo(dst *Lanes, x []Lanes) {
	*dst = Lanes{}
	for j := range x {
		for i, v := range &x[j] {
			dst[i] = ieee.FMA32(v, v, dst[i])
		}
	}
}

func takeGo(dst, x []Lanes, chosen *Mask) {
	for i, c := range chosen {
		if c != 0 {
			for j := range dst {
				dst[j][i] = x[j][i]
			}
		}
	}
}

func dotsGo(dst []float32, w, x []Lanes, blocks, wStride, stride int) {
	for j := range dst {
		var sum Lanes
		for k := range blocks {
			wk := &w[k*wStride]
			for i, v := range &x[k*stride+j] {
				sum[i] = ieee.FMA32(wk[i], v, sum[i])
			}
		}
		for half := Width / 2; half > 0; half /= 2 {
			for i := range half {
				sum[i] += sum[i+half]
			}
		}
		dst[j] = sum[0]
	}
}

// decayGo writes each exponent as k·ln 2 + r, and sums Taylor's series of eʳ.
func decayGo(weights, energies []float64, lowest, step float64) {
	// Multiples of ln2High are exact, and adding rounder leaves a whole number.
	const ln2High, rounder = 0x1.62e42fep-1, 0x1.8p52
	for i, e := range energies {
		x := (lowest - e) * step
		if !(x > -708) {
			weights[i] = 0
			continue
		}
		x = min(x, 0)
		shifted := math.FMA(x, math.Log2E, rounder)
		k := shifted - rounder
		r := math.FMA(k, ln2High-math.Ln2, math.FMA(k, -ln2High, x))
		sum := expSeries[0]
		for _, c := range expSeries[1:] {
			sum = math.FMA(sum, r, c)
		}
		weights[i] *= math.Float64frombits(math.Float64bits(sum) + math.Float64bits(shifted)<<52)
	}
}

// expSeries runs from 1/13! to 1/0!.
var expSeries = [...]float64{
	1. / 6227020800, 1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320, 1. / 5040, 1. / 720,
	1. / 120, 1. / 24, 1. / 6, 1. / 2, 1, 1,
}
