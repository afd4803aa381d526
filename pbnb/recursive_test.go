package pbnb

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// offers draws sales leads. An offer earns the margin if it is taken up, and
// loses 2 if not. A tenth of the margins are negative, which leaves no choice.
// Rows for which redraw is true come from another stream.
func offers(t *testing.T, n int, seed uint64, redraw func(row int) bool) *table.Table {
	t.Helper()
	rows := make([][]float64, n)
	for i := range rows {
		rng := rand.New(rand.NewPCG(seed, uint64(i)))
		if redraw != nil && redraw(i) {
			rng = rand.New(rand.NewPCG(seed+1e6, uint64(i)))
		}
		x := rng.NormFloat64()
		rows[i] = []float64{x, 10*rng.Float64() - 1, arith.Indicator(1.5*x-0.5+rng.NormFloat64() > 0)}
	}
	data, err := table.FromRows(rows, "x", "margin", "taken")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var offerPayoffs = Utility().Outcome("taken", "1", "0").Actions("offer", "pass").Pays("offer", "1", "margin").Pays("offer", "0", "-2")

func fitOffers(t *testing.T, b RecursiveBuilder, data *table.Table, options ...job.Options) *Fit {
	t.Helper()
	fit, err := b.Fit(t.Context(), data, options...)
	if err != nil {
		t.Fatal(err)
	}
	return fit
}

// The certificates must be about the rule that is saved and that decides.
func TestRecursiveCertifiesTheRuleThatDecides(t *testing.T) {
	data, fresh := offers(t, 3000, 1, nil), offers(t, 20000, 2, nil)
	regrets := func(rule *Rule, data *table.Table, counts func(row int) bool) (gibbs, vote float64) {
		decisions, err := rule.Decide(data)
		cells, errCells := data.RowMajor("margin", "taken")
		if err != nil || errCells != nil {
			t.Fatal(err, errCells)
		}
		var n float64
		for i, d := range decisions {
			if gain := cells[2*i+1]*(cells[2*i]+2) - 2; counts(i) {
				n, gibbs, vote = n+1, gibbs+max(gain, 0)-d.VoteShare*gain, vote+max(gain, 0)-arith.Indicator(d.Sign > 0)*gain
			}
		}
		return gibbs / n, vote / n
	}
	model := Recursive(offerPayoffs.MaxRegret(9)).Steps(3)
	for _, b := range []RecursiveBuilder{model, model.Blind(), model.Degree(2).Gamma(0.2)} {
		fit, path := fitOffers(t, b, data), filepath.Join(t.TempDir(), "rule")
		if err := fit.Save(path); err != nil {
			t.Fatal(err)
		}
		rule, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		gibbs, vote := regrets(rule, data, func(i int) bool { return fit.Roles[i] == Training })
		trueGibbs, trueVote := regrets(rule, fresh, func(int) bool { return true })
		for _, c := range rule.Certificates() {
			if c.Of == bound.GibbsGain {
				first, _ := regrets(fitLearner(t, Constant(offerPayoffs).Always("offer"), data).Rule, fresh, func(int) bool { return true })
				second, _ := regrets(fitLearner(t, Constant(offerPayoffs).Always("pass"), data).Rule, fresh, func(int) bool { return true })
				if truth := min(first, second) - trueGibbs; !(truth/2 < *c.Lower && *c.Lower < truth && c.Rigorous()) {
					t.Errorf("%v: want a limit a little below %g", c, truth)
				}
				continue
			}
			estimate, truth := gibbs, trueGibbs
			if c.Of == bound.VoteRegret {
				estimate, truth = vote, trueVote
			}
			if !(math.Abs(c.Estimate-estimate) <= 1e-9) || !(*c.Upper >= truth) || c.Rows != 2550 || !c.Rigorous() {
				t.Errorf("%v: want the estimate %g and a limit above %g", c, estimate, truth)
			}
		}
		if limit, constant := *rule.Certificates()[0].Upper, min(fit.Fitted.Always[0].Regret, fit.Fitted.Always[1].Regret); !(limit <= constant) {
			t.Errorf("the limit %g does not beat the constant rule's %g", limit, constant)
		}
	}
}

func TestRecursiveSaysWhenItIsIndicative(t *testing.T) {
	data := offers(t, 200, 1, nil)
	for _, b := range []RecursiveBuilder{Recursive(offerPayoffs).Blind(), Recursive(offerPayoffs.MaxRegret(9)).Preparation(0)} {
		fit := fitOffers(t, b, data)
		if slices.ContainsFunc(fit.Certificates(), bound.Certificate.Rigorous) || len(fit.Recursion.Caveats) != 1 {
			t.Errorf("got %v, and the caveats %q", fit.Certificates(), fit.Recursion.Caveats)
		}
	}
	// A rule that sees the stakes keeps to ceilings, and needs none declared.
	for _, c := range fitOffers(t, Recursive(offerPayoffs), data).Certificates() {
		if !c.Rigorous() || !strings.Contains(c.Scope, "could cost over") {
			t.Errorf("got %s", c)
		}
	}
}

func TestRecursiveComesBackWholeFromTheCache(t *testing.T) {
	b, data, o := Recursive(offerPayoffs.MaxRegret(9)).Baselines(), offers(t, 200, 1, nil), job.Options{CacheDir: t.TempDir()}
	first, again := fitOffers(t, b, data, o), fitOffers(t, b, data, o)
	if len(first.Recursion.Baselines) != 2 || !reflect.DeepEqual(first.Recursion, again.Recursion) {
		t.Errorf("got\n%v\nand then\n%v", first.Recursion, again.Recursion)
	}
}

func TestRecursiveReportsEveryMistake(t *testing.T) {
	_, err := Recursive(offerPayoffs).Steps(0).Gamma(2).Degree(-1).Preparation(1).Fit(t.Context(), nil)
	_, tooMany := Recursive(offerPayoffs).Steps(20).Fit(t.Context(), offers(t, 200, 1, nil))
	for want, err := range map[string]error{"Steps(0)": err, "Gamma(2)": err, "Degree(-1)": err, "Preparation(1)": err, "Steps(20)": tooMany} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if fit := fitOffers(t, Recursive(offerPayoffs), offers(t, 8, 1, nil)); len(fit.Certificates()) != 5 {
		t.Errorf("eight rows gave %v", fit)
	}
}
