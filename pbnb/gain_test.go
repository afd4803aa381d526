package pbnb_test

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/datasets"
)

var careful = verdicts.Pays("grant", "good", 3).Pays("grant", "bad", "-amount * amount").Cautious("refuse")

func TestACautiousRuleMaximisesLogWealthWithinItsFloor(t *testing.T) {
	data := applicants(300, 40)
	fit := fitTo(t, pbnb.Custom("Truth", careful, trueChance).Holdout(half), data)
	var floor float64
	for _, s := range fit.Provenance().Settings {
		if s.Name == "most at risk on a row" {
			floor = must(strconv.ParseFloat(s.Value, 64))
		}
	}
	kappa, barred, wary := 0.75/floor, 0, 0
	for i, d := range must(fit.Decide(data)) {
		q, down := columnOf(data, "chance").Float(i), math.Pow(columnOf(data, "amount").Float(i), 2)
		want, pays := down <= floor && q*math.Log1p(kappa*3)+(1-q)*math.Log1p(-kappa*down) > 0, 3*q > (1-q)*down
		if (d.Sign > 0) != want {
			t.Errorf("row %d, with chance %g and %g to lose, gets %v under the floor %g", i, q, down, d, floor)
		}
		barred, wary = barred+oneIf(pays && down > floor), wary+oneIf(pays && !want && down <= floor)
	}
	if barred == 0 || wary == 0 {
		t.Errorf("the floor barred %d rows and the log %d, so this shows little", barred, wary)
	}
}

