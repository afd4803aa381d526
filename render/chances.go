package render

import (
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/table"
)

// draws reports whether the rule leaves some cases to chance, so as to fill a constraint.
func (v view) draws() bool {
	return v.fit.Fitted.Drawn > 0 || v.fit.HeldOut != nil && v.fit.HeldOut.Drawn > 0
}

// chances returns each case's chance of each action, by action. They are NaN for a case that
// is undecided.
//
// Cases that tie under a constraint take turns, so their decisions would paint stripes that
// depend on the order of the cases. Their chances do not.
func (v view) chances(cases *table.Table) ([][]float64, error) {
	if cases.Len() == 0 {
		return make([][]float64, len(v.terms.Actions)), nil
	}
	chances, err := v.fit.Chances(cases)
	if err != nil {
		return nil, err
	}
	for i := range cases.Len() {
		if !slices.ContainsFunc(chances, func(of []float64) bool { return of[i] > 0 }) {
			for _, of := range chances {
				of[i] = math.NaN()
			}
		}
	}
	return chances, nil
}
