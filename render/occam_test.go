package render

import (
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/datasets"
)

func TestAShortTreeIsShownByItsConditionsAndItsLeaves(t *testing.T) {
	payoff := pbnb.Utility().Outcome("Status", "good", "bad").Actions("grant", "refuse").Payoffs(1, -2, 0, 0)
	fit, err := pbnb.OccamTree(payoff).Predictors("Records").MaxLeaves(3).Fit(t.Context(), datasets.Loans())
	if err != nil {
		t.Fatal(err)
	}
	for want, item := range map[string]Item{
		"<li>refuse if Records = yes</li>":  Conditions(fit.Rule),
		"unfamiliar Records counts as no":   Conditions(fit.Rule),
		"within the limit is with 2 leaves": Occam(fit.Tree.Selection),
		"The tree, of 2 leaves":             Describe(fit.Tree),
	} {
		if item.Err() != nil || !strings.Contains(item.HTML(), want) {
			t.Errorf("%q is missing from %v", want, item)
		}
	}
	if Conditions(nil).Err() == nil {
		t.Error("no rule was shown as conditions")
	}
}
