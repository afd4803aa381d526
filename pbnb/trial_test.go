package pbnb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// strongArms is threeArms with effects that few rows can show.
var strongArms = simulatedTrial{
	rows: 3000, control: func([]float64) float64 { return 0.5 }, cost: 0.05,
	adds: []func([]float64) float64{
		func(x []float64) float64 { return 0.05 + 0.4*x[0] },
		func(x []float64) float64 { return 0.05 + 0.4*x[1] },
	},
}

func TestAnEffectIsTheSameForAllUntilTheRowsShowOtherwise(t *testing.T) {
	same := rareSales.of(4000)
	same.adds = []func([]float64) float64{func([]float64) float64 { return 0.03 }}
	for seed := range uint64(3) {
		data := same.draw(seed)
		fit := fitTo(t, pbnb.Gibbs(same.utility()).Seed(seed), data)
		var spent [2][]float64
		for i, role := range fit.Roles {
			if arm := int(columnOf(data, "arm").Float(i)); role != pbnb.Holdout {
				spent[arm] = append(spent[arm], columnOf(data, "reward").Float(i))
			}
		}
		effects := must(fit.ExpectedEffects(data))[0].Effects
		wantNear(t, "the effect", effects[0], stat.Mean(spent[1], nil)-stat.Mean(spent[0], nil), 0.1)
		if slices.Min(effects) != slices.Max(effects) || fit.HeldOut.Vote.ActionRate != 1 {
			t.Errorf("seed %d: the effects run from %g to %g:\n%s", seed, slices.Min(effects), slices.Max(effects), fit)
		}
	}
}

func TestTreatingEveryoneIsCertifiedOverTreatingNobody(t *testing.T) {
	for adds, certified := range map[float64]bool{0.4: true, -0.1: false} {
		same := linearEffect.of(1000)
		same.adds = []func([]float64) float64{func([]float64) float64 { return adds }}
		fit := fitTo(t, pbnb.Gibbs(same.utility()), same.draw(1))
		for _, verdict := range []string{fit.Verdict(), must(pbnb.Certify(fit).On(t.Context(), same.draw(2))).Verdict()} {
			if !strings.Contains(verdict, "does not show") || strings.Contains(verdict, `is certified to beat "always withhold"`) != certified {
				t.Errorf("with an effect of %g: %s", adds, verdict)
			}
		}
	}
}

func TestTreesFindAnEffectThatNoColumnShowsAlone(t *testing.T) {
	product := productEffect.of(3000)
	product.control = strongArms.control
	product.adds = []func([]float64) float64{func(x []float64) float64 { return 0.05 + 0.45*math.Copysign(1, x[0]*x[1]) }}
	fit := fitTo(t, pbnb.Gibbs(product.utility()).NoHoldout().Predictors("x1", "x2", "x3"), product.draw(1))
	gain, best := product.earns(fit.Rule, product.draw(2))
	if c := fit.Headlines()[0]; gain < 0.8*best || c.Of != bound.GibbsGain || !c.Rigorous() || !(*c.Lower > 0 && *c.Lower < best) {
		t.Errorf("it gains %g of %g: %s", gain, best, c)
	}
}

