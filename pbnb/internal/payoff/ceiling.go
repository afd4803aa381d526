package payoff

import (
	"cmp"
	"fmt"
)

// Ceiling is the largest regret possible, B, on which most certificates rest.
type Ceiling struct {
	Value   float64
	Caveats []string // Why Value may not be the true ceiling.
}

// Rounding is how far a formula may round a regret that equals a ceiling above it.
const Rounding = 1 + 1e-12

// Ceiling settles B for decisions that do not keep to ceilings of their own. Constant
// payoffs determine it. Otherwise it must be declared: the largest regret in a sample
// stands in for a missing declaration, but only with a caveat.
func (r Rewards) Ceiling() (Ceiling, error) {
	if r.Spec.IsTrial() {
		return r.trialCeiling()
	}
	declared := r.Spec.MaxRegret
	var seen, possible float64
	possibleRow := 0
	for i, row := range r.Payoffs {
		stake := row.Stake(r.First[i])
		if declared > 0 && stake > declared*Rounding {
			return Ceiling{}, fmt.Errorf("MaxRegret(%g): the wrong action in row %d has a regret of %g; "+
				"declare the largest regret that any case could have, or cap the payoffs with min(…)", declared, i+1, stake)
		}
		seen = max(seen, stake)
		if worst := row.Worst(); worst > possible {
			possible, possibleRow = worst, i
		}
	}
	switch {
	case !r.Spec.Varies():
		return Ceiling{Value: possible}, nil
	case declared == 0:
		return Ceiling{possible, []string{fmt.Sprintf("These decisions keep to no ceiling under these payoffs. The largest possible regret "+
			"was not declared, so the largest in these rows (%.6g) stands in for it. "+
			"Declare it with MaxRegret or pbnb fit --max-regret.", possible)}}, nil
	case possible > declared*Rounding:
		return Ceiling{max(declared, seen), []string{fmt.Sprintf(
			"Row %d would have had a regret of %g under the other outcome, above the declared %g. "+
				"Raise MaxRegret to the largest regret that any case could have.", possibleRow+1, possible, declared)}}, nil
	}
	return Ceiling{Value: max(declared, seen)}, nil
}

// Varies reports whether the payoffs read any column.
func (s Spec) Varies() bool {
	columns, _ := s.Columns() // They were checked when the payoffs were stated.
	return len(columns) > 0
}

// CeilingFor returns the ceiling that a learner may know, given that of the whole table.
// Where the rows stand in for an undeclared one, only its own rows may.
func (r Rewards) CeilingFor(fitted []int, whole float64) float64 {
	if r.Spec.MaxRegret > 0 || r.Payoffs == nil {
		return whole
	}
	largest := 0.0
	for _, i := range fitted {
		largest = max(largest, r.Payoffs[i].Worst())
	}
	return cmp.Or(largest, 1)
}
