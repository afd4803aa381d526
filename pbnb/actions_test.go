package pbnb_test

import (
	"math"
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Referring pays best between chances of 0.4/2.9 and 0.6/1.1.
func TestEachActionHasItsRegionAndItsReason(t *testing.T) {
	data := withChances(2000, 11)
	fit := fitTo(t, oracle(threeToOne.Also("refer", 0, 0).Pays("refer", "1", 2.5).Pays("Refer", "0", -0.4)), data)
	some := must(data.Filter("x5 > 1"))
	for i, r := range must(fit.Reasons(some)) {
		want, cutoff := pbnb.Decision{Sign: 0, Action: "refer"}, 0.6/1.1
		switch chance := columnOf(some, "chance").Float(i); {
		case chance > 0.6/1.1:
			want = pbnb.Decision{Sign: 1, Action: "act", VoteShare: 1}
		case chance < 0.4/2.9:
			want, cutoff = pbnb.Decision{Sign: -1, Action: "decline"}, 0.4/2.9
		default:
			wantWords(t, "the reason", r.Principal[0], "between 13.8% and 54.5%, where refer pays best")
		}
		if r.Decision != want || r.Decision.Leaning() != want.Sign || math.Abs(r.Cutoff-cutoff) > 1e-12 {
			t.Fatalf("row %d gets %v at a cutoff of %g, want %v at %g", i, r.Decision, r.Cutoff, want, cutoff)
		}
	}
	if c := must(pbnb.Certify(pbnb.ProbabilitiesIn("chance")).Utility(fit.Utility()).On(t.Context(), rowsOf(fit, pbnb.Holdout))); c.Scores.Vote != fit.HeldOut.Vote {
		t.Errorf("the same chances in a column score %v, and the rule %v", c.Scores.Vote, fit.HeldOut.Vote)
	}
	over := must(pbnb.Certify(fit).Against(fitTo(t, oracle(threeToOne), data)).On(t.Context(), withChances(5000, 12))).Headlines()[0]
	if !over.Rigorous() || !(*over.Lower > 0.05) {
		t.Errorf("over two actions: %s", over)
	}
}

func TestATieTakesTheNamedAction(t *testing.T) {
	data := must(withChances(1000, 13).Derive("balance", "x5 > 0 ? 1 : 0"))
	u := pbnb.Utility().Outcome("y", "1", "0").Payoffs("3 * balance", "-balance", 0, 0)
	empty := must(data.Filter("balance == 0"))
	for _, c := range []struct {
		utility pbnb.UtilityBuilder
		want    string
	}{
		{u, "decline"},
		{u.Ties("Act"), "act"},
		{u.Ties("act").Cautious("decline"), "act"},
		{u.Ties("act").Budget(0.99), "act"},
		{u.Ties("act").Budget(0.1), "decline"}, // The budget has better uses.
		{u.Also("refer", "2 * balance", "-0.2 * balance").Ties("refer"), "refer"},
	} {
		decisions := must(fitTo(t, pbnb.ML(c.utility).Predictors("x1"), data).Decide(empty))
		if slices.ContainsFunc(decisions, func(d pbnb.Decision) bool { return d.Action != c.want }) {
			t.Errorf("%s:\nan empty account gets %q, want %q", c.utility, decisions[0].Action, c.want)
		}
	}
}

func TestTheGainOverTheIncumbentIsTheSumOfTheDisagreements(t *testing.T) {
	data, _ := twoGroups(3000, 14)
	said := make([]string, data.Len())
	for i := range said {
		said[i] = []string{"Decline", " act"}[oneIf(columnOf(data, "x1").Float(i) > 0.5)]
	}
	learner := func(incumbent string) pbnb.MLBuilder {
		return pbnb.ML(threeToOne.Against(incumbent)).Holdout(pbnb.Random(0.5))
	}
	fit := fitTo(t, learner("x1 > 0.5"), data)
	byColumn := fitTo(t, learner("old rule"), must(data.With(table.Categories("old rule", said))))
	if !slices.Equal(fit.HeldOut.Disagreements, byColumn.HeldOut.Disagreements) || slices.Contains(byColumn.Columns(), "old rule") {
		t.Errorf("a condition gives\n%s\nand its column\n%s", fit, byColumn)
	}

	held, want, sum := rowsOf(fit, pbnb.Holdout), 0.0, 0.0
	for i, d := range must(fit.Decide(held)) {
		change := oneIf(d.Sign > 0) - oneIf(columnOf(held, "x1").Float(i) > 0.5)
		want += float64(change) * (4*columnOf(held, "y").Float(i) - 1) / float64(held.Len())
	}
	for _, d := range fit.HeldOut.Disagreements {
		sum += d.Share * (d.RulePayoff - d.IncumbentPayoff)
	}
	gain := fit.Headlines()[0]
	wantNear(t, "the gain", gain.Estimate, want, 1e-12)
	wantNear(t, "the disagreements' sum", sum, want, 1e-12)
	wantWords(t, "the summary", fit, "certified to beat the incumbent", "Where the rule and the incumbent disagree")

	// Once the rule has replaced the incumbent, new rows no longer hold its decisions.
	fresh, _ := twoGroups(1000, 15)
	later := must(pbnb.Certify(byColumn).On(t.Context(), fresh))
	if later.Headlines()[0].Baseline != "the better constant rule" || must(byColumn.Explain(fresh)).Rows != 1000 {
		t.Error(later)
	}
	wantWords(t, "the note", later.Notes, `needs column "old rule"`)

	times := make([]float64, fresh.Len())
	for i := range times {
		times[i] = float64(i / 50)
	}
	timed := must(must(fresh.With(table.Numbers("day", times))).Sampled(table.Sampling{Time: "day"}))
	if m := must(pbnb.Certify(fit).On(t.Context(), timed)).Monitor; m.Baseline != "the incumbent" || m.Level != *gain.Lower {
		t.Errorf("the alarm guards %g over %s", m.Level, m.Baseline)
	}

	posterior := fitTo(t, quickGibbs(threeToOne.Against("x1 > 0.5")).Predictors("x1", "x2", "s", "x3", "x4").NoHoldout(), data).Headlines()[0]
	if posterior.Of != bound.GibbsGain || posterior.Baseline != "the incumbent" || math.Abs(posterior.Estimate-want) > 0.08 {
		t.Errorf("with no holdout: %s", posterior)
	}
}

func TestAnIncumbentThatKnowsTheOutcomeIsDoubted(t *testing.T) {
	data := must(withChances(1000, 18).Derive("worst", "1 - y"))
	fit := fitTo(t, oracle(threeToOne.Against("worst")), data)
	later := must(pbnb.Certify(fit).On(t.Context(), must(withChances(1000, 19).Derive("worst", "1 - y"))))
	for _, gain := range []bound.Certificate{fit.Headlines()[0], later.Headlines()[0]} {
		wantWords(t, "the caveats", gain.Caveats, `The incumbent reads column "worst"`)
	}
	if gain := fitTo(t, oracle(threeToOne.Against("worst").Known("worst")), data).Headlines()[0]; !gain.Rigorous() {
		t.Error(gain)
	}
}
