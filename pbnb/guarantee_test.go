package pbnb_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

func censusRows(n int, seed uint64) *table.Table {
	return ordinaryStakes.draw(n, rand.New(rand.NewPCG(seed, 77)))
}

func censusModel(utility pbnb.UtilityBuilder) pbnb.GibbsBuilder {
	return pbnb.Gibbs(utility).Predictors("a", "b").Particles(32).Ladder(pbnb.Ladder().Linear(16, 100)).Preparation(0.3).NoHoldout()
}

func censusFit(model pbnb.Learner, options ...job.Options) *pbnb.Fit {
	return surely(model.Fit(context.Background(), censusRows(600, 1), options...))
}

func agree(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*math.Abs(want)) {
		t.Errorf("%s = %.12g, want %.12g", what, got, want)
	}
}

func evidenceOf(fit *pbnb.Fit) bound.Evidence {
	return bound.Evidence{Risk: fit.Posterior.Regret, KL: fit.Posterior.KL, N: fit.Posterior.Rows, MaxLoss: fit.Data.MaxRegret}
}

func TestBoundAtAnotherConfidenceIsTheRefit(t *testing.T) {
	model := censusModel(ordinaryStakes.utility()).Holdout(pbnb.Random(0.3))
	cache := job.Options{CacheDir: t.TempDir()}
	fresh, recalled, surer := censusFit(model, cache), censusFit(model, cache), censusFit(model.Confidence(0.99))
	headlines := map[string]bound.Certificate{}
	for _, c := range surer.Certificates() {
		if _, ok := headlines[c.Of]; !ok {
			headlines[c.Of] = c
		}
	}
	if len(headlines) != 5 {
		t.Fatalf("the fit certifies %d quantities, want 5", len(headlines))
	}
	for of, want := range headlines {
		for _, q := range []pbnb.BoundBuilder{fresh.Bound(of).Confidence(0.99), recalled.Bound(of).Confidence(0.99), surer.Bound(of)} {
			if got := surely(q.Certificate()); !reflect.DeepEqual(got, want) {
				t.Errorf("got %s\nwant %s", got, want)
			}
		}
	}
}

func TestTheorem7IsRigorousOnlyForLambdaInPayoffUnits(t *testing.T) {
	model := censusModel(ordinaryStakes.utility())
	fixed := censusFit(model.LambdaInPayoffUnits(20))
	c := surely(fixed.Bound(bound.GibbsRegret).By("Theorem 7(c)").Certificate())
	agree(t, "Theorem 7(c)", *c.Upper, surely(bound.Theorem7c(evidenceOf(fixed), 20, 0.05)))
	if !c.Rigorous() {
		t.Errorf("with λ fixed beforehand: %s", c)
	}
	for _, fit := range []*pbnb.Fit{censusFit(model), censusFit(model.Lambda(20)), censusFit(model.TightestLambda())} {
		for _, of := range []string{bound.GibbsRegret, bound.GibbsPayoff, bound.VoteRegret} {
			for _, c := range surely(fit.Bound(of).Each()) {
				tempered := strings.Contains(c.Method, "Theorem 7") || strings.Contains(c.Method, "Theorem 8")
				if tempered != strings.Contains(c.String(), "LambdaInPayoffUnits") || tempered == c.Rigorous() {
					t.Errorf("%s", c)
				}
			}
		}
		if c := surely(fit.Bound(bound.GibbsRegret).By("Theorem 11(a)", "Theorem 7(a)").Certificate()); c.Rigorous() {
			t.Errorf("an illegal method among several gave: %s", c)
		}
	}
}

