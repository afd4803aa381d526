//go:build unix

package pbnb_test

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// cpuTimeOf returns the processor time that some work takes on all cores, which other programs disturb
// less than they do the clock.
func cpuTimeOf(b *testing.B, work func()) time.Duration {
	now := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := now()
	work()
	return now() - before
}

// BenchmarkBacktest sets a backtest of 700 periods and 40 refits beside those 40 fits alone, on
// tables that are ready. It also runs the backtest with an empty cache, and then with a full one.
func BenchmarkBacktest(b *testing.B) {
	const horizon, from, every, refits = 6, 100, 15, 40
	data := inTime(wanderingPrice(horizon, 0.3, 1), horizon)
	for name, learner := range map[string]pbnb.Learner{"Gibbs": pbnb.Gibbs(winOrLose).NoHoldout(), "ML": pbnb.ML(winOrLose)} {
		b.Run(name, func(b *testing.B) {
			backtest := func(options job.Options) time.Duration {
				return cpuTimeOf(b, func() {
					if got := len(must(pbnb.Backtest(learner, data).From(from).Every(every).Run(b.Context(), options)).Refits); got != refits {
						b.Fatalf("there were %d refits", got)
					}
				})
			}
			backtest(job.Options{CacheDir: b.TempDir()}) // A process finds the library's version only once.
			var whole, fits, kept, recalled time.Duration
			for b.Loop() {
				var known []*table.Table
				for k := range refits {
					known = append(known, must(data.Filter(fmt.Sprint("t <= ", from+k*every-horizon))))
				}
				fits += cpuTimeOf(b, func() {
					for _, rows := range known {
						must(learner.Fit(b.Context(), rows))
					}
				})
				whole += backtest(job.Options{})
				cached := job.Options{CacheDir: b.TempDir()}
				kept += backtest(cached)
				recalled += backtest(cached)
			}
			b.ReportMetric(whole.Seconds()/float64(b.N), "CPU-s/backtest")
			b.ReportMetric(whole.Seconds()/fits.Seconds(), "backtest/fits")
			b.ReportMetric(kept.Seconds()/fits.Seconds(), "kept/fits")
			b.ReportMetric(recalled.Seconds()/fits.Seconds(), "recalled/fits")
		})
	}
}
