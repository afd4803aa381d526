package gibbs

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/kernel"
	"github.com/pbnb/pbnb/pbnb/internal/optimise"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/section"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/sampler"
)

// Coverage is blunt, because every bound has slack. The step on which the
// certificates rest has none: for any f with E exp f(θ, rows) = 1 at each θ,
//
//	E[ Ẑ·Σ W_i·exp(A_i + f_i) ] = 1.
//
// These tests estimate that mean over whole fits to a population in which each rule's
// rate of error R is known. Then f = −t·(errors on the certified rows) −
// n·ln(1 − R + R·e^−t) will do.

// population has equally common kinds of case, with the columns x0 and x1.
type population struct {
	rows   int // In a sample.
	kinds  [2][]float64
	chance func(x0, x1 float64) float64
}

func newPopulation(rows, kinds int, chance func(x0, x1 float64) float64) population {
	from, rng := population{rows: rows, chance: chance}, rand.New(rand.NewPCG(1, 41))
	for range kinds {
		from.kinds[0], from.kinds[1] = append(from.kinds[0], rng.NormFloat64()), append(from.kinds[1], rng.NormFloat64())
	}
	return from
}

var (
	coins = newPopulation(14, 100, func(float64, float64) float64 { return 0.5 })
	// Only trees can learn this.
	checkerboard = newPopulation(100, 200, func(x0, x1 float64) float64 { return 0.5 + math.Copysign(0.4, x0*x1) })
)

// moments fits to one sample, and returns the quantity above for each rung and each
// of the values of t. It also checks that the fit's KL is the K̂ that Jensen's
// inequality makes of it.
func (from population) moments(t *testing.T, trainer Trainer, preparation float64, run int, tilts []float64) (*section.Posterior, [][]float64) {
	rng := rand.New(rand.NewPCG(uint64(run), 41))
	drawn, y := make([]int, from.rows), make([]float64, from.rows)
	for i := range y {
		drawn[i] = rng.IntN(len(from.kinds[0]))
		y[i] = arith.Indicator(rng.Float64() < from.chance(from.kinds[0][drawn[i]], from.kinds[1][drawn[i]]))
	}
	if slices.Min(y) == slices.Max(y) {
		return nil, nil
	}
	kinds, _ := table.New(table.Numbers("x0", from.kinds[0]), table.Numbers("x1", from.kinds[1]))
	data, _ := kinds.Rows(drawn)
	data, _ = data.With(table.Numbers("y", y))
	p := problemOf(t, data, payoff.Spec{Column: "y", Outcomes: [2]string{"1", "0"}, Pays: [2][2]string{{"", "-1"}, {"-1", ""}}},
		preparation, problem.Task{Conditions: certify.Conditions{Seed: uint64(run), MaxRegret: 1}})
	fit, err := trainer.Train(t.Context(), p, job.Options{})
	if err != nil {
		t.Fatal(err)
	}
	again := setupOf(t, p, trainer.Groups.Value)
	posterior, path := fit.Sections[0].(*section.Posterior), fit.Sections[1].(*rule.Cloud)
	everyone, _ := rule.NewView(&fit.Voter.(*rule.Model).Encoder, learn.Cases{Predictors: kinds, Cutoffs: slices.Repeat([]float64{0.5}, kinds.Len())})
	learnt, all := again.view.Batch(sampling.All(from.rows)), everyone.Batch(sampling.All(kinds.Len()))
	moments, kl := make([][]float64, len(posterior.Rungs)), 0.0
	for r, rung := range posterior.Rungs {
		moments[r] = make([]float64, len(tilts))
		kl -= rung.Weight * rung.LogZ
		for _, block := range path.Rungs[r].Blocks {
			class := path.Classes[block.Class]
			if trainer.Voters < trainer.Particles && len(block.Weights) > trainer.Voters {
				t.Fatalf("run %d: a class has %d voters at one rung, so it was not thinned", run, len(block.Weights))
			}
			phi, offset := class.Features(learnt)
			kindPhi, _ := class.Features(all)
			q := len(class.Basis)
			for p, w := range block.Weights {
				acts := func(phi []float64, i int) bool {
					return kernel.Acts(phi[i*q:(i+1)*q], block.Theta[p*q:(p+1)*q], offset[0])
				}
				var energy, certifiedErrors, rate float64
				for i, kind := range drawn {
					energy += rung.Lambda * arith.Indicator(acts(phi, i) != (y[i] == 1)) / float64(from.rows)
					certifiedErrors += arith.Indicator(again.certified[i] && acts(kindPhi, kind) != (y[i] == 1))
				}
				for k := range kinds.Len() {
					rate += math.Abs(arith.Indicator(acts(kindPhi, k))-from.chance(from.kinds[0][k], from.kinds[1][k])) / float64(kinds.Len())
				}
				energy -= again.classes[block.Class].surcharge(&sampler.Cloud{Dim: q, Theta: block.Theta[p*q : (p+1)*q], Weights: []float64{1}})
				kl -= rung.Weight * w * energy
				for j, tilt := range tilts {
					f := -tilt*certifiedErrors - float64(posterior.Rows)*math.Log(1-rate+rate*math.Exp(-tilt))
					moments[r][j] += w * math.Exp(rung.LogZ+energy+f)
				}
			}
		}
	}
	// Single precision may put a row that lies on a boundary on its other side.
	if !(math.Abs(max(kl, 0)-posterior.KL) <= 1e-4) && run < 100 {
		t.Errorf("run %d: the fit's KL is %g, and its particles give %g", run, posterior.KL, kl)
	}
	return posterior, moments
}

