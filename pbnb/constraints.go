package pbnb

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// namedConstraint is one whose action is known by its name, or is the first if that is empty.
type namedConstraint struct {
	payoff.Constraint
	action string
}

// Budget limits the share of cases that get the first action, which then goes where the model
// expects to gain most. In a trial of several treatments it limits, as a gap does, the share that get any.
//
// It is one of four kinds of constraint, of which any number may hold at once. Each needs a
// learner with probabilities (see [Rule.Forecast]), though that may be blind. Some rows are
// set aside to find the prices at which the rule keeps to them, and a holdout, which [Gibbs] has
// by default, certifies them together with the gain. [Fit.Prices] says what each costs. A later call replaces an
// earlier one about the same thing.
func (b UtilityBuilder) Budget(share float64) UtilityBuilder {
	return b.constrained("", payoff.Constraint{Of: bound.ActionRate, Limit: share})
}

// BudgetOn is a [UtilityBuilder.Budget] on any action, such as a referral.
func (b UtilityBuilder) BudgetOn(action string, share float64) UtilityBuilder {
	if strings.TrimSpace(action) == "" {
		b.mistakes = setting.Appended(b.mistakes, `BudgetOn("", …): want the name of an action`)
	}
	return b.constrained(action, payoff.Constraint{Of: bound.ActionRate, Limit: share})
}

// MinPrecision requires that at least this share of the cases that get the first action have
// the first outcome. For a lender, 0.9 limits defaults to a tenth of the loans that are granted.
// It is a constraint like [UtilityBuilder.Budget].
func (b UtilityBuilder) MinPrecision(share float64) UtilityBuilder {
	return b.constrained("", payoff.Constraint{Of: bound.Precision, Limit: share})
}

// MinRecall requires that at least this share of the cases with the first outcome get the first
// action. It is a constraint like [UtilityBuilder.Budget].
func (b UtilityBuilder) MinRecall(share float64) UtilityBuilder {
	return b.constrained("", payoff.Constraint{Of: bound.Recall, Limit: share})
}

// MaxGap limits how far the share of cases that get the first action may differ between any two
// of a column's groups, of which there may be 12. A case with a missing value is in none. It is a
// constraint like [UtilityBuilder.Budget].
//
// The rule then reads that column, even if it is no predictor, and sets a bar for each group. To
// measure the gaps of a rule that does not, see [Rule.Subgroups].
func (b UtilityBuilder) MaxGap(column string, gap float64) UtilityBuilder {
	return b.constrained("", payoff.Constraint{Of: bound.RateGap, Limit: gap, Column: column})
}

// DrawBy names a column that identifies each case. If many cases share the score at which a
// constraint is filled, their actions are drawn by chance, and by a hash of this column. A case
// then gets the same action in any batch. Without it, such cases take turns within each batch.
func (b UtilityBuilder) DrawBy(column string) UtilityBuilder {
	b.drawBy = column
	return b
}

func (b UtilityBuilder) constrained(action string, c payoff.Constraint) UtilityBuilder {
	b.constraints = setting.Appended(b.constraints, namedConstraint{c, action})
	return b
}

// resolveConstraints returns them with the places of their actions, and without those that a
// later one replaces.
func (b UtilityBuilder) resolveConstraints(s payoff.Spec) (all []payoff.Constraint, err error) {
	actions := s.Names()
	var p setting.Mistakes
	for _, named := range b.constraints {
		c := named.Constraint
		if strings.TrimSpace(named.action) != "" {
			c.Action = payoff.LabelIndex(actions, named.action)
		} else if c.Action == 0 {
			c = s.Acting(c)
		}
		if c.Action < 0 && named.action != "" {
			p.Check(false, "BudgetOn(%q, %g): the actions are %s; %s",
				named.action, c.Limit, setting.List(actions), setting.Hint(named.action, actions))
			continue
		}
		all = slices.DeleteFunc(all, func(other payoff.Constraint) bool {
			return other.Of == c.Of && other.Action == c.Action && other.Others == c.Others && strings.EqualFold(other.Column, c.Column)
		})
		all = append(all, c)
	}
	return all, p.Err()
}

// Price is what one constraint costs.
type Price struct {
	Constraint string `json:"constraint"` // Its name, such as "the budget on refer".
	// Cost is how much more the rule would earn per row without it, while keeping to any others. It
	// is measured on the holdout or, with none, on the rows that set the prices.
	Cost Estimate `json:"cost"`
}

// String says it in a sentence. Chance, or a score that errs, can make a cost negative.
func (p Price) String() string {
	if p.Cost.Mean == 0 && p.Cost.SE == 0 {
		return fmt.Sprintf("Without %s it would earn the same.", p.Constraint)
	}
	side := "more"
	if p.Cost.Mean < 0 {
		side = "less"
	}
	return fmt.Sprintf("Without %s it would earn %s %s per row (standard error %s).",
		p.Constraint, setting.Amount(math.Abs(p.Cost.Mean)), side, setting.Amount(p.Cost.SE))
}
