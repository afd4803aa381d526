package pbnb_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// A constant score under constant payoffs either always grants or always
// refuses, so the posterior over classes and actions is a sum of four terms.
func TestPosteriorOverClassesMatchesItsClosedForm(t *testing.T) {
	const lambda, cutoff = 6.0, 0.75
	data := applicants(100, 4)
	constant := pbnb.Prior().Degrees(0)
	model := quickGibbs(verdicts.Payoffs(1, -3, 0, 0)).Particles(20000).Ladder(pbnb.Ladder().Linear(4, lambda)).Lambda(lambda).
		Prior(constant.Normal(1).Weights(3), constant.Logistic().Uniform(4).Weights(1)).NoHoldout()
	fit := fitTo(t, model, data)

	good := float64(fit.Data.Positives)
	refusing := good / (good + 3*(100-good))
	grant, refuse := math.Exp(-lambda*(1-refusing)), math.Exp(-lambda*refusing)
	granting := []float64{distuv.UnitNormal.Survival(cutoff), (4 - math.Log(3)) / 8}
	z := []float64{0.75 * (granting[0]*grant + (1-granting[0])*refuse), 0.25 * (granting[1]*grant + (1-granting[1])*refuse)}
	share := (0.75*granting[0] + 0.25*granting[1]) * grant / (z[0] + z[1])
	wantNear(t, "weight of the first class", fit.Posterior.Classes[0].Weight, z[0]/(z[0]+z[1]), 0.005)
	wantNear(t, "vote share", must(fit.Decide(data))[0].VoteShare, share, 0.01)
	wantNear(t, "KL", fit.Posterior.KL, -lambda*(share*(1-refusing)+(1-share)*refusing)-math.Log(z[0]+z[1]), 0.015)

	many := applicants(4000, 5)
	granted := 0.0
	for _, d := range must(fit.Draw(many, 1)) {
		granted += float64(d.Sign+1) / 2 / 4000
	}
	wantNear(t, "share of the draws that grant", granted, fit.Fitted.Gibbs.ActionRate, 4*0.5/math.Sqrt(4000))
}

func TestEachKindOfClassLearnsAKnownTruth(t *testing.T) {
	train, test := applicants(800, 6), applicants(3000, 7)
	chance, amount := columnOf(test, "chance"), columnOf(test, "amount")
	p := pbnb.Prior()
	model := quickGibbs(lending).Particles(128).NoHoldout()
	short := model.Ladder(pbnb.Ladder().UpTo(300))
	for name, c := range map[string]struct {
		model pbnb.GibbsBuilder
		least float64
	}{
		"default":     {model, 0.95},
		"polynomials": {short.Prior(p.Degrees(1, 2)), 0.85},
		"logistic":    {short.Prior(p.Logistic().Laplace(1)), 0.9},
		"stumps":      {short.Prior(p.Stumps(6).Logistic().Uniform(1)), 0.85},
		"informed":    {model.TightestLambda(), 0.9},
		"blind":       {model.Blind(), 0.8},
	} {
		var earned, best float64
		for i, d := range must(fitTo(t, c.model, train).Decide(test)) {
			worth := 3*chance.Float(i) - amount.Float(i)*(1-chance.Float(i))
			earned, best = earned+worth*float64(d.Sign+1)/2, best+max(worth, 0)
		}
		if !(earned >= c.least*best) {
			t.Errorf("%s earns %.3f of the best rule's payoff, want at least %g", name, earned/best, c.least)
		}
	}
}

func TestScoresAreThoseOfTheDecisions(t *testing.T) {
	data := applicants(700, 8)
	fit := fitTo(t, quickGibbs(lending).Holdout(pbnb.Random(0.25)).Preparation(0.75), data)
	var vote, always, gibbsRegret float64
	count := map[pbnb.Role]float64{}
	for i, d := range must(fit.Decide(data)) {
		count[fit.Roles[i]]++
		granting := lendingPayoff(data, i, true)
		switch fit.Roles[i] {
		case pbnb.Holdout:
			vote, always = vote+lendingPayoff(data, i, d.Action == "grant"), always+granting
		case pbnb.Training:
			gibbsRegret += max(granting, 0) - d.VoteShare*granting
		}
	}
	if count[pbnb.Holdout] != 175 || count[pbnb.Preparation] != 394 {
		t.Errorf("rows by role: %v", count)
	}
	wantNear(t, "held-out payoff", fit.HeldOut.Vote.Payoff, vote/175, 1e-12)
	wantNear(t, "certified gain's estimate", fit.Certificates()[0].Estimate, (vote-max(always, 0))/175, 1e-12)
	wantNear(t, "Gibbs regret", fit.Posterior.Regret, gibbsRegret/count[pbnb.Training], 1e-12)
}