func TestExpectationBehindTheCertificates(t *testing.T) {
	runs, err := strconv.Atoi(os.Getenv("PBNB_EXPECTATION"))
	if err != nil {
		runs = 1200
		t.Logf("%d runs only: set PBNB_EXPECTATION=10000 for the full study", runs)
	}
	base := Trainer{
		Groups: setting.Some([]Group{{Degrees: setting.Some([]int{1, 2})}, {Spread: setting.Some(2.0), Informed: true}}),
		Ladder: linearLadder(4, 6), Particles: 3, Voters: DefaultVoters,
	}
	tightest, guided, boosted, thinned := base, base, base, base
	tightest.Particles, tightest.Choice = 16, Tightest
	// A narrow ridge thins the tail of π/π′, so that a mean can be estimated.
	guided.Groups.Value = []Group{{Degrees: setting.Some([]int{0, 1}), Spread: setting.Some(0.4), Informed: true, Guided: true}}
	boosted.Groups.Value = []Group{{Degrees: setting.Some([]int{0}), Informed: true, Boosted: true}}
	thinned.Particles, thinned.Voters = 8, 2
	thinnedGuided := thinned
	thinnedGuided.Groups = guided.Groups
	tilts := []float64{0.35, 0.1, 0.6}
	asFitted := func(fit *section.Posterior, moments [][]float64) (sum float64) {
		for r, rung := range fit.Rungs {
			sum += rung.Weight * moments[r][0]
		}
		return sum
	}
	type reading func(*section.Posterior, [][]float64) float64
	for _, c := range []struct {
		from        population
		trainer     Trainer
		preparation float64
		legal, foul map[string]reading
	}{
		{coins, base, 0.3, map[string]reading{"3 particles, averaged over rungs": asFitted}, map[string]reading{
			"the best rung picked afterwards": func(_ *section.Posterior, moments [][]float64) float64 {
				return slices.MaxFunc(moments, slices.Compare)[0]
			},
			"the theorem's λ picked afterwards": func(_ *section.Posterior, moments [][]float64) float64 { return slices.Max(moments[0]) },
		}},
		{coins, tightest, 0.3, map[string]reading{"16 particles, the pilot's tightest λ": asFitted}, nil},
		{coins, guided, 0.3, map[string]reading{"3 particles, guided by all the rows": asFitted}, nil},
		{coins, thinned, 0.3, map[string]reading{"8 particles, thinned to 2 voters a rung": asFitted}, nil},
		{coins, thinnedGuided, 0.3, map[string]reading{"8 particles, guided and thinned": asFitted}, nil},
		{coins, base, 0, nil, map[string]reading{"a prior that saw the certified rows": asFitted}},
		{checkerboard, boosted, 0.8, map[string]reading{"3 particles, boosted trees": asFitted}, nil},
		{checkerboard, boosted, 0, nil, map[string]reading{"trees that saw the certified rows": asFitted}},
	} {
		values, runs := map[string][]float64{}, runs*coins.rows/c.from.rows
		for run := range runs {
			fit, moments := c.from.moments(t, c.trainer, c.preparation, run, tilts)
			for _, readings := range []map[string]reading{c.legal, c.foul} {
				for name, read := range readings {
					if values[name] = append(values[name], 0); fit != nil {
						values[name][run] = read(fit, moments)
					}
				}
			}
		}
		for name, v := range values {
			mean, sd := stat.MeanStdDev(v, nil)
			se := stat.StdErr(sd, float64(runs))
			t.Logf("%s: %.4f ± %.4f", name, mean, se)
			// Only a mean above 1 would break a certificate. A sample misses the far
			// tail of π/π′, so it may fall a little short.
			if _, legal := c.legal[name]; legal != (mean < 1+4*se) || !(mean >= 0.98-4*se) {
				t.Errorf("%s: the mean is %.4f ± %.4f; want 1 if and only if that is legal", name, mean, se)
			}
		}
	}
}

