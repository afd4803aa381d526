package pbnb_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

var smallLoans = pbnb.Utility().Outcome("y", "1", "0").Actions("grant", "refuse").Payoffs("amount / 2", "-amount", 0, 0)

func newTrap(t *testing.T, seed uint64) trap {
	return trap{Rand: rand.New(rand.NewPCG(seed, 26)), t: t}
}

// loansUpTo4000 has amounts of 1000, 2000, 3000 and 4000.
func loansUpTo4000(r trap, n int) *table.Table {
	return must(r.usualRows(n).With(column("amount", n, func(int) float64 { return float64(1000 * (1 + r.IntN(4))) })))
}

// loansOf has a row for each x, amount and outcome.
func loansOf(cases ...[3]float64) *table.Table {
	var rows [][]float64
	for _, c := range cases {
		rows = append(rows, []float64{c[0], 0, 0, c[1], c[2]})
	}
	return numberTable([]string{"x", "u", "v", "amount", "y"}, rows)
}

func signs(decisions []pbnb.Decision) (all []int) {
	for _, d := range decisions {
		all = append(all, d.Sign)
	}
	return all
}

func TestCeilingsBindTheChosenAction(t *testing.T) {
	data := loansUpTo4000(newTrap(t, 1), 400)
	cases := loansOf([3]float64{3, 4800, 1}, [3]float64{3, 4801, 1}, [3]float64{-3, 4800, 1}, [3]float64{-3, 4801, 1},
		[3]float64{3, 6000, 1}, [3]float64{-3, 12000, 1}, [3]float64{3, 1e6, 1})
	for name, c := range map[string]struct {
		u        pbnb.UtilityBuilder
		ceilings []float64
		decided  []int
	}{
		"learnt":   {smallLoans, []float64{4800, 2400}, []int{1, 0, -1, 0, 0, 0, 0}},
		"declared": {smallLoans.MaxRegret(6000), []float64{6000, 6000}, []int{1, 1, -1, -1, 1, -1, 0}},
	} {
		fit := fitTo(t, pbnb.Gibbs(c.u).Exclude("amount").Particles(16), data)
		for _, rule := range []*pbnb.Rule{fit.Rule, saved(t, fit)} {
			decisions, headlines := must(rule.Decide(cases)), rule.Headlines()
			if !slices.Equal(rule.Ceilings(), c.ceilings) || !slices.Equal(signs(decisions), c.decided) {
				t.Errorf("%s: the ceilings %v decide %v", name, rule.Ceilings(), signs(decisions))
			}
			if last := decisions[6]; last.Action != pbnb.Undecided || last.Leaning() != 1 {
				t.Errorf("%s: a loan of a million gets %+v", name, last)
			}
			if len(headlines) != 1 || !headlines[0].Rigorous() || !strings.Contains(headlines[0].String(), "could cost over") {
				t.Errorf("%s: want one rigorous headline that gives the ceilings: %v", name, headlines)
			}
			if reason := must(rule.Reasons(cases))[6].String(); !strings.Contains(reason, "grant could cost 1000000") {
				t.Errorf("%s: %s", name, reason)
			}
			// The vote refuses the sixth, but a voter could have granted it.
			if drawn := must(rule.Draw(cases, 1)); drawn[5].Sign != 0 || drawn[0].Sign == 0 {
				t.Errorf("%s: drew %v", name, signs(drawn))
			}
		}
	}
}

