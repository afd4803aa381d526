package pbnb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// toldChances is a learner that reads its probabilities from the column "chance".
func toldChances(u pbnb.UtilityBuilder) pbnb.CustomBuilder {
	return pbnb.Custom("told", u, learn.ProbabilityFunc(func(c learn.Case) float64 { return c.Float("chance") })).Predictors("chance")
}

func TestRankingOfASmallTableInAnyOrder(t *testing.T) {
	// Refusing pays 1, so granting gains 2 on a good loan and loses amount + 1 on a bad one.
	//
	//	expected gain  1.2  0.8  0.5  0.5  −0.25  −1.25
	//	gain            2    2    2   −4     2     −3
	data := must(table.New(
		table.Numbers("chance", []float64{0.8, 0.9, 0.75, 0.75, 0.75, 0.35}),
		table.Numbers("amount", []float64{1, 9, 3, 3, 6, 2}),
		table.Categories("status", []string{"good", "good", "good", "bad", "good", "bad"})))
	fit := fitTo(t, toldChances(lending.Pays("refuse", "good", 1).Pays("refuse", "bad", 1)), applicants(50, 1))
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		r := must(fit.Ranking(must(data.Rows(rng.Perm(6)))))
		if len(r.Curve) != 7 || len(r.Bins) != 2 || r.Scores.Rows != 6 || r.Warnings != nil {
			t.Fatalf("got %+v", r)
		}
		for k, total := range []float64{6, 8, 10, 9, 8, 10, 7} {
			wantNear(t, "rate", r.Curve[k].ActionRate, float64(k)/6, 1e-12)
			wantNear(t, fmt.Sprint("payoff of the top ", k), r.Curve[k].Payoff, total/6, 1e-12)
			wantNear(t, fmt.Sprint("regret of the top ", k), r.Curve[k].Regret, (14-total)/6, 1e-12)
		}
		wantNear(t, "the rule's rate", r.Scores.Vote.ActionRate, 4.0/6, 1e-12)
		wantNear(t, "the rule's payoff", r.Scores.Vote.Payoff, 8.0/6, 1e-12)
		wantNear(t, "always granting", r.Scores.Always[0].Payoff, 7.0/6, 1e-12)
		wantNear(t, "always refusing", r.Scores.Always[1].Payoff, 1, 1e-12)
		wantNear(t, "Brier", r.Brier, (0.04+0.01+2*0.0625+0.5625+0.1225)/6, 1e-12)
		wantNear(t, "constant Brier", r.ConstantBrier, 2.0/9, 1e-12)
		// The three rows at 0.75 stay together. Wilson's limits for 2 of 4 are
		// ½ ± z/(2√(4+z²)), and the lower for 2 of 2 is 2/(2+z²).
		low, high := r.Bins[0], r.Bins[1]
		got := []float64{low.Forecast, low.Observed.Share, low.Observed.Lower, low.Observed.Upper, high.Forecast, high.Observed.Share, high.Observed.Lower}
		for k, want := range []float64{0.65, 0.5, 0.15004, 0.84996, 0.85, 1, 0.34238} {
			wantNear(t, fmt.Sprint("number ", k, " of the bins"), got[k], want, 1e-5)
		}
	}
}

