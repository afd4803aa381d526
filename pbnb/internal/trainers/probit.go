package trainers

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/optimise"
	"github.com/pbnb/pbnb/pbnb/recursive"
)

// This file is the family that Recursive PAC-Bayes uses for yes/no decisions.
//
// A rule acts when φ(x)·θ exceeds the row's offset, and θ is normal. The first
// distribution is N(θ_0, LL′). Later ones are N(θ_0 + L·m, s²·LL′), with m and s
// trained on the bound. The rule errs with probability Φ(−margin/deviation), so
// every rate is exact.

const probitIterations = 100

// A Family implements [recursive.Family] for rows labelled 1 where acting is
// right. A sample has no room for offsets and rounds its features, so the family
// keeps both itself and finds them by [recursive.Sample.Origin]. Each is a fixed
// function of its own row, and only the rows of a task are ever looked up.
type probitFamily struct {
	mean   []float64
	factor *mat.TriDense
	// With z = L′φ, a row's margin in deviations is (lead + direction·m)/s.
	directions *mat.Dense // z/‖z‖.
	leads      []float64  // (φ·θ_0 − offset)/‖z‖.
}

// newProbitFamily returns the family that starts from N(mean, LL′), for a lower triangular
// factor L. phi holds the rows' features, one row after another, and no row of
// it may be zero.
func newProbitFamily(mean []float64, factor *mat.TriDense, phi, offsets []float64) *probitFamily {
	features := mat.NewDense(len(offsets), len(mean), phi)
	f := &probitFamily{
		mean:       mean,
		factor:     factor,
		directions: mat.NewDense(len(offsets), len(mean), arith.MulLower(phi, factor)),
		leads:      make([]float64, len(offsets)),
	}
	for i, offset := range offsets {
		z := f.directions.RawRowView(i)
		length := arith.Norm(z)
		floats.Scale(1/length, z)
		f.leads[i] = (arith.Dot(features.RawRowView(i), mean) - offset) / length
	}
	return f
}

// Sample returns the family's rows, given whether acting is right on each.
func (f *probitFamily) Sample(act []bool) (*recursive.Sample, error) {
	labels := make([]int, len(act))
	for i, right := range act {
		if right {
			labels[i] = 1
		}
	}
	return recursive.NewSampleFunc(1, func(int, []float32) error { return nil }, labels, 2)
}

// A Normal is one distribution of a [probitFamily].
type probitNormal struct {
	family *probitFamily
	shift  []float64 // m.
	spread float64   // s.
}

// Prior implements [recursive.Family].
func (f *probitFamily) Prior(_, _ int, _ *rand.Rand) (recursive.Distribution, error) {
	return f.Start(), nil
}

// Start returns the first distribution.
func (f *probitFamily) Start() probitNormal { return probitNormal{f, make([]float64, len(f.mean)), 1} }

// Coefficients returns the mean of θ and the lower triangular factor of its covariance.
func (d probitNormal) Coefficients() (mean []float64, factor *mat.TriDense) {
	factor = new(mat.TriDense)
	factor.ScaleTri(d.spread, d.family.factor)
	return floats.AddTo(make([]float64, len(d.shift)), d.family.mean, arith.MulVec(d.family.factor, d.shift)), factor
}

// KL implements [recursive.Distribution].
func (d probitNormal) KL(prior recursive.Distribution) (float64, error) {
	return d.kl(prior.(probitNormal)), nil
}

func (d probitNormal) kl(prior probitNormal) float64 {
	distance := arith.Distance(d.shift, prior.shift) / prior.spread
	logRatio := 2 * arith.Log(d.spread/prior.spread)
	return (float64(distance*distance) + float64(float64(len(d.shift))*(arith.Expm1(logRatio)-logRatio))) / 2
}

// margin returns by how many deviations row i is on the right side, and 1 if
// that side is to act or else −1.
func (d probitNormal) margin(rows *recursive.Sample, i int) (margin, sign float64) {
	row := rows.Origin(i)
	sign = float64(2*rows.Label(i) - 1)
	return sign * (d.family.leads[row] + arith.Dot(d.family.directions.RawRowView(row), d.shift)) / d.spread, sign
}

// ErrorRates implements [recursive.Exact].
func (d probitNormal) ErrorRates(ctx context.Context, rows *recursive.Sample) ([]float64, error) {
	rates := make([]float64, rows.Len())
	for i := range rates {
		margin, _ := d.margin(rows, i)
		rates[i] = arith.NormalCDF(-margin)
	}
	return rates, ctx.Err()
}

// Train implements [recursive.Family].
func (f *probitFamily) Train(
	ctx context.Context, prior recursive.Distribution, task *recursive.Task,
) (recursive.Distribution, error) {
	start := prior.(probitNormal)
	move, err := optimise.Minimise(ctx, start.objective(task), make([]float64, len(f.mean)+1),
		probitIterations, task.Options)
	return start.moved(move), err
}

// moved shifts the mean by all but the last of move, in deviations, and scales
// the spread by the exponential of the last. In these units the divergence has
// about the same curvature in every direction.
func (d probitNormal) moved(move []float64) probitNormal {
	q := len(d.shift)
	next := probitNormal{d.family, slices.Clone(d.shift), d.spread * arith.Exp(d.logScale(move))}
	arith.AddScaled(next.shift, d.spread, move[:q])
	return next
}

func (d probitNormal) logScale(move []float64) float64 {
	// A line search may try anything, and the spread must stay a number.
	return min(max(move[len(d.shift)]/math.Sqrt(2*float64(len(d.shift))), -20), 20)
}

// objective returns the step's term of the bound, as a function of the move.
func (d probitNormal) objective(task *recursive.Task) optimise.Objective {
	n, q := task.Rows.Len(), len(d.shift)
	margins, signs, rates, byRate := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	return func(move, gradient []float64) (float64, error) {
		next := d.moved(move)
		for i := range n {
			margins[i], signs[i] = next.margin(task.Rows, i)
			rates[i] = arith.NormalCDF(-margins[i])
		}
		value, byKL, err := task.Objective(rates, next.kl(d), byRate)
		floats.ScaleTo(gradient[:q], byKL, move[:q])
		byLogScale := byKL * float64(q) * arith.Expm1(2*d.logScale(move))
		for i, margin := range margins {
			byMargin := -byRate[i] * arith.NormalDensity(margin)
			arith.AddScaled(gradient[:q], byMargin*signs[i]*d.spread/next.spread,
				d.family.directions.RawRowView(task.Rows.Origin(i)))
			byLogScale -= float64(byMargin * margin)
		}
		gradient[q] = byLogScale / math.Sqrt(2*float64(q))
		return value, err
	}
}
