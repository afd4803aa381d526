package rule

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
)

// project returns the chances that lie nearest to a point. It tries every set of actions that
// could share them.
func project(point []float64) (nearest []float64) {
	for set := 1; set < 1<<len(point); set++ {
		sum, count := 0.0, 0.0
		for action, x := range point {
			if set>>action&1 == 1 {
				sum, count = sum+x, count+1
			}
		}
		chances := make([]float64, len(point))
		for action, x := range point {
			if set>>action&1 == 1 {
				chances[action] = x - (sum-1)/count
			}
		}
		if slices.Min(chances) < 0 {
			continue
		}
		if nearest == nil || floats.Distance(chances, point, 2) < floats.Distance(nearest, point, 2) {
			nearest = chances
		}
	}
	return nearest
}

func TestABandProjectsWhatActionsAreWorthOntoChances(t *testing.T) {
	rng, mixed := rand.New(rand.NewPCG(5, 6)), 0
	for range 3000 {
		row, chance := make(payoff.Row, 2+rng.IntN(4)), rng.Float64()
		price := Price{Action: rng.IntN(len(row)), Amounts: [2]float64{rng.NormFloat64(), rng.Float64()}}
		policy := Policy{Tie: new(rng.IntN(len(row))), Prices: []Price{price}, Band: 0.1 + 5*rng.Float64()}
		point := make([]float64, len(row))
		for action := range row {
			row[action] = [2]float64{float64(rng.IntN(7) - 3), float64(rng.IntN(7) - 3)}
			point[action] = chance*row[action][0] + (1-chance)*row[action][1]
		}
		point[price.Action] -= chance*price.Amounts[0] + (1-chance)*price.Amounts[1]
		floats.Scale(1/policy.Band, point)
		point[*policy.Tie]++ // It is taken for sure where it is as good as the others.

		votes := policy.Choose(casesOf(policy, []payoff.Row{row}), []float64{chance})
		got, want := slices.Concat(votes.Choices...), project(point)
		if !floats.EqualApprox(got, want, 1e-7) || !(math.Abs(floats.Sum(got)-1) <= 1e-12) || !votes.Drawn {
			t.Fatalf("%+v, on %v at the chance %g: got %v, want %v", policy, row, chance, got, want)
		}
		if votes.Choices.Mixed(0) {
			mixed++
		}
	}
	if mixed < 500 {
		t.Errorf("only %d cases were left to chance", mixed)
	}
}

func TestATieGoesToItsAction(t *testing.T) {
	// In the last row the first action is worse than the others.
	rows := []payoff.Row{{{2, -2}, {0, 0}, {1, -1}}, {{1, -3}, {0, 0}, {1, -1}}}
	for tie, want := range [][]int{{0, 1}, {1, 1}, {2, 2}} {
		policy := Policy{Tie: &tie}
		votes := policy.Choose(casesOf(policy, rows), []float64{0.5, 0.5})
		if got := votes.Taken(nil, 0); !slices.Equal(got, want) || votes.Drawn {
			t.Errorf("with ties to action %d, it takes %v, want %v", tie, got, want)
		}
	}
}

func TestAGapsPriceIsChargedInItsGroupAlone(t *testing.T) {
	policy := Policy{Prices: []Price{{Amounts: [2]float64{2, 2}}, {Group: 1, Amounts: [2]float64{-1, -1}}}}
	facts := payoff.Facts{
		Payoffs: slices.Repeat([]payoff.Row{{{6, -2}, {}}}, 4),
		Groups:  [][]int{{0, 1, 2, payoff.NoGroup}},
	}
	if got, want := policy.Cutoffs(facts, 4), []float64{0.5, 0.125, 0.25, 0.25}; !slices.Equal(got, want) {
		t.Errorf("the cutoffs are %v, want %v", got, want)
	}
	got := policy.Choose(policy.Cases(nil, facts, 4), []float64{0.4, 0.2, 0.3, 0.2}).Shares
	if want := []float64{0, 1, 1, 0}; !slices.Equal(got, want) {
		t.Errorf("the shares are %v, want %v", got, want)
	}
}
