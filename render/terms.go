package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/render/internal/chart"
)

// This file reads what a utility states: its actions, its rivals and its groups.

// termsOf returns the terms of a fit, a rule or a certification, which were checked when it was
// made. They are empty for any other result.
func termsOf(result bound.Certified) pbnb.Terms {
	stated, ok := result.(interface{ Utility() pbnb.UtilityBuilder })
	if !ok {
		return pbnb.Terms{}
	}
	terms, _ := stated.Utility().Terms()
	return terms
}

// byVote reports whether a rule takes a vote between two actions. Any other gives a case the
// action with the greatest expected payoff, less the prices of its constraints.
func byVote(terms pbnb.Terms) bool { return len(terms.Actions) == 2 && terms.Constraints == nil }

// incumbentOf returns the incumbent's scores, if there is one.
func incumbentOf(terms pbnb.Terms, scores pbnb.Scores) (pbnb.Baseline, bool) {
	if terms.Incumbent == "" {
		return pbnb.Baseline{}, false
	}
	return scores.Rivals[terms.Quoted[0]], true
}

// rivalColor returns the colour of one of [pbnb.Scores.Rivals]. None is the rule's own blue.
func rivalColor(k int) chart.Color {
	colors := [...]chart.Color{chart.Green, chart.Orange, chart.Purple, chart.Amber, chart.Sky, chart.Grey}
	return colors[k%len(colors)]
}

// groupColumns lists the columns between whose groups a rule limits the gap.
func groupColumns(terms pbnb.Terms) (columns []string) {
	for _, c := range terms.Constraints {
		if c.Of == bound.RateGap {
			columns = append(columns, c.Column)
		}
	}
	return columns
}

// readsGroups says, for each gap, that the rule reads the group.
func readsGroups(terms pbnb.Terms) (said []string) {
	for _, column := range groupColumns(terms) {
		said = append(said,
			fmt.Sprintf("To limit the gap by %s it reads each case's group, and may set each group its own bar.", column))
	}
	return said
}

// firstOutcome words the event whose chance a rule forecasts, as in "Status is good".
func firstOutcome(terms pbnb.Terms) string { return terms.Column + " is " + terms.Outcomes[0] }

// payoffFormulas lists every formula of the payoffs.
func payoffFormulas(terms pbnb.Terms) (formulas []string) {
	for _, pays := range terms.Pays {
		formulas = slices.Concat(formulas, pays[:])
	}
	return formulas
}

// inWords joins some items with a conjunction, as in "a, b or c".
func inWords(items []string, conjunction string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}
