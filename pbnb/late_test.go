package pbnb_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/table"
)

// threeWays returns the headlines of a fit to the first 120 periods, of its saved rule on the rest, and of a backtest.
func threeWays(t *testing.T, model pbnb.MLBuilder, data *table.Table) map[string]bound.Certificate {
	t.Helper()
	early, late, _ := data.Split("t < 120")
	fit := fitTo(t, model.Holdout(pbnb.Last(0.3)), early)
	return map[string]bound.Certificate{
		"fit":      fit.Headlines()[0],
		"Certify":  must(pbnb.Certify(savedAndLoaded(t, fit)).On(t.Context(), late)).Headlines()[0],
		"backtest": must(pbnb.Backtest(model, data).Every(100).Run(t.Context())).Headlines()[0],
	}
}

// wantCaveat checks that each certificate has a caveat with some words, or for none that it is rigorous.
func wantCaveat(t *testing.T, name, words string, certificates map[string]bound.Certificate) {
	t.Helper()
	for way, c := range certificates {
		if words == "" && !c.Rigorous() || words != "" && !says(c.Caveats, words) {
			t.Errorf("%s, %s: got the caveats %q, want %q", name, way, c.Caveats, words)
		}
	}
}

func TestALagOfTheOutcomeNeedsAHorizon(t *testing.T) {
	data := overHorizon(placebo(160, 1, rand.New(rand.NewPCG(12, 29))), 0)
	data = must(must(must(data.Lag("last", "y", 1)).Derive("z", "y > 0")).Derive("twice", "2 * last"))
	own := pbnb.ML(winOrLose).Predictors("twice")
	wantCaveat(t, "unstated", `reads "y" of 1 period before`, threeWays(t, own, data))
	wantCaveat(t, "known", `reads "y" of 1 period before`, threeWays(t, pbnb.ML(winOrLose.Known("twice")).Predictors("twice"), data))
	wantCaveat(t, "stated", "", threeWays(t, own, overHorizon(data, 1)))

	derived := winOrLose.Outcome("z", "1", "0")
	wantCaveat(t, "a source", `a source of "z"`, threeWays(t, pbnb.ML(derived).Predictors("last"), data))
	wantCaveat(t, "a known source", "", threeWays(t, pbnb.ML(derived.Known("last")).Predictors("last"), data))

	fit := fitTo(t, own, must(data.Filter("t < 120")))
	later := must(pbnb.Certify(fit).On(t.Context(), overHorizon(must(data.Filter("t >= 120")), 1)))
	if !later.Headlines()[0].Rigorous() {
		t.Errorf("a horizon that is stated after the fit leaves %q", later.Headlines()[0].Caveats)
	}
}

func TestOverlapIsFoundBehindALagFromElsewhere(t *testing.T) {
	data := must(overHorizon(placebo(400, 6, rand.New(rand.NewPCG(13, 29))), 0).Derive("last", "lag(y) ?? 0"))
	data = must(data.With(table.Numbers("last", must(data.Eval("last")))))
	c := must(pbnb.Certify(pbnb.DecisionsIn("last")).Utility(winOrLose).Unseen().On(t.Context(), data))
	wantCaveat(t, "overlap", "outcomes of neighbouring periods", map[string]bound.Certificate{"Certify": c.Headlines()[0]})
}

func TestAHorizonFromALeadIsCheckedAndConverted(t *testing.T) {
	certified := func(data *table.Table) *pbnb.Certification {
		data = must(data.Derive("acts", "x > 0"))
		return must(pbnb.Certify(pbnb.DecisionsIn("acts")).Utility(winOrLose).Unseen().On(t.Context(), data))
	}
	raw := overHorizon(placebo(600, 12, rand.New(rand.NewPCG(14, 29))), 0)
	for _, lead := range []int{1, 3} { // The column that is led looks further ahead itself.
		led := must(raw.Lead("y", "y", lead))
		if c := certified(led); c.Sampling().Horizon != lead || !says(c.Headlines()[0].Caveats, "are alike") {
			t.Errorf("a lead of %d gives %s, and %q", lead, c.Sampling(), c.Headlines()[0].Caveats)
		}
	}

	led := must(raw.Derive("y", "lead(x, 6) > x"))
	for _, stated := range []int{0, 1} {
		c := certified(overHorizon(must(led.Filter("mod(t, 6) == 0")), stated))
		if c.Sampling().Horizon != 1 || !c.Headlines()[0].Rigorous() {
			t.Errorf("every sixth period, stating %d, gives %s, and %q", stated, c.Sampling(), c.Headlines()[0].Caveats)
		}
	}
	renumbered := must(led.Derive("t", "10 * t"))
	if c := certified(renumbered); !says(c.Headlines()[0].Caveats, "cannot be counted") {
		t.Errorf("other numbers for the time give %s, and %q", c.Sampling(), c.Headlines()[0].Caveats)
	}
	if c := certified(overHorizon(renumbered, 6)); !c.Headlines()[0].Rigorous() {
		t.Errorf("a stated horizon leaves %q", c.Headlines()[0].Caveats)
	}
}

