package payoff

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Rewards holds what each action earned on each row of a table. It is all that scoring
// and certifying know of a problem, whether payoff formulas gave it or a trial did.
type Rewards struct {
	Spec   Spec        // With the column and the outcomes spelt as the table does.
	Earned [][]float64 // By action, and then by row.
	Design sampling.Design
	// First tells whether a row had the first outcome, or in a trial the first arm.
	First []bool
	// Facts is what a policy may know beforehand. It has no payoffs where the rewards are estimates.
	Facts
	// Incumbent holds the action that the incumbent takes on each row, if there is one.
	Incumbent []int
	// Unknown is why the payoffs of some row cannot be had before its outcome, as
	// when an amount written off is blank for a good loan. That is no bar to
	// scoring, or to a blind rule.
	Unknown error
	// Caveats lists the conditions that fail for any certificate on these rows.
	Caveats []string
	// Draws holds a trial's arms, chances and costs.
	Draws Draws
}

// Realised is the advice for payoffs that are known only after the outcome.
const Realised = "If the payoffs are the amounts that were realised, " +
	"make the rule Blind (pbnb fit --blind) and keep their columns out of the predictors."

// Read finds the rewards and the sampling of every row.
func (s Spec) Read(t *table.Table) (Rewards, error) { return s.ReadGrouped(t, sampling.Groups{}) }

// ReadGrouped is [Spec.Read] for a table whose clusters are known from elsewhere.
func (s Spec) ReadGrouped(t *table.Table, g sampling.Groups) (Rewards, error) {
	r, err := s.readPayoffs(t)
	if err != nil {
		return r, err
	}
	if r.Design, err = sampling.ReadDesign(t, r.First, g); err != nil {
		return r, err
	}
	r.Caveats = slices.Clip(r.Design.Caveats)
	if r.Groups, r.Spec, err = r.Spec.ReadGroups(t); err != nil {
		return r, err
	}
	if r, err = r.readIncumbent(t); err != nil {
		return r, err
	}
	if s.IsTrial() {
		r, err = r.readTrial(t)
	}
	if s.Edition == formula.Stated {
		r.Spec.Edition = formula.Accepted
	}
	return r, err
}

// readPayoffs makes the rewards of the payoff formulas.
func (s Spec) readPayoffs(t *table.Table) (r Rewards, err error) {
	labels, s, err := s.observe(t)
	r.First, r.Spec = firsts(labels), s
	if s.IsTrial() {
		r.Draws.Arms = labels
	}
	r.Payoffs, r.Unknown = r.Spec.evaluate(t, nil, fillInOrFilter)
	if err != nil {
		return r, errors.Join(err, r.Unknown)
	}
	if r.Unknown != nil {
		if r.Payoffs, err = r.Spec.evaluate(t, r.First, fillInOrFilter); err != nil {
			return r, err
		}
		r.Unknown = fmt.Errorf("%w. %s", r.Unknown, Realised)
	}
	r.Earned = make([][]float64, len(s.Names()))
	for action := range r.Earned {
		r.Earned[action] = make([]float64, len(r.First))
		for i, first := range r.First {
			r.Earned[action][i] = r.Payoffs[i][action][index(first)]
		}
	}
	return r, nil
}

// Len returns the number of rows.
func (r Rewards) Len() int { return len(r.First) }

// Rows returns the rewards of some of the rows, which are numbered afresh.
func (r Rewards) Rows(rows []int) Rewards {
	r.Earned = pickEach(r.Earned, rows)
	r.Design = r.Design.Rows(rows)
	r.First = sampling.Pick(r.First, rows)
	r.Facts = r.Facts.Rows(rows)
	r.Incumbent = sampling.Pick(r.Incumbent, rows)
	r.Draws = r.Draws.rows(rows)
	return r
}

// Without returns the rewards with nothing earned by any action on the marked rows. They
// stay among the rows, so every gain and regret counts them as 0. Nil marks none.
func (r Rewards) Without(marked []bool) Rewards {
	r.Earned = zeroed(r.Earned, marked)
	return r
}

