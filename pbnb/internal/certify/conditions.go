package certify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/suspect"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file finds the columns that decisions read, and that may be known only afterwards.

// Leak is a column that seems to be known only after the outcome.
type Leak struct {
	Column   string
	Evidence string
	Stake    bool // Whether decisions read it through a payoff.
	// Future is true if its lags and leads show it. The evidence then lacks its subject, the column.
	Future bool
	// Pending is true if it reads the future only should outcomes come late. A stated horizon settles that,
	// so a rule does not keep it among its suspects.
	Pending bool
	Tainted bool // Whether its sources show it, whatever its values.
}

// Leaks looks for them among some columns, in the given rows alone. It passes over those
// that the rewards' spec states to be known, unless they were made from the future.
func Leaks(t *table.Table, rewards payoff.Rewards, rows []int, columns, inPayoffs []string) (leaks []Leak) {
	aboveMean := aboveMean(rewards, rows)
	stakes, _ := rewards.Spec.Columns() // They have been evaluated.
	for _, name := range columns {
		c, err := t.Column(name)
		if why := suspect.Future(t, c, rewards.Spec.Afterwards(), rewards.Spec.Known); why != "" {
			leaks = append(leaks, Leak{Column: c.Name(), Evidence: why, Stake: setting.Among(inPayoffs, name), Future: true})
			continue
		}
		if why := suspect.Pending(t, c, rewards.Spec.Afterwards(), rewards.Spec.Known); why != "" && !rewards.Design.HorizonStated() {
			leaks = append(leaks, Leak{Column: c.Name(), Evidence: why, Future: true, Pending: true})
		}
		if err != nil || setting.Among(rewards.Spec.Known, name) {
			continue
		}
		stake := setting.Among(inPayoffs, name)
		tainted := rewards.Spec.Tainted(t, name)
		evidence := ""
		switch {
		case tainted:
			evidence = "it " + rewards.Spec.Taint()
		case c.PoolsTimes():
			evidence = "it is made from a summary of this table's rows over several times, which may be later than its own"
		case aboveMean == nil:
			evidence = suspect.GivesAway(c, rows, rewards.First, stake || setting.Among(stakes, name))
		case suspect.GivesAway(c, rows, aboveMean, false) != "":
			evidence = "it all but tells whether the reward is above its mean"
		}
		if evidence != "" {
			leaks = append(leaks, Leak{Column: c.Name(), Evidence: evidence, Stake: stake, Tainted: tainted})
		}
	}
	return leaks
}

// IncumbentLeaks returns a caveat for each column of the incumbent that seems to be known only
// afterwards, in the given rows. It could then be made as bad as one likes.
func IncumbentLeaks(t *table.Table, rewards payoff.Rewards, rows []int) (caveats []string) {
	for _, l := range Leaks(t, rewards, rows, rewards.Spec.IncumbentColumns(), nil) {
		if l.Future {
			caveats = append(caveats, l.Caveat())
			continue
		}
		caveats = append(caveats, fmt.Sprintf("The incumbent reads column %q, which may be known only after the outcome, since %s. "+
			"If it is known when a case is decided, say so with Known or --known.", l.Column, l.Evidence))
	}
	return caveats
}

// aboveMean marks the rows of a trial whose reward is above its mean in the given ones.
func aboveMean(rewards payoff.Rewards, rows []int) (above []bool) {
	seen := rewards.Draws.Seen
	if seen == nil {
		return nil
	}
	mean := arith.Mean(sampling.Pick(seen, rows), nil)
	for _, reward := range seen {
		above = append(above, reward > mean)
	}
	return above
}

// Caveat says what was found, and the two ways out.
func (l Leak) Caveat() string {
	if l.Pending {
		return fmt.Sprintf("Decisions read column %q, which %s, and that may not yet be known. %s", l.Column, l.Evidence, askHorizon)
	}
	if l.Future {
		caveat := fmt.Sprintf("Decisions read column %q, which %s. Decide by what is known beforehand.", l.Column, l.Evidence)
		if l.Stake {
			caveat += " " + payoff.Realised
		}
		return caveat
	}
	remedy := "Else leave it out with Exclude or pbnb fit --exclude."
	if l.Stake {
		remedy = "Else a payoff leaks it into each decision: use an amount that is known beforehand. " + payoff.Realised
	}
	return fmt.Sprintf("Column %q may be known only after the outcome, since %s. "+
		"If it is known when a case is decided, say so with Known or --known. %s", l.Column, l.Evidence, remedy)
}

// Leaks returns the caveats of the columns that the source's decisions read, with
// any that a rule has had since it was fitted.
func (s Source) Leaks(t *table.Table, rewards payoff.Rewards) []string {
	return append(s.inputLeaks(t, rewards), s.columnLeaks(t, rewards, sampling.All(t.Len()))...)
}

// inputLeaks returns all of those but the caveats of a column that is itself the source.
func (s Source) inputLeaks(t *table.Table, rewards payoff.Rewards) []string {
	stored, all := s.Rule.Stored(), sampling.All(t.Len())
	rewards.Spec.Known = slices.Concat(rewards.Spec.Known, stored.Payoffs.Known)
	columns, inPayoffs := s.Rule.Columns(), stored.Policy.Columns(stored.Payoffs)
	if s.Chances {
		inPayoffs, _ = rewards.Spec.Columns() // The formulas have been checked.
		columns = inPayoffs
	}
	leaks := Leaks(t, rewards, all, columns, inPayoffs)
	evidence := "it gave the outcome away in the rule's own rows"
	if stored.Payoffs.IsTrial() {
		evidence = "it went with the arm or the reward in the rule's own rows"
	}
	for _, name := range stored.Suspects {
		found := slices.ContainsFunc(leaks, func(l Leak) bool { return !l.Pending && strings.EqualFold(l.Column, name) })
		if !found && !setting.Among(rewards.Spec.Known, name) {
			leaks = append(leaks, Leak{Column: name, Evidence: evidence, Stake: setting.Among(inPayoffs, name)})
		}
	}
	caveats := slices.Clone(stored.Caveats)
	for _, l := range leaks {
		caveat := l.Caveat()
		if s.Chances && l.Stake && !l.Pending {
			caveat += " " + decideBeforehand
		}
		caveats = append(caveats, caveat)
	}
	for _, name := range rewards.Spec.Afterwards() {
		if setting.Among(append(s.Rule.Columns(), s.Column), name) {
			caveats = append(caveats, fmt.Sprintf("The decisions read column %q, which is known only afterwards. "+
				"Certify decisions that do not.", name))
		}
	}
	return caveats
}

// columnLeaks returns the caveats of a column that is the source, judging by some rows. Those should
// leave out the ones that its model is known to have seen, where it may well give the outcome away.
func (s Source) columnLeaks(t *table.Table, rewards payoff.Rewards, rows []int) (caveats []string) {
	if s.Rule != nil {
		return nil
	}
	for _, l := range Leaks(t, rewards, rows, []string{s.Column}, nil) {
		switch {
		case l.Future:
			caveats = append(caveats, l.Caveat())
		case l.Tainted:
			caveats = append(caveats, fmt.Sprintf("Column %q may be known only after the outcome, since %s. "+
				"If it is known when a case is decided, say so with Known or --known. Else certify decisions that were made beforehand.",
				l.Column, l.Evidence))
		default:
			caveats = append(caveats, fmt.Sprintf("Column %q gives the outcome away, as predictions do on the rows "+
				"that a model was trained on: %s. If it was made before the outcomes were known, say so with Known or --known.",
				l.Column, l.Evidence))
		}
	}
	return caveats
}
