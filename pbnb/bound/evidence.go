package bound

import (
	"errors"
	"fmt"
	"math"
)

// Evidence is what most bounds need to know about a rule, or about a
// distribution ρ over rules.
type Evidence struct {
	// Risk is the mean loss over the sample, averaged over ρ.
	Risk float64
	// KL is KL(ρ‖π), for a prior π that was chosen without the sample. It is
	// 0 for one rule that was fixed before the sample was drawn.
	KL float64
	// N is the number of independent, identically distributed rows.
	N int
	// MaxLoss is B: every loss that could occur lies in [0, B]. It is 1 for
	// an error rate. It must be known beforehand, so the largest loss in the
	// sample will not do.
	MaxLoss float64
	// SubGaussian stands in for MaxLoss, which is then left at 0, when losses
	// have no upper limit. It is K_ψ² + μ_ψ²: the squares of the sub-Gaussian
	// constant and of the true mean of ψ, the cost of a wrong action, both
	// known beforehand. Only Theorems 7(a), 8, 9(a) and 9(b) can use it.
	SubGaussian float64
}

// An Inequality gives an upper limit on the true risk that fails with
// probability at most delta. [Theorem11a] is one, and a closure makes one of
// any bound that has a further parameter.
type Inequality func(e Evidence, delta float64) (float64, error)

// An Interval holds two limits that are valid together.
type Interval struct {
	Lower, Upper float64
}

// check returns every problem with the evidence and δ, and those in more,
// under the name of the function that was called.
func (e Evidence) check(call string, delta float64, more ...error) error {
	return named(call, e.checkRange(), nonNegative("KL", e.KL), checkRows(e.N), checkDelta(delta), errors.Join(more...))
}

// checkTails is check for the bounds that allow unbounded losses.
func (e Evidence) checkTails(call string, delta float64, more ...error) error {
	if e.SubGaussian == 0 || e.MaxLoss != 0 {
		return e.check(call, delta, more...)
	}
	return named(call, positive("SubGaussian", e.SubGaussian), nonNegative("Risk", e.Risk),
		nonNegative("KL", e.KL), checkRows(e.N), checkDelta(delta), errors.Join(more...))
}

func (e Evidence) checkRange() error {
	if e.SubGaussian != 0 {
		return fmt.Errorf("SubGaussian is %g: "+
			"set it only in place of MaxLoss, and only for Theorems 7(a), 8, 9(a) and 9(b)", e.SubGaussian)
	}
	if !(e.MaxLoss > 0) || math.IsInf(e.MaxLoss, 1) {
		return fmt.Errorf("MaxLoss is %g: "+
			"want the largest loss possible, finite and positive, such as 1 for an error rate", e.MaxLoss)
	}
	return within("Risk", e.Risk, 0, e.MaxLoss)
}

// rate returns the risk on the scale where losses lie in [0, 1].
func (e Evidence) rate() float64 { return e.Risk / e.MaxLoss }

// named joins the errors that are not nil under the name of a function.
func named(call string, errs ...error) error {
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("bound.%s: %w", call, err)
	}
	return nil
}

// The comparisons in these checks are written so that NaN fails them.

func checkDelta(delta float64) error {
	if !(delta > 0 && delta < 1) {
		return fmt.Errorf("delta is %g: want a chance of failure between 0 and 1, such as 0.05", delta)
	}
	return nil
}

func checkRows(n int) error {
	if n < 1 {
		return fmt.Errorf("n is %d: want at least one row", n)
	}
	return nil
}

func within(name string, x, low, high float64) error {
	if !(x >= low && x <= high) {
		return fmt.Errorf("%s is %g: want a number from %g to %g", name, x, low, high)
	}
	return nil
}

func nonNegative(name string, x float64) error {
	if !(x >= 0) || math.IsInf(x, 1) {
		return fmt.Errorf("%s is %g: want a finite number, 0 or more", name, x)
	}
	return nil
}

func positive(name string, x float64) error {
	if !(x > 0) || math.IsInf(x, 1) {
		return fmt.Errorf("%s is %g: want a finite number above 0", name, x)
	}
	return nil
}

func finite(name string, x float64) error {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return fmt.Errorf("%s is %g: want a finite number", name, x)
	}
	return nil
}

func strictlyWithin(name string, x, low, high float64) error {
	if !(x > low && x < high) {
		return fmt.Errorf("%s is %g: want a number above %g and below %g", name, x, low, high)
	}
	return nil
}

// roundoff is a relative margin, some thousands of units in the last place,
// that covers the rounding error of any formula in this package.
const roundoff = 1e-12

// above returns a+b, moved up by more than the rounding error in a and b.
func above(a, b float64) float64 {
	return float64(a) + float64(b) + float64(roundoff*(math.Abs(a)+math.Abs(b)))
}

// below returns a−b, moved down by more than the rounding error in a and b.
func below(a, b float64) float64 { return -above(-a, b) }
