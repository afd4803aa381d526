package payoff

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file makes the rewards of a trial.
//
// Only one arm's reward R is seen. With e the chance of that arm, and q any guess at
// each arm's reward, an action scores q + (R − q)/e if it was the one taken and q if it
// was not. This doubly robust score has the action's true mean reward, however wrong
// the guess is, so long as the guess has not seen the row.

// Draws is what a trial recorded of each row. It is empty for any other problem.
type Draws struct {
	Arms           []int       // The action that the row was drawn for.
	Seen           []float64   // Its reward.
	Chances, Costs [][]float64 // By action, and then by row.
}

func (d Draws) rows(rows []int) Draws {
	return Draws{sampling.Pick(d.Arms, rows), sampling.Pick(d.Seen, rows), pickEach(d.Chances, rows), pickEach(d.Costs, rows)}
}

const estimatedCaveat = "The propensities are estimates, which no theorem covers. The gain is right only if they are, " +
	"and if they allow for everything that affected both the arm and the reward."

// readTrial makes the rewards of a trial, given its arms and its design.
func (r Rewards) readTrial(t *table.Table) (_ Rewards, err error) {
	if r.Draws, err = r.Spec.readDraws(t, r.Draws.Arms); err != nil {
		return r, err
	}
	if r.Design.Stated.Prevalence > 0 {
		return r, errors.New("no theorem covers a Treatment together with a Prevalence: " +
			"state the chance of each row as Weights")
	}
	r.Payoffs, r.Unknown = nil, ErrNoCutoffs
	if r.Spec.Trial.Estimated {
		r.Caveats = append(r.Caveats, estimatedCaveat)
	}
	return r.guessingTypical(), nil
}

func (s Spec) readDraws(t *table.Table, arms []int) (Draws, error) {
	low, high := s.Trial.Range[0], s.Trial.Range[1]
	inRange := fmt.Sprintf("a reward in the declared range, from %g to %g", low, high)
	seen, err := s.checked(t, "reward", s.Trial.Reward, inRange, func(v float64) bool { return v >= low && v <= high })
	d := Draws{Arms: arms, Seen: seen, Chances: NoActs(len(s.Names()), t.Len()), Costs: NoActs(len(s.Names()), t.Len())}
	for _, action := range s.Treatments() {
		var errChances, errCosts error
		arm := s.Arms()[action]
		d.Chances[action], errChances = s.checked(t, "propensity", arm.Propensity, PropensityRange, ValidPropensity)
		d.Costs[action], errCosts = s.checked(t, "cost", arm.Cost, "a finite amount", func(v float64) bool {
			return math.Abs(v) <= Largest
		})
		err = errors.Join(err, errChances, errCosts)
	}
	if err != nil {
		return d, err
	}
	for i := range arms {
		treated := 0.0
		for _, chances := range d.Chances {
			treated += chances[i]
		}
		if !ValidPropensity(treated) {
			return d, fmt.Errorf("in row %d the propensities of the treatments add up to %g, which leaves the control no chance: "+
				"give each treatment its own chance, as 1/3 in a trial of three equal arms", i+1, treated)
		}
		d.Chances[Control][i] = 1 - treated
	}
	return d, nil
}