func TestEveryBoundCarriesTheFitsCaveats(t *testing.T) {
	declared := censusModel(ordinaryStakes.utility())
	for remedy, model := range map[string]pbnb.GibbsBuilder{
		"MaxRegret":   censusModel(pbnb.Utility().Outcome("y", "1", "0").Payoffs("gain", "-loss", 0, 0)).Blind(),
		"Preparation": declared.Preparation(0),
		"Random":      declared.Holdout(pbnb.Last(0.2)),
	} {
		fit := censusFit(model)
		all := surely(fit.Bound(bound.GibbsRegret).AlongLadder())
		for _, of := range []string{bound.GibbsRegret, bound.GibbsPayoff, bound.VoteRegret} {
			all = append(all, surely(fit.Bound(of).Each())...)
		}
		for _, c := range all {
			if strings.Count(c.String(), remedy) != 1 {
				t.Errorf("want one mention of %s in: %s", remedy, c)
			}
		}
	}
}

func TestChoosingDividesDelta(t *testing.T) {
	fit := censusFit(censusModel(ordinaryStakes.utility()))
	e, q := evidenceOf(fit), fit.Bound(bound.GibbsRegret).Confidence(0.94)
	best := surely(q.By("McAllester", "theorem 11(a)", "refined Pinsker").Certificate())
	want := surely(bound.Theorem11aInterval(e, 0.02))
	agree(t, "the best upper limit", *best.Upper, want.Upper)
	agree(t, "the best lower limit", *best.Lower, want.Lower)

	band := surely(q.AlongLadder())
	for i, rung := range fit.Posterior.Rungs {
		e.Risk, e.KL = rung.Regret, rung.KL
		agree(t, "a rung's limit", *band[i].Upper, surely(bound.Theorem11a(e, 0.06/float64(len(fit.Posterior.Rungs)))))
	}
}

func TestPartsAddUpToTheMargin(t *testing.T) {
	fit := censusFit(censusModel(ordinaryStakes.utility()))
	c, amount, nats := fit.Certificates()[0], 0.0, 0.0
	for _, part := range surely(fit.Bound(bound.GibbsRegret).Parts()) {
		amount, nats = amount+part.Amount, nats+part.Nats
	}
	agree(t, "the margin", amount, *c.Upper-c.Estimate)
	agree(t, "the radius", nats/float64(c.Rows), surely(bound.KLBernoulli(c.Estimate/3, *c.Upper/3)))
}

// With one cost for every mistake, a regret is 0 or B, so the moments follow
// from the mean.
func TestVarianceBoundsOfAFitUseItsMoments(t *testing.T) {
	fit := censusFit(censusModel(pbnb.Utility().Outcome("y", "1", "0").Payoffs(0, -4, -4, 0)))
	e := evidenceOf(fit)
	n := float64(e.N)
	m := bound.Moments{Mean: e.Risk, MeanSquare: 4 * e.Risk, Variance: e.Risk * (4 - e.Risk) * n / (n - 1), KL: e.KL, N: e.N, High: 4}
	for method, want := range map[string]float64{
		"unexpected Bernstein": surely(bound.UnexpectedBernstein(m, 0.05)).Upper,
		"empirical Bennett":    surely(bound.EmpiricalBennett(m, 0.05)).Upper,
		"split-kl":             surely(bound.PACBayesKL(e, 0.05/4)),
	} {
		agree(t, method, *surely(fit.Bound(bound.GibbsRegret).By(method).Certificate()).Upper, want)
	}
}

func TestCorollary12TakesItsRangeFromThePayoffs(t *testing.T) {
	outcome := pbnb.Utility().Outcome("y", "1", "0")
	check := func(fit *pbnb.Fit, q pbnb.BoundBuilder, maxPayoff float64) {
		t.Helper()
		c := surely(q.By(bound.MethodTheorem11a).Certificate())
		agree(t, c.Method, *c.Lower, surely(bound.Corollary12Lower(evidenceOf(fit), bound.Theorem11a, c.Estimate, maxPayoff, 0.05)))
		if !c.Rigorous() || !(math.Abs(c.Estimate-fit.Fitted.Gibbs.Payoff) <= 0.15) {
			t.Errorf("the fitted rows earn %g, and: %s", fit.Fitted.Gibbs.Payoff, c)
		}
	}
	// The right action pays 2 or 5 here, and from 0 to the largest regret next.
	fit := censusFit(censusModel(outcome.Payoffs(2, 1, 0, 5)))
	check(fit, fit.Bound(bound.GibbsPayoff), 1.5)
	fit = censusFit(censusModel(outcome.Payoffs("gain", "-loss", 0, 0).MaxRegret(7)))
	check(fit, fit.Bound(bound.GibbsPayoff), 3.5)

	fit = censusFit(censusModel(outcome.Payoffs("gain", "-loss", "-gain", 0).MaxRegret(3)))
	check(fit, fit.Bound(bound.GibbsPayoff).MaxPayoff(9), 9)
	if c := surely(fit.Bound(bound.GibbsPayoff).Certificate()); !strings.Contains(c.String(), "Declare it with MaxPayoff") {
		t.Errorf("with no range declared: %s", c)
	}
	if fit.Bound(bound.GibbsPayoff).MaxPayoff(0.5).Err() == nil {
		t.Error("a largest payoff that the rows exceed was accepted")
	}
}