func TestSeveralArmsEachGoWhereTheyGainMost(t *testing.T) {
	data, fresh := strongArms.draw(1), strongArms.draw(2)
	fit := fitTo(t, pbnb.Gibbs(strongArms.utility()), data)
	path := filepath.Join(t.TempDir(), "rule")
	if err := fit.Save(path); err != nil {
		t.Fatal(err)
	}
	rule, cases := must(pbnb.Load(path)), must(fresh.Drop("arm", "reward"))
	gain, best := strongArms.earns(rule, cases)
	if gain < 0.93*best || !slices.Equal(must(rule.Decide(cases)), must(fit.Decide(cases))) {
		t.Errorf("the saved rule gains %g of %g", gain, best)
	}
	for _, c := range []bound.Certificate{fit.Headlines()[0], must(pbnb.Certify(rule).Unseen().On(t.Context(), fresh)).Headlines()[0]} {
		if !c.Rigorous() || c.Baseline != "the best constant rule" || !(*c.Lower > 0 && *c.Lower < gain) {
			t.Errorf("the true gain is %g: %s", gain, c)
		}
	}

	truth, effects := strongArms.gains(cases), must(rule.ExpectedEffects(cases))
	forecasts, reasons := must(rule.Forecast(cases)), must(rule.Reasons(must(cases.Rows([]int{0, 1, 2, 3, 4, 5, 6, 7}))))
	squares := 0.0
	for i, d := range must(rule.Decide(cases)) {
		gains := []float64{effects[0].Gains[i], 0, effects[1].Gains[i]}
		action := slices.Index(gains, slices.Max(gains))
		if d.Action != []string{"1", "withhold", "2"}[action] || d.Sign != []int{1, -1, 0}[action] ||
			forecasts[i].ExpectedGain != max(gains[0], gains[2]) {
			t.Fatalf("row %d has the gains %v, and gets %+v with %+v", i+1, gains, d, forecasts[i])
		}
		wantNear(t, "the cost", effects[1].Effects[i]-gains[2], 0.05, 1e-12)
		squares += math.Pow(gains[0]-truth[0][i], 2) + math.Pow(gains[2]-truth[2][i], 2)
		if i < len(reasons) {
			wantNear(t, "the score that is explained", reasons[i].Score, forecasts[i].ExpectedGain, 1e-9)
		}
	}
	wantNear(t, "the effects' error", math.Sqrt(squares/float64(2*cases.Len())), 0, 0.09) // They have a deviation of 0.23.
	for _, average := range fit.AverageEffects {
		wantNear(t, "the average effect", average.Effect.Mean, 0.05, 3*average.Effect.SE)
		wantNear(t, "its standard error", average.Effect.SE, math.Sqrt(2*0.25/1000), 0.002)
	}
	for _, e := range must(rule.Explain(fresh)).Effects[:4] {
		slope := (e.Points[len(e.Points)-1].Score - e.Points[0].Score) / 2
		wantNear(t, e.Column+" for "+e.Treatment, slope, 0.4*float64(oneIf(e.Column == "x"+e.Treatment)), 0.15)
	}
}

func TestABudgetCoversEveryTreatmentUnlessItNamesOne(t *testing.T) {
	data, cases := strongArms.of(6000).draw(3), strongArms.draw(4)
	shares := func(u pbnb.UtilityBuilder) (first, second float64, fit *pbnb.Fit) {
		fit = fitTo(t, pbnb.Gibbs(u).Predictors("x1", "x2"), data)
		if again := fit.Utility(); again.String() != u.String() || !strings.Contains(fit.Verdict(), "is certified") {
			t.Errorf("the rule's utility is\n%s\nand its verdict: %s", again, fit.Verdict())
		}
		chances := must(fit.Chances(cases))
		return stat.Mean(chances[0], nil), stat.Mean(chances[2], nil), fit
	}
	first, second, fit := shares(strongArms.utility().Budget(0.3))
	if gain, _ := strongArms.earns(fit.Rule, cases); first+second > 0.3 || min(first, second) < 0.06 || gain < 0.07 {
		t.Errorf("under one budget the arms get %g and %g, and gain %g", first, second, gain)
	}
	if c := fit.Headlines()[1]; c.Subject != "the share of cases that get any treatment" || math.Abs(c.Estimate-first-second) > 0.03 {
		t.Errorf("the arms get %g: %s", first+second, c)
	}
	wantNear(t, "the action rate", fit.HeldOut.Vote.ActionRate, first+second, 0.03)
	for _, g := range must(fit.Subgroups(data, "x3")).Groups {
		wantNear(t, "a subgroup's rate", g.ActionRate.Share, first+second, 0.06)
	}
	if first, second, _ = shares(strongArms.utility().BudgetOn("1", 0.1)); first > 0.1 || first < 0.04 || second < 0.4 {
		t.Errorf("under a budget on the first, the arms get %g and %g", first, second)
	}
	if first, second, fit = shares(strongArms.utility().BudgetOn("2", 0.1)); second > 0.1 || second < 0.04 || first < 0.4 {
		t.Errorf("under a budget on the second, the arms get %g and %g", first, second)
	}
	few := must(cases.Filter("x2 > 0.6 and x2 < 0.62 and x1 < -0.5"))
	if got := must(fit.Reasons(few))[0].String(); !strings.HasPrefix(got, "withhold: the budget on 2 goes to cases that gain more") {
		t.Error(got)
	}
	if x := must(fit.Explain(cases)); len(x.Effects) != 4 {
		t.Errorf("there are %d curves for two columns and two treatments", len(x.Effects))
	}
}

