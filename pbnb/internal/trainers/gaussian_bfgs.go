package trainers

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// bfgs is the BFGS method with a backtracking line search.
//
// Unlike package descent it allocates nothing as it goes, and can be stopped at a
// known basin. Cross-validation makes a few hundred thousand evaluations.
type bfgs struct {
	evaluate func(gradient, x []float64) float64
	inverse  []float64 // The estimate of the inverse Hessian.

	gradient, nextGradient, next, step, scratch []float64
}

const (
	descentSteps = 1000
	// descentTolerance is the predicted gain, in nats, at which a descent ends.
	descentTolerance = 1e-6
)

func newBFGS(q int, evaluate func(gradient, x []float64) float64) *bfgs {
	buffer := func() []float64 { return make([]float64, q) }
	return &bfgs{evaluate, make([]float64, q*q), buffer(), buffer(), buffer(), buffer(), buffer()}
}

// run moves x downhill until it reaches a minimum or stop accepts it, and
// returns the value there.
func (d *bfgs) run(x []float64, stop func(x []float64, value float64) bool) float64 {
	q := len(x)
	value := d.evaluate(d.gradient, x)
	// The prior's own curvature is I.
	clear(d.inverse)
	for j := range q {
		d.inverse[j*q+j] = 1
	}
	for range descentSteps {
		d.applyInverse(d.step, d.gradient)
		gain := arith.Dot(d.step, d.gradient)
		if !(gain > descentTolerance) || stop(x, value) {
			break
		}
		// At a large λ the gradient is huge. A full step would land where every
		// row is saturated, so no step may more than double the length of x.
		size := min(1, math.Sqrt(max(1, arith.Dot(x, x))/arith.Dot(d.step, d.step)))
		nextValue, ok := d.backtrack(x, value, gain, size)
		if !ok {
			break
		}
		floats.SubTo(d.step, d.next, x)
		floats.SubTo(d.gradient, d.nextGradient, d.gradient)
		d.learn(d.step, d.gradient)
		copy(x, d.next)
		d.gradient, d.nextGradient, value = d.nextGradient, d.gradient, nextValue
	}
	return value
}

// backtrack shortens the step, by fitting a parabola, until it gains enough.
func (d *bfgs) backtrack(x []float64, value, gain, size float64) (float64, bool) {
	for range 30 {
		arith.AddScaledTo(d.next, x, -size, d.step)
		next := d.evaluate(d.nextGradient, d.next)
		if next <= value-float64(1e-4*size*gain) {
			return next, true
		}
		size *= min(max(size*gain/(2*(next-value+float64(size*gain))), 0.1), 0.5)
	}
	return value, false
}

// learn makes the BFGS update for a step s that changed the gradient by y.
func (d *bfgs) learn(s, y []float64) {
	sy := arith.Dot(s, y)
	if !(sy > 1e-8*arith.Dot(s, s)) { // The objective is not convex along s.
		return
	}
	hy := d.scratch
	d.applyInverse(hy, y)
	outer := (1 + arith.Dot(y, hy)/sy) / sy
	for j := range s {
		row := d.inverse[j*len(s):][:len(s)]
		a, b := float64(outer*s[j])-hy[j]/sy, s[j]/sy
		for k := range row {
			row[k] += float64(a*s[k]) - float64(b*hy[k])
		}
	}
}

func (d *bfgs) applyInverse(dst, v []float64) {
	for j := range dst {
		dst[j] = arith.Dot(d.inverse[j*len(v):][:len(v)], v)
	}
}
