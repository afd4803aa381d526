package trees

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/pbnb/pbnb/pbnb/internal/parallel"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/job"
)

// Growth holds a forest's settings, named as the builders' methods are.
type Growth struct {
	Trees            int
	SampleShare      float64 // Draws, with replacement, as a share of the rows.
	FeaturesPerSplit int     // 0 means the square root of their number.
	MinLeaf          int     // The fewest distinct rows in a leaf.
	Seed             uint64
}

// MaxTrees keeps the tables of pairs, which grow as its square, within memory.
const MaxTrees = 10000

// Tries returns how many of that many features a node tries.
func (g Growth) Tries(features int) int {
	return min(features, cmp.Or(g.FeaturesPerSplit, int(math.Sqrt(float64(features)))))
}

// Err returns every problem with the settings.
func (g Growth) Err() error {
	var m setting.Mistakes
	m.Check(g.Trees >= 1 && g.Trees <= MaxTrees, "Trees(%d): want from 1 to %d trees, such as 100", g.Trees, MaxTrees)
	m.Check(g.SampleShare > 0 && g.SampleShare <= 1, "SampleShare(%g): want a share above 0 and at most 1, such as 0.5",
		g.SampleShare)
	m.Check(g.FeaturesPerSplit >= 0,
		"FeaturesPerSplit(%d): want a positive number, or 0 for the square root of all features", g.FeaturesPerSplit)
	m.Check(g.MinLeaf >= 1, "MinLeaf(%d): want at least 1 row", g.MinLeaf)
	return m.Err()
}

// Bag grows a forest on all cores. Tree i has a random stream of its own,
// which draws its sample without regard to the data, so the forest is the same
// on any number of cores.
//
// Each finished tree is passed to score with the number of times that each
// row was drawn. Calls to score run concurrently, and must not keep draws.
func (t *Bagging) Bag(
	ctx context.Context, o job.Options, score func(i int, grown *Tree, draws []int32),
) ([]Tree, error) {
	trees := make([]Tree, t.Trees)
	rows := t.Features.rows
	var progress sync.Mutex
	done := 0
	growers := sync.Pool{New: func() any { return t.newGrower() }}
	return trees, parallel.For(ctx, t.Trees, func(_ context.Context, i int) error {
		rng := stream(t.Seed, i)
		g := growers.Get().(*grower)
		defer growers.Put(g)
		clear(g.draws)
		for range max(1, int(math.Round(t.SampleShare*float64(rows)))) {
			g.draws[rng.IntN(rows)]++
		}
		trees[i] = g.growTree(rng)
		score(i, &trees[i], g.draws)
		progress.Lock()
		defer progress.Unlock()
		done++
		o.Report("Growing trees", float64(done)/float64(t.Trees))
		return nil
	})
}

// stream scatters its arguments, because neighbouring PCG states give related
// numbers.
func stream(seed uint64, tree int) *rand.Rand {
	const odd = 0x9e3779b97f4a7c15
	seeder := rand.NewPCG(seed*odd+1, uint64(tree+1)*odd)
	return rand.New(rand.NewPCG(seeder.Uint64(), seeder.Uint64()))
}
