package sampling

import (
	"cmp"
	"fmt"
	"math"
)

// Plan gives each row of a table its part in a fit. Every list is in order.
type Plan struct {
	Fitted []int // The rows that a learner may see.
	Held   []int // Those that certify the finished rule, if any.

	// Preparation holds the rows from which a prior may be learnt, and Certified those on
	// which a PAC-Bayesian bound then rests. Both are places among the fitted rows.
	Preparation, Certified []int
	// Prepared is false if no rows were set aside for the prior. Both lists then hold all.
	Prepared bool

	Units Units // Of the fitted rows.
}

// Plan divides the rows of a design. A share of those that are fitted prepares the prior.
// Which they are depends on their units and the seed alone: stratifying would leak the
// outcomes into the prior.
func (s Scheme) Plan(d Design, rows int, preparation float64, seed uint64) (Plan, error) {
	units, err := s.Units(d, rows)
	if err != nil {
		return Plan{}, err
	}
	var p Plan
	p.Fitted, p.Held = s.holdout(units, seed, d.First)
	if s.Kind != None {
		if len(p.Fitted) == 0 || len(p.Held) == 0 {
			return p, fmt.Errorf("%s: under %s that leaves no rows to fit, or none to hold out: use more rows", s, d.Stated)
		}
		if err := cmp.Or(d.Rows(p.Fitted).Usable("fitted rows"), d.Rows(p.Held).Usable("held-out rows")); err != nil {
			return p, err
		}
	}
	n := len(p.Fitted)
	p.Units = units.Rows(p.Fitted)
	if preparation > 0 {
		p.Preparation, p.Certified = p.Units.cut(Stream(seed, "preparation"), math.Round(preparation*float64(n)))
	}
	p.Prepared = p.Certified != nil
	if !p.Prepared {
		p.Preparation, p.Certified = All(n), All(n)
	}
	return p, nil
}

// HeldRows returns the number of held-out rows, as far as a rule may know it. The sizes
// of held-out clusters are data, so they are taken to be like the fitted ones.
func (p Plan) HeldRows(d Design) float64 {
	clusters := func(rows []int) float64 { return float64(len(d.Rows(rows).Sizes(len(rows)))) }
	return clusters(p.Held) * float64(len(p.Fitted)) / clusters(p.Fitted)
}
