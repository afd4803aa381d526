package pbnb_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

func says(texts []string, parts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
	})
}

func logitHalved(u pbnb.UtilityBuilder) pbnb.MLBuilder { return pbnb.ML(u).Holdout(pbnb.Random(0.5)) }

func TestTheDefaultSpeaksOfOneRule(t *testing.T) {
	data, model := newTrap(t, 6).usualRows(400), pbnb.Gibbs(winOrLose).Particles(16)
	fit := fitTo(t, model, data)
	if fit.HeldOut.Rows != 200 || slices.Contains(fit.Roles, pbnb.Preparation) || strings.Contains(fit.String(), "randomised") {
		t.Error(fit)
	}
	if slices.ContainsFunc(fit.Certificates(), func(c bound.Certificate) bool { return !c.Rigorous() }) {
		t.Error(fit.Certificates())
	}
	if c := must(fit.Bound(bound.GibbsGain).Certificate()); !says(c.Caveats, "Preparation") {
		t.Errorf("on request, want an indicative bound: %s", c)
	}
	if c := must(fitTo(t, model.Preparation(0.5), data).Bound(bound.GibbsGain).Certificate()); !c.Rigorous() {
		t.Error(c)
	}
	for _, m := range []pbnb.GibbsBuilder{model.NoHoldout(), model.TightestLambda()} {
		if fit := fitTo(t, m, data); fit.HeldOut != nil || fit.Headlines()[0].Of != bound.GibbsGain || !fit.Headlines()[0].Rigorous() {
			t.Error(fit)
		}
	}
}

// wrapped is a user's learner that has one of ours inside.
type wrapped struct{ pbnb.Learner }

func (w wrapped) Fit(ctx context.Context, t *table.Table, o ...job.Options) (*pbnb.Fit, error) {
	return w.Learner.Fit(ctx, t, o...)
}

func TestComparisonsLearnFromAllTheirRows(t *testing.T) {
	model := pbnb.Gibbs(winOrLose).Particles(16)
	c := must(pbnb.Compare(winOrLose, newTrap(t, 7).usualRows(200)).Split(pbnb.Random(0.5)).Learner("all", model.NoHoldout()).
		Learner("default", model).Learner("wrapped", wrapped{model}).Learner("half", model.Holdout(pbnb.Random(0.5))).Run(t.Context()))
	if c.Entries[1].Gain.SE != 0 || c.Entries[2].Gain.SE != 0 || c.Entries[3].Gain.SE == 0 {
		t.Error(c)
	}
}

// untidy has sorted dates and a running number.
func untidy(r trap, n int, from time.Time) *table.Table {
	data, days := r.usualRows(n), make([]string, n)
	for i := range days {
		days[i] = from.AddDate(0, 0, i/2).Format(time.DateOnly)
	}
	return must(data.With(table.Categories("opened", days), column("ref", n, func(i int) float64 { return float64(3 * i) })))
}

var newYear = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func TestEachActionIsSaidAndCanBeOverruled(t *testing.T) {
	data, model := untidy(newTrap(t, 8), 300, newYear), logitHalved(winOrLose)
	fit := fitTo(t, model, data)
	if !slices.Equal(fit.Columns(), []string{"x", "u", "v"}) || fit.Sampling().Time != "opened" || slices.Index(fit.Roles, pbnb.Holdout) != 150 {
		t.Error(fit)
	}
	if len(fit.Notes) != 3 || !says(fit.Notes, `"ref"`, "Predictors") || !says(fit.Notes, `"opened"`, "Independent") || fit.Warnings != nil {
		t.Errorf("%q, with the warnings %q", fit.Notes, fit.Warnings)
	}
	if !fit.Headlines()[0].Rigorous() || !strings.Contains(fit.String(), fit.Notes[0]) {
		t.Error(fit)
	}
	if kept := fitTo(t, model.Predictors("x", "ref"), data); len(kept.Columns()) != 2 || kept.Sampling().Time != "opened" {
		t.Error(kept)
	}
	if plain := fitTo(t, model, must(data.Sampled(table.Sampling{Independent: true}))); !plain.Sampling().Plain() || len(plain.Columns()) != 3 {
		t.Error(plain)
	}
	if own := fitTo(t, model, must(data.Sampled(table.Sampling{Time: "ref"}))); own.Sampling().Time != "ref" {
		t.Error(own)
	}
	// No theorem covers the fitted rows under a Time, and yet a fit that did not ask for one goes on.
	tightest := fitTo(t, pbnb.Gibbs(winOrLose).Particles(16).TightestLambda(), data)
	if !says(tightest.Headlines()[0].Caveats, `Time "opened"`) {
		t.Error(tightest)
	}
	folds := must(pbnb.Compare(winOrLose, data).Folds())
	if first := folds.Columns()[0]; first.Text(0) != "train" || !first.IsMissing(299) {
		t.Error("a comparison trains on later rows")
	}
}