// checked evaluates one of a trial's formulas, and says what was wanted if a value is not ok.
func (s Spec) checked(t *table.Table, what, src, want string, ok func(v float64) bool) ([]float64, error) {
	values, err := s.column(t, src)
	if i := slices.IndexFunc(values, func(v float64) bool { return !ok(v) }); err == nil && i >= 0 {
		err = fmt.Errorf("row %d gives %g: want %s", i+1, values[i], want)
		if math.IsNaN(values[i]) {
			err = explainBadValue(t, src, i, values[i], fillInOrFilter)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the %s (%.200s): %w", what, src, err)
	}
	return values, nil
}

// guessing returns the rewards of a trial as the scores that rest on this guess.
func (r Rewards) guessing(guess func(arm, row int) float64) Rewards {
	low, high, d := r.Spec.Trial.Range[0], r.Spec.Trial.Range[1], r.Draws
	r.Earned = NoActs(len(d.Chances), r.Len())
	for arm, earned := range r.Earned {
		for i, drawn := range d.Arms {
			score := min(max(guess(arm, i), low), high)
			if arm == drawn {
				score += (d.Seen[i] - score) / d.Chances[arm][i]
			}
			earned[i] = score - d.Costs[arm][i]
		}
	}
	return r
}

func (r Rewards) guessingTypical() Rewards {
	arms := r.Spec.Arms()
	return r.guessing(func(arm, _ int) float64 { return arms[arm].Typical })
}

// A Regression predicts a target for every row. It may learn from those rows that were given with
// it and are usable, and no prediction may have seen its own row.
type Regression func(target []float64, usable func(row int) bool) ([]float64, error)

// Refined returns the rewards with less noise, if they are estimates. An arm's reward is then guessed
// by its mean in the given rows, plus two regressions of what that leaves. The first is on the rows of
// all the arms, since most of what moves a reward is common to them. The second is on the arm's own.
func (r Rewards) Refined(rows []int, regress Regression) (Rewards, error) {
	if !r.Spec.IsTrial() {
		return r, nil
	}
	means, left := r.armMeans(rows), make([]float64, r.Len())
	for i, arm := range r.Draws.Arms {
		left[i] = r.Draws.Seen[i] - means[arm]
	}
	common, err := regress(left, func(int) bool { return true })
	if err != nil {
		return r, err
	}
	floats.Sub(left, common)
	own := make([][]float64, len(means))
	for arm := range own {
		if own[arm], err = regress(left, func(i int) bool { return r.Draws.Arms[i] == arm }); err != nil {
			return r, err
		}
	}
	return r.guessing(func(arm, i int) float64 { return means[arm] + common[i] + own[arm][i] }), nil
}

// Centred returns the rewards with each arm's mean in the given rows as its typical
// one, if they are estimates.
func (r Rewards) Centred(rows []int) Rewards {
	if !r.Spec.IsTrial() {
		return r
	}
	r.Spec = r.Spec.WithTypical(r.armMeans(rows))
	return r.guessingTypical()
}

// armMeans returns each arm's mean reward in some rows, or the middle of the range if it has none.
func (r Rewards) armMeans(rows []int) []float64 {
	seen := make([][]float64, len(r.Earned))
	for _, i := range rows {
		seen[r.Draws.Arms[i]] = append(seen[r.Draws.Arms[i]], r.Draws.Seen[i])
	}
	means := slices.Repeat([]float64{r.Spec.Trial.middle()}, len(seen))
	for arm, rewards := range seen {
		if rewards != nil {
			means[arm] = arith.Mean(rewards, nil)
		}
	}
	return means
}

// Effect returns a score whose mean is what a treatment adds to the reward of row i, before its cost.
func (r *Rewards) Effect(action, i int) float64 {
	return r.Earned[action][i] + r.Draws.Costs[action][i] - r.Earned[Control][i]
}

// trialCeiling bounds the gap between any two scores: the range of the rewards over
// the smaller chance, plus the difference in cost.
func (r Rewards) trialCeiling() (c Ceiling, err error) {
	declared := r.Spec.MaxRegret
	chances, costs := make([]float64, len(r.Earned)), make([]float64, len(r.Earned))
	for i := range r.Len() {
		for arm := range chances {
			chances[arm], costs[arm] = r.Draws.Chances[arm][i], r.Draws.Costs[arm][i]
		}
		for arm := range chances {
			for other := range chances {
				c.Value = max(c.Value, r.Spec.Trial.loss(chances, costs, arm, other))
			}
		}
		if declared > 0 && c.Value > declared*Rounding {
			return c, fmt.Errorf("MaxRegret(%g): in row %d the rewards' range over the rarer arm's chance, "+
				"plus the cost, is %g; declare the most that this could be for any case", declared, i+1, c.Value)
		}
	}
	switch _, _, fixed := r.Spec.fixedArms(); {
	case fixed:
	case declared > 0:
		c.Value = max(c.Value, declared)
	default:
		c.Caveats = []string{fmt.Sprintf("The propensity or the cost varies, "+
			"so a limit is needed on the rewards' range over the rarer arm's chance, plus the cost. "+
			"The largest in these rows (%.6g) stands in for it. Declare it with MaxRegret or pbnb fit --max-regret.", c.Value)}
	}
	return c, nil
}
