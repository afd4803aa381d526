package study

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"sync"

	"github.com/pbnb/pbnb/pbnb/internal/parallel"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/job"
)

// Run does the study, or its shard, on all cores.
//
// It records its progress in the study's Folder, or failing that under the
// options' CacheDir, and resumes from there. If it is interrupted or a learner
// fails, it returns the error together with the result so far.
//
// A folder that another version of pbnb finished gives that version's scores,
// and is left as it is. One that it did not finish is refused.
func (b Builder) Run(ctx context.Context, options ...job.Options) (Result, error) {
	if err := b.Err(); err != nil {
		return nil, err
	}
	ctx = setting.Context(ctx)
	o := job.Merge(options...)
	tasks := b.tasks()
	record, err := b.openRecord(o, tasks)
	if err != nil {
		return nil, err
	}
	pending := record.pending(tasks)

	var mutex sync.Mutex
	done := len(tasks) - len(pending)
	report := func() {
		o.Report(fmt.Sprintf("%d of %d replications done", done, len(tasks)), float64(done)/float64(max(len(tasks), 1)))
	}
	report()
	err = parallel.For(ctx, len(pending), func(ctx context.Context, i int) error {
		t := pending[i]
		scores, err := b.replicate(ctx, t)
		if err != nil {
			d, n := b.cell(t.Cell)
			return fmt.Errorf("%s, n = %d, replication %d: %w", d.name, n, t.Replication+1, err)
		}
		mutex.Lock()
		defer mutex.Unlock()
		if err := record.add(t, scores); err != nil {
			return err
		}
		done++
		report()
		return nil
	})
	return b.summarise(record), errors.Join(err, record.close())
}

// openRecord opens the journal that the settings call for, if any.
func (b Builder) openRecord(o job.Options, tasks []task) (*journal, error) {
	h, reproducible := b.header()
	switch {
	case b.folder != "":
		return openJournal(filepath.Join(b.folder, h.fileName()), h, tasks)
	case o.CacheDir != "" && reproducible:
		// A cache is a convenience: if it cannot be used, do without.
		if j, err := openJournal(filepath.Join(o.CacheDir, "study-"+digest(h)+journalSuffix), h, tasks); err == nil {
			return j, nil
		}
	}
	return &journal{header: h, scores: map[task][]float64{}}, nil
}

// replicate returns each method's RGEU on one sample.
func (b Builder) replicate(ctx context.Context, t task) ([]float64, error) {
	d, n := b.cell(t.Cell)
	train, err := d.draw(n, stream(b.seed, d.name, n, t.Replication, "train"))
	if err != nil {
		return nil, err
	}
	test, err := d.draw(b.testRows, stream(b.seed, d.name, n, t.Replication, "test"))
	if err != nil {
		return nil, err
	}
	seed := stream(b.seed, d.name, n, t.Replication, "learner").Uint64()
	fits, err := fitMethods(setting.Tested(ctx), b.methods, d.Utility(), seed, train.data)
	if err != nil {
		return nil, err
	}
	scores := make([]float64, len(fits))
	for k, fit := range fits {
		decisions, err := fit.Decide(test.data)
		if err != nil {
			return nil, fmt.Errorf("method %q: %w", b.methods[k].name, err)
		}
		if scores[k], err = test.rgeu(decisions); err != nil {
			return nil, err
		}
	}
	return scores, nil
}

// digest identifies values that hold no pointers.
func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", parts))
	return hex.EncodeToString(sum[:16])
}

// stream returns the random numbers that belong to a label.
func stream(label ...any) *rand.Rand {
	sum := sha256.Sum256(fmt.Appendln(nil, label...))
	return rand.New(rand.NewPCG(binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])))
}