func TestUndecidedCasesCountAsNothing(t *testing.T) {
	good := learn.DecisionFunc(func(c learn.Case) bool { return c.Float("x") > 0 })
	fit := fitTo(t, pbnb.Custom("sign", smallLoans.MaxRegret(5000), good), loansUpTo4000(newTrap(t, 2), 50))
	// The last is refused, which could cost 4000 and so is decided, though granting it loses 8000.
	rows := loansOf([3]float64{1, 1000, 1}, [3]float64{2, 1e6, 0}, [3]float64{-1, 1e6, 1}, [3]float64{-2, 8000, 0})
	result := certifyOn(pbnb.Certify(fit), rows)
	s := result.Scores
	if s.Undecided != 2 || s.Vote.Payoff != 500.0/4 || s.Vote.ActionRate != 0.25 || s.Always[0].Payoff != -7500.0/4 {
		t.Errorf("%+v", s)
	}
	if gain := result.Headlines()[0]; gain.Estimate != 125 || !gain.Rigorous() || !strings.Contains(result.String(), "2 of the 4 rows undecided") {
		t.Error(result)
	}
	if groups := must(fit.Subgroups(rows, "y")).Groups; groups[0].Undecided != 1 || groups[1].Undecided != 1 || groups[1].MissRate.Share != 0 {
		t.Errorf("%+v", groups)
	}
	// A win above the ceilings must not trouble the methods that need a range.
	if gain := certifyOn(pbnb.Certify(fit).By(bound.MethodBetting), rows).Headlines()[0]; !gain.Rigorous() {
		t.Error(gain)
	}
}

func TestCeilingsNeverReadTheCertifiedRows(t *testing.T) {
	data := loansUpTo4000(newTrap(t, 3), 300)
	for name, c := range map[string]struct {
		model     pbnb.GibbsBuilder
		certified pbnb.Role
	}{
		"holdout":  {pbnb.Gibbs(smallLoans).Particles(16), pbnb.Holdout},
		"tightest": {pbnb.Gibbs(smallLoans).Particles(16).TightestLambda(), pbnb.Training},
	} {
		row, amounts := slices.Index(fitTo(t, c.model, data).Roles, c.certified), must(data.Eval("amount"))
		amounts[row] = 1e6
		fit := fitTo(t, c.model, must(data.With(table.Numbers("amount", amounts))))
		if !slices.Equal(fit.Ceilings(), []float64{4800, 2400}) || !fit.Headlines()[0].Rigorous() {
			t.Errorf("%s: the ceilings are %v, for %s", name, fit.Ceilings(), fit.Headlines())
		}
		if fit.Fitted.Undecided != oneIf(fit.HeldOut == nil) || fit.HeldOut != nil && fit.HeldOut.Undecided != 1 {
			t.Errorf("%s: %s", name, fit)
		}
	}
}

func TestDecisionsWithoutCeilingsNeedADeclaration(t *testing.T) {
	data := loansUpTo4000(newTrap(t, 4), 300)
	for _, u := range []pbnb.UtilityBuilder{smallLoans, smallLoans.MaxRegret(4000)} {
		fit, declared := fitTo(t, pbnb.ML(u).Blind().Holdout(pbnb.Random(0.5)), data), must(u.Terms()).MaxRegret > 0
		if !math.IsInf(fit.Ceilings()[0], 1) || fit.Headlines()[0].Rigorous() != declared {
			t.Errorf("ceilings %v, and %s", fit.Ceilings(), fit.Headlines())
		}
	}
	if _, err := pbnb.Gibbs(smallLoans.MaxRegret(3000)).Fit(t.Context(), data); err == nil || !strings.Contains(err.Error(), "regret of 4000") {
		t.Errorf("a row above the declared ceiling gave %v", err)
	}
}

func TestForestForecastsRowsWithNoChoice(t *testing.T) {
	r, rows := newTrap(t, 5), make([][]float64, 2000)
	for i := range rows {
		balance := r.flip(0.7)
		rows[i] = []float64{balance, r.NormFloat64(), r.flip(0.2 + 0.6*balance)}
	}
	u := pbnb.Utility().Outcome("y", "1", "0").Payoffs("balance", "-balance", 0, 0)
	fit := fitTo(t, pbnb.Forest(u).Trees(10).FeaturesPerSplit(2), numberTable([]string{"balance", "u", "y"}, rows))
	empty, mean := must(newCases.With(column("balance", newCases.Len(), func(int) float64 { return 0 }))), 0.0
	for _, f := range must(fit.Forecast(empty)) {
		mean += f.Probability / float64(empty.Len())
	}
	wantNear(t, "the chance with no balance", mean, 0.2, 0.06) // 600 rows give a standard error of 0.016.
}
