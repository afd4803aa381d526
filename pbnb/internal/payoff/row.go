// Package payoff turns what is being decided, a [Spec], into [Rewards]: what each action
// earned on each row. They come from payoff formulas, or from a randomised [Trial].
//
// There are two main actions and two outcomes, and the first action is the right
// one for the first outcome. Following Pellatt and Sun, "Binary Forecast and
// Decision Rules via PAC Bayesian Model Aggregation", four payoffs reduce to
// two regrets:
//
//	miss        = U(first action, first outcome)   − U(second action, first outcome)
//	false alarm = U(second action, second outcome) − U(first action, second outcome)
//
// Their sum is the paper's b(x), and the false alarm's part of it is c(x), the
// probability of the first outcome above which the first action pays. Any further
// actions, such as a referral, come after those two.
package payoff

import "slices"

// Row holds one row's payoffs, by action and then by outcome. Rows may share their memory, so
// none is changed once it is made. A method that names no action is about the main two.
type Row [][2]float64

// newRows returns rows whose payoffs are all 0.
func newRows(n, actions int) []Row {
	rows, all := make([]Row, n), make(Row, n*actions)
	for i := range rows {
		rows[i] = all[i*actions : (i+1)*actions]
	}
	return rows
}

func index(first bool) int {
	if first {
		return 0
	}
	return 1
}

// Miss is the regret of the second action under the first outcome.
func (r Row) Miss() float64 { return r[0][0] - r[1][0] }

// FalseAlarm is the regret of the first action under the second outcome.
func (r Row) FalseAlarm() float64 { return r[1][1] - r[0][1] }

// Choice reports whether the better action depends on the outcome.
func (r Row) Choice() bool { return r.Miss() > 0 && r.FalseAlarm() > 0 }

func (r Row) swapped() bool { return r.Miss() < 0 && r.FalseAlarm() < 0 }

// Dominant reports, for a row without a choice, whether the action that is at
// least as good whatever happens is the first. A tie goes to the second.
func (r Row) Dominant() bool { return r.Miss() > 0 || r.FalseAlarm() < 0 }

// Edge keeps a cutoff from 0 and 1, where the logit is infinite. Very lopsided regrets would round to those.
const Edge = 0x1p-53

// Cutoff returns c(x). It lies strictly between 0 and 1 where there is a
// choice. Elsewhere it is 0 or 1, so that it points to the dominant action.
func (r Row) Cutoff() float64 {
	if !r.Choice() {
		return float64(index(r.Dominant()))
	}
	return min(max(r.FalseAlarm()/(r.Miss()+r.FalseAlarm()), Edge), 1-Edge)
}

// Advantage returns what the first action earns over the second, under an outcome.
func (r Row) Advantage(first bool) float64 { return r[0][index(first)] - r[1][index(first)] }

// Expected returns what an action is expected to earn over the second, if the first outcome has
// the given chance. It has the same bits on every processor.
func (r Row) Expected(action int, chance float64) float64 {
	first, second := r.Over(action, 1)
	return float64(chance*first) + float64((1-chance)*second)
}

// Stake returns the regret of the worst action under an outcome: the paper's ψ.
func (r Row) Stake(first bool) float64 {
	y := index(first)
	least, most := r[0][y], r[0][y]
	for _, pays := range r {
		least, most = min(least, pays[y]), max(most, pays[y])
	}
	return most - least
}

// Worst returns the row's largest regret, under either outcome.
func (r Row) Worst() float64 { return max(r.Stake(true), r.Stake(false)) }

// Over returns what one action earns over another, under each outcome.
func (r Row) Over(action, other int) (first, second float64) {
	return r[action][0] - r[other][0], r[action][1] - r[other][1]
}

// Cost returns the largest regret that an action could have, under either outcome.
func (r Row) Cost(action int) (cost float64) {
	for other := range r {
		first, second := r.Over(other, action)
		cost = max(cost, first, second)
	}
	return cost
}

// Settled reports whether some action is at least as good as all others, whatever happens.
func (r Row) Settled() bool {
	for action := range r {
		if r.Cost(action) == 0 {
			return true
		}
	}
	return false
}

// Indifferent reports whether the main two actions pay the same, whatever happens.
func (r Row) Indifferent() bool { return r[0] == r[1] }

// Region returns the chances of the first outcome between which an action pays more than every
// other. If there are none, low is not below high.
func (r Row) Region(action int) (low, high float64) {
	low, high = 0, 1
	for other := range r {
		switch first, second := r.Over(action, other); {
		case other == action:
		case first <= 0 && second <= 0:
			return 1, 0
		case second < 0:
			low = max(low, -second/(first-second))
		case first < 0:
			high = min(high, second/(second-first))
		}
	}
	return low, high
}

// Less returns the payoffs with an action charged some amount under each outcome.
func (r Row) Less(action int, amounts [2]float64) Row {
	r = slices.Clone(r)
	r[action][0] -= amounts[0]
	r[action][1] -= amounts[1]
	return r
}
