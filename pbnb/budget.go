package pbnb

import (
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Budget limits the share of cases that get the first action. The rule then acts where
// its model expects to gain most, so the learner needs probabilities (see
// [Rule.Forecast]), though it may be blind. With a holdout, the share and the gain over
// never acting are certified together. The other rival acts at random within the budget.
func (b UtilityBuilder) Budget(share float64) UtilityBuilder {
	b.budget = share
	if !(share > 0 && share <= 1) {
		b.mistakes = setting.Appended(b.mistakes,
			fmt.Sprintf("Budget(%g): want the largest share of cases to act on, above 0 and at most 1, "+
				"such as 0.1 for 10%%", share))
	}
	return b
}
