package ensemble

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/trees"
	"github.com/pbnb/pbnb/pbnb/job"
)

// A ForestBuilder describes a random forest. Start from [RandomForest].
type ForestBuilder struct{ growth trees.Growth }

// RandomForest describes Breiman's forest of 100 fully grown Gini trees, each
// on a bootstrap sample.
func RandomForest() ForestBuilder {
	return ForestBuilder{trees.Growth{Trees: 100, SampleShare: 1, MinLeaf: 1}}
}

// Trees sets the number of trees. The default is 100.
func (b ForestBuilder) Trees(n int) ForestBuilder {
	b.growth.Trees = n
	return b
}

// SampleShare sets how many rows each tree draws, with replacement, as a share
// of all rows. At the default, 1, a pair of trees has about 13% of the rows
// out of bag. At 0.5 it has 36%, so the trees are a little weaker and the
// second-order bounds often tighter.
func (b ForestBuilder) SampleShare(share float64) ForestBuilder {
	b.growth.SampleShare = share
	return b
}

// FeaturesPerSplit sets how many features are tried at each node. The default,
// 0, means the square root of their number, rounded down.
func (b ForestBuilder) FeaturesPerSplit(n int) ForestBuilder {
	b.growth.FeaturesPerSplit = n
	return b
}

// MinLeaf sets the fewest distinct rows that a leaf may hold. The default is 1.
func (b ForestBuilder) MinLeaf(rows int) ForestBuilder {
	b.growth.MinLeaf = rows
	return b
}

// Seed sets the seed, which gives the same forest on any number of cores. The
// default is 0.
func (b ForestBuilder) Seed(seed uint64) ForestBuilder {
	b.growth.Seed = seed
	return b
}

// Err returns every problem with the settings.
func (b ForestBuilder) Err() error { return b.growth.Err() }

// A Forest is a set of grown trees.
type Forest struct {
	trees    []trees.Tree
	features int
	outOfBag *Ballots
}

// Fit grows the forest on all cores. x holds a slice of features for each
// row, with NaN for a missing value, which counts as lower than every number.
// The labels number the classes from 0.
func (b ForestBuilder) Fit(ctx context.Context, x [][]float64, labels []int, options ...job.Options) (*Forest, error) {
	if len(x) == 0 || len(x[0]) == 0 || len(labels) == 0 {
		return nil, errors.Join(b.Err(), errors.New("Fit: no data: want a slice of features and a label for each row"))
	}
	ballots, err := forestBallots(x, labels, len(x[0]), 0)
	if err = errors.Join(b.Err(), err); err != nil {
		return nil, fmt.Errorf("Fit: %w", err)
	}
	task := trees.Bagging{
		Growth:   b.growth,
		Features: trees.Rank(x),
		Labels:   labels,
		Classes:  len(ballots.classes),
		Output:   trees.Heaviest,
	}
	ballots.seat(b.growth.Trees, len(x))
	trees, err := task.Bag(setting.Context(ctx), job.Merge(options...), func(i int, grown *trees.Tree, draws []int32) {
		for r, times := range draws {
			if times == 0 {
				ballots.votes[r][i] = code(grown.Output(x[r])) + 1
			}
		}
	})
	if err != nil {
		return nil, err
	}
	ballots.pack()
	return &Forest{trees, len(x[0]), ballots}, nil
}

// forestBallots checks rows and their labels, if any, and returns ballots with
// at least the given number of classes and no voters yet.
func forestBallots(x [][]float64, labels []int, features, classes int) (*Ballots, error) {
	if len(x) == 0 || labels != nil && len(labels) != len(x) {
		return nil, fmt.Errorf("%d rows and %d labels: want a label for each row, and at least one row",
			len(x), len(labels))
	}
	if err := trees.CheckRows(x, features); err != nil {
		return nil, err
	}
	b := &Ballots{}
	for r, label := range labels {
		if label < 0 || label >= maxClasses {
			return nil, fmt.Errorf("row %d has the label %d: number the classes from 0 to at most %d",
				r+1, label, maxClasses-1)
		}
		b.labels = append(b.labels, code(label+1))
		classes = max(classes, label+1)
	}
	for k := range classes {
		b.classes = append(b.classes, strconv.Itoa(k))
	}
	return b, nil
}

// OutOfBag returns each tree's predictions for the training rows that it did
// not draw. They are what [VoteBuilder.Fit] needs.
func (f *Forest) OutOfBag() *Ballots {
	if f == nil {
		return nil
	}
	return f.outOfBag
}

// Ballots returns every tree's predictions for new rows. The labels may be nil.
func (f *Forest) Ballots(x [][]float64, labels []int) (*Ballots, error) {
	if f.OutOfBag() == nil {
		return nil, errors.New("Ballots: the forest has no trees: grow it with RandomForest().Fit")
	}
	b, err := forestBallots(x, labels, f.features, len(f.outOfBag.classes))
	if err != nil {
		return nil, fmt.Errorf("Ballots: %w", err)
	}
	b.seat(len(f.trees), len(x))
	for i := range f.trees {
		for r, row := range x {
			b.votes[r][i] = code(f.trees[i].Output(row)) + 1
		}
	}
	b.pack()
	return b, nil
}
