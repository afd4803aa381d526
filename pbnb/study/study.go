// Package study measures learners by simulation, where the truth is known.
//
// A design says how covariates x are drawn, the chance P(x) of the outcome,
// and the stakes b(x) and c(x). One replication draws n rows, fits each method
// to them, and scores its decisions a(x) = ±1 on fresh covariates by
//
//	RGEU = Σ b·(P − c)·a / Σ b·|P − c|
//
// the relative generalised expected utility. The best possible rule scores
// 100%, and tossing a coin scores 0. A study reports the mean over
// replications, with its standard error.
//
// A replication's random numbers depend on the seed, the design's name, n and
// its own number, and on nothing else. So all methods meet the same data, and
// results do not depend on the cores used, on interruptions, or on how the
// work was cut into shards.
//
// The measure and the four designs of [Preference] are those of Pellatt and
// Sun, "Binary Forecast and Decision Rules via PAC Bayesian Model Aggregation".
package study

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Limits that keep a slip of the finger from exhausting memory.
const (
	maxRows         = 10_000_000
	maxReplications = 1_000_000
	maxShards       = 100_000
)

// Builder states a study. Start one with [New].
type Builder struct {
	designs      []DesignBuilder
	sizes        []int
	methods      []method
	replications int
	testRows     int
	seed         uint64
	folder       string
	shard        int // Counted from 0.
	shards       int // 0 means that the study is whole.
	errs         []error
}

// New starts a study of the given designs.
func New(designs ...DesignBuilder) Builder {
	return Builder{designs: slices.Clone(designs), sizes: []int{500}, replications: 100, testRows: 2000, seed: 1}
}

// Rows sets the sample sizes, each of which is tried with each design. The
// default is 500.
func (b Builder) Rows(sizes ...int) Builder {
	b.sizes = slices.Clone(sizes)
	return b
}

// Methods adds learners by the names that [MethodNames] lists.
func (b Builder) Methods(names ...string) Builder {
	for _, name := range names {
		if m, err := namedMethod(name); err != nil {
			b.errs = setting.Appended(b.errs, err)
		} else {
			b.methods = setting.Appended(b.methods, m)
		}
	}
	return b
}

// Learner adds a learner of your own. For each replication, build receives the
// design's payoffs and a seed. It may be called from several goroutines.
func (b Builder) Learner(name string, build func(utility pbnb.UtilityBuilder, seed uint64) pbnb.Learner) Builder {
	if name == "" || build == nil || slices.Contains(MethodNames(), name) {
		b.errs = setting.Appended(b.errs, fmt.Errorf("Learner(%q): "+
			"want a name that no built-in method has, and a function that builds the learner", name))
		return b
	}
	b.methods = setting.Appended(b.methods, method{name: name, build: build})
	return b
}

// Replications sets how many samples are drawn for each design and size. The
// default is 100.
func (b Builder) Replications(count int) Builder {
	b.replications = count
	return b
}

// TestRows sets on how many fresh rows each replication is scored. The default
// is 2000. Scores use P(x) itself, which makes this less noisy than the
// paper's 5000 drawn outcomes.
func (b Builder) TestRows(count int) Builder {
	b.testRows = count
	return b
}

// Seed sets the seed from which all random numbers follow. The default is 1.
func (b Builder) Seed(seed uint64) Builder {
	b.seed = seed
	return b
}

// Folder names a folder in which each replication is recorded as it ends. Run
// again, the study does only what is missing, also if Replications has grown.
// One folder serves one study.
func (b Builder) Folder(path string) Builder {
	b.folder = path
	return b
}

// Shard makes Run do one part of the work: the index-th of count, from 1. It
// needs a Folder, from which [Builder.Merge] later collects the parts.
func (b Builder) Shard(index, count int) Builder {
	if index < 1 || index > count || count > maxShards {
		b.errs = setting.Appended(b.errs, fmt.Errorf("Shard(%d, %d): "+
			"want an index from 1 to the count, and a count of at most %d", index, count, maxShards))
		return b
	}
	b.shard, b.shards = index-1, count
	return b
}

// Err returns every problem with the study's settings.
func (b Builder) Err() error {
	m := setting.Mistakes(slices.Clone(b.errs))
	m.Check(len(b.designs) > 0, "the study has no design: start with study.New(study.Preference(1))")
	for i, d := range b.designs {
		m.Add(d.Err())
		repeated := slices.ContainsFunc(b.designs[:i], func(e DesignBuilder) bool { return e.name == d.name })
		m.Check(!repeated, "two designs are named %q: drop one, or rename it with Named", d.name)
	}
	m.Check(len(b.sizes) > 0, "Rows(): want at least one sample size")
	for i, n := range b.sizes {
		m.Check(n >= 2 && n <= maxRows && !slices.Contains(b.sizes[:i], n),
			"Rows(%d): want each size once, from 2 to %d", n, maxRows)
	}
	m.Check(len(b.methods) > 0 || len(b.errs) > 0,
		`the study has no method: add some with Methods("default", "ml3") or Learner`)
	for i, given := range b.methods {
		repeated := slices.ContainsFunc(b.methods[:i], func(e method) bool { return e.name == given.name })
		m.Check(!repeated, "method %q is given twice: give it once", given.name)
	}
	m.Check(b.replications >= 1 && b.replications <= maxReplications, "Replications(%d): want from 1 to %d",
		b.replications, maxReplications)
	m.Check(b.testRows >= 1 && b.testRows <= maxRows, "TestRows(%d): want from 1 to %d", b.testRows, maxRows)
	m.Check(b.shards == 0 || b.folder != "", "a shard needs a Folder to leave its results in")
	return m.Err()
}

// A task is one replication of one cell. Cells are numbered from 0, through
// the designs for each sample size in turn, and so are replications.
type task struct {
	Cell        int `json:"cell"`
	Replication int `json:"replication"`
}

func (b Builder) cells() int { return len(b.sizes) * len(b.designs) }

func (b Builder) cell(index int) (d DesignBuilder, n int) {
	return b.designs[index%len(b.designs)], b.sizes[index/len(b.designs)]
}

// owner returns the shard that does t. Each shard gets a like share of every
// cell, however unequal their costs, and keeps its tasks when the number of
// replications grows.
func (t task) owner(shards int) int { return (t.Cell + t.Replication) % shards }

// tasks lists this shard's work. Cells take turns, so that a run cut short has
// done about as much of each.
func (b Builder) tasks() []task {
	var tasks []task
	for r := range b.replications {
		for cell := range b.cells() {
			if t := (task{cell, r}); t.owner(cmp.Or(b.shards, 1)) == b.shard {
				tasks = append(tasks, t)
			}
		}
	}
	return tasks
}
