package gallery

import (
	"context"
	"math/rand/v2"
	"sync"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render"
)

// Applicants returns loans whose chance of being good rises with score, and less so with
// tenure. Those of the north have higher scores. Column band is the score's third of its range.
func Applicants(seed uint64) *table.Table {
	const rows = 3000
	rng := rand.New(rand.NewPCG(seed, 28))
	var score, tenure []float64
	var region, band, status []string
	for i := range rows {
		s, t := rng.Float64(), rng.Float64()
		if i%2 == 0 {
			s = max(s, rng.Float64())
		}
		outcome := "bad"
		if rng.Float64() < 0.02+0.76*s+0.2*t {
			outcome = "good"
		}
		score, tenure = append(score, s), append(tenure, t)
		region = append(region, [...]string{"north", "south"}[i%2])
		band = append(band, [...]string{"1 low", "2 middle", "3 high"}[int(3*s)])
		status = append(status, outcome)
	}
	return must(table.New(table.Numbers("score", score), table.Numbers("tenure", tenure),
		table.Categories("region", region), table.Categories("band", band), table.Categories("status", status)))
}

// Granting has two actions. Referring adds a third, which pays best from a chance of 40% to one of 80%.
var (
	Granting  = pbnb.Utility().Outcome("status", "good", "bad").Actions("grant", "refuse").Payoffs(100, -150, 0, 0)
	Referring = Granting.Also("refer", 75, -50)
)

// Policy returns a logit for the applicants, which is quick.
func Policy(utility pbnb.UtilityBuilder, predictors ...string) *pbnb.Fit {
	return fit(pbnb.ML(utility).Predictors(predictors...).Holdout(pbnb.Random(0.5)).Seed(1), Applicants(1))
}

// Constrained returns a fit with an incumbent, a referral under a budget, and a least precision.
var Constrained = sync.OnceValue(func() *pbnb.Fit {
	return Policy(Referring.Against("tenure > 0.3").BudgetOn("refer", 0.15).MinPrecision(0.7), "score", "tenure")
})

// policies returns the figures of an incumbent, a third action and constraints.
func policies() []any {
	f := Constrained()
	later := must(pbnb.Certify(f).On(context.Background(), Applicants(2)))
	fair := Policy(Granting.MaxGap("region", 0.15), "score", "tenure")
	tied := Policy(Referring.BudgetOn("refer", 0.15), "band")
	return []any{
		f, later, render.Disagreements(f), render.Constraints(f), render.AllBounds(f),
		render.Boundary(f, "score", "tenure"), render.Boundary(f, "score"), render.Boundary(tied, "band"),
		render.Boundary(fair, "score", "region"), must(fair.Subgroups(Applicants(1), "region")),
	}
}

// hostilePolicy returns the views of an incumbent, a third action and a gap, with hostile names.
func hostilePolicy() []any {
	data := simulated(600, []string{Template}, cycled(Markup, 600, Script, Script, Formula), cycled("old", 600, Script, Markup, Formula))
	utility := errorRate.Actions(Script, Formula).Also(Markup, -0.2, -0.2).Against("old").MaxGap(Markup, 0.5)
	f := fit(pbnb.ML(utility).Holdout(pbnb.Random(0.5)), data)
	return []any{
		render.Disagreements(f), render.Constraints(f), render.Bounds(f), render.Boundary(f, Template, Markup),
		render.Subgroups(must(f.Subgroups(data, Markup))),
	}
}