// heldOutFits returns a fit, and a cautious one whose gain is over one baseline. A gain over two
// needs two limits to reach the target, so a study of the pilot's size has less than even odds.
func heldOutFits() (fit, overOne *pbnb.Fit) {
	utility, holdout := ordinaryStakes.utility(), pbnb.Random(0.3)
	return censusFit(censusModel(utility).Holdout(holdout)), censusFit(censusModel(utility.Cautious("decline")).Holdout(holdout))
}

func TestRowsNeededFindsWhereTheLimitCrosses(t *testing.T) {
	fit, overOne := heldOutFits()
	for of, q := range map[string]pbnb.BoundBuilder{
		"regret": fit.Bound(bound.GibbsRegret), "payoff": fit.Bound(bound.GibbsPayoff), "gain": overOne.Bound(bound.GibbsGain),
		"Corollary 12":      fit.Bound(bound.GibbsPayoff).By(bound.MethodTheorem11a),
		"the vote's regret": fit.Bound(bound.VoteRegret).By(bound.MethodKL),
	} {
		c := surely(q.Certificate())
		limit, beyond := *cmp.Or(c.Upper, c.Lower), 2*c.Estimate-*cmp.Or(c.Upper, c.Lower)
		if rows := surely(q.RowsNeeded(limit, pbnb.Power(0.5))).Rows; rows < c.Rows-1 || rows > c.Rows+1 {
			t.Errorf("%s: its own limit needs %d rows, and it has %d", of, rows, c.Rows)
		}
		if rows := surely(q.RowsNeeded((limit+c.Estimate)/2, pbnb.Power(0.5))).Rows; rows < 2*c.Rows || rows > 5*c.Rows {
			t.Errorf("%s: half the margin needs %d rows, want two to five times %d", of, rows, c.Rows)
		}
		if size := surely(q.RowsNeeded(limit)); size.Rows <= c.Rows+1 || size.Fewest >= size.Rows {
			t.Errorf("%s: with %d rows at even odds: %v", of, c.Rows, size)
		}
		if _, err := q.RowsNeeded(beyond); !errors.Is(err, bound.ErrOutOfReach) {
			t.Errorf("%s: a target beyond the estimate gave error %v", of, err)
		}
	}
}

// A simulation forecasts the betting bound, so at even odds it is only near the rows that gave a limit.
func TestRowsNeededSimulatesTheBettingBoundOnEitherSide(t *testing.T) {
	fit, overOne := heldOutFits()
	for of, fit := range map[string]*pbnb.Fit{bound.VoteRegret: fit, bound.VoteGain: overOne} {
		q := fit.Bound(of).By(bound.MethodBetting)
		c := surely(q.Certificate())
		limit := *cmp.Or(c.Upper, c.Lower)
		if rows := surely(q.RowsNeeded(limit, pbnb.Power(0.5))).Rows; math.Abs(float64(rows)/float64(c.Rows)-1) > 0.06 {
			t.Errorf("%s: its own limit needs %d rows, and it has %d", of, rows, c.Rows)
		}
		if _, err := q.RowsNeeded(2*c.Estimate - limit); !errors.Is(err, bound.ErrOutOfReach) {
			t.Errorf("%s: a target beyond the estimate gave error %v", of, err)
		}
	}
}

