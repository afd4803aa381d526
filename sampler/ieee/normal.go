package ieee

import (
	"math"
	"math/rand/v2"
)

// The ziggurat of Marsaglia and Tsang covers half of the normal density with
// layers of equal area. Layer 0 is the base, which includes the tail, and the
// others are numbered from the top.
const (
	layers    = 128
	layerArea = 9.91256303526217e-3
	tailFrom  = 3.442619855899
)

// A layer is measured in units of 2⁻³¹ of its width.
type layer struct {
	unit    float32
	covered uint32  // So much of it lies wholly under the density.
	floor   float32 // The density at its edge.
}

var ziggurat = func() (z [layers]layer) {
	describe := func(width, inner, floor float64) layer {
		return layer{float32(width / (1 << 31)), uint32(inner / width * (1 << 31)), float32(floor)}
	}
	width := float64(tailFrom)
	z[0] = describe(layerArea/bell(width), width, 1)
	for i := layers - 1; i > 1; i-- {
		inner := math.Sqrt(-2 * Log(layerArea/width+bell(width)))
		z[i], width = describe(width, inner, bell(width)), inner
	}
	z[1] = describe(width, 0, bell(width))
	return z
}()

func bell(x float64) float64 { return Exp(-x * x / 2) }

// Normal returns a standard normal draw, or NaN if rng is nil. It takes the
// place of rng.NormFloat64, whose rarer draws depend on the processor.
func Normal(rng *rand.Rand) float64 {
	if rng == nil {
		return math.NaN()
	}
	for {
		word := rng.Uint64()
		i := word >> 32 % layers
		place := float64(int32(word))
		l := &ziggurat[i]
		x := float64(place * float64(l.unit))
		switch {
		case math.Abs(place) < float64(l.covered):
			return x
		case i == 0:
			return math.Copysign(normalTail(rng), x)
		case l.floor+float32(float32(rng.Float64())*(ziggurat[i-1].floor-l.floor)) < float32(bell(x)):
			return x
		}
	}
}

// normalTail draws from beyond tailFrom, by rejection from an exponential.
func normalTail(rng *rand.Rand) float64 {
	for {
		excess := -Log(rng.Float64()) / tailFrom
		if -2*Log(rng.Float64()) >= excess*excess {
			return tailFrom + excess
		}
	}
}
