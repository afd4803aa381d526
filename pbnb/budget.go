package pbnb

import (
	"context"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/decide"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Budget limits the share of cases that get the first action. The rule then acts where
// its model expects to gain most, so the learner needs probabilities (see
// [Rule.Forecast]), though it may be blind. With a holdout, the share and the gain over
// never acting are certified together. The other rival acts at random within the budget.
func (b UtilityBuilder) Budget(share float64) UtilityBuilder {
	if b.budget = share; !(share > 0 && share <= 1) {
		b.mistakes = setting.Appended(b.mistakes, fmt.Sprintf("Budget(%g): want the largest share of cases to act on, above 0 and at most 1, such as 0.1 for 10%%", share))
	}
	return b
}

// threshold returns the priority above which a rule keeps to its budget, and the number
// of candidates among which the held-out rows chose it.
func (s *posed) threshold(ctx context.Context, rule *decide.Rule) (threshold float64, candidates int, err error) {
	if rule.Forecaster() == nil {
		return 0, 0, fmt.Errorf("Budget(%g): this %s rule has no probabilities by which to rank cases: %s", s.Book.Spec.Budget, s.provenance.Learner, whoForecasts)
	}
	var priorities [2][]float64
	for k, rows := range [][]int{s.Fitted, s.held} {
		if len(rows) == 0 {
			continue
		}
		ballot, err := s.Ballot(rows)
		if err == nil {
			priorities[k], err = ballot.Priorities(ctx, rule.Forecaster())
		}
		if err != nil {
			return 0, 0, err
		}
	}
	thresholds := certify.Thresholds(priorities[0], s.Book.Design.Rows(s.Fitted), s.Book.Spec.Budget, s.heldRows()/float64(len(s.Fitted)))
	e := s.Terms
	e.Candidates = len(thresholds)
	for _, threshold = range thresholds {
		if e.Held = certify.NewSample("", s.Book, s.held, decide.Above(priorities[1], threshold)); s.held == nil || e.WithinBudget() {
			break
		}
	}
	return threshold, len(thresholds), nil
}
