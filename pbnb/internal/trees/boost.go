package trees

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/parallel"
)

const (
	enoughRows = 150_000 // For one booster.
	// The loss is looked at after each stage of rounds, and growth stops when it has
	// not fallen by the style's tolerance for some stages.
	stage, patience = 5, 5
)

// Order is what a feature's bins mean to a test.
type Order int8

// A sum of trees never falls along a Rising feature, nor rises along a Falling one.
const (
	Falling Order = iota - 1
	Ordered
	Rising
	Unordered
)

// Boosting is the rows to learn from.
type Boosting struct {
	Features []Feature
	Orders   []Order
	Bins     []uint8 // Row after row.
	Y        []bool
	// Targets, if it is set, takes the place of Y. It must be centred, and the loss is then the squared error.
	Targets []float64
	Weights []float64 // With mean 1, for the log loss.
	Start   []float64 // The log odds that the trees add to, with a constant.
	// Parts holds the rows of each fold. One booster is grown without each.
	Parts [][]int32
	Seed  uint64
}

func (t *Boosting) row(i int32) []uint8 {
	d := len(t.Features)
	return t.Bins[int(i)*d : (int(i)+1)*d]
}

// BoostResult is the mean of the boosters, but for a constant.
type BoostResult struct {
	Model Boosted
	// OutOfFold scores each row by the booster that did not see it. The model's
	// own scores would flatter these rows.
	OutOfFold []float64
	// Importance is the fall in the loss that is owed to each feature.
	Importance []float64
}

// Train grows the boosters side by side, until their loss on the rows that they
// leave out stops falling. The result does not depend on the number of cores.
func (t *Boosting) Train(ctx context.Context, style BoostStyle, progress func(fraction float64)) (BoostResult, error) {
	r := BoostResult{
		Model:      Boosted{Features: t.Features},
		OutOfFold:  make([]float64, len(t.Weights)),
		Importance: make([]float64, len(t.Features)),
	}
	if len(t.Parts) < 2 || len(t.Features) == 0 {
		return r, nil
	}
	base := t.Base()
	boosters := make([]*booster, len(t.Parts))
	losses := make([]float64, len(t.Parts))
	for k := range boosters {
		boosters[k] = t.newBooster(style, k, base)
		losses[k] = boosters[k].loss()
	}
	best, least := 0, arith.Sum(losses)
	progressed, mark := 0, least
	for rounds := stage; rounds <= style.Rounds && rounds-progressed <= patience*stage; rounds += stage {
		err := parallel.For(ctx, len(boosters), func(ctx context.Context, k int) error {
			for i := 0; i < stage && ctx.Err() == nil; i++ {
				boosters[k].round()
			}
			losses[k] = boosters[k].loss()
			return nil
		})
		if err != nil {
			return r, err
		}
		if loss := arith.Sum(losses); loss < least {
			best, least = rounds, loss
			for k, b := range boosters {
				for j, i := range t.Parts[k] {
					r.OutOfFold[i] = b.score[b.test[j]] - t.Start[i] - base
				}
			}
		}
		if least < mark*(1-style.Tolerance) {
			progressed, mark = rounds, least
		}
		progress(1 - arith.Exp(-float64(rounds)/200))
	}
	for _, b := range boosters {
		floats.Add(r.Importance, b.importance)
		r.Model.add(b.trees[:best], 1/float64(len(boosters)))
	}
	return r, nil
}

// Lookup returns the tree whose output is a function of one feature's bin. It has a
// leaf for each value that the function takes.
func (t *Boosting) Lookup(feature int, value func(bin uint8) float64) (tree BinnedTree) {
	f := &t.Features[feature]
	left := uint64(1)<<(len(f.Cuts)+1) - 1 | 1<<f.Gap
	for {
		v := value(uint8(bits.TrailingZeros64(left)))
		alike := left & -left
		for bin := range uint8(MaxBins) {
			if left>>bin&1 == 1 && value(bin) == v {
				alike |= 1 << bin
			}
		}
		left &^= alike
		if left == 0 {
			return append(tree, newLeaf(len(tree), v))
		}
		tree = append(tree, newTest(feature, left, len(tree)+1), newLeaf(len(tree)+1, v))
	}
}

// Blend returns a weighted sum of some results of one task, without their importance.
func Blend(results []BoostResult, weights []float64) BoostResult {
	sum := BoostResult{
		Model:     Boosted{Features: results[0].Model.Features},
		OutOfFold: make([]float64, len(results[0].OutOfFold)),
	}
	for k, r := range results {
		if weights[k] != 0 {
			sum.Model.add(r.Model.Trees, weights[k])
			arith.AddScaled(sum.OutOfFold, weights[k], r.OutOfFold)
		}
	}
	return sum
}

