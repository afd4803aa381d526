package suspect

import (
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Future says how the steps that made a column show it to be unknown when a case is decided,
// or returns "". The sentence lacks its subject, the column. Outcomes names
// the table's columns that become known after its Horizon.
//
// Such a column reads a lead, or a lag of an outcome that has yet to arrive. An outcome that is
// derived without a lead is late because a source of it is. So short lags of its sources count too,
// unless the column is among the known ones.
func Future(t *table.Table, c *table.Column, outcomes, known []string) string {
	if ahead := c.Ahead(); ahead > 0 {
		return fmt.Sprintf("is made from a lead, and reads %s ahead of its row", setting.Counted(ahead, "period"))
	}
	horizon := t.Sampling().Horizon
	early := func(lag int) bool { return lag > 0 && lag < horizon }
	for _, name := range outcomes {
		outcome, _ := t.Column(name) // One that is not there has no lags.
		itself, source := c.LagOf(outcome)
		if early(itself) {
			return fmt.Sprintf("reads %q of %s before, which under a Horizon of %d is not yet known",
				name, setting.Counted(itself, "period"), horizon)
		}
		if early(source) && outcome.Ahead() == 0 && !setting.Among(known, c.Name()) {
			return fmt.Sprintf("reads a source of %q from %s before, which under a Horizon of %d is not yet known "+
				"(if it is, say so with Known or --known)", name, setting.Counted(source, "period"), horizon)
		}
	}
	return ""
}
