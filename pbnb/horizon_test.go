package pbnb_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// markets has rows in no order, from 30 firms over some periods. The times t are unevenly spaced, and period counts them.
func markets(periods int) *table.Table {
	rng, columns := rand.New(rand.NewPCG(5, 29)), map[string][]float64{}
	for _, place := range rng.Perm(periods * 30) {
		period, x := float64(place/30), rng.NormFloat64()
		for name, v := range map[string]float64{
			"period": period, "t": period * period, "firm": float64(place % 30), "x": x, "y": float64(oneIf(x > rng.NormFloat64())),
		} {
			columns[name] = append(columns[name], v)
		}
	}
	var all []*table.Column
	for _, name := range []string{"period", "t", "firm", "x", "y"} {
		all = append(all, table.Numbers(name, columns[name]))
	}
	return must(table.New(all...))
}

// splitter is a trainer that reports the periods on either side of each division of its rows.
type splitter struct {
	report func(what string, earlier, later []float64)
}

func (s splitter) Train(ctx context.Context, p learn.Problem, o job.Options) (learn.Result, error) {
	column := columnOf(p.Cases().Predictors, "period")
	periods := func(rows []int) (all []float64) {
		for _, i := range rows {
			all = append(all, column.Float(i))
		}
		return all
	}
	if preparation, certified := p.Preparation(); len(preparation) < p.Len() {
		s.report("preparation", periods(preparation), periods(certified))
	}
	for _, count := range []int{2, 5} {
		for _, f := range p.Folds(count) {
			s.report("inner fold", periods(f.Train), periods(f.Test))
		}
	}
	return learn.ProbabilityFunc(func(c learn.Case) float64 { return 1 / (1 + math.Exp(-c.Float("x"))) }).Train(ctx, p, o)
}

func TestNoSplitShowsAnOutcomeBeforeItIsKnown(t *testing.T) {
	data := markets(100)
	where := func(is func(row int) bool) (periods []float64) {
		for i := range data.Len() {
			if is(i) {
				periods = append(periods, columnOf(data, "period").Float(i))
			}
		}
		return periods
	}
	for _, s := range []table.Sampling{
		{Time: "t", Horizon: 6, Independent: true},
		{Time: "t", Horizon: 6, Clusters: "t", MaxCluster: 30},
		{Time: "t", Horizon: 6, Clusters: "firm"},
		{Time: "t", Horizon: 1, Clusters: "firm"},
	} {
		met := map[string]bool{}
		check := func(what string, earlier, later []float64) {
			met[what] = true
			if gap := slices.Min(later) - slices.Max(earlier); gap != float64(s.Horizon) {
				t.Errorf("%s, %s: testing starts %g periods after the last that is learnt from", s, what, gap)
			}
		}
		sampled := must(data.Sampled(s))
		learner := func(u pbnb.UtilityBuilder) pbnb.CustomBuilder {
			return pbnb.Custom("splitter", u, splitter{check}).Predictors("x", "period").Preparation(0.4)
		}
		for _, split := range []pbnb.Split{pbnb.Random(0.3), pbnb.Last(0.3)} {
			fit := fitTo(t, learner(winOrLose.Budget(0.3)).Holdout(split), sampled)
			role := func(roles ...pbnb.Role) []float64 {
				return where(func(i int) bool { return slices.Contains(roles, fit.Roles[i]) })
			}
			check("calibration", role(pbnb.Preparation, pbnb.Training), role(pbnb.Calibration))
			check("holdout", role(pbnb.Preparation, pbnb.Training, pbnb.Calibration), role(pbnb.Holdout))

			comparison := pbnb.Compare(winOrLose, sampled).Split(split).Learner("splitter", learner(winOrLose))
			must(comparison.Run(t.Context()))
			for _, fold := range must(comparison.Folds()).Columns() {
				part := func(name string) []float64 { return where(func(i int) bool { return fold.Text(i) == name }) }
				check("comparison", part("train"), part("test"))
			}
		}
		if len(met) != 5 {
			t.Errorf("%s: only these splits were met: %v", s, met)
		}
	}
}

