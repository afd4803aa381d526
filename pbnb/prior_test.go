package pbnb

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

var evenOdds = Utility().Outcome("y", "1", "0").ZeroOne()

// normalRows has standard normal columns x0, x1, …, an outcome y with these log odds,
// and the log odds as "truth".
func normalRows(tb testing.TB, n, width int, seed uint64, logOdds func(x []float64) float64) *table.Table {
	rng, values, x := rand.New(rand.NewPCG(seed, 15)), make([][]float64, width+2), make([]float64, width)
	for range n {
		for j := range x {
			x[j] = rng.NormFloat64()
		}
		for j, v := range append(slices.Clone(x), logOdds(x), arith.Indicator(rng.Float64() < 1/(1+math.Exp(-logOdds(x))))) {
			values[j] = append(values[j], v)
		}
	}
	columns := []*table.Column{table.Numbers("truth", values[width]), table.Numbers("y", values[width+1])}
	for j := range x {
		columns = append(columns, table.Numbers(fmt.Sprint("x", j), values[j]))
	}
	return orFail(table.New(columns...))(tb)
}

// excessError returns how much more often a rule errs than the best rule does.
func excessError(t *testing.T, fit *Fit, rows *table.Table) (excess float64) {
	truth := orFail(rows.Column("truth"))(t)
	for i, d := range decisionsOn(t, fit.Rule, rows) {
		if s := truth.Float(i); float64(d.Sign)*s < 0 {
			excess += math.Abs(math.Tanh(s/2)) / float64(rows.Len())
		}
	}
	return excess
}

func blindToTruth() GibbsBuilder { return Gibbs(evenOdds).Exclude("truth").Particles(64).NoHoldout() }

// The truth rises with x0 in places and falls in others, so only the prior can keep
// the voters in line.
func TestAMonotonePriorHoldsForEveryVoter(t *testing.T) {
	data := normalRows(t, 1500, 2, 1, func(x []float64) float64 { return math.Sin(3*x[0]) + 3*x[0]*x[1] + math.Copysign(2, x[1]) })
	const steps = 41
	var x0, x1 []float64
	for i := range 5 * steps {
		x0, x1 = append(x0, float64(i%steps-steps/2)/5), append(x1, float64(i/steps-2))
	}
	grid := columnsTable(t, table.Numbers("x0", x0), table.Numbers("x1", x1))
	// turns counts the voters' scores that rise along x0, and those that fall.
	turns := func(prior PriorBuilder) (rises, falls int) {
		fit := fitLearner(t, blindToTruth().Particles(16).Prior(prior).Ladder(Ladder().Linear(4, 40)), data)
		if prior.group.Boosted && fit.core.Encoder.Boosted == nil {
			t.Errorf("%s has no trees", prior)
		}
		view := orFail(rule.NewView(&fit.core.Encoder, learn.Cases{Predictors: grid, Cutoffs: make([]float64, grid.Len())}))(t)
		cloud := fit.core.Form.Cloud
		for _, rung := range cloud.Rungs {
			for _, block := range rung.Blocks {
				basis := cloud.Classes[block.Class].Basis
				phi := slices.Collect(slices.Chunk(view.Matrix(basis, sampling.All(grid.Len())), len(basis)))
				for theta := range slices.Chunk(block.Theta, len(basis)) {
					for i := 1; i < len(phi); i++ {
						change := floats.Dot(phi[i], theta) - floats.Dot(phi[i-1], theta)
						if i%steps > 0 && !(change <= 1e-12) {
							rises++
						} else if i%steps > 0 && change < -1e-12 {
							falls++
						}
					}
				}
			}
		}
		return rises, falls
	}
	for _, prior := range []PriorBuilder{
		Prior().Degrees(1, 3).Stumps(4).Bumps(4),
		Prior().Bumps(4).InPairs().Guided(),
		Prior().Degrees(1).Boosted(),
	} {
		if rises, falls := turns(prior); rises == 0 || falls == 0 {
			t.Errorf("%s: %d rises and %d falls, so the test is blunt", prior, rises, falls)
		}
		if rises, falls := turns(prior.Rising("x0")); rises == 0 || falls > 0 {
			t.Errorf("%s, rising: %d rises and %d falls", prior, rises, falls)
		}
		if rises, falls := turns(prior.Falling("x0")); rises > 0 || falls == 0 {
			t.Errorf("%s, falling: %d rises and %d falls", prior, rises, falls)
		}
	}
}

