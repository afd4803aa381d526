package pbnb

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// bowlPayoff makes acting pay where the chance of "yes" exceeds 3/4. A row whose
// size is 0 leaves no choice.
var bowlPayoff = Utility().Outcome("y", "yes", "no").Actions("act", "wait").
	Pays("act", "yes", "size").Pays("act", "no", "-3 * size").MaxRegret(6)

// bowl draws rows in which "yes" is likely where x is far from 100.
func bowl(t *testing.T, n int, seed uint64) *table.Table {
	t.Helper()
	rng := rand.New(rand.NewPCG(seed, 8))
	x, size, y := make([]float64, n), make([]float64, n), slices.Repeat([]string{"no"}, n)
	for i := range x {
		z := 4*rng.Float64() - 2
		x[i], size[i] = 100+30*z, max(2.2*rng.Float64()-0.2, 0)
		if rng.Float64() < 1/(1+math.Exp(3-4*z*z)) {
			y[i] = "yes"
		}
	}
	return columnsTable(t, table.Numbers("x", x), table.Numbers("size", size), table.Categories("y", y))
}

func columnsTable(t *testing.T, columns ...*table.Column) *table.Table {
	t.Helper()
	data, err := table.New(columns...)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func fitLearner(t *testing.T, learner Learner, data *table.Table, options ...job.Options) *Fit {
	t.Helper()
	fit, err := learner.Fit(t.Context(), data, options...)
	if err != nil {
		t.Fatal(err)
	}
	return fit
}

func decisionsOn(t *testing.T, rule *Rule, data *table.Table) []Decision {
	t.Helper()
	decisions, err := rule.Decide(data)
	if err != nil {
		t.Fatal(err)
	}
	return decisions
}

func bowlLearners(holdout Split) map[string]Learner {
	normal := PBNP(bowlPayoff).Predictors("x").Lambda(100, 1000).Starts(4).Holdout(holdout)
	learners := map[string]Learner{
		"ML":         ML(bowlPayoff).Predictors("x").Degree(2).Holdout(holdout),
		"ridge":      ML(bowlPayoff).Exclude("size").Degree(3).Ridge().Holdout(holdout),
		"blind ML":   ML(bowlPayoff).Predictors("x").Degree(2).Blind().Holdout(holdout),
		"MU":         MU(bowlPayoff).Predictors("x").Degree(2).Holdout(holdout),
		"blind MU":   MU(bowlPayoff).Predictors("x").Degree(2).Blind().Holdout(holdout),
		"MU-SMD":     MUSMD(bowlPayoff).Predictors("x").Holdout(holdout),
		"PB-NP":      normal,
		"diagonal":   normal.Covariance(DiagonalCovariance),
		"full":       normal.Covariance(FullCovariance),
		"stumps":     normal.Stumps(12),
		"blind PBNP": normal.Blind(),
	}
	if !testing.Short() {
		learners["PB-GP"] = PBGP(bowlPayoff).Predictors("x").ClassWeights(ValidatedWeights).Holdout(holdout)
	}
	return learners
}

func TestPaperLearnersLearnSaveAndCache(t *testing.T) {
	data, fresh := bowl(t, 400, 1), bowl(t, 1000, 2)
	x, _ := fresh.Column("x")
	size, _ := fresh.Column("size")
	for name, learner := range bowlLearners(Random(0.25)) {
		t.Run(name, func(t *testing.T) {
			options := job.Options{CacheDir: t.TempDir()}
			fit := fitLearner(t, learner, data, options)
			decisions, wrong := decisionsOn(t, fit.Rule, fresh), 0
			for i, d := range decisions {
				z := (x.Float(i) - 100) / 30
				if size.Float(i) > 0 && (d.Sign > 0) != (4*z*z-3 > math.Log(3)) {
					wrong++
				}
			}
			if wrong > 120 {
				t.Errorf("%d of 1000 decisions differ from the best rule's", wrong)
			}
			if c, ok := certify.First(fit.Certificates(), bound.VoteGain); !ok || !c.Rigorous() || c.Rows != 100 {
				t.Errorf("the holdout's certificate is %v", c)
			}

			path := filepath.Join(t.TempDir(), "rule")
			if err := fit.Save(path); err != nil {
				t.Fatal(err)
			}
			loaded, err := Load(path)
			if err != nil || !slices.Equal(decisionsOn(t, loaded, fresh), decisions) {
				t.Errorf("the saved rule decides differently, or fails to load: %v", err)
			}
			worked := false
			options.Progress = func(job.Progress) { worked = true }
			again := fitLearner(t, learner, data, options)
			if worked || !reflect.DeepEqual(again.Linear, fit.Linear) || !reflect.DeepEqual(again.Selection, fit.Selection) {
				t.Error("the cache missed, or its fit differs")
			}
		})
	}
}

func TestPaperLearnersIgnoreHeldOutRowsAndCores(t *testing.T) {
	data, other := bowl(t, 80, 1), bowl(t, 80, 2)
	var mixed []*table.Column
	for k, c := range data.Columns() {
		numbers, texts := make([]float64, 80), make([]string, 80)
		for i := range numbers {
			from := []*table.Column{c, other.Columns()[k]}[i/60]
			numbers[i], texts[i] = from.Float(i), from.Text(i)
		}
		mixed = append(mixed, table.Numbers(c.Name(), numbers))
		if c.Kind() == table.Category {
			mixed[k] = table.Categories(c.Name(), texts)
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for name, learner := range bowlLearners(Last(0.25)) {
		runtime.GOMAXPROCS(3)
		first := fitLearner(t, learner, data)
		runtime.GOMAXPROCS(1)
		second := fitLearner(t, learner, columnsTable(t, mixed...))
		if !slices.Equal(decisionsOn(t, first.Rule, other), decisionsOn(t, second.Rule, other)) {
			t.Errorf("%s: the rule changed", name)
		}
	}
}

func TestPaperLearnersSurviveTinyTablesAndCancelling(t *testing.T) {
	tiny := columnsTable(t, table.Numbers("x", []float64{1, 1}), table.Numbers("size", []float64{0, 1}), table.Categories("y", []string{"yes", "no"}))
	for name, learner := range bowlLearners(Split{}) {
		if fit := fitLearner(t, learner, tiny); fit.Fitted.Vote.Regret != 0 {
			t.Errorf("%s: regret %g, though waiting is right", name, fit.Fitted.Vote.Regret)
		}
		ctx, cancel := context.WithCancel(t.Context())
		_, err := learner.Fit(ctx, tiny, job.Options{Progress: func(job.Progress) { cancel() }})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: error %v after cancelling", name, err)
		}
	}
}

// A logit on one category reproduces each level's share of "yes".
func TestMLActsWhereTheShareExceedsTheCutoff(t *testing.T) {
	group := strings.Split("aaaaabbbbbbbbbb", "")
	y := strings.Fields("yes yes yes yes no  yes yes yes yes yes yes yes no no no")
	data := columnsTable(t, table.Categories("group", group), table.Numbers("size", slices.Repeat([]float64{1}, 15)), table.Categories("y", y))
	fit := fitLearner(t, ML(bowlPayoff).Predictors("group"), data)
	for i, d := range decisionsOn(t, fit.Rule, data) {
		if (d.Sign > 0) != (group[i] == "a") {
			t.Errorf("row %d of group %s: %v", i+1, group[i], d)
		}
	}
	want := (math.Log(4) - math.Log(7.0/3)) * math.Sqrt(2) / 3
	if got := fit.Linear.Coefficients[1]; !(math.Abs(got.Median-want) < 1e-8) {
		t.Errorf("%+v, want %g", got, want)
	}
	if len(fit.Certificates()) > 0 {
		t.Errorf("certificates without a holdout: %v", fit.Certificates())
	}
}

func TestRidgeShrinksNoiseAndMendsSeparation(t *testing.T) {
	rng, data := rand.New(rand.NewPCG(1, 2)), bowl(t, 40, 3)
	columns := data.Columns()
	for _, name := range strings.Split("abcdefghijklmnopqrstuvwABCDEFGHI", "") {
		noise := make([]float64, data.Len())
		for i := range noise {
			noise[i] = rng.NormFloat64()
		}
		columns = append(columns, table.Numbers(name, noise))
	}
	data = columnsTable(t, columns...)
	warned := func(f *Fit) bool { return strings.Contains(strings.Join(f.Warnings, " "), "no maximum") }
	plain, ridge := fitLearner(t, ML(bowlPayoff), data), fitLearner(t, ML(bowlPayoff).Ridge(), data)
	if s := ridge.Selection; !warned(plain) || warned(ridge) || !(s.Values[s.Best] >= 1) || !(s.Scores[s.Best] <= math.Ln2) {
		t.Errorf("warnings %q without a ridge and %q with one; selection %+v", plain.Warnings, ridge.Warnings, s)
	}
}

func TestMUSMDFindsTheTrueDegree(t *testing.T) {
	fit := fitLearner(t, MUSMD(bowlPayoff).Predictors("x").Degree(6), bowl(t, 300, 4))
	if s := fit.Selection; s.Values[s.Best] != 2 || fit.Linear.Class != "degree 2" {
		t.Errorf("chose %s: %+v", fit.Linear.Class, s)
	}
}

func TestConstantRules(t *testing.T) {
	data := columnsTable(t, table.Numbers("size", []float64{2, 2, 1, 0}), table.Categories("y", []string{"yes", "yes", "no", "no"}))
	for _, c := range []struct {
		learner ConstantBuilder
		action  string
		payoff  float64
	}{{Constant(bowlPayoff), "act", 0.25}, {Constant(bowlPayoff).Always("wait"), "wait", 0}} {
		fit := fitLearner(t, c.learner, data)
		last := decisionsOn(t, fit.Rule, data)[3]
		if last.Action != c.action || fit.Fitted.Vote.Payoff != c.payoff || len(fit.Columns()) > 0 {
			t.Errorf("%v with payoff %g, reading %v; want %s with %g", last, fit.Fitted.Vote.Payoff, fit.Columns(), c.action, c.payoff)
		}
	}
}

func TestPaperLearnersRefuseBadSettings(t *testing.T) {
	for fragment, learner := range map[string]Learner{
		"Degree(-1)":      ML(bowlPayoff).Degree(-1),
		"Ridge(NaN)":      ML(bowlPayoff).Ridge(math.NaN()),
		"Degree(21)":      MUSMD(bowlPayoff).Degree(21),
		"Lambda()":        PBNP(bowlPayoff).Lambda(),
		"Lambda(0, 1)":    PBNP(bowlPayoff).Lambda(1, 0),
		"Starts(0)":       PBNP(bowlPayoff).Starts(0),
		"Stumps(0)":       PBNP(bowlPayoff).Stumps(0),
		"Covariance(7)":   PBNP(bowlPayoff).Covariance(7),
		"Preparation(1)":  PBNP(bowlPayoff).Preparation(1),
		"FullCovariance":  PBNP(bowlPayoff).Stumps(400).Preparation(0).Covariance(FullCovariance),
		"ClassWeights(3)": PBGP(bowlPayoff).ClassWeights(3),
		`Always("go")`:    Constant(bowlPayoff).Always("go"),
		"Outcome":         PBGPBuilder{},
	} {
		if _, err := learner.Fit(t.Context(), bowl(t, 200, 1)); err == nil || !strings.Contains(err.Error(), fragment) {
			t.Errorf("error %v, want one that says %s", err, fragment)
		}
	}
}
