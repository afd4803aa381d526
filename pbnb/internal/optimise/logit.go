package optimise

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/kernel"
)

// This file fits a logistic regression with an optional ridge penalty.
//
// With margins m_i = x_i·θ and signs y_i = ±1, it minimises
//
//	Σ_i w_i·ln(1 + exp(−y_i·m_i)) + ½ Σ_j precision_j·θ_j²
//
// which is the negative log posterior under independent N(0, 1/precision_j)
// priors. The Hessian at the optimum is therefore the precision matrix of the
// Laplace approximation.

// Logit is a fitted logit.
type Logit struct {
	Coef []float64
	// Hessian is that of the penalised objective at Coef. It is positive
	// definite if every precision is positive, and may be singular otherwise.
	Hessian *mat.SymDense
	// LogLikelihood is the weighted log likelihood at Coef, without the penalty.
	LogLikelihood float64
	// Separated reports that unpenalised coefficients classify every row
	// correctly. The likelihood then has no maximum, and Coef is a finite point
	// at which it is all but 1.
	Separated bool
}

const (
	maxSteps    = 100
	maxHalvings = 50
	blockRows   = 128
	// tolerance is the gain per unit of weight at which the search stops.
	tolerance = 1e-12
)

// FitLogit fits a logit by Newton's method with step halving, and stops between
// steps once the context has ended. x holds one row of q numbers for each entry
// of y, row after row; a constant column is not added. Nil weights mean 1, and a
// nil precision means no penalty.
//
// Collinear columns, separable rows and a single class are no errors: the
// result is then one of the finite points that attain the infimum, within the
// tolerance.
func FitLogit(ctx context.Context, x []float64, q int, y []bool, weights, precision []float64) (Logit, error) {
	p := likelihood{x: x, q: q, y: y, weights: weights, precision: precision}
	if err := p.check(); err != nil {
		return Logit{}, err
	}
	if precision == nil {
		p.precision = make([]float64, q)
	}
	total := float64(len(y))
	if weights != nil {
		total = arith.Sum(weights)
	}

	theta, trial := make([]float64, q), make([]float64, q)
	value := p.objective(theta)
	gradient, hessian := p.derivatives(theta)
	for range maxSteps {
		if err := ctx.Err(); err != nil {
			return Logit{}, err
		}
		step, err := newtonStep(hessian, gradient)
		if err != nil {
			return Logit{}, err
		}
		gain := arith.Dot(step, gradient)
		next := value
		size := 1.0
		for range maxHalvings {
			arith.AddScaledTo(trial, theta, -size, step)
			next = p.objective(trial)
			if next <= value-float64(1e-4*size*gain) {
				break
			}
			size /= 2
		}
		if !(next < value) {
			break
		}
		theta, trial, value = trial, theta, next
		gradient, hessian = p.derivatives(theta)
		if gain <= tolerance*total {
			break
		}
	}
	logLikelihood := p.logLikelihood(theta)
	return Logit{
		Coef:          theta,
		Hessian:       hessian,
		LogLikelihood: logLikelihood,
		Separated:     total > 0 && floats.Min(p.precision) == 0 && logLikelihood > -1e-9*total,
	}, nil
}

type likelihood struct {
	x                  []float64
	q                  int
	y                  []bool
	weights, precision []float64
	centre             []float64 // Of the penalty, if not 0.
}

func (p likelihood) check() error {
	n := len(p.y)
	switch {
	case p.q < 1 || len(p.x) != n*p.q:
		return fmt.Errorf("logit: %d numbers do not make %d rows of %d columns", len(p.x), n, p.q)
	case p.weights != nil && len(p.weights) != n:
		return fmt.Errorf("logit: %d weights for %d rows", len(p.weights), n)
	case p.precision != nil && len(p.precision) != p.q:
		return fmt.Errorf("logit: %d precisions for %d columns", len(p.precision), p.q)
	}
	for k, v := range p.x {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("logit: row %d, column %d is %g: want a finite number", k/p.q+1, k%p.q+1, v)
		}
	}
	for _, values := range [][]float64{p.weights, p.precision} {
		for _, v := range values {
			if !(v >= 0) || math.IsInf(v, 1) {
				return fmt.Errorf("logit: a weight or precision is %g: want a finite number, 0 or more", v)
			}
		}
	}
	return nil
}

