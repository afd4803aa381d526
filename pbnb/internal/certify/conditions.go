package certify

import (
	"cmp"
	"fmt"
	"math"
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
func Leaks(t *table.Table, book payoff.Book, rows []int, predictors, inPayoffs []string) (ofPayoffs, ofPredictors []string) {
	var realised []string
	for _, name := range inPayoffs {
		if c, err := t.Column(name); err == nil && suspect.FollowsOutcome(c, rows, book.First, slices.Contains(predictors, c.Name())) {
			realised = append(realised, c.Name())
			ofPayoffs = append(ofPayoffs, fmt.Sprintf("A payoff reads column %q, which seems to be known only after the outcome, and so leaks it into each decision. "+
				"Use an amount that is known beforehand. %s", c.Name(), payoff.Realised))
		}
	}
	for _, name := range predictors {
		if c, err := t.Column(name); err == nil && (slices.Contains(realised, c.Name()) || suspect.GivesAway(c, rows, book.First)) {
			ofPredictors = append(ofPredictors, fmt.Sprintf("The predictor %q gives the outcome away, so it may be known only after the decision. Leave it out with Exclude or --exclude.", c.Name()))
		}
	}
	return ofPayoffs, append(ofPredictors, rewardLeaks(t, book, rows, predictors)...)
}

// rewardLeaks returns a caveat for each predictor of a trial that was derived along with
// its reward, or that all but tells whether the reward is above its mean.
func rewardLeaks(t *table.Table, book payoff.Book, rows []int, predictors []string) (caveats []string) {
	if !book.Spec.IsTrial() {
		return nil
	}
	mean, high := arith.Mean(sampling.Pick(book.Rewards, rows), nil), make([]bool, t.Len())
	for i, reward := range book.Rewards {
		high[i] = reward > mean
	}
	for _, name := range predictors {
		if c, err := t.Column(name); err == nil && (book.Spec.Tainted(t, name) || suspect.GivesAway(c, rows, high)) {
			caveats = append(caveats, fmt.Sprintf("The predictor %q shares a source with the treatment or the reward, or gives the reward away, so it may be known only afterwards. Leave it out with Exclude or --exclude.", c.Name()))
		}
	}
	return caveats
}

// TooGood returns a caveat if another tool's column all but copies the outcome.
func TooGood(t *table.Table, book payoff.Book, column string) []string {
	if c, err := t.Column(column); err == nil && suspect.GivesAway(c, sampling.All(t.Len()), book.First) {
		return []string{fmt.Sprintf("Column %q gives the outcome away, as predictions do on the rows that a model was trained on. "+
			"Use predictions for rows that it never saw. If these are such, give Certify its training rows with FittedOn.", c.Name())}
	}
	return nil
}

// Refuted returns a caveat if the posterior's limit lies over three standard errors
// above what it gained on the held-out rows, as when a trainer understates its KL.
func (e *Evidence) Refuted() ([]string, error) {
	limit, err := e.GainLimit()
	var earned, squares float64
	var always [2]float64
	for j, share := range e.Held.Shares {
		first, second := e.Held.First[j], e.Held.Second[j]
		earned, squares = earned+float64(share*first)+float64((1-share)*second), squares+float64((first-second)*(first-second))
		always[0], always[1] = always[0]+first, always[1]+second
	}
	baseline := max(always[0], always[1])
	if stay, cautious := e.Spec.Stay(); cautious {
		baseline = always[stay]
	}
	if limit*float64(len(e.Held.Shares)) <= earned-baseline+float64(3*math.Sqrt(squares)) {
		return nil, err
	}
	return []string{"The held-out rows contradict the limit from the training rows. Check that the rows are alike, and that a trainer of your own states its whole KL."}, err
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
	rows := slices.DeleteFunc(sampling.All(t.Len()), func(i int) (again bool) {
		again, seen[column.Code(i)] = seen[column.Code(i)], true
		return again
	})
	if stated.Clusters == "" && len(rows) < t.Len() {
		return t
	} else if stated.Clusters == "" {
		rows = nil
	}
	t, _ = t.Rows(rows) // They are its own.
	return t
}
