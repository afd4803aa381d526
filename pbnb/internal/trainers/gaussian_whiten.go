package trainers

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
)

// whiten returns the sample on which z decides as θ = mean + factor·z does on s. If
// θ has the prior N(mean, factor·factor′) then z has N(0, I), and a change of
// variables leaves a divergence as it is.
func whiten(s problem.Sample, mean []float64, factor *mat.TriDense) problem.Sample {
	offsets := make([]float64, s.Len())
	for i := range offsets {
		offsets[i] = -s.Margin(i, mean)
	}
	s.Features = arith.MulLower(s.Features, factor)
	s.Offsets = offsets
	return s
}

// Restore turns the posterior of z into that of θ. See [whiten].
func (p gaussian) Restore(mean []float64, factor *mat.TriDense) gaussian {
	centre := arith.MulVec(factor, p.Mean)
	floats.Add(centre, mean)
	product := arith.MulLower(mat.DenseCopyOf(factor).RawMatrix().Data, p.Factor)
	return gaussian{Mean: centre, Factor: mat.NewTriDense(len(mean), mat.Lower, product)}
}
