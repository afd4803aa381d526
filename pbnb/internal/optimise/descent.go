// Package optimise finds minima: of any smooth function by L-BFGS, and of the loss of a
// ridge logit by Newton's method.
package optimise

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/job"
)

// This file minimises by L-BFGS (Nocedal and Wright, chapter 7), for objectives that yield
// their value and gradient together, and can fail or be cancelled. Unlike gonum's, it takes
// the same steps on every processor.

// An Objective returns its value at x, and stores its gradient there.
type Objective func(x, gradient []float64) (float64, error)

// Limits says when a descent ends.
type Limits struct {
	Steps int
	Calls int // Of the objective. 0 sets no limit.
	// It ends after Patience steps that together gain no more than Absolute, plus
	// Relative times the value's size.
	Patience           int
	Absolute, Relative float64
}

// Minimise is [Until] on a budget of iterations, with reports of its progress.
func Minimise(ctx context.Context, f Objective, start []float64, iterations int, o job.Options) ([]float64, error) {
	calls := 0
	usualCalls := 1.2 * float64(iterations)
	reporting := func(x, gradient []float64) (float64, error) {
		calls++
		defer o.Report("training", float64(calls)/usualCalls)
		return f(x, gradient)
	}
	stop := Limits{Steps: iterations, Calls: 2*iterations + 20, Patience: 3, Relative: 1e-6}
	return Until(ctx, reporting, start, stop)
}

// Until descends until a limit is reached, and returns the best point that it
// met. It fails only if the objective does or the context ends: a line search
// that stalls on rounding error has simply finished.
func Until(ctx context.Context, f Objective, start []float64, stop Limits) ([]float64, error) {
	var failure error
	best := point{x: slices.Clone(start), value: math.Inf(1)}
	calls := cmp.Or(stop.Calls, math.MaxInt)
	visit := func(x []float64) (point, bool) {
		p := point{x: x, gradient: make([]float64, len(x))}
		p.value, failure = f(x, p.gradient)
		if failure == nil {
			failure = ctx.Err()
		}
		if p.value < best.value {
			best = p
		}
		calls--
		return p, failure == nil && calls > 0
	}

	var past history
	here, ok := visit(best.x)
	mark, idle := here.value, 0
	for step := 0; ok && step < stop.Steps && idle < stop.Patience && arith.Norm(here.gradient) > 1e-12; step++ {
		var next point
		if next, ok = lineSearch(visit, here, past.direction(here.gradient)); !ok {
			break
		}
		past = past.with(here, next)
		here = next
		idle++
		if mark-here.value > stop.Absolute+float64(stop.Relative*max(math.Abs(mark), math.Abs(here.value))) {
			mark, idle = here.value, 0
		}
	}
	return best.x, failure
}

type point struct {
	x, gradient []float64
	value       float64
}

// lineSearch looks along a direction for a point that is lower, and where the slope
// has lost a tenth of its size. It doubles the step until it has passed a
// minimum, and then bisects.
func lineSearch(visit func([]float64) (point, bool), from point, direction []float64) (point, bool) {
	steepness := -arith.Dot(from.gradient, direction)
	short, long, atShort, atLong := 0.0, math.Inf(1), from.value, math.Inf(1)
	for size := 1.0; steepness > 0 && size > short && size < long; size = min(2*size, (short+long)/2) {
		x := arith.AddScaledTo(make([]float64, len(direction)), from.x, size, direction)
		if slices.Equal(x, from.x) {
			break
		}
		p, ok := visit(x)
		lowest := p.value <= min(atShort, atLong)
		slope := arith.Dot(p.gradient, direction)
		switch {
		case !ok || lowest && math.Abs(slope) < 0.9*steepness:
			return p, ok
		case math.IsNaN(p.value):
			long, atLong = size, math.Inf(1)
		case lowest && slope < 0, !lowest && atLong < atShort:
			short, atShort = size, p.value
		default:
			long, atLong = size, p.value
		}
	}
	return point{}, false
}

// A history lists the latest steps, the oldest first.
type history []change

// A change is a step s, and the change y that it made to the gradient.
type change struct {
	s, y []float64
	sy   float64
}

func (h history) with(from, to point) history {
	const memory = 15
	n := len(from.x)
	s := floats.SubTo(make([]float64, n), to.x, from.x)
	y := floats.SubTo(make([]float64, n), to.gradient, from.gradient)
	return append(h[max(len(h)-memory+1, 0):], change{s, y, arith.Dot(s, y)})
}

// direction returns the quasi-Newton step, by the two-loop recursion. The first
// step has length 1.
func (h history) direction(gradient []float64) []float64 {
	d := floats.ScaleTo(make([]float64, len(gradient)), -1, gradient)
	if len(h) == 0 {
		floats.Scale(1/arith.Norm(d), d)
		return d
	}
	shares := make([]float64, len(h))
	for k, c := range slices.Backward(h) {
		shares[k] = arith.Dot(c.s, d) / c.sy
		arith.AddScaled(d, -shares[k], c.y)
	}
	last := h[len(h)-1]
	floats.Scale(last.sy/arith.Dot(last.y, last.y), d)
	for k, c := range h {
		arith.AddScaled(d, shares[k]-arith.Dot(c.y, d)/c.sy, c.s)
	}
	return d
}
