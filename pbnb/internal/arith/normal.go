package arith

import (
	"math"
	"math/rand/v2"

	"github.com/pbnb/pbnb/sampler/ieee"
)

// Normal returns a standard normal draw.
func Normal(rng *rand.Rand) float64 { return ieee.Normal(rng) }

const sqrt2Pi = math.Sqrt2 * math.SqrtPi

// NormalDensity returns φ(x).
func NormalDensity(x float64) float64 { return Exp(-x*x/2) / sqrt2Pi }

// NormalCDF returns Φ(x). The relative error is about 3 + x² units in the last
// place, also far out in the lower tail.
func NormalCDF(x float64) float64 {
	if x == 0 {
		return 0.5
	}
	tail := float64(NormalDensity(x) * mills(math.Abs(x)))
	if x > 0 {
		return 1 - tail
	}
	return tail
}

// NormalQuantile returns the x at which Φ(x) = p, for p between 0 and 1.
func NormalQuantile(p float64) float64 {
	if p > 0.5 {
		return -NormalQuantile(1 - p)
	}
	// Newton's method on ln Φ(−z), which is concave, falls to the root from above.
	logP := Log(p)
	z := math.Sqrt(-2 * logP)
	for {
		ratio := mills(z)
		next := max(z+float64(ratio*(Log(ratio/sqrt2Pi)-float64(z*z/2)-logP)), 0)
		if !(next < z) {
			return -z
		}
		z = next
	}
}

const (
	millsReach   = 8 // The table ends here.
	millsPerUnit = 8
)

// mills returns Mills's ratio R(z) = Φ(−z)/φ(z), for z ≥ 0.
func mills(z float64) float64 {
	if !(z < millsReach) {
		return millsFraction(z)
	}
	knot := math.Round(z * millsPerUnit)
	return millsTable[int(knot)].at(z - float64(knot/millsPerUnit))
}

// millsFraction is Laplace's 1/(z + 1/(z + 2/(z + …))), which is quick for large z.
func millsFraction(z float64) float64 {
	fraction := z
	for n := 20.0; n >= 1; n-- {
		fraction = z + n/fraction
	}
	return 1 / fraction
}

// A series holds Taylor's coefficients, from the lowest power up.
type series [13]float64

func (s *series) at(h float64) (sum float64) {
	for n := len(s) - 1; n >= 0; n-- {
		sum = s[n] + float64(sum*h)
	}
	return sum
}

// millsTable expands R around each knot, by R′ = z·R − 1. It steps from knot to
// knot towards 0, which is the direction in which errors shrink.
var millsTable = func() (table [millsReach*millsPerUnit + 1]series) {
	ratio := millsFraction(millsReach)
	for k := len(table) - 1; k >= 0; k-- {
		z := float64(k) / millsPerUnit
		s := &table[k]
		s[0], s[1] = ratio, float64(z*ratio)-1
		for n := 2; n < len(s); n++ {
			s[n] = (float64(z*s[n-1]) + s[n-2]) / float64(n)
		}
		ratio = s.at(-1.0 / millsPerUnit)
	}
	return table
}()
