package rule

import (
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/trees"
)

func TestEvenlySplitTreesTieExactly(t *testing.T) {
	grown := make([]trees.Tree, 100)
	for i := range grown {
		grown[i].Add(trees.Leaf, []float64{0.2, 0.7}[i%2])
	}
	shares := make([]float64, 3)
	NewTreeVote(grown, slices.Repeat([]float64{0.01}, 100)).Shares(shares, Batch{Cutoff: []float64{0.1, 0.5, 0.7}})
	if want := []float64{1, 0.5, 0}; !slices.Equal(shares, want) {
		t.Errorf("shares %v, want %v", shares, want)
	}
}
