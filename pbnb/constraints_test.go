package pbnb_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// withChances returns a sample of twoGroups that has each row's true chance in a column.
func withChances(n int, seed uint64) *table.Table {
	data, chances := twoGroups(n, seed)
	return must(data.With(table.Numbers("chance", chances)))
}

// oracle knows the true chances.
func oracle(u pbnb.UtilityBuilder) pbnb.CustomBuilder {
	truth := learn.ProbabilityFunc(func(c learn.Case) float64 { return c.Float("chance") })
	return pbnb.Custom("oracle", u, truth).Predictors("chance").Holdout(pbnb.Random(0.5))
}

func rowsOf(fit *pbnb.Fit, role pbnb.Role) *table.Table {
	var rows []int
	for i, r := range fit.Roles {
		if r == role {
			rows = append(rows, i)
		}
	}
	return must(fit.Table().Rows(rows))
}

func wantWords(t *testing.T, what string, said any, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(fmt.Sprint(said), word) {
			t.Errorf("%s lacks %q: %v", what, word, said)
		}
	}
}

// The gains of the best rules are reference values for this population.
func TestWithTrueChancesAConstrainedRuleIsNearlyTheBest(t *testing.T) {
	data, cases := withChances(20_000, 1), withChances(40_000, 2)
	for _, c := range []struct {
		utility pbnb.UtilityBuilder
		best    float64
	}{
		{threeToOne.Budget(0.1), 0.244},
		{threeToOne.MinPrecision(0.7), 0.508},
		{threeToOne.MinRecall(0.95), 0.545},
		{threeToOne.MaxGap("s", 0.1), 0.578},
		{threeToOne.Budget(0.2).MaxGap("s", 0.1), 0.395},
		{threeToOne.MinPrecision(0.6).MinRecall(0.6), 0.591},
		{threeToOne.Also("refer", 2.5, -0.4).BudgetOn("refer", 0.1), 0.632},
	} {
		fit := fitTo(t, oracle(c.utility).Holdout(pbnb.Split{}), data)
		wantNear(t, c.utility.String(), gainOverDeclining(fit, cases, must(cases.Eval("chance"))), c.best, 0.025)
		if fit.Fitted.Drawn > 0 {
			t.Errorf("%s: no scores tie, and yet %d cases are drawn", c.utility, fit.Fitted.Drawn)
		}
	}
}

func TestTiedCasesShareWhatIsLeftOfABudget(t *testing.T) {
	data, _ := segments(4000, 1)
	cases, chances := segments(6000, 2)
	ids := make([]float64, cases.Len())
	for i := range ids {
		ids[i] = float64(i * 7 % 6007)
	}
	data, cases = must(data.With(table.Numbers("id", ids[:data.Len()]))), must(cases.With(table.Numbers("id", ids)))
	for _, key := range []string{"", "id"} {
		fit := fitTo(t, pbnb.ML(segmented.DrawBy(key)).Predictors("segment").Holdout(pbnb.Random(0.5)), data)
		if gain := gainOverDeclining(fit, cases, chances); !(gain > 1.1 && gain < 1.4) || !fit.Headlines()[0].Rigorous() || fit.HeldOut.Drawn == 0 {
			t.Errorf("by %q the true gain is %g, of a possible 1.4:\n%s", key, gain, fit)
		}
		path := filepath.Join(t.TempDir(), "rule")
		if err := fit.Save(path); err != nil {
			t.Fatal(err)
		}
		all := must(fit.Decide(cases))
		if !slices.Equal(all, must(must(pbnb.Load(path)).Decide(cases))) {
			t.Errorf("by %q the saved rule draws otherwise", key)
		}
		acted := len(slices.DeleteFunc(slices.Clone(all), func(d pbnb.Decision) bool { return d.Sign < 0 }))
		wantNear(t, "the count acted on", float64(acted), floats.Sum(must(fit.Chances(cases))[0]), map[string]float64{"": 0.5, "id": 80}[key])
		few := must(cases.Rows([]int{101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112}))
		doubted := strings.Contains(fmt.Sprint(must(fit.Doubts(few))), "take turns")
		if doubted != (key == "") || key != "" && !slices.Equal(must(fit.Decide(few)), all[101:113]) {
			t.Errorf("by %q a small batch is doubted: %t, or is drawn otherwise", key, doubted)
		}
		if inBatches := strings.Contains(fit.Headlines()[1].Scope, "in large batches"); inBatches != (key == "") {
			t.Errorf("by %q: %s", key, fit.Headlines()[1])
		}
		if key != "" {
			wantWords(t, "the doubt", must(fit.Doubts(must(cases.With(table.Numbers("id", make([]float64, cases.Len())))))), "only 1 different values")
		}
		tied := slices.IndexFunc(all, func(d pbnb.Decision) bool { return d.VoteShare > 0 })
		wantWords(t, "a tied case's reason", must(fit.Reasons(must(cases.Rows([]int{tied}))))[0], "it was drawn")
	}
}

