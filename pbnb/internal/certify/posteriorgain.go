package certify

import (
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// GainLimit returns the limit of the posterior's quoted gain.
func (g *Guarantee) GainLimit() (float64, error) {
	c, err := g.posteriorGain().certify(1 - g.Confidence)
	return *c.Lower, err
}

// posteriorGain certifies the randomised rule's gain on the training rows. No constraint
// and no third action is covered there, so each baseline is a constant rule or the incumbent.
func (g *Guarantee) posteriorGain() method {
	p := g.Posterior
	var each []method
	for _, k := range p.Spec.Quoted() {
		floor := g.floorUnder(p.Policy, p.Spec, sampling.Design{}, p.Spec.Baselines()[k])
		earned := p.Earned[k]
		m := p.bets(bound.Certificate{Of: bound.GibbsGain, Baseline: p.Spec.QuotedName()}, floor.Loss, 0,
			func(j int) float64 { return earned[j] })
		m.needsCeiling = floor.NeedsCeiling
		each = append(each, m)
	}
	return leastOf(each, false)
}

// Refuted returns a caveat if the posterior's limit lies over three standard errors above
// what its shares gained on some held-out rows, as when a trainer understates its KL.
func (g *Guarantee) Refuted(held payoff.Rewards, shares []float64) ([]string, error) {
	limit, err := g.GainLimit()
	if err != nil {
		return nil, err
	}
	acts, gain, squares := payoff.Between(shares, 2), math.Inf(1), 0.0
	for i := range shares {
		squares += float64(held.Advantage(i) * held.Advantage(i))
	}
	for _, k := range held.Spec.Quoted() {
		gain = min(gain, arith.Sum(held.Gains(acts, held.ActsOf(held.Spec.Baselines()[k]))))
	}
	if limit*float64(len(shares)) <= gain+float64(3*math.Sqrt(squares)) {
		return nil, nil
	}
	return []string{"The held-out rows contradict the limit from the training rows. " +
		"Check that the rows are alike, and that a trainer of your own states its whole KL."}, nil
}

// posteriorPayoff certifies the randomised rule's payoff, given the lowest that
// either action could earn. That is its gain over a sure amount, which should be
// near the payoff and must not have seen the rows.
func (g *Guarantee) posteriorPayoff(lowest float64, caveats []string) method {
	sure := max(g.Posterior.Centre, lowest+float64(1e-3*g.MaxRegret))
	return g.Posterior.bets(bound.Certificate{Of: bound.GibbsPayoff, Caveats: caveats}, sure-lowest, sure,
		func(int) float64 { return sure })
}

// bets is PAC-Bayes on the gain, for what a voter earns above a baseline, which is
// at least −floor. It completes the certificate c, with shift added to the gain.
//
// The best bet depends on a variance that only these rows could tell. So it tries
// 0.9/(floor·1.6ʲ) for j = 0, 1, …, and gives each the share 1/((j+1)(j+2)) of δ.
// Bets far below 1/(floor·√n) are never best.
func (p *Posterior) bets(c bound.Certificate, floor, shift float64, baseline func(j int) float64) method {
	n := len(p.Shares)
	c.Method, c.Rows, c.Sample = bound.MethodPACBayesGain, n, trainingRows
	c.Caveats = slices.Concat(p.Caveats, c.Caveats)
	// terms visits each action's part in the voters' mean of f on each row.
	terms := func(f func(gain float64) float64, visit func(row int, term float64)) {
		for j, share := range p.Shares {
			// An action that no voter takes may lie below the floor.
			if gain := p.Earned[0][j] - baseline(j); share > 0 && gain != 0 {
				visit(j, float64(share*f(gain)))
			}
			if gain := p.Earned[1][j] - baseline(j); share < 1 && gain != 0 {
				visit(j, float64((1-share)*f(gain)))
			}
		}
	}
	mean := func(f func(gain float64) float64) (sum float64) {
		terms(f, func(_ int, term float64) { sum += term })
		return sum / float64(n)
	}
	deviation := func(f func(gain float64) float64) float64 {
		byRow := make([]float64, n)
		terms(f, func(row int, term float64) { byRow[row] += term })
		return spreadOf(byRow)
	}
	// each visits every bet, with its log-wealth per row and its share of δ.
	each := func(visit func(bet, growth, share float64)) {
		for j := 0.0; arith.Pow(1.6, j) <= 4*math.Sqrt(float64(n)); j++ {
			bet := 0.9 / (floor * arith.Pow(1.6, j))
			visit(bet, mean(func(gain float64) float64 { return arith.Log1p(bet * gain) }), 1/((j+1)*(j+2)))
		}
	}
	return method{
		name: bound.MethodPACBayesGain, needsCeiling: true, sample: trainingRows,
		certify: func(delta float64) (bound.Certificate, error) {
			c, limit := c, -floor
			each(func(bet, growth, share float64) {
				limit = max(limit, wealthLimit(growth*float64(n), p.KL, n, bet, delta*share))
			})
			c.Estimate, c.Lower = shift+mean(func(gain float64) float64 { return gain }), new(shift+limit)
			return c, nil
		},
		forecast: func(g goal) (forecast, error) {
			// A bet succeeds once its lead, times the rows, has paid its cost.
			var leads, deviations, costs []float64
			each(func(bet, growth, share float64) {
				leads = append(leads, growth-arith.Log1p(bet*max(g.target-shift, -floor)))
				deviations = append(deviations, deviation(func(gain float64) float64 { return arith.Log1p(bet * gain) }))
				costs = append(costs, p.KL-arith.Log(g.delta*share))
			})
			return normalForecast(n, g.luck, func(rows int, shift float64) (float64, error) {
				best := math.Inf(-1)
				for j, lead := range leads {
					best = max(best, lead+float64(shift*deviations[j])-costs[j]/float64(rows))
				}
				return best, nil
			})
		},
	}
}
