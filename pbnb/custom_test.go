package pbnb_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/section"
	"github.com/pbnb/pbnb/pbnb/table"
)

type trainerFunc func(learn.Problem) learn.Result

func (f trainerFunc) Train(_ context.Context, p learn.Problem, _ job.Options) (learn.Result, error) {
	return f(p), nil
}

var trueChance = learn.ProbabilityFunc(func(c learn.Case) float64 { return c.Float("chance") })

func TestATrainerSeesOnlyItsRowsAndWholeGroups(t *testing.T) {
	data := must(must(applicants(280, 30).Derive("branch", "mod(id, 40)")).Sampled(table.Sampling{Clusters: "branch"}))
	var p learn.Problem
	spy := trainerFunc(func(given learn.Problem) learn.Result { p = given; return learn.Result{Voter: trueChance} })
	named := []string{"score", "job", "amount", "chance", "id"}
	fit := fitTo(t, pbnb.Custom("Spy", lending, spy).Predictors(named...).Holdout(pbnb.Random(0.3)).Preparation(0.3), data)
	cases := p.Cases()
	if got := cases.Predictors.Names(); !slices.Equal(got, named) || p.Len() != fit.Fitted.Rows {
		t.Fatalf("the trainer saw %d rows of %v", p.Len(), got)
	}
	for j := range p.Len() {
		i := int(columnOf(cases.Predictors, "id").Float(j))
		amount := columnOf(data, "amount").Float(i)
		if fit.Roles[i] == pbnb.Holdout || fit.Roles[i] != fit.Roles[i%40] || p.Row(j).Advantage != lendingPayoff(data, i, true) || cases.Cutoffs[j] != amount/(amount+3) {
			t.Fatalf("row %d is %v, its group's first is %v, and it came as %+v", i, fit.Roles[i], fit.Roles[i%40], p.Row(j))
		}
	}
	cases.Cutoffs[0] = 7
	if p.Cases().Cutoffs[0] == 7 || !slices.Contains(fit.Roles, pbnb.Preparation) {
		t.Error("the problem can be changed, or has no preparation rows")
	}
}

func TestAnUndeclaredCeilingIgnoresTheHoldout(t *testing.T) {
	var seen []float64
	spy := trainerFunc(func(p learn.Problem) learn.Result {
		seen = append(seen, p.MaxRegret())
		return learn.Result{Voter: trueChance}
	})
	data, l := applicants(100, 34), pbnb.Custom("Spy", verdicts.Pays("grant", "good", 3).Pays("grant", "bad", "-amount"), spy).Holdout(half)
	held := slices.Index(fitTo(t, l, data).Roles, pbnb.Holdout)
	fitTo(t, l, must(data.Derive("amount", fmt.Sprintf("id == %d ? 5000 : amount", held))))
	if seen[0] != seen[1] {
		t.Errorf("a held-out row moved the trainer's ceiling: %v", seen)
	}
}

func TestAUsersPosteriorIsCertifiedFromItsShares(t *testing.T) {
	data := applicants(400, 31)
	one := trainerFunc(func(learn.Problem) learn.Result {
		return learn.Result{Voter: trueChance, Evidence: &learn.Evidence{KL: 2}}
	})
	fit := fitTo(t, pbnb.Custom("One of seven", lending, one).Preparation(0.25), data)
	regret := 0.0
	for i, d := range must(fit.Decide(data)) {
		if fit.Roles[i] == pbnb.Training {
			regret += (max(lendingPayoff(data, i, true), 0) - lendingPayoff(data, i, d.Sign > 0)) / 300
		}
	}
	c := must(fit.Bound(bound.GibbsRegret).Certificate())
	agree(t, "the limit", *c.Upper, must(bound.Theorem11aInterval(bound.Evidence{Risk: regret, KL: 2, N: 300, MaxLoss: 11}, 0.05)).Upper)
	if unprepared := fitTo(t, pbnb.Custom("One of seven", lending, one), data).Certificates()[0]; !c.Rigorous() || unprepared.Rigorous() {
		t.Errorf("with preparation rows: %s\nwithout: %s", c, unprepared)
	}
}

