package payoff

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Trial states a randomised treatment, in place of four payoffs. The spec's outcome is
// then the arm that a row was drawn for, and the first action is to treat.
//
// Only one arm's reward R is seen. With e the chance of that arm, and q any guess at
// each arm's reward, an action scores q + (R − q)/e if it was the one taken and q if it
// was not. This doubly robust score has the action's true mean reward, however wrong
// the guess is, so long as the guess has not seen the row.
type Trial struct {
	Reward     string     `json:"reward"`
	Range      [2]float64 `json:"reward_range"`
	Propensity string     `json:"propensity"` // The chance of being treated.
	Cost       string     `json:"cost,omitempty"`
	// Typical is the guess for each arm, where there is no better one.
	Typical [2]float64 `json:"typical_rewards"`
}

// IsTrial reports whether the spec states a [Trial].
func (s Spec) IsTrial() bool { return s.Trial.Reward != "" }

// Afterwards lists the columns that are unknown when the decision is made.
func (s Spec) Afterwards() []string {
	names, _ := formula.Columns(s.Trial.Reward) // It is empty, or has been checked.
	return append(names, s.Column)
}

// DesignColumns names what tells how the rows were drawn, and so is no predictor by default.
func (s Spec) DesignColumns(stated table.Sampling) []string {
	return []string{stated.Weights, stated.Clusters, stated.Time, s.Trial.Propensity, s.DrawBy}
}

// Tainted reports whether a column of a trial's table shares a source with the
// treatment or the reward, and so may be known only afterwards.
func (s Spec) Tainted(t *table.Table, name string) bool {
	c, _ := t.Column(name) // A column that is not there has no sources.
	return s.IsTrial() && slices.ContainsFunc(s.Afterwards(), func(later string) bool {
		other, _ := t.Column(later)
		return slices.ContainsFunc(other.Sources(), func(source string) bool { return slices.Contains(c.Sources(), source) })
	})
}

// ErrNoCutoffs refuses to read a trial as payoffs that are known beforehand.
var ErrNoCutoffs = errors.New("a Treatment has no outcome to forecast, and so no cutoffs: " +
	"state decisions, and not probabilities")

// trialRows is what a trial recorded of each row, besides its arm.
type trialRows struct{ seen, propensities, costs []float64 }

func (t trialRows) rows(rows []int) trialRows {
	return trialRows{sampling.Pick(t.seen, rows), sampling.Pick(t.propensities, rows), sampling.Pick(t.costs, rows)}
}

// Seen returns the one reward that was seen on each row, if the others are estimated from it.
func (r Rewards) Seen() []float64 { return r.trial.seen }