// Scored returns some of the rows as they count in a score or a certificate.
func (r Rewards) Scored(rows []int) Rewards {
	r = r.Rows(rows)
	r.Design = r.Design.Thinned()
	return r
}

// Advantage returns what the first action earned over the second on row i.
func (r *Rewards) Advantage(i int) float64 { return r.Earned[0][i] - r.Earned[1][i] }

// Earns returns the mean reward of some acts on row i.
func (r *Rewards) Earns(i int, acts Acts) (reward float64) {
	for action, chances := range acts {
		reward += float64(chances[i] * r.Earned[action][i])
	}
	return reward
}

// Gains returns what some acts earn over a rival's on each row. A row that either leaves
// undecided must earn nothing.
func (r *Rewards) Gains(acts, rival Acts) []float64 {
	gains := make([]float64, r.Len())
	for action, earned := range r.Earned {
		for i := range gains {
			gains[i] += float64((acts[action][i] - rival[action][i]) * (earned[i] - r.Earned[1][i]))
		}
	}
	return gains
}

// HasRegret reports whether rows show which action was right. Estimated rewards are right
// only on average, so the greater of a row's two says nothing.
func (s *Spec) HasRegret() bool { return s.Trial.Reward == "" }

// Regret returns how much less some acts earn on row i than the best action, or 0 if nobody can tell.
func (r *Rewards) Regret(i int, acts Acts) (regret float64) {
	if !r.Spec.HasRegret() {
		return 0
	}
	best := r.Earned[0][i]
	for _, earned := range r.Earned {
		best = max(best, earned[i])
	}
	for action, chances := range acts {
		regret += float64(chances[i] * (best - r.Earned[action][i]))
	}
	return regret
}

// Means holds what some decisions did per row of the population.
type Means struct{ Payoff, Regret, ActionRate float64 }

// Means scores some acts.
func (r Rewards) Means(acts Acts) Means {
	var sums Means
	total, acted := 0.0, r.Spec.Acted(acts)
	for i := range r.Len() {
		weight := r.Design.Weight(i)
		sums.Payoff += float64(weight * r.Earns(i, acts))
		sums.Regret += float64(weight * r.Regret(i, acts))
		sums.ActionRate += float64(weight * acted[i])
		total += weight
	}
	return Means{sums.Payoff / total, sums.Regret / total, sums.ActionRate / total}
}

// Unproved names the settings, if any, under which no PAC-Bayesian bound holds, so that
// only rows which the rule has not seen can certify it.
func (r Rewards) Unproved() string {
	var settings []string
	if !r.Design.Plain() {
		settings = append(settings, r.Design.Stated.String())
	}
	for _, c := range r.Spec.Constraints {
		settings = append(settings, "a "+c.Method())
	}
	if r.Spec.Also != nil {
		settings = append(settings, "more than two actions")
	}
	return strings.Join(setting.Union(settings), " and ")
}

// NoChoice counts the rows in which one action is at least as good whatever
// happens. It is an error if that is every row, unless the payoffs are realised
// ones and the rule is blind. Those make each action better somewhere.
func (r Rewards) NoChoice(blind bool) (int, error) {
	count, closed := 0, 0 // The second counts those in which the main two leave no choice.
	var firstWins, secondWins bool
	for _, row := range r.Payoffs {
		if row.Settled() {
			count++
		}
		if !row.Choice() {
			closed++
			firstWins = firstWins || row.Dominant()
			secondWins = secondWins || row.Miss() < 0 || row.FalseAlarm() > 0
		}
	}
	switch {
	case closed < r.Len():
		return count, nil
	case firstWins && secondWins && blind:
		return 0, nil
	case firstWins && secondWins:
		return count, errors.New("no row leaves a choice: the payoffs alone tell which action is better in each, " +
			"as they do if they read a column that is known only after the outcome. " + Realised)
	}
	row, actions := r.Payoffs[0], r.Spec.Actions
	return count, fmt.Errorf("no row leaves a choice: in row 1, %q pays %g or %g and %q pays %g or %g, so %q is never worse; "+
		"a payoff is what an action earns, so a cost needs its minus sign",
		actions[0], row[0][0], row[0][1], actions[1], row[1][0], row[1][1], actions[index(row.Dominant())])
}
