// Package problem makes the [learn.Problem] of a fit, and puts cases to a voter.
package problem

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/split"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Statement is all that a problem is made from.
type Statement struct {
	Predictors *table.Table // Of every row, as are the Book and the Units.
	Book       payoff.Book
	Units      split.Units
	Fitted     []int // The rows that the trainer may see.

	Blind bool
	// Preparation is the share of the fitted rows that a prior may be learnt from.
	Preparation float64
	Unprepared  string // The caveat if there are none.
	Seed        uint64
	MaxRegret   float64
	Confidence  float64
	Caveats     []string // Those that every certificate of the fit carries.
}

// Problem implements [learn.Problem].
type Problem struct {
	learn.Problem // Nil. It supplies the method that seals the interface.

	cases                  learn.Cases
	rows                   []learn.Row
	units                  split.Units
	preparation, certified []int

	blind                 bool
	seed                  uint64
	maxRegret, confidence float64
	caveats               []string
}

// New makes the problem of the fitted rows. Which of them prepare the prior
// depends on their units and the seed alone: stratifying would leak the outcomes
// into the prior.
func New(s Statement) (*Problem, error) {
	n := len(s.Fitted)
	p := &Problem{units: s.Units.Rows(s.Fitted), blind: s.Blind, seed: s.Seed, maxRegret: s.MaxRegret, confidence: s.Confidence, caveats: s.Caveats}
	if s.Preparation > 0 {
		p.preparation, p.certified = p.units.Cut(p.Rand("preparation"), math.Round(s.Preparation*float64(n)))
	}
	if p.certified == nil {
		p.preparation, p.certified = split.All(n), split.All(n)
		p.caveats = append(slices.Clip(p.caveats), s.Unprepared)
	}
	ballot, err := s.Ballot(s.Fitted)
	p.cases, p.rows = ballot.Cases, make([]learn.Row, n)
	for j, i := range s.Fitted {
		first, second := s.Book.Earned(i)
		p.rows[j] = learn.Row{Gain: first - second, First: s.Book.First[i], Asked: ballot.asked(j)}
		if s.Blind {
			p.rows[j].First = first > second
		}
	}
	return p, err
}

// Ballot returns some of the rows as a voter is asked about them.
func (s Statement) Ballot(rows []int) (Ballot, error) {
	predictors, err := s.Predictors, error(nil)
	if 0 < predictors.Len() && len(rows) < predictors.Len() {
		predictors, err = predictors.Rows(rows)
	}
	if s.Blind {
		return NewBallot(predictors, len(rows), nil), err
	}
	return NewBallot(predictors, len(rows), split.Pick(s.Book.Rows, rows)), err
}

// Len implements [learn.Problem], as do the methods below.
func (p *Problem) Len() int { return len(p.rows) }

// Row returns what became known of a row.
func (p *Problem) Row(i int) learn.Row { return p.rows[i] }

// Cases returns the predictors, and a copy of the cutoffs.
func (p *Problem) Cases() learn.Cases {
	return learn.Cases{Predictors: p.cases.Predictors, Cutoffs: slices.Clone(p.cases.Cutoffs)}
}

// Preparation returns copies of the two lists of rows.
func (p *Problem) Preparation() (preparation, certified []int) {
	return slices.Clone(p.preparation), slices.Clone(p.certified)
}

// Folds returns the same folds at every call.
func (p *Problem) Folds(count int) []learn.Fold {
	var folds []learn.Fold
	for _, f := range p.units.Folds(p.Rand("validation"), max(count, 2), nil) {
		folds = append(folds, learn.Fold(f))
	}
	return folds
}

// Rand returns a stream of the fit's seed.
func (p *Problem) Rand(purpose string) *rand.Rand { return split.Stream(p.seed, purpose) }

// Blind reports whether the payoffs have no part in a decision.
func (p *Problem) Blind() bool { return p.blind }

// MaxRegret returns B.
func (p *Problem) MaxRegret() float64 { return p.maxRegret }

// Confidence returns 1−δ.
func (p *Problem) Confidence() float64 { return p.confidence }

// Caveats returns a copy of the caveats.
func (p *Problem) Caveats() []string { return slices.Clone(p.caveats) }
