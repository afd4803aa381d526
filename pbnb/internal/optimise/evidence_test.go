package optimise

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// drawRows simulates a logit on independent standard normal columns.
func drawRows(n int, theta []float64, rng *rand.Rand) (x []float64, y []bool) {
	for range n {
		margin := 0.0
		for _, t := range theta {
			v := rng.NormFloat64()
			x, margin = append(x, v), margin+t*v
		}
		y = append(y, rng.Float64() < 1/(1+math.Exp(-margin)))
	}
	return x, y
}

func TestEvidenceMatchesQuadrature(t *testing.T) {
	const sd, step = 0.7, 1e-3
	x, y := drawRows(400, []float64{-0.9}, rand.New(rand.NewPCG(1, 2)))
	var mass, mean float64
	for theta := -3.0; theta < 1; theta += step {
		logDensity := -theta*theta/(2*sd*sd) - math.Log(sd*math.Sqrt(2*math.Pi))
		for i := range y {
			logDensity -= arith.LogLoss(theta*x[i], y[i])
		}
		mass, mean = mass+step*math.Exp(logDensity), mean+step*theta*math.Exp(logDensity)
	}
	b, err := FitBayesLogit(t.Context(), x, 1, y, nil, Ridge{SD: []float64{sd}, Groups: []int{0}})
	if err != nil || !(math.Abs(b.LogEvidence-math.Log(mass)) <= 0.02) || !(math.Abs(b.Mean[0]-mean/mass) <= 0.02) {
		t.Errorf("log evidence %g and mean %v (%v), want %g and %g", b.LogEvidence, b.Mean, err, math.Log(mass), mean/mass)
	}
}

func TestChosenDeviationsBeatEveryPointOfAGrid(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	theta, groups := make([]float64, 16), make([]int, 16)
	ridge := func(strong, weak float64) []float64 {
		sd := make([]float64, 16)
		for j := range 8 {
			sd[j], sd[8+j] = strong, weak
		}
		return sd
	}
	for j := range 8 {
		theta[j], theta[8+j], groups[j], groups[8+j] = 0.6*rng.NormFloat64(), 0.12*rng.NormFloat64(), 1, 2
	}
	x, y := drawRows(800, theta, rng)
	fit := func(r Ridge) BayesLogit {
		b, err := FitBayesLogit(t.Context(), x, 16, y, nil, r)
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
	chosen := fit(Ridge{SD: ridge(0.4, 0.4), Groups: groups})
	for _, strong := range []float64{0.2, 0.4, 0.6, 0.9} {
		for _, weak := range []float64{0.01, 0.05, 0.1, 0.2} {
			if fixed := fit(Ridge{SD: ridge(strong, weak), Groups: make([]int, 16)}); !(fixed.LogEvidence <= chosen.LogEvidence+0.05) {
				t.Errorf("deviations %g and %g have log evidence %g, above the chosen %g", strong, weak, fixed.LogEvidence, chosen.LogEvidence)
			}
		}
	}
}

// A group without signal has its best variance at or near 0. The precision must
// still leave it the room that the rows cannot rule out.
func TestAGroupWithoutSignalKeepsSomeRoom(t *testing.T) {
	const n, q = 100, 20
	for seed := range uint64(30) {
		x, y := drawRows(n, make([]float64, q), rand.New(rand.NewPCG(seed, 5)))
		b, err := FitBayesLogit(t.Context(), x, q, y, nil, Ridge{SD: slices.Repeat([]float64{0.4}, q), Groups: slices.Repeat([]int{1}, q), Margin: 1})
		// A coefficient's estimate has variance 4/n, so that of the group has a
		// standard error of about (4/n)·√(2/q). The data add n/4 to the precision.
		if most := 2 * (n/4 + n/4*math.Sqrt(q/2)); err != nil || !(b.Precision.At(0, 0) <= most) {
			t.Errorf("seed %d: precision %g (%v), want at most %g", seed, b.Precision.At(0, 0), err, most)
		}
	}
}
