package problem

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

func orFail[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-9 }

var (
	lending = payoff.Spec{
		Column: "y", Outcomes: [2]string{"1", "0"}, Actions: [2]string{"lend", "refuse"},
		Pays: [2][2]string{{"amount", "-2 * amount"}},
	}
	offer = payoff.Spec{
		Column: "arm", Outcomes: [2]string{"1", "0"}, Actions: [2]string{"treat", "withhold"},
		Trial: payoff.Trial{Reward: "y", Range: [2]float64{0, 1}, Propensity: "0.5"},
	}
)

func cautious(spec payoff.Spec) payoff.Spec {
	spec.Cautious = spec.Actions[1]
	return spec
}

func budgeted(spec payoff.Spec) payoff.Spec {
	spec.Constraints = []payoff.Constraint{{Of: bound.ActionRate, Limit: 0.2}}
	return spec
}

// customers returns 600 rows in which y has the log odds 3x, whatever the arm. Those that
// are redrawn come from another population, with greater amounts and weights.
func customers(t *testing.T, stated table.Sampling, redrawn []int) *table.Table {
	t.Helper()
	names := []string{"x", "y", "arm", "amount", "weight", "firm"}
	rows := make([][]float64, 600)
	for i := range rows {
		rng, scale := sampling.Stream(uint64(i), "customer"), 1.0
		if slices.Contains(redrawn, i) {
			rng, scale = sampling.Stream(uint64(i), "redrawn"), 3
		}
		x := scale * rng.NormFloat64()
		y := arith.Indicator(rng.Float64() < formula.Logistic(3*x))
		arm := float64(rng.IntN(2))
		amount, weight := scale*(1+rng.Float64()), scale*(1+rng.Float64())
		rows[i] = []float64{x, y, arm, amount, weight, float64(i / 3)}
	}
	return orFail(orFail(table.FromRows(rows, names...))(t).Sampled(stated))(t)
}

// taskOf returns a task before its pilot. If it is divided, half of the rows are held out,
// and half of the others prepare.
func taskOf(t *testing.T, data *table.Table, spec payoff.Spec, divided bool, predictors ...string) Task {
	t.Helper()
	scheme, needs := sampling.Scheme{}, sampling.Needs{Calibration: spec.Constraints != nil}
	if divided {
		scheme, needs.Preparation = sampling.Scheme{Kind: sampling.Random, Share: 0.5}, 0.5
	}
	rewards := orFail(spec.Read(data))(t)
	return Task{
		Predictors: orFail(data.Select(predictors...))(t),
		Rewards:    rewards,
		Plan:       orFail(scheme.Plan(rewards.Design, data.Len(), needs, 1))(t),
		Policy:     rule.NewPolicy(spec, false),
		Conditions: certify.Conditions{Confidence: 0.95, Seed: 1, MaxRegret: orFail(rewards.Ceiling())(t).Value},
		Stated:     data.Sampling(),
		Unprepared: "No rows prepare.",
	}
}

func problemOf(t *testing.T, task Task) *Problem {
	t.Helper()
	return orFail(New(orFail(Pilot(t.Context(), task))(t)))(t)
}

// knowing is a rule with the true probabilities of the customers.
var knowing = &rule.Rule{Score: rule.Score{
	Forecaster: learn.ProbabilityFunc(func(c learn.Case) float64 { return formula.Logistic(3 * c.Float("x")) }),
}}

// policiesOf returns those that the knowing rule may have.
func policiesOf(t *testing.T, p *Problem) (policies []rule.Policy) {
	t.Helper()
	calibration := orFail(p.Calibration(t.Context(), knowing))(t)
	if calibration == nil {
		return []rule.Policy{p.task.Policy}
	}
	for _, candidate := range orFail(calibration.Candidates(t.Context()))(t) {
		policies = append(policies, candidate.Policy)
	}
	return policies
}

// exposed returns all that a trainer can learn from a problem, and the policies that follow.
func exposed(t *testing.T, p *Problem) map[string]any {
	t.Helper()
	var rows []learn.Row
	for i := range p.Len() {
		rows = append(rows, p.Row(i))
	}
	preparation, certified := p.Preparation()
	limit, err := p.GainLimit(slices.Repeat([]float64{0.4}, p.Len()), 1)
	x := orFail(p.Cases().Predictors.Column("x"))(t)
	return map[string]any{
		"rows":        rows,
		"predictors":  []any{p.Cases().Predictors.Fingerprint(), x.Levels()},
		"cutoffs":     p.Cases().Cutoffs,
		"preparation": [][]int{preparation, certified},
		"folds":       p.Folds(3),
		"max regret":  p.MaxRegret(),
		"gain limit":  []any{limit, err == nil},
		"policies":    policiesOf(t, p),
		"payoffs":     p.task.Rewards.Spec,
	}
}

func TestHeldOutRowsLeaveNoTraceInAProblem(t *testing.T) {
	for name, spec := range map[string]payoff.Spec{
		"plain": lending, "cautious": cautious(lending), "budget": budgeted(lending),
		"cautious budget": budgeted(cautious(lending)), "trial": offer, "trial budget": budgeted(offer),
	} {
		for _, stated := range []table.Sampling{
			{}, {Weights: "weight", MaxWeight: 7}, {Clusters: "firm", MaxCluster: 4}, {Time: "firm"},
		} {
			task := taskOf(t, customers(t, stated, nil), spec, true, "x")
			want := exposed(t, problemOf(t, task))
			got := exposed(t, problemOf(t, taskOf(t, customers(t, stated, task.Plan.Held), spec, true, "x")))
			for part := range want {
				if !reflect.DeepEqual(got[part], want[part]) {
					t.Errorf("%s under %s: the held-out rows change the %s", name, stated, part)
				}
			}
		}
	}
}

