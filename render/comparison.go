package render

import (
	"errors"
	"fmt"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/render/internal/chart"
)

const estimateNote = "These are estimates, not certificates. " +
	"Their errors take the fitted rules as given, and leave out how those would vary with other training rows."

// comparisonNotes returns the verdict, and what the errors allow for.
func comparisonNotes(c *pbnb.Comparison) []string {
	notes := []string{c.Verdict(), estimateNote}
	if degrees := c.Entries[0].Payoff.Degrees; degrees > 0 {
		notes = append(notes, fmt.Sprintf("They allow for dependence between periods, "+
			"and the intervals are from Student's t with %s of freedom.", count(degrees, "degree")))
	}
	return notes
}

// estimateInterval places an estimate with its 95% interval.
func estimateInterval(at float64, e pbnb.Estimate) chart.Interval {
	low, high := e.Interval()
	return chart.Interval{At: at, Estimate: e.Mean, Low: low, High: high}
}

func checkComparison(call string, c *pbnb.Comparison) error {
	if c == nil || len(c.Entries) == 0 {
		return errors.New(call + ": there is no comparison: check the error that Run returned")
	}
	return nil
}

// ComparisonTable returns each rule's payoff per test row, and its paired gain
// over the first rule.
func ComparisonTable(c *pbnb.Comparison) Table {
	if err := checkComparison("ComparisonTable", c); err != nil {
		return Table{err: err}
	}
	t := Table{
		title: "Rules compared",
		caption: fmt.Sprintf("Payoff per row on %s that no fit saw. A gain whose 95%% interval holds 0 is noise.",
			count(c.Rows, "test row")),
		notes: comparisonNotes(c),
		header: []string{
			"rule", "payoff", "s.e.", "gain over " + c.Entries[0].Name, "paired s.e.", "reading", "first action",
		},
		from: originFrom(c.Provenance),
	}
	for j, e := range c.Entries {
		row := []cell{
			textCell(e.Name), numberCell(e.Payoff.Mean), numberCell(e.Payoff.SE), {}, {}, {}, percentCell(e.ActionRate),
		}
		if j > 0 {
			row[3] = numberCell(e.Gain.Mean)
			row[4] = numberCell(e.Gain.SE)
			row[5] = textCell(reading(e.Gain))
		}
		t.rows = append(t.rows, row)
	}
	return t
}

func reading(gain pbnb.Estimate) string {
	switch {
	case gain.Noise():
		return "noise"
	case gain.Mean > 0:
		return "better"
	}
	return "worse"
}

// Comparison draws each rule's payoff per test row, and its paired gain
// over the first rule, with 95% intervals.
func Comparison(c *pbnb.Comparison) Figure {
	if err := checkComparison("Comparison", c); err != nil {
		return Figure{err: err}
	}
	var names []string
	payoffs := chart.Intervals{Color: chart.Blue}
	beyond := chart.Intervals{Name: "more than noise", Color: chart.Blue}
	noise := chart.Intervals{Name: "noise", Color: chart.Grey}
	for j, e := range c.Entries {
		names = append(names, e.Name)
		row := estimateInterval(float64(j), e.Payoff)
		row.Label = chart.Number(e.Payoff.Mean)
		payoffs.Rows = append(payoffs.Rows, row)
		row = estimateInterval(float64(j-1), e.Gain)
		row.Label = chart.Number(e.Gain.Mean)
		if j > 0 && e.Gain.Noise() {
			noise.Rows = append(noise.Rows, row)
		} else if j > 0 {
			beyond.Rows = append(beyond.Rows, row)
		}
	}
	gains := []chart.Mark{chart.Rule{Vertical: true, Color: chart.Ink}}
	for _, mark := range []chart.Intervals{beyond, noise} {
		if mark.Rows != nil {
			gains = append(gains, mark)
		}
	}
	return Figure{from: originFrom(c.Provenance), chart: chart.Chart{
		Title: "Rules compared",
		Caption: "Bars are 95% intervals on the test rows. Judge by the paired gains: " +
			"one whose bar crosses 0 is noise.",
		Alt:   c.Verdict(),
		Notes: comparisonNotes(c),
		Panels: []chart.Panel{
			{
				Title: "Payoff",
				Wide:  true,
				X:     chart.Axis{Title: "payoff per row"},
				Y:     chart.Axis{Categories: names},
				Marks: []chart.Mark{payoffs},
			},
			{
				Title: "Gain over " + names[0],
				Wide:  true,
				X:     chart.Axis{Title: "paired gain per row"},
				Y:     chart.Axis{Categories: names[1:]},
				Marks: gains,
			},
		},
	}}
}

func comparisonCard(c *pbnb.Comparison) Card {
	figure := Comparison(c)
	figure.chart.Notes = nil // The table has them.
	card := Card{err: figure.err}
	card.add(ComparisonTable(c), figure)
	card.note(c.Notes)
	card.warn(c.Warnings)
	return card
}
