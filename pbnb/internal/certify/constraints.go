package certify

import (
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// This file claims that decisions keep to their constraints, and says why rows do not show it.

// constraint claims that the decisions keep to the payoffs' constraint k.
func (e evaluation) constraint(k int) Claim {
	spec, design := e.rewards.Spec, e.rewards.Design
	rate := e.rewards.Rate(k, e.acts)
	c := Claim{Of: rate.Of, Subject: spec.Subject(rate.Constraint), Rate: &rate, Drawn: e.decisions.Drawn, Headline: true}
	if design.Timed() {
		c.Caveats = []string{sampling.Unproved("a " + rate.Method() + " and " + design.Stated.String())}
	}
	if rate.Groups != nil { // A population may have groups too rare to have been met.
		c.Scope = fmt.Sprintf("It covers the groups %s, and no other case.", setting.List(rate.Groups))
	}
	for group, part := range rate.Parts(design) {
		if part.Rows == 0 {
			c.Caveats = append(c.Caveats, fmt.Sprintf("These rows hold no %s, so they show nothing of it.", Lacking(spec, rate, group)))
		}
	}
	return c
}

// Lacking names the cases on which a part of a rate rests, to complete "there is no …".
func Lacking(spec payoff.Spec, rate payoff.Rate, group int) string {
	switch rate.Of {
	case bound.RateGap:
		return fmt.Sprintf("case of the group %.40q of %s", rate.Groups[group], rate.Column)
	case bound.Precision:
		return "case that gets " + spec.Actions[0]
	}
	return fmt.Sprintf("case where %s is %s", spec.Column, spec.Outcomes[0])
}

// byRates certifies a constraint's rate, on the side that it limits.
func (g *Guarantee) byRates(c Claim) method {
	rates := g.rates(*c.Rate, c.Drawn)
	estimate := c.Rate.Value(rates.parts)
	limit := func(delta float64) (float64, error) {
		if c.Of == bound.RateGap {
			return rates.largestGap(delta)
		}
		return rates.limit(0, c.Rate.AtMost(), delta)
	}
	return method{
		name: rates.methodFor(c.Of),
		certify: func(delta float64) (bound.Certificate, error) {
			limit, err := limit(delta)
			if g.Together && c.Rate.Room(limit) > 0 {
				limit = c.Rate.Limit // It is the stated limit that holds together with a gain, and no tighter one.
			}
			if c.Rate.AtMost() {
				return bound.Certificate{Estimate: estimate, Upper: &limit}, err
			}
			return bound.Certificate{Estimate: estimate, Lower: &limit}, err
		},
		forecast: func(goal goal) (forecast, error) {
			if rates.exact && c.Of != bound.RateGap {
				return rates.forecastCount(goal)
			}
			limit, err := limit(goal.delta)
			if err != nil {
				return forecast{}, err
			}
			return rates.forecastByRoot(math.Abs(limit-estimate), goal)
		},
	}
}

// Unmet says why the rows do not certify each constraint that they do not. The remedy ends each
// message, and is the way out.
//
// Of J candidates, deploy the first that has none unmet. One that breaks a constraint passes
// with probability at most δ/J, and any other has a false limit on its gain with at most that.
// So the constraints and the gain hold together.
func (g *Guarantee) Unmet(spec payoff.Spec, remedy string) (unmet []string, err error) {
	for _, claim := range g.Claims {
		if claim.Rate == nil {
			continue
		}
		c, err := g.best([]method{g.method(claim)}, g.Confidence, 1-g.Confidence)
		if err != nil {
			return nil, err
		}
		if !Shows(c, claim.Rate.Constraint) {
			unmet = append(unmet, sentences(g.whyUnmet(spec, claim, c), remedy))
		}
	}
	return unmet, nil
}

// Shows reports whether a certificate's limit lies within a constraint's.
func Shows(certificate bound.Certificate, c payoff.Constraint) bool {
	if c.AtMost() {
		return *certificate.Upper <= c.Limit
	}
	return *certificate.Lower >= c.Limit
}

func (g *Guarantee) whyUnmet(spec payoff.Spec, claim Claim, c bound.Certificate) string {
	rate, m := claim.Rate, g.method(claim)
	said := fmt.Sprintf("The %d %s do not show that the rule keeps to %s", c.Rows, g.Sample, spec.Call(rate.Constraint))
	parts := rate.Parts(g.Design)
	smallest := 0
	for group, part := range parts {
		if part.Rows < parts[smallest].Rows {
			smallest = group
		}
	}
	if parts[smallest].Rows == 0 {
		return fmt.Sprintf("%s, since they hold no %s.", said, Lacking(spec, *rate, smallest))
	}
	fewest := ""
	if rate.Places != nil {
		fewest = fmt.Sprintf(" The smallest group, %.40q, has %d of the rows.",
			rate.Groups[smallest], parts[smallest].Rows)
	}
	if rate.Room(c.Estimate) <= 0 {
		return fmt.Sprintf("%s, since the estimate, %.4g, does not.%s", said, c.Estimate, fewest)
	}
	needed := ""
	if size, err := sampleSize([]method{m}, rate.Limit, 1-g.Confidence, DefaultPower); err == nil {
		needed = fmt.Sprintf(" The estimate is %.4g. %s", c.Estimate, size)
	}
	return fmt.Sprintf("%s, since they are too few.%s%s", said, needed, fewest)
}

// Join makes one statement of the gain and the constraints, so that whatever fails for a
// constraint fails for every claim. The unmet ones are given.
func (g *Guarantee) Join(unmet []string) (caveats []string) {
	for _, claim := range g.Claims {
		if claim.Rate != nil {
			caveats = append(caveats, claim.Caveats...)
		}
	}
	g.Together, caveats = true, setting.Union(unmet, caveats)
	g.Caveats = slices.Concat(g.Caveats, caveats)
	return caveats
}
