package pbnb

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/ensemble"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// An orchard is data that suit trees. A fruit is ripe with a chance that depends
// on its size and its grove. Picking a ripe one earns its price, which may be 0
// and so leave no choice, and picking an unripe one costs 2.
type orchard struct {
	size, noise, price []float64
	grove, state       []string
}

var picking = Utility().Outcome("state", "ripe", "unripe").Actions("pick", "leave").
	Pays("pick", "ripe", "price").Pays("pick", "unripe", "-2").MaxRegret(6)

func newOrchard(rows int, seed uint64) (o orchard) {
	rng := rand.New(rand.NewPCG(seed, 11))
	for range rows {
		size, grove, chance, state := rng.Float64(), []string{"east", "north", "west"}[rng.IntN(3)], 0.05, "unripe"
		if size > 0.5 {
			chance = map[string]float64{"east": 0.95, "north": 0.95, "west": 0.4}[grove]
		}
		if rng.Float64() < chance {
			state = "ripe"
		}
		if rng.IntN(30) == 0 {
			size = math.NaN()
		}
		o.size, o.noise, o.price = append(o.size, size), append(o.noise, rng.Float64()), append(o.price, []float64{0, 1, 1, 6, 6}[rng.IntN(5)])
		o.grove, o.state = append(o.grove, grove), append(o.state, state)
	}
	return o
}

