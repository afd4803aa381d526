package rule

import (
	"reflect"
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
)

func TestRoundUpKeepsTwoDigits(t *testing.T) {
	for x, want := range map[float64]float64{
		1: 1, 4500: 4500, 4501: 4600, 0.0123: 0.013, 99.1: 100, 9.9e99: 9.9e99, 1.01e-200: 1.1e-200,
		0.30000000000000004: 0.3, // An error of rounding is no digit.
	} {
		if got := roundUp(x); got != want {
			t.Errorf("roundUp(%g) = %g, want %g", x, got, want)
		}
	}
}

// risking returns a case in which the first action could cost one amount, and the second another.
func risking(first, second float64) payoff.Row { return payoff.Row{{second + 1, 2 - first}, {1, 2}} }

func TestCeilingsLieAFifthAboveTheLargestCosts(t *testing.T) {
	for name, c := range map[string]struct {
		declared float64
		rows     []payoff.Row
		want     Ceilings
	}{
		"learnt":                     {0, []payoff.Row{risking(3750, 10), risking(5, 71)}, Ceilings{4500, 86}},
		"declared":                   {4321, []payoff.Row{risking(5, 71)}, Ceilings{4321, 4321}},
		"an action that never costs": {0, []payoff.Row{risking(-4, 50)}, Ceilings{60, 60}},
		"nothing at stake":           {0, []payoff.Row{risking(0, 0)}, Ceilings{1.2, 1.2}},
	} {
		if got := NewCeilings(payoff.Spec{MaxRegret: c.declared}, c.rows); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestACeilingBindsOnlyTheChosenAction(t *testing.T) {
	rows := []payoff.Row{risking(10, 3), risking(11, 3), risking(11, 3), risking(10, 4), risking(10, 4), risking(10, 4)}
	shares := []float64{1, 0.6, 0.4, 0.6, 0.4, 0.5} // A tie goes to the second action.
	ceilings := Ceilings{10, 3}
	votesOf := func(p Policy) Votes { return orFail(p.Majority(casesOf(p, rows), shares))(t) }
	votes := votesOf(Policy{Ceilings: ceilings})
	if want := []bool{false, true, false, false, true, true}; !slices.Equal(votes.Undecided, want) {
		t.Errorf("undecided: got %v, want %v", votes.Undecided, want)
	}
	if got, want := votes.Acts(), (payoff.Acts{{1, 0, 0, 1, 0, 0}, {0, 0, 1, 0, 0, 0}}); !reflect.DeepEqual(got, want) {
		t.Errorf("acts: got %v, want %v", got, want)
	}
	if got, want := ceilings.Outside(rows), []bool{false, true, true, true, true, true}; !slices.Equal(got, want) {
		t.Errorf("outside: got %v, want %v", got, want)
	}
	if got, want := votesOf(Policy{}).Acts()[0], []float64{1, 1, 0, 1, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("acts with no ceilings: got %v, want %v", got, want)
	}
}

func TestARuleLosesToAConstantOneAtMostTheOtherActionsCeiling(t *testing.T) {
	spec := payoff.Spec{Column: "y", Pays: [2][2]string{{"gain", "-loss"}}}
	policy := Policy{Ceilings: Ceilings{10, 3}}
	for action, want := range []float64{3, 10} {
		if got := policy.Floor(spec, action).Loss; got != want {
			t.Errorf("against always action %d: got %g, want %g", action, got, want)
		}
	}
}
