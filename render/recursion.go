package render

import (
	"errors"
	"fmt"
	"math"

	"github.com/pbnb/pbnb/pbnb/recursive"
	"github.com/pbnb/pbnb/render/internal/chart"
)

var errNoRecursion = errors.New("there are no steps to show: " +
	"pass the result of recursive.Learn, or the Recursion of a fit from pbnb.Recursive")

// Recursion draws the bound of Recursive PAC-Bayes step by step, beside any
// baselines, and the divergence that each step paid for. It takes the result of
// [recursive.Learn], or the Recursion of a fit.
func Recursion(r *recursive.Result) Figure {
	if r == nil || len(r.Steps) == 0 {
		return Figure{err: fmt.Errorf("Recursion: %w", errNoRecursion)}
	}
	line := func(name string, color chart.Color, value func(recursive.Step) float64) chart.Line {
		l := chart.Line{Name: name, Color: color, Markers: true}
		for t, s := range r.Steps {
			l.X = append(l.X, float64(t+1))
			l.Y = append(l.Y, value(s))
		}
		return l
	}
	fixed := line(fixedGamma(r), chart.Sky, func(s recursive.Step) float64 { return s.Bound })
	best := line("bound, best γ", chart.Blue, func(s recursive.Step) float64 { return s.Best })
	fixed.Dashed = len(r.Caveats) > 0
	best.Dashed = len(r.Caveats) > 0

	marks := []chart.Mark{fixed, best}
	for i, b := range r.Baselines {
		color := []chart.Color{chart.Orange, chart.Green, chart.Purple}[i%3]
		marks = append(marks, chart.Rule{
			Name:  string(b.Baseline),
			At:    b.Bound,
			Color: color,
			Solid: len(r.Caveats) == 0,
		})
	}
	marks = append(marks, line("observed on the certified rows", chart.Grey, func(s recursive.Step) float64 {
		return s.Loss
	}))
	if r.Last().Test != nil {
		marks = append(marks, line("observed on the test rows", chart.Ink, func(s recursive.Step) float64 {
			return orNaN(s.Test)
		}))
	}
	divergence := chart.Series{Color: chart.Blue}
	var names []string
	for t, s := range r.Steps {
		divergence.Values = append(divergence.Values, s.KL)
		names = append(names, fmt.Sprint(t+1))
	}

	loss := chart.Axis{Title: lossName(r), Percent: !r.Weighted, Include: []float64{0}}
	return Figure{chart: chart.Chart{
		Title: "Recursive PAC-Bayes, step by step",
		Caption: "Each step's posterior is the next step's prior. " +
			"Lower is better, and any level lines are the bounds of the baselines.",
		Alt: fmt.Sprintf("The bound on the %s goes from %s to %s in %s.", lossName(r),
			upperCell(r, r.Steps[0].Best).text, upperCell(r, r.Last().Best).text, count(len(r.Steps), "step")),
		Notes: recursionNotes(r),
		Panels: []chart.Panel{
			{
				Title: "The bound",
				X:     chart.Axis{Title: "step", Integer: true, Min: 0.5, Max: float64(len(r.Steps)) + 0.5},
				Y:     loss,
				Marks: marks,
				Wide:  true,
			},
			{
				Title: "How far each step moved from the one before", Wide: true, Height: 110,
				X: chart.Axis{Title: "step", Categories: names}, Y: chart.Axis{Title: "KL"},
				Marks: []chart.Mark{chart.Bars{Series: []chart.Series{divergence}, Labels: true}},
			},
		},
	}}
}

// RecursionTable lists the steps of [Recursion], and then any baselines.
func RecursionTable(r *recursive.Result) Table {
	if r == nil || len(r.Steps) == 0 {
		return Table{err: fmt.Errorf("RecursionTable: %w", errNoRecursion)}
	}
	t := Table{
		title: "Recursive PAC-Bayes",
		caption: fmt.Sprintf("The randomised rule's %s, on the rows that each step certifies on, and its upper limits.",
			lossName(r)),
		notes:  recursionNotes(r),
		header: []string{"step", "rows", "KL", lossName(r), fixedGamma(r), "bound, best γ"},
	}
	tested := r.Last().Test != nil
	if tested {
		t.header = append(t.header, "on the test rows")
	}
	add := func(name string, s recursive.Statistics, fixed, best float64, test *float64) {
		row := []cell{
			textCell(name), countCell(s.Rows), numberCell(s.KL), lossCell(r, s.Loss), upperCell(r, fixed),
			upperCell(r, best),
		}
		if tested {
			row = append(row, lossCell(r, orNaN(test)))
		}
		t.rows = append(t.rows, row)
	}
	for i, s := range r.Steps {
		add(fmt.Sprint(i+1), s.Statistics, s.Bound, s.Best, s.Test)
	}
	for _, b := range r.Baselines {
		add(string(b.Baseline), b.Statistics, b.Bound, b.Bound, b.Test)
	}
	return t
}

func fixedGamma(r *recursive.Result) string { return fmt.Sprintf("bound, γ = %g", r.Gamma) }

func lossCell(r *recursive.Result, loss float64) cell {
	if !r.Weighted {
		return percentCell(loss)
	}
	return numberCell(loss)
}

// upperCell rounds up, so that what is printed is still a bound.
func upperCell(r *recursive.Result, limit float64) cell {
	if r.Weighted {
		return limitCell(&limit, math.Ceil)
	}
	return roundedPercent(limitCell(new(100*limit), math.Ceil).text+"%", limit, math.Ceil)
}

func lossName(r *recursive.Result) string {
	if r.Weighted {
		return "regret per row"
	}
	return "error rate"
}

func recursionNotes(r *recursive.Result) []string {
	notes := []string{fmt.Sprintf("The bounds of all steps hold together with %.10g%% confidence.", 100*r.Confidence)}
	if len(r.Caveats) > 0 {
		notes[0] = "The bounds are indicative only."
	} else if len(r.Baselines) > 0 {
		notes[0] += " Each baseline's holds by itself."
	}
	return append(notes, r.Caveats...)
}
