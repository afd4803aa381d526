package certify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/store"
	"github.com/pbnb/pbnb/pbnb/learn"
)

const trainingRows = "training rows"

// Posterior is what the PAC-Bayesian certificates rest on: how a randomised rule fared on
// a plain sample of rows that its prior never saw.
type Posterior struct {
	Spec   payoff.Spec
	Policy rule.Policy
	Shares store.Floats   // Each row's weight on the first action.
	Earned []store.Floats // By baseline, and then by row. The first two are the actions.

	KL      float64  // From the prior.
	Caveats []string // Why the prior or the divergence may not be legal.
	Centre  float64  // A guess at the mean payoff, from the preparation rows.
	// Ladder is that of a Gibbs posterior, if its regrets are in the payoffs' units.
	Ladder *learn.Ladder
}

// NewPosterior returns the posterior that has these shares on the certified rows, under a
// policy. The prepared rows are those of its prior.
func NewPosterior(certified, prepared payoff.Rewards, policy rule.Policy, shares []float64) *Posterior {
	p := &Posterior{Spec: certified.Spec, Policy: policy, Shares: shares, Centre: math.Inf(-1)}
	for action, earned := range certified.Earned {
		p.Earned = append(p.Earned, earned)
		p.Centre = max(p.Centre, arith.Mean(prepared.Earned[action], nil))
	}
	if certified.Incumbent != nil {
		earned := make([]float64, certified.Len())
		for j, action := range certified.Incumbent {
			earned[j] = certified.Earned[action][j]
		}
		p.Earned = append(p.Earned, earned)
	}
	return p
}

// summary holds the means that the inequalities take.
type summary struct {
	Evidence    bound.Evidence
	Caveats     []string
	Lambda      float64 // In payoff units, or 0 if the posterior has none.
	LambdaFixed bool

	// The rest is known only where the vote on each row is.
	SquaredRegret float64   // Of the randomised rule.
	Segments      []float64 // Its regret's pieces between the splitKnots.
	VoteRegret    float64
	BestPayoff    float64 // Of the right action.
	LargestPayoff float64 // The greatest size of that payoff in any row.
	// These are the standard deviations, from row to row, of the randomised rule's regret and payoff.
	RegretSpread, PayoffSpread float64
}

// splitKnots are where split-kl cuts the regret, as shares of its ceiling. Most
// stakes lie far below a declared ceiling, so the knots crowd towards 0.
var splitKnots = []float64{0, 0.125, 0.25, 0.5, 1}

// summary goes through the posterior's rows.
func (g *Guarantee) summary() summary {
	p := g.Posterior
	s := summary{Caveats: p.Caveats, Segments: make([]float64, len(splitKnots)-1)}
	n, regret := float64(len(p.Shares)), 0.0
	voteRegrets := make([]float64, len(p.Shares))
	regrets, payoffs := make([]float64, len(p.Shares)), make([]float64, len(p.Shares))
	for j, share := range p.Shares {
		// A voter loses the whole stake or nothing.
		first, second := p.Earned[0][j], p.Earned[1][j]
		stake, best := math.Abs(first-second), max(first, second)
		wrong := share
		if first > second {
			wrong = 1 - share
		}
		if rule.Majority(share) != (first > second) {
			voteRegrets[j] = stake
		}
		regrets[j], payoffs[j] = wrong*stake, best-float64(wrong*stake)
		regret += wrong * stake / n
		s.SquaredRegret += wrong * stake * stake / n
		for k := range s.Segments {
			filled := (stake/g.MaxRegret - splitKnots[k]) / (splitKnots[k+1] - splitKnots[k])
			s.Segments[k] = min(s.Segments[k]+wrong*min(max(filled, 0), 1)/n, 1)
		}
		s.BestPayoff += best / n
		s.LargestPayoff = max(s.LargestPayoff, math.Abs(best))
	}
	s.VoteRegret = arith.Mean(voteRegrets, nil)
	s.RegretSpread, s.PayoffSpread = spreadOf(regrets), spreadOf(payoffs)
	if ladder := p.Ladder; ladder != nil {
		regret = ladder.Regret
		for _, rung := range ladder.Rungs {
			s.Lambda += rung.Weight * rung.Lambda / ladder.MeanStake
		}
		if ladder.FixedLambda > 0 {
			s.Lambda, s.LambdaFixed = ladder.FixedLambda, true
		}
	}
	// A mean of regrets may round to just above their ceiling.
	s.Evidence = bound.Evidence{Risk: min(regret, g.MaxRegret), KL: p.KL, N: len(p.Shares), MaxLoss: g.MaxRegret}
	return s
}

// methods returns one method for each inequality that applies.
func (s summary) methods(by func(inequality) method) []method {
	var methods []method
	for _, q := range inequalities {
		if s.allows(q) {
			methods = append(methods, by(q))
		}
	}
	return methods
}

