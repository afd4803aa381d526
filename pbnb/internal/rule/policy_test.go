package rule

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/learn"
)

func orFail[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

var acting = payoff.Row{{1, 1}, {0, 0}}

// believing returns the score that has these chances, and votes for the first action where
// they pass the cutoff.
func believing(chances ...float64) Score {
	vote := func(_ context.Context, cases learn.Cases) ([]float64, error) {
		shares := make([]float64, len(chances))
		for i, chance := range chances {
			if chance > cases.Cutoffs[i] {
				shares[i] = 1
			}
		}
		return shares, nil
	}
	forecast := func(context.Context, learn.Cases) ([]float64, error) { return chances, nil }
	return Score{Voter: answers(vote), Forecaster: answers(forecast)}
}

func sharesOf(t *testing.T, p Policy, rows []payoff.Row, chances []float64) []float64 {
	t.Helper()
	return orFail(p.Shares(t.Context(), believing(chances...), p.Cases(nil, rows, len(rows))))(t)
}

// everyPolicy has one of each kind that a fit can make.
func everyPolicy() map[string]Policy {
	prices := []Price{{Multiplier: 0.7, Usage: acting}}
	return map[string]Policy{
		"plain":                 {},
		"blind":                 {Blind: true},
		"keeps to the first":    {Guard: &Guard{Stay: 0, Floor: 2.5}},
		"keeps to the second":   {Guard: &Guard{Stay: 1, Floor: 2.5}},
		"priced":                {Prices: prices},
		"blind and priced":      {Blind: true, Prices: prices},
		"cautious under prices": {Guard: &Guard{Stay: 1, Floor: 2.5}, Prices: prices},
	}
}

// randomPayoffs returns a statement in which each payoff is a constant or a column, and
// rows that it allows. They are whole numbers, so many tie or leave no choice.
func randomPayoffs(rng *rand.Rand) (spec payoff.Spec, rows []payoff.Row) {
	all := make([]payoff.Row, 60)
	for action := range 2 {
		for outcome := range 2 {
			constant, fixed := float64(rng.IntN(11)-5), rng.IntN(4) > 0
			spec.Pays[action][outcome] = "amount"
			if fixed {
				spec.Pays[action][outcome] = fmt.Sprint(constant)
			}
			for i := range all {
				all[i][action][outcome] = constant
				if !fixed {
					all[i][action][outcome] = float64(rng.IntN(21) - 10)
				}
			}
		}
	}
	return spec, slices.DeleteFunc(all, func(r payoff.Row) bool { return r.Miss() < 0 && r.FalseAlarm() < 0 })
}

func TestNoDecisionPassesThePolicysFloor(t *testing.T) {
	for name, policy := range everyPolicy() {
		rng, reached := rand.New(rand.NewPCG(1, 2)), 0
		for range 400 {
			spec, rows := randomPayoffs(rng)
			for _, chance := range []float64{0, rng.Float64(), 1} {
				for i, share := range sharesOf(t, policy, rows, slices.Repeat([]float64{chance}, len(rows))) {
					taken := 1 - int(share)
					baseline := 1 - taken
					floor := policy.Floor(spec, baseline)
					for outcome := range 2 {
						loss := rows[i][baseline][outcome] - rows[i][taken][outcome]
						if !(loss <= floor.Loss) || floor.OneSided && outcome != baseline && loss > 0 {
							t.Fatalf("%s, under %q: action %d loses %g on %v under outcome %d, despite %+v",
								name, spec.Pays, taken, loss, rows[i], outcome, floor)
						}
						if loss == floor.Loss {
							reached++
						}
					}
				}
			}
		}
		if reached == 0 {
			t.Errorf("%s: no decision reaches the floor, so it says nothing", name)
		}
	}
}

func TestFloorsWorkedByHand(t *testing.T) {
	none := math.Inf(1)
	constant := [2][2]string{{"3", "-7"}, {"", "1"}}
	fixedLoss := [2][2]string{{"amount", "-4"}}
	fixedGain := [2][2]string{{"3", "-amount"}}
	for _, c := range []struct {
		policy string
		pays   [2][2]string
		want   [2]Floor
	}{
		{"plain", constant, [2]Floor{{3, true}, {8, true}}},
		{"blind", constant, [2]Floor{{3, true}, {8, true}}},
		{"plain", fixedLoss, [2]Floor{{none, true}, {4, true}}},
		{"blind", fixedLoss, [2]Floor{{none, false}, {none, false}}},
		{"priced", fixedLoss, [2]Floor{{none, false}, {4, true}}},
		{"priced", fixedGain, [2]Floor{{none, false}, {none, true}}},
		{"keeps to the second", fixedGain, [2]Floor{{3, true}, {2.5, true}}},
	} {
		policy, spec := everyPolicy()[c.policy], payoff.Spec{Pays: c.pays}
		if got := [2]Floor{policy.Floor(spec, 0), policy.Floor(spec, 1)}; got != c.want {
			t.Errorf("%s, under %q: got %v, want %v", c.policy, c.pays, got, c.want)
		}
	}
}

func TestAPolicyActsAboveItsCutoffs(t *testing.T) {
	policies := everyPolicy()
	policies["two prices"] = Policy{Prices: []Price{{0.3, acting}, {1.7, payoff.Row{{0, 1}, {0.5, 0}}}}}
	for name, policy := range policies {
		rng := rand.New(rand.NewPCG(3, 4))
		for range 100 {
			_, rows := randomPayoffs(rng)
			// Under a price, these may be taken only at low chances, which no cutoff can say.
			rows = slices.DeleteFunc(rows, func(r payoff.Row) bool {
				return policy.Prices != nil && r.Advantage(false) > r.Advantage(true)
			})
			chances := make([]float64, len(rows))
			for i := range chances {
				chances[i] = rng.Float64()
			}
			cutoffs := policy.Cutoffs(rows, len(rows))
			for i, share := range sharesOf(t, policy, rows, chances) {
				if Majority(share) != (chances[i] > cutoffs[i]) {
					t.Fatalf("%s, on %v: the chance %g has the share %g, and the cutoff is %g",
						name, rows[i], chances[i], share, cutoffs[i])
				}
			}
		}
	}
}

func TestAGuardLeavesWhereLogWealthGrows(t *testing.T) {
	const bet = 0.05
	policy := Policy{Guard: NewGuard(1, bet)}
	up, down := math.Log(1+bet*6), math.Log(1-bet*10)
	got := policy.Cutoffs([]payoff.Row{{{6, -10}}, {{1000, -15.1}}}, 2)
	if want := -down / (up - down); !(math.Abs(got[0]-want) <= 1e-12) || got[1] != 1 {
		t.Errorf("the cutoffs are %v, want %g and 1", got, want)
	}
	if most, limited := policy.MostAtRisk(); !limited || !(math.Abs(most-15) <= 1e-12) {
		t.Errorf("it risks %g, want 15", most)
	}
}

func TestAPriceTurnsAwaySmallGains(t *testing.T) {
	policy := Policy{Prices: []Price{{Multiplier: 2, Usage: acting}}}
	rows := slices.Repeat([]payoff.Row{{{6, -2}}}, 4)
	chances := []float64{0.125, 0.375, 0.5, 0.75} // They gain −1, 1, 2 and 4.
	if got := sharesOf(t, policy, rows, chances); !slices.Equal(got, []float64{0, 0, 0, 1}) {
		t.Errorf("the shares are %v", got)
	}
	out := orFail(policy.PricedOut(t.Context(), believing(chances...), policy.Cases(nil, rows, 4)))(t)
	if !slices.Equal(out, []bool{false, true, true, false}) {
		t.Errorf("priced out: %v", out)
	}
}

func TestAScoresAnswersAreChecked(t *testing.T) {
	cases := Policy{}.Cases(nil, []payoff.Row{{{1, -1}}, {{2, 1}}}, 2)
	for _, bad := range [][]float64{{0.5}, {math.NaN(), 0}, {-0.1, 0}, {1.1, 0}} {
		if _, err := cases.Settle(bad); err == nil {
			t.Errorf("the shares %v were accepted", bad)
		}
		if _, err := cases.Forecast(t.Context(), believing(bad...).Forecaster); err == nil {
			t.Errorf("the probabilities %v were accepted", bad)
		}
	}
	own := []float64{0.3, 0.2}
	if got := orFail(cases.Settle(own))(t); !slices.Equal(got, []float64{0.3, 1}) || own[1] != 0.2 {
		t.Errorf("got %v, and the voter's own shares are now %v", got, own)
	}
}

func TestUsualCutoffIsTheMedianOfThoseThatLeaveAChoice(t *testing.T) {
	rows := []payoff.Row{{{1, -7}}, {{2, 1}}, {{3, -1}}, {{2, 1}}, {{1, -1}}}
	if got := (Policy{}).UsualCutoff(rows, len(rows)); got != 0.5 {
		t.Errorf("got %g, want 0.5", got)
	}
}
