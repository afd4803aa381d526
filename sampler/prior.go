package sampler

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/sampler/ieee"
)

// Prior is a distribution on vectors of real numbers. Its methods must be safe
// for concurrent use. This package's priors answer a vector that is too short,
// or a nil rng, with NaN.
type Prior interface {
	// Dim returns the length of the vectors.
	Dim() int
	// Draw fills dst with one draw, taking its randomness from rng alone.
	Draw(dst []float64, rng *rand.Rand)
	// LogDensity returns the log density at theta, up to a constant, and −Inf
	// outside the support.
	LogDensity(theta []float64) float64
}

// Uniform returns the prior whose coordinate j is uniform from low[j] to high[j].
func Uniform(low, high []float64) (Prior, error) {
	if len(low) != len(high) {
		return nil, fmt.Errorf("sampler.Uniform: %d lower ends and %d upper ends: "+
			"want one of each for every coordinate", len(low), len(high))
	}
	width := floats.SubTo(make([]float64, len(low)), high, low)
	if err := checkScales("Uniform", "width", low, width); err != nil {
		return nil, err
	}
	return uniform{slices.Clone(low), slices.Clone(high)}, nil
}

type uniform struct{ low, high []float64 }

func (p uniform) Dim() int { return len(p.low) }

func (p uniform) Draw(dst []float64, rng *rand.Rand) {
	if len(dst) < p.Dim() || rng == nil {
		spoil(dst)
		return
	}
	for j, low := range p.low {
		dst[j] = low + float64((p.high[j]-low)*rng.Float64())
	}
}

func (p uniform) LogDensity(theta []float64) float64 {
	if len(theta) < p.Dim() {
		return math.NaN()
	}
	for j, low := range p.low {
		if !(theta[j] >= low && theta[j] <= p.high[j]) {
			return math.Inf(-1)
		}
	}
	return 0
}

// Laplace returns the prior whose coordinates are independent, with densities
// proportional to exp(−|θ_j − mean[j]|/scale[j]).
func Laplace(mean, scale []float64) (Prior, error) {
	if err := checkScales("Laplace", "scale", mean, scale); err != nil {
		return nil, err
	}
	return laplace{slices.Clone(mean), slices.Clone(scale)}, nil
}

type laplace struct{ mean, scale []float64 }

func (p laplace) Dim() int { return len(p.mean) }

func (p laplace) Draw(dst []float64, rng *rand.Rand) {
	if len(dst) < p.Dim() || rng == nil {
		spoil(dst)
		return
	}
	for j, m := range p.mean {
		// −ln U is exponential, and the difference of two such has this law.
		u, v := 1-float64(rng.Float64()), 1-float64(rng.Float64())
		dst[j] = m + float64(p.scale[j]*ieee.Log(u/v))
	}
}

func (p laplace) LogDensity(theta []float64) float64 {
	if len(theta) < p.Dim() {
		return math.NaN()
	}
	var sum float64
	for j, m := range p.mean {
		sum -= math.Abs(theta[j]-m) / p.scale[j]
	}
	return sum
}

// spoil fills dst with NaN, where a method that returns no error has no answer.
func spoil(dst []float64) {
	for j := range dst {
		dst[j] = math.NaN()
	}
}

// checkScales refuses a prior that particles in single precision cannot follow.
func checkScales(call, noun string, centre, scale []float64) error {
	if len(centre) == 0 || len(centre) != len(scale) {
		return fmt.Errorf("sampler.%s: got %d and %d values: want two slices of one length, at least 1",
			call, len(centre), len(scale))
	}
	for j, s := range scale {
		switch c := centre[j]; {
		case math.IsNaN(c) || math.IsInf(c, 0):
			return fmt.Errorf("sampler.%s: coordinate %d lies at %g: want a finite number", call, j, c)
		case !(s >= 1e-15 && s <= 1e15):
			return fmt.Errorf("sampler.%s: coordinate %d has %s %g: want a positive number between 1e-15 and 1e15",
				call, j, noun, s)
		case s < 1e-5*math.Abs(c):
			return fmt.Errorf("sampler.%s: coordinate %d has %s %g at %g, too narrow for single precision: "+
				"centre it on 0 and add the shift in the energy", call, j, noun, s, c)
		}
	}
	return nil
}