func TestRowsWithoutAChoiceTakeTheDominantAction(t *testing.T) {
	data := applicants(200, 9)
	u := verdicts.Pays("grant", "good", "id < 10 ? 0 : 3").Pays("grant", "bad", "id >= 170 ? 1 : -amount").MaxRegret(11)
	fit := fitTo(t, quickGibbs(u).NoHoldout(), data)
	if fit.Data.NoChoice != 40 || fit.Posterior.Rows != 50 {
		t.Errorf("%d rows without a choice and %d certified, want 40 and 50", fit.Data.NoChoice, fit.Posterior.Rows)
	}
	for i, d := range must(fit.Decide(data)) {
		if i < 10 && d.Sign != -1 || i >= 170 && d.Sign != 1 {
			t.Errorf("row %d: %+v", i, d)
		}
	}
}

func TestABlindRuleReadsOnlyItsPredictors(t *testing.T) {
	data := applicants(200, 10)
	bare := must(data.Select("job", "score"))
	sighted, blind := fitTo(t, quickGibbs(lending), data), fitTo(t, quickGibbs(lending).Blind(), data)
	if got := sighted.Columns(); !slices.Equal(got, []string{"score", "job", "amount"}) || len(blind.Columns()) != 2 {
		t.Errorf("the rules read %v and, blind, %v", got, blind.Columns())
	}
	if _, err := sighted.Decide(bare); err == nil || !strings.Contains(err.Error(), `"amount"`) {
		t.Errorf("without the payoff's column: error %v", err)
	}
	if !slices.Equal(must(blind.Decide(bare)), must(blind.Decide(data))) {
		t.Error("a blind rule's decisions depend on other columns")
	}
}

func TestCertificatesSayWhenTheyAreIndicative(t *testing.T) {
	data := must(applicants(80, 11).Derive("branch", "floor(id / 8)"))
	undeclared := verdicts.Pays("grant", "good", 3).Pays("grant", "bad", "-amount")
	for reason, model := range map[string]pbnb.GibbsBuilder{
		"":                   quickGibbs(verdicts.ZeroOne()).Holdout(pbnb.Random(0.2)),
		"was not declared":   quickGibbs(undeclared).Blind().NoHoldout(),
		"the other outcome":  quickGibbs(verdicts.Payoffs(3, `chance > 0.97 && id != 0 ? -50 : -1`, 0, 0).MaxRegret(4)).Blind().NoHoldout(),
		"with Preparation":   quickGibbs(lending).Preparation(0).NoHoldout(),
		"Last(0.2) declares": quickGibbs(lending).Holdout(pbnb.Last(0.2)),
	} {
		for _, c := range fitTo(t, model, data).Certificates() {
			if c.Rigorous() != (reason == "") || !strings.Contains(strings.Join(c.Caveats, " "), reason) {
				t.Errorf("%s has the caveats %q, want %q", c.Of, c.Caveats, reason)
			}
		}
	}
}

func TestHoldoutsKeepGroupsAndTimesWhole(t *testing.T) {
	days := slices.Repeat([]string{"2024-03-09", "2023-12-31", "2024-03-10", "2024-01-15"}, 20)
	data := must(must(applicants(80, 12).Derive("branch", "floor(id / 8)")).With(table.Categories("day", days)))
	held := func(split pbnb.Split, sampling table.Sampling) (rows []int) {
		fit := fitTo(t, pbnb.Gibbs(lending).Particles(8).Holdout(split), must(data.Sampled(sampling)))
		if name := sampling.Clusters + sampling.Time; slices.Contains(fit.Columns(), name) {
			t.Errorf("%s: its column is a predictor", sampling)
		}
		for i, role := range fit.Roles {
			if role == pbnb.Holdout {
				rows = append(rows, i)
			}
		}
		return rows
	}
	if rows := held(pbnb.Last(0.05), table.Sampling{}); !slices.Equal(rows, []int{76, 77, 78, 79}) {
		t.Errorf("Last: %v", rows)
	}
	if rows := held(pbnb.Random(0.3), table.Sampling{Time: "day"}); len(rows) != 20 || slices.ContainsFunc(rows, func(i int) bool { return days[i] != "2024-03-10" }) {
		t.Errorf("Time: %v", rows)
	}
	if rows := held(pbnb.Random(0.22), table.Sampling{Clusters: "branch"}); len(rows) != 16 || rows[0]%8 != 0 || rows[7] != rows[0]+7 || rows[15] != rows[8]+7 {
		t.Errorf("Clusters: %v", rows)
	}
}

