package certify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/section"
)

// Posterior is what the PAC-Bayesian certificates rest on.
type Posterior struct {
	*Sample          // The rows that the prior never saw.
	KL      float64  // From the prior.
	Caveats []string // Why the prior or the divergence may not be legal.
	Centre  float64  // A guess at the mean payoff, from the preparation rows.
	// Ladder is the section of a Gibbs posterior, whose regrets are on those rows.
	Ladder *section.Posterior
	// FixedLambda is its λ in payoff units, if it was fixed so before the data.
	FixedLambda float64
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
}

// splitKnots are where split-kl cuts the regret, as shares of its ceiling. Most
// stakes lie far below a declared ceiling, so the knots crowd towards 0.
var splitKnots = []float64{0, 0.125, 0.25, 0.5, 1}

// summary goes through the posterior's rows.
func (e *Evidence) summary() summary {
	p := e.Posterior
	g := summary{Caveats: p.Caveats, Segments: make([]float64, len(splitKnots)-1), VoteRegret: arith.Mean(p.regrets(), nil)}
	n, regret := float64(len(p.Shares)), 0.0
	for j, errs := range p.Shares {
		// A voter loses the whole stake or nothing.
		stake, best := math.Abs(p.First[j]-p.Second[j]), max(p.First[j], p.Second[j])
		if p.First[j] > p.Second[j] {
			errs = 1 - errs
		}
		regret += errs * stake / n
		g.SquaredRegret += errs * stake * stake / n
		for s := range g.Segments {
			g.Segments[s] = min(g.Segments[s]+errs*min(max((stake/e.MaxRegret-splitKnots[s])/(splitKnots[s+1]-splitKnots[s]), 0), 1)/n, 1)
		}
		g.BestPayoff, g.LargestPayoff = g.BestPayoff+best/n, max(g.LargestPayoff, math.Abs(best))
	}
	if p.Ladder != nil {
		regret = p.Ladder.Regret
		for _, rung := range p.Ladder.Rungs {
			g.Lambda += rung.Weight * rung.Lambda / p.Ladder.MeanStake
		}
	}
	if g.LambdaFixed = p.FixedLambda > 0; g.LambdaFixed {
		g.Lambda = p.FixedLambda
	}
	// A mean of regrets may round to just above their ceiling.
	g.Evidence = bound.Evidence{Risk: min(regret, e.MaxRegret), KL: p.KL, N: len(p.Shares), MaxLoss: e.MaxRegret}
	return g
}

// methods returns one method for each inequality that applies.
func (g summary) methods(by func(inequality) method) []method {
	var methods []method
	for _, q := range inequalities {
		if g.allows(q) {
			methods = append(methods, by(q))
		}
	}
	return methods
}

// method makes a method of a certificate that can be computed for any number of rows.
func (g summary) method(q inequality, through string, certify func(g summary, delta float64) (bound.Certificate, error)) method {
	return method{
		name:    q.name,
		printed: through + q.name,
		certify: func(delta float64) (bound.Certificate, error) {
			c, err := certify(g, delta)
			c.Method = through + q.name
			return c, err
		},
		rowsNeeded: func(target, delta float64) (int, error) {
			shortfall := func(e bound.Evidence, delta float64) (float64, error) {
				larger := g
				larger.Evidence = e
				c, err := certify(larger, delta)
				if c.Upper != nil {
					return *c.Upper - target, err
				}
				return target - *c.Lower, err
			}
			return bound.RowsNeeded(g.Evidence, shortfall, 0, delta)
		},
	}
}

// regret certifies the randomised rule's regret, which cannot leave [0, B].
func (g summary) regret(q inequality, delta float64) (bound.Certificate, error) {
	e := g.Evidence
	limits, err := q.limits(g, delta)
	c := bound.Certificate{
		Of: bound.GibbsRegret, Rows: e.N, Sample: "training rows",
		Estimate: e.Risk, Upper: new(min(limits.Upper, e.MaxLoss)), Caveats: g.Caveats,
	}
	if !math.IsNaN(limits.Lower) {
		c.Lower = new(max(limits.Lower, 0))
	}
	if q.needs == needsFixedLambda && !g.LambdaFixed {
		c.Caveats = setting.Appended(c.Caveats, lambdaCaveat)
	}
	return c, err
}

func (g summary) regretMethod(q inequality) method {
	return g.method(q, "", func(g summary, delta float64) (bound.Certificate, error) { return g.regret(q, delta) })
}

func (g summary) voteMethod(q inequality) method {
	return g.method(q, "Lemma 1 with ", func(g summary, delta float64) (bound.Certificate, error) {
		c, err := g.regret(q, delta)
		c.Of, c.Estimate = bound.VoteRegret, g.VoteRegret
		c.Lower, c.Upper = nil, new(min(2**c.Upper, g.Evidence.MaxLoss))
		return c, err
	})
}

// payoffMethod certifies the randomised rule's payoff, given half the width of
// the range of the right action's payoff.
func (g summary) payoffMethod(q inequality, spread float64, caveats []string) method {
	return g.method(q, "Corollary 12 with ", func(g summary, delta float64) (c bound.Certificate, err error) {
		regret := func(_ bound.Evidence, delta float64) (float64, error) {
			c, err = g.regret(q, delta)
			return *c.Upper, err
		}
		estimate := g.BestPayoff - g.Evidence.Risk
		lower, err := bound.Corollary12Lower(g.Evidence, regret, estimate, spread, delta)
		c.Of, c.Estimate = bound.GibbsPayoff, estimate
		c.Lower, c.Upper, c.Caveats = &lower, nil, slices.Concat(c.Caveats, caveats)
		return c, err
	})
}

// payoffRange returns the lowest payoff of either action, and half the width of the
// range of the right action's, if the statement of the payoffs implies them. It does
// whenever, under each outcome, one action pays a constant: the other then pays
// within maxRegret of that.
func payoffRange(spec payoff.Spec, maxRegret float64) (lowest, spread float64, known bool) {
	var lows, ends []float64
	for outcome := range 2 {
		var constants []float64
		for action := range 2 {
			if v, ok := spec.Constant(action, outcome); ok {
				constants = append(constants, v)
			}
		}
		switch len(constants) {
		case 0:
			return 0, 0, false
		case 1:
			lows, ends = append(lows, constants[0]-maxRegret), append(ends, constants[0], constants[0]+maxRegret)
		default:
			lows, ends = append(lows, slices.Min(constants)), append(ends, slices.Max(constants))
		}
	}
	return floats.Min(lows), (floats.Max(ends) - floats.Min(ends)) / 2, true
}
