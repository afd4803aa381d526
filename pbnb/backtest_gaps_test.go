package pbnb_test

import (
	"context"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// derived applies pairs of a name and a formula.
func derived(data *table.Table, pairs ...string) *table.Table {
	for pair := range slices.Chunk(pairs, 2) {
		data = must(data.Derive(pair[0], pair[1]))
	}
	return data
}

func TestABacktestScoresAllTheRowsThatItCan(t *testing.T) {
	const n, from = 130, 80
	rng := rand.New(rand.NewPCG(2, 29))
	data := inTime(must(history(n, 1, 14).With(column("arm", n, func(int) float64 { return float64(rng.IntN(2)) }))), 0)
	after := func(start float64) func(float64) bool { return func(time float64) bool { return time >= start } }
	logit, blind := pbnb.ML(staking).Predictors("x"), pbnb.ML(staking).Predictors("x").Blind()
	trial := pbnb.ML(pbnb.Utility().Treatment("arm", "1", 0.5).Reward("y", 0, 1)).Predictors("x")
	// The amount is blank where the outcome is 0, as it is in the last five rows.
	writeOffs := altered(data, "y", after(n-5), func(float64) float64 { return 0 })
	outcomes := columnOf(writeOffs, "y")
	writeOffs = altered(writeOffs, "stake", func(time float64) bool { return outcomes.Float(int(time)) == 0 }, blank)
	for name, c := range map[string]struct {
		learner pbnb.Learner
		data    *table.Table
		scored  string // The rows that can be.
		waiting int
	}{
		"an outcome from a lag": {logit, derived(data, "g", "x - lag(x, 12)", "y", "lead(g, 6) > g"), "t >= 12 && t < 124", 6},
		"a payoff from a lag":   {logit, derived(data, "stake", "lag(stake, 3)"), "t >= 3", 0},
		"a reward from a lag":   {trial, derived(data, "y", "x > lag(x, 3)"), "t >= 3", 0},
		"a skipped period": {
			blind, derived(must(data.Filter("t != 40 && t != 126")), "stake", "lag(stake, 3)"), "t >= 3 && t != 43 && t < 129", 1,
		},
		"a payoff from a lead":   {blind, derived(data, "stake", "lead(stake, 12)", "y", "lead(x, 6) > 0"), "t < 118", 12},
		"a payoff not yet filed": {blind, altered(data, "stake", after(120), blank), "t < 120", 10},
		"a reward not yet filed": {trial, altered(data, "y", after(120), blank), "t < 120", 10},
		"a payoff that is moot": {
			pbnb.ML(winOrLose.Payoffs("stake", -2, 0, 0)).Predictors("x").Blind(), writeOffs, "t >= 0", 0,
		},
	} {
		run := func(data *table.Table) *pbnb.Certification {
			return backtested(t, pbnb.Backtest(c.learner, data).From(from).Every(25))
		}
		got, want := run(c.data), run(must(c.data.Filter(c.scored)))
		if !reflect.DeepEqual(got.Certificates(), want.Certificates()) || !slices.Equal(got.Warnings, want.Warnings) {
			t.Errorf("%s: got %s\nwith %q, want %s", name, got, got.Warnings, want)
		}
		newest := got.Decisions[len(got.Decisions)-1]
		if len(got.Decisions)-got.Scores.Rows != c.waiting || newest.Time != "129" || newest.Sign == 0 && c.waiting > 0 ||
			says(got.Notes, "still to come") != (c.waiting > 0) || says(got.Notes, "passes over") != (got.Refits[0].KnownFrom != "0") {
			t.Errorf("%s: %d decisions end in %+v, in %s", name, len(got.Decisions), newest, got)
		}
	}

	for want, flawed := range map[string]*table.Table{
		`row 51`:               altered(data, "stake", func(time float64) bool { return time == 50 }, blank),
		"no row can be scored": derived(data, "y", "lead(x, 6) > lag(x, 125)"),
	} {
		if _, err := pbnb.Backtest(blind, flawed).Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

// lagging makes a lag for itself.
type lagging struct{ pbnb.Learner }

func (l lagging) Fit(ctx context.Context, t *table.Table, o ...job.Options) (*pbnb.Fit, error) {
	return l.Learner.Fit(ctx, must(t.Lag("before", "x", 3)), o...)
}

func TestNoRefitLacksTheHistoryOfItsOwnLags(t *testing.T) {
	data := inTime(must(history(130, 1, 15).Filter("t != 100")), 1)
	logit := pbnb.ML(winOrLose).Predictors("x", "before")
	got := backtested(t, pbnb.Backtest(lagging{logit}, data).Utility(winOrLose).From(80).Every(10))
	want := backtested(t, pbnb.Backtest(logit, must(data.Lag("before", "x", 3))).From(80).Every(10))
	if got.Scores.Undecided > 0 || !slices.Equal(got.Decisions, want.Decisions) || got.String() != want.String() {
		t.Errorf("got %s\nwant %s", got, want)
	}
	// The newest row's lag reads the skipped period.
	short := backtested(t, pbnb.Backtest(logit, must(must(data.Filter("t <= 103")).Lag("before", "x", 3))).From(80).Every(10))
	if !slices.Equal(short.Decisions, want.Decisions[:23]) {
		t.Errorf("on fewer rows, got %s", short)
	}
}

func TestABacktestBlamesFewRowsOnlyIfMoreWouldDo(t *testing.T) {
	data := inTime(history(100, 1, 11), 6)
	logit := pbnb.ML(winOrLose).Predictors("x")
	for want, b := range map[string]pbnb.BacktestBuilder{
		`"later"`:   pbnb.Backtest(logit.Predictors("later"), derived(data, "later", "lead(x, 2)")),
		`"nothing"`: pbnb.Backtest(logit.Predictors("nothing"), data),
		"Window(6): at a horizon of 6 a refit needs at least 7": pbnb.Backtest(logit, data).Window(6),
		"Window(3)":                pbnb.Backtest(logit, data).Window(3).From(50),
		"start no earlier than 12": pbnb.Backtest(logit, data).From(11),
		"too few: start later":     pbnb.Backtest(logit.Holdout(pbnb.Random(0.5)), data).From(14),
	} {
		_, err := b.Run(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "too few") != strings.Contains(want, "too few") {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
	backtested(t, pbnb.Backtest(logit, data).Window(7).Every(50))
}