func TestAnIncumbentMayNameTheArms(t *testing.T) {
	data := must(strongArms.draw(5).Derive("usual", "x2 > 0 ? 2 : 0"))
	fit := fitTo(t, pbnb.Gibbs(strongArms.utility().Against("usual")), data)
	gain, _ := strongArms.earns(fit.Rule, data)
	over := gain - 0.1 // The incumbent gains E max(0.4·x2, 0).
	if c := fit.Headlines()[0]; c.Baseline != "the incumbent" || !c.Rigorous() || math.Abs(c.Estimate-over) > 0.06 {
		t.Errorf("the true gain is %g: %s", over, c)
	}
	for _, d := range fit.HeldOut.Disagreements {
		if d.Incumbent == "1" {
			t.Errorf("the incumbent never gives the first treatment: %+v", d)
		}
	}
	// These are the signs of a rule that gives one treatment or the other.
	signs := must(strongArms.draw(6).Derive("sign", "x1 > x2 ? 1 : 0"))
	if _, err := pbnb.Certify(fit).Against(pbnb.DecisionsIn("sign")).On(t.Context(), signs); err == nil || !strings.Contains(err.Error(), "a further one") {
		t.Errorf("got the error %v", err)
	}
}

func TestAWideTrialIsScreenedForEveryTreatment(t *testing.T) {
	second := strongArms.of(1200)
	second.adds = []func([]float64) float64{func([]float64) float64 { return 0 }, func(x []float64) float64 { return 0.5 * x[1] }}
	data, rng := second.draw(1), rand.New(rand.NewPCG(1, 35))
	for j := range 4 { // They have 160 levels in all.
		levels := make([]string, data.Len())
		for i := range levels {
			levels[i] = fmt.Sprint("l", rng.IntN(40))
		}
		data = must(data.With(table.Categories(fmt.Sprint("c", j), levels)))
	}
	fit := fitTo(t, pbnb.Gibbs(second.utility()).Holdout(pbnb.Random(0.1)), data)
	screened := func(s learn.Setting) bool { return s.Name == "screened out" && strings.Contains(s.Value, "x2") }
	if !slices.ContainsFunc(fit.Provenance().Settings, screened) {
		t.Errorf("x2 got no term: %v", fit.Provenance().Settings)
	}
}

func TestAKnownCostIsTakenOffAndNotLearnt(t *testing.T) {
	same := linearEffect.of(1500)
	same.adds = []func([]float64) float64{func([]float64) float64 { return 0.2 }}
	data, u := same.draw(1), same.utility().Cost("0.2 + 0.01 * X4").MaxRegret(3)
	cases := must(table.Parse(strings.NewReader("x1,x2,x3,x4,x5,x6,x7,x8\n0,0,0,-1,0,0,0,0\n0,0,0,1,0,0,0,0\n0,0,0,,0,0,0,0\n")))
	cost := func(learner pbnb.GibbsBuilder, i int) float64 {
		e := must(fitTo(t, learner, data).ExpectedEffects(cases))[0]
		wantNear(t, "the effect", e.Effects[i], e.Effects[0], 1e-12)
		return e.Effects[i] - e.Gains[i]
	}
	wantNear(t, "a dear case's cost", cost(pbnb.Gibbs(u), 1), 0.21, 1e-12)
	wantNear(t, "a missing cost", cost(pbnb.Gibbs(u), 2), 0.2, 1e-3)
	wantNear(t, "a cost that may not be read", cost(pbnb.Gibbs(u).Exclude("x4"), 1), 0.2, 1e-3)
}

