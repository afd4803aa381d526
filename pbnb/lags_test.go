package pbnb_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/table"
)

// levelsFile returns some months, counted from January 1990, of one series whose changes persist.
func levelsFile(t *testing.T, from, to int) *table.Table {
	t.Helper()
	rng, text := rand.New(rand.NewPCG(3, 4)), "month,level\n"
	level, growth := 100.0, 0.0
	for i := range to {
		growth = 0.85*growth + rng.NormFloat64() - 0.02*(level-100)
		level += growth
		if i >= from {
			text += fmt.Sprintf("%d-%02d,%.2f\n", 1990+i/12, 1+i%12, level)
		}
	}
	return must(table.Parse(strings.NewReader(text)))
}

// withLags prepares the usual forecast: whether the level will be higher in three months.
func withLags(raw *table.Table, more ...string) *table.Table {
	data := must(raw.Sampled(table.Sampling{Time: "month"}))
	data = must(must(data.Lag("before", "level", 2)).Lead("later", "level", 3))
	for _, step := range append([]string{"growth=(level - lag(level)) ?? 0", "up=later > level"}, more...) {
		name, formula, _ := strings.Cut(step, "=")
		data = must(data.Derive(name, formula))
	}
	return data
}

func withOutcomes(data *table.Table) *table.Table { return must(data.Filter("not missing(up)")) }

var rises = pbnb.Utility().Outcome("up", "1", "0").ZeroOne()

func savedForecast(t *testing.T) (*pbnb.Fit, *pbnb.Rule) {
	t.Helper()
	fit := must(pbnb.ML(rises).Holdout(pbnb.Last(0.3)).Fit(t.Context(), withOutcomes(withLags(levelsFile(t, 0, 200)))))
	path := filepath.Join(t.TempDir(), "up.rule")
	if err := fit.Save(path); err != nil {
		t.Fatal(err)
	}
	return fit, must(pbnb.Load(path))
}

