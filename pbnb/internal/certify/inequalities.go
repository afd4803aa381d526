package certify

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/bound"
)

// gridSpacing is the α of Theorem 9. It multiplies the bound, and a finer grid
// costs only a logarithm, so it is close to 1.
const gridSpacing = 1.05

const lambdaCaveat = "This theorem needs λ fixed in payoff units before the data are seen, " +
	"and this fit's λ was scaled by the rows' mean stake, or chosen from them. " +
	"Fix it with LambdaInPayoffUnits, or quote Theorem 11(a) or Theorem 9."

// An inequality is a bound of package bound, set to work on a posterior's regret.
type inequality struct {
	name   string
	needs  need
	limits limitsFunc
}

// limitsFunc bounds the randomised rule's regret. Lower is NaN if it gives none.
type limitsFunc func(s summary, delta float64) (bound.Interval, error)

// need is what an inequality asks of a fit beyond its evidence.
type need int

const (
	needsNothing need = iota
	needsLambda
	needsFixedLambda
	needsRows
)

// inequalities lists the PAC-Bayesian methods. The first is the headline.
var inequalities = []inequality{
	{bound.MethodTheorem11a, needsNothing, twoSided(bound.Theorem11aInterval)},
	{bound.MethodTheorem11b, needsNothing, twoSided(bound.Theorem11bInterval)},
	{bound.MethodTheorem9, needsNothing, func(s summary, delta float64) (bound.Interval, error) {
		return bound.Theorem9Interval(s.Evidence, gridSpacing, delta)
	}},
	{bound.MethodTheorem9a, needsNothing, overGrid(bound.Theorem9a)},
	{bound.MethodTheorem9b, needsLambda, onGrid(bound.Theorem9b)},
	{bound.MethodTheorem9c, needsNothing, overGrid(bound.Theorem9c)},
	{bound.MethodTheorem9d, needsLambda, onGrid(bound.Theorem9d)},
	{bound.MethodTheorem8, needsFixedLambda, func(s summary, delta float64) (bound.Interval, error) {
		return bound.Theorem8Interval(s.Evidence, s.Lambda, delta)
	}},
	{bound.MethodTheorem7a, needsFixedLambda, atLambda(bound.Theorem7a)},
	{bound.MethodTheorem7b, needsFixedLambda, atLambda(bound.Theorem7b)},
	{bound.MethodTheorem7c, needsFixedLambda, atLambda(bound.Theorem7c)},
	{bound.MethodPACBayesKL, needsNothing, twoSided(bound.PACBayesKLInterval)},
	{bound.MethodPACBayesLambda, needsNothing, oneSided(bound.Quadratic)},
	{bound.MethodMcAllester, needsNothing, oneSided(bound.McAllester)},
	{bound.MethodRefinedPinsker, needsNothing, oneSided(bound.RefinedPinsker)},
	{bound.MethodSplitKL, needsRows, func(s summary, delta float64) (bound.Interval, error) {
		e := s.Evidence
		knots := floats.ScaleTo(make([]float64, len(splitKnots)), e.MaxLoss, splitKnots)
		return bound.PACBayesSplitKLInterval(bound.Segments{Knots: knots, Means: s.Segments, N: e.N}, e.KL, delta)
	}},
	{bound.MethodEmpiricalBennett, needsRows, byMoments(bound.EmpiricalBennett)},
	{bound.MethodEmpiricalBernstein, needsRows, byMoments(bound.EmpiricalBernstein)},
	{bound.MethodUnexpectedBernstein, needsRows, byMoments(bound.UnexpectedBernstein)},
}

func upperOnly(upper float64, err error) (bound.Interval, error) {
	return bound.Interval{Lower: math.NaN(), Upper: upper}, err
}

func twoSided(f func(bound.Evidence, float64) (bound.Interval, error)) limitsFunc {
	return func(s summary, delta float64) (bound.Interval, error) { return f(s.Evidence, delta) }
}

func oneSided(f bound.Inequality) limitsFunc {
	return func(s summary, delta float64) (bound.Interval, error) { return upperOnly(f(s.Evidence, delta)) }
}

func atLambda(f func(e bound.Evidence, lambda, delta float64) (float64, error)) limitsFunc {
	return func(s summary, delta float64) (bound.Interval, error) {
		return upperOnly(f(s.Evidence, s.Lambda, delta))
	}
}

func overGrid(f func(e bound.Evidence, alpha, delta float64) (float64, error)) limitsFunc {
	return func(s summary, delta float64) (bound.Interval, error) {
		return upperOnly(f(s.Evidence, gridSpacing, delta))
	}
}

func onGrid(f func(e bound.Evidence, lambda, alpha, delta float64) (float64, error)) limitsFunc {
	return func(s summary, delta float64) (bound.Interval, error) {
		// The theorem holds for every λ on its grid, whatever the posterior.
		return upperOnly(f(s.Evidence, max(s.Lambda, gridSpacing/s.Evidence.MaxLoss), gridSpacing, delta))
	}
}

func byMoments(f func(bound.Moments, float64) (bound.Tuned, error)) limitsFunc {
	return func(s summary, delta float64) (bound.Interval, error) {
		// Each voter's variance subtracts the square of its own mean. The square
		// of their average is smaller, so this errs on the safe side.
		e, square := s.Evidence, s.SquaredRegret
		variance := max(square-float64(e.Risk*e.Risk), 0) * float64(e.N) / float64(max(e.N-1, 1))
		tuned, err := f(bound.Moments{
			Mean: e.Risk, Variance: variance, MeanSquare: square, KL: e.KL, N: e.N,
			High: e.MaxLoss,
		}, delta)
		return upperOnly(tuned.Upper, err)
	}
}

func (s summary) allows(q inequality) bool {
	switch q.needs {
	case needsLambda, needsFixedLambda:
		return s.Lambda > 0
	case needsRows:
		return s.Segments != nil
	}
	return true
}
