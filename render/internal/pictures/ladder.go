package main

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render/internal/chart"
)

// ladder draws the exact Gibbs posterior of the rules "grant if the income exceeds a
// threshold", under a flat prior, on the first loans.
func ladder(loans *table.Table) chart.Chart {
	const rows = 300
	good := must(loans.Eval("Status == 'good'"))[:rows]
	stake := must(loans.Eval("Status == 'good' ? 0.01 * Time * Amount : 0.75 * Amount"))[:rows]
	income := must(loans.Eval("Income ?? 0"))
	thresholds := floats.Span(make([]float64, 201), 0, 200)
	regret := make([]float64, len(thresholds))
	for k, threshold := range thresholds {
		for i := range rows {
			if income[i] > threshold != (good[i] == 1) {
				regret[k] += stake[i] / floats.Sum(stake)
			}
		}
	}
	x := chart.Axis{Title: "grant if the income exceeds"}
	weights := chart.Panel{
		Title: "Its weight, on four rungs of the ladder",
		X:     x,
		Y:     chart.Axis{Title: "weight ÷ prior weight"},
	}
	for rung, lambda := range []float64{0, 10, 40, 150} {
		w := make([]float64, len(regret))
		for k, r := range regret {
			w[k] = math.Exp(-lambda * r)
		}
		floats.Scale(float64(len(w))/floats.Sum(w), w)
		color := [...]chart.Color{chart.Grey, chart.Sky, chart.Blue, chart.Orange}[rung]
		weights.Marks = append(weights.Marks, chart.Line{
			Name:  fmt.Sprint("λ = ", lambda),
			X:     thresholds,
			Y:     w,
			Color: color,
		})
	}
	return chart.Chart{Panels: []chart.Panel{
		{
			Title: fmt.Sprintf("Each rule's regret on %d loans", rows),
			X:     x,
			Y:     chart.Axis{Title: "share of all stakes", Percent: true},
			Marks: []chart.Mark{chart.Line{X: thresholds, Y: regret}},
		},
		weights,
	}}
}