func TestClassWeightsFindThePredictorsThatMatter(t *testing.T) {
	data := normalRows(t, 1000, 3, 2, func(x []float64) float64 { return 2 * x[2] })
	for _, prior := range []PriorBuilder{Prior(), Prior().Guided()} {
		fit := fitLearner(t, blindToTruth().Prior(prior.On("x0", "x1"), prior.On("x2")), data)
		if c := fit.Posterior.Classes[1]; !strings.Contains(c.Name, "on x2") || !(c.Weight >= 0.95) {
			t.Errorf("%s: the class %q has a weight of %.3f", prior, c.Name, c.Weight)
		}
	}
}

// With λ near 0 the voters are draws from the prior, so one more unit of a column
// must move their scores as stated.
func TestACoefficientIsInTheColumnsOwnUnits(t *testing.T) {
	data := orFail(normalRows(t, 300, 1, 3, func([]float64) float64 { return 0 }).Derive("income", "30000 + 5000 * x0"))(t)
	const mean, sd = 2e-5, 1e-6
	for _, prior := range []PriorBuilder{Prior(), Prior().Uniform(1), Prior().Laplace(1), Prior().Informed()} {
		fit := fitLearner(t, Gibbs(evenOdds).Predictors("income").Prior(prior.Coefficient("income", mean, sd)).Particles(4000).Lambda(1e-9), data)
		scale, block := fit.core.Encoder.Variables[0].Scale, fit.core.Form.Cloud.Rungs[0].Blocks[0]
		var first, second float64
		for i, w := range block.Weights {
			z := (block.Theta[2*i+1]/scale - mean) / sd
			first, second = first+w*z, second+w*z*z
		}
		if !(math.Abs(first) <= 0.15) || !(math.Abs(second-1) <= 0.15) {
			t.Errorf("%s: in stated deviations, the mean is off by %.2f and the variance is %.2f", prior, first, second)
		}
	}
}

// A value in one row of a hundred lies ten deviations out, where others are clipped.
func TestStatedUnitsHoldForRareValues(t *testing.T) {
	data := orFail(normalRows(t, 1000, 1, 3, func([]float64) float64 { return 0 }).Derive("rare", "x0 > 2.3 ? 3 : 0"))(t)
	for _, prior := range []PriorBuilder{Prior().Coefficient("rare", 1, 1e-5), Prior().StartingFrom("rare")} {
		fit := fitLearner(t, Gibbs(evenOdds).Prior(prior.On("rare").Informed().Normal(1e-5)).Particles(16), data)
		// The other predictors are not needed.
		f := orFail(fit.Forecast(columnsTable(t, table.Numbers("rare", []float64{0, 3}))))(t)
		if adds := formula.Logit(f[1].Probability) - formula.Logit(f[0].Probability); !(math.Abs(adds-3) <= 1e-3) {
			t.Errorf("%s: three units add %.4f to the log odds", prior, adds)
		}
	}
}

func TestAStartingScoreHelpsWhereRowsAreFew(t *testing.T) {
	logOdds := func(x []float64) float64 { return floats.Sum(x) / 2 }
	data, fresh := normalRows(t, 60, 30, 4, logOdds), normalRows(t, 2000, 30, 5, logOdds)
	for _, prior := range []PriorBuilder{Prior().Guided(), Prior().Boosted().Guided()} {
		without := excessError(t, fitLearner(t, blindToTruth().Prior(prior), data), fresh)
		with := excessError(t, fitLearner(t, Gibbs(evenOdds).Particles(64).NoHoldout().Prior(prior.StartingFrom("truth")), data), fresh)
		if !(with <= 0.03) || !(without >= 0.08) {
			t.Errorf("%s: the excess error is %.3f from the true score, and %.3f without it", prior, with, without)
		}
	}
}

