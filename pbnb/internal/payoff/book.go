package payoff

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Book holds the outcomes and the payoffs of a table's rows.
type Book struct {
	Spec  Spec // With the column and the outcomes spelt as the table does.
	First []bool
	Rows  []Row
	// Unknown is why the payoffs of some row cannot be had before its outcome, as
	// when an amount written off is blank for a good loan. That is no bar to
	// scoring, or to a blind rule.
	Unknown error

	Design sampling.Design
	// Caveats lists the conditions that the design, or a trial, fails.
	Caveats []string
	// These three are a trial's.
	Rewards, propensities, costs []float64
}

// Realised is the advice for payoffs that are known only after the outcome.
const Realised = "If the payoffs are the amounts that were realised, make the rule Blind (--blind) and keep their columns out of the predictors."

// ReadDesign finds the outcome, the payoffs and the sampling of every row.
func (s Spec) Read(t *table.Table) (b Book, err error) {
	if b, err = s.read(t); err != nil {
		return b, err
	}
	b.Design, err = sampling.ReadDesign(t, b.First)
	if b.Caveats = slices.Clip(b.Design.Caveats); s.Budget > 0 && b.Design.Timed() {
		b.Caveats = append(b.Caveats, sampling.Unproved("a Budget and "+b.Design.Stated.String()))
	}
	if err == nil && s.IsTrial() {
		b, err = b.readTrial(t)
	}
	if s.Edition == formula.Stated {
		b.Spec.Edition = formula.Accepted
	}
	return b, err
}

func (s Spec) read(t *table.Table) (b Book, err error) {
	b.First, b.Spec, err = s.Observe(t)
	if b.Rows, b.Unknown = b.Spec.Evaluate(t); err != nil {
		return b, errors.Join(err, b.Unknown)
	}
	if b.Unknown != nil {
		if b.Rows, err = b.Spec.evaluate(t, b.First); err != nil {
			return b, err
		}
		b.Unknown = fmt.Errorf("%w. %s", b.Unknown, Realised)
	}
	return b, nil
}

// Earned returns what the first and the second action earned on row i.
func (b Book) Earned(i int) (first, second float64) {
	return b.Rows[i].Payoff(true, b.First[i]), b.Rows[i].Payoff(false, b.First[i])
}

// Earns returns the mean payoff on row i of taking the first action with the
// given chance.
func (b Book) Earns(i int, share float64) float64 { return b.Rows[i].Earns(share, b.First[i]) }

// NoChoice counts the rows in which one action is at least as good whatever
// happens. It is an error if that is every row, unless the payoffs are realised
// ones and the rule is blind. Those make each action better somewhere.
func (b Book) NoChoice(blind bool) (int, error) {
	if b.Spec.IsTrial() {
		return 0, nil
	}
	count := 0
	var dominant [2]bool
	for _, r := range b.Rows {
		if !r.Choice() {
			count++
			dominant[0], dominant[1] = dominant[0] || r.Dominant(), dominant[1] || r.Miss() < 0 || r.FalseAlarm() > 0
		}
	}
	r, actions := b.Rows[0], b.Spec.Actions
	switch {
	case count < len(b.Rows):
		return count, nil
	case dominant[0] && dominant[1] && blind:
		return 0, nil
	case dominant[0] && dominant[1]:
		return count, errors.New("no row leaves a choice: the payoffs alone tell which action is better in each, as they do if they read a column that is known only after the outcome. " + Realised)
	}
	return count, fmt.Errorf("no row leaves a choice: in row 1, %q pays %g or %g and %q pays %g or %g, so %q is never worse; a payoff is what an action earns, so a cost needs its minus sign",
		actions[0], r[0][0], r[0][1], actions[1], r[1][0], r[1][1], actions[index(r.Dominant())])
}
