// Package problem makes the [learn.Problem] of a fit, and puts cases to a voter.
package problem

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Statement is all that a problem is made from.
type Statement struct {
	Predictors *table.Table // Of every row, as are the Book and the Units.
	Book       payoff.Book
	Units      sampling.Units
	Fitted     []int // The rows that the trainer may see.

	Blind bool
	// Preparation is the share of the fitted rows that a prior may be learnt from.
	Preparation float64
	Unprepared  string // The caveat if there are none.
	// Terms is the evidence before there is any: the confidence, the floors and the
	// caveats.
	Terms certify.Evidence
}

// Problem implements [learn.Problem].
type Problem struct {
	learn.Problem // Nil. It supplies the method that seals the interface.

	statement              Statement
	ballot                 Ballot
	rows                   []learn.Row
	units                  sampling.Units
	preparation, certified []int
	unprepared             []string
	maxRegret              float64
}

// New makes the problem of the fitted rows. Which of them prepare the prior
// depends on their units and the seed alone: stratifying would leak the outcomes
// into the prior.
func New(s Statement) (p *Problem, err error) {
	n := len(s.Fitted)
	p = &Problem{statement: s, units: s.Units.Rows(s.Fitted), rows: make([]learn.Row, n)}
	if s.Preparation > 0 {
		p.preparation, p.certified = p.units.Cut(p.Rand("preparation"), math.Round(s.Preparation*float64(n)))
	}
	if p.certified == nil {
		p.preparation, p.certified, p.unprepared = sampling.All(n), sampling.All(n), []string{s.Unprepared}
	}
	if p.ballot, err = s.Ballot(s.Fitted); err != nil {
		return nil, err
	}
	// The held-out rows must have no part in what stands in for an undeclared ceiling.
	if s.Book.Spec.MaxRegret == 0 && !s.Book.Spec.IsTrial() {
		largest := 0.0
		for _, r := range sampling.Pick(s.Book.Rows, s.Fitted) {
			largest = max(largest, r.Worst())
		}
		p.statement.Terms.MaxRegret = cmp.Or(largest, 1)
	}
	if p.maxRegret = p.statement.Terms.MaxRegret; s.Terms.Guard != nil {
		p.maxRegret = s.Terms.Guard.Floor
	}
	sampled, total := s.Book.Design.Rows(s.Fitted), 0.0
	for j := range n {
		total += sampled.Weight(j)
	}
	for j, i := range s.Fitted {
		payoffs, first := s.Book.Rows[i], s.Book.First[i]
		if !s.Blind {
			payoffs = p.ballot.payoffs[j]
		}
		gain := payoffs.Advantage(first)
		// Rounding leaves no trace of the weights' scale.
		p.rows[j] = learn.Row{Advantage: gain, First: first, Asked: p.ballot.asked(j), Weight: float64(float32(sampled.Weight(j) * float64(n) / total))}
		if s.Blind {
			p.rows[j].First = gain > 0
		}
		p.maxRegret = max(p.maxRegret, p.rows[j].Stake())
	}
	return p, nil
}

// Evidence returns what the certified rows say of a posterior, from its shares on
// all the fitted rows, as a [Ballot] has counted them.
func (p *Problem) Evidence(shares []float64, of learn.Evidence) (*certify.Posterior, error) {
	if !(of.KL >= 0 && of.KL < math.Inf(1)) {
		return nil, fmt.Errorf("the posterior's KL is %g: want a finite number, 0 or more", of.KL)
	}
	s := p.statement
	prepared := certify.NewSample("", s.Book, sampling.Pick(s.Fitted, p.preparation), nil)
	return &certify.Posterior{
		Sample: certify.NewSample("training rows", s.Book, sampling.Pick(s.Fitted, p.certified), sampling.Pick(shares, p.certified)),
		KL:     of.KL, Caveats: slices.Concat(p.unprepared, of.Caveats), Centre: max(arith.Mean(prepared.First, nil), arith.Mean(prepared.Second, nil)),
	}, nil
}

// GainLimit returns the limit that a posterior would get.
func (p *Problem) GainLimit(shares []float64, kl float64) (limit float64, err error) {
	if unproved := p.statement.Terms.Unproved; unproved != "" {
		return 0, fmt.Errorf("TightestLambda, like any choice by the limit on the fitted rows, needs a theorem, and none covers %s: use a Holdout", unproved)
	}
	if shares, err = p.ballot.Count(shares); err != nil {
		return 0, err
	}
	e := p.statement.Terms
	if e.Posterior, err = p.Evidence(shares, learn.Evidence{KL: kl}); err != nil {
		return 0, err
	}
	return e.GainLimit()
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
	return NewBallot(predictors, len(rows), s.Terms.Guard.Apply(sampling.Pick(s.Book.Rows, rows))), err
}

// Len implements [learn.Problem], as do the methods below.
func (p *Problem) Len() int { return len(p.rows) }

// Row returns what became known of a row.
func (p *Problem) Row(i int) learn.Row { return p.rows[i] }

// Cases returns the predictors, and a copy of the cutoffs.
func (p *Problem) Cases() learn.Cases {
	return learn.Cases{Predictors: p.ballot.Cases.Predictors, Cutoffs: slices.Clone(p.ballot.Cases.Cutoffs)}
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
func (p *Problem) Rand(purpose string) *rand.Rand {
	return sampling.Stream(p.statement.Terms.Seed, purpose)
}

// Blind reports whether the payoffs have no part in a decision.
func (p *Problem) Blind() bool { return p.statement.Blind }

// MaxRegret returns B.
func (p *Problem) MaxRegret() float64 { return p.maxRegret }

// Confidence returns 1−δ.
func (p *Problem) Confidence() float64 { return p.statement.Terms.Confidence }

// Caveats returns those of a trainer's own certificates.
func (p *Problem) Caveats() []string {
	switch terms := p.statement.Terms; {
	case terms.Unproved != "":
		return []string{"No theorem certifies the fitted rows under " + terms.Unproved + ". Quote the gain on a Holdout."}
	case terms.Spec.IsTrial():
		return []string{"In a trial nobody sees which action was right, so this is no regret in payoffs. Quote the gain."}
	case terms.Guard != nil:
		return []string{"The rule is cautious, so this is about regret on the scale that it learns by, and not in payoffs. Quote its gain."}
	}
	return slices.Concat(p.statement.Terms.Ceiling, p.statement.Terms.Caveats, p.unprepared)
}

// Units returns a number for each row, which it shares with those on which it may depend.
func Units(p learn.Problem) func(row int) float64 { return p.(*Problem).units.Unit }
