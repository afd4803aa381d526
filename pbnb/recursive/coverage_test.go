package recursive

import (
	"context"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

var coverageRuns = flag.Int("runs", 10, "samples in each cell of the coverage simulation")

// drawn hides the exact rates of the linear family, so that they must be
// sampled. With shared set it commits the fault of one draw for all rows.
type drawn struct {
	Family
	shared bool
}

type drawnLinear struct {
	exact  Exact
	shared bool
}

func (f drawn) Prior(features, classes int, rng *rand.Rand) (Distribution, error) {
	return drawnLinear{must(f.Family.Prior(features, classes, rng)).(Exact), f.shared}, nil
}

func (f drawn) Train(ctx context.Context, prior Distribution, task *Task) (Distribution, error) {
	return drawnLinear{must(f.Family.Train(ctx, prior.(drawnLinear).exact, task)).(Exact), f.shared}, nil
}

func (d drawnLinear) KL(prior Distribution) (float64, error) {
	return d.exact.KL(prior.(drawnLinear).exact)
}

func (d drawnLinear) DrawErrors(ctx context.Context, rows *Sample, rng *rand.Rand) ([]bool, error) {
	wrong := make([]bool, rows.Len())
	u := rng.Float64()
	for i, rate := range must(d.exact.ErrorRates(ctx, rows)) {
		if !d.shared {
			u = rng.Float64()
		}
		wrong[i] = u < rate
	}
	return wrong, nil
}

// A world is a finite population, so every true loss is a finite sum. Samples
// are drawn from it with replacement.
type world struct {
	population *Sample
	rows       int
}

// coinWorld holds each of many Gaussian points with both labels.
func coinWorld() world {
	const points = 1000
	inputs := blobs(seeded(1), points, 200, 2, 0)
	labels := slices.Concat(make([]int, points), slices.Repeat([]int{1}, points))
	return world{must(NewSampleFunc(200, func(i int, dst []float32) error {
		copy(dst, inputs.x.Row(i%points))
		return nil
	}, labels, 2)), 200}
}

// weighted makes most mistakes cheap, and some on the second class dear.
func (w world) weighted() world {
	rng := seeded(2)
	weights := make([]float64, w.population.Len())
	for i := range weights {
		weights[i] = 1 + rng.Float64()
		if w.population.Label(i) == 1 && rng.Float64() < 0.6 {
			weights[i] *= 3
		}
	}
	return world{must(w.population.WithLossWeights(weights, 6)), w.rows}
}

// leakyPrior has the mean 3·Σ y·x/‖x‖ over all the rows, which no prior may see.
func leakyPrior(rows *Sample) *GaussianLinear {
	_, features := rows.Dims()
	g := &GaussianLinear{features, 2, make([]float64, 2*features)}
	x := make([]float64, features)
	for i, label := range rows.labels {
		for j := range x {
			x[j] = rows.At(i, j)
		}
		scale := 3 / math.Sqrt2 / floats.Norm(x, 2)
		for j, v := range x {
			g.means[2*j+label] += scale * v
			g.means[2*j+1-label] -= scale * v
		}
	}
	return g
}

type form struct {
	name              string
	sampled, weighted bool
}

var forms = []form{{"plain", false, false}, {"sampled", true, false}, {"weighted", false, true}, {"weighted and sampled", true, true}}

type fault int

const (
	honest fault = iota
	leak
	sharedDraw
)

// failures counts the runs in which a true loss exceeds the bound at the best γ,
// at any step: first for the loss, then for the tandem loss. The factor 4 would
// hide a fault in the vote's bound, so the tandem loss itself is checked.
func failures(t *testing.T, w world, f form, wrong fault, runs int) (failed [2]int) {
	t.Helper()
	if f.weighted {
		w = w.weighted()
	}
	var closest [2]float64
	for run := range runs {
		rng := seeded(uint64(1000 + run))
		rows := make([]int, w.rows)
		for i := range rows {
			rows[i] = rng.IntN(w.population.Len())
		}
		sample := w.population.pick(rows)
		watched := &spy{Family: LinearBuilder{iterations: 10}}
		if wrong == leak {
			watched.prior = leakyPrior(sample)
		}
		var family Family = watched
		if f.sampled {
			family = drawn{watched, wrong == sharedDraw}
		}
		b := Learn(family, sample).Steps(6).Seed(uint64(run))
		if f.weighted {
			b = b.Knots(2)
		}
		if wrong == sharedDraw {
			b = b.Draws(2)
		}
		result := must(b.Run(t.Context()))

		var worst [2]float64
		for step, d := range watched.trained {
			var loss, tandem float64
			for i, r := range must(d.(Exact).ErrorRates(t.Context(), w.population)) {
				weight := w.population.Weight(i) / float64(w.population.Len())
				loss, tandem = loss+weight*r, tandem+weight*r*r
			}
			worst = [2]float64{max(worst[0], loss/result.Steps[step].Best), max(worst[1], tandem/result.Tandem[step].Best)}
		}
		for i, ratio := range worst {
			closest[i] = max(closest[i], ratio)
			if !(ratio <= 1) {
				failed[i]++
			}
		}
	}
	t.Logf("%-20s of %d runs the loss failed in %d and the tandem loss in %d; largest truth/bound %.3f and %.3f",
		f.name, runs, failed[0], failed[1], closest[0], closest[1])
	return failed
}

// excessive reports whether a bound that fails at most 5% of the time would
// reach this count less than once in a hundred studies.
func excessive(failed, runs int) bool {
	return distuv.Binomial{N: float64(runs), P: 0.05}.Survival(float64(failed-1)) < 0.01
}

func TestCoverage(t *testing.T) {
	for name, w := range map[string]world{
		"noise":  coinWorld(),                             // Invites overfitting.
		"signal": {blobs(seeded(3), 1000, 3, 2, 1), 2000}, // Leaves the least slack.
		"easy":   {blobs(seeded(4), 500, 4, 3, 4), 600},
	} {
		t.Run(name, func(t *testing.T) {
			for _, f := range forms {
				if failed := failures(t, w, f, honest, *coverageRuns); excessive(max(failed[0], failed[1]), *coverageRuns) {
					t.Errorf("%s: too many failures", f.name)
				}
			}
		})
	}
}

// With both weights and sampling, 200 rows leave so much slack that even this
// leak stays within the bound. So that form has no control.
func TestCoverageCatchesALeakyPrior(t *testing.T) {
	for _, f := range forms[:3] {
		if failed := failures(t, coinWorld(), f, leak, *coverageRuns); !excessive(min(failed[0], failed[1]), *coverageRuns) {
			t.Errorf("%s: the leak went unnoticed", f.name)
		}
	}
}

func TestCoverageCatchesASharedDraw(t *testing.T) {
	runs := max(*coverageRuns, 50) // It fails only when the shared draws are lucky.
	if failed := failures(t, world{blobs(seeded(5), 500, 3, 2, 0), 2000}, forms[1], sharedDraw, runs); !excessive(min(failed[0], failed[1]), runs) {
		t.Error("the shared draw went unnoticed")
	}
}
