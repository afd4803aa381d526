// Package sample has a finding on each line that ends in a comment.
package sample

import (
	"math"
	"math/rand/v2"
)

func Direct(x, y, z float64) float64 { return x*y + z } // Fused.

func Single(x, y, z float32) float32 { return z - x*y } // Fused.

func Apart(x, y, z float64) float64 {
	product := x * y
	return product - z // Fused.
}

func Converted(x, y, z float64) float64 { return float64(x*y) + z }

func Meant(x, y, z float64) float64 { return math.Sqrt(math.FMA(x, y, z)) }

func Library(x float64) float64 { return math.Exp(x) } // Assembly.

func Draw(rng *rand.Rand) func() float64 { return rng.NormFloat64 } // Calls math.Exp.
