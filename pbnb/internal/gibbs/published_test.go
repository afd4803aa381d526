package gibbs

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/sampler"
)

// A constant score acts on all rows or none, so the posterior has two atoms.
// The training rows' stakes make acting better by 1/201 of their total.
func TestVotesMatchTheExactPosterior(t *testing.T) {
	s := problem.Sample{
		Width: 1, Features: []float64{1, 1, 1}, Offsets: []float64{0.5, 0.5, 0.5},
		Positive: []bool{true, false, false}, Stakes: []float64{101, 100, 5000},
	}
	votes, err := PublishedVote(t.Context(), s, learn.Fold{Train: []int{0, 1}, Test: []int{2}}, 1)
	if err != nil {
		t.Fatal(err)
	}
	acts := distuv.Normal{Sigma: 2}.Survival(0.5)
	for rung, lambda := range sampler.PaperLadder()[25:] {
		act, wait := acts, (1-acts)*math.Exp(-lambda/201)
		share, logZ := act/(act+wait), math.Log(act+wait)-lambda*100/201
		if !(math.Abs(votes.shares[rung][0]-share) < 0.07 && math.Abs(votes.logZ[rung]-logZ) < 0.15) {
			t.Fatalf("λ = %g: share %g and log Z %g, want %g and %g", lambda, votes.shares[rung][0], votes.logZ[rung], share, logZ)
		}
	}
}

func TestRegretsWeighClassesByPriorTimesZ(t *testing.T) {
	s := problem.Sample{Positive: []bool{true, true, false}, Stakes: []float64{100, 2, 7}}
	classes := []PublishedVotes{
		{logZ: []float64{-2000, -3000}, shares: [][]float64{{1, 1}, {1, 1}}},
		{logZ: []float64{-1999, -2997}, shares: [][]float64{{0, 0}, {0, 0}}},
	}
	// The prior's lead of 2 nats wins at the first rung and loses at the second.
	if got := PublishedRegrets(s, learn.Fold{Test: []int{1, 2}}, classes, []float64{2, 0}); !slices.Equal(got, []float64{7, 2}) {
		t.Errorf("regrets %g, want 7 and 2", got)
	}
}