func TestAPriceIsWhatTheRuleWouldEarnWithoutItsConstraint(t *testing.T) {
	data := withChances(6000, 3)
	free := fitTo(t, oracle(threeToOne), data)
	fit := fitTo(t, oracle(threeToOne.Budget(0.2).MaxGap("s", 0.9)), data)
	wantNear(t, "the budget's price", fit.Prices[0].Cost.Mean, free.HeldOut.Vote.Payoff-fit.HeldOut.Vote.Payoff, 1e-12)
	wantNear(t, "the price of a gap that does not bind", fit.Prices[1].Cost.Mean, 0, 0)
	wantWords(t, "the summary", fit, "Without the budget on act", "it reads each case's group", "keep to the budget on act and the largest gap by s")
	if !slices.Contains(fit.Columns(), "s") || rowsOf(fit, pbnb.Calibration).Len() != 900 {
		t.Errorf("it reads %q, and %d rows calibrate", fit.Columns(), rowsOf(fit, pbnb.Calibration).Len())
	}
}

func TestAConstantRuleThatBreaksAConstraintIsNoRival(t *testing.T) {
	data, referring := withChances(3000, 4), threeToOne.Also("refer", 2.5, -0.4)
	for want, u := range map[string]pbnb.UtilityBuilder{
		"always decline":                              threeToOne.MinPrecision(0.6),
		"always act":                                  threeToOne.MinRecall(0.9),
		"the better constant rule":                    threeToOne.MinPrecision(0.2), // A third have the outcome.
		"the best constant rule":                      referring,
		"the better of always act and always decline": referring.BudgetOn("refer", 0.2),
		"the incumbent":                               referring.MinRecall(0.5).Against("x1 > 0"),
	} {
		if got := fitTo(t, oracle(u), data).Headlines()[0].Baseline; got != want {
			t.Errorf("%s:\nthe gain is over %q, want %q", u, got, want)
		}
	}
}

