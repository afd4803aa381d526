package render

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/render/internal/chart"
)

// This file shows what is particular to a trial: its average effects, and the gain from treating more cases.

// AverageEffects returns a table of what each treatment of a trial adds to the reward on average, with its
// interval and its cost.
func AverageEffects(fit *pbnb.Fit) Table {
	if err := checkFit("AverageEffects", fit); err != nil {
		return Table{err: err}
	}
	if fit.AverageEffects == nil {
		return Table{err: errors.New("AverageEffects: this fit is not of a trial: state one with the utility's Treatment")}
	}
	t := Table{
		title:  "What each treatment does on average",
		header: []string{"treatment", "adds to the reward", "95% interval", "costs", "gain if all get it"},
		caption: fmt.Sprintf("Over “%s”, on all %s. These are estimates, not certificates, and rest on the draw as those do.",
			termsOf(fit).Actions[1], count(fit.Data.Rows, "row")),
		from: originOf(fit),
	}
	for _, a := range fit.AverageEffects {
		interval := cell{}
		if lower, upper := a.Effect.Interval(); !math.IsInf(upper, 0) {
			interval = textCell(span(lower, upper, chart.Number))
		}
		t.rows = append(t.rows, []cell{
			textCell(a.Action), numberCell(a.Effect.Mean), interval, numberCell(a.Cost), numberCell(a.Effect.Mean - a.Cost),
		})
	}
	return t
}

// upliftCurve is the [ProfitCurve] of a trial.
func upliftCurve(r *pbnb.Ranking, terms pbnb.Terms) chart.Chart {
	none := r.Curve[0].Payoff
	ranked := chart.Line{Name: "most promising first", Color: chart.Blue}
	for _, p := range r.Curve {
		ranked.X, ranked.Y = append(ranked.X, p.ActionRate), append(ranked.Y, p.Payoff-none)
	}
	band := chart.Band{Name: "95% interval", Color: chart.Blue, Indicative: true}
	for k, gain := range r.Gains {
		if low, high := gain.Interval(); !math.IsInf(high, 0) {
			band.X = append(band.X, float64(k)/float64(len(r.Gains)-1))
			band.Low, band.High = append(band.Low, low), append(band.High, high)
		}
	}
	marks := []chart.Mark{chart.Rule{Color: chart.Grey, Solid: true}, band, ranked}
	for action, always := range r.Always {
		name := "at random"
		if len(terms.Actions) > 2 {
			name = "“" + terms.Actions[action] + "” at random"
		}
		if action != 1 {
			marks = append(marks, chart.Line{
				Name: name, X: []float64{0, 1}, Y: []float64{0, always.Payoff - none}, Color: rivalColor(action), Dashed: true,
			})
		}
	}
	own := pbnb.Score{Payoff: r.Scores.Vote.Payoff - none, ActionRate: r.Scores.Vote.ActionRate}
	c := chart.Chart{
		Title: "The gain from treating more",
		Caption: fmt.Sprintf("The gain after costs on %s, if those of highest expected gain are treated. "+
			"These are estimates, not certificates, and picking the peak flatters it.", count(r.Scores.Rows, "test row")),
		Alt: fmt.Sprintf("The gain per row goes from 0 to %s as the share treated goes from none to all. The rule treats %s, and gains %s.",
			chart.Number(ranked.Y[len(ranked.Y)-1]), chart.Percent(own.ActionRate), chart.Number(own.Payoff)),
		Panels: []chart.Panel{{
			X:     chart.Axis{Title: "share of rows treated", Percent: true},
			Y:     chart.Axis{Title: "gain per row over treating none"},
			Marks: append(marks, ruleMarks(terms, own)...),
		}},
	}
	if len(terms.Actions) > 2 {
		c.Notes = []string{"On the curve each treated row gets the treatment from which it is expected to gain most."}
	}
	if slices.ContainsFunc(terms.Constraints, func(c pbnb.Constraint) bool { return c.Of != bound.ActionRate || c.Action != terms.Acting }) {
		c.Notes = append(c.Notes, "The curve does not keep to the rule's constraints.")
	}
	c.Notes = slices.Concat(c.Notes, drawn(r.Scores), r.Warnings)
	return c
}
