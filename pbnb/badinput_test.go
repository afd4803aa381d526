package pbnb_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

func TestBadInputNamesTheCauseAndTheWayOut(t *testing.T) {
	data := applicants(60, 1)
	model, prior, ladder := quickGibbs(lending), pbnb.Prior(), pbnb.Ladder()
	paying := func(good, bad any) pbnb.GibbsBuilder {
		return quickGibbs(verdicts.Pays("grant", "good", good).Pays("grant", "bad", bad))
	}
	withStatus := func(row int, value string) *table.Table {
		status := slices.Repeat([]string{"good", "bad"}, 30)
		status[row-1] = value
		return must(data.With(table.Categories("status", status)))
	}
	for name, c := range map[string]struct {
		model pbnb.Learner
		data  *table.Table
		want  []string
	}{
		"misspelt predictor":     {model.Predictors("scroe"), data, []string{`Predictors("scroe")`, `did you mean "score"`}},
		"misspelt exclusion":     {model.Exclude("jobs"), data, []string{`Exclude("jobs")`, `did you mean "job"`}},
		"misspelt outcome":       {quickGibbs(lending.Outcome("staus", "good", "bad")), data, []string{"Outcome", `did you mean "status"`}},
		"misspelt in a formula":  {paying(1, "-amuont"), data, []string{`"grant"`, `"bad"`, `did you mean "amount"`}},
		"misspelt action":        {quickGibbs(lending.Pays("grnat", "bad", 1)), data, []string{`Pays("grnat"`, `did you mean "grant"`}},
		"outcome as predictor":   {model.Predictors("Status"), data, []string{"outcome", "leave it out"}},
		"outcome in a payoff":    {paying(`STATUS == "good" ? 1 : 2`, -1), data, []string{"reads the outcome"}},
		"one outcome":            {model, must(data.Filter(`status == "good"`)), []string{`"status"`, "one value only", "both outcomes"}},
		"three outcomes":         {model, withStatus(7, "late"), []string{"row 7", `"status"`, `"late"`, "leave those rows out"}},
		"missing outcome":        {model, withStatus(9, ""), []string{"row 9", `"status"`, "Filter"}},
		"swapped payoffs":        {paying(-3, "amount"), data, []string{"swapped", "row 1", "negative numbers"}},
		"swapped in some rows":   {paying("id - 2", "2 - id"), data, []string{"swapped in 2 of 60", "max(column, 0)"}},
		"cost without a minus":   {paying(3, "amount"), data, []string{"no row leaves a choice", "minus sign"}},
		"NaN payoff":             {paying(math.NaN(), -1), data, []string{`Pays("grant", "good", NaN)`, "finite"}},
		"infinite payoff":        {paying(1, math.Inf(-1)), data, []string{`Pays("grant", "bad", -Inf)`, "finite"}},
		"division by zero":       {paying("1 / (id - 4)^2", -1), data, []string{"row 5", "+Inf", "division by zero"}},
		"missing in a payoff":    {paying("abs(gap)", -1), must(data.With(table.Numbers("gap", append(slices.Repeat([]float64{1}, 59), math.NaN())))), []string{"row 60", `"gap"`, "Filter"}},
		"payoff of another type": {paying(func() {}, -1), data, []string{"number or a formula"}},
		"regret above largest":   {quickGibbs(lending.MaxRegret(2.5)), data, []string{"MaxRegret(2.5)", "row ", "declare"}},
		"two ways of paying":     {quickGibbs(lending.ZeroOne()), data, []string{"ZeroOne and Pays"}},
		"b and c reversed":       {quickGibbs(verdicts.Cutoff(0.3, 20)), data, []string{"Cutoff(0.3, 20)", "b first"}},
		"falling ladder":         {model.Ladder(ladder.Linear(4, 100).Linear(4, 50)), data, []string{"Linear(4, 50)", "must rise"}},
		"flat ladder":            {model.Ladder(ladder.Rungs(1, 1)), data, []string{"Rungs(1, 1)", "must rise"}},
		"empty ladder":           {model.Ladder(ladder), data, []string{"no rungs"}},
		"endless ladder":         {model.Ladder(ladder.Linear(math.MaxInt, 5)), data, []string{"at most 100000"}},
		"λ above the ladder":     {model.Ladder(ladder.Linear(2, 5)).Lambda(6), data, []string{"Lambda(6)", "ends at 5"}},
		"weights that miscount":  {model.Prior(prior.Degrees(1, 2).Weights(1)), data, []string{"Weights(1)", "2 classes"}},
		"too many terms":         {model.Predictors("score", "amount", "chance", "id").Prior(prior.Degrees(20)), data, []string{"limit is 5001", "lower the degree"}},
		"no rows":                {model, must(data.Rows(nil)), []string{"no rows"}},
		"no table":               {model, nil, []string{"no table"}},
		"zero builder":           {pbnb.GibbsBuilder{}, data, []string{"Outcome(", "Pays"}},
		"all mistakes at once": {
			model.Particles(0).Holdout(pbnb.Random(30)).Confidence(95).Prior(prior.Normal(-1)).Ladder(ladder.TargetESS(math.NaN())), data,
			[]string{"Particles(0)", "Random(30)", "Confidence(95)", "Normal(-1)", "TargetESS(NaN)"},
		},
	} {
		_, err := c.model.Fit(t.Context(), c.data)
		for _, want := range c.want {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: error %v, want one with %q", name, err, want)
			}
		}
	}
}

