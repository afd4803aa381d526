package trainers

import (
	"sync"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// upperTail returns Φ(−z).
func upperTail(z float64) float64 { return arith.NormalCDF(-z) }

const (
	tailReach   = 7  // Beyond ±7, Φ is within 2e-12 of 0 or 1.
	tailDensity = 64 // Pieces per unit of z.
	tailPieces  = 2 * tailReach * tailDensity
)

// tailTable holds the cubic Hermite pieces of Φ(−z). It is several times
// quicker than Φ and φ together and good to 1e-10. It steers the search
// only: the exact value comes from upperTail.
type tailTable [tailPieces][4]float64

var sharedTail = sync.OnceValue(func() *tailTable {
	knot := func(k int) (value, slope float64) {
		z := float64(float64(k)/tailDensity) - tailReach
		return upperTail(z), float64(-arith.NormalDensity(z) / tailDensity)
	}
	var table tailTable
	for k := range table {
		v0, d0 := knot(k)
		v1, d1 := knot(k + 1)
		table[k] = [4]float64{v0, d0, float64(3*(v1-v0)) - float64(2*d0) - d1, float64(2*(v0-v1)) + d0 + d1}
	}
	return &table
})

// sum returns Σ weight·Φ(−z), and replaces each z by the sum's derivative with
// respect to it.
func (table *tailTable) sum(z, weights []float64) float64 {
	var total float64
	weights = weights[:len(z)]
	for i, v := range z {
		at := float64((v + tailReach) * tailDensity)
		k := int(at)
		if !(at > 0 && at < tailPieces) {
			if !(v > 0) {
				total += weights[i]
			}
			z[i] = 0
			continue
		}
		c := &table[k]
		t := at - float64(k)
		// Horner's rule for the cubic and its derivative at once.
		inner := float64(c[3] * t)
		middle := inner + c[2]
		outer := float64(middle*t) + c[1]
		total += float64(weights[i] * (float64(outer*t) + c[0]))
		z[i] = weights[i] * tailDensity * (float64((inner+middle)*t) + outer)
	}
	return total
}
