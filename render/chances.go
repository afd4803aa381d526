package render

import (
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// A case that may be drawn is decided from leastDraws to mostDraws times, and the more often
// the fewer cases share allDraws.
const leastDraws, mostDraws, allDraws = 32, 1000, 100_000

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
	chances := make([][]float64, len(v.terms.Actions))
	if cases.Len() == 0 {
		return chances, nil
	}
	decisions, err := v.fit.Decide(cases)
	if err != nil {
		return nil, err
	}
	for a, action := range v.terms.Actions {
		chances[a] = make([]float64, len(decisions))
		for i, d := range decisions {
			if d.Action == pbnb.Undecided {
				chances[a][i] = math.NaN()
			} else if d.Action == action {
				chances[a][i] = 1
			}
		}
	}
	if v.terms.Constraints == nil {
		return chances, nil
	}
	var open []int // The cases that may get some other action than the first.
	for i, d := range decisions {
		if d.Action != pbnb.Undecided && d.VoteShare < 1 {
			open = append(open, i)
		}
	}
	others, err := v.otherShares(cases, decisions, open)
	if err != nil {
		return nil, err
	}
	for j, i := range open {
		chances[0][i] = decisions[i].VoteShare
		for a := 1; a < len(chances); a++ {
			chances[a][i] = (1 - decisions[i].VoteShare) * others[j][a]
		}
	}
	return chances, nil
}

// otherShares says how each of some rows is shared among the actions, if it does not get the
// first. A decision gives only the chance of the first, so those of the others are found by drawing.
func (v view) otherShares(cases *table.Table, decisions []pbnb.Decision, rows []int) ([][]float64, error) {
	actions := v.terms.Actions
	counts := make([][]float64, len(rows))
	totals := make([]float64, len(rows))
	add := func(j int, d pbnb.Decision) {
		if a := slices.Index(actions, d.Action); a > 0 {
			counts[j][a]++
			totals[j]++
		}
	}
	for j, i := range rows {
		counts[j] = make([]float64, len(actions))
		add(j, decisions[i])
	}
	if len(actions) > 2 && v.draws() && len(rows) > 0 {
		repeated, err := cases.Rows(slices.Repeat(rows, min(max(allDraws/len(rows), leastDraws), mostDraws)))
		if err != nil {
			return nil, err
		}
		draws, err := v.fit.Draw(repeated, 0)
		if err != nil {
			return nil, err
		}
		for k, d := range draws {
			add(k%len(rows), d)
		}
	}
	for j, total := range totals {
		if total == 0 { // It got the first action every time.
			counts[j][1], total = 1, 1
		}
		for a := range counts[j] {
			counts[j][a] /= total
		}
	}
	return counts, nil
}