func (p likelihood) row(i int) []float64 { return p.x[i*p.q : (i+1)*p.q] }

func (p likelihood) weight(i int) float64 {
	if p.weights == nil {
		return 1
	}
	return p.weights[i]
}

func (p likelihood) fromCentre(j int, theta float64) float64 {
	if p.centre == nil {
		return theta
	}
	return theta - p.centre[j]
}

func (p likelihood) logLikelihood(theta []float64) float64 {
	var sum float64
	for i, y := range p.y {
		sum -= float64(p.weight(i) * arith.LogLoss(arith.Dot(p.row(i), theta), y))
	}
	return sum
}

func (p likelihood) objective(theta []float64) float64 {
	value := -p.logLikelihood(theta)
	for j, t := range theta {
		t = p.fromCentre(j, t)
		value += float64(p.precision[j] * t * t / 2)
	}
	return value
}

func (p likelihood) derivatives(theta []float64) (gradient []float64, hessian *mat.SymDense) {
	q := p.q
	gradient = make([]float64, q)
	// The rows, each scaled by the root of its curvature, are squared a block at a time.
	block := kernel.NewMatrix[float64](min(len(p.y), blockRows), q)
	square := kernel.NewMatrix[float64](q, q)
	for i, y := range p.y {
		row := p.row(i)
		margin := arith.Dot(row, theta)
		// Both probabilities are computed directly: 1 − p would round to 0.
		positive, negative := 1/(1+arith.Exp(-margin)), 1/(1+arith.Exp(margin))
		residual := positive
		if y {
			residual = -negative
		}
		arith.AddScaled(gradient, p.weight(i)*residual, row)
		floats.ScaleTo(block.Row(i%blockRows), math.Sqrt(p.weight(i)*positive*negative), row)
		if filled := i%blockRows + 1; filled == blockRows || i+1 == len(p.y) {
			kernel.AddTransposedProduct(square, block.Slice(0, filled), block.Slice(0, filled))
		}
	}
	upper := make([]float64, 0, q*q)
	for j, t := range theta {
		upper = append(upper, square.Row(j)...)
		gradient[j] += float64(p.precision[j] * p.fromCentre(j, t))
		upper[j*q+j] += p.precision[j]
	}
	return gradient, mat.NewSymDense(q, upper)
}

// newtonStep solves hessian·step = gradient. It scales the matrix to a unit
// diagonal, so that the columns' units do not matter, and adds the least
// multiple of the identity that lets it be factorised.
func newtonStep(hessian *mat.SymDense, gradient []float64) ([]float64, error) {
	q := len(gradient)
	scale := make([]float64, q)
	for j := range scale {
		if d := hessian.At(j, j); d > 0 {
			scale[j] = 1 / math.Sqrt(d)
		}
	}
	scaled := mat.NewSymDense(q, nil)
	right := floats.MulTo(make([]float64, q), gradient, scale)
	for damping := 1e-11; damping < 1; damping *= 100 {
		for j := range q {
			scaled.SetSym(j, j, 1+damping)
			for k := j + 1; k < q; k++ {
				scaled.SetSym(j, k, hessian.At(j, k)*scale[j]*scale[k])
			}
		}
		var factor arith.Cholesky
		if factor.Factorize(scaled) {
			step := factor.Solve(right)
			floats.Mul(step, scale)
			if !floats.HasNaN(step) && !math.IsInf(mat.Trace(hessian), 0) {
				return step, nil
			}
		}
	}
	return nil, errors.New("logit: the columns' values are too large to square: rescale them")
}