func TestCautiousLearnersNeedNoMaxRegret(t *testing.T) {
	data, fresh := applicants(600, 41), applicants(3000, 42)
	huge := must(fresh.Derive("amount", "1000"))
	for _, l := range []pbnb.Learner{
		quickGibbs(careful).Holdout(half), quickGibbs(careful).TightestLambda(), logitFor(careful).Holdout(half), pbnb.MU(careful).Predictors("score").Holdout(half),
		pbnb.PBNP(careful).Predictors("score").Lambda(100).Starts(1), pbnb.Recursive(careful).Predictors("score"),
		pbnb.OccamTree(careful).Predictors("score"), pbnb.Forest(careful).Predictors("score").Trees(10).Holdout(half),
	} {
		fit := fitTo(t, l, data)
		rule := saved(t, fit)
		for _, c := range slices.Concat(fit.Certificates(), certifyOn(pbnb.Certify(rule).Unseen(), fresh).Certificates()) {
			if c.Rigorous() != (c.Baseline != "") { // The payoffs themselves limit the loss against granting.
				t.Errorf("%T: only the gains have a floor: %s", l, c)
			}
		}
		if c := fit.Headlines()[0]; c.Baseline != "always refuse" || !slices.Equal(must(rule.Decide(fresh)), must(fit.Decide(fresh))) {
			t.Errorf("%T: the headline is %s, or the saved rule decides differently", l, c)
		}
		if slices.ContainsFunc(must(rule.Draw(huge, 1)), func(d pbnb.Decision) bool { return d.VoteShare > 0 }) {
			t.Errorf("%T: a voter grants a loan far beyond the floor", l)
		}
		// Under other payoffs the guard promises nothing.
		if c := certifyOn(pbnb.Certify(rule).Unseen().Utility(careful.Pays("grant", "bad", "-9 * amount * amount")), fresh).Headlines()[0]; c.Rigorous() {
			t.Errorf("%T: %s", l, c)
		}
	}
	for want, err := range map[string]error{`Cautious("wait")`: careful.Cautious("wait").Err(), "drop one of the two": logitFor(careful).Blind().Err()} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func TestTheGuardLetsATypicalStakeThrough(t *testing.T) {
	u := pbnb.Utility().Outcome("class", "good", "bad").Actions("grant", "refuse").Payoffs(0, -5, -1, 0).Cautious("refuse")
	fit := fitTo(t, pbnb.Gibbs(u).Particles(16).Holdout(half), datasets.GermanCredit())
	if rate := fit.HeldOut.Vote.ActionRate; !(rate >= 0.1) {
		t.Errorf("the rule grants %g of the loans", rate)
	}
}

func TestTheGuardSeesOnlyPreparationRows(t *testing.T) {
	data, l := applicants(400, 43), quickGibbs(careful).Holdout(pbnb.Random(0.25)).Preparation(0.75).Particles(16)
	fit := fitTo(t, l, data)
	for _, role := range []pbnb.Role{pbnb.Preparation, pbnb.Training, pbnb.Holdout} {
		altered := must(data.With(column("amount", 400, func(i int) float64 { return columnOf(data, "amount").Float(i) * float64(1+oneIf(fit.Roles[i] == role)) })))
		floor := func(f *pbnb.Fit) string { return regexp.MustCompile(`lose more than \S+`).FindString(f.String()) }
		if same := floor(fitTo(t, l, altered)) == floor(fit); same == (role == pbnb.Preparation) {
			t.Errorf("after the %s rows changed, the floor is the same: %t", role, same)
		}
	}
}

// The limits are worked out again from the decisions alone, with each bet's share of δ.
func TestPACBayesOnTheGainByHand(t *testing.T) {
	data := applicants(800, 44)
	fit := fitTo(t, quickGibbs(lending).NoHoldout(), data)
	decisions, n, sure := must(fit.Decide(data)), float64(fit.Posterior.Rows), 0.0
	limit := func(floor float64, baseline func(i int) float64) float64 {
		best := math.Inf(-1)
		for j := range 9 {
			bet, wealth := 0.9/floor/math.Pow(1.6, float64(j)), 0.0
			for i, d := range decisions {
				if fit.Roles[i] == pbnb.Training {
					wealth += d.VoteShare*math.Log(1+bet*(lendingPayoff(data, i, true)-baseline(i))) + (1-d.VoteShare)*math.Log(1-bet*baseline(i))
				}
			}
			best = max(best, math.Expm1((wealth-fit.Posterior.KL-math.Log(20*float64((j+1)*(j+2))))/n)/bet)
		}
		return best
	}
	// Refusing a good loan loses 3 at most, whatever MaxRegret says.
	overGranting, overRefusing := limit(3, func(i int) float64 { return lendingPayoff(data, i, true) }), limit(11, func(int) float64 { return 0 })
	agree(t, "the gain", *fit.Headlines()[0].Lower, min(overGranting, overRefusing))
	for i, role := range fit.Roles {
		if role == pbnb.Preparation {
			sure += lendingPayoff(data, i, true) / (800 - n)
		}
	}
	sure = max(sure, 0)
	agree(t, "the payoff", *must(fit.Bound(bound.GibbsPayoff).Certificate()).Lower, sure+limit(sure+11, func(int) float64 { return sure }))
}

func TestOnlyABlindRuleNeedsAMaxRegret(t *testing.T) {
	data, undeclared := applicants(300, 45), verdicts.Pays("grant", "good", 3).Pays("grant", "bad", "-amount")
	for blind, l := range map[bool]pbnb.MLBuilder{false: logitFor(undeclared), true: logitFor(undeclared).Blind()} {
		for _, c := range fitTo(t, l.Holdout(half), data).Certificates() {
			// A blind rule keeps to no ceilings, and would also refuse a bad loan whose amount is negative.
			if c.Rigorous() == blind {
				t.Errorf("blind %t: %s", blind, c)
			}
		}
	}
}

func TestTheSummarySaysItOnce(t *testing.T) {
	data := applicants(3000, 46)
	for want, l := range map[string]pbnb.Learner{
		"vote_gain":   quickGibbs(lending).TightestLambda().Holdout(half), // Its PAC-Bayesian gain is positive too.
		"gibbs_gain":  quickGibbs(lending).NoHoldout(),
		"vote_regret": pbnb.Forest(lending).Trees(5),
	} {
		fit := fitTo(t, l, data)
		var got []string
		for _, c := range fit.Headlines() {
			got = append(got, c.Of)
		}
		if strings.Join(got, " ") != want || strings.Count(fit.String(), "confidence") != len(got) {
			t.Errorf("the headlines are %v, want %s, in:\n%s", got, want, fit)
		}
	}
}
