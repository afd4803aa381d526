package render

import (
	"errors"
	"fmt"
	"math"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/render/internal/chart"
)

const shownColumns = 20

func checkExplanation(call string, x *pbnb.Explanation) error {
	switch {
	case x == nil:
		return errors.New(call + ": there is no result: check the error that Explain returned")
	case len(x.Importance) == 0:
		return errors.New(call + ": the rule reads no column, so there is nothing to show")
	}
	return x.Utility.Err()
}

// importanceWords returns how importance was measured, and its small print.
func importanceWords(x *pbnb.Explanation) (caption string, notes []string) {
	rows := count(x.Rows, "test row")
	notes = []string{
		"The rule is not fitted again, so a new rule might make up for a column with those that resemble it. " +
			"These are estimates, not certificates.",
	}
	if x.Seen {
		rows = count(x.Rows, "fitted row")
		notes = append(notes,
			"The rule has seen these rows, which flatters every column. Set a Holdout for fair figures.")
	}
	caption = "What the rule earns less, on " + rows + ", when a column is shuffled so that it tells nothing."
	return caption, append(notes, x.Warnings...)
}

// Importance draws what each column is worth to a rule, in the payoffs' units.
func Importance(x *pbnb.Explanation) Figure {
	if err := checkExplanation("Importance", x); err != nil {
		return Figure{err: err}
	}
	shown := x.Importance[:min(len(x.Importance), shownColumns)]
	clear := chart.Intervals{Name: "estimate and 95% interval", Color: chart.Blue}
	unclear := chart.Intervals{Name: "could be chance", Color: chart.Grey, Indicative: true}
	var names []string
	for k, c := range shown {
		row := chart.Interval{
			At:       float64(k),
			Estimate: c.Loss.Mean,
			Low:      math.NaN(),
			High:     math.NaN(),
			Label:    chart.Number(c.Loss.Mean),
		}
		set := &clear
		if c.Loss.Clusters > 1 {
			row.Low, row.High = c.Loss.Interval()
		}
		if c.Loss.Noise() {
			set = &unclear
		}
		names = append(names, c.Column)
		set.Rows = append(set.Rows, row)
	}
	p := chart.Panel{
		X: chart.Axis{Title: "payoff lost per row without the column"}, Y: chart.Axis{Categories: names},
		Marks: []chart.Mark{chart.Rule{Vertical: true, Color: chart.Grey, Solid: true}},
	}
	for _, set := range []chart.Intervals{clear, unclear} {
		if set.Rows != nil {
			p.Marks = append(p.Marks, set)
		}
	}
	c := chart.Chart{Title: "What each column is worth", Panels: []chart.Panel{p}}
	c.Alt = fmt.Sprintf("The payoff lost without each of %s. The largest loss is %s a row, without %s.",
		count(len(shown), "column"), chart.Number(shown[0].Loss.Mean), shown[0].Column)
	c.Caption, c.Notes = importanceWords(x)
	if len(shown) < len(x.Importance) {
		c.Notes = append(c.Notes, fmt.Sprintf("These are the first %d of %d columns. "+
			"render.ImportanceTable lists them all.", len(shown), len(x.Importance)))
	}
	return Figure{chart: c, from: fitOrigin(x.Provenance, x.Utility)}
}

// ImportanceTable lists what each column is worth to a rule, with standard errors.
func ImportanceTable(x *pbnb.Explanation) Table {
	if err := checkExplanation("ImportanceTable", x); err != nil {
		return Table{err: err}
	}
	t := Table{
		title:  "What each column is worth",
		header: []string{"column", "payoff lost per row", "standard error"},
		from:   fitOrigin(x.Provenance, x.Utility),
	}
	t.caption, t.notes = importanceWords(x)
	for _, c := range x.Importance {
		se := c.Loss.SE
		if c.Loss.Clusters < 2 {
			se = math.NaN()
		}
		t.rows = append(t.rows, []cell{textCell(c.Column), numberCell(c.Loss.Mean), numberCell(se)})
	}
	return t
}

// explanationCard has the figures of an explanation, as far as they show anything.
func explanationCard(x *pbnb.Explanation) Card {
	var c Card
	c.add(Importance(x))
	if c.Err() == nil && len(leading(x, 1)) > 0 {
		c.add(Effects(x))
	}
	return c
}
