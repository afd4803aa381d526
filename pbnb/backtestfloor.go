package pbnb

import (
	"fmt"
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/rule"
)

// widestPolicy returns a policy whose floors hold for every refit, and the number of shares into
// which δ is divided to pay for them.
//
// A bet needs a floor that is known beforehand, but each refit learns its own ceilings or guard. The
// highest of those would not do, since the bets on early rows would then depend on later ones.
// So there is one game for each m = 0, 1, 2, …, which takes the first refit's floors times 2^m, and stops
// before any refit that passes them. That refit is known before its rows are decided, so a game's
// limits hold for as long as it lasts. With the share 1/((m+1)(m+2)) of δ for each, all the games' limits
// hold together, and the record may quote the first game that lasts to its end.
//
// Nothing is divided if no limit was learnt.
func widestPolicy(record []refitted) (widest rule.Policy, shares int, err error) {
	first, doublings := record[0], 0
	for k, r := range record {
		if len(r.Votes.Shares) == 0 { // It decided only rows that wait for their outcomes.
			continue
		}
		if r.kind() != first.kind() {
			return widest, 0, fmt.Errorf("Backtest: refit %d limits its losses in another way than the first, so no certificate "+
				"covers both: give every fit the same payoffs, MaxRegret, Cautious and Blind", k+1)
		}
		firstLimits := first.limits()
		for j, limit := range r.limits() {
			for limit > math.Ldexp(firstLimits[j], doublings) {
				doublings++
			}
		}
	}
	// A price may make any refit pass over an action that is never worse, as a blind rule may.
	widest.Blind = first.Policy.Blind || first.Constrained
	for _, ceiling := range first.Policy.Ceilings {
		widest.Ceilings = append(widest.Ceilings, math.Ldexp(ceiling, doublings))
	}
	if guard := first.Policy.Guard; guard != nil {
		widest.Guard = &rule.Guard{Stay: guard.Stay, Floor: math.Ldexp(guard.Floor, doublings)}
	}
	if widest.Guard == nil && (widest.Ceilings == nil || first.Declared > 0) {
		return widest, 1, nil
	}
	return widest, (doublings + 1) * (doublings + 2), nil
}

// limits lists a refit's ceilings, or the floor of its guard. All are positive.
func (r refitted) limits() []float64 {
	if r.Policy.Guard != nil {
		return []float64{r.Policy.Guard.Floor}
	}
	return r.Policy.Ceilings
}

// policyKind is what a learner's settings fix of its policy, whatever the rows.
type policyKind struct {
	blind, constrained bool
	ceilings, stay     int
	declared           float64
}

func (r refitted) kind() policyKind {
	kind := policyKind{r.Policy.Blind, r.Constrained, len(r.Policy.Ceilings), -1, r.Declared}
	if r.Policy.Guard != nil {
		kind.stay = r.Policy.Guard.Stay
	}
	return kind
}
