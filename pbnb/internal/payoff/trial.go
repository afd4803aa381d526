package payoff

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/formula"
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
var ErrNoCutoffs = errors.New("a Treatment has no outcome to forecast, and so no cutoffs: state decisions, and not probabilities")

// readTrial completes a book that has its arms and its design.
func (b Book) readTrial(t *table.Table) (Book, error) {
	trial := b.Spec.Trial
	read := func(what, src, want string, ok func(v float64) bool) ([]float64, error) {
		v, constant := literal(src)
		values, err := slices.Repeat([]float64{v}, t.Len()), error(nil)
		if !constant {
			values, err = b.Spec.values(t, src)
		}
		if i := slices.IndexFunc(values, func(v float64) bool { return !ok(v) }); err == nil && i >= 0 {
			if err = fmt.Errorf("row %d gives %g: want %s", i+1, values[i], want); math.IsNaN(values[i]) {
				err = explainBadValue(t, src, i, values[i])
			}
		}
		if err != nil {
			return nil, fmt.Errorf("the %s (%.200s): %w", what, src, err)
		}
		return values, nil
	}
	var errs [3]error
	b.Rewards, errs[0] = read("reward", trial.Reward, fmt.Sprintf("a reward in the declared range, from %g to %g", trial.Range[0], trial.Range[1]),
		func(v float64) bool { return v >= trial.Range[0] && v <= trial.Range[1] })
	b.propensities, errs[1] = read("propensity", trial.Propensity, PropensityRange, ValidPropensity)
	b.costs, errs[2] = read("cost", trial.Cost, "a finite amount", func(v float64) bool { return math.Abs(v) <= Largest })
	if err := errors.Join(errs[:]...); err != nil {
		return b, err
	}
	if b.Design.Stated.Prevalence > 0 {
		return b, errors.New("no theorem covers a Treatment together with a Prevalence: state the chance of each row as Weights")
	}
	surprises := make([]float64, t.Len())
	for i, treated := range b.First {
		surprises[i] = float64(1-index(treated)) - b.propensities[i]
	}
	if totals := b.Design.Totals(surprises); math.Abs(arith.Sum(totals)) > 4*arith.Norm(totals) {
		b.Caveats = append(b.Caveats, fmt.Sprintf("The share of rows in which %s is %s is far from what the propensity (%.200s) implies. It must be the known chance of that arm.", b.Spec.Column, b.Spec.Outcomes[0], trial.Propensity))
	}
	b.Unknown = ErrNoCutoffs
	return b.Guessing(func(arm, _ int) float64 { return trial.Typical[arm] }), nil
}

// PropensityRange says what [ValidPropensity] allows.
const PropensityRange = "a chance of being treated between 0 and 1, since a case that could have only one arm says nothing of the other"

// ValidPropensity reports whether both arms were possible.
func ValidPropensity(e float64) bool { return min(e, 1-e) >= 1e-9 }

// Guessing returns the book of a trial with the scores that rest on this guess.
func (b Book) Guessing(guess func(arm, row int) float64) Book {
	b.Rows = make([]Row, len(b.First))
	for i, treated := range b.First {
		for arm, chance := range [2]float64{b.propensities[i], 1 - b.propensities[i]} {
			score := min(max(guess(arm, i), b.Spec.Trial.Range[0]), b.Spec.Trial.Range[1])
			if arm == index(treated) {
				score += (b.Rewards[i] - score) / chance
			}
			score -= float64(b.costs[i] * float64(1-arm))
			b.Rows[i][arm] = [2]float64{score, score}
		}
	}
	return b
}

// Centred returns the book with each arm's mean reward in the given rows as its
// typical one. Unless it is a trial's, it is unchanged.
func (b Book) Centred(rows []int) Book {
	if !b.Spec.IsTrial() {
		return b
	}
	var sums, counts [2]float64
	for _, i := range rows {
		sums[index(b.First[i])] += b.Rewards[i]
		counts[index(b.First[i])]++
	}
	for arm, count := range counts {
		if count > 0 {
			b.Spec.Trial.Typical[arm] = sums[arm] / count
		}
	}
	return b.Guessing(func(arm, _ int) float64 { return b.Spec.Trial.Typical[arm] })
}

// trialCeiling bounds the gap between the two scores: the range of the rewards over
// the smaller chance, plus the cost.
func (b Book) trialCeiling() (c Ceiling, err error) {
	trial, declared := b.Spec.Trial, b.Spec.MaxRegret
	for i, e := range b.propensities {
		worst := (trial.Range[1]-trial.Range[0])/min(e, 1-e) + math.Abs(b.costs[i])
		if c.Value = max(c.Value, worst); declared > 0 && worst > declared*(1+1e-12) {
			return c, fmt.Errorf("MaxRegret(%g): in row %d the rewards' range over the rarer arm's chance, plus the cost, is %g; declare the most that this could be for any case", declared, i+1, worst)
		}
	}
	_, fixedChance := literal(trial.Propensity)
	switch _, fixedCost := literal(trial.Cost); {
	case fixedChance && fixedCost:
	case declared > 0:
		c.Value = max(c.Value, declared)
	default:
		c.Caveats = []string{fmt.Sprintf("The propensity or the cost varies, so a limit is needed on the rewards' range over the rarer arm's chance, plus the cost. "+
			"The largest in these rows (%.6g) stands in for it. Declare it with MaxRegret or --max-regret.", c.Value)}
	}
	return c, nil
}
