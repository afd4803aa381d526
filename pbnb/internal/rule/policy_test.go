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

// charging returns the price of a budget on the first action.
func charging(amount float64) []Price { return []Price{{Amounts: [2]float64{amount, amount}}} }

func casesOf(p Policy, rows []payoff.Row) Cases {
	return p.Cases(nil, payoff.Facts{Payoffs: rows}, len(rows))
}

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
	return orFail(p.Votes(t.Context(), believing(chances...), casesOf(p, rows)))(t).Shares
}

// everyPolicy has one of each kind that a fit can make.
func everyPolicy() map[string]Policy {
	prices := charging(0.7)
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
func randomPayoffs(rng *rand.Rand, actions int) (spec payoff.Spec, rows []payoff.Row) {
	all, pays := make([]payoff.Row, 60), make([][2]string, actions)
	for i := range all {
		all[i] = make(payoff.Row, actions)
	}
	for action := range actions {
		for outcome := range 2 {
			constant, fixed := float64(rng.IntN(11)-5), rng.IntN(4) > 0
			pays[action][outcome] = "amount"
			if fixed {
				pays[action][outcome] = fmt.Sprint(constant)
			}
			for i := range all {
				all[i][action][outcome] = constant
				if !fixed {
					all[i][action][outcome] = float64(rng.IntN(21) - 10)
				}
			}
		}
	}
	spec.Pays = [2][2]string(pays)
	for _, own := range pays[2:] {
		spec.Also = append(spec.Also, payoff.Action{Pays: own})
	}
	return spec, slices.DeleteFunc(all, func(r payoff.Row) bool { return r.Miss() < 0 && r.FalseAlarm() < 0 })
}

// checkFloors holds every action that a policy may take to its floor against every other.
func checkFloors(t *testing.T, name string, policy Policy, actions, statements int) {
	t.Helper()
	rng, reached := rand.New(rand.NewPCG(1, 2)), 0
	for range statements {
		spec, rows := randomPayoffs(rng, actions)
		if len(rows) == 0 {
			continue
		}
		for _, chance := range []float64{0, rng.Float64(), 1} {
			score := believing(slices.Repeat([]float64{chance}, len(rows))...)
			acts := orFail(policy.Votes(t.Context(), score, casesOf(policy, rows)))(t).Acts()
			for baseline := range actions {
				floor := policy.Floor(spec, baseline)
				for taken, chances := range acts {
					for i, row := range rows {
						if chances[i] == 0 || taken == baseline {
							continue
						}
						first, second := row.Over(baseline, taken)
						loss := [2]float64{first, second}
						if !(max(first, second) <= floor.Loss) || floor.OneSided && (baseline > 1 || loss[1-baseline] > 0) {
							t.Fatalf("%s, under %q: on %v action %d loses %v to action %d, despite %+v",
								name, spec.Formulas(), row, taken, loss, baseline, floor)
						}
						if max(first, second) == floor.Loss {
							reached++
						}
					}
				}
			}
		}
	}
	if reached == 0 {
		t.Errorf("%s: no decision reaches the floor, so it says nothing", name)
	}
}

func TestNoDecisionPassesThePolicysFloor(t *testing.T) {
	for name, policy := range everyPolicy() {
		checkFloors(t, name, policy, 2, 400)
	}
}

func TestNoDecisionAmongThreeActionsPassesTheFloor(t *testing.T) {
	onReferring := []Price{{Action: 2, Amounts: [2]float64{1.5, 1.5}}}
	for name, policy := range map[string]Policy{
		"plain":               {},
		"ties refer":          {Tie: new(2)},
		"keeps to the second": {Guard: &Guard{Stay: 1, Floor: 2}},
		"keeps to the third":  {Guard: &Guard{Stay: 2, Floor: 2}},
		"ceilings":            {Ceilings: Ceilings{7, 3, 5}},
		"priced":              {Prices: onReferring},
		"cautious in a band":  {Guard: &Guard{Stay: 1, Floor: 2}, Prices: onReferring, Band: 4},
		"ceilings in a band":  {Ceilings: Ceilings{7, 3, 5}, Prices: onReferring, Band: 4},
	} {
		checkFloors(t, name, policy, 3, 100)
	}
}

func TestNoPriceOrBandPassesTheFloorOfTwoActions(t *testing.T) {
	recall := []Price{{Amounts: [2]float64{-6, 0}}}
	for name, policy := range map[string]Policy{
		"ties act":              {Tie: new(0)},
		"precision":             {Prices: []Price{{Amounts: [2]float64{-1, 4}}}},
		"recall":                {Prices: recall},
		"cautious under recall": {Guard: &Guard{Stay: 1, Floor: 2.5}, Prices: recall},
		"a band":                {Prices: charging(0.7), Band: 3},
	} {
		checkFloors(t, name, policy, 2, 100)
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
	policies["two prices"] = Policy{Prices: []Price{{Amounts: [2]float64{0.3, 2}}, {Action: 1, Amounts: [2]float64{0.85, 0}}}}
	for name, policy := range policies {
		rng := rand.New(rand.NewPCG(3, 4))
		for range 100 {
			_, rows := randomPayoffs(rng, 2)
			// Under a price, these may be taken only at low chances, which no cutoff can say.
			rows = slices.DeleteFunc(rows, func(r payoff.Row) bool {
				return policy.Prices != nil && r.Advantage(false) > r.Advantage(true)
			})
			chances := make([]float64, len(rows))
			for i := range chances {
				chances[i] = rng.Float64()
			}
			cutoffs := policy.Cutoffs(payoff.Facts{Payoffs: rows}, len(rows))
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
	got := policy.Cutoffs(payoff.Facts{Payoffs: []payoff.Row{{{6, -10}, {}}, {{1000, -15.1}, {}}}}, 2)
	if want := -down / (up - down); !(math.Abs(got[0]-want) <= 1e-12) || got[1] != 1 {
		t.Errorf("the cutoffs are %v, want %g and 1", got, want)
	}
	if most, limited := policy.MostAtRisk(); !limited || !(math.Abs(most-15) <= 1e-12) {
		t.Errorf("it risks %g, want 15", most)
	}
}

func TestAPriceTurnsAwaySmallGains(t *testing.T) {
	policy := Policy{Prices: charging(2)}
	rows := slices.Repeat([]payoff.Row{{{6, -2}, {}}}, 4)
	chances := []float64{0.125, 0.375, 0.5, 0.75} // They gain −1, 1, 2 and 4.
	if got := sharesOf(t, policy, rows, chances); !slices.Equal(got, []float64{0, 0, 0, 1}) {
		t.Errorf("the shares are %v", got)
	}
	free := Policy{}.Choose(casesOf(Policy{}, rows), chances).Taken(nil, 0)
	taken := policy.Choose(casesOf(policy, rows), chances).Taken(nil, 0)
	for i, want := range []bool{false, true, true, false} {
		if got := policy.Swaying(casesOf(policy, rows), i, chances[i], free[i], taken[i]); (len(got) > 0) != want {
			t.Errorf("case %d is swayed by the prices %v", i, got)
		}
	}
}

func TestAScoresAnswersAreChecked(t *testing.T) {
	cases := casesOf(Policy{}, []payoff.Row{{{1, -1}, {}}, {{2, 1}, {}}})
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
	rows := []payoff.Row{{{1, -7}, {}}, {{2, 1}, {}}, {{3, -1}, {}}, {{2, 1}, {}}, {{1, -1}, {}}}
	if got := (Policy{}).UsualCutoff(payoff.Facts{Payoffs: rows}, len(rows)); got != 0.5 {
		t.Errorf("got %g, want 0.5", got)
	}
}