func TestFewPeriodsUnderAHorizon(t *testing.T) {
	data := must(markets(14).Sampled(table.Sampling{Time: "t", Horizon: 13, Independent: true}))
	folds := 0
	only := splitter{func(what string, earlier, later []float64) {
		folds++
		if slices.Max(earlier) != 0 || slices.Min(later) != 13 {
			t.Errorf("%s: it learns up to period %g, and tests from %g", what, slices.Max(earlier), slices.Min(later))
		}
	}}
	fitTo(t, pbnb.Custom("splitter", winOrLose, only).Predictors("x", "period").Preparation(0.4), data)
	if folds != 2 {
		t.Errorf("there were %d divisions, want one fold for each of two counts", folds)
	}
	if fit := fitTo(t, pbnb.Gibbs(winOrLose).Predictors("x").Particles(8), data); fit.HeldOut != nil {
		t.Errorf("%d rows were held out", fit.HeldOut.Rows)
	}
}

func TestAWrongHorizonSaysWhy(t *testing.T) {
	data := placebo(60, 1, rand.New(rand.NewPCG(6, 29)))
	led := must(must(overHorizon(data, 0).Derive("y", "lead(x, 4) > x ? 1 : 0")).Filter("t < 50"))
	state := func(s table.Sampling) error { _, err := data.Sampled(s); return err }
	fit := func(data *table.Table) error { _, err := followX.Holdout(halved).Fit(t.Context(), data); return err }
	_, compared := pbnb.Compare(winOrLose, overHorizon(data, 20)).Learner("x", followX).Run(t.Context())
	for want, err := range map[string]error{
		"Horizon is -1":                  state(table.Sampling{Time: "t", Horizon: -1}),
		"Independent rows have no Time":  state(table.Sampling{Horizon: 2, Independent: true}),
		"name their Time":                fit(must(data.Sampled(table.Sampling{Horizon: 2}))),
		"a Horizon of 20 needs more":     fit(overHorizon(data, 20)),
		"after its gaps there are 0":     fit(overHorizon(data, math.MaxInt)),
		"state a Horizon of at least 4":  fit(overHorizon(led, 3)),
		"under a Horizon of 20, a fold ": compared,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAHorizonTakesADateThatIsFound(t *testing.T) {
	data, days := placebo(100, 1, rand.New(rand.NewPCG(7, 29))), make([]string, 100)
	for i := range days {
		days[i] = time.Date(2020, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	data = must(must(must(data.Drop("t")).With(table.Categories("day", days))).Sampled(table.Sampling{Horizon: 4}))
	fit := fitTo(t, followX.Holdout(halved), data)
	if fit.Sampling() != (table.Sampling{Time: "day", Horizon: 4}) || fit.Fitted.Rows != 47 {
		t.Errorf("%d rows were fitted under %s", fit.Fitted.Rows, fit.Sampling())
	}
	if !strings.Contains(fit.String(), "3 rows were not used, so that no outcome is learnt before it is known.") {
		t.Errorf("it does not say why rows were left out: %s", fit)
	}
	// The first fold learns from 17 rows, which are too few to show their time.
	c := must(pbnb.Compare(winOrLose, data).Learner("x", followX).Run(t.Context()))
	if e := c.Entries[0].Payoff; c.Rows != 80 || e.Clusters != 20 || e.Degrees != 7 {
		t.Errorf("%d rows were tested, and gave %+v", c.Rows, e)
	}
	sweep := must(pbnb.Sensitivity(func(float64) pbnb.Learner { return followX }, data).Assumed("n", 1).Over(2).Run(t.Context()))
	if got := sweep.Points[0].Fixed; got != c.Entries[0].Payoff {
		t.Errorf("a sweep gives %+v, and a comparison %+v", got, c.Entries[0].Payoff)
	}
}

func TestCertifyKeepsToTheHorizonOfARule(t *testing.T) {
	raw := must(placebo(300, 1, rand.New(rand.NewPCG(8, 29))).Drop("y"))
	led := must(overHorizon(raw, 0).Derive("y", "lead(x, 5) > x ? 1 : 0"))
	fit := fitTo(t, pbnb.ML(winOrLose).Predictors("x"), must(led.Filter("t < 100")))
	if fit.Sampling().Horizon != 5 || !strings.Contains(fmt.Sprint(fit.Notes), "lead of 5") {
		t.Errorf("the fit has %s, and notes %q", fit.Sampling(), fit.Notes)
	}
	path := filepath.Join(t.TempDir(), "rule")
	if err := fit.Save(path); err != nil {
		t.Fatal(err)
	}
	request := pbnb.Certify(must(pbnb.Load(path)))
	// The outcomes of periods 99 and 294 are the last that the rule learnt from, and the last that are known.
	for stated, first := range map[int]int{0: 104, 8: 107} {
		c := must(request.On(t.Context(), overHorizon(raw, stated)))
		if c.Monitor.Looks[0].Time != fmt.Sprint(first) || c.Scores.Rows != 295-first || c.Sampling().Horizon != max(stated, 5) {
			t.Errorf("stating %d, it certifies %d rows from %s under %s", stated, c.Scores.Rows, c.Monitor.Looks[0].Time, c.Sampling())
		}
		if !c.Headlines()[0].Rigorous() {
			t.Errorf("stating %d: %s", stated, c.Headlines()[0])
		}
	}
	if _, err := request.On(t.Context(), overHorizon(raw, 4)); err == nil || !strings.Contains(err.Error(), "at least 5") {
		t.Errorf("a horizon short of the lead gives %v", err)
	}
	renamed := must(must(raw.Derive("week", "t")).Sampled(table.Sampling{Time: "week"}))
	stated := fitTo(t, followX, overHorizon(placebo(50, 3, rand.New(rand.NewPCG(9, 29))), 3))
	c := must(pbnb.Certify(stated).Unseen().On(t.Context(), must(renamed.Derive("y", "x > 1 ? 1 : 0"))))
	if !asksForHorizon(c.Headlines()[0]) {
		t.Errorf("the horizon was taken over for another time: %s", c.Headlines()[0])
	}
}

func TestAHorizonIsPartOfATable(t *testing.T) {
	data := placebo(20, 1, rand.New(rand.NewPCG(10, 29)))
	none, one, six := overHorizon(data, 0), overHorizon(data, 1), overHorizon(data, 6)
	if none.Fingerprint() == one.Fingerprint() || one.Fingerprint() == six.Fingerprint() {
		t.Error("the fingerprint leaves out the horizon")
	}
	if got := six.Sampling().String(); got != `Time "t" and Horizon 6` {
		t.Errorf("it reads %s", got)
	}
}

// Outcomes that overlap by 12 periods vary about 8 times as much as independent ones would, over a long run.
func TestErrorsOfSubgroupsAndCoefficientsAllowForOverlap(t *testing.T) {
	data := must(placebo(2000, 12, rand.New(rand.NewPCG(11, 29))).Derive("all", "1"))
	var errors [2][3]float64
	for k, s := range []table.Sampling{{Independent: true}, {Time: "t"}} {
		sampled := must(data.Sampled(s))
		term := fitTo(t, pbnb.ML(winOrLose).Predictors("x"), sampled).Linear.Terms[1]
		c := must(pbnb.Compare(winOrLose, sampled).Learner("x", followX).Run(t.Context()))
		group := must(c.Subgroups("x", "all")).Groups[0]
		errors[k] = [3]float64{term.SE, group.Payoff.SE, group.ActionRate.Upper - group.ActionRate.Lower}
		if (term.Degrees == 63) != (s.Time != "") {
			t.Errorf("%s: the coefficient has %d degrees", s, term.Degrees)
		}
	}
	for j, name := range []string{"a coefficient", "a subgroup's payoff", "a subgroup's rate"} {
		if ratio := errors[1][j] / errors[0][j]; !(ratio > 2 && ratio < 6) {
			t.Errorf("under a time, the error of %s is %.2f times as large", name, ratio)
		}
	}
}
