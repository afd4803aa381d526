package render

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/pbnb/pbnb/pbnb"
)

// Subgroups returns a rule's held-out results in each subgroup: counts,
// payoff with its standard error, and action and error rates with 95% intervals.
func Subgroups(b *pbnb.Breakdown) Table {
	if b == nil {
		return Table{err: errors.New("Subgroups: there is no breakdown: check the error that Subgroups returned")}
	}
	terms, err := b.Utility.Terms()
	if err != nil {
		return Table{err: err}
	}
	actions, outcomes := terms.Actions, terms.Outcomes
	t := Table{
		title: "Held-out results by " + b.Column,
		caption: "Payoff per row with its standard error, and rates with 95% intervals. " +
			"In small subgroups, expect differences by chance.",
		header: []string{
			b.Column, "rows", outcomes[0], "payoff", "s.e.", actions[0], "95%",
			actions[1] + " if " + outcomes[0], "95%", actions[0] + " if " + outcomes[1], "95%",
		},
		from: originFrom(b.Provenance),
	}
	if !terms.HasRegret {
		t.header = t.header[:len(t.header)-4]
	}
	var left []string
	for _, g := range b.Groups {
		if g.Undecided > 0 {
			left = append(left, countCell(g.Undecided).text+" in “"+g.Level+"”")
		}
		se := g.Payoff.SE
		if g.Payoff.Clusters < 2 {
			se = math.NaN()
		}
		row := []cell{
			textCell(g.Level), countCell(g.Rows), countCell(g.Positives), numberCell(g.Payoff.Mean), numberCell(se),
		}
		for _, rate := range []pbnb.Rate{g.ActionRate, g.MissRate, g.FalseAlarmRate} {
			if rate.Rows == 0 {
				row = append(row, numberCell(math.NaN()), cell{})
				continue
			}
			limits := func(decimals int) string {
				return fmt.Sprintf("%.*f–%.*f%%", decimals, 100*rate.Lower, decimals, 100*rate.Upper)
			}
			row = append(row, percentCell(rate.Share), cell{text: limits(0), fixed: limits})
		}
		t.rows = append(t.rows, row[:len(t.header)])
	}
	if left != nil {
		t.notes = []string{"Undecided rows earn 0, and count as no mistake: " + strings.Join(left, ", ") + "."}
	}
	return t
}