func TestLetterCaseNeverLetsAColumnSlipIn(t *testing.T) {
	model := pbnb.Gibbs(lending.Outcome("STATUS", "good", "bad")).Exclude("Chance").Holdout(pbnb.Random(0.2)).Particles(8)
	if got := fitTo(t, model, must(applicants(60, 1).Sampled(table.Sampling{Time: "ID"}))).Columns(); !slices.Equal(got, []string{"score", "job", "amount"}) {
		t.Errorf("the rule reads %v", got)
	}
}

func TestAwkwardInputStillGivesAFit(t *testing.T) {
	data := applicants(60, 2)
	flat := must(data.Derive("flat", "7"))
	model, cubic := quickGibbs(lending), pbnb.Prior().Degrees(3)
	for name, c := range map[string]struct {
		model pbnb.GibbsBuilder
		data  *table.Table
	}{
		"tied risks":          {model.Predictors("flat").Prior(cubic.NoCutoff()), flat},
		"collapsed particles": {model.Prior(cubic).Ladder(pbnb.Ladder().Rungs(1e9, 1e12)), data},
		"few particles":       {model.Predictors("score", "amount", "id").Prior(cubic).Particles(5), data},
		"one particle":        {model.Particles(1), data},
		"no predictors":       {model.Exclude("score", "job"), data},
		"two rows":            {model, must(data.Rows([]int{slices.Index(must(lending.Positives(data)), true), slices.Index(must(lending.Positives(data)), false)}))},
		"one fitted row":      {model.Holdout(pbnb.Random(0.999)), data},
		"separable":           {model.Predictors("leak"), must(data.Derive("leak", `status == "good" ? id + 100 : -id`))},
		"a wild value":        {model.Predictors("wild"), must(data.Derive("wild", "id == 3 ? 1e140 : amount * 1e-140"))},
		"lopsided payoffs":    {quickGibbs(verdicts.Payoffs(1e-30, -1e30, 0, 0)), data},
		"every kind of class": {model.Prior(cubic.Stumps(3).Uniform(1), cubic.Logistic().Laplace(1), cubic.Bumps(3).Informed()), data},
	} {
		fit, err := c.model.Fit(t.Context(), c.data)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		// JSON refuses NaN and the infinities, wherever they are.
		if _, err := json.Marshal([]any{fit, fit.Certificates(), must(fit.Decide(c.data)), must(fit.Coefficients(0))}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheUnitOfPayoffsChangesNoDecision(t *testing.T) {
	data := applicants(200, 3)
	in := func(unit float64) *pbnb.Fit {
		u := verdicts.Payoffs(3*unit, fmt.Sprintf("-amount * %g", unit), 0, 0).MaxRegret(11 * unit)
		return fitTo(t, quickGibbs(u).Holdout(pbnb.Random(0.3)), data)
	}
	base := in(1)
	for _, unit := range []float64{1e12, 1e-12} {
		fit := in(unit)
		wantNear(t, "payoff in the first unit", fit.HeldOut.Vote.Payoff/unit, base.HeldOut.Vote.Payoff, 1e-9)
		for j, c := range fit.Certificates() {
			if want := base.Certificates()[j]; c.Lower != nil {
				wantNear(t, c.Of+" in the first unit", *c.Lower/unit, *want.Lower, 1e-3)
			}
		}
	}
}

func TestAnAbsentRuleIsAnError(t *testing.T) {
	for _, rule := range []*pbnb.Rule{nil, {}} {
		if _, err := rule.Decide(applicants(3, 1)); err == nil || rule.Save(t.TempDir()+"/rule") == nil {
			t.Error("an absent rule decided or saved")
		}
		if rule.Certificates() != nil || rule.Columns() != nil || rule.String() != "No rule." {
			t.Error("an absent rule has contents")
		}
	}
}