func TestSortedDatesThatCannotBeATimeCastDoubt(t *testing.T) {
	data := untidy(newTrap(t, 9), 100, newYear)
	days := make([]string, data.Len())
	for i := 1; i < len(days); i++ {
		days[i] = columnOf(data, "opened").Text(i)
	}
	fit := fitTo(t, logitHalved(winOrLose), must(data.With(table.Categories("opened", days))))
	if !says(fit.Headlines()[0].Caveats, `"opened"`, "row 1 has no value") {
		t.Error(fit)
	}
}

func TestOneThresholdForGivingTheOutcomeAway(t *testing.T) {
	r := newTrap(t, 10)
	withSensor := func(data *table.Table) *table.Table { // It is wrong in one row of twenty.
		y := columnOf(data, "y")
		return must(data.With(column("sensor", data.Len(), func(i int) float64 { return 10 + 3.3*y.Float(i) + r.NormFloat64() })))
	}
	data, later := withSensor(r.usualRows(800)), withSensor(r.usualRows(20))
	paid := pbnb.Utility().Outcome("y", "1", "0").Payoffs("sensor", -10, 0, 0).MaxRegret(30)
	for name, c := range map[string]struct {
		model    pbnb.MLBuilder
		rigorous bool
	}{
		"a predictor":           {logitHalved(winOrLose), false},
		"a named predictor":     {logitHalved(winOrLose).Predictors("sensor"), false},
		"excluded":              {logitHalved(winOrLose).Exclude("sensor"), true},
		"known":                 {logitHalved(winOrLose.Known("Sensor")), true},
		"in a payoff":           {logitHalved(paid), false},
		"in a payoff alone":     {logitHalved(paid).Exclude("sensor"), false},
		"in a blind payoff":     {logitHalved(paid).Exclude("sensor").Blind(), true},
		"in a payoff and known": {logitHalved(paid.Known("sensor")), true},
	} {
		fit := fitTo(t, c.model, data)
		if fit.Headlines()[0].Rigorous() != c.rigorous || says(fit.Warnings, "sensor") == c.rigorous {
			t.Errorf("%s: %s, with the warnings %q", name, fit.Headlines(), fit.Warnings)
		}
		// The new rows are too few to show it again.
		question := pbnb.Certify(saved(t, fit)).Unseen()
		if certifyOn(question, later).Headlines()[0].Rigorous() != c.rigorous || !certifyOn(question.Known("sensor"), later).Headlines()[0].Rigorous() {
			t.Errorf("%s: %s", name, certifyOn(question, later))
		}
	}
	if _, err := logitHalved(winOrLose.Known("censor")).Fit(t.Context(), data); err == nil || !strings.Contains(err.Error(), `Known("censor")`) {
		t.Errorf("a misspelt column gave %v", err)
	}
}

func TestAdviceToDropRowsSaysWhatItCosts(t *testing.T) {
	data := newTrap(t, 11).usualRows(30)
	labels := slices.Repeat([]string{"1", "0", ""}, 10)
	_, err := pbnb.ML(winOrLose).Fit(t.Context(), must(data.With(table.Categories("y", labels))))
	if !strings.Contains(fmt.Sprint(err), "accepted applicants") {
		t.Error(err)
	}
}

