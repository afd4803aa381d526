package pbnb_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

func TestARerunMakesOnlyTheRefitsWhoseRowsChanged(t *testing.T) {
	var seen [][]float64
	learner := pbnb.Custom("informer", staking, informer{&seen}).Predictors("t").CacheKey("1")
	// The refits at 60, 70, 80 and 90 learn from the 30 periods up to 58, 68, 78 and 88.
	backtest := func(data *table.Table) pbnb.BacktestBuilder {
		return pbnb.Backtest(learner, data).From(60).Every(10).Window(30)
	}
	all, cached := inTime(history(101, 1, 9), 2), job.Options{CacheDir: t.TempDir()}
	upTo := func(end string) *table.Table {
		return must(must(must(all.Filter("t < "+end)).Derive("before", "lag(x, 1)")).Derive("y", "lead(x, 2) > 0"))
	}
	data := upTo("97")
	changed := func(name string, when float64) *table.Table {
		return altered(data, name, func(time float64) bool { return time == when }, func(v float64) float64 { return 20 + v })
	}

	ctx, cancel := context.WithCancel(t.Context())
	stop := job.Options{Progress: func(p job.Progress) {
		if p.Stage == "refit 3 of 4" {
			cancel()
		}
	}}
	if _, err := backtest(data).Run(ctx, cached, stop); !errors.Is(err, context.Canceled) {
		t.Fatalf("once stopped, got %v", err)
	}
	for _, c := range []struct {
		name string
		data *table.Table
		want []float64 // The latest time that each new refit learns from.
	}{
		{"an interrupt", data, []float64{78, 88}},
		{"no change", data, nil},
		{"one more period", upTo("98"), []float64{88}},
		{"a new stretch", upTo("101"), []float64{88, 98}},
		{"a revised row that is learnt from", changed("x", 40), []float64{58, 68}},
		{"a revised row that is decided", changed("stake", 79), []float64{68, 88}},
		{"a revised row that waits", changed("stake", 96), []float64{88}},
	} {
		seen = nil
		got := backtested(t, backtest(c.data), cached)
		var latest []float64
		for _, times := range seen {
			latest = append(latest, slices.Max(times))
		}
		if !slices.Equal(latest, c.want) {
			t.Errorf("after %s, refits learnt up to %v, want %v", c.name, latest, c.want)
		}
		want := backtested(t, backtest(c.data))
		if got.String() != want.String() || !slices.Equal(got.Decisions, want.Decisions) ||
			!reflect.DeepEqual(got.Refits, want.Refits) || !slices.Equal(got.Warnings, want.Warnings) {
			t.Errorf("after %s, the cache gave %s\nwant %s", c.name, got, want)
		}
	}
}
