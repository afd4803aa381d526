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

// valid reports whether a guard that came from a file can be used. Nil can.
func (g *Guard) valid() bool { return g == nil || (g.Stay == 0 || g.Stay == 1) && g.Floor > 0 }

// apply returns the payoffs by which a cautious rule learns and decides: the
// log-wealth of leaving, divided by κ. Where leaving could lose more than the
// floor, they leave no choice. A nil guard changes nothing.
func (g *Guard) apply(rows []payoff.Row) []payoff.Row {
	if g == nil {
		return rows
	}
	guarded := make([]payoff.Row, len(rows))
	leave, unit := 1-g.Stay, g.Floor/mostLost
	for i, r := range rows {
		first, second := r.Leaving(g.Stay)
		guarded[i][leave] = [2]float64{-g.Floor, -g.Floor}
		if min(first, second) >= -g.Floor {
			guarded[i][leave] = [2]float64{unit * formula.Log1p(first/unit), unit * formula.Log1p(second/unit)}
		}
	}
	return guarded
}