func TestASummaryThatIsJoinedBackIsDoubted(t *testing.T) {
	data := must(overHorizon(placebo(160, 1, rand.New(rand.NewPCG(15, 29))), 1).Derive("quarter", "floor(t / 3)"))
	data = must(must(data.Join(must(data.Summarise([]string{"quarter"}, "usual = mean(x)")), "quarter")).Derive("gap", "usual - x"))
	wantCaveat(t, "unstated", "over several times", threeWays(t, pbnb.ML(winOrLose).Predictors("gap"), data))
	wantCaveat(t, "known", "", threeWays(t, pbnb.ML(winOrLose.Known("gap")).Predictors("gap"), data))
}

func TestRowsWithoutHistoryGetNoNumbers(t *testing.T) {
	_, rule := savedForecast(t)
	raw := levelsFile(t, 220, 230)
	for i, f := range must(rule.Forecast(raw)) {
		if math.IsNaN(f.Probability) != (i < 2) || math.IsNaN(f.ExpectedGain) != (i < 2) {
			t.Errorf("row %d has %+v", i+1, f)
		}
	}
	if doubts := must(rule.Doubts(raw)); says(doubts, "is missing") || must(rule.Unfamiliar(raw)) != nil {
		t.Errorf("undecided rows count as filled in: %q", doubts)
	}
	levels := must(raw.Eval("level"))
	levels[5] = math.NaN()
	holed := must(table.New(must(raw.Column("month")), table.Numbers("level", levels)))
	if doubts := must(rule.Doubts(holed)); !says(doubts, `"before" is missing in 1 of 10 rows`) {
		t.Errorf("one missing level gives %q", doubts)
	}
}

func TestCertifyBlamesTheTablesOwnRow(t *testing.T) {
	_, rule := savedForecast(t)
	raw := levelsFile(t, 210, 250) // The first two rows lack their history, and the last three their outcomes.
	_, err := pbnb.Certify(rule).Unseen().On(t.Context(), must(raw.Sampled(table.Sampling{Independent: true})))
	if err == nil || !strings.Contains(err.Error(), "row 38 has no") || !strings.Contains(err.Error(), "3 rows") {
		t.Errorf("got %v, want row 38, as the first of 3", err)
	}

	data := withLags(raw)
	growth := must(data.Eval("growth"))
	growth[20] = 1e200
	_, err = pbnb.Certify(rule).On(t.Context(), must(must(data.With(table.Numbers("growth", growth))).AsFinished("growth")))
	if err == nil || !strings.Contains(err.Error(), "row 21 of") {
		t.Errorf("got %v, want row 21", err)
	}
}

func TestAHoldoutScoresWhatDecideDoes(t *testing.T) {
	raw := must(levelsFile(t, 0, 200).Filter(`not (month in ["2004-03", "2005-01", "2005-09"])`))
	data := withOutcomes(withLags(raw))
	fit := fitTo(t, pbnb.ML(rises).Holdout(pbnb.Last(0.3)), data)
	up, wrong, undecided := must(data.Eval("up")), 0.0, 0
	for i, d := range must(fit.Decide(data)) {
		switch {
		case fit.Roles[i] != pbnb.Holdout:
		case d.Action == pbnb.Undecided:
			undecided++
		case (d.Sign == 1) != (up[i] == 1):
			wrong++
		}
	}
	want := wrong / float64(fit.HeldOut.Rows)
	if undecided != 6 || fit.HeldOut.Undecided != 6 || math.Abs(fit.HeldOut.Vote.Regret-want) > 1e-12 {
		t.Errorf("Decide leaves %d undecided, with a regret of %g, and the holdout has %+v", undecided, want, fit.HeldOut)
	}
	if !slices.ContainsFunc(fit.Headlines(), func(c bound.Certificate) bool { return strings.Contains(c.Scope, "its lags read") }) {
		t.Errorf("the certificate does not say so: %s", fit.Headlines()[0])
	}
}

func TestRowsWithoutHistoryGetNoEffects(t *testing.T) {
	data := strongArms.draw(1)
	times := make([]float64, data.Len())
	for i := range times {
		times[i] = float64(i)
	}
	data = overHorizon(must(data.With(table.Numbers("t", times))), 1)
	data = must(must(data.Lag("last", "reward", 1)).Filter("t < 400"))
	fit := fitTo(t, pbnb.Gibbs(strongArms.utility()).Predictors("last"), data)
	for _, e := range must(fit.ExpectedEffects(data)) {
		if !math.IsNaN(e.Effects[0]) || !math.IsNaN(e.Gains[0]) || math.IsNaN(e.Effects[1]+e.Gains[1]) {
			t.Errorf("%s: the first rows have the effects %v and the gains %v", e.Action, e.Effects[:2], e.Gains[:2])
		}
	}
}