// method makes a method of a certificate that can be computed for any number of rows. For a
// forecast, shifted betters the certificate's estimate by so many standard deviations.
func (s summary) method(
	q inequality, through string, shifted func(s summary, shift float64) summary,
	certify func(s summary, delta float64) (bound.Certificate, error),
) method {
	return method{
		name:         q.name,
		printed:      through + q.name,
		sample:       trainingRows,
		needsCeiling: true,
		certify: func(delta float64) (bound.Certificate, error) {
			c, err := certify(s, delta)
			c.Method = through + q.name
			return c, err
		},
		forecast: func(g goal) (forecast, error) {
			return normalForecast(s.Evidence.N, g.luck, func(rows int, shift float64) (float64, error) {
				study := shifted(s, shift)
				study.Evidence.N = rows
				c, err := certify(study, g.delta)
				switch {
				case err != nil:
					return 0, err
				case c.Upper != nil:
					return g.target - *c.Upper, nil
				}
				return *c.Lower - g.target, nil
			})
		},
	}
}

// lessRegret returns the summary of rows whose regret is lower by shift standard deviations,
// because the rule errs less often.
func (s summary) lessRegret(shift float64) summary {
	e := s.Evidence
	if e.Risk == 0 {
		return s
	}
	s.Evidence.Risk = shiftedRisk(e.Risk, s.RegretSpread, shift, e.MaxLoss)
	factor := s.Evidence.Risk / e.Risk
	s.SquaredRegret *= factor
	s.Segments = slices.Clone(s.Segments)
	for k, mean := range s.Segments {
		s.Segments[k] = min(factor*mean, 1)
	}
	return s
}

// morePayoff returns the summary of rows whose payoff is higher by shift standard deviations.
func (s summary) morePayoff(shift float64) summary {
	s.BestPayoff += float64(shift * s.PayoffSpread)
	return s
}

// regret certifies the randomised rule's regret, which cannot leave [0, B].
func (s summary) regret(q inequality, delta float64) (bound.Certificate, error) {
	e := s.Evidence
	limits, err := q.limits(s, delta)
	c := bound.Certificate{
		Of: bound.GibbsRegret, Rows: e.N, Sample: trainingRows,
		Estimate: e.Risk, Upper: new(min(limits.Upper, e.MaxLoss)), Caveats: s.Caveats,
	}
	if !math.IsNaN(limits.Lower) {
		c.Lower = new(max(limits.Lower, 0))
	}
	if q.needs == needsFixedLambda && !s.LambdaFixed {
		c.Caveats = setting.Appended(c.Caveats, lambdaCaveat)
	}
	return c, err
}

func (s summary) regretMethod(q inequality) method {
	return s.method(q, "", summary.lessRegret, func(s summary, delta float64) (bound.Certificate, error) {
		return s.regret(q, delta)
	})
}

func (s summary) voteMethod(q inequality) method {
	return s.method(q, "Lemma 1 with ", summary.lessRegret, func(s summary, delta float64) (bound.Certificate, error) {
		c, err := s.regret(q, delta)
		c.Of, c.Estimate = bound.VoteRegret, s.VoteRegret
		c.Lower, c.Upper = nil, new(min(2**c.Upper, s.Evidence.MaxLoss))
		return c, err
	})
}

// payoffMethod certifies the randomised rule's payoff, given half the width of
// the range of the right action's payoff.
func (s summary) payoffMethod(q inequality, spread float64, caveats []string) method {
	return s.method(q, "Corollary 12 with ", summary.morePayoff, func(s summary, delta float64) (c bound.Certificate, err error) {
		regret := func(_ bound.Evidence, delta float64) (float64, error) {
			c, err = s.regret(q, delta)
			return *c.Upper, err
		}
		estimate := s.BestPayoff - s.Evidence.Risk
		lower, err := bound.Corollary12Lower(s.Evidence, regret, estimate, spread, delta)
		c.Of, c.Estimate = bound.GibbsPayoff, estimate
		c.Lower, c.Upper, c.Caveats = &lower, nil, slices.Concat(c.Caveats, caveats)
		return c, err
	})
}

// payoffRange returns the lowest payoff of either action, and half the width of the
// range of the right action's, if the statement of the payoffs implies them. It does
// whenever, under each outcome, one action pays a constant: the other then pays
// within maxRegret of that.
func (p *Posterior) payoffRange(maxRegret float64) (lowest, spread float64, known bool) {
	var lows, ends []float64
	if p.Policy.Ceilings != nil { // A case outside them earns 0.
		lows, ends = []float64{0}, []float64{0}
	}
	for outcome := range 2 {
		var constants []float64
		for action := range 2 {
			if v, ok := p.Spec.Constant(action, outcome); ok {
				constants = append(constants, v)
			}
		}
		switch len(constants) {
		case 0:
			return 0, 0, false
		case 1:
			lows = append(lows, constants[0]-maxRegret)
			ends = append(ends, constants[0], constants[0]+maxRegret)
		default:
			lows = append(lows, slices.Min(constants))
			ends = append(ends, slices.Max(constants))
		}
	}
	return floats.Min(lows), (floats.Max(ends) - floats.Min(ends)) / 2, true
}
