package problem

import (
	"math"
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

func TestThePilotLearnsFromThePreparationRowsAlone(t *testing.T) {
	piloted := func(spec payoff.Spec, redrawn []int) Task {
		return orFail(Pilot(t.Context(), taskOf(t, customers(t, table.Sampling{}, redrawn), spec, true, "x")))(t)
	}
	guarded, trial := piloted(cautious(lending), nil), piloted(offer, nil)
	plan := guarded.Plan
	for _, c := range []struct {
		part    string
		redrawn []int
		same    bool
	}{
		{"certified", sampling.Pick(plan.Fitted, plan.Certified), true},
		{"preparation", sampling.Pick(plan.Fitted, plan.Preparation), false},
	} {
		guard := piloted(cautious(lending), c.redrawn).Policy.Guard
		if (*guard == *guarded.Policy.Guard) != c.same || guard.Stay != 1 {
			t.Errorf("with other %s rows the guard goes from %v to %v", c.part, guarded.Policy.Guard, guard)
		}
		scores := piloted(offer, c.redrawn).Rewards.Rows(plan.Held).Earned[0]
		if slices.Equal(scores, trial.Rewards.Rows(plan.Held).Earned[0]) != c.same {
			t.Errorf("with other %s rows, want the held-out scores to be the same: %t", c.part, c.same)
		}
	}
}

func TestThePilotTakesMostOfTheNoiseOutOfATrial(t *testing.T) {
	task := orFail(Pilot(t.Context(), taskOf(t, customers(t, table.Sampling{}, nil), offer, true, "x")))(t)
	var squares []float64
	for _, i := range task.Plan.Held {
		squares = append(squares, math.Pow(task.Rewards.Advantage(i), 2))
	}
	// The treatment does nothing. With the best constant guess the effects' mean square is
	// 1, and with the true chance p it is 4·E p(1−p), which is 0.46.
	if got := arith.Mean(squares, nil); !(got <= 0.65) || task.Policy.Guard != nil {
		t.Errorf("the mean square is %g, and the guard is %v", got, task.Policy.Guard)
	}
}

func TestAGuardsBetSuitsTheVarianceOfTheGain(t *testing.T) {
	spec := cautious(lending)
	spec.Pays = [2][2]string{{"1", "-1"}}
	// Given the outcome, the pilot is always right. So it gains 1 on the good rows, and else 0.
	task := taskOf(t, customers(t, table.Sampling{}, nil), spec, true, "y")
	good := 0.0
	for _, j := range task.Plan.Preparation {
		good += arith.Indicator(task.Rewards.First[task.Plan.Fitted[j]]) / 150
	}
	bet := math.Sqrt(2 * math.Log(20) / (300 * good * (1 - good)))
	if got := orFail(Pilot(t.Context(), task))(t).Policy.Guard.Floor; !near(got, 0.75/bet) {
		t.Errorf("the floor is %g, want %g", got, 0.75/bet)
	}
}

func TestAGuardLetsTheTypicalRowThrough(t *testing.T) {
	spec := cautious(lending)
	spec.Pays = [2][2]string{{"0.001", "-4"}} // The gain hardly varies, which invites a huge bet.
	guard := orFail(Pilot(t.Context(), taskOf(t, customers(t, table.Sampling{}, nil), spec, true, "x")))(t).Policy.Guard
	// The bet risks a third of its wealth on a loss of 4, and the guard allows three quarters.
	if !near(guard.Floor, 9) {
		t.Errorf("the floor is %g, want 9", guard.Floor)
	}
}

func TestCandidatesStayTheirMarginsWithinTheBudget(t *testing.T) {
	// The margins are in errors of the difference between the rates of 90 calibration rows and
	// of 300 held-out ones.
	const rows = 90
	// They shrink so that the widest leaves a tenth of the budget.
	standardError := min(math.Sqrt(0.2*0.8*(1.0/rows+1.0/300)), 0.9*0.2/4)
	for divided, want := range map[bool][]float64{
		false: {0.2},
		true:  {0.2 - 1.5*standardError, 0.2 - 2.5*standardError, 0.2 - 4*standardError},
	} {
		p := problemOf(t, taskOf(t, customers(t, table.Sampling{}, nil), budgeted(lending), divided, "x"))
		calibration := orFail(p.Calibration(t.Context(), knowing))(t)
		var rates []float64
		for _, policy := range policiesOf(t, p) {
			rates = append(rates, arith.Mean(calibration.Votes(policy).Acts()[0], nil))
		}
		// Whole rows fill a budget: up to half of one too many, or two too few.
		filled := func(rate, want float64) bool { return rate <= want+0.5/rows && rate >= want-2.0/rows }
		if calibration.Rewards.Len() != rows || !slices.EqualFunc(rates, want, filled) {
			t.Errorf("on %d rows the candidates act at the rates %v, want %v", calibration.Rewards.Len(), rates, want)
		}
		if _, err := p.Calibration(t.Context(), &rule.Rule{}); err == nil {
			t.Error("a rule with no probabilities was given a price")
		}
	}
}

func TestABudgetThatIsNotUsedUpHasNoPrice(t *testing.T) {
	spec := budgeted(lending)
	spec.Constraints[0].Limit = 0.95
	policies := policiesOf(t, problemOf(t, taskOf(t, customers(t, table.Sampling{}, nil), spec, true, "x")))
	if len(policies) != 1 || !slices.Equal(policies[0].Prices, []rule.Price{{}}) || policies[0].Band != 0 {
		t.Errorf("the candidates are %+v", policies)
	}
}
