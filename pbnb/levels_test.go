package pbnb_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// owners returns 120 loans in four offices, with the given words for owning a home or not.
func owners(yes, no string) *table.Table {
	text := "owner,office,y\n"
	for i := range 120 {
		text += fmt.Sprintf("%s,office %d,%d\n", []string{yes, no, no}[i%3], i/30, oneIf((i%3 == 0) != (i%7 == 0)))
	}
	return must(table.Parse(strings.NewReader(text)))
}

func TestARuleMatchesTruthAndRefusesOtherWords(t *testing.T) {
	utility := pbnb.Utility().Outcome("y", "1", "0")
	for name, learner := range map[string]pbnb.Learner{
		"a predictor": pbnb.ML(utility.ZeroOne()),
		"a payoff":    pbnb.ML(utility.Payoffs(`owner == "TRUE" ? 9 : 1`, -2, 0, 0)).Predictors("office"),
	} {
		fit := must(learner.Fit(t.Context(), owners("TRUE", "FALSE")))
		want := must(fit.Decide(owners("TRUE", "FALSE")))
		if got := must(fit.Decide(owners("1", "0"))); !slices.Equal(got, want) || want[0].Sign != 1 || want[1].Sign != -1 {
			t.Errorf("%s: 1 and 0 get %v, and TRUE and FALSE %v", name, got[:3], want[:3])
		}
		if _, err := fit.Decide(owners("ja", "nein")); err == nil || !strings.Contains(err.Error(), `"owner" holds "ja", "nein"`) {
			t.Errorf("%s: other words give the error %v", name, err)
		}
	}
}

func TestAFitsOwnRowsAreNeverRefusedForTheirLevels(t *testing.T) {
	data := must(owners("TRUE", "FALSE").Sampled(table.Sampling{Clusters: "office"}))
	learner := pbnb.ML(pbnb.Utility().Outcome("y", "1", "0").ZeroOne()).Predictors("owner", "office").Ridge(1)
	fit := must(learner.Holdout(pbnb.Random(0.5)).Fit(t.Context(), data))
	if _, err := fit.Explain(data); err != nil {
		t.Error(err)
	}
	// As in a fold, the rule has never seen this office.
	tested, rest, err := data.Split(`office == "office 0"`)
	if err == nil {
		_, err = must(learner.Fit(t.Context(), rest)).Decide(tested)
	}
	if err != nil {
		t.Error(err)
	}
}