// sameFit compares all that a user can read from two fits.
func sameFit(a, b *pbnb.Fit, data *table.Table) bool {
	read := func(f *pbnb.Fit) []any {
		return []any{must(f.Decide(data)), f.Certificates(), f.Posterior, f.Roles, f.Data, f.Fitted, f.HeldOut, f.Warnings,
			f.Provenance(), f.Sample.Fingerprint(), must(f.Coefficients(0)), must(must(f.AtRung(1)).Decide(data))}
	}
	return reflect.DeepEqual(read(a), read(b))
}

func TestOneSeedGivesTheSameFitOnAnyNumberOfCores(t *testing.T) {
	data, model := applicants(1200, 13), quickGibbs(lending).Particles(200).Holdout(pbnb.Random(0.1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := fitTo(t, model, data)
	runtime.GOMAXPROCS(5)
	if !sameFit(one, fitTo(t, model, data), data) || sameFit(one, fitTo(t, model.Seed(1), data), data) {
		t.Error("the fit depends on the cores, or does not depend on the seed")
	}
}

func TestProgressRisesAndCancellingStops(t *testing.T) {
	data := applicants(100, 14)
	for _, model := range []pbnb.GibbsBuilder{quickGibbs(lending), quickGibbs(lending).TightestLambda()} {
		var fractions []float64
		fitTo(t, model, data, job.Options{Progress: func(p job.Progress) { fractions = append(fractions, p.Fraction) }})
		if len(fractions) < 10 || !slices.IsSorted(fractions) || fractions[len(fractions)-1] != 1 {
			t.Errorf("progress = %v", fractions)
		}
		ctx, cancel := context.WithCancel(t.Context())
		_, err := model.Fit(ctx, data, job.Options{Progress: func(p job.Progress) {
			if p.Fraction > 0.1 {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled fit returned %v", err)
		}
	}
}

func TestTheCacheReturnsTheSameFitUntilAnythingChanges(t *testing.T) {
	dir, data, model := t.TempDir(), applicants(80, 15), quickGibbs(lending).Holdout(pbnb.Random(0.2))
	fit := func(m pbnb.GibbsBuilder, d *table.Table, dir string) (f *pbnb.Fit, worked bool) {
		f = fitTo(t, m, d, job.Options{CacheDir: dir, Progress: func(job.Progress) { worked = true }})
		return f, worked
	}
	first, _ := fit(model, data, dir)
	if again, worked := fit(model, data, dir); worked || !sameFit(first, again, data) {
		t.Errorf("the second fit differs, or was computed (%t)", worked)
	}
	entry := must(filepath.Glob(filepath.Join(dir, "*")))[0]
	damaged := must(os.ReadFile(entry))
	damaged[len(damaged)/2] ^= 1
	if err := os.WriteFile(entry, damaged, 0o600); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		model pbnb.GibbsBuilder
		data  *table.Table
		dir   string
	}{
		"damaged entry":     {model, data, dir},
		"unwritable folder": {model, data, filepath.Join(entry, "below a file")},
		"data":              {model, must(data.Derive("amount", "id == 5 ? 2 : amount")), dir},
		"payoffs":           {quickGibbs(lending.Pays("grant", "good", 2)).Holdout(pbnb.Random(0.2)), data, dir},
		"prior":             {model.Prior(pbnb.Prior().Guided()), data, dir},
		"ladder":            {model.Ladder(pbnb.Ladder().UpTo(9)), data, dir},
		"seed":              {model.Seed(1), data, dir},
	} {
		if _, worked := fit(c.model, c.data, c.dir); !worked {
			t.Errorf("%s: the fit came from the cache", name)
		}
	}
}
