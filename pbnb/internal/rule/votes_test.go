package rule

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/table"
)

// kinds holds the chances of three kinds of case, of which the last is not left to chance.
var kinds = [][]float64{{0.15, 0.6, 0.25}, {0.7, 0, 0.3}, {0, 0, 1}}

// alternating returns the votes on cases of each kind in turn.
func alternating(rows int) Votes {
	choices := payoff.NoActs(3, rows)
	for i := range rows {
		for action, chance := range kinds[i%len(kinds)] {
			choices[action][i] = chance
		}
	}
	return Votes{Shares: choices[0], Choices: choices, Drawn: true}
}

func TestCasesWithoutKeysTakeTurns(t *testing.T) {
	var counts [3][3]float64 // By kind, and then by action.
	for i, taken := range alternating(600).Taken(nil, 1) {
		kind, seen := i%3, float64(i/3+1)
		counts[kind][taken]++
		for action, chance := range kinds[kind] {
			if !(math.Abs(counts[kind][action]-seen*chance) < 1) {
				t.Fatalf("of %g cases with the chances %v, the actions got %v", seen, kinds[kind], counts[kind])
			}
		}
	}
}

func TestACaseWithAKeyIsDrawnByItsChancesInAnyBatch(t *testing.T) {
	const each = 2000
	votes, keys := alternating(3*each), make([]string, 3*each)
	for i := range keys {
		keys[i] = fmt.Sprint("c", i)
	}
	taken := votes.Taken(table.Categories("id", keys), 1)
	var counts [3][3]float64
	for i, action := range taken {
		counts[i%3][action]++
	}
	for kind, chances := range kinds {
		for action, chance := range chances {
			if got := counts[kind][action]; !(math.Abs(got-each*chance) <= 4*math.Sqrt(each*chance*(1-chance))) {
				t.Errorf("of %d cases with the chances %v, %g got action %d", each, chances, got, action)
			}
		}
	}

	var rows, want []int
	var some []string
	for i := len(keys) - 1; i >= 0; i -= 41 {
		rows, some, want = append(rows, i), append(some, keys[i]), append(want, taken[i])
	}
	if got := votes.Rows(rows).Taken(table.Categories("id", some), 1); !slices.Equal(got, want) {
		t.Errorf("in another batch they get %v, want %v", got, want)
	}
	if slices.Equal(votes.Rows(rows).Taken(table.Categories("id", some), 2), want) {
		t.Error("another seed draws alike")
	}
}
