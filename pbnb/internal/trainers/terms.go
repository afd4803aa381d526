package trainers

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/kernel"
	"github.com/pbnb/pbnb/pbnb/internal/optimise"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/section"
)

// ownUnits returns the matrix T for which Tθ holds the coefficients of a polynomial in
// the columns' own units, if θ holds those in the standardised variables. It multiplies
// out each product of (x − mean)/scale, whose parts are all terms of the polynomial too.
func ownUnits(e *encode.Encoder, basis encode.Basis) *mat.Dense {
	place := map[string]int{}
	for k, term := range basis {
		place[fmt.Sprint(term)] = k
	}
	t := mat.NewDense(len(basis), len(basis), nil)
	for k, term := range basis {
		parts := map[int]float64{0: 1} // The constant comes first.
		for _, j := range term {
			v, next := e.Variables[j], map[int]float64{}
			for part, weight := range parts { // A sum here has two terms at most, so order cannot matter.
				next[part] -= weight * v.Mean / v.Scale
				next[place[fmt.Sprint(append(slices.Clip(basis[part]), j))]] += weight / v.Scale
			}
			parts = next
		}
		for part, weight := range parts {
			t.Set(part, k, weight)
		}
	}
	return t
}

// logitTerms returns a logit's coefficients in the columns' own units. Their covariance
// is H⁻¹MH⁻¹, for the Hessian H of the penalised objective and the variance M of the score.
// If the rows weigh alike and each is its own unit, M is the Fisher information. Otherwise
// it is estimated from the units' scores, as by Liang and Zeger. Under a time, a coefficient errs by
// the sum of the rows' influences, which has the error of any mean through time, and its degrees of freedom.
func logitTerms(
	e *encode.Encoder, basis encode.Basis, p learn.Problem, s problem.Sample, fitted optimise.Logit, penalty float64,
) (terms []section.Term, robust bool) {
	q, t := len(basis), ownUnits(e, basis)
	estimator, timed := problem.InTime(p)
	residuals := weightedResiduals(s, fitted)
	meat, robust := scoreVariance(s, residuals, func(row int) float64 { return p.Row(row).Unit }, fitted, penalty)
	damped := clone(fitted.Hessian)
	for j := range q {
		damped.SetSym(j, j, float64(damped.At(j, j)*(1+1e-12))+1e-20)
	}
	var factor arith.Cholesky
	known := !fitted.Separated && meat != nil && factor.Factorize(damped)
	for k, name := range basis.Names(e) {
		mix := t.RawRowView(k)
		term := section.Term{Name: name, Coefficient: arith.Dot(mix, fitted.Coef)}
		var variance, inflated, alone float64
		if known {
			bread := factor.Solve(mix)
			variance, inflated = arith.Dot(bread, arith.MulVec(meat, bread)), arith.Dot(bread, mix)
			if timed {
				m := estimator.Mean(influences(s, residuals, bread))
				se := m.SE * float64(s.Len())
				variance, term.Degrees = se*se, m.Degrees
			}
		}
		for j, m := range mix {
			if h := fitted.Hessian.At(j, j); h > 0 {
				alone += m * m / h
			}
		}
		// The data cannot tell this term from others if they inflate its variance so much.
		if variance > 0 && inflated < 1e8*alone {
			term.SE = math.Sqrt(variance)
		}
		if math.IsNaN(term.Coefficient+term.SE) || math.IsInf(term.Coefficient+term.SE, 0) {
			return nil, false // The units are beyond float64.
		}
		terms = append(terms, term)
	}
	return terms, robust || timed
}

// weightedResiduals returns, for each row, what its features are multiplied by to give its score.
func weightedResiduals(s problem.Sample, fitted optimise.Logit) []float64 {
	residuals := make([]float64, s.Len())
	for i, positive := range s.Positive {
		residuals[i] = s.Stakes[i] * (arith.Indicator(positive) - formula.Logistic(arith.Dot(s.Row(i), fitted.Coef)))
	}
	return residuals
}

// influences returns each row's score along a direction.
func influences(s problem.Sample, residuals, direction []float64) []float64 {
	along := make([]float64, len(residuals))
	for i, residual := range residuals {
		along[i] = residual * arith.Dot(s.Row(i), direction)
	}
	return along
}

// scoreVariance returns M, or nil if there is only one unit.
func scoreVariance(
	s problem.Sample, residuals []float64, unit func(row int) float64, fitted optimise.Logit, penalty float64,
) (m *mat.SymDense, robust bool) {
	place := map[float64]int{}
	for i := range s.Len() {
		if _, ok := place[unit(i)]; !ok {
			place[unit(i)] = len(place)
		}
	}
	m = clone(fitted.Hessian)
	if len(place) == s.Len() && slices.Min(s.Stakes) == slices.Max(s.Stakes) {
		for j := 1; j < s.Width; j++ {
			m.SetSym(j, j, m.At(j, j)-penalty)
		}
		return m, false
	}
	if len(place) < 2 {
		return nil, true
	}
	scores := kernel.NewMatrix[float64](len(place), s.Width)
	for i, residual := range residuals {
		arith.AddScaled(scores.Row(place[unit(i)]), residual, s.Row(i))
	}
	square := kernel.NewMatrix[float64](s.Width, s.Width)
	kernel.AddTransposedProduct(square, scores, scores)
	for j := range s.Width {
		for k, v := range square.Row(j)[:j+1] {
			m.SetSym(j, k, v*float64(len(place))/float64(len(place)-1))
		}
	}
	return m, true
}

func clone(m *mat.SymDense) *mat.SymDense {
	return mat.NewSymDense(m.SymmetricDim(), slices.Clone(m.RawSymmetric().Data))
}