func TestASavedRuleMakesItsLagsAgain(t *testing.T) {
	fit, rule := savedForecast(t)
	got := rule.Columns()
	if !slices.Equal(got, []string{"level", "before", "growth"}) || !says(fit.Notes, `"later" is made from a lead`) {
		t.Errorf("the rule reads %q, with the notes %q", got, fit.Notes)
	}
	if says(fit.Warnings, "only after the outcome") {
		t.Errorf("a false alarm: %q", fit.Warnings)
	}

	// The twin is given columns that were made from the whole series, without Lag.
	levels := must(levelsFile(t, 0, 260).Eval("level"))
	var growth []float64
	for i := 222; i < 260; i++ {
		growth = append(growth, levels[i]-levels[i-1])
	}
	want := must(fit.Decide(must(table.New(
		table.Numbers("level", levels[222:]), table.Numbers("before", levels[220:258]), table.Numbers("growth", growth)))))

	raw := levelsFile(t, 220, 260)
	for name, rows := range map[string]*table.Table{"raw": raw, "prepared": withLags(raw)} {
		got := must(rule.Decide(rows))
		if !reflect.DeepEqual(got[2:], want) {
			t.Errorf("%s rows: got %v, want %v", name, got[2:], want)
		}
		reasons := must(rule.Reasons(rows))
		for i, d := range []pbnb.Decision{got[0], got[1], must(rule.Draw(rows, 1))[1], reasons[1].Decision} {
			if d.Action != pbnb.Undecided {
				t.Errorf("%s rows: decision %d has no history, and is %v", name, i, d)
			}
		}
		doubts := must(rule.Doubts(rows))
		if !says(doubts, "2 of the 40 rows lack their history") || !says(reasons[1].Principal, "before lacks") {
			t.Errorf("%s rows: got doubts %q and reasons %q", name, doubts, reasons[1].Principal)
		}
	}

	ahead := must(withLags(raw).Lead("before", "level", 2))
	for want, rows := range map[string]*table.Table{"lack their history": levelsFile(t, 258, 260), "made from a lead": ahead} {
		if _, err := rule.Decide(rows); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestNoPredictorReadsTheFuture(t *testing.T) {
	data := withOutcomes(withLags(levelsFile(t, 0, 120), "far=log(later) > 4.6", "up2=lag(up, 2)", "up3=lag(up, 3)"))
	// Here the outcome comes in a file, and only the horizon says when it is known.
	plain := must(table.New(must(data.Column("month")), table.Numbers("change", must(data.Eval("later - level")))))
	plain = must(must(plain.Sampled(table.Sampling{Time: "month", Horizon: 3})).Derive("up", "change > 0"))
	steps := [][2]string{{"up2", "2 * lag(up, 2)"}, {"up3", "lag(up, 3)"}, {"c2", "lag(change, 2)"}, {"c3", "lag(change, 3)"}}
	for _, step := range steps {
		plain = must(plain.Derive(step[0], step[1]))
	}
	plain = must(plain.Drop("change"))

	for _, c := range []struct {
		data    *table.Table
		kept    []string
		refused map[string]string
	}{
		{data, []string{"level", "before", "growth", "up3"}, map[string]string{"far": "3 periods ahead", "up2": "1 period ahead"}},
		{plain, []string{"up3", "c3"}, map[string]string{"up2": `reads "up" of 2 periods before`, "c2": `a source of "up"`}},
	} {
		fit := must(pbnb.ML(rises).Fit(t.Context(), c.data))
		if !slices.Equal(fit.Columns(), c.kept) {
			t.Errorf("the rule reads %q, want %q", fit.Columns(), c.kept)
		}
		for name, why := range c.refused {
			_, err := pbnb.ML(rises).Predictors(name).Fit(t.Context(), c.data)
			if err == nil || !strings.Contains(err.Error(), why) || !says(fit.Notes, why) {
				t.Errorf("%s: got error %v and notes %q, want %q in each", name, err, fit.Notes, why)
			}
		}
	}
	for name, allowed := range map[string]bool{"c2": true, "up2": false} {
		if _, err := pbnb.ML(rises.Known(name)).Predictors(name).Fit(t.Context(), plain); (err == nil) != allowed {
			t.Errorf("Known(%q): got error %v", name, err)
		}
	}
}

// foresees reports whether the headline is indicative because decisions read a column that is made from a lead.
func foresees(t *testing.T, certificates []bound.Certificate, column string) bool {
	t.Helper()
	if len(certificates) == 0 {
		t.Fatal("there are no certificates")
	}
	return slices.ContainsFunc(certificates, func(c bound.Certificate) bool {
		return says(c.Caveats, fmt.Sprintf("Decisions read column %q, which is made from a lead", column))
	})
}

func TestDecisionsThatReadALeadAreIndicative(t *testing.T) {
	// Neither column goes with the outcome, so only their making gives them away.
	data := withOutcomes(withLags(levelsFile(t, 0, 160), "stake=1 + mod(round(100 * later), 3)", "odd=mod(round(100 * later), 2)"))
	stakes := pbnb.Utility().Outcome("up", "1", "0").Payoffs("stake", "-stake", "0", "0").MaxRegret(3).Known("stake")
	for name, c := range map[string]struct {
		model  pbnb.MLBuilder
		column string
		want   bool
	}{
		"a payoff":      {pbnb.ML(stakes), "stake", true},
		"a blind rule":  {pbnb.ML(stakes).Blind(), "stake", false},
		"an incumbent":  {pbnb.ML(rises.Against("odd == 1")), "odd", true},
		"a gap's group": {pbnb.ML(rises.MaxGap("odd", 0.5)), "odd", true},
	} {
		fit := must(c.model.Holdout(pbnb.Last(0.3)).Fit(t.Context(), data))
		again := must(pbnb.Certify(fit).On(t.Context(), levelsFile(t, 170, 230)))
		if foresees(t, fit.Certificates(), c.column) != c.want || foresees(t, again.Certificates(), c.column) != c.want {
			t.Errorf("%s: got the warnings %q, and then %v", name, fit.Warnings, again)
		}
	}
	column := must(pbnb.Certify(pbnb.DecisionsIn("odd")).Utility(rises).Unseen().Known("odd").On(t.Context(), data))
	if !foresees(t, column.Certificates(), "odd") {
		t.Errorf("a column of decisions: got %v", column)
	}
}

func TestCertifyMakesLagsBeforeItFilters(t *testing.T) {
	_, rule := savedForecast(t)
	raw := levelsFile(t, 210, 290)
	for _, condition := range []string{"true", "mod(round(100 * level), 3) > 0"} {
		got := must(pbnb.Certify(rule).Filter(condition).On(t.Context(), raw))
		// The twin is made from a longer file, and has no last rows without outcomes. The horizon takes two periods from each.
		prepared := must(withLags(levelsFile(t, 200, 300)).Filter(`month >= "2007-07" and month < "2013-12" and ` + condition))
		want := must(pbnb.Certify(rule).On(t.Context(), prepared))
		if got.Scores.Rows != prepared.Len()-2 || !reflect.DeepEqual(got.Scores, want.Scores) {
			t.Errorf("%s: got %+v, want %+v", condition, got.Scores, want.Scores)
		}
	}

	other := must(pbnb.ML(rises).Fit(t.Context(), withOutcomes(withLags(levelsFile(t, 0, 200), "before=lag(level, 1)"))))
	_, err := pbnb.Certify(rule).Against(other).Filter("level > 0").On(t.Context(), raw)
	if err == nil || !strings.Contains(err.Error(), "different lags under one name") {
		t.Errorf("two rules with two meanings of one name: got error %v", err)
	}

	replaced := must(pbnb.ML(rises).Fit(t.Context(), withOutcomes(withLags(levelsFile(t, 0, 200), "level=level - lag(level)"))))
	_, err = pbnb.Certify(replaced).Filter("level > 50").On(t.Context(), raw)
	if err == nil || !strings.Contains(err.Error(), "replaces a column of that condition") {
		t.Errorf("a filter on a column that a lag replaces: got error %v", err)
	}

	// An outcome that is made with a lag is missing in the first row, which is no reason to wait for it.
	rose := withLags(levelsFile(t, 0, 200), "up=level > lag(level)")
	fit := must(pbnb.ML(rises).Predictors("before").Fit(t.Context(), withOutcomes(rose)))
	got := must(pbnb.Certify(fit).On(t.Context(), raw))
	if got.Scores.Rows != 78 || !says(got.Warnings, "2 rows were left out, since a lag") {
		t.Errorf("got %d rows, want 78, and the warnings %q", got.Scores.Rows, got.Warnings)
	}
}
