package gaussian

import (
	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/internal/linear"
)

// Whiten returns the sample on which z decides as θ = mean + factor·z does on s. If
// θ has the prior N(mean, factor·factor′) then z has N(0, I), and a change of
// variables leaves a divergence as it is.
func Whiten(s linear.Sample, mean []float64, factor *mat.TriDense) linear.Sample {
	var (
		features = mat.NewDense(s.Len(), s.Width, s.Features)
		whitened mat.Dense
		offsets  mat.VecDense
	)
	whitened.Mul(features, factor)
	offsets.MulVec(features, mat.NewVecDense(s.Width, mean))
	offsets.SubVec(mat.NewVecDense(s.Len(), s.Offsets), &offsets)
	s.Features, s.Offsets = whitened.RawMatrix().Data, offsets.RawVector().Data
	return s
}

// Restore turns the posterior of z into that of θ. See [Whiten].
func (p Posterior) Restore(mean []float64, factor *mat.TriDense) Posterior {
	var (
		centre  mat.VecDense
		product mat.TriDense
	)
	centre.MulVec(factor, mat.NewVecDense(len(mean), p.Mean))
	centre.AddVec(&centre, mat.NewVecDense(len(mean), mean))
	product.MulTri(factor, p.Factor)
	return Posterior{Mean: centre.RawVector().Data, Factor: &product}
}
