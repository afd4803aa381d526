package rule

import (
	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
)

// mostLost is the share of its wealth that a cautious rule may lose on one row.
const mostLost = 0.75

// Guard makes a rule cautious about leaving one action. It is stored with a rule.
//
// A certificate on the gain is won by betting a fraction κ of one's wealth on each
// row. So the rule leaves only where that raises the expected log-wealth,
//
//	q·ln(1 + κ·up) + (1−q)·ln(1 − κ·down) > 0,
//
// with q the chance that leaving is right, and never where κ·down > 0.75. Its gain
// over staying is then at least −0.75/κ on every row that could ever occur.
type Guard struct {
	Stay  int     `json:"stay"`  // The action's index.
	Floor float64 `json:"floor"` // 0.75/κ.
}

// NewGuard returns the guard for a bet κ.
func NewGuard(stay int, bet float64) *Guard { return &Guard{stay, mostLost / bet} }

// Unit returns 1/κ.
func (g *Guard) Unit() float64 { return g.Floor / mostLost }

// valid reports whether a guard that came from a file can be used. Nil can.
func (g *Guard) valid(actions int) bool {
	return g == nil || g.Stay >= 0 && g.Stay < actions && g.Floor > 0
}

// bars reports whether leaving for an action could lose more than the floor.
func (g *Guard) bars(row payoff.Row, action int) bool {
	first, second := row.Over(action, g.Stay)
	return min(first, second) < -g.Floor
}

// apply returns the payoffs by which a cautious rule learns and decides: the
// log-wealth of leaving, divided by κ. Where leaving could lose more than the
// floor, they leave no choice. A nil guard changes nothing.
func (g *Guard) apply(rows []payoff.Row) []payoff.Row {
	if g == nil {
		return rows
	}
	guarded := make([]payoff.Row, len(rows))
	unit := g.Unit()
	for i, r := range rows {
		guarded[i] = make(payoff.Row, len(r))
		for action := range r {
			switch first, second := r.Over(action, g.Stay); {
			case g.bars(r, action):
				guarded[i][action] = [2]float64{-g.Floor, -g.Floor}
			case action != g.Stay:
				guarded[i][action] = [2]float64{unit * formula.Log1p(first/unit), unit * formula.Log1p(second/unit)}
			}
		}
	}
	return guarded
}
