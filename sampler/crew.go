package sampler

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pbnb/pbnb/sampler/internal/vec"
)

// A crew shares out the blocks of a population among goroutines. What happens to
// a block must not depend on how they are shared out.
type crew struct {
	blocks  int
	scratch []*scratch // One for each share.
	current atomic.Pointer[round]
	helpers atomic.Int64 // Goroutines that are working or lingering.
}

// scratch is the working memory for one share of the blocks.
type scratch struct {
	proposal             Batch
	energy, logPrior     []float64   // Of the proposals.
	allowance            []vec.Lanes // One for each block of proposals.
	noise                []vec.Lanes // A block, and two more coordinates.
	white, centred, zero []vec.Lanes // One block each.
	particle             []float64
	accepted             int
}

func newCrew(workers int, theta Batch) *crew {
	c := &crew{blocks: theta.blocks()}
	shares := min(workers, c.blocks)
	n := (c.blocks + shares - 1) / shares * BlockSize
	for range shares {
		block := func(extra int) []vec.Lanes { return make([]vec.Lanes, theta.stride()+extra) }
		c.scratch = append(c.scratch, &scratch{
			proposal: makeBatch(n, theta.dim),
			energy:   make([]float64, n), logPrior: make([]float64, n), allowance: make([]vec.Lanes, n/BlockSize),
			noise: block(2), white: block(0), centred: block(0), zero: block(0),
			particle: make([]float64, theta.dim),
		})
	}
	return c
}

// A round is one call of each.
type round struct {
	work    func(from, to int, s *scratch) error
	taken   atomic.Int64
	pending atomic.Int64
	done    chan struct{}
	errs    []error
	panics  []any
}

// each calls work for every share, with its range of blocks, and returns the
// error of the first share that has one. The caller works too, and takes over
// any share that no goroutine has started, so a busy machine costs no waiting.
// A panic in a user's prior or energy is raised again on the caller's goroutine.
func (c *crew) each(work func(from, to int, s *scratch) error) error {
	shares := len(c.scratch)
	if shares == 1 {
		return work(0, c.blocks, c.scratch[0])
	}
	r := &round{work: work, done: make(chan struct{}), errs: make([]error, shares), panics: make([]any, shares)}
	r.pending.Store(int64(shares))
	c.current.Store(r)
	for range int64(shares-1) - c.helpers.Load() {
		c.helpers.Add(1)
		go c.help()
	}
	c.drain(r)
	linger(func() bool { return r.pending.Load() == 0 })
	<-r.done
	for k, err := range r.errs {
		if r.panics[k] != nil {
			panic(r.panics[k])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// help works on rounds for as long as they follow each other closely.
func (c *crew) help() {
	var last *round
	fresh := func() bool { return c.current.Load() != last }
	for linger(fresh) {
		last = c.current.Load()
		c.drain(last)
	}
	c.helpers.Add(-1)
	if fresh() { // That round began just now, and counted on this goroutine.
		c.drain(c.current.Load())
	}
}

// linger waits briefly for a condition, and reports whether it came true. A rung
// can take less time than waking a sleeping thread does, so it does not sleep.
func linger(condition func() bool) bool {
	for start := time.Now(); !condition(); runtime.Gosched() {
		if time.Since(start) > 100*time.Microsecond {
			return false
		}
	}
	return true
}

// drain works on the round's shares until none is left to start.
func (c *crew) drain(r *round) {
	shares := len(c.scratch)
	do := func(k int) {
		defer func() {
			r.panics[k] = recover()
			if r.pending.Add(-1) == 0 {
				close(r.done)
			}
		}()
		r.errs[k] = r.work(k*c.blocks/shares, (k+1)*c.blocks/shares, c.scratch[k])
	}
	for k := int(r.taken.Add(1)) - 1; k < shares; k = int(r.taken.Add(1)) - 1 {
		do(k)
	}
}
