package certify

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// A rule under a budget acts where its priority exceeds a threshold. The candidates
// stay this many standard errors below the budget on the fitted rows.
//
// The first whose rate is certified on the held-out rows is deployed. A candidate that
// is over the budget passes with probability at most δ/3, and one within it has a false
// limit on its gain with at most that. So the rate and the gain hold together.
var margins = [...]float64{1.5, 2.5, 4}

// BudgetCandidates is their number.
const BudgetCandidates = len(margins)

// Thresholds returns the candidates, from the fitted rows' priorities, for a holdout
// that is some multiple of their number. With none there is one, at the budget itself.
func Thresholds(priorities []float64, d sampling.Design, budget, held float64) []float64 {
	sizes := d.Sizes(len(priorities))
	total, order := arith.Sum(sizes), make([]int, len(priorities))
	sorted := floats.ScaleTo(make([]float64, len(priorities)), -1, priorities)
	floats.ArgsortStable(sorted, order)
	at := func(rate float64) float64 {
		taken := 0.0
		for k, i := range order {
			if taken += d.Weight(i); taken > rate*total*(1+1e-9) {
				return max(float64(-sorted[k]/2)-float64(sorted[max(k-1, 0)]/2), 0)
			}
		}
		return 0
	}
	if held == 0 {
		return []float64{at(budget)}
	}
	effective := total * total / arith.Dot(sizes, sizes) // Kish's count of independent rows.
	// A limit cannot come closer than this, however little the rows vary.
	reach := 3 * (1 - budget) * d.Largest / (total * held)
	var thresholds []float64
	for _, margin := range margins {
		thresholds = append(thresholds, at(budget-float64(margin*max(reach, math.Sqrt(budget*(1-budget)*(1+1/held)/effective)))))
	}
	return thresholds
}

// WithinBudget reports whether the held-out rows certify that the rule keeps to it.
func (e *Evidence) WithinBudget() bool {
	return e.overBudget((1-e.Confidence)/float64(max(e.Candidates, 1))) == nil
}

// overBudget returns a caveat if there is a budget, and the rate is not certified.
func (e *Evidence) overBudget(delta float64) []string {
	if e.Spec.Budget == 0 {
		return nil
	}
	if c, err := e.heldRate().certify(delta); err == nil && *c.Upper <= e.Spec.Budget {
		return nil
	}
	return []string{fmt.Sprintf("The rows do not show that the rule keeps to its Budget of %g. That takes more rows, or a rule that acts less often.", e.Spec.Budget)}
}

// heldRate certifies the share of cases acted on. Its limit is never below the budget,
// since it is that claim which holds together with a gain.
func (e *Evidence) heldRate() method {
	acts := votes(e.Held.Shares)
	m := e.heldUpper(bound.ActionRate, acts, 1)
	limit := m.certify
	if e.Held.Design.Plain() {
		m.name = bound.MethodClopperPearson
		limit = func(delta float64) (bound.Certificate, error) { return clopperPearson(acts, e.Held.Name, delta), nil }
	}
	m.free = true
	m.certify = func(delta float64) (bound.Certificate, error) {
		c, err := limit(delta)
		c.Upper = new(max(*c.Upper, e.Spec.Budget))
		return c, err
	}
	return m
}

// clopperPearson is the exact limit on the action rate of a plain random sample.
func clopperPearson(acts []float64, sample string, delta float64) bound.Certificate {
	n, acted, upper := float64(len(acts)), arith.Sum(acts), 1.0
	if acted < n {
		upper = min(invertBinomial(acted, n, delta)+1e-12, 1)
	}
	return bound.Certificate{Of: bound.ActionRate, Method: bound.MethodClopperPearson, Rows: len(acts), Sample: sample, Estimate: acted / n, Upper: &upper}
}

// invertBinomial returns the rate at which k or fewer successes in n trials have
// the chance delta, for k < n.
func invertBinomial(k, n, delta float64) float64 {
	low, high := 0.0, 1.0
	for range 50 {
		rate := float64((low + high) / 2)
		// Chances are in units of that of exactly k. Those that overflow dwarf the rest.
		odds, atMost, more := rate/(1-rate), 1.0, 0.0
		for i, term := k, 1.0; i > 0 && term > 1e-20*atMost; i-- {
			term = term * i / ((n - i + 1) * odds)
			atMost += term
		}
		for i, term := k, 1.0; i < n && term > 1e-20*more; i++ {
			term = term * odds * (n - i) / (i + 1)
			more += term
		}
		if more/atMost < (1-delta)/delta {
			low = rate
		} else {
			high = rate
		}
	}
	return high
}
