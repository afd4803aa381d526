package trainers

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/pbnb/pbnb/pbnb/recursive"
)

// watched keeps what each step was given and what it made.
type watched struct {
	*probitFamily
	tasks   []*recursive.Task
	trained []probitNormal
}

func (w *watched) Train(ctx context.Context, prior recursive.Distribution, task *recursive.Task) (recursive.Distribution, error) {
	d, err := w.probitFamily.Train(ctx, prior, task)
	w.tasks, w.trained = append(w.tasks, task), append(w.trained, d.(probitNormal))
	return d, err
}

// run trains three steps of 100 rows. Rows from altered on are drawn differently.
func run(t *testing.T, altered int) *watched {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	var phi, offsets []float64
	var act []bool
	for i := range 300 {
		if i == altered {
			rng = rand.New(rand.NewPCG(3, 4))
		}
		x, offset := rng.NormFloat64(), rng.Float64()
		phi, offsets, act = append(phi, 1, x), append(offsets, offset), append(act, 2*x+rng.NormFloat64() > offset)
	}
	w := &watched{probitFamily: newProbitFamily([]float64{0.2, 0.1}, mat.NewTriDense(2, mat.Lower, []float64{0.5, 0, -0.3, 0.8}), phi, offsets)}
	sample, err := w.Sample(act)
	if err == nil {
		_, err = recursive.Learn(w, sample).Chunks(100, 100, 100).InOrder().Run(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// The family holds every row, so it must show that it reads only its task's.
func TestStepsReadOnlyTheirOwnRows(t *testing.T) {
	plain, altered := run(t, -1), run(t, 200)
	for step, want := range []bool{true, true, false} {
		if same := plain.trained[step].kl(altered.trained[step]) == 0; same != want {
			t.Errorf("step %d is unchanged: %t, want %t", step+1, same, want)
		}
	}
}

func TestKLMatchesGonum(t *testing.T) {
	w := run(t, -1)
	normal := func(d probitNormal) *distmv.Normal {
		mean, factor := d.Coefficients()
		var covariance mat.SymDense
		covariance.SymOuterK(1, factor)
		n, _ := distmv.NewNormal(mean, &covariance, nil)
		return n
	}
	got, want := w.trained[1].kl(w.trained[0]), distmv.KullbackLeibler{}.DistNormal(normal(w.trained[1]), normal(w.trained[0]))
	if !(math.Abs(got-want) < 1e-9) || got == 0 {
		t.Errorf("KL = %g, want %g", got, want)
	}
}

func TestGradientMatchesDifferences(t *testing.T) {
	w := run(t, -1)
	objective := w.trained[0].objective(w.tasks[1])
	at, gradient := []float64{0.3, -0.7, 0.4}, make([]float64, 3)
	value := func(j int, step float64, gradient []float64) float64 {
		moved := slices.Clone(at)
		moved[j] += step
		v, err := objective(moved, gradient)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	value(0, 0, gradient)
	for j, got := range gradient {
		if want := (value(j, 1e-5, make([]float64, 3)) - value(j, -1e-5, make([]float64, 3))) / 2e-5; !(math.Abs(got-want) < 1e-7) {
			t.Errorf("derivative %d = %g, want %g", j, got, want)
		}
	}
}
