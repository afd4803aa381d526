package payoff

import (
	"math/rand/v2"
	"testing"
)

func TestThreeActionsWorkedByHand(t *testing.T) {
	for _, c := range []struct {
		name    string
		row     Row
		costs   [3]float64
		regions [3][2]float64 // It is zero for an action that is never the best.
		settled bool
	}{
		{"a referral in the middle", Row{{4, -8}, {0, 0}, {3, -1}}, [3]float64{8, 4, 1}, [3][2]float64{{0.875, 1}, {0, 0.25}, {0.25, 0.875}}, false},
		{"a referral that is too dear", Row{{4, -4}, {0, 0}, {1, -3}}, [3]float64{4, 4, 3}, [3][2]float64{{0.5, 1}, {0, 0.5}, {}}, false},
		{"a referral that always wins", Row{{4, -8}, {0, 0}, {5, 0}}, [3]float64{8, 5, 0}, [3][2]float64{{}, {}, {0, 1}}, true},
		{"a choice that only the referral opens", Row{{4, 1}, {0, 0}, {1, 2}}, [3]float64{1, 4, 3}, [3][2]float64{{0.25, 1}, {}, {0, 0.25}}, false},
		{"nothing at stake", Row{{2, 1}, {2, 1}, {2, 1}}, [3]float64{}, [3][2]float64{}, true},
	} {
		if c.row.Settled() != c.settled {
			t.Errorf("%s: settled is %t", c.name, !c.settled)
		}
		for action := range c.row {
			low, high := c.row.Region(action)
			if low >= high {
				low, high = 0, 0
			}
			if cost := c.row.Cost(action); cost != c.costs[action] || [2]float64{low, high} != c.regions[action] {
				t.Errorf("%s: action %d may cost %g, and is best from %g to %g, want %g and %v",
					c.name, action, cost, low, high, c.costs[action], c.regions[action])
			}
		}
	}
}

func TestAnActionPaysMostInItsRegionAndNowhereElse(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		// Whole numbers often tie.
		row, chance := make(Row, 2+rng.IntN(3)), rng.Float64()
		for action := range row {
			row[action] = [2]float64{float64(rng.IntN(7) - 3), float64(rng.IntN(7) - 3)}
		}
		worth := func(action int) float64 { return chance*row[action][0] + (1-chance)*row[action][1] }
		for action := range row {
			best := true
			for other := range row {
				best = best && (other == action || worth(action) > worth(other))
			}
			if low, high := row.Region(action); best != (low < chance && chance < high) {
				t.Fatalf("in %v action %d has the region from %g to %g, and at %g best is %t", row, action, low, high, chance, best)
			}
		}
	}
}