func TestMistakesInAPriorAreNamed(t *testing.T) {
	data := columnsTable(t, table.Numbers("y", []float64{0, 1, 0, 1, 1, 0}), table.Numbers("x", []float64{1, 2, 3, 4, 5, 6}), table.Numbers("points", []float64{600, 610, 620, 630, 640, 650}), table.Categories("k", strings.Fields("a a a b b b")))
	for want, learner := range map[string]Learner{
		`On("z")`:            Gibbs(evenOdds).Prior(Prior().On("z")),
		"On()":               Gibbs(evenOdds).Prior(Prior().On()),
		"column of numbers":  Gibbs(evenOdds).Prior(Prior().Rising("k")),
		"keep one":           Gibbs(evenOdds).Prior(Prior().Rising("x").Falling("x")),
		"among those of On":  Gibbs(evenOdds).Prior(Prior().On("k").StartingFrom("x")),
		"want a predictor":   Gibbs(evenOdds).Prior(Prior().StartingFrom("y")),
		"finite mean":        Gibbs(evenOdds).Prior(Prior().Coefficient("x", math.NaN(), 1)),
		"check its units":    Gibbs(evenOdds).Prior(Prior().Coefficient("x", 1e300, 1)),
		"want a probability": Gibbs(evenOdds).Prior(Prior().StartingFrom("x")),
		"without a cutoff":   Gibbs(evenOdds).Blind().Prior(Prior().StartingFrom("x")),
		"want log odds":      Gibbs(evenOdds).Prior(Prior().Boosted().StartingFrom("points")),
		"against the stated": Gibbs(evenOdds).Prior(Prior().Rising("x").Coefficient("x", -1, 1)),
		"has one class":      PBNP(evenOdds).Prior(Prior().Degrees(1, 2)),
		"use Gibbs":          PBNP(evenOdds).Prior(Prior().Rising("x")),
		"drop Degree":        PBNP(evenOdds).Degree(2).Prior(Prior()),
	} {
		if _, err := learner.Fit(t.Context(), data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestTreesJoinOnlyWhereTheyAdd(t *testing.T) {
	for wanted, logOdds := range map[bool]func(x []float64) float64{
		false: func(x []float64) float64 { return x[0] - x[1] + x[2]*x[2] - 1 },
		true:  func(x []float64) float64 { return 3 * x[0] * x[1] },
	} {
		fit := fitLearner(t, blindToTruth(), normalRows(t, 1500, 4, 6, logOdds))
		name, excess := fit.Posterior.Classes[0].Name, excessError(t, fit, normalRows(t, 3000, 4, 7, logOdds))
		if strings.Contains(name, "trees") != wanted || !(excess <= 0.025) {
			t.Errorf("trees wanted: %t; the class is %q, with an excess error of %.3f", wanted, name, excess)
		}
	}
}

// The curve is in the last column, which a rule that kept the first few would lose.
func TestWideTablesKeepWhatMatters(t *testing.T) {
	for _, width := range []int{5, 40, 410} {
		logOdds := func(x []float64) float64 { return 2*math.Sin(2*x[width-1]) + x[2] }
		data, fresh := normalRows(t, 1000, width, 8, logOdds), normalRows(t, 2000, width, 9, logOdds)
		fit, straight := fitLearner(t, blindToTruth(), data), fitLearner(t, ML(evenOdds).Predictors("x2", fmt.Sprint("x", width-1)).Degree(1), data)
		if got, without := excessError(t, fit, fresh), excessError(t, straight, fresh); !(got <= without) {
			t.Errorf("%d columns: an excess error of %.3f, and %.3f for a straight line in the right two", width, got, without)
		}
		bumps := fit.core.Form.Cloud.Classes[len(fit.core.Form.Cloud.Classes)-1].Basis.Names(&fit.core.Encoder)
		if !slices.Contains(bumps, "x2") || !strings.Contains(strings.Join(bumps, ","), fmt.Sprint("x", width-1, " near")) {
			t.Errorf("%d columns: the terms that matter are not among %q", width, bumps)
		}
		said := strings.Join(fit.Warnings, "\n")
		if strings.Contains(said, "room for bumps") != (width == 40) || strings.Contains(said, "screened out") != (width == 410) {
			t.Errorf("%d columns: the warnings are %q", width, fit.Warnings)
		}
	}
}
