package recursive

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

func normals(rng *rand.Rand, n int, sd float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = sd * rng.NormFloat64()
	}
	return values
}

func TestLossOfRaceMatchesPlainQuadrature(t *testing.T) {
	rng := seeded(1)
	for _, classes := range []int{2, 3, 10, 1000} {
		near(t, "equal means", lossOfRace(make([]float64, classes), 1), 1-1/float64(classes), 1e-11)
		for trial := range 2 + 600/classes {
			means := normals(rng, classes, []float64{0.3, 2, 9}[trial%3])
			means[0] += 3
			want := 1.0
			for u := -10.0; u <= 10; u += 1.0 / 16 {
				term := distuv.UnitNormal.Prob(u) / 16
				for _, rival := range means[1:] {
					term *= distuv.UnitNormal.CDF(u + means[0] - rival)
				}
				want -= term
			}
			near(t, "loss", lossOfRace(means, 0), want, 1e-11)
		}
	}
}

func TestLinearRatesAndVoteMatchDrawnWeights(t *testing.T) {
	const draws, features, classes = 20000, 5, 4
	rng := seeded(2)
	rows := blobs(rng, 8, features, classes, 2)
	clear(rows.x.Row(0)) // Every classifier ties here.
	g := &GaussianLinear{features, classes, normals(rng, features*classes, 2)}
	shares := mat.NewDense(rows.Len(), classes, nil)
	x := mat.DenseCopyOf(rows)
	var scores mat.Dense
	for range draws {
		w := mat.NewDense(features, classes, normals(rng, features*classes, 1))
		w.Add(w, mat.NewDense(features, classes, g.means))
		scores.Mul(x, w)
		for i := range rows.Len() {
			shares.RawRowView(i)[floats.MaxIdx(scores.RawRowView(i))] += 1.0 / draws
		}
	}
	votes := must(g.Vote(t.Context(), x))
	for i, rate := range must(g.ErrorRates(t.Context(), rows)) {
		near(t, "rate", rate, 1-shares.At(i, rows.Label(i)), 4*math.Sqrt(rate*(1-rate)/draws)+1.0/draws)
		near(t, "the vote's share", shares.At(i, votes[i]), slices.Max(shares.RawRowView(i)), 4/math.Sqrt(draws))
	}
}

// excessTask returns a weighted task with a reference, as a later step gets.
func excessTask(rng *rand.Rand, reference Distribution) *Task {
	const n = 30
	weights, old := make([]float64, n), make([]float64, n)
	for i := range n {
		weights[i], old[i] = 5*rng.Float64(), rng.Float64()
	}
	return &Task{
		Rows: must(blobs(rng, n, 4, 3, 2).WithLossWeights(weights, 6)), Reference: reference, Gamma: 0.3, Rand: rng,
		certified: 500, delta: 0.01, klWeight: 0.7, old: old, knots: knots{0, 2, 6},
	}
}

func TestLinearGradientMatchesDifferences(t *testing.T) {
	rng := seeded(3)
	prior := &GaussianLinear{4, 3, normals(rng, 12, 1)}
	task := excessTask(rng, prior)
	problem := newLinearProblem(prior, task.Rows, onTheBound(task))
	at, gradient := normals(rng, 12, 1), make([]float64, 12)
	must(problem.evaluate(t.Context(), at, gradient))
	for j, got := range gradient {
		value := func(step float64) float64 {
			moved := slices.Clone(at)
			moved[j] += step
			return must(problem.evaluate(t.Context(), moved, make([]float64, 12)))
		}
		near(t, "derivative", got, (value(0.01)-value(-0.01))/0.02, 2e-6)
	}
}

// Where a step trains on the rows that it certifies, the objective at the true
// rates is the step's term of the bound.
func TestObjectiveIsTheLastExcessBound(t *testing.T) {
	task := excessTask(seeded(4), nil)
	watched := &spy{Family: Linear()}
	last := must(Learn(watched, task.Rows).Steps(3).Gamma(0.3).Knots(2).Attenuate(0.1).Run(t.Context())).Last()
	task = watched.tasks[2]
	rates := must(watched.trained[2].(Exact).ErrorRates(t.Context(), task.Rows))
	got, _, err := task.Objective(rates, last.KL, make([]float64, len(rates)))
	near(t, "objective", 6*must(got, err), last.Excess, 1e-6)
}