// Over u, every particle's new weight has its old one as its mean, and the particle
// keeps its own energy.
func TestResamplingIsUnbiased(t *testing.T) {
	weights := []float64{0, 0.03, 0.52, 0, 0.2, 0.11, 0.14, 0}
	cloud := &sampler.Cloud{Dim: 2, Weights: weights}
	for i := range weights {
		cloud.Theta, cloud.Energy = append(cloud.Theta, -1, float64(i)), append(cloud.Energy, float64(10*i))
	}
	const draws = 1000 // The weights are hundredths, so this grid integrates exactly.
	for count := 1; count < len(weights); count++ {
		means := make([]float64, len(weights))
		for d := range draws {
			thin := resample(cloud, count, (float64(d)+0.5)/draws)
			for k, w := range thin.Weights {
				i := thin.Theta[2*k+1]
				if means[int(i)] += w / draws; thin.Energy[k] != 10*i || len(thin.Weights) > count {
					t.Fatalf("%d voters: got %+v", count, thin)
				}
			}
		}
		if !floats.EqualApprox(means, weights, 1e-12) {
			t.Errorf("%d voters: the mean weights are %v, want %v", count, means, weights)
		}
	}
}

// The mean above is estimated too roughly to pin ln(π′/π) down, so check that
// against gonum's densities.
func TestSurchargeIsTheLogRatioOfDensities(t *testing.T) {
	normal := func(mean []float64, precision ...float64) (optimise.BayesLogit, *distmv.Normal) {
		p := mat.NewSymDense(2, precision)
		density, _ := distmv.NewNormalPrecision(mean, p, nil)
		return optimise.BayesLogit{Mean: mean, Precision: p, LogDet: math.Log(mat.Det(p))}, density
	}
	prior, priorDensity := normal([]float64{0.3, -1}, 2, 0.5, 0.5, 1)
	start, startDensity := normal([]float64{1.1, 0.4}, 9, -2, -2, 4)
	cloud := &sampler.Cloud{Dim: 2, Theta: []float64{1, 0.7, -0.2, 2}, Weights: []float64{0.8, 0.2}}
	want := 0.0
	for i, w := range cloud.Weights {
		want += w * (startDensity.LogProb(cloud.Theta[2*i:][:2]) - priorDensity.LogProb(cloud.Theta[2*i:][:2]))
	}
	if got := (class{guide: newGuide(prior, start)}).surcharge(cloud); !(math.Abs(got-want) < 1e-12) {
		t.Errorf("the surcharge is %g, want %g", got, want)
	}
}
