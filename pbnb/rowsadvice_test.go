package pbnb

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
)

func TestAdviceIsWorkedOutOnceForTheRowsAtHand(t *testing.T) {
	var (
		advice  rowsAdvice
		calls   atomic.Int32
		readers sync.WaitGroup
	)
	rowsNeeded := func(float64, ...Power) (bound.SampleSize, error) {
		calls.Add(1)
		return bound.SampleSize{Rows: 300, Power: 0.8}, nil
	}
	for range 4 {
		readers.Go(func() {
			if got := advice.after(bound.Certificate{Rows: 400}, rowsNeeded); !strings.Contains(got, "by chance") {
				t.Errorf("400 rows got the advice %q, where 300 should do", got)
			}
		})
	}
	readers.Wait()
	if calls.Load() != 1 {
		t.Errorf("it was worked out %d times", calls.Load())
	}
}