func TestConstraintsThatCannotBeMetNameTheCause(t *testing.T) {
	data := must(must(withChances(2000, 5).Derive("region", "x1 > 3.1 ? 2 : s")).Derive("same", "1"))
	for _, c := range []struct {
		utility pbnb.UtilityBuilder
		words   []string
	}{
		{threeToOne.MinPrecision(0.999), []string{"MinPrecision(0.999)", "no rule from this score", "Lower the precision"}},
		{threeToOne.MinRecall(0.9).Budget(0.1), []string{"MinRecall(0.9) and Budget(0.1)", "each can be met alone", "Loosen or drop one"}},
		{threeToOne.MaxGap("region", 0.1), []string{`no case of the group "2"`, "merge small groups"}},
		{threeToOne.MaxGap("same", 0.1), []string{"every row is in the group", "check the column"}},
		{threeToOne.MaxGap("x1", 0.1), []string{"over 12 values", "derive a column"}},
		{threeToOne.MaxGap("sex", 0.1), []string{`MaxGap("sex", 0.1)`}},
		{threeToOne.MaxGap("y", 0.1), []string{"known when a case is decided"}},
		{threeToOne.MinRecall(95), []string{"between 0 and 1"}},
		{threeToOne.MinPrecision(math.NaN()), []string{"between 0 and 1"}},
		{threeToOne.Budget(0.4).BudgetOn("decline", 0.4), []string{"leave one of them free"}},
		{threeToOne.BudgetOn("refer", 0.1), []string{`the actions are "act", "decline"`}},
		{threeToOne.Budget(0.1).DrawBy("s"), []string{"identifies each case"}},
		{threeToOne.Also("Decline", 1, 1), []string{"want a name other than"}},
		{threeToOne.Ties("refer"), []string{"the action that a tie takes"}},
		{threeToOne.Against("y"), []string{"unknown when the decision is made"}},
		{threeToOne.Against("x1 + 1"), []string{"want a condition"}},
		{threeToOne.Against("x1"), []string{"want the actions"}},
		{offering.MinRecall(0.5), []string{"in a trial"}},
	} {
		_, err := oracle(c.utility).Fit(t.Context(), data)
		wantWords(t, "the error", err, c.words...)
	}

	fit := fitTo(t, oracle(threeToOne.MaxGap("s", 0.02)), withChances(400, 6))
	if slices.ContainsFunc(fit.Certificates(), bound.Certificate.Rigorous) || !(*fit.Headlines()[1].Upper > 0.02) {
		t.Errorf("200 rows cannot show so small a gap:\n%s", fit)
	}
	wantWords(t, "the verdict", fit.Verdict(), "Nothing is certified")
	wantWords(t, "the warning", fit.Warnings, `do not show that the rule keeps to MaxGap("s", 0.02)`, "oosen the constraint", "The smallest group")
	wantWords(t, "the warning", fitTo(t, oracle(threeToOne.Also("refer", 1, -0.5)), data).Warnings, `"refer" never pays`, "leave it out")
}

func TestABusyBatchBreaksTheBudgetAndNotTheGain(t *testing.T) {
	fit := fitTo(t, oracle(threeToOne.Budget(0.2)), withChances(4000, 7))
	busy := must(withChances(4000, 8).Filter("x1 > 0"))
	for data, want := range map[*table.Table]string{busy: "do not show that the rule keeps to Budget(0.2)", withChances(20_000, 9): "certified to keep to"} {
		result := must(pbnb.Certify(fit).On(t.Context(), data))
		if gain := result.Headlines()[0]; !gain.Rigorous() || !(*gain.Lower > 0) {
			t.Error(gain)
		}
		wantWords(t, "the verdict", result.Verdict(), "is certified to beat", want)
	}
}

func TestConstraintsSurviveTheCacheAndAreSeenByComparisons(t *testing.T) {
	data, _ := twoGroups(2000, 10)
	u := threeToOne.Also("refer", 2.5, -0.4).BudgetOn("refer", 0.2).MaxGap("s", 0.3).Against("x1 > 0")
	learner, cache := pbnb.ML(u).Holdout(pbnb.Random(0.5)), job.Options{CacheDir: t.TempDir()}
	first, again := fitTo(t, learner, data, cache), fitTo(t, learner, data, cache)
	gap := func(f *pbnb.Fit) string { return must(f.Bound(bound.RateGap).Confidence(0.999).Certificate()).String() }
	if first.String() != again.String() || gap(first) != gap(again) {
		t.Errorf("the cache turns\n%s\ninto\n%s", first, again)
	}

	result := must(pbnb.Compare(u, data).Learner("kept", pbnb.ML(u)).Learner("free", pbnb.ML(threeToOne.Also("refer", 2.5, -0.4))).
		Learner("two actions", pbnb.ML(threeToOne.MaxGap("s", 0.3))).Run(t.Context()))
	if said := fmt.Sprint(result.Warnings); !strings.Contains(said, `free breaks BudgetOn("refer", 0.2)`) || strings.Contains(said, "kept breaks") {
		t.Errorf("the warnings are %s", said)
	}
	for _, worse := range []string{"two actions", "the incumbent"} {
		if gain := must(result.Gain("kept", worse)); !(gain.Mean > 0) {
			t.Errorf("the gain over %s is %v", worse, gain)
		}
	}
	sweep := must(pbnb.Sensitivity(func(share float64) pbnb.Learner { return pbnb.ML(u.BudgetOn("refer", share)) }, data).
		Assumed("budget", 0.05).Over(0.6).Run(t.Context()))
	if last := sweep.Points[1]; !(last.Gain.Mean > 0) || sweep.Rivals[3] != "the incumbent" {
		t.Errorf("a larger budget gains %v, beside %q", last.Gain, sweep.Rivals)
	}
}