func TestRankingOfTrueChancesFollowsTheClosedForms(t *testing.T) {
	// With uniform chances and payoffs of 3 and −1, the top share s earns 3s − 2s²,
	// and the Brier score is 1/6.
	const n = 20001
	rng := rand.New(rand.NewPCG(3, 4))
	chance, status := make([]float64, n), slices.Repeat([]string{"bad"}, n)
	for i := range n {
		if chance[i] = rng.Float64(); rng.Float64() < chance[i] {
			status[i] = "good"
		}
	}
	data := must(table.New(table.Numbers("chance", chance), table.Categories("status", status)))
	r := must(fitTo(t, toldChances(verdicts.Payoffs(3, -1, 0, 0)), applicants(50, 1)).Ranking(data))
	if len(r.Curve) != 201 || len(r.Bins) != 10 || r.Curve[200].ActionRate != 1 {
		t.Fatalf("%d points and %d bins", len(r.Curve), len(r.Bins))
	}
	se := 0.5 / math.Sqrt(n) // At most, for a mean of values in a range of 1.
	for _, p := range r.Curve {
		wantNear(t, fmt.Sprint("payoff at ", p.ActionRate), p.Payoff, p.ActionRate*(3-2*p.ActionRate), 4*4*se)
	}
	for k, b := range r.Bins {
		wantNear(t, "rows in a bin", float64(b.Observed.Rows), n/10.0, 1)
		wantNear(t, "mean forecast", b.Forecast, (float64(k)+0.5)/10, 4*se)
		wantNear(t, "observed share", b.Observed.Share, b.Forecast, 4*math.Sqrt(b.Forecast*(1-b.Forecast)/(n/10)))
	}
	wantNear(t, "Brier", r.Brier, 1.0/6, 4*se)
	wantNear(t, "the rule's rate", r.Scores.Vote.ActionRate, 0.75, 4*se)
}

func TestEqualForecastsRankNoBetterThanChance(t *testing.T) {
	same := learn.ProbabilityFunc(func(learn.Case) float64 { return 0.4 })
	fit := fitTo(t, pbnb.Custom("same", verdicts.Payoffs(3, -1, 0, 0), same).Predictors("score"), applicants(50, 1))
	for _, n := range []int{1, 333} {
		r := must(fit.Ranking(applicants(n, 2)))
		if len(r.Bins) != 1 || r.Bins[0].Observed.Rows != n || len(r.Curve) != min(n, 200)+1 {
			t.Fatalf("%d rows: %d points, and the bins %+v", n, len(r.Curve), r.Bins)
		}
		for _, p := range r.Curve {
			wantNear(t, "payoff", p.Payoff, p.ActionRate*(4*r.Bins[0].Observed.Share-1), 1e-12)
		}
	}
}

func TestRankingUsesTheRowsThatTheRuleHasNotSeen(t *testing.T) {
	data := applicants(400, 5)
	fit := fitTo(t, pbnb.ML(lending).Predictors("score", "job").Holdout(pbnb.Random(0.3)), data)
	r := must(fit.Ranking(data))
	if !reflect.DeepEqual(r.Scores, *fit.HeldOut) || r.Warnings != nil {
		t.Errorf("the scores are %+v with warnings %q, and the holdout's are %+v", r.Scores, r.Warnings, *fit.HeldOut)
	}
	wantNear(t, "the curve's end", r.Curve[len(r.Curve)-1].Payoff, fit.HeldOut.Always[0].Payoff, 1e-12)
	loaded := savedAndLoaded(t, fit)
	if w := must(loaded.Ranking(data)).Warnings; len(w) != 1 || !strings.Contains(w[0], "flatters") {
		t.Errorf("a loaded rule on its own table warns %q", w)
	}
	if r := must(loaded.Ranking(applicants(90, 6))); r.Scores.Rows != 90 || r.Warnings != nil {
		t.Errorf("a loaded rule uses %d of 90 new rows, and warns %q", r.Scores.Rows, r.Warnings)
	}
}

func TestRankingSaysWhatItLacks(t *testing.T) {
	data, fresh := applicants(200, 7), applicants(20, 8)
	logit := pbnb.ML(lending).Predictors("score")
	fit := fitTo(t, logit, data)
	errOf := func(_ *pbnb.Ranking, err error) error { return err }
	for want, err := range map[string]error{
		"has not seen":     errOf(fit.Ranking(data)),
		"no probabilities": errOf(fitTo(t, logit.Blind(), data).Ranking(fresh)),
		"no rule":          errOf((*pbnb.Rule)(nil).Ranking(fresh)),
		"table":            errOf(fit.Ranking(nil)),
		`"status"`:         errOf(fit.Ranking(must(table.New(columnOf(fresh, "score"), columnOf(fresh, "amount"))))),
	} {
		if err == nil || !strings.HasPrefix(err.Error(), "Ranking: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}
