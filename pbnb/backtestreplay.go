package pbnb

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/store"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// replay makes every refit in turn, or takes it from the cache. Each is kept as soon as it is made,
// so a run that was stopped, or one on more rows, makes only those that are new.
func (b BacktestBuilder) replay(ctx context.Context, line timeline, stretches []stretch, o job.Options) ([]refitted, error) {
	entryOf, added := b.refitCache(o.CacheDir, line), false
	defer func() {
		if added {
			store.TrimCache(o.CacheDir)
		}
	}()
	record, ends := make([]refitted, len(stretches)), progressOf(stretches)
	for k, s := range stretches {
		stage := fmt.Sprintf("refit %d of %d", k+1, len(stretches))
		o.Report(stage, ends[k])
		tables := line.tablesOf(s)
		entry := entryOf(tables)
		if !entry.Get(&record[k]) {
			part := job.Options{Progress: func(p job.Progress) { o.Report(stage, p.Fraction) }}.Part(ends[k], ends[k+1])
			var err error
			record[k], err = b.refit(ctx, line, s, tables, part)
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			if err != nil {
				return nil, fmt.Errorf("Backtest: refit %d, for time %s, on the %s from %s to %s (rows are numbered afresh): %w",
					k+1, line.spelt(s.from), setting.Counted(tables.known.Len(), "row"), line.spelt(s.learnFrom), line.spelt(s.learnTo-1), err)
			}
			added = entry.Add(&record[k]) || added
		}
		record[k].Warnings = setting.Union(tables.known.Warnings(), record[k].Warnings)
	}
	return record, nil
}

// refitCache returns a function that finds a refit's entry. The key holds all that the refit is handed,
// and nothing of other rows.
func (b BacktestBuilder) refitCache(dir string, line timeline) func(refitTables) store.CacheEntry {
	if dir == "" || !cacheable(b.learner) {
		return func(refitTables) store.CacheEntry { return store.CacheEntry{} }
	}
	spec := line.rewards.Spec
	shared := []any{Version(), b.learner, spec.Names(), spec.Formulas(), spec.Afterwards(), line.horizon}
	digest := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", shared))) // A learner is slow to spell out.
	return func(t refitTables) store.CacheEntry {
		return store.CacheAt(dir, "refit", digest, t.known.Fingerprint(), makeOf(t.known), t.scored.Fingerprint(), t.waiting.Fingerprint())
	}
}

// makeOf spells what a fit reads of how a table was made, which its fingerprint leaves out.
func makeOf(t *table.Table) []any {
	parts := []any{t.Caveats()}
	for _, c := range t.Columns() {
		parts = append(parts, c.Sources(), c.WithoutHistory())
	}
	return parts
}

// progressOf returns the share of the work that is done before each refit, and after the last.
// A refit is taken to cost in proportion to its periods.
func progressOf(stretches []stretch) []float64 {
	ends := make([]float64, len(stretches)+1)
	for k, s := range stretches {
		ends[k+1] = ends[k] + float64(s.learnTo-s.learnFrom)
	}
	for k := range ends {
		ends[k] /= ends[len(stretches)]
	}
	return ends
}
