package pbnb

import (
	"context"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file words why a policy takes its action, given the parts of a case's score.

// grounds is what a rule's policy made of some cases.
type grounds struct {
	*rule.Rule
	facts payoff.Facts
	cases rule.Cases
	votes rule.Votes
	// chances and free are the probabilities, and the votes without prices, if the policy reads the former.
	chances []float64
	free    rule.Votes
	cutoffs []float64
	source  string

	withoutHistory []string // As the rule's WithoutHistory gives it.
}

func groundsOf(r *rule.Rule, t *table.Table) (g grounds, err error) {
	g = grounds{Rule: r, source: cutoffSource(r)}
	if g.facts, err = r.Policy.Facts(r.Payoffs, t); err != nil {
		return g, err
	}
	g.cases, g.cutoffs = r.Policy.Cases(t, g.facts, t.Len()), r.Policy.Cutoffs(g.facts, t.Len())
	if r.Score.Expect != nil { // An expected gain is set against prices, and against no cutoff.
		g.cutoffs = g.cases.Cutoffs
	}
	if !rule.NeedsForecasts(r.Payoffs) {
		g.votes, err = r.Policy.Votes(context.Background(), r.Score, g.cases)
		return g, err
	}
	if g.cases, g.chances, err = r.Score.Foresee(context.Background(), g.cases); err != nil {
		return g, err
	}
	unpriced := r.Policy
	unpriced.Prices, unpriced.Band = nil, 0
	g.votes, g.free = r.Policy.Choose(g.cases, g.chances), unpriced.Choose(g.cases, g.chances)
	for i := 0; i < len(g.cutoffs) && g.cases.Actions() > 2 && r.Score.Expect == nil; i++ {
		// The cutoff to explain is the one between the action and its neighbour towards the first.
		low, high := g.region(i)
		if g.cutoffs[i] = high; high >= 1 {
			g.cutoffs[i] = low
		}
	}
	return g, nil
}

// region returns the chances of the first outcome between which case i gets its action.
func (g grounds) region(i int) (low, high float64) {
	return g.Policy.Priced(g.cases, i).Region(g.votes.Choices.Likeliest(i))
}

// principal lists what speaks for the action on case i, whose cutoff is that much more favourable than usual.
func (g grounds) principal(i int, x Reasons, unusual float64) []string {
	action, swaying := g.votes.Choices.Likeliest(i), g.swaying(i)
	switch {
	case g.withoutHistory != nil && g.withoutHistory[i] != "":
		return []string{g.withoutHistory[i] + " lacks its history"}
	case !g.votes.Decided(i):
		return []string{g.tooMuchAtStake(i)}
	case g.votes.Choices.Mixed(i):
		return []string{g.drawn(i)}
	case rule.Open(x.Cutoff):
	case len(swaying) > 0:
		return swaying
	case g.facts.Payoffs != nil && g.facts.Payoffs[i].Settled():
		return []string{"the payoffs leave no choice" + g.source}
	case g.cases.Payoffs != nil && g.cases.Payoffs[i].Settled():
		return []string{"too much is at risk for a cautious rule" + g.source}
	default:
		return []string{"too little could be gained under " + inWords(constraintTitles(g.Payoffs))}
	}
	side := float64(x.Decision.Sign)
	if action > 1 && g.Payoffs.IsTrial() {
		side = 1
	} else if action > 1 {
		low, high := g.region(i)
		swaying = append(swaying, fmt.Sprintf("the chance that %s is %s, %.3g%%, lies between %.3g%% and %.3g%%, where %s pays best",
			g.Payoffs.Column, g.Payoffs.Outcomes[0], 100*g.chances[i], 100*low, 100*high, x.Decision.Action))
		if side = -1; high >= 1 {
			side = 1
		}
	}
	return append(swaying, x.strongest(side, unusual, g.source)...)
}

// swaying words each price that has helped to turn case i from the action that pays best.
func (g grounds) swaying(i int) (reasons []string) {
	if g.chances == nil {
		return nil
	}
	for _, price := range g.Policy.Swaying(g.cases, i, g.chances[i], g.free.Choices.Likeliest(i), g.votes.Choices.Likeliest(i)) {
		c := g.Payoffs.Constraints[price.Constraint]
		does := "raises the bar"
		if c.Counts(g.votes.Choices.Likeliest(i)) {
			does = "lowers the bar"
		}
		switch c.Of {
		case bound.ActionRate:
			does = "goes to cases that gain more"
		case bound.RateGap:
			does += fmt.Sprintf(" for %s = %s", c.Column, c.Groups[price.Group])
		}
		reasons = append(reasons, g.Payoffs.Title(c)+" "+does)
	}
	return reasons
}

func (g grounds) drawn(i int) string {
	var chances []string
	for action, name := range g.Payoffs.Names() {
		if chance := g.votes.Choices[action][i]; chance > 0 {
			chances = append(chances, fmt.Sprintf("%.3g%% get %s", 100*chance, name))
		}
	}
	return "it was drawn among cases that tie under a constraint, of which " + inWords(chances)
}

// tooMuchAtStake says why case i was left undecided.
func (g grounds) tooMuchAtStake(i int) string {
	row, action := g.facts.Payoffs[i], 0
	for !(g.votes.Choices[action][i] > 0 && g.Policy.Ceilings.Bar(row, action)) {
		action++
	}
	return fmt.Sprintf("%s could cost %s, above the ceiling of %s", g.Payoffs.Names()[action],
		setting.Amount(row.Cost(action)), setting.Amount(g.Policy.Ceilings[action]))
}

// cutoffSource names what a rule's cutoff comes from, if it varies from case to case.
func cutoffSource(r *rule.Rule) string {
	sources := r.Policy.Columns(r.Payoffs)
	if sources == nil && r.Payoffs.GroupColumns() == nil {
		return ""
	}
	return " (from " + inWords(append(sources, constraintTitles(r.Payoffs)...)) + ")"
}

func constraintTitles(spec payoff.Spec) (titles []string) {
	for _, c := range spec.Constraints {
		titles = append(titles, spec.Title(c))
	}
	return titles
}

// strongest names the columns that push the score to one side. It ranks the cutoff among them,
// which is that much more favourable than usual. The source names what that comes from, if anything.
func (x Reasons) strongest(side, unusual float64, source string) (names []string) {
	place := 0
	for _, c := range x.Columns {
		if side*c.Score > 0 {
			names = append(names, c.String())
			if side*c.Score >= side*unusual {
				place++
			}
		}
	}
	if source != "" && side*unusual > 1e-9 { // Rounding can move a constant cutoff.
		names = slices.Insert(names, place, fmt.Sprintf("the cutoff of %.3g%%%s", 100*x.Cutoff, source))
	}
	return names
}
