package bound

import (
	"errors"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// Lemma1 returns twice an inequality's limit on the Gibbs risk, which limits
// the risk of the majority vote under ρ (Pellatt and Sun): wherever the vote
// errs, so does at least half of ρ. The vote usually beats the Gibbs rule, so
// [Betting] on held-out rows says much more.
func Lemma1(e Evidence, inequality Inequality, delta float64) (float64, error) {
	if err := named("Lemma1", checkInequalities(inequality)); err != nil {
		return 0, err
	}
	upper, err := inequality(e, delta)
	return 2 * upper, err
}

// Corollary12Lower returns Pellatt and Sun's lower limit on the Gibbs rule's
// expected payoff,
//
//	payoff − U_max·√(2 ln(2/δ)/n) − (the inequality at δ/2 − r),
//
// where payoff is its mean over the same n rows as e. The middle term is
// Hoeffding's, for the payoff of the right action, which must be known
// beforehand to lie within ±maxPayoff. Only the width of that range matters, so
// if a narrower one is known, give half its width.
//
// The example after the corollary prints ln(1/δ) where ln(2/δ) is needed.
func Corollary12Lower(e Evidence, inequality Inequality, payoff, maxPayoff, delta float64) (float64, error) {
	if err := e.checkTails("Corollary12Lower", delta, checkInequalities(inequality),
		finite("payoff", payoff), nonNegative("maxPayoff", maxPayoff)); err != nil {
		return 0, err
	}
	upper, err := inequality(e, delta/2)
	if err != nil {
		return 0, err
	}
	luck := maxPayoff * math.Sqrt(2*(math.Ln2-arith.Log(delta))/float64(e.N))
	return below(payoff, above(luck, above(upper, -e.Risk))), nil
}

// Best returns the least of k inequalities, each taken at δ/k, and which one it
// was. Without that division, picking the least after seeing them all would
// fail more often than δ.
func Best(e Evidence, delta float64, inequalities ...Inequality) (upper float64, index int, err error) {
	if err := named("Best", checkDelta(delta), checkInequalities(inequalities...)); err != nil {
		return 0, 0, err
	}
	upper = math.Inf(1)
	for i, inequality := range inequalities {
		limit, err := inequality(e, delta/float64(len(inequalities)))
		if err != nil {
			return 0, 0, err
		}
		if limit < upper {
			upper, index = limit, i
		}
	}
	return upper, index, nil
}

func checkInequalities(inequalities ...Inequality) error {
	if len(inequalities) == 0 || slices.ContainsFunc(inequalities, func(i Inequality) bool { return i == nil }) {
		return errors.New("an inequality is missing: want one such as bound.Theorem11a")
	}
	return nil
}