func TestWhatTheTableShows(t *testing.T) {
	const n = 900
	r := newTrap(t, 17)
	rows := r.usualRows(n)
	with := func(columns ...*table.Column) *table.Table { return must(rows.With(columns...)) }
	counting := func(name string, from, every int) *table.Column {
		return column(name, n, func(i int) float64 { return float64(from + i/every) })
	}
	drawn := func(name string, from, values int) *table.Column {
		return column(name, n, func(int) float64 { return float64(from + r.IntN(values)) })
	}
	trait := func(name string, of *table.Column) *table.Column {
		return column(name, n, func(i int) float64 { return math.Sin(100 * of.Float(i)) })
	}
	customer, product, kind, level := counting("customer_id", 0, 9), drawn("product_id", 0, 100), drawn("kind", 0, 4), drawn("level", 0, 3)
	indicators := []*table.Column{columnOf(rows, "y")}
	for _, c := range []*table.Column{kind, level} {
		for k := range c.Levels() {
			indicators = append(indicators, column(fmt.Sprint(c.Name(), k), n, func(i int) float64 { return float64(oneIf(c.Code(i) == k)) }))
		}
	}
	for name, c := range map[string]struct {
		data   *table.Table
		want   table.Sampling
		extra  int // Predictors besides the usual three.
		caveat string
	}{
		"days with a time of day": {data: with(column("at", n, func(i int) float64 { return 45000 + float64(i)/3.7 })), want: table.Sampling{Time: "at"}},
		"days with a late entry": {
			data: with(column("at", n, func(i int) float64 { return float64(45000 + i/3 - 50*oneIf(i == 400)) })), want: table.Sampling{Time: "at"},
		},
		"months as numbers": {
			data: with(column("at", n, func(i int) float64 { return float64(202001 + i/300*100 + i%300/25) })), want: table.Sampling{Time: "at"},
		},
		"salaries":            {data: with(drawn("salary", 30000, 20000)), extra: 1},
		"names that mislead":  {data: with(drawn("body_mass_index", 10, 60), drawn("sales_to_date", 20000, 1e6)), extra: 2},
		"indicators":          {data: must(table.New(indicators...)), extra: 4},
		"orders of customers": {data: with(counting("order_id", 0, 3), customer), want: table.Sampling{Clusters: "customer_id"}},
		"products of no kind": {data: with(product, customer, trait("age", customer)), want: table.Sampling{Clusters: "customer_id"}, extra: 1},
		"units that cross":    {data: with(customer, product), want: table.Sampling{Clusters: "customer_id"}, caveat: "one way only"},
	} {
		fit := fitTo(t, logitHalved(winOrLose), c.data)
		caveats := fit.Headlines()[0].Caveats
		if fit.Sampling() != c.want || len(fit.Columns()) != 3+c.extra || (c.caveat == "") != (caveats == nil) || caveats != nil && !says(caveats, c.caveat) {
			t.Errorf("%s: %s", name, fit)
		}
	}
}

func TestCopiesThatFavourAnOutcomeAreNeverRigorous(t *testing.T) {
	data := must(must(newTrap(t, 18).usualRows(400).Derive("y", "y * (u > 0)")).With(column("shop", 400, func(i int) float64 { return float64(i / 4) })))
	for _, times := range [][2]int{{1, 4}, {2, 6}} {
		var rows []int
		for i := range data.Len() {
			rows = append(rows, slices.Repeat([]int{i}, times[int(columnOf(data, "y").Float(i))])...)
		}
		for _, s := range []table.Sampling{{}, {Clusters: "shop"}} {
			fit := fitTo(t, logitHalved(winOrLose), must(must(data.Rows(rows)).Sampled(s)))
			if !says(fit.Headlines()[0].Caveats, "oversampled") {
				t.Errorf("copied %v times, with %s: %s", times, s, fit)
			}
		}
	}
}

func TestAPlaceholderDoesNotSetTheCap(t *testing.T) {
	guests := column("customer_id", 600, func(i int) float64 { return float64(i * oneIf(i%3 > 0)) })
	data := must(newTrap(t, 19).usualRows(600).With(guests))
	for seed := range uint64(4) {
		if gain := fitTo(t, logitHalved(winOrLose).Seed(seed), data).Headlines()[0]; !(*gain.Lower > 0) || !strings.Contains(gain.Scope, "as one row") {
			t.Error(gain)
		}
	}
}
