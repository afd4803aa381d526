// Package payoff turns a user's statement of payoffs into numbers, row by row.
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

// Regret returns how much less an action earns than the better one.
func (r Row) Regret(act, first bool) float64 {
	return max(r.Payoff(!act, first)-r.Payoff(act, first), 0)
}

// Stake returns the regret of the worse action under an outcome: the paper's ψ.
func (r Row) Stake(first bool) float64 {
	return max(r.Regret(true, first), r.Regret(false, first))
}

// Earns returns the mean payoff of taking the first action with the given
// probability.
func (r Row) Earns(share float64, first bool) float64 {
	return float64(share*r.Payoff(true, first)) + float64((1-share)*r.Payoff(false, first))
}

// Expected returns the mean regret of taking the first action with the given
// probability.
func (r Row) Expected(share float64, first bool) float64 {
	return float64(share*r.Regret(true, first)) + float64((1-share)*r.Regret(false, first))
}