// readTrial makes the rewards of a trial, given its arms and its design.
func (r Rewards) readTrial(t *table.Table) (Rewards, error) {
	trial := r.Spec.Trial
	low, high := trial.Range[0], trial.Range[1]
	inRange := fmt.Sprintf("a reward in the declared range, from %g to %g", low, high)
	seen, errSeen := r.Spec.checked(t, "reward", trial.Reward, inRange, func(v float64) bool { return v >= low && v <= high })
	chances, errChances := r.Spec.checked(t, "propensity", trial.Propensity, PropensityRange, ValidPropensity)
	costs, errCosts := r.Spec.checked(t, "cost", trial.Cost, "a finite amount", func(v float64) bool {
		return math.Abs(v) <= Largest
	})
	if err := errors.Join(errSeen, errChances, errCosts); err != nil {
		return r, err
	}
	if r.Design.Stated.Prevalence > 0 {
		return r, errors.New("no theorem covers a Treatment together with a Prevalence: " +
			"state the chance of each row as Weights")
	}
	r.trial = trialRows{seen, chances, costs}
	r.Payoffs, r.Unknown = nil, ErrNoCutoffs
	r.Caveats = append(r.Caveats, r.checkDraw()...)
	return r.guessing(func(arm, _ int) float64 { return trial.Typical[arm] }), nil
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

// checkDraw returns a caveat if the share treated is four standard errors from the propensities'.
func (r Rewards) checkDraw() []string {
	surprises := make([]float64, r.Len())
	for i, treated := range r.First {
		surprises[i] = arith.Indicator(treated) - r.trial.propensities[i]
	}
	if totals := r.Design.Totals(surprises); math.Abs(arith.Sum(totals)) <= 4*arith.Norm(totals) {
		return nil
	}
	return []string{fmt.Sprintf("The share of rows in which %s is %s is far from what the propensity (%.200s) implies. "+
		"It must be the known chance of that arm.", r.Spec.Column, r.Spec.Outcomes[0], r.Spec.Trial.Propensity)}
}

// PropensityRange says what [ValidPropensity] allows.
const PropensityRange = "a chance of being treated between 0 and 1, " +
	"since a case that could have only one arm says nothing of the other"

// ValidPropensity reports whether both arms were possible.
func ValidPropensity(e float64) bool { return min(e, 1-e) >= 1e-9 }

// guessing returns the rewards of a trial as the scores that rest on this guess.
func (r Rewards) guessing(guess func(arm, row int) float64) Rewards {
	low, high := r.Spec.Trial.Range[0], r.Spec.Trial.Range[1]
	r.Earned = [][]float64{make([]float64, r.Len()), make([]float64, r.Len())}
	for i, treated := range r.First {
		for arm, chance := range [2]float64{r.trial.propensities[i], 1 - r.trial.propensities[i]} {
			score := min(max(guess(arm, i), low), high)
			if arm == index(treated) {
				score += (r.trial.seen[i] - score) / chance
			}
			r.Earned[arm][i] = score - float64(r.trial.costs[i]*float64(1-arm))
		}
	}
	return r
}

// A Regression predicts, for every row, a target that lies from 0 to 1. It may learn only
// from usable rows, and from none on which the result is certified.
type Regression func(target []float64, usable func(row int) bool) ([]float64, error)

// Refined returns the rewards with less noise, if they are estimates: each arm's reward is
// then guessed by the regression, and its typical one is the mean on the fitted rows.
func (r Rewards) Refined(fitted []int, regress Regression) (Rewards, error) {
	if !r.Spec.IsTrial() {
		return r, nil
	}
	low, width := r.Spec.Trial.Range[0], r.Spec.Trial.Range[1]-r.Spec.Trial.Range[0]
	places := make([]float64, r.Len())
	for i, reward := range r.trial.seen {
		places[i] = (reward - low) / width
	}
	var guesses [2][]float64
	for arm := range guesses {
		var err error
		if guesses[arm], err = regress(places, func(i int) bool { return index(r.First[i]) == arm }); err != nil {
			return r, err
		}
	}
	return r.Centred(fitted).guessing(func(arm, i int) float64 { return low + float64(width*guesses[arm][i]) }), nil
}

// Centred returns the rewards with each arm's mean in the given rows as its typical
// one, if they are estimates.
func (r Rewards) Centred(rows []int) Rewards {
	if !r.Spec.IsTrial() {
		return r
	}
	var sums, counts [2]float64
	for _, i := range rows {
		sums[index(r.First[i])] += r.trial.seen[i]
		counts[index(r.First[i])]++
	}
	for arm, count := range counts {
		if count > 0 {
			r.Spec.Trial.Typical[arm] = sums[arm] / count
		}
	}
	return r.guessing(func(arm, _ int) float64 { return r.Spec.Trial.Typical[arm] })
}

// trialCeiling bounds the gap between the two scores: the range of the rewards over
// the smaller chance, plus the cost.
func (r Rewards) trialCeiling() (c Ceiling, err error) {
	trial, declared := r.Spec.Trial, r.Spec.MaxRegret
	for i, e := range r.trial.propensities {
		worst := (trial.Range[1]-trial.Range[0])/min(e, 1-e) + math.Abs(r.trial.costs[i])
		c.Value = max(c.Value, worst)
		if declared > 0 && worst > declared*Rounding {
			return c, fmt.Errorf("MaxRegret(%g): in row %d the rewards' range over the rarer arm's chance, "+
				"plus the cost, is %g; declare the most that this could be for any case", declared, i+1, worst)
		}
	}
	_, fixedChance := literal(trial.Propensity)
	_, fixedCost := literal(trial.Cost)
	switch {
	case fixedChance && fixedCost:
	case declared > 0:
		c.Value = max(c.Value, declared)
	default:
		c.Caveats = []string{fmt.Sprintf("The propensity or the cost varies, "+
			"so a limit is needed on the rewards' range over the rarer arm's chance, plus the cost. "+
			"The largest in these rows (%.6g) stands in for it. Declare it with MaxRegret or pbnb fit --max-regret.", c.Value)}
	}
	return c, nil
}
