package certify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/suspect"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Leaks returns a caveat for each column that seems to be known only after the
// outcome. Those of the payoffs do not concern a blind rule. It looks at the given
// rows alone.
func Leaks(
	t *table.Table, rewards payoff.Rewards, rows []int, predictors, inPayoffs []string,
) (ofPayoffs, ofPredictors []string) {
	var realised []string
	for _, name := range inPayoffs {
		if c, err := t.Column(name); err == nil &&
			suspect.FollowsOutcome(c, rows, rewards.First, slices.Contains(predictors, c.Name())) {
			realised = append(realised, c.Name())
			ofPayoffs = append(ofPayoffs,
				fmt.Sprintf("A payoff reads column %q, which seems to be known only after the outcome, "+
					"and so leaks it into each decision. "+
					"Use an amount that is known beforehand. %s", c.Name(), payoff.Realised))
		}
	}
	for _, name := range predictors {
		if c, err := t.Column(name); err == nil && (slices.Contains(realised, c.Name()) ||
			suspect.GivesAway(c, rows, rewards.First)) {
			ofPredictors = append(ofPredictors,
				fmt.Sprintf("The predictor %q gives the outcome away, so it may be known only after the decision. "+
					"Leave it out with Exclude or pbnb fit --exclude.", c.Name()))
		}
	}
	return ofPayoffs, append(ofPredictors, rewardLeaks(t, rewards, rows, predictors)...)
}

// rewardLeaks returns a caveat for each predictor of a trial that was derived along with
// its reward, or that all but tells whether the reward is above its mean.
func rewardLeaks(t *table.Table, rewards payoff.Rewards, rows []int, predictors []string) (caveats []string) {
	seen := rewards.Seen()
	if seen == nil {
		return nil
	}
	mean, high := arith.Mean(sampling.Pick(seen, rows), nil), make([]bool, t.Len())
	for i, reward := range seen {
		high[i] = reward > mean
	}
	for _, name := range predictors {
		if c, err := t.Column(name); err == nil && (rewards.Spec.Tainted(t, name) || suspect.GivesAway(c, rows, high)) {
			caveats = append(caveats,
				fmt.Sprintf("The predictor %q shares a source with the treatment or the reward, or gives the reward "+
					"away, so it may be known only afterwards. Leave it out with Exclude or pbnb fit --exclude.", c.Name()))
		}
	}
	return caveats
}

// tooGood returns a caveat if another tool's column all but copies the outcome.
func tooGood(t *table.Table, rewards payoff.Rewards, column string) []string {
	if c, err := t.Column(column); err == nil && suspect.GivesAway(c, sampling.All(t.Len()), rewards.First) {
		return []string{fmt.Sprintf("Column %q gives the outcome away, "+
			"as predictions do on the rows that a model was trained on. "+
			"Use predictions for rows that it never saw. "+
			"If these are such, give Certify its training rows with FittedOn.", c.Name())}
	}
	return nil
}

// Dependence returns a caveat if the rows hold copies, or else one if they hold
// repeated units that the table does not allow for. Copies look like units, so at most one is given.
func Dependence(t *table.Table, outcome string) (copies, units []string) {
	stated := t.Sampling()
	if found := suspect.Copies(independent(t)); found != "" {
		return []string{found}, nil
	}
	if stated.Clusters != "" || stated.Time != "" {
		return nil, nil
	}
	// The finding is about the table, so it must not change with a fit's seed.
	if found := suspect.Units(t, outcome, sampling.Stream(0, "units")); found != "" {
		return nil, []string{found}
	}
	return nil, nil
}

// independent returns the rows among which a copy would be a fault: the first of each
// cluster, and none if each row has a time of its own.
func independent(t *table.Table) *table.Table {
	stated := t.Sampling()
	column, err := t.Column(cmp.Or(stated.Clusters, stated.Time))
	if err != nil {
		return t
	}
	seen := map[int]bool{}
	var rows []int
	for i := range t.Len() {
		if !seen[column.Code(i)] {
			seen[column.Code(i)] = true
			rows = append(rows, i)
		}
	}
	if stated.Clusters == "" {
		if len(rows) < t.Len() {
			return t
		}
		rows = nil
	}
	t, _ = t.Rows(rows) // They are its own.
	return t
}
