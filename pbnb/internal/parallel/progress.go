package parallel

import (
	"context"
	"sync"

	"github.com/pbnb/pbnb/pbnb/job"
)

// Reporting is [For], and reports the share of the calls that have ended.
func Reporting(
	ctx context.Context, n int, stage string, o job.Options, work func(ctx context.Context, i int) error,
) error {
	var mutex sync.Mutex
	done := 0
	o.Report(stage, 0)
	return For(ctx, n, func(ctx context.Context, i int) error {
		if err := work(ctx, i); err != nil {
			return err
		}
		mutex.Lock()
		defer mutex.Unlock()
		done++
		o.Report(stage, float64(done)/float64(n))
		return nil
	})
}
