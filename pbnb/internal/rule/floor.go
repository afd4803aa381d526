package rule

import (
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
)

// Floor limits what a policy can lose on one case, against always taking one action.
type Floor struct {
	// Loss is the limit. It is infinite if only the largest regret bounds it.
	Loss float64
	// OneSided is true if it can lose only under the outcome for which that action is meant.
	OneSided bool
}

// Floor returns the limit against an action, which holds for every case that could occur.
func (p Policy) Floor(spec payoff.Spec, action int) Floor {
	f := Floor{OneSided: true}
	for other := range spec.Names() {
		if other != action {
			part := p.floorOf(spec, other, action)
			f = Floor{max(f.Loss, part.Loss), f.OneSided && part.OneSided}
		}
	}
	if p.Guard != nil && p.Guard.Stay == action {
		f.Loss = min(f.Loss, p.Guard.Floor)
	}
	return f
}

// floorOf limits what the policy can lose by taking the other action in place of this one.
func (p Policy) floorOf(spec payoff.Spec, other, action int) Floor {
	if spec.IsTrial() {
		return Floor{Loss: spec.TrialLoss(other, action)}
	}
	// lost is what that loses under an outcome, if it is the same in every row.
	lost := func(outcome int) (float64, bool) {
		staying, ok := spec.Constant(action, outcome)
		leaving, okToo := spec.Constant(other, outcome)
		return staying - leaving, ok && okToo
	}
	f := Floor{Loss: math.Inf(1)}
	if spec.Also != nil { // A further action is meant for no one outcome.
		first, known := lost(0)
		second, knownToo := lost(1)
		if known && knownToo {
			f.Loss = max(first, second, 0)
		}
	} else {
		// Under the outcome for which the other action is meant, it can lose only in a row
		// that leaves no choice.
		f.OneSided = p.takesIfDominant(action)
		if loss, known := lost(action); known && loss > 0 {
			if rest, known := lost(other); known {
				f = Floor{Loss: max(loss, rest), OneSided: f.OneSided || rest <= 0}
			} else if f.OneSided {
				f.Loss = loss
			}
		}
	}
	if p.Ceilings != nil {
		f.Loss = min(f.Loss, p.Ceilings[other])
	}
	return f
}

// takesIfDominant reports whether the policy takes an action wherever that is at least as
// good whatever happens. It may not if it is blind, draws among near ties, or has prices.
func (p Policy) takesIfDominant(action int) bool {
	return !p.Blind && p.Band == 0 && !p.favoursLeaving(action)
}
