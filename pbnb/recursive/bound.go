package recursive

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Statistics is all that the bound needs to know of step t. The rates are means
// over the rows of S_t to S_T, with h drawn from π_t and h′ from π_{t−1}. The
// first step has no h′, and its Worse and Better are ignored.
type Statistics struct {
	Rows   int     `json:"rows"`   // The number of rows in S_t to S_T together.
	KL     float64 `json:"kl"`     // KL(π_t‖π_{t−1}).
	Loss   float64 `json:"loss"`   // h errs.
	Worse  float64 `json:"worse"`  // h errs and h′ is right.
	Better float64 `json:"better"` // h is right and h′ errs.
	// Draws is 0 if the rates are exact expectations over π_t. Otherwise it is
	// how many h were drawn for each row. Every row needs its own draws: one
	// shared by a mini-batch voids the bound.
	Draws int `json:"draws"`
}

// A Step reports the bounds on the expected loss of one distribution π_t. Those
// of all steps hold at once. None is clipped to the range of the loss.
type Step struct {
	Statistics
	// Direct is PAC-Bayes-kl with π_{t−1} as the prior, which is the case γ = 0.
	Direct float64 `json:"direct"`
	// Excess bounds L(π_t) − γ·L(π_{t−1}). It may be negative.
	Excess float64 `json:"excess"`
	// Bound is Excess plus γ times the Bound before.
	Bound float64 `json:"bound"`
	// Best is the bound with the best γ at every step so far. The events behind
	// the bound do not involve γ, so the choice is free. The bound is linear in
	// γ, so BestGamma is 0 or 1.
	Best      float64 `json:"best"`
	BestGamma float64 `json:"best_gamma"`
	// Posterior is π_t, of the type that the family returns, if a run trained it.
	// The bounds hold together, so the step with the least may be the one to use.
	Posterior Distribution `json:"-"`
	// Test is the loss on the rows given to [LearnBuilder.Test], if any.
	Test *float64 `json:"test,omitempty"`
}

// Bound returns the Recursive PAC-Bayes bound of every step, from statistics
// computed elsewhere. With ε = (KL + ln(6T√n/δ))/n for a step with n rows,
//
//	U = kl⁺(Loss, ε)        D = kl⁺(Worse, ε) − kl⁻(Better, ε)
//	Bound_t = (1−γ)·U + γ·(Bound_{t−1} + D)
//	Best_t  = min(U, Best_{t−1} + D).
//
// The first step's bound is U, with 2T for 6T. So a single step gives plain
// PAC-Bayes-kl, as the uninformed and informed baselines use it.
//
// Sampled rates are first moved to their own confidence limits, which spends
// samplingDelta; it is ignored if all are exact. The bounds hold together with
// probability at least 1 − delta − samplingDelta, if the number of steps and
// the split were fixed beforehand and no π_t saw a chunk after S_t.
func Bound(steps []Statistics, gamma, delta, samplingDelta float64) ([]Step, error) {
	if len(steps) == 0 {
		return nil, errors.New("recursive.Bound: no steps: want the statistics of at least one")
	}
	var m setting.Mistakes
	m.Check(isRate(gamma), badGamma, gamma)
	sampled := false
	segments := make([][]Statistics, len(steps))
	for t, s := range steps {
		if err := s.check(t > 0); err != nil {
			m.Add(fmt.Errorf("step %d: %w", t+1, err))
		}
		if t > 0 && s.Rows >= steps[t-1].Rows {
			m.Add(fmt.Errorf("step %d has %d rows, after %d: "+
				"Rows counts the step's own chunk and all later ones, so it must fall",
				t+1, s.Rows, steps[t-1].Rows))
		}
		sampled = sampled || s.Draws > 0
		segments[t] = []Statistics{s}
	}
	risk := budget{delta, samplingDelta}
	if err := errors.Join(m.Err(), risk.check(sampled)); err != nil {
		return nil, fmt.Errorf("recursive.Bound: %w", err)
	}
	return recurse(segments, zeroOne, gamma, risk)
}

// ExcessBound returns the bound of the baseline [InformedExcess]. Here h′ is one
// deterministic rule that saw none of the rows, with the error rate
// referenceLoss on them. The same rule must be used in every term. The bound is
//
//	kl⁺(Worse, ε) − kl⁻(Better, ε) + kl⁺(referenceLoss, ln(2/δ)/n),
//
// with ε = (KL + ln(8√n/δ))/n, and the sampling correction of [Bound].
func ExcessBound(s Statistics, referenceLoss, delta, samplingDelta float64) (float64, error) {
	risk := budget{delta, samplingDelta}
	err := errors.Join(s.check(true), checkRate("referenceLoss", referenceLoss), risk.check(s.Draws > 0))
	if err != nil {
		return 0, fmt.Errorf("recursive.ExcessBound: %w", err)
	}
	return excessBound([]Statistics{s}, []Statistics{{Loss: referenceLoss}}, zeroOne, risk)
}

