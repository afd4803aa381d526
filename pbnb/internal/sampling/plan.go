package sampling

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Plan gives each row of a table its part in a fit. Every list is in order.
type Plan struct {
	Fitted []int // The rows that a learner may see.
	Held   []int // Those that certify the finished rule, if any.
	// Calibration holds those that set the prices of any constraints. A score is too sure of the
	// rows that it learnt from, so it sees none of these.
	Calibration []int

	// Preparation holds the rows from which a prior may be learnt, and Certified those on
	// which a PAC-Bayesian bound then rests. Both are places among the fitted rows. Those in the
	// gap of a horizon are in neither.
	Preparation, Certified []int
	// Prepared is false if no rows were set aside for the prior. Both lists then hold all.
	Prepared bool

	Units Units // Of the fitted rows.
}

// Needs says which rows a fit needs, besides those that it learns from and holds out.
type Needs struct {
	Preparation float64 // The share of the fitted rows that prepares the prior.
	Calibration bool
}

// A share of a table's rows calibrates, up to a number beyond which the score has more use for them.
const calibrationShare, mostCalibrationRows = 0.15, 30_000

// Plan divides the rows of a design. Which of them prepare the prior depends on their units
// and the seed alone: stratifying would leak the outcomes into the prior.
func (s Scheme) Plan(d Design, rows int, needs Needs, seed uint64) (Plan, error) {
	units, err := s.Units(d, rows)
	if err != nil {
		return Plan{}, err
	}
	var p Plan
	p.Fitted, p.Held = s.holdout(units, Stream(seed, "holdout"), d.First)
	if err := units.learnable(p.Fitted); err != nil {
		return p, err
	}
	if s.Kind != None {
		if len(p.Fitted) == 0 || len(p.Held) == 0 {
			return p, fmt.Errorf("%s: under %s that leaves no rows to fit, or none to hold out: use more rows", s, d.Stated)
		}
		if err := cmp.Or(d.Rows(p.Fitted).Usable("fitted rows"), d.Rows(p.Held).Usable("held-out rows")); err != nil {
			return p, err
		}
	}
	if needs.Calibration {
		if p.Fitted, p.Calibration, err = calibration(d, units, p.Fitted, seed); err != nil {
			return p, err
		}
	}
	n := len(p.Fitted)
	p.Units = units.Rows(p.Fitted)
	if needs.Preparation > 0 {
		p.Preparation, p.Certified = p.Units.cut(Stream(seed, "preparation"), math.Round(needs.Preparation*float64(n)))
	}
	p.Prepared = p.Preparation != nil && p.Certified != nil
	if !p.Prepared {
		p.Preparation, p.Certified = All(n), All(n)
	}
	return p, nil
}

// calibration divides the rows that are not held out. Under a time the latest calibrate.
func calibration(d Design, u Units, rows []int, seed uint64) (fitted, calibrating []int, err error) {
	count := min(calibrationShare*float64(len(u.keys)), mostCalibrationRows)
	scheme := Scheme{Random, min(count/float64(len(rows)), 0.5)}
	fitted, calibrating = scheme.holdout(u.Rows(rows), Stream(seed, "calibration"), Pick(d.First, rows))
	if len(fitted) == 0 || len(calibrating) == 0 {
		return nil, nil, errors.New("a constraint is met on rows that the score has not seen, " +
			"and there are too few to set any aside: use more rows")
	}
	fitted, calibrating = Pick(rows, fitted), Pick(rows, calibrating)
	return fitted, calibrating, cmp.Or(
		u.learnable(fitted), d.Rows(fitted).Usable("fitted rows"), d.Rows(calibrating).Usable("calibration rows"))
}

// Seen returns the rows that have a part in making the rule.
func (p Plan) Seen() []int { return Sorted(slices.Concat(p.Fitted, p.Calibration)) }

// HeldRows returns the number of held-out rows, as far as a rule may know it. The sizes
// of held-out clusters are data, so they are taken to be like the fitted ones.
func (p Plan) HeldRows(d Design) float64 {
	clusters := func(rows []int) float64 { return float64(len(d.Rows(rows).Sizes(len(rows)))) }
	return clusters(p.Held) * float64(len(p.Fitted)) / clusters(p.Fitted)
}