func TestRowsNeededExceedsThoseThatOnlyJustGaveALimit(t *testing.T) {
	for seed := range uint64(4) {
		q := censusFit(pbnb.ML(ordinaryStakes.utility()).Predictors("a").Holdout(pbnb.Random(0.3)).Seed(seed)).Bound(bound.VoteGain)
		c := surely(q.Certificate())
		if size := surely(q.RowsNeeded(*c.Lower)); size.Rows <= c.Rows {
			t.Errorf("for a limit that %d rows only just gave: %v", c.Rows, size)
		}
	}
}

func TestBoundExplainsWhatItCannotDo(t *testing.T) {
	fit := censusFit(censusModel(ordinaryStakes.utility()))
	constant := censusFit(pbnb.Constant(ordinaryStakes.utility()))
	regret := fit.Bound(bound.GibbsRegret)
	for want, q := range map[string]pbnb.BoundBuilder{
		"no rule":                      (*pbnb.Fit)(nil).Bound(bound.VoteGain),
		"there is no rule":             {},
		`did you mean "gibbs_regret"?`: fit.Bound("gibbs regret"),
		`did you mean "McAllester"?`:   regret.By("McAlester"),
		"does not apply":               regret.By("betting bound"),
		"Confidence(95)":               regret.Confidence(95),
		"MaxPayoff(NaN)":               regret.MaxPayoff(math.NaN()),
		"fit with a Holdout":           fit.Bound(bound.VoteGain),
		"applies to a Constant fit":    constant.Bound(bound.GibbsRegret),
	} {
		_, certificateErr := q.Certificate()
		_, eachErr := q.Each()
		_, ladderErr := q.AlongLadder()
		_, partsErr := q.Parts()
		_, rowsErr := q.RowsNeeded(1)
		for i, err := range []error{q.Err(), certificateErr, eachErr, ladderErr, partsErr, rowsErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("call %d: error %v, want one with %q", i, err, want)
			}
		}
	}
}

func TestTightestLambdaCertifiesLoansBelow215(t *testing.T) {
	fit := surely(pbnb.Gibbs(cappedLoans).TightestLambda().Fit(context.Background(), datasets.Loans()))
	if c := surely(fit.Bound(bound.GibbsRegret).Certificate()); !c.Rigorous() || !(*c.Upper <= 215) {
		t.Errorf("want a rigorous limit of at most 215: %s", c)
	}
}

func TestByAcceptsEveryNameThatIsPrinted(t *testing.T) {
	u, h := ordinaryStakes.utility(), pbnb.Random(0.3)
	for _, l := range []pbnb.Learner{censusModel(u).Holdout(h), pbnb.Forest(u).Trees(8), pbnb.OccamTree(u).Holdout(h), pbnb.Recursive(u)} {
		fit := censusFit(l)
		var all []bound.Certificate
		for _, c := range fit.Certificates() {
			all = append(all, surely(fit.Bound(c.Of).Each())...)
		}
		if fit.Posterior != nil {
			all = append(all, surely(fit.Bound(bound.VoteRegret).By(bound.MethodSplitKL, bound.MethodHoeffding).Certificate()))
			band := surely(fit.Bound(bound.GibbsRegret).By(bound.MethodMcAllester).AlongLadder())
			if again := surely(fit.Bound(bound.GibbsRegret).By(band[0].Method).AlongLadder()); !reflect.DeepEqual(again, band) {
				t.Errorf("By(%q) gave %v", band[0].Method, again[0])
			}
		}
		for _, c := range all {
			if again, err := fit.Bound(c.Of).By(c.Method).Certificate(); err != nil || !reflect.DeepEqual(again, c) {
				t.Errorf("By(%q) gave %v and %v, want %s", c.Method, again, err, c)
			}
		}
	}
	if c := censusFit(pbnb.OccamTree(u)).Certificates()[0]; c.Method != bound.MethodOccam {
		t.Errorf("the tree's method is %q", c.Method)
	}
}
