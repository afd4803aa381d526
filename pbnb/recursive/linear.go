package recursive

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/kernel"
)

// A GaussianLinear is a distribution of the [Linear] family. It predicts the
// class c with the largest w_c·x, where the w_c are independent N(m_c, I).
type GaussianLinear struct {
	features, classes int
	means             []float64 // Feature by feature.
}

func (g *GaussianLinear) empty() bool { return g == nil || len(g.means) == 0 }

// KL returns ½ Σ_c ‖m_c − m′_c‖².
func (g *GaussianLinear) KL(prior Distribution) (float64, error) {
	p, ok := prior.(*GaussianLinear)
	if !ok || g.empty() || p.empty() || p.features != g.features || p.classes != g.classes {
		return 0, fmt.Errorf("recursive: KL from %T: want two linear distributions of the same shape", prior)
	}
	distance := arith.Distance(g.means, p.means)
	return distance * distance / 2, nil
}

// ErrorRates implements [Exact]. Once a row is scaled to unit length, which
// changes no prediction, its scores are independent unit normals.
func (g *GaussianLinear) ErrorRates(ctx context.Context, rows *Sample) ([]float64, error) {
	return g.errorRates(ctx, rows, lossOfRace)
}

// Vote returns the majority vote on each row of x. The scores have equal
// variances, so that is exactly the class with the largest mean score.
func (g *GaussianLinear) Vote(ctx context.Context, x mat.Matrix) ([]int, error) {
	features, err := g.accept(x)
	if err != nil {
		return nil, err
	}
	rows, _ := features.Dims()
	votes := make([]int, rows)
	vote := func(i int, scores []float64, _ bool) { votes[i] = floats.MaxIdx(scores) }
	if err := g.eachRow(ctx, features, vote); err != nil {
		return nil, err
	}
	return votes, nil
}

func (g *GaussianLinear) accept(x mat.Matrix) (kernel.Matrix[float32], error) {
	if g.empty() {
		return kernel.Matrix[float32]{}, errNotTrained
	}
	features, err := featuresOf(x, g.features)
	if err != nil {
		err = fmt.Errorf("recursive: %w", err)
	}
	return features, err
}

func (g *GaussianLinear) errorRates(
	ctx context.Context, rows *Sample, loss func(scores []float64, label int) float64,
) ([]float64, error) {
	if _, err := g.accept(rows); err != nil {
		return nil, err
	}
	if err := rows.checkClasses(g.classes); err != nil {
		return nil, err
	}
	rates := make([]float64, rows.Len())
	err := g.eachRow(ctx, rows.x, func(i int, scores []float64, zero bool) {
		if zero { // Every w gives a tie, which the first class wins.
			rates[i] = lossOfLargest(scores, rows.labels[i])
		} else {
			rates[i] = loss(scores, rows.labels[i])
		}
	})
	return rates, err
}

func lossOfLargest(scores []float64, label int) float64 {
	if floats.MaxIdx(scores) == label {
		return 0
	}
	return 1
}

// eachRow visits the mean scores m_c·x/‖x‖ of every row, concurrently. Training
// may round to float32, but what a certificate counts is computed in float64.
func (g *GaussianLinear) eachRow(
	ctx context.Context, x kernel.Matrix[float32], visit func(i int, scores []float64, zero bool),
) error {
	const batch = 24
	means := kernel.NewMatrix[float64](g.features, g.classes)
	for j := range g.features {
		copy(means.Row(j), g.means[j*g.classes:])
	}
	rows, _ := x.Dims()
	return inBlocks(ctx, rows, func(_, from, to int) {
		wide := kernel.NewMatrix[float64](batch, g.features)
		scores := kernel.NewMatrix[float64](batch, g.classes)
		for ; from < to; from += batch {
			size := min(batch, to-from)
			for i := range size {
				row := x.Row(from + i)
				dst := wide.Row(i)[:len(row)]
				for j, v := range row {
					dst[j] = float64(v)
				}
			}
			scores.Clear()
			kernel.AddProduct(scores.Slice(0, size), wide.Slice(0, size), means)
			for i := range size {
				length := math.Sqrt(arith.Dot(wide.Row(i), wide.Row(i)))
				if length > 0 {
					floats.Scale(1/length, scores.Row(i))
				}
				visit(from+i, scores.Row(i), length == 0)
			}
		}
	})
}

// linearPoint is the one classifier at a distribution's mean.
type linearPoint struct{ *GaussianLinear }

func (p linearPoint) ErrorRates(ctx context.Context, rows *Sample) ([]float64, error) {
	return p.errorRates(ctx, rows, lossOfLargest)
}
