package certify

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/suspect"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file checks the conditions of a trial: that its arms were drawn as stated, and that all that a
// decision or a cost reads was settled before the draw.

// Draw is what a table shows against the stated draw of a trial.
type Draw struct {
	// Suspects names the columns that decisions read, and that go with the arm.
	Suspects []string
	Caveats  []string
	// Warnings tells of the columns that go with the arm, and that nothing reads.
	Warnings []string
}

// CheckDraw finds that for decisions that read some columns. It is empty for any other problem.
//
// A column that goes with the arm either guided the choice of arm, or was measured afterwards. Leaving it
// out would cure the second and hide the first, so that is for the user to do. The unspoken columns are
// those that the user has not left out, though a fit may have, as it does dates.
func CheckDraw(t *table.Table, rewards payoff.Rewards, read []string, unspoken ...string) (d Draw) {
	spec := rewards.Spec
	if !spec.IsTrial() {
		return d
	}
	propensities, costs := spec.ArmColumns()
	for _, name := range costs {
		if spec.Tainted(t, name) && !setting.Among(spec.Known, name) {
			d.Caveats = append(d.Caveats, fmt.Sprintf("A cost reads column %q, which %s. "+
				"If it is known before the draw, say so with Known or --known. Else derive a reward that is net of that cost.", name, spec.Taint()))
		}
	}
	// Of these, the user has stated that they come before the draw.
	stated := rewards.Design.Stated
	before := slices.Concat(read, propensities, costs, spec.Known, spec.GroupColumns(), spec.IncumbentColumns(), []string{stated.Time})
	columns := slices.DeleteFunc(t.Columns(), func(c *table.Column) bool {
		afterwards := spec.Tainted(t, c.Name()) || c.Ahead() > 0 || c.Name() == stated.Weights
		return afterwards && !setting.Among(before, c.Name())
	})
	draws := suspect.Draws{Rows: sampling.All(rewards.Len()), Arms: rewards.Draws.Arms, Chances: rewards.Draws.Chances}
	var needed, others []suspect.Imbalance
	for _, found := range draws.Independent(rewards.Design).Imbalances(columns) {
		switch {
		case found.Column == "":
			d.Caveats = append(d.Caveats, fmt.Sprintf("The share of an arm is far from what the propensity implies: %s. "+
				"State the known chance of each treatment, and check any filter.", imbalance(spec, found)))
		case setting.Among(before, found.Column) || setting.Among(unspoken, found.Column):
			needed = append(needed, found)
		default:
			others = append(others, found)
		}
		if setting.Among(read, found.Column) {
			d.Suspects = append(d.Suspects, found.Column)
		}
	}
	if needed != nil {
		d.Caveats = append(d.Caveats, imbalances(spec, needed)+" If it was measured after the draw, leave it out with Exclude or "+
			"pbnb fit --exclude. If it had a part in choosing the arms, they were not drawn at random as stated, and leaving it out "+
			"only hides that: give each row's true propensity.")
	}
	if others != nil {
		d.Warnings = []string{imbalances(spec, others) + " No decision reads it, so it is taken to have been measured after the draw. " +
			"If instead it had a part in choosing the arms, no certificate holds: give each row's true propensity."}
	}
	return d
}

// imbalances words the worst of some, and names the columns of the others.
func imbalances(spec payoff.Spec, found []suspect.Imbalance) string {
	var others []string
	for _, other := range found[1:] {
		others = append(others, other.Column)
	}
	also := ""
	if others != nil {
		also = " (like " + setting.List(others) + ")"
	}
	return fmt.Sprintf("Column %q goes with the arm%s: %s.", found[0].Column, also, imbalance(spec, found[0]))
}

func imbalance(spec payoff.Spec, found suspect.Imbalance) string {
	rows := fmt.Sprintf("%d rows", found.Rows)
	if found.Cell != "" {
		rows += " where " + found.Cell
	}
	return fmt.Sprintf("of %s, %.3g%% have %s = %s, and the propensity implies %.3g%%",
		rows, 100*found.Share, spec.Column, spec.Labels()[found.Arm], 100*found.Stated)
}

// rareChance is that below which an arm may be what spoils a limit.
const rareChance = 0.05

// RareArms names the cause if a trial's first certificate shows no gain, and some arm had next to no chance.
func RareArms(rewards payoff.Rewards, certificates []bound.Certificate) []string {
	headlines := Headlines(certificates)
	if len(headlines) == 0 || headlines[0].Lower == nil || *headlines[0].Lower > 0 {
		return nil
	}
	arm, least, rare := 0, rareChance, make([]bool, rewards.Len())
	for action, chances := range rewards.Draws.Chances {
		for i, chance := range chances {
			rare[i] = rare[i] || chance < rareChance
			if chance < least {
				arm, least = action, chance
			}
		}
	}
	count := len(slices.DeleteFunc(rare, func(is bool) bool { return !is }))
	if count == 0 {
		return nil
	}
	remedy := "Leave such cases out by a filter on the propensity, and lower any MaxRegret: the claim is then about the others."
	if count == rewards.Len() {
		remedy = "That arm needs more rows, or a larger share of the next trial."
	}
	return []string{fmt.Sprintf("The limit on the gain is wide because propensities lie near 0 or 1. In %d of %d rows some arm had a chance "+
		"below %g, and that of %s = %s falls to %.3g, where one row counts as much as %.0f. %s",
		count, rewards.Len(), rareChance, rewards.Spec.Column, rewards.Spec.Labels()[arm], least, 1/least, remedy)}
}