func (o orchard) table(t *testing.T) *table.Table {
	t.Helper()
	data, err := table.New(table.Numbers("size", o.size), table.Numbers("noise", o.noise), table.Numbers("price", o.price),
		table.Categories("grove", o.grove), table.Categories("state", o.state))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func (o orchard) fit(t *testing.T, l Learner, options ...job.Options) *Fit {
	t.Helper()
	fit, err := l.Fit(t.Context(), o.table(t), options...)
	if err != nil {
		t.Fatal(err)
	}
	return fit
}

func (o orchard) decide(t *testing.T, r *Rule) []Decision {
	t.Helper()
	decisions, err := r.Decide(o.table(t))
	if err != nil {
		t.Fatal(err)
	}
	return decisions
}

// regrets returns the mean regret of the vote, of one voter drawn by weight, and
// of two that err in tandem, from the decisions alone.
func (o orchard) regrets(t *testing.T, r *Rule) (vote, gibbs, tandem float64) {
	t.Helper()
	for i, d := range o.decide(t, r) {
		stake, wrong, erred := 2.0, d.VoteShare, d.Sign > 0
		if o.state[i] == "ripe" {
			stake, wrong, erred = o.price[i], 1-d.VoteShare, d.Sign < 0
		}
		stake /= float64(len(o.state))
		vote, gibbs, tandem = vote+stake*arith.Indicator(erred), gibbs+stake*wrong, tandem+stake*wrong*wrong
	}
	return vote, gibbs, tandem
}

// The factors 2 and 4 would hide a fault, so each certificate is held to the
// quantity that it multiplies, measured on fresh rows through Decide.
func TestForestCertificatesCoverFreshRows(t *testing.T) {
	train, fresh := newOrchard(6000, 1), newOrchard(30000, 2)
	base := Forest(picking).Trees(20)
	for name, b := range map[string]ForestBuilder{"default": base, "blind": base.Blind(), "pruned": base.Prune(3)} {
		fit := train.fit(t, b)
		vote, gibbs, tandem := fresh.regrets(t, fit.Rule)
		certificates := fit.Certificates()
		for i, truth := range []float64{4 * tandem, 2 * gibbs, gibbs} {
			if c := certificates[i]; !c.Rigorous() || !(truth < *c.Upper && *c.Upper < 2.5*truth) {
				t.Errorf("%s: %v, want it rigorous and a little above %.4f", name, c, truth)
			}
		}
		if got := certificates[2].Estimate; !(math.Abs(got-gibbs) <= 0.04) {
			t.Errorf("%s: the trees' regret is %.4f out of bag and %.4f on fresh rows", name, got, gibbs)
		}
		if constant := min(fit.Fitted.Always[0].Regret, fit.Fitted.Always[1].Regret); !(vote <= constant/2) {
			t.Errorf("%s: regret %.4f, against the better constant rule's %.4f", name, vote, constant)
		}
		if trees := len(fit.core.Form.TreeVote.Trees); name == "pruned" && trees != 3 {
			t.Errorf("pruned to %d trees, want 3", trees)
		}
	}
}

func TestForestHeedsEachRowsPayoffs(t *testing.T) {
	fit := newOrchard(6000, 3).fit(t, Forest(picking).Trees(20).Predictors("size", "grove").MinLeaf(40))
	// Ripe with chance 0.4, which is worth picking at a price above 3.
	west := orchard{[]float64{0.8, 0.8, 0.8}, make([]float64, 3), []float64{6, 1, 0}, slices.Repeat([]string{"west"}, 3), slices.Repeat([]string{"ripe"}, 3)}
	if d := west.decide(t, fit.Rule); d[0].Action != "pick" || d[1].Action != "leave" || d[2].VoteShare != 0 {
		t.Errorf("at prices of 6, 1 and 0 the decisions are %v", d)
	}
}

func TestForestComparisonScoresTheRuleThatDecides(t *testing.T) {
	o, base := newOrchard(1500, 4), Forest(picking).Trees(20).Holdout(Random(0.3))
	for name, b := range map[string]ForestBuilder{"tandem": base, "first order": base.Bound(ensemble.FirstOrder), "equal": base.EqualWeights()} {
		fit := o.fit(t, b)
		w := map[string]ensemble.Weighting{"first order": fit.Forest.Optimised[0], "tandem": fit.Forest.Optimised[1], "equal": fit.Forest.Equal}[name]
		if !(math.Abs(w.TestLoss-fit.HeldOut.Vote.Regret) <= 1e-12) {
			t.Errorf("%s: the weighting loses %g on the holdout, and the rule %g", name, w.TestLoss, fit.HeldOut.Vote.Regret)
		}
	}
}

// Coverage cannot see a leak through medians, levels or thresholds.
func TestTreesArePreparedWithoutTheCertifiedRows(t *testing.T) {
	o := newOrchard(1000, 5)
	forest, single := Forest(picking).Trees(5).Holdout(Random(0.2)), OccamTree(picking).Holdout(Random(0.2))
	before, tree := o.fit(t, forest), o.fit(t, single)
	for i, role := range before.Roles {
		if role == Holdout {
			o.size[i], o.grove[i], o.state[i] = 77, "south", "ripe"
		}
	}
	if !reflect.DeepEqual(before.core.Form, o.fit(t, forest).core.Form) || !reflect.DeepEqual(tree.Tree, o.fit(t, single).Tree) {
		t.Error("changing held-out rows changed a rule")
	}
	var prepared []float64
	for i, role := range before.Roles {
		if role == Preparation {
			prepared = append(prepared, o.size[i])
		} else if o.size[i] *= 0.9; i%3 == 0 {
			o.grove[i] = "south"
		}
	}
	if !reflect.DeepEqual(before.core.Encoder, o.fit(t, forest).core.Encoder) {
		t.Error("changing certified rows changed the encoding")
	}
	after := o.fit(t, single).Tree
	if after.Candidates[1].Complexity != tree.Tree.Candidates[1].Complexity || !slices.Contains(prepared, after.Root.Test.Threshold) {
		t.Errorf("the candidate tests, such as %+v, do not come from the preparation rows alone", after.Root.Test)
	}
	for _, l := range []Learner{forest.Preparation(0), single.Preparation(0)} {
		for _, c := range o.fit(t, l).Certificates() {
			if c.Rigorous() != (c.Sample == "held-out rows") {
				t.Errorf("with no preparation rows: %v", c)
			}
		}
	}
}

func TestOccamTreeIsSmallCertifiedAndReadable(t *testing.T) {
	fit := newOrchard(6000, 6).fit(t, OccamTree(picking))
	fresh := newOrchard(30000, 7)
	regret, _, _ := fresh.regrets(t, fit.Rule)
	c := fit.Certificates()[0]
	if c.Of != bound.VoteRegret || !c.Rigorous() || c.Rows != 4800 || !(regret < *c.Upper && *c.Upper < 1.6*regret) {
		t.Errorf("%v, want it a little above the regret on fresh rows, %.4f", c, regret)
	}
	if !strings.Contains(fit.String(), "leave if size ≤ 0.5") || slices.Contains(fit.Columns(), "noise") {
		t.Errorf("want a tree on size that does not read noise, got\n%v", fit)
	}
}

func TestOccamTreeCanAskForTheCommonestLevel(t *testing.T) {
	o := newOrchard(1000, 12)
	for i := range o.grove {
		o.grove[i], o.state[i] = []string{"east", "east", "north", "west", "south"}[i%5], "unripe"
		if i%5 < 2 {
			o.state[i] = "ripe"
		}
	}
	if tree := o.fit(t, OccamTree(picking)).Tree; tree.Best != 1 || !strings.HasPrefix(tree.Root.Test.Name, "grove = east") {
		t.Errorf("want one question about the east grove, got\n%s", tree.Root.Outline("pick", "leave"))
	}
}

func TestTreeRulesSurviveSavingAndCaching(t *testing.T) {
	o, fresh := newOrchard(800, 8), newOrchard(500, 9)
	for _, l := range []Learner{Forest(picking).Trees(10), OccamTree(picking)} {
		dir := t.TempDir()
		fit, again := o.fit(t, l, job.Options{CacheDir: dir}), o.fit(t, l, job.Options{CacheDir: dir})
		if !reflect.DeepEqual(fit.Forest, again.Forest) || !reflect.DeepEqual(fit.Tree, again.Tree) {
			t.Errorf("%T: the cache changed a section", l)
		}
		path := filepath.Join(dir, "rule.json")
		if err := fit.Save(path); err != nil {
			t.Fatal(err)
		}
		loaded, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(fresh.decide(t, fit.Rule), fresh.decide(t, loaded)) {
			t.Errorf("%T: the loaded rule decides differently", l)
		}
		if text, _ := os.ReadFile(path); !bytes.Contains(text, []byte("tree_vote")) {
			t.Errorf("%T: the file holds no tree vote", l)
		}

		vote := fit.core.Form.TreeVote
		for name, value := range map[string]*float64{"weight": &vote.Weights[0], "leaf": &vote.Trees[0].Value[len(vote.Trees[0].Value)-1]} {
			*value += 2
			if err := fit.Save(path); err != nil {
				t.Fatal(err)
			}
			if _, err := Load(path); err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("%T: loading a bad %s gave %v", l, name, err)
			}
			*value -= 2
		}
	}
}