func TestCustomExplainsMistakes(t *testing.T) {
	data := applicants(50, 32)
	reading := func(f func(learn.Case) float64) pbnb.Learner {
		return pbnb.Custom("Mine", lending, learn.ProbabilityFunc(f)).Exclude("id")
	}
	returning := func(r learn.Result) pbnb.Learner {
		r.Voter = trueChance
		return pbnb.Custom("Mine", lending, trainerFunc(func(learn.Problem) learn.Result { return r }))
	}
	for want, l := range map[string]pbnb.Learner{
		"the trainer is nil":           pbnb.Custom("Mine", lending, learn.DecisionFunc(nil)),
		"want a name":                  pbnb.Custom(" ", lending, trueChance),
		`only the predictors`:          reading(func(c learn.Case) float64 { return float64(len(c.Text("status")) - 3) }),
		"read it with Text":            reading(func(c learn.Case) float64 { return c.Float("job") }),
		"a probability lies from 0":    reading(func(c learn.Case) float64 { return c.Float("amount") }),
		"KL is NaN":                    returning(learn.Result{Evidence: &learn.Evidence{KL: math.NaN()}}),
		"return Evidence instead":      returning(learn.Result{Sections: []any{&section.Posterior{}}}),
		"a section of type string":     returning(learn.Result{Sections: []any{"notes"}}),
		"are not those that its Voter": returning(learn.Result{Evidence: &learn.Evidence{Shares: make([]float64, data.Len())}}),
		"3 Shares for":                 returning(learn.Result{Evidence: &learn.Evidence{Shares: make([]float64, 3)}}),
		"a positive MeanStake":         returning(learn.Result{Evidence: &learn.Evidence{Ladder: &learn.Ladder{}}}),
		"has a Regret of 0":            returning(learn.Result{Evidence: &learn.Evidence{Ladder: &learn.Ladder{MeanStake: 1}}}),
		"Tested changed its Voter":     pbnb.Custom("Mine", lending, trainerFunc(tunedOnTheHoldout)).Holdout(half),
		"has no limit":                 returning(learn.Result{Certificates: make([]bound.Certificate, 1)}),
	} {
		if _, err := l.Fit(t.Context(), data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

// tunedOnTheHoldout scores a second cut with the very voter that it returned.
func tunedOnTheHoldout(learn.Problem) learn.Result {
	cut := 0.5
	voter := learn.DecisionFunc(func(c learn.Case) bool { return c.Float("chance") > cut })
	return learn.Result{Voter: voter, Tested: func(h learn.Holdout) ([]any, error) {
		cut = 0.9
		_, err := h.Regret(voter)
		return nil, err
	}}
}

func TestAFitWithAZeroRuleIsNoFit(t *testing.T) {
	fit := &pbnb.Fit{Rule: &pbnb.Rule{}}
	if err := fit.Bound(bound.VoteGain).Err(); err == nil || fit.String() != "No fit." || fit.Verdict() != "No fit." {
		t.Errorf("got %v and %q", err, fit)
	}
}

func TestCustomIsSweptAndCachedOnlyByItsKey(t *testing.T) {
	data, fits := applicants(100, 33), 0
	counting := trainerFunc(func(learn.Problem) learn.Result { fits++; return learn.Result{Voter: trueChance} })
	options := job.Options{CacheDir: t.TempDir()}
	for _, c := range []struct {
		key  string
		fits int
	}{{"", 10}, {"", 10}, {"v1", 10}, {"v1", 0}, {"v2", 10}} {
		fits = 0
		sweep := must(pbnb.Sensitivity(func(cost float64) pbnb.Learner {
			return pbnb.Custom("Truth", verdicts.Payoffs(1, -cost, 0, 0), counting).CacheKey(c.key)
		}, data).Assumed("cost", 1).Over(9).Run(t.Context(), options))
		if fits != c.fits || !(sweep.Points[1].Gain.Mean > 0) {
			t.Errorf("key %q: %d fits, want %d; refitting gains %v", c.key, fits, c.fits, sweep.Points[1].Gain)
		}
	}
}

// The other tool here is our own logit, run by hand on the exported folds.
func TestAnotherToolOnTheExportedFoldsTiesWithItsTwin(t *testing.T) {
	for name, shape := range map[string]func(pbnb.CompareBuilder) pbnb.CompareBuilder{
		"repeats": func(b pbnb.CompareBuilder) pbnb.CompareBuilder { return b.Repeats(2).Seed(5) },
		"time":    func(b pbnb.CompareBuilder) pbnb.CompareBuilder { return b.Split(pbnb.Random(0.25)) },
	} {
		data := applicants(120, 34)
		if name == "time" {
			data = must(data.Sampled(table.Sampling{Time: "id"}))
		}
		var columns []pbnb.Decider
		for folds := range slices.Chunk(must(shape(pbnb.Compare(lending, data)).Folds()).Columns(), 5) {
			decided := make([]string, data.Len())
			for _, fold := range folds {
				train := rowsWhere(data, func(i int) bool { return fold.Text(i) == "train" })
				for i, d := range must(fitTo(t, logitFor(lending), train).Decide(data)) {
					if fold.Text(i) == "test" {
						decided[i] = d.Action
					}
				}
			}
			data, columns = must(data.With(table.Categories(folds[0].Name(), decided))), append(columns, pbnb.DecisionsIn(folds[0].Name()))
		}
		s := &spy{}
		c := must(shape(pbnb.Compare(lending, data)).Column("Other", columns...).Learner("logit", s).Run(t.Context()))
		if c.Entries[1].Gain.Mean != 0 || c.Entries[1].Gain.SE != 0 || c.Entries[0].Name != "Other" || len(s.tables[0].Names()) != 6 {
			t.Errorf("%s: the learner saw %v, and:\n%s", name, s.tables[0].Names(), c)
		}
	}
}

func TestProbabilitiesMeetEachRowsCutoff(t *testing.T) {
	data, want := applicants(300, 35), 0.0
	for i := range data.Len() {
		chance, amount := columnOf(data, "chance").Float(i), columnOf(data, "amount").Float(i)
		want += lendingPayoff(data, i, 3*chance > amount*(1-chance)) / 300
	}
	truth := pbnb.ProbabilitiesIn("chance")
	compare := pbnb.Compare(lending, data)
	agree(t, "in a comparison", must(compare.Column("Truth", truth).Run(t.Context())).Entries[0].Payoff.Mean, want)
	c := certifyOn(pbnb.Certify(pbnb.Named("LightGBM", truth)).Against(pbnb.Named("its twin", truth)).Utility(lending), data)
	if agree(t, "certified", c.Scores.Vote.Payoff, want); !strings.Contains(c.Verdict(), "LightGBM beats its twin") {
		t.Error(c.Verdict())
	}
	for want, b := range map[string]pbnb.CompareBuilder{
		"row 1 holds":          compare.Column("a", pbnb.ProbabilitiesIn("amount")),
		`did you mean "chance`: compare.Column("a", pbnb.ProbabilitiesIn("chanse")),
		"one for each":         compare.Column("a", truth, truth),
		"want one column":      compare.Column("a"),
		"add a learner":        compare.Column("a", nil),
	} {
		if _, err := b.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}
