package payoff

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var offer = Spec{
	Column: "arm", Outcomes: [2]string{"offer", "none"}, Actions: [2]string{"treat", "withhold"},
	Trial: Trial{Reward: "spent", Range: [2]float64{-2, 8}, Propensity: "chance", Cost: "0.5"},
}

// twoCustomers lists each one's arms in exactly the proportion of the propensity, so a mean
// over the rows is an expectation. The first spends 6 with the offer and 1 without, and the
// second −1 and 3.
const twoCustomers = "arm,chance,spent\n" +
	"offer,0.25,6\nnone,0.25,1\nnone,0.25,1\nnone,0.25,1\n" +
	"offer,0.75,-1\noffer,0.75,-1\noffer,0.75,-1\nnone,0.75,3\n"

func TestTrialRewardsAreUnbiasedAndBoundedForAnyGuess(t *testing.T) {
	data := parse(t, twoCustomers)
	rewards := orFail(offer.Read(data))(t)
	ceiling := orFail(rewards.Ceiling())(t)
	if !near(ceiling.Value, 10/0.25+0.5) {
		t.Errorf("the ceiling is %g", ceiling.Value)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		wild := func(target []float64, _ func(int) bool) ([]float64, error) {
			guesses := make([]float64, 0, len(target))
			for range 2 {
				guess := 10 * rng.NormFloat64() // Often far outside the range.
				guesses = append(guesses, guess, guess, guess, guess)
			}
			return guesses, nil
		}
		refined := orFail(rewards.Refined([]int{0, 1}, wild))(t)
		for customer, want := range [][2]float64{{6 - 0.5, 1}, {-1 - 0.5, 3}} {
			own := refined.Rows([]int{4 * customer, 4*customer + 1, 4*customer + 2, 4*customer + 3})
			for action := range 2 {
				got := own.Means(own.Always(action))
				if !near(got.Payoff, want[action]) || got.Regret != 0 {
					t.Fatalf("customer %d, action %d: got %+v, want the payoff %g",
						customer, action, got, want[action])
				}
			}
		}
		for i := range refined.Len() {
			if gap := math.Abs(refined.Advantage(i)); !(gap <= ceiling.Value+1e-12) {
				t.Fatalf("row %d has a stake of %g, over the ceiling of %g", i+1, gap, ceiling.Value)
			}
		}
	}
}

func TestAPerfectGuessLeavesNoNoise(t *testing.T) {
	// It copies the target from a usable row of the same customer.
	perfect := func(target []float64, usable func(int) bool) ([]float64, error) {
		guesses := make([]float64, len(target))
		for i := range guesses {
			for j := range target {
				if usable(j) && j/4 == i/4 {
					guesses[i] = target[j]
				}
			}
		}
		return guesses, nil
	}
	fitted := []int{0, 1, 4, 7}
	refined := orFail(orFail(offer.Read(parse(t, twoCustomers)))(t).Centred(fitted).Refined(fitted, perfect))(t)
	for i := range refined.Len() {
		if want := []float64{4.5, -4.5}[i/4]; !near(refined.Advantage(i), want) {
			t.Errorf("row %d has the effect %g, want %g", i+1, refined.Advantage(i), want)
		}
	}
	if got := refined.Spec.Trial.Typical; got != [2]float64{2.5, 2} {
		t.Errorf("the typical rewards are %v, want the means of the fitted rows", got)
	}
	if got := refined.Rows([]int{7, 0}).Draws.Seen; !slices.Equal(got, []float64{3, 6}) {
		t.Errorf("rows 8 and 1 saw %v", got)
	}
}

// With each arm and each end of the range for the reward and for every guess, the least gap between two
// scores must be the floor itself.
func TestTheFloorOfThreeArmsIsTheWorstCorner(t *testing.T) {
	spec := offer
	spec.Trial.Propensity = "1/2"
	spec.Also = []Action{{Name: "call", Arm: Arm{Propensity: "0.1", Cost: "3"}}}
	rewards := orFail(spec.Read(parse(t, "arm,spent\noffer,-2\nnone,-2\ncall,-2\noffer,8\nnone,8\ncall,8\n")))(t)
	widest := 0.0
	for action := range 3 {
		for other := range 3 {
			worst := math.Inf(-1)
			for corner := range 8 {
				scores := rewards.guessing(func(arm, _ int) float64 { return spec.Trial.Range[corner>>arm&1] }).Earned
				for i := range rewards.Len() {
					worst = max(worst, scores[other][i]-scores[action][i])
				}
			}
			if widest = max(widest, worst); action != other && !near(spec.TrialLoss(action, other), worst) {
				t.Errorf("action %d can lose %g to %d, and its limit is %g", action, worst, other, spec.TrialLoss(action, other))
			}
		}
	}
	if got := orFail(rewards.Ceiling())(t); !near(got.Value, widest) || got.Caveats != nil {
		t.Errorf("the ceiling is %+v, want %g", got, widest)
	}
}

func TestAVaryingPropensityNeedsADeclaredCeiling(t *testing.T) {
	data := parse(t, twoCustomers)
	ceiling := func(propensity string, declared float64) (Ceiling, error) {
		spec := offer
		spec.Trial.Propensity, spec.MaxRegret = propensity, declared
		return orFail(spec.Read(data))(t).Ceiling()
	}
	if got := orFail(ceiling("0.8", 0))(t); !near(got.Value, 50.5) || got.Caveats != nil {
		t.Errorf("fixed: got %+v", got)
	}
	if got := orFail(ceiling("chance", 0))(t); got.Caveats == nil {
		t.Errorf("not declared: got %+v", got)
	}
	if got := orFail(ceiling("chance", 60))(t); got.Value != 60 || got.Caveats != nil {
		t.Errorf("declared: got %+v", got)
	}
	if _, err := ceiling("chance", 40); err == nil {
		t.Error("a ceiling of 40 was accepted, though a stake may be 40.5")
	}
}

func TestATrialIsCheckedAgainstItsStatement(t *testing.T) {
	for want, row := range map[string]string{"the reward": "offer,0.5,9\n", "the propensity": "offer,1,3\n"} {
		if _, err := offer.Read(parse(t, twoCustomers+row)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one about %s", err, want)
		}
	}
}