func TestRowsThatShareADrawAreNotEvidenceTwice(t *testing.T) {
	varied := 0
	for seed := range uint64(6) {
		// Schools are drawn, and have a shock. The treatment does nothing.
		rng := rand.New(rand.NewPCG(seed, 30))
		var rows [][]float64
		for school := range 60 {
			arm, size, wealth, shock := float64(rng.IntN(2)), rng.Float64(), rng.Float64(), rng.Float64()
			for range 20 {
				rows = append(rows, []float64{float64(school), size, wealth, rng.Float64(), arm, shock*0.8 + rng.Float64()*0.2})
			}
		}
		data := numberTable([]string{"school", "size", "wealth", "age", "offer", "bought"}, rows)
		fit := fitTo(t, pbnb.Gibbs(offering), must(data.Sampled(table.Sampling{Clusters: "school", MaxCluster: 20})))
		effects := must(fit.ExpectedEffects(data))[0].Effects
		if varied += oneIf(slices.Min(effects) != slices.Max(effects)); !fit.Headlines()[0].Rigorous() {
			t.Error(fit.Headlines()[0])
		}
	}
	if varied > 1 {
		t.Errorf("the effect varies in %d of 6 trials", varied)
	}
}

func TestATrialsCurveGivesEachRowItsBestTreatment(t *testing.T) {
	fit, fresh := fitTo(t, pbnb.Gibbs(strongArms.utility()), strongArms.draw(6)), strongArms.of(8000).draw(7)
	k := must(fit.Ranking(fresh))
	for _, step := range []int{5, 15, 20} {
		// The best gain, 0.4·max(x1, x2), has the quantile 0.4·(2√u − 1). This is its integral over the top share.
		share := float64(step) / 20
		want := 0.4 * (4*(1-math.Pow(1-share, 1.5))/3 - share)
		wantNear(t, "the gain", k.Gains[step].Mean, want, 3*k.Gains[step].SE+0.01)
		wantNear(t, "the curve", k.Curve[10*step].Payoff-k.Curve[0].Payoff, k.Gains[step].Mean, 1e-9)
	}
	if k.Bins != nil || len(k.Always) != 3 || k.Gains[20].SE > 0.02 {
		t.Errorf("%d bins, %d constant rules, and at the end %+v", len(k.Bins), len(k.Always), k.Gains[20])
	}
}

func TestATrialSaysWhatIsWrongWithItsArms(t *testing.T) {
	data, u := strongArms.of(300).draw(8), strongArms.utility()
	for want, learner := range map[string]pbnb.Learner{
		"leaves the control no chance":        pbnb.Gibbs(u.Treatment("arm", "2", "2/3")),
		"every row of column":                 pbnb.Gibbs(u.Treatment("arm", "0", 0.1)),
		`holds the treatment "3"`:             pbnb.Gibbs(u.Treatment("arm", "3", 0.1)),
		"all must be in one":                  pbnb.Gibbs(u.Treatment("x1", "3", 0.1)),
		"there are 3 amounts":                 pbnb.Gibbs(u.Cost(1, 2, 3)),
		"with another Treatment":              pbnb.Gibbs(u.Also("call", 1, 1)),
		"which this learner has not":          pbnb.ML(u),
		"leave out its Prior":                 pbnb.Gibbs(u).Prior(pbnb.Prior()),
		`want a name other than "1"`:          pbnb.Gibbs(u.Treatment("arm", "Withhold", 0.1)),
		"which is no arm of the trial":        pbnb.Gibbs(offering.Reward("reward", 0, 1).Treatment("offer", "1", 0.5)).Predictors("x1"),
		"each case must get an action: leave": pbnb.Gibbs(u.Budget(0.5).BudgetOn("withhold", 0.6)),
	} {
		_, err := learner.Fit(t.Context(), must(data.Derive("offer", "x2")))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}

	one := pbnb.Utility().Treatment("arm", "1", "1/3").Reward("reward", 0, 1)
	fit := fitTo(t, pbnb.Gibbs(one), data)
	if !strings.Contains(strings.Join(fit.Warnings, " "), "stands for that mixture") || !strings.Contains(fit.Utility().String(), "any of") {
		t.Errorf("two values are the control, with the warnings %q", fit.Warnings)
	}
	stray := must(must(strongArms.of(300).draw(9).Rename("arm", "drawn")).Derive("arm", "drawn + (x1 > 0.9) * 7"))
	if _, err := pbnb.Certify(fit).On(t.Context(), stray); err == nil || !strings.Contains(err.Error(), "no arm of the trial") {
		t.Errorf("a new value of the arm gives the error %v", err)
	}
}
