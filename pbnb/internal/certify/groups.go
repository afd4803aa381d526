package certify

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
)

// Groups is what some rows certify of how a rule's rate of acting differs between groups.
type Groups struct {
	// Rates holds limits on each group's rate, all of which hold together.
	Rates []bound.Interval
	// Certificates holds the largest gap and the least ratio, each of which holds by itself.
	Certificates []bound.Certificate
}

// CompareGroups certifies the rates of the first action in the groups of a column. The votes are
// those that the guarantee's claims are about.
func (g *Guarantee) CompareGroups(rewards payoff.Rewards, votes rule.Votes, column string, names []string, places []int) (Groups, error) {
	rewards.Spec.Constraints = []payoff.Constraint{rewards.Spec.Acting(payoff.Constraint{Of: bound.RateGap, Column: column, Groups: names})}
	rewards.Groups = [][]int{places}
	gap := evaluation{rewards: rewards, decisions: Decisions{Votes: votes}, acts: votes.Acts()}.constraint(0)
	gap.Scope = sentences(gap.Scope, g.Design.Scope())
	if g.Claims != nil {
		gap.SharedBy = g.Claims[0].SharedBy
	}
	gap.Caveats = slices.Concat(g.Design.Unbounded, gap.Caveats)
	r := g.rates(*gap.Rate, gap.Drawn)

	ratio := gap
	ratio.Of = bound.RateRatio
	ratio.Subject = fmt.Sprintf("the least ratio between groups of %s in the share that get %s", column, rewards.Spec.ActingName())
	methods := []method{g.method(gap), g.completed(ratio, method{name: r.methodFor(ratio.Of), certify: r.leastRatio})}
	certificates, err := g.each(methods, g.Confidence)
	if err != nil {
		return Groups{}, err
	}
	limits, err := r.intervals(methods[0].share(1-g.Confidence, 2*len(names)))
	return Groups{limits, certificates}, err
}

// leastRatio certifies the least ratio of one group's rate to another's. As for a gap, the pairs
// do not divide δ. If no group is acted on, their rates are equal.
func (r rates) leastRatio(delta float64) (bound.Certificate, error) {
	limits, err := r.intervals(delta / 2)
	if err != nil {
		return bound.Certificate{}, err
	}
	c := bound.Certificate{Estimate: 1, Lower: new(arith.Indicator(len(r.present()) > 1))}
	if high, low := payoff.Extremes(r.parts); r.parts[high].Mean > 0 {
		c.Estimate = r.parts[low].Mean / r.parts[high].Mean
	}
	r.eachPair(func(high, low int) { *c.Lower = min(*c.Lower, limits[low].Lower/limits[high].Upper) })
	return c, nil
}
