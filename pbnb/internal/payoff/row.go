// Package payoff turns what is being decided, a [Spec], into [Rewards]: what each action
// earned on each row. They come from payoff formulas, or from a randomised [Trial].
//
// There are two actions and two outcomes, and the first action is the right
// one for the first outcome. Following Pellatt and Sun, "Binary Forecast and
// Decision Rules via PAC Bayesian Model Aggregation", four payoffs reduce to
// two regrets:
//
//	miss        = U(first action, first outcome)   − U(second action, first outcome)
//	false alarm = U(second action, second outcome) − U(first action, second outcome)
//
// Their sum is the paper's b(x), and the false alarm's part of it is c(x), the
// probability of the first outcome above which the first action pays.
package payoff

import "math"

// Row holds one row's four payoffs, by action and then by outcome.
type Row [2][2]float64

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

// Cutoff returns c(x). It lies strictly between 0 and 1 where there is a
// choice. Elsewhere it is 0 or 1, so that it points to the dominant action.
func (r Row) Cutoff() float64 {
	if !r.Choice() {
		return float64(index(r.Dominant()))
	}
	// Very lopsided regrets round to 0 or 1, where the logit is infinite.
	const edge = 0x1p-53
	return min(max(r.FalseAlarm()/(r.Miss()+r.FalseAlarm()), edge), 1-edge)
}

// Payoff returns what an action earns. True stands for the first action and
// for the first outcome.
func (r Row) Payoff(act, first bool) float64 { return r[index(act)][index(first)] }

// Advantage returns what the first action earns over the second, under an outcome.
func (r Row) Advantage(first bool) float64 { return r.Payoff(true, first) - r.Payoff(false, first) }

// ExpectedAdvantage returns its mean, if the first outcome has the given chance. It has
// the same bits on every processor.
func (r Row) ExpectedAdvantage(chance float64) float64 {
	return float64(chance*r.Advantage(true)) + float64((1-chance)*r.Advantage(false))
}

// Stake returns the regret of the worse action under an outcome: the paper's ψ.
func (r Row) Stake(first bool) float64 { return math.Abs(r.Advantage(first)) }

// Earns returns the mean payoff of taking the first action with the given
// probability.
func (r Row) Earns(share float64, first bool) float64 {
	return float64(share*r.Payoff(true, first)) + float64((1-share)*r.Payoff(false, first))
}

// Worst returns the row's largest regret, under either outcome.
func (r Row) Worst() float64 { return max(r.Stake(true), r.Stake(false)) }

// Leaving returns what the other action earns over this one, under each outcome.
func (r Row) Leaving(stay int) (first, second float64) {
	return r[1-stay][0] - r[stay][0], r[1-stay][1] - r[stay][1]
}

// Cost returns the largest regret that an action could have, under either outcome.
func (r Row) Cost(action int) float64 {
	first, second := r.Leaving(action)
	return max(first, second, 0)
}

// Less returns the payoffs if each action is charged a price for what it uses.
func (r Row) Less(price float64, usage Row) Row {
	for action := range r {
		for outcome, used := range usage[action] {
			r[action][outcome] -= float64(price * used)
		}
	}
	return r
}
