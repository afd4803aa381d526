package gibbs

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/sampler"
)

// pathRungs is how many rungs are kept on the way to a single λ, for figures.
const pathRungs = 8

// schedule is a ladder, with the rungs whose clouds are kept and the part that
// each has in the vote.
type schedule struct {
	ladder  Ladder
	rungs   []float64 // Nil for an adaptive ladder.
	keep    []float64
	weights []float64 // Nil until the pilot has chosen the tightest rung.
}

// schedule lays out the run for rows with this mean ψ.
func (b Trainer) schedule(usual usualLadder, meanStake float64) (schedule, error) {
	lambda, call := b.Lambda, "Lambda"
	if b.Choice == InPayoffUnits {
		lambda, call = b.Lambda*meanStake, "LambdaInPayoffUnits"
	}
	single := b.Choice == Fixed || b.Choice == InPayoffUnits
	if single {
		if !(lambda > 1e-12 && lambda <= MaxLambda) {
			return schedule{}, fmt.Errorf("%s(%g): that is λ = %g on the ladder's scale; want it between 1e-12 and %g",
				call, b.Lambda, lambda, MaxLambda)
		}
		usual.top = lambda
	}
	s := schedule{ladder: b.Ladder.Or(usual.ladder())}
	s.rungs, _ = s.ladder.Rungs() // The builder has checked it.
	top := s.ladder.UpTo.Or(PaperTop)
	if s.rungs != nil {
		top = s.rungs[len(s.rungs)-1]
	}
	switch {
	case single && lambda > top && (s.rungs != nil || s.ladder.UpTo.Set):
		return schedule{}, fmt.Errorf("%s(%g): that is λ = %g on the ladder's scale, and the ladder ends at %g; "+
			"extend the ladder, or leave it out", call, b.Lambda, lambda, top)
	case single:
		if s.rungs != nil {
			below, _ := slices.BinarySearch(s.rungs, lambda)
			s.rungs = append(s.rungs[:below], lambda)
		}
		s.keepNear(halvings(lambda, pathRungs, 1))
		s.voteAt(len(s.keep) - 1)
	case b.Choice == Tightest:
		s.keepNear(halvings(top, 21, 3))
		s.weights = nil
	case usual.short && !b.Ladder.Set: // Its rungs lie so close that fewer say as much.
		s.keepNear(votingLambdas(top, 98))
	default:
		s.keepNear(votingLambdas(top, 14))
	}
	return s, nil
}

// votingLambdas returns the λ over which the vote is averaged: rungs of the paper's
// ladder at some stride from the 26th, scaled to end at top.
func votingLambdas(top float64, stride int) []float64 {
	paper := sampler.PaperLadder()
	var lambdas []float64
	for t := 25; t < len(paper); t += stride {
		lambdas = append(lambdas, paper[t]/PaperTop*top)
	}
	return lambdas
}

// halvings returns count rising values that end at top, and double every
// perDoubling steps.
func halvings(top float64, count, perDoubling int) []float64 {
	lambdas := make([]float64, count)
	for j := range lambdas {
		lambdas[j] = top * arith.Exp2(float64(j+1-count)/float64(perDoubling))
	}
	return lambdas
}

// keepNear keeps the rung nearest to each of the rising targets. A rung weighs
// as much as the targets it stands for. An adaptive ladder meets them exactly.
func (s *schedule) keepNear(targets []float64) {
	for _, lambda := range targets {
		if s.rungs != nil {
			t, _ := slices.BinarySearch(s.rungs, lambda)
			if t == len(s.rungs) || t > 0 && lambda-s.rungs[t-1] < s.rungs[t]-lambda {
				t--
			}
			lambda = s.rungs[t]
		}
		if len(s.keep) == 0 || s.keep[len(s.keep)-1] != lambda {
			s.keep = append(s.keep, lambda)
			s.weights = append(s.weights, 0)
		}
		s.weights[len(s.weights)-1] += 1 / float64(len(targets))
	}
}

// voteAt gives the whole vote to one kept rung, and drops those above it.
func (s *schedule) voteAt(t int) {
	s.keep, s.weights = s.keep[:t+1], make([]float64, t+1)
	s.weights[t] = 1
}

// settings returns the sampler's settings for this ladder.
func (s schedule) settings() sampler.Settings {
	if s.rungs == nil {
		return sampler.Settings{TargetESS: s.ladder.TargetESS.Or(defaultTargetESS), Keep: s.keep}
	}
	return sampler.Settings{Ladder: s.rungs, Keep: s.keep}
}