// add appends copies of some trees, with their outputs multiplied by a weight, and
// rounded to the single precision in which they are saved.
func (m *Boosted) add(trees []BinnedTree, weight float64) {
	for _, t := range trees {
		t = slices.Clone(t)
		for i, node := range t {
			if node.isLeaf() {
				t[i] = newLeaf(i, float64(float32(node.value()*weight)))
			}
		}
		m.Trees = append(m.Trees, t)
	}
}

// Base returns the constant that best completes the starting log odds. It is one
// for all the boosters: each one's own would tell of the rows that it leaves out.
func (t *Boosting) Base() (base float64) {
	if t.Targets != nil {
		return 0
	}
	for range 12 {
		sum := derivatives{-(0.5 - 1/(1+arith.Exp(-base))), 0.25} // One row of each outcome, at half weight.
		for i := range t.Y {
			sum = sum.plus(t.derivatives(int32(i), t.Start[i]+base))
		}
		base -= min(max(sum.slope/sum.curve, -1), 1)
	}
	return base
}

// derivatives are those of the loss, by the score.
type derivatives struct{ slope, curve float64 }

func (d derivatives) plus(e derivatives) derivatives {
	return derivatives{d.slope + e.slope, d.curve + e.curve}
}

func (d derivatives) minus(e derivatives) derivatives {
	return derivatives{d.slope - e.slope, d.curve - e.curve}
}

func (t *Boosting) derivatives(i int32, score float64) derivatives {
	if t.Targets != nil {
		return derivatives{t.Weights[i] * (score - t.Targets[i]), t.Weights[i]}
	}
	p := 1 / (1 + arith.Exp(-score))
	y := 0.0
	if t.Y[i] {
		y = 1
	}
	return derivatives{t.Weights[i] * (p - y), t.Weights[i] * p * (1 - p)}
}

// booster is one sum of trees as it grows.
type booster struct {
	leafGrower
	train, test []int32
	score       []float64 // Of each of its rows.
	trees       []BinnedTree
	walkers     []walker
}

func (t *Boosting) newBooster(style BoostStyle, part int, base float64) *booster {
	var rows []int32
	// On a long table each takes the parts after its own, so all are used by some.
	for k := 1; k < len(t.Parts) && len(rows) < enoughRows; k++ {
		rows = append(rows, t.Parts[(part+k)%len(t.Parts)]...)
	}
	slices.Sort(rows)
	// It works on a copy of its rows, since scattered ones would miss the cache.
	own := &Boosting{Features: t.Features, Orders: t.Orders}
	places := make([]int32, len(rows)+len(t.Parts[part]))
	own.Bins = make([]uint8, 0, len(places)*len(t.Features))
	for j, i := range slices.Concat(rows, t.Parts[part]) {
		own.Bins = append(own.Bins, t.row(i)...)
		if t.Targets != nil {
			own.Targets = append(own.Targets, t.Targets[i])
		} else {
			own.Y = append(own.Y, t.Y[i])
		}
		own.Weights = append(own.Weights, t.Weights[i])
		own.Start = append(own.Start, t.Start[i])
		places[j] = int32(j)
	}
	b := &booster{train: places[:len(rows)], test: places[len(rows):], score: own.Start}
	floats.AddConst(base, b.score)
	b.leafGrower = newLeafGrower(own, style, rand.New(rand.NewPCG(t.Seed, uint64(part))))
	return b
}

// round adds one tree, grown on a random part of the training rows.
func (b *booster) round() {
	b.rows = b.rows[:0]
	b.idle = append(b.idle[:0], b.test...)
	for _, i := range b.train {
		if b.rng.Float64() < rowShare {
			b.rows = append(b.rows, i)
			b.slopes[i] = b.derivatives(i, b.score[i])
		} else {
			b.idle = append(b.idle, i)
		}
	}
	grown := b.grow(b.score)
	b.walkers = grown.add(b.score, b.Bins, len(b.Features), b.idle, b.walkers)
	b.trees = append(b.trees, grown)
}

func (b *booster) loss() (sum float64) {
	for _, i := range b.test {
		sum += float64(b.Weights[i] * b.lossAt(i, b.score[i]))
	}
	return sum
}

func (t *Boosting) lossAt(i int32, score float64) float64 {
	if t.Targets != nil {
		return (score - t.Targets[i]) * (score - t.Targets[i]) / 2
	}
	return arith.LogLoss(score, t.Y[i])
}
