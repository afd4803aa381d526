package render

import (
	"fmt"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/render/internal/chart"
)

func priorCard(prior pbnb.PriorBuilder) Card {
	c := Card{title: "A prior"}
	c.add(paragraph(prior.Explain()), footnote(prior.String()))
	return c
}

func ladderCard(ladder pbnb.LadderBuilder) Card {
	lambdas := ladder.Lambdas()
	if lambdas == nil {
		c := Card{title: "An adaptive ladder"}
		c.add(paragraph("A pilot run places the rungs, each as far above the last as keeps the target share of the "+
			"particles effective."), footnote(ladder.String()))
		return c
	}
	c := Card{title: fmt.Sprintf("A ladder of %s, up to λ = %s",
		count(len(lambdas), "rung"), chart.Number(lambdas[len(lambdas)-1]))}
	c.add(Figure{chart: chart.Chart{
		Caption: "The higher λ, the more the posterior favours rules with little regret on the data.",
		Alt:     c.title + ".", Notes: []string{ladder.String()},
		Panels: []chart.Panel{{
			Height: 130,
			X:      chart.Axis{Title: "rung", Integer: true},
			Y:      chart.Axis{Title: lambdaAxis.Title, Include: []float64{0}},
			Marks: []chart.Mark{
				chart.Line{X: oneTo(len(lambdas)), Y: lambdas, Color: chart.Blue, Markers: len(lambdas) <= 60},
			},
		}},
	}})
	return c
}
