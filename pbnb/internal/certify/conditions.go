package certify

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/split"
	"github.com/pbnb/pbnb/pbnb/internal/suspect"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Leaks returns a caveat for each column that decisions read, and that seems to be
// known only after the outcome. It looks at the given rows alone.
func Leaks(t *table.Table, book payoff.Book, rows []int, predictors, inPayoffs []string) (ofPayoffs, ofPredictors []string) {
	for _, name := range inPayoffs {
		if c, err := t.Column(name); err == nil && suspect.FollowsOutcome(c, rows, book.First, slices.Contains(predictors, c.Name())) {
			ofPayoffs = append(ofPayoffs, fmt.Sprintf("A payoff reads column %q, which seems to be known only after the outcome, and so leaks it into each decision. "+
				"Use an amount that is known beforehand. %s", c.Name(), payoff.Realised))
		}
	}
	for _, name := range predictors {
		if c, err := t.Column(name); err == nil && suspect.GivesAway(c, rows, book.First) {
			ofPredictors = append(ofPredictors, fmt.Sprintf("The predictor %q gives the outcome away, so it may be known only after the decision. Leave it out with Exclude or --exclude.", c.Name()))
		}
	}
	return ofPayoffs, ofPredictors
}

// Dependence returns a caveat if the rows hold copies, or else one if they hold
// repeated units. Copies look like units, so at most one is given.
func Dependence(t *table.Table, outcome string) (copies, units []string) {
	if found := suspect.Copies(t); found != "" {
		return []string{found}, nil
	}
	// The finding is about the table, so it must not change with a fit's seed.
	if found := suspect.Units(t, outcome, split.Stream(0, "units")); found != "" {
		return nil, []string{found}
	}
	return nil, nil
}
