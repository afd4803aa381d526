package certify

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// methods lists the ways to certify a claim, the default first. Bets serve any gain or regret under
// any design. A plain random sample allows others, for some quantities.
func (g *Guarantee) methods(c Claim) []method {
	if c.Rate != nil {
		return []method{g.completed(c, g.byRates(c))}
	}
	bets := g.byBets(c)
	all := []method{bets}
	if g.Design.Plain() {
		switch c.Of {
		case bound.VoteGain:
			all = []method{bets, g.byBettingBound(c)}
		case bound.VoteRegret:
			all = g.regretMethods(c)
		}
	}
	for k, m := range all {
		all[k] = g.completed(c, m)
	}
	return all
}

// method returns the one by which a claim is certified unless another is asked for.
func (g *Guarantee) method(c Claim) method {
	all := g.methods(c)
	return all[max(slices.IndexFunc(all, func(m method) bool { return c.Of == bound.VoteGain && m.name == g.GainMethod }), 0)]
}

// completed adds to a method all that is the claim's own: its share of δ, its names and
// its caveats.
func (g *Guarantee) completed(claim Claim, m method) method {
	bare := m
	m.sharedBy, m.scoped, m.sample = claim.SharedBy, true, g.Sample
	m.certify = func(delta float64) (bound.Certificate, error) {
		c, err := bare.certify(delta)
		if err != nil {
			return c, err
		}
		c.Of, c.Baseline, c.Method = claim.Of, claim.Baseline, m.name
		c.Rows, c.Sample = claim.rows(), g.Sample
		c.Subject, c.Scope, c.Caveats = claim.Subject, claim.Scope, claim.Caveats
		return c, nil
	}
	return m
}

// leastOf joins lower limits on several means into one on the least of them. That limit
// can fail only if the one on the truly least mean does, so δ is not divided. In the order
// of time it is, since which mean is least is then a matter of chance.
func leastOf(each []method, timed bool) method {
	return method{
		name:         each[0].name,
		sample:       each[0].sample,
		needsCeiling: slices.ContainsFunc(each, func(m method) bool { return m.needsCeiling }),
		certify: func(delta float64) (bound.Certificate, error) {
			if timed {
				delta /= float64(len(each))
			}
			least, err := each[0].certify(delta)
			if err != nil {
				return least, err
			}
			for _, m := range each[1:] {
				c, err := m.certify(delta)
				if err != nil {
					return c, err
				}
				least.Estimate, least.Lower = min(least.Estimate, c.Estimate), new(min(*least.Lower, *c.Lower))
			}
			return least, nil
		},
		forecast: func(g goal) (forecast, error) {
			var all []forecast
			for _, m := range each {
				f, err := m.forecast(g)
				if err != nil {
					return f, err
				}
				all = append(all, f)
			}
			return allOf(all), nil
		},
	}
}

// upper turns a method for a lower limit into one for an upper limit on the negative.
func upper(m method) method {
	lower := m
	m.certify = func(delta float64) (bound.Certificate, error) {
		c, err := lower.certify(delta)
		if err != nil {
			return c, err
		}
		// Subtracting from 0 never gives −0.
		return bound.Certificate{Estimate: 0 - c.Estimate, Upper: new(0 - *c.Lower)}, nil
	}
	m.forecast = func(g goal) (forecast, error) {
		g.target = -g.target
		return lower.forecast(g)
	}
	return m
}

// byBets certifies a claim by betting on the design's steps.
func (g *Guarantee) byBets(c Claim) method {
	name := bound.MethodAimedBets
	if g.Design.Timed() {
		name = bound.MethodLogWealth
	}
	var each []method
	for _, s := range c.Series {
		each = append(each, method{
			name: name, needsCeiling: s.Floor.NeedsCeiling,
			certify: func(delta float64) (bound.Certificate, error) {
				mean, limit, err := g.limit(s, delta)
				return bound.Certificate{Estimate: mean, Lower: &limit}, err
			},
			forecast: func(goal goal) (forecast, error) { return g.forecastAimed(s, goal) },
		})
	}
	m := leastOf(each, g.Design.Timed())
	if c.AtMost {
		return upper(m)
	}
	return m
}

// counted returns a series' values as the bets count them, with no win above the largest
// regret. A ceiling binds only the action that is taken, so one could be. Counting it for
// less keeps a lower limit true, and gives an alarm the bound that it needs.
func (g *Guarantee) counted(values []float64) []float64 {
	counted := make([]float64, len(values))
	for i, v := range values {
		counted[i] = min(v, g.MaxRegret)
	}
	return counted
}

// steps returns those of some values, in the one order in which they are bet on.
func (g *Guarantee) steps(d sampling.Design, sorted []float64) (totals, sizes []float64) {
	return d.Steps(g.counted(sorted), g.shuffler())
}

func (g *Guarantee) shuffler() *rand.Rand { return sampling.Stream(g.Seed, "bets "+g.Content.Digest) }

// limit returns the mean of a series under the design, and a lower limit on it.
func (g *Guarantee) limit(s Series, delta float64) (mean, limit float64, err error) {
	floor := s.Floor.Loss
	if g.Design.Timed() {
		periods := g.Design.InOrder(g.counted(s.Values))
		steps := slices.Concat(periods...)
		if s.Guess.Variance > 0 { // Only a fit has one, and it looks once.
			limit = limitAtOneLook(steps, g.Design.Horizon(), floor, s.Guess.Variance, delta)
		} else {
			limit = lastRunningLimit(periods, g.Design.Horizon(), floor, delta)
		}
		return arith.Mean(s.Values, nil), max(g.Design.PerRow(limit, len(steps), len(s.Values)), -floor), nil
	}
	d, sorted := g.Design.ByValue(s.Values)
	totals, sizes := g.steps(d, sorted)
	limit, err = aimedLimit(totals, sizes, floor, s.Guess.Mean, s.guessedVariance(), delta)
	if err == nil && g.alsoOrderless() {
		var orderless float64
		orderless, err = bound.BettingLower(g.inRange(s.Values), -g.MaxRegret, g.MaxRegret, delta)
		limit = max(min(limit, orderless), -floor)
	}
	return arith.Mean(sorted, d.Weights), limit, err
}

// alsoOrderless reports whether aimed bets give way to the betting bound where that is lower. On rows of
// few kinds, one seed gives too few shuffles for their luck to average out. The lower of two limits
// holds whenever either does, and the betting bound involves no shuffle.
func (g *Guarantee) alsoOrderless() bool { return g.Content.FewKinds && g.Design.Plain() }

// guessedVariance returns the variance from which aimed bets start.
func (s Series) guessedVariance() float64 {
	return cmp.Or(s.Guess.Variance, s.Floor.Loss*s.Floor.Loss/16)
}
