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

// Pending says how a column reads an earlier outcome, or returns "". The sentence lacks its subject.
// Whether that outcome had arrived is for a horizon to say. Where a lead makes the outcome, [Future] can tell.
//
// A lag of a source does not count if the column is among the known ones. Nor does any lag of theirs in
// a table without a Time, which can state no horizon.
func Pending(t *table.Table, c *table.Column, outcomes, known []string) string {
	isKnown := setting.Among(known, c.Name())
	if isKnown && t.Sampling().Time == "" {
		return ""
	}
	for _, name := range outcomes {
		outcome, _ := t.Column(name) // One that is not there has no lags.
		switch itself, source := c.LagOf(outcome); {
		case outcome.Ahead() > 0:
		case itself > 0:
			return fmt.Sprintf("reads %q of %s before", name, setting.Counted(itself, "period"))
		case source > 0 && !isKnown:
			return fmt.Sprintf("reads a source of %q from %s before", name, setting.Counted(source, "period"))
		}
	}
	return ""
}
