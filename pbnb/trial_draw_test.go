package pbnb_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/table"
)

// staffed has an offer that does nothing. Urban customers buy more, and get it with the given chance,
// and the others with the rest. A visit is twice as likely with the offer.
func staffed(urbanChance float64, seed uint64) *table.Table {
	rng, rows := rand.New(rand.NewPCG(seed, 31)), make([][]float64, 1200)
	for i := range rows {
		urban := float64(rng.IntN(2))
		chance := urban*urbanChance + (1-urban)*(1-urbanChance)
		offer := float64(oneIf(rng.Float64() < chance))
		visit, bought := oneIf(rng.Float64() < 0.3+0.3*offer), oneIf(rng.Float64() < 0.2+0.6*urban)
		rows[i] = []float64{urban, rng.Float64(), chance, offer, float64(visit), float64(bought)}
	}
	return numberTable([]string{"urban", "age", "chance", "offer", "visit", "bought"}, rows)
}

func TestNothingIsRigorousUnlessTheArmsWereDrawnAsStated(t *testing.T) {
	chosen, drawn := must(staffed(0.75, 1).Drop("chance", "visit")), must(staffed(0.5, 2).Drop("chance"))
	known := offering.Treatment("offer", "1", "chance").MaxRegret(4)
	weighted := sampled(chosen, "age > 0.998 ? 8 : 0.1 + age", table.Sampling{Weights: "w", MaxWeight: 10})
	dates := make([]string, chosen.Len()) // The towns signed up in the second half of the year.
	for i := range dates {
		day := int(180 * (columnOf(chosen, "urban").Float(i) + columnOf(chosen, "age").Float(i)))
		dates[i] = time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	rolledOut := must(must(chosen.Drop("urban")).With(table.Categories("signed", dates)))
	for name, c := range map[string]struct {
		learner         pbnb.Learner
		data            *table.Table
		caveat, warning string
	}{
		"chosen":             {pbnb.Gibbs(offering), chosen, `Column "urban" goes with the arm`, ""},
		"chosen, and known":  {pbnb.Gibbs(offering.Known("urban")).NoHoldout(), chosen, `Column "urban" goes with the arm`, ""},
		"chosen, and hidden": {pbnb.Gibbs(offering).Exclude("urban"), chosen, "", `Column "urban" goes with the arm`},
		"its true chances":   {pbnb.Gibbs(known).Exclude("visit"), staffed(0.75, 1), "", ""},
		"the wrong way":      {pbnb.Gibbs(known.Treatment("offer", "1", "1 - chance")).Predictors("age"), staffed(0.75, 1), `"chance" goes with`, ""},
		"estimated":          {pbnb.Gibbs(known.EstimatedPropensities()).Exclude("visit"), staffed(0.75, 1), "are estimates", ""},
		"afterwards":         {pbnb.ML(offering).Holdout(halved), drawn, "rows where visit is", ""},
		"left out":           {pbnb.Gibbs(offering).Exclude("visit"), drawn, "", "taken to have been measured after the draw"},
		"a realised cost":    {pbnb.Gibbs(offering.Cost("0.1 * bought").MaxRegret(3)).Exclude("visit"), drawn, `A cost reads column "bought"`, ""},
		"a roll-out":         {pbnb.Gibbs(offering), rolledOut, `Column "signed" goes with the arm`, ""},
		"a change":           {pbnb.Gibbs(offering.Reward("bought - urban", -1, 1).Known("urban")), chosen, `Column "urban" goes with the arm`, ""},
		"weighted":           {pbnb.Gibbs(offering), weighted, `Column "urban" goes with the arm`, ""},
		"a wrong share":      {pbnb.Gibbs(offering.Treatment("offer", "1", 0.4)), drawn, "far from what the propensity", ""},
	} {
		fit := fitTo(t, c.learner, c.data)
		for _, certificate := range fit.Certificates() {
			if certificate.Rigorous() != (c.caveat == "") || !strings.Contains(strings.Join(certificate.Caveats, " "), c.caveat) {
				t.Errorf("%s: %s", name, certificate)
			}
		}
		if !strings.Contains(strings.Join(fit.Warnings, " "), c.warning) {
			t.Errorf("%s: the warnings are %q", name, fit.Warnings)
		}
	}
}

func TestAPredictorFromAfterTheDrawDoesNotHideTheAverageEffect(t *testing.T) {
	// The offer works through the visit alone, which it makes 0.3 likelier.
	data := staffed(0.5, 8)
	data = must(data.With(table.Numbers("bought", must(data.Eval("0.5 * visit + 0.5 * age")))))
	effect := fitTo(t, pbnb.Gibbs(offering).Predictors("visit", "age"), data).AverageEffects[0].Effect
	wantNear(t, "the average effect", effect.Mean, 0.15, 3*effect.SE)
}

func TestNewRowsHaveTheirDrawCheckedToo(t *testing.T) {
	honest := fitTo(t, pbnb.Gibbs(offering).Predictors("urban", "age"), staffed(0.5, 3))
	for chance, rigorous := range map[float64]bool{0.5: true, 0.75: false} {
		for _, subject := range []pbnb.Decider{honest, pbnb.DecisionsIn("urban")} {
			c := must(pbnb.Certify(subject).Utility(offering).Unseen().On(t.Context(), staffed(chance, 4))).Headlines()[0]
			if c.Rigorous() != rigorous {
				t.Errorf("%T, with the chance %g: %s", subject, chance, c)
			}
		}
	}
	// So few new rows could not show what the rule's own did.
	tainted := fitTo(t, pbnb.Gibbs(offering).Predictors("visit", "age"), staffed(0.5, 3))
	few := must(staffed(0.5, 5).Filter("age < 0.02"))
	if c := must(pbnb.Certify(tainted).On(t.Context(), few)).Headlines()[0]; !strings.Contains(strings.Join(c.Caveats, " "), "own rows") {
		t.Error(c)
	}
}

func TestChancesNearZeroAreNamedWhenTheySpoilALimit(t *testing.T) {
	for chance, named := range map[float64]bool{0.998: true, 0.7: false} {
		u := offering.Treatment("offer", "1", "chance").MaxRegret(1.01 / (1 - chance))
		fit := fitTo(t, pbnb.Gibbs(u).Predictors("age"), staffed(chance, 6))
		result := must(pbnb.Certify(fit).On(t.Context(), staffed(chance, 7)))
		for _, warnings := range [][]string{fit.Warnings, result.Warnings} {
			if strings.Contains(strings.Join(warnings, " "), "propensities lie near 0 or 1") != named {
				t.Errorf("with the chance %g the warnings are %q", chance, warnings)
			}
		}
	}
}

// Whole fits of three unequal arms, whose truth is a finite sum.
func TestCoverageOfTrialsWithThreeArms(t *testing.T) {
	const delta, cost = 0.05, 0.05
	grid := []float64{-1, -0.6, -0.2, 0.2, 0.6, 1}
	buys := func(x float64) [3]float64 { return [3]float64{0.5 + 0.4*x, 0.45, 0.5 - 0.3*x} } // By action.
	u := pbnb.Utility().Treatment("arm", "0", 0.4).Treatment("arm", "2", 0.25).Reward("y", 0, 1).Cost(cost)
	rivals := map[string]func(x float64) [3]float64{
		"always 0":                          func(float64) [3]float64 { return [3]float64{1, 0, 0} },
		"always withhold":                   func(float64) [3]float64 { return [3]float64{0, 1, 0} },
		"always 2":                          func(float64) [3]float64 { return [3]float64{0, 0, 1} },
		"0 at random in 40%, else withhold": func(float64) [3]float64 { return [3]float64{0.4, 0.6, 0} },
		"2 at random in 40%, else withhold": func(float64) [3]float64 { return [3]float64{0, 0.6, 0.4} },
		"the incumbent":                     func(x float64) [3]float64 { return [3]float64{float64(oneIf(x > 0)), float64(oneIf(x <= 0)), 0} },
	}
	earns := func(acts func(kind int) [3]float64) (mean float64) {
		for kind, x := range grid {
			for action, chance := range acts(kind) {
				mean += chance * (buys(x)[action] - cost*float64(oneIf(action != 1))) / float64(len(grid))
			}
		}
		return mean
	}
	rival := func(name string) float64 {
		return earns(func(kind int) [3]float64 { return rivals[name](grid[kind]) })
	}
	for name, u := range map[string]pbnb.UtilityBuilder{"plain": u, "budget": u.Budget(0.4), "incumbent": u.Against("x > 0")} {
		t.Run(name, func(t *testing.T) {
			failures, runs, positive := tally{}, coverageRuns(t, 20), 0
			for run := range runs {
				rng, rows := rand.New(rand.NewPCG(uint64(run), 32)), make([][]float64, 1200)
				for i := range rows {
					x, u := grid[rng.IntN(len(grid))], rng.Float64()
					arm := oneIf(u > 0.4) + oneIf(u > 0.75)
					rows[i] = []float64{x, float64(arm), float64(oneIf(rng.Float64() < buys(x)[arm])), rng.Float64()}
				}
				fit := fitTo(t, pbnb.Gibbs(u).Predictors("x").Seed(uint64(run)), independent(numberTable([]string{"x", "arm", "y", "id"}, rows)))
				chances := must(fit.Chances(must(table.New(table.Numbers("x", grid)))))
				own := earns(func(kind int) [3]float64 { return [3]float64{chances[0][kind], chances[1][kind], chances[2][kind]} })
				treated := 1 - stat.Mean(chances[1], nil)
				together := false
				for k, c := range fit.Certificates() {
					var missed bool
					switch {
					case c.Of == bound.ActionRate:
						missed = treated > *c.Upper
					case c.Baseline == "the best constant rule":
						missed = own-max(rival("always 0"), rival("always withhold"), rival("always 2")) < *c.Lower
					default:
						missed = own-rival(c.Baseline) < *c.Lower
					}
					failures.add(c.Of+"/"+c.Baseline, missed && c.Rigorous())
					together = together || missed && c.Rigorous() && k < len(fit.Headlines())
				}
				failures.add("the headlines together", together)
				positive += oneIf(fit.Headlines()[0].Rigorous())
			}
			if failures.report(t, delta); positive < runs*3/4 {
				t.Errorf("only %d of %d fits were rigorous", positive, runs)
			}
		})
	}
}

// With no holdout, the regression's posterior has the PAC-Bayesian certificate.
func TestCoverageOfTheRegressionsPosterior(t *testing.T) {
	trial, failures := linearEffect.of(600), tally{}
	trial.adds = strongArms.adds[:1]
	trial.control = strongArms.control
	cases := trial.of(4000).draw(1 << 40)
	gains := trial.gains(cases)[0]
	for run := range uint64(coverageRuns(t, 12)) {
		fit := fitTo(t, pbnb.Gibbs(trial.utility()).NoHoldout().Seed(run), trial.draw(run))
		gain := -max(stat.Mean(gains, nil), 0)
		for i, d := range must(fit.Decide(cases)) {
			gain += d.VoteShare * gains[i] / float64(cases.Len())
		}
		c := fit.Headlines()[0]
		if c.Of != bound.GibbsGain {
			t.Fatal(c)
		}
		failures.add(c.Of, *c.Lower > gain)
	}
	failures.report(t, 0.05)
}
