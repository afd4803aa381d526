// Package certify turns what is known of a rule into certificates, and says when
// a condition of one fails.
//
// A [Guarantee] is plain data: a list of claims about rows that the rule never saw, and
// for a posterior how it fared on those that its prior never saw. A method takes a claim to
// a certificate at any confidence, so a fit's own certificates, those asked for later and
// those on new rows all come from the same code.
package certify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Conditions is what every certificate of a rule rests on.
type Conditions struct {
	Confidence float64
	Seed       uint64
	Caveats    []string // Those that every certificate carries.

	MaxRegret      float64
	CeilingCaveats []string // Why MaxRegret may be false, for the certificates that need it.
}

// Guarantee is all that can be certified of a rule. It is cached as JSON, so it may hold
// no NaN or infinity.
type Guarantee struct {
	Conditions

	// Claims is about rows that the rule never saw, and is empty if there are none.
	Claims []Claim
	Sample string // Which rows they are, in words.
	Design sampling.Design
	// Content stands for them. Bets follow one shuffle of the sorted rows, from this
	// and the seed. The seed alone would lay one pattern on everyone's table of few values.
	Content Content
	// GainMethod names the method for their gains, if it is not the default.
	GainMethod string
	// Together is true if the gain and the constraints are one statement, as they are in a fit.
	Together bool

	Training
}

// Training is what a rule's own rows certify.
type Training struct {
	Posterior *Posterior          // Nil unless the rule is a vote of a posterior.
	Own       []bound.Certificate // What the learner computed while it fitted.
	// Unproved names the settings, if any, under which those rows certify nothing.
	Unproved string
	// Scope says which of them count, as in [bound.Certificate].
	Scope string
	// OnRequest keeps the posterior's certificates out of the fit's own.
	OnRequest bool
}

// A method is one way to certify one quantity. Its certificates lack the
// confidence, and the caveats that all share.
type method struct {
	name         string // What By calls it.
	printed      string // What its certificate calls it, if that differs.
	needsCeiling bool   // Whether it rests on MaxRegret.
	scoped       bool   // Whether its certificates bring their own scope. Else it is that of the training rows.
	sharedBy     int    // As in its claim. It may be 0 for 1.
	sample       string // Which rows it rests on, in words.
	certify      func(delta float64) (bound.Certificate, error)
	forecast     func(goal) (forecast, error)
}

// share returns the method's part of δ, if it is one of so many that were tried.
func (m method) share(delta float64, tried int) float64 {
	return delta / float64(tried*max(m.sharedBy, 1))
}

// Certificates returns one for each claim, and then those of the training rows. They
// are by methods that were fixed before the data.
func (g *Guarantee) Certificates() ([]bound.Certificate, error) {
	var methods []method
	for _, c := range g.Claims {
		methods = append(methods, g.method(c))
	}
	methods = append(methods, g.ownMethods("")...)
	if p := g.Posterior; p != nil && !g.OnRequest {
		if g.Own == nil && p.Spec.HasRegret() {
			s := g.summary()
			methods = append(methods, s.regretMethod(inequalities[0]), s.voteMethod(inequalities[0]))
			if lowest, _, known := p.payoffRange(g.MaxRegret); known {
				methods = append(methods, g.posteriorPayoff(lowest, nil))
			}
		}
		methods = append(methods, g.posteriorGain())
	}
	return g.each(methods, g.Confidence)
}

// RowsToBeat estimates how many rows would certify that much of the first claim's gain.
func (g *Guarantee) RowsToBeat(gain, power float64) (bound.SampleSize, error) {
	return sampleSize([]method{g.method(g.Claims[0])}, gain, 1-g.Confidence, power)
}

// each returns every method's certificate, by itself.
func (g *Guarantee) each(methods []method, confidence float64) (certificates []bound.Certificate, err error) {
	for _, m := range methods {
		c, err := g.best([]method{m}, confidence, 1-confidence)
		if err != nil {
			return nil, err
		}
		certificates = append(certificates, c)
	}
	return certificates, nil
}

// ownMethods returns a method for each certificate of a quantity, or of any,
// that the learner computed. Those exist only at the confidence of the fit.
func (g *Guarantee) ownMethods(of string) []method {
	var methods []method
	for _, c := range g.Own {
		if of != "" && c.Of != of {
			continue
		}
		methods = append(methods, method{
			name: c.Method, needsCeiling: true,
			certify: func(delta float64) (bound.Certificate, error) {
				if delta != 1-g.Confidence {
					return c, fmt.Errorf("By(%q): that method is computed while fitting, "+
						"so it comes alone and at the fit's confidence; "+
						"for another, fit again with Confidence", c.Method)
				}
				return Clone([]bound.Certificate{c})[0], nil
			},
			forecast: func(goal goal) (forecast, error) {
				return forecast{}, fmt.Errorf("RowsNeeded(%g): there is no forecast for %q; "+
					"choose another method with By, or fit with a Holdout", goal.target, c.Method)
			},
		})
	}
	return methods
}

// best joins the methods' certificates into one that fails with probability δ.
func (g *Guarantee) best(methods []method, confidence, delta float64) (bound.Certificate, error) {
	all := make([]bound.Certificate, len(methods))
	var names []string
	for i, m := range methods {
		var err error
		if all[i], err = m.certify(m.share(delta, len(methods))); err != nil {
			return bound.Certificate{}, err
		}
		names = append(names, m.name)
	}
	best := slices.MinFunc(all, looser)
	best.Confidence = confidence
	for _, c := range all {
		if c.Lower != nil && (best.Lower == nil || *c.Lower > *best.Lower) {
			best.Lower = c.Lower
		}
		// A method that lost could have won, so its conditions count too.
		best.Caveats = slices.Concat(best.Caveats, c.Caveats)
	}
	if slices.ContainsFunc(methods, func(m method) bool { return m.needsCeiling }) {
		best.Caveats = slices.Concat(g.CeilingCaveats, best.Caveats)
	}
	best.Caveats = setting.Union(g.Caveats, best.Caveats)
	best.Method = nameOfBest(best.Method, names)
	if !methods[0].scoped {
		best.Scope = cmp.Or(best.Scope, g.Scope)
	}
	return withinEstimate(best), nil
}

// withinEstimate widens a limit that has passed its estimate, as a lucky run of bets can.
func withinEstimate(c bound.Certificate) bound.Certificate {
	if c.Lower != nil {
		c.Lower = new(min(*c.Lower, c.Estimate))
	}
	if c.Upper != nil {
		c.Upper = new(max(*c.Upper, c.Estimate))
	}
	return c
}

// looser orders certificates of one quantity from the tightest.
func looser(a, b bound.Certificate) int {
	if a.Upper != nil && b.Upper != nil {
		return cmp.Compare(*a.Upper, *b.Upper)
	}
	return cmp.Compare(*b.Lower, *a.Lower)
}

// Clone returns certificates that share nothing with the given ones.
func Clone(certificates []bound.Certificate) []bound.Certificate {
	certificates = slices.Clone(certificates)
	for i := range certificates {
		c := &certificates[i]
		c.Lower, c.Upper, c.Caveats = clonePointer(c.Lower), clonePointer(c.Upper), slices.Clone(c.Caveats)
	}
	return certificates
}

func clonePointer(p *float64) *float64 {
	if p == nil {
		return nil
	}
	return new(*p)
}