func TestAProblemsRowsWorkedByHand(t *testing.T) {
	// The last row loses nothing if it is bad, so it leaves no choice.
	const csv = "gain,loss,y,weight,firm\n1,3,1,1,a\n6,2,0,4,b\n2,0,0,1,a\n"
	stated := table.Sampling{Weights: "weight", Clusters: "firm"}
	data := orFail(orFail(table.Parse(strings.NewReader(csv)))(t).Sampled(stated))(t)
	spec := lending
	spec.Pays = [2][2]string{{"gain", "-loss"}}
	for _, blind := range []bool{false, true} {
		task := taskOf(t, data, spec, false, "gain")
		task.Policy.Blind = blind
		p := problemOf(t, task)
		cutoffs := []float64{0.75, 0.25, 0.5}
		if blind {
			cutoffs = []float64{0.5, 0.5, 0.5}
		}
		if !slices.Equal(p.Cases().Cutoffs, cutoffs) || p.MaxRegret() != 6 {
			t.Errorf("blind %t: the cutoffs are %v, and the largest regret is %g",
				blind, p.Cases().Cutoffs, p.MaxRegret())
		}
		a, b := p.Row(0).Unit, p.Row(1).Unit
		for i, want := range []learn.Row{
			{Advantage: 1, First: true, Asked: true, Weight: 0.5, Unit: a},
			{Advantage: -2, Asked: true, Weight: 2, Unit: b},
			{Asked: blind, Weight: 0.5, Unit: a},
		} {
			if p.Row(i) != want || a == b {
				t.Errorf("blind %t: row %d is %+v, want %+v", blind, i, p.Row(i), want)
			}
		}
	}
}

func TestNoStakeExceedsTheLargestRegret(t *testing.T) {
	data := customers(t, table.Sampling{Weights: "weight", MaxWeight: 7}, nil)
	for _, spec := range []payoff.Spec{lending, cautious(lending), offer} {
		p := problemOf(t, taskOf(t, data, spec, true, "x"))
		for i := range p.Len() {
			if row := p.Row(i); !(row.Stake() <= p.MaxRegret()) || row.Asked && row.First != (row.Advantage > 0) {
				t.Fatalf("%+v: row %d is %+v, and the largest regret is %g", spec, i, row, p.MaxRegret())
			}
		}
	}
}

func TestATrainerCannotChangeItsProblem(t *testing.T) {
	data := customers(t, table.Sampling{}, nil)
	p, untouched := problemOf(t, taskOf(t, data, lending, true, "x")), problemOf(t, taskOf(t, data, lending, true, "x"))
	preparation, certified := p.Preparation()
	clear(preparation)
	clear(certified)
	clear(p.Cases().Cutoffs)
	clear(p.Folds(3)[0].Test)
	if !reflect.DeepEqual(exposed(t, p), exposed(t, untouched)) {
		t.Error("writing into what the problem returned has changed it")
	}
}

func TestPredictorsLeaveOutWhatNewCasesLack(t *testing.T) {
	data := customers(t, table.Sampling{Weights: "weight", Clusters: "firm"}, nil)
	data = orFail(data.Derive("later", "y + x"))(t)
	vouched := lending
	vouched.Known = []string{"later"}
	var unnamed setting.Optional[[]string]
	for _, c := range []struct {
		spec          payoff.Spec
		named         setting.Optional[[]string]
		exclude, want []string
	}{
		{lending, unnamed, []string{"ARM"}, []string{"x", "amount"}},
		{vouched, unnamed, []string{"ARM"}, []string{"x", "amount", "later"}},
		{offer, unnamed, nil, []string{"x", "amount"}},
		{lending, setting.Some([]string{"firm", "X", "x"}), nil, []string{"firm", "x"}},
	} {
		if got := orFail(Predictors(certify.Survey{Table: data, Stated: data.Sampling()}, c.spec, c.named, c.exclude))(t).Columns; !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	for _, name := range []string{"y", "arm", "weight", "absent"} {
		if _, err := Predictors(certify.Survey{Table: data, Stated: data.Sampling()}, offer, setting.Some([]string{name}), nil); err == nil {
			t.Errorf("%q was accepted as a predictor", name)
		}
	}
}

func TestALabelIsAPredictorOnlyIfItIsNamed(t *testing.T) {
	lines := make([]float64, 600)
	floats.Span(lines, 1, 600)
	data := orFail(orFail(customers(t, table.Sampling{}, nil).Select("x", "y"))(t).With(table.Numbers("line", lines)))(t)
	got := orFail(Predictors(certify.Survey{Table: data, Stated: data.Sampling()}, lending, setting.Optional[[]string]{}, nil))(t)
	if !slices.Equal(got.Columns, []string{"x"}) || len(got.Notes) != 1 || !strings.Contains(got.Notes[0], `"line"`) {
		t.Errorf("by default: got %+v", got)
	}
	got = orFail(Predictors(certify.Survey{Table: data, Stated: data.Sampling()}, lending, setting.Some([]string{"line"}), nil))(t)
	if !reflect.DeepEqual(got, Choice{Columns: []string{"line"}}) {
		t.Errorf("if it is named: got %+v", got)
	}
}
