package trees

import (
	"context"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/parallel"
)

// The loss is looked at after each stage of so many rounds.
const stage = 5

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
	rows := t.binned()
	boosters := make([]*booster, len(t.Parts))
	losses := make([]float64, len(t.Parts))
	for k := range boosters {
		boosters[k] = newBooster(rows, style, k)
		losses[k] = boosters[k].loss()
	}
	least := arith.Sum(losses)
	progressed, mark := 0, least
	for rounds := stage; rounds <= style.Rounds && rounds-progressed <= style.Patience; rounds += stage {
		err := parallel.For(ctx, len(boosters), func(ctx context.Context, k int) error {
			boosters[k].rounds(ctx, stage)
			losses[k] = boosters[k].loss()
			return nil
		})
		if err != nil {
			return r, err
		}
		if loss := arith.Sum(losses); loss < least {
			least = loss
			for _, b := range boosters {
				b.mark()
			}
		}
		if least < mark*(1-style.Tolerance) {
			progressed, mark = rounds, least
		}
		progress(1 - arith.Exp(-float64(rounds)/200))
	}
	err := parallel.For(ctx, len(boosters), func(ctx context.Context, k int) error {
		b := boosters[k]
		b.revert()
		for j := b.test.from; j < b.test.to; j++ {
			r.OutOfFold[rows.rows[j]] = b.score[j] - rows.start[j]
		}
		b.finish(ctx)
		return nil
	})
	for _, b := range boosters {
		floats.Add(r.Importance, b.importance)
		r.Model.add(b.trees, 1/float64(len(boosters)))
	}
	return r, err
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
			if node.IsLeaf() {
				t[i] = newLeaf(i, float64(float32(node.Value()*weight)))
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
		slope, curve := 1/(1+arith.Exp(-base))-0.5, 0.25 // One row of each outcome, at half weight.
		for i, w := range t.Weights {
			p := quickLogistic(t.Start[i] + base)
			slope, curve = slope+float64(w*(p-t.target(i))), curve+float64(w*p*(1-p))
		}
		base -= min(max(slope/curve, -1), 1)
	}
	return base
}

func (t *Boosting) target(i int) float64 {
	if t.Targets != nil {
		return t.Targets[i]
	}
	return arith.Indicator(t.Y[i])
}
