package trainers

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/optimise"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
)

// jointObjective is λ·risk/ψ̄ + KL as a function of the mean and the factor L.
// Its argument lists the mean and then L column by column, each column from
// its diagonal down, or the diagonal alone. The diagonal is held as its
// logarithm, which keeps it positive.
type jointObjective struct {
	sample  problem.Sample
	weights []float64
	full    bool
}

func newJointObjective(s problem.Sample, lambda float64, full bool) jointObjective {
	return jointObjective{sample: s, weights: rowWeights(s, lambda), full: full}
}

// columns cuts the factor's part of x into its columns, without copying.
func (o jointObjective) columns(x []float64) [][]float64 {
	q := o.sample.Width
	columns := make([][]float64, q)
	rest := x[q:]
	for k := range columns {
		length := 1
		if o.full {
			length = q - k
		}
		columns[k], rest = rest[:length], rest[length:]
	}
	return columns
}

func (o jointObjective) pack(p gaussian) []float64 {
	x := append([]float64(nil), p.Mean...)
	for k := range p.Mean {
		x = append(x, arith.Log(p.Factor.At(k, k)))
		for j := k + 1; o.full && j < len(p.Mean); j++ {
			x = append(x, p.Factor.At(j, k))
		}
	}
	return x
}

func (o jointObjective) unpack(x []float64) gaussian {
	q := o.sample.Width
	p := gaussian{Mean: append([]float64(nil), x[:q]...), Factor: mat.NewTriDense(q, mat.Lower, nil)}
	for k, column := range o.columns(x) {
		for j, v := range column {
			p.Factor.SetTri(k+j, k, v)
		}
		p.Factor.SetTri(k, k, arith.Exp(column[0]))
	}
	return p
}

// evaluate returns the objective at x and writes its gradient.
func (o jointObjective) evaluate(gradient, x []float64) float64 {
	q := o.sample.Width
	plain := append([]float64(nil), x...)
	factor, factorGradient := o.columns(plain), o.columns(gradient)
	value := -float64(q) / 2
	for _, column := range factor {
		value -= column[0]
		column[0] = arith.Exp(column[0])
	}
	value += float64(arith.Dot(plain, plain) / 2)
	copy(gradient, plain)

	spread := make([]float64, q)
	slope := make([]float64, 1)
	tail := sharedTail()
	for i := range o.weights {
		row := o.sample.Row(i)
		for k, column := range factor {
			spread[k] = arith.Dot(column, row[k:k+len(column)])
		}
		variance := arith.Dot(spread, spread)
		if variance == 0 {
			continue
		}
		scale := 1 / math.Sqrt(variance)
		if !o.sample.Positive[i] {
			scale = -scale
		}
		z := scale * o.sample.Margin(i, x[:q])
		slope[0] = z
		value += tail.sum(slope, o.weights[i:])
		if slope[0] == 0 {
			continue
		}
		arith.AddScaled(gradient[:q], slope[0]*scale, row)
		for k, column := range factorGradient {
			arith.AddScaled(column, -slope[0]*z*spread[k]/variance, row[k:k+len(column)])
		}
	}
	for k, column := range factorGradient {
		column[0] = float64(column[0]*factor[k][0]) - 1
	}
	return value
}

// refine runs L-BFGS from start, and returns the best point that it saw.
func refine(ctx context.Context, o jointObjective, start gaussian) (gaussian, error) {
	objective := func(x, gradient []float64) (float64, error) { return o.evaluate(gradient, x), nil }
	best, err := optimise.Until(ctx, objective, o.pack(start), optimise.Limits{Steps: 300, Patience: 5, Absolute: 1e-4})
	return o.unpack(best), err
}
