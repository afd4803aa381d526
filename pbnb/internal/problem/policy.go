package problem

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// This file sets the numbers that a policy needs before training: its ceilings and its guard.

const (
	// foresightRows is how many of the pilot's rows the guess from foresight is worth.
	foresightRows = 50
	// typicalLoss is the most of its wealth that the bet may risk on the median row.
	// Where stakes are all alike, a bolder bet would bar every row.
	typicalLoss = 1.0 / 3
)

// Ceilings returns those of the task's policy, or nil if it has none.
func (t Task) Ceilings() rule.Ceilings {
	spec := t.Rewards.Spec
	if !t.Policy.MayHaveCeilings(spec) {
		return nil
	}
	rows := t.Plan.Seen()
	if t.certifiesFitted() {
		rows = t.prepared()
	}
	return rule.NewCeilings(spec, sampling.Pick(t.Rewards.Payoffs, rows))
}

// certifiesFitted reports whether the fit's guarantee is to come from its fitted rows. Like
// a prior, ceilings must then be learnt from the preparation rows alone.
func (t Task) certifiesFitted() bool {
	return t.Plan.Held == nil && !t.Tested && t.Rewards.Unproved() == ""
}

// guard returns that of a cautious rule, and nil for any other.
//
// The bet κ = √(2·ln(1/δ)/(n·v)) suits n certified rows on which the gain has the
// variance v. The guard is part of the prior, so v is that of a plain logit on the
// preparation rows. Any κ gives a valid certificate.
func (t Task) guard(ctx context.Context) (*rule.Guard, error) {
	stay, cautious := t.Rewards.Spec.Stay()
	if !cautious {
		return nil, nil
	}
	acts, err := t.decide(ctx)
	if err != nil {
		return nil, err
	}
	prepared := t.Rewards.Rows(t.prepared())
	prepared.Design = sampling.Design{} // The variance wanted is that of a row.
	variance := certify.Guesses(prepared, acts, 0.01)[stay].Variance

	// A pilot on few rows may hardly ever leave. Taken at its word, it would bar the
	// real rule from all but the smallest stakes. So lean toward perfect foresight.
	foresight, risks := make([]int, prepared.Len()), make([]float64, prepared.Len())
	for j, row := range prepared.Payoffs {
		foresight[j] = 1
		for action, earned := range prepared.Earned {
			if earned[j] > prepared.Earned[foresight[j]][j] {
				foresight[j] = action
			}
			first, second := row.Over(stay, action)
			risks[j] = max(risks[j], first, second)
		}
	}
	ideal := certify.Guesses(prepared, payoff.Taking(foresight, len(acts)), 0.01)[stay].Variance
	variance += (ideal - variance) * foresightRows / float64(foresightRows+prepared.Len())

	n, nats := t.Plan.HeldRows(t.Rewards.Design), -arith.Log(1-t.Conditions.Confidence)
	if n == 0 {
		n = float64(len(t.Plan.Certified))
		nats += 3 // About what a divergence adds.
	}
	slices.Sort(risks)
	bet := min(math.Sqrt(2*nats/(n*cmp.Or(variance, 1))), typicalLoss/risks[len(risks)/2])
	return rule.NewGuard(stay, bet), nil
}