func TestTreesCopeWithTinyTables(t *testing.T) {
	o := newOrchard(12, 10)
	fit := o.fit(t, Forest(picking))
	if len(fit.Certificates()) > 0 || !strings.Contains(strings.Join(fit.Warnings, " "), "no out-of-bag certificate") {
		t.Errorf("want a warning and no certificate, got %q and %v", fit.Warnings, fit.Certificates())
	}
	if fit = o.fit(t, OccamTree(picking).Predictors("noise")); fit.Tree.Best != 0 || len(o.decide(t, fit.Rule)) != 12 {
		t.Errorf("want a single leaf, got\n%v", fit)
	}
}

func TestTreeBuildersReportEveryMistake(t *testing.T) {
	for err, wants := range map[error][]string{
		Forest(picking).Trees(0).MinLeaf(0).SampleShare(0).Prune(5).Bound(ensemble.C2).Preparation(1).Err(): {
			"Trees(0)", "MinLeaf(0)", "SampleShare(0)", "Prune(5)", `Bound("C2")`, "Preparation(1)",
		},
		OccamTree(picking).Thresholds(0).MaxDepth(-1).DepthPrior("").Confidence(1).Err(): {
			"Thresholds(0)", "MaxDepth(-1)", `DepthPrior("")`, "Confidence(1)",
		},
	} {
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want it to name %s", err, want)
			}
		}
	}
}
