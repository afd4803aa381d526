// Package descent runs gonum's L-BFGS for objectives that yield their value and
// gradient together, and can fail or be cancelled.
package descent

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/pbnb/pbnb/pbnb/job"
)

// An Objective returns its value at x, and stores its gradient there.
type Objective func(x, gradient []float64) (float64, error)

// Minimise is [Until] on a budget of iterations, with reports of its progress.
func Minimise(ctx context.Context, f Objective, start []float64, iterations int, o job.Options) ([]float64, error) {
	calls, usualCalls := 0, 1.2*float64(iterations)
	reporting := func(x, gradient []float64) (float64, error) {
		calls++
		defer o.Report("training", float64(calls)/usualCalls)
		return f(x, gradient)
	}
	return Until(ctx, reporting, start, optimize.Settings{
		MajorIterations: iterations + 1, // The start counts as one.
		FuncEvaluations: 2*iterations + 20,
		Converger:       &optimize.FunctionConverge{Relative: 1e-6, Iterations: 3},
	})
}

// Until descends until a limit in stop is reached, and returns the best point
// that it met. It fails only if the objective does or the context ends: a line
// search that stalls on rounding error has simply finished.
func Until(ctx context.Context, f Objective, start []float64, stop optimize.Settings) ([]float64, error) {
	var (
		at       []float64
		value    float64
		failure  error
		gradient = make([]float64, len(start))
		best     = slices.Clone(start)
		least    = math.Inf(1)
	)
	// gonum asks for the value and then the gradient, at the same point.
	visit := func(x []float64) {
		if failure != nil || slices.Equal(x, at) {
			return
		}
		at = append(at[:0], x...)
		if value, failure = f(x, gradient); failure == nil {
			failure = ctx.Err()
		}
		if value < least {
			least, best = value, append(best[:0], x...)
		}
	}
	problem := optimize.Problem{
		Func:   func(x []float64) float64 { visit(x); return value },
		Grad:   func(dst, x []float64) { visit(x); copy(dst, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, failure },
	}
	_, _ = optimize.Minimize(problem, start, &stop, &optimize.LBFGS{})
	return best, failure
}
