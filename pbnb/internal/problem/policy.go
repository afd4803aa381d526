package problem

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// This file sets the numbers of a policy: its ceilings and its guard before training, and its prices after.

const (
	// foresightRows is how many of the pilot's rows the guess from foresight is worth.
	foresightRows = 50
	// typicalLoss is the most of its wealth that the bet may risk on the median row.
	// Where stakes are all alike, a bolder bet would bar every row.
	typicalLoss = 1.0 / 3
)

// Ceilings returns those of the task's policy, or nil if it has none.
func (t Task) Ceilings() *rule.Ceilings {
	spec := t.Rewards.Spec
	if !t.Policy.MayHaveCeilings(spec) {
		return nil
	}
	rows := t.Plan.Fitted
	if t.certifiesFitted() {
		rows = sampling.Pick(rows, t.Plan.Preparation)
	}
	return rule.NewCeilings(spec.MaxRegret, sampling.Pick(t.Rewards.Payoffs, rows))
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
	p, err := t.pilotTerms()
	if err != nil {
		return nil, err
	}
	shares, err := p.decide(ctx)
	if err != nil {
		return nil, err
	}
	prepared := t.Rewards.Rows(sampling.Pick(t.Plan.Fitted, t.Plan.Preparation))
	prepared.Design = sampling.Design{} // The variance wanted is that of a row.
	variance := certify.Guesses(prepared, shares, 0.01)[stay].Variance

	// A pilot on few rows may hardly ever leave. Taken at its word, it would bar the
	// real rule from all but the smallest stakes. So lean toward perfect foresight.
	foresight, risks := make([]float64, prepared.Len()), make([]float64, prepared.Len())
	for j, row := range prepared.Payoffs {
		foresight[j] = arith.Indicator(prepared.Advantage(j) > 0)
		first, second := row.Leaving(stay)
		risks[j] = max(-first, -second, 0)
	}
	ideal := certify.Guesses(prepared, foresight, 0.01)[stay].Variance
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

// Candidates returns the policies that a rule may have, the boldest first. Without a
// constraint that is the task's own. With a holdout, each has prices that stay one of the
// [rule.Margins] within the constraint on the fitted rows, and else one is right at it.
func (p *Problem) Candidates(ctx context.Context, r *rule.Rule) ([]rule.Policy, error) {
	t := p.task
	constraints := t.Rewards.Spec.Constraints()
	if len(constraints) == 0 {
		return []rule.Policy{t.Policy}, nil
	}
	c := constraints[0] // A utility states one at most.
	if r.Score.Forecaster == nil {
		return nil, fmt.Errorf("%s(%g): this %s rule has no probabilities by which to rank cases: %s",
			c.Name, c.Limit, r.Provenance.Learner, rule.WhoForecasts)
	}
	gains, err := p.cases.ExpectedGains(ctx, r.Score.Forecaster)
	if err != nil {
		return nil, err
	}
	held := t.Plan.HeldRows(t.Rewards.Design) / float64(p.Len())
	var candidates []rule.Policy
	for _, multiplier := range multipliers(gains, t.Rewards.Design.Rows(t.Plan.Fitted), c, held) {
		policy := t.Policy
		policy.Prices = []rule.Price{{Multiplier: multiplier, Usage: c.Usage}}
		candidates = append(candidates, policy)
	}
	return candidates, nil
}

// multipliers returns the candidates' prices for a limit on the rate of acting: quantiles
// of the rows' expected gains. The holdout has some multiple of their number of rows.
func multipliers(gains []float64, d sampling.Design, c payoff.Constraint, held float64) []float64 {
	sizes := d.Sizes(len(gains))
	total := arith.Sum(sizes)
	sorted, order := floats.ScaleTo(make([]float64, len(gains)), -1, gains), make([]int, len(gains))
	floats.ArgsortStable(sorted, order)
	at := func(rate float64) float64 {
		taken := 0.0
		for k, i := range order {
			taken += d.Weight(i)
			if taken > rate*total*(1+1e-9) {
				return max(float64(-sorted[k]/2)-float64(sorted[max(k-1, 0)]/2), 0)
			}
		}
		return 0
	}
	if held == 0 {
		return []float64{at(c.Limit)}
	}
	effective := total * total / arith.Dot(sizes, sizes) // Kish's count of independent rows.
	// A limit cannot come closer than this, however little the rows vary.
	reach := 3 * (c.MostUsed() - c.Limit) * d.Largest() / (total * held)
	standardError := max(reach, math.Sqrt(c.Variance()*(1+1/held)/effective))
	var all []float64
	for _, margin := range rule.Margins {
		all = append(all, at(c.Limit-float64(margin*standardError)))
	}
	return all
}