func (s Statistics) check(paired bool) error {
	var m setting.Mistakes
	m.Add(checkRate("Loss", s.Loss))
	if paired {
		m.Add(checkRate("Worse", s.Worse))
		m.Add(checkRate("Better", s.Better))
	}
	m.Check(s.Rows >= 1, "%d Rows: want at least 1", s.Rows)
	m.Check(s.Draws >= 0, "%d Draws: want 0 for exact rates, or the number of draws for each row", s.Draws)
	m.Add(checkKL(s.KL))
	return m.Err()
}

func checkKL(kl float64) error {
	if !(kl >= 0) || math.IsInf(kl, 1) {
		return fmt.Errorf("KL is %g: want a finite divergence of 0 or more", kl)
	}
	return nil
}

func checkRate(name string, rate float64) error {
	if !isRate(rate) {
		return fmt.Errorf("%s is %g: want a rate from 0 to 1", name, rate)
	}
	return nil
}

// isRate is false for NaN.
func isRate(x float64) bool { return x >= 0 && x <= 1 }

const badGamma = "γ is %g: want 0 to 1, such as 0.5"

// A budget is the probability of failure that may be spent, on the draw of the
// rows and on the draws of h.
type budget struct{ data, sampling float64 }

func (b budget) check(sampled bool) error {
	if !(b.data > 0 && b.data < 1) {
		return fmt.Errorf("delta is %g: want a probability between 0 and 1, such as 0.025", b.data)
	}
	if sampled && !(b.sampling > 0 && b.data+b.sampling < 1) {
		return fmt.Errorf("samplingDelta is %g: sampled rates need one between 0 and 1−delta, such as 0.01", b.sampling)
	}
	return nil
}

// over returns the share of each of that many events.
func (b budget) over(events int) budget {
	return budget{b.data / float64(events), b.sampling / float64(events)}
}

// limits inverts kl and remembers the first error, so that formulas can be
// written as formulas.
type limits struct{ err error }

func (l *limits) keep(value float64, err error) float64 {
	l.err = cmp.Or(l.err, err)
	return value
}

// of returns a limit on the true value of one of the rates in s. Which side it
// is on depends on invert.
func (l *limits) of(rate float64, s Statistics, risk budget, invert func(p, eps float64) (float64, error)) float64 {
	if s.Draws > 0 {
		// More draws shrink this term only. They are no substitute for rows.
		rate = l.keep(invert(rate, -arith.Log(risk.sampling)/(float64(s.Draws)*float64(s.Rows))))
	}
	return l.keep(invert(rate, l.keep(bound.Radius(s.KL, s.Rows, risk.data))))
}

// difference bounds L(π_t) − L(π_{t−1}) for one segment, using two events.
func (l *limits) difference(s Statistics, risk budget) float64 {
	return l.of(s.Worse, s, risk, bound.InvertKLUpper) - l.of(s.Better, s, risk, bound.InvertKLLower)
}

// eventsOf returns how many rates step t, counted from 0, bounds per segment.
func eventsOf(t int) int {
	if t == 0 {
		return 1
	}
	return 3
}

// recurse is [Bound] for a loss in segments. steps[t][j] is about segment j.
func recurse(steps [][]Statistics, k knots, gamma float64, risk budget) ([]Step, error) {
	var l limits
	trace := make([]Step, len(steps))
	for t, segments := range steps {
		each := risk.over(len(steps) * eventsOf(t) * len(segments))
		var direct, difference float64
		for j, s := range segments {
			direct += float64(k.width(j) * l.of(s.Loss, s, each, bound.InvertKLUpper))
			if t > 0 {
				difference += float64(k.width(j) * l.difference(s, each))
			}
		}
		step := Step{Statistics: k.join(segments), Direct: direct, Excess: direct, Bound: direct, Best: direct}
		if t > 0 {
			step.Excess = float64((1-gamma)*direct) + float64(gamma*difference)
			step.Bound = step.Excess + float64(gamma*trace[t-1].Bound)
			if carried := trace[t-1].Best + difference; carried < direct {
				step.Best, step.BestGamma = carried, 1
			}
		}
		trace[t] = step
	}
	return trace, l.err
}

// excessBound is [ExcessBound] for a loss in segments. Half of δ goes to the
// excess and half to the reference.
func excessBound(segments, reference []Statistics, k knots, risk budget) (float64, error) {
	var l limits
	var sum float64
	each := risk.over(2 * len(segments))
	for j, s := range segments {
		own := l.keep(bound.InvertKLUpper(reference[j].Loss, -arith.Log(each.data)/float64(s.Rows)))
		sum += float64(k.width(j) * (own + l.difference(s, budget{each.data / 2, each.sampling})))
	}
	return sum, l.err
}
