// Package gallery makes one of every figure, table and card from small, quick
// fits. The tests of render and of the browser both go through it, so a new
// figure needs one line here. It panics if a fit fails.
package gallery

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render"
)

// Names that would do harm if they were taken for anything but text.
const (
	Script   = "</script><img src=x onerror=broken=1>"
	Markup   = "a_b & 50%"
	Formula  = "=1+1"
	Template = "{a|b} {c} $x$"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fit(learner pbnb.Learner, data *table.Table) *pbnb.Fit {
	return must(learner.Fit(context.Background(), data))
}

func quick(utility pbnb.UtilityBuilder) pbnb.GibbsBuilder {
	return pbnb.Gibbs(utility).Particles(64).Ladder(pbnb.Ladder().Geometric(24, 1, 400)).Seed(1)
}

var lending = pbnb.Utility().Outcome("Status", "good", "bad").Actions("grant", "refuse").
	Pays("grant", "good", "0.01 * Time * Amount").Pays("grant", "bad", "-0.75 * Amount")

// Loans returns a rough fit to the loans, with three classes and a holdout.
var Loans = sync.OnceValue(func() *pbnb.Fit {
	return fit(quick(lending.MaxRegret(4500)).Predictors("Income", "Amount", "Job").
		Prior(pbnb.Prior().Degrees(1, 2, 3)).Holdout(pbnb.Random(0.3)), datasets.Loans())
})

// Ordinary returns the everyday figures.
var Ordinary = sync.OnceValue(func() []any {
	loans := Loans()
	logit := fit(pbnb.ML(lending).Predictors("Income", "Amount"), datasets.Loans())
	undeclared := fit(quick(lending).Predictors("Income").Prior(pbnb.Prior()).Blind().NoHoldout(), datasets.Loans())
	standard := fit(pbnb.Gibbs(lending).Particles(64), datasets.Loans())
	ranking := must(standard.Ranking(datasets.Loans()))
	return append([]any{
		loans, render.Payoffs(lending, datasets.Loans()), lending, pbnb.Prior().Degrees(1, 2), pbnb.Ladder().Paper(),
		datasets.Loans(),
		render.Weights(loans), render.Bounds(loans), render.AllBounds(loans), render.Bounds(undeclared),
		render.AllBounds(undeclared), render.Sampler(loans), render.Certificates(loans),
		render.Boundary(loans, "Income", "Amount").Against("logit", logit.Rule).Truth("Income - 40 - Amount/20"),
		render.Boundary(logit, "Income", "Time").Holding("Amount", 5500),
		render.Boundary(loans, "Job", "Income"), render.Boundary(loans, "Income").Holding("Amount", 1800),
		render.Boundary(loans, "Job"),
		ranking, render.Calibration(ranking), render.ProfitCurve(ranking), render.Sampler(standard),
		render.Coefficients(standard),
		render.Weights(standard), render.Coefficients(logit),
	}, slices.Concat(explained(standard, datasets.Loans(), 2), otherLearners(), designs(), policies(), backtests())...)
})

// simulated has an outcome y that follows the first of its columns.
func simulated(rows int, names []string, more ...*table.Column) *table.Table {
	rng := rand.New(rand.NewPCG(5, 6))
	y := make([]float64, rows)
	for j, name := range names {
		x := make([]float64, rows)
		for i := range x {
			x[i] = rng.NormFloat64()
			if j == 0 {
				y[i] = float64(i % 2)
				x[i] += 2 * y[i]
			}
		}
		more = append(more, table.Numbers(name, x))
	}
	return must(table.New(append(more, table.Numbers("y", y))...))
}

func cycled(name string, rows int, levels ...string) *table.Column {
	values := make([]string, rows)
	for i := range values {
		values[i] = levels[i%len(levels)]
	}
	return table.Categories(name, values)
}

var errorRate = pbnb.Utility().Outcome("y", "1", "0").ZeroOne()

// Extreme returns figures of awkward results.
var Extreme = sync.OnceValue(func() []any {
	var names, levels []string
	for j := range 199 {
		names = append(names, fmt.Sprint("x", j+1))
		levels = append(levels, fmt.Sprint("a level with the long name of number ", j))
	}
	wide := fit(quick(errorRate).Prior(pbnb.Prior()).NoHoldout(), simulated(120, names))
	tiny := fit(quick(errorRate).Holdout(pbnb.Last(0.2)),
		simulated(5, names[:1], table.Numbers("constant", []float64{7, 7, 7, 7, 7})))
	huge := fit(quick(pbnb.Utility().Outcome("y", "1", "0").Payoffs(3e12, -1e12, 0, 0)).Prior(pbnb.Prior()).NoHoldout(),
		simulated(200, []string{strings.Repeat("a very long name ", 12)}, cycled("many", 200, levels[:41]...)))
	logit := fit(pbnb.ML(errorRate), simulated(60, names[:1]))
	few := must(logit.Ranking(must(table.New(table.Numbers("x1", []float64{-1, 0.5, 0.8, 1.5, 3}),
		table.Numbers("y", []float64{0, 1, 0, 1, 1})))))
	same := learn.ProbabilityFunc(func(learn.Case) float64 { return 0.4 })
	rows := simulated(200, names[:1])
	level := must(fit(pbnb.Custom("level", pbnb.Utility().Outcome("y", "1", "0").Payoffs(3, -1, 0, 0), same).
		Holdout(pbnb.Random(0.5)), rows).Ranking(rows))
	return append([]any{
		render.Calibration(few), render.ProfitCurve(few), render.Calibration(level), render.ProfitCurve(level),
		render.Weights(wide), render.Bounds(tiny), render.AllBounds(tiny), render.Boundary(tiny, "x1", "constant"),
		render.Boundary(tiny, "constant"),
		render.AllBounds(huge), render.Boundary(huge, "many", huge.Sample.Names()[1]), pbnb.Ladder().Rungs(5),
		simulated(1, names[:2]),
		render.Bounds(render.List{
			{
				Of:         bound.VoteRegret,
				Method:     "a point",
				Rows:       1,
				Confidence: 0.95,
				Estimate:   1e-12,
				Lower:      new(1e-12),
				Upper:      new(1e-12),
			},
			{
				Of:         bound.VoteRegret,
				Method:     "empty",
				Rows:       1,
				Confidence: 0.9,
				Estimate:   2e-12,
				Lower:      new(3e-12),
				Upper:      new(1e-12),
			},
			{
				Of:         bound.VoteRegret,
				Method:     "unbounded",
				Rows:       1,
				Confidence: 0.9,
				Upper:      new(math.Inf(1)),
				Caveats:    []string{"No ceiling."},
			},
		}),
	}, awkward()...)
})

// Hostile returns figures in which every name is hostile.
var Hostile = sync.OnceValue(func() []any {
	data := simulated(120, []string{Script, Template},
		cycled(Markup, 120, Script, Formula, Markup, "\x00\"'<!--", "[größe]\\ λ 日本"), cycled(Formula, 120, Markup, Script))
	utility := pbnb.Utility().Outcome(Formula, Script, Markup).Actions(Script, Formula).ZeroOne()
	f := fit(quick(utility).Exclude("y").Prior(pbnb.Prior()).Holdout(pbnb.Random(0.3)), data)
	ranking := must(fit(pbnb.ML(utility).Exclude("y").Holdout(pbnb.Random(0.3)), data).Ranking(data))
	return append([]any{
		ranking, render.Calibration(ranking), render.ProfitCurve(ranking),
		Script, render.Warning(Script), f, data, render.Columns(data),
		render.Rows(must(data.Rows([]int{0, 1, 2, 3, 4}))),
		render.Payoffs(utility, data), render.Earnings(f), render.Coefficients(f), render.Certificates(f),
		render.Weights(f), render.Bounds(f), render.AllBounds(f),
		render.Boundary(f, Script, Template).Against(Script, f.Rule), render.Boundary(f, Markup),
	}, slices.Concat(explained(f, data, 0), hostilePolicy())...)
})