func TestSubgroupsCertifyTheGapsOfAnyRule(t *testing.T) {
	// The rule acts on 40 of one group's 50 rows, and on 10 of the other's 100.
	group := slices.Concat(slices.Repeat([]string{"few"}, 50), slices.Repeat([]string{"many"}, 100), []string{""})
	decided, y := make([]float64, len(group)), make([]float64, len(group))
	for i := range decided {
		decided[i], y[i] = float64(oneIf(i >= 10 && i < 60)), float64(i%2)
	}
	data := independent(must(table.New(table.Categories("g", group), table.Numbers("decided", decided), table.Numbers("y", y))))
	b := must(must(pbnb.Certify(pbnb.DecisionsIn("decided")).Utility(winOrLose).Unseen().On(t.Context(), data)).Subgroups("g"))
	few, gap, ratio := b.Groups[0], b.Certificates()[0], b.Certificates()[1]
	if b.Reference != "many" || b.Groups[1].Gap != nil || b.Groups[2].Gap != nil || !gap.Rigorous() || !(*gap.Upper < 0.85) {
		t.Error(b)
	}
	beta := func(a, b, p float64) float64 { return distuv.Beta{Alpha: a, Beta: b}.Quantile(p) }
	wantNear(t, "the gap", gap.Estimate, 0.7, 1e-12)
	wantNear(t, "its lower limit", few.Gap.Lower, beta(40, 11, 0.0125)-beta(11, 90, 1-0.0125), 1e-9)
	wantNear(t, "the ratio's", *ratio.Lower, beta(10, 91, 0.025)/beta(41, 10, 0.975), 1e-9)
	wantWords(t, "the table", b, "gap to many", "0.700 (", "8.000 (", `the groups "few", "many", and no other case`)
}

func TestAConstraintThatSomeRuleMeetsIsNotCalledImpossible(t *testing.T) {
	data, cases := withChances(3000, 16), withChances(10_000, 17)
	truth := must(cases.Eval("chance"))
	for name, c := range map[string]struct {
		utility pbnb.UtilityBuilder
		score   func(chance float64) float64
		// The true share must come near the limit: that of the outcome among those acted on, or the converse.
		precision, recall float64
	}{
		"a score that rules cases out": {threeToOne.MinRecall(0.95), func(p float64) float64 { return p * float64(oneIf(p > 0.3)) }, 0, 0.95},
		"a score that is too sure":     {threeToOne.MinPrecision(0.75), func(p float64) float64 { return 0.8 + 0.2*p }, 0.75, 0},
		"a rule that seldom acts":      {threeToOne.Payoffs(1, -30, 0, 0).MinPrecision(0.01), func(p float64) float64 { return p }, 0.9, 0},
	} {
		score := learn.ProbabilityFunc(func(row learn.Case) float64 { return c.score(row.Float("chance")) })
		acts := must(fitTo(t, pbnb.Custom(name, c.utility, score).Predictors("chance"), data).Chances(cases))[0]
		hits := floats.Dot(acts, truth)
		if precision, recall := hits/floats.Sum(acts), hits/floats.Sum(truth); !(precision > c.precision-0.08 && recall > c.recall-0.04) {
			t.Errorf("%s has a precision of %g and a recall of %g", name, precision, recall)
		}
	}
}
