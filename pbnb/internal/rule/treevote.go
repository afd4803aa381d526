package rule

import (
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/store"
	"github.com/pbnb/pbnb/pbnb/internal/trees"
)

// TreeVote is a weighted vote of decision trees. A leaf holds a number from 0
// to 1, and its tree takes the first action where that exceeds the row's c(x).
// Only thresholds and those numbers are kept, and nothing of any single row.
type TreeVote struct {
	Trees   []trees.Tree `json:"trees"`
	Weights store.Floats `json:"weights"`
}

// NewTreeVote returns the vote of those trees that have a positive weight.
func NewTreeVote(trees []trees.Tree, weights []float64) *TreeVote {
	v := &TreeVote{}
	for t, w := range weights {
		if w > 0 {
			v.Trees = append(v.Trees, trees[t])
			v.Weights = append(v.Weights, w)
		}
	}
	return v
}

func (v *TreeVote) check(width int) error {
	if len(v.Trees) != len(v.Weights) {
		return fmt.Errorf("there are %d trees and %d weights", len(v.Trees), len(v.Weights))
	}
	for t := range v.Trees {
		grown := &v.Trees[t]
		if err := grown.Check(width); err != nil {
			return fmt.Errorf("tree %d: %w", t, err)
		}
		for node, value := range grown.Value {
			if grown.Feature[node] == trees.Leaf && (value < 0 || value > 1) {
				return fmt.Errorf("tree %d has a leaf of %g, which is not from 0 to 1", t, value)
			}
		}
	}
	return checkWeights("trees", v.Weights)
}

func (v *TreeVote) voter() BatchVoter { return v }

// TreeActs reports whether a tree takes the first action on row i.
func (r Batch) TreeActs(t *trees.Tree, i int) bool { return t.Output(r.Row(i)) > r.Cutoff[i] }

// Shares implements [BatchVoter]. Both sides are summed, because fifty weights of
// 0.01 come to more than one half and would turn a tie into a majority.
func (v *TreeVote) Shares(dst []float64, rows Batch) {
	against := make([]float64, len(dst))
	clear(dst)
	for t, w := range v.Weights {
		for i := range dst {
			if rows.TreeActs(&v.Trees[t], i) {
				dst[i] += w
			} else {
				against[i] += w
			}
		}
	}
	for i := range dst {
		dst[i] /= dst[i] + against[i]
	}
}
