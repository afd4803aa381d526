package trainers

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
)

// noisySample has the first q cubic monomials of two uniform covariates.
func noisySample(n, q int) problem.Sample {
	rng := rand.New(rand.NewPCG(1, 2))
	s := problem.Sample{Width: q}
	for range n {
		a, b := 3.4*rng.Float64()-1.7, 3.4*rng.Float64()-1.7
		s.Features = append(s.Features, []float64{1, a, b, a * a, a * b, b * b, a * a * a, a * a * b, a * b * b, b * b * b}[:q]...)
		s.Offsets = append(s.Offsets, 0.6+0.1*a)
		s.Positive = append(s.Positive, rng.Float64() < 1/(1+math.Exp(-1-a-b)))
		s.Stakes = append(s.Stakes, 1+4*rng.Float64())
	}
	return s
}

func exactObjective(p gaussian, s problem.Sample, lambda float64) float64 {
	return lambda*p.regret(s)/floats.Sum(s.Stakes) + p.KL()
}

func TestClosedFormsMatchSimulation(t *testing.T) {
	s := noisySample(30, 3)
	p := gaussian{Mean: []float64{1, 0.5, -2}, Factor: mat.NewTriDense(3, mat.Lower, []float64{0.5, 0, 0, -1, 2, 0, 0.3, 0.7, 0.2})}
	var covariance mat.SymDense
	covariance.SymOuterK(1, p.Factor)
	posterior, _ := distmv.NewNormal(p.Mean, &covariance, rand.NewPCG(3, 4))
	prior, _ := distmv.NewNormal(make([]float64, 3), mat.NewDiagDense(3, []float64{1, 1, 1}), nil)
	if want := (distmv.KullbackLeibler{}).DistNormal(posterior, prior); !(math.Abs(p.KL()-want) < 1e-10) {
		t.Errorf("KL = %g, want %g", p.KL(), want)
	}
	draws := make([]float64, 20000)
	for i := range draws {
		draws[i] = s.Regret(posterior.Rand(nil))
	}
	mean, sd := stat.MeanStdDev(draws, nil)
	if se := stat.StdErr(sd, float64(len(draws))); !(math.Abs(p.regret(s)-mean) < 4*se) {
		t.Errorf("Regret = %g, simulated %g ± %g", p.regret(s), mean, se)
	}
}

func TestTailTableMatchesErfc(t *testing.T) {
	for z := -9.0; z < 9; z += 0.00137 {
		slope := []float64{z}
		value := sharedTail().sum(slope, []float64{1})
		if !(math.Abs(value-upperTail(z)) < 1e-10 && math.Abs(slope[0]+math.Exp(-z*z/2)/math.Sqrt(2*math.Pi)) < 1e-7) {
			t.Fatalf("z = %g: value %g, slope %g", z, value, slope[0])
		}
	}
}

func TestObjectivesMatchTheExactOneAndItsGradient(t *testing.T) {
	const lambda = 50
	s := noisySample(41, 4)
	mu := []float64{0.3, -1, 2, 0.5}
	check := func(name string, evaluate func(gradient, x []float64) float64, x []float64, unpack func([]float64) gaussian) {
		exact := func(x []float64) float64 { return exactObjective(unpack(x), s, lambda) }
		gradient := make([]float64, len(x))
		if got := evaluate(gradient, x); !(math.Abs(got-exact(x)) < 1e-7) {
			t.Errorf("%s: objective %g, want %g", name, got, exact(x))
		}
		if want := fd.Gradient(nil, exact, x, &fd.Settings{Formula: fd.Central}); !floats.EqualApprox(gradient, want, 1e-5) {
			t.Errorf("%s: gradient %g, want %g", name, gradient, want)
		}
	}
	diagonal, full := newJointObjective(s, lambda, false), newJointObjective(s, lambda, true)
	check("identity", newMeanObjective(s, lambda).evaluate, mu, func(x []float64) gaussian {
		return diagonal.unpack(append(x[:4:4], 0, 0, 0, 0))
	})
	check("diagonal", diagonal.evaluate, append(mu[:4:4], -1, 0.2, 0.4, -0.3), diagonal.unpack)
	check("full", full.evaluate, append(mu[:4:4], -1, 0.2, 0.4, -0.3, 0.1, 0.6, -0.7, -0.2, 0.9, 0.3), full.unpack)
}

func TestSearchIsAsGoodAsAGrid(t *testing.T) {
	s := noisySample(60, 2)
	for _, lambda := range []float64{1, 100, 3000} {
		p, err := fitGaussian(t.Context(), s, Identity, lambda, defaultStarts(lambda, s.Len()), rand.New(rand.NewPCG(5, 6)))
		if err != nil {
			t.Fatal(err)
		}
		got := exactObjective(p, s, lambda)
		o, gradient := newMeanObjective(s, lambda), make([]float64, 2)
		for a := -30.0; a < 30; a += 0.25 {
			for b := -30.0; b < 30; b += 0.25 {
				if value := o.evaluate(gradient, []float64{a, b}); !(value >= got-1e-5) {
					t.Fatalf("λ = %g: found %g at %g, but (%g, %g) has %g", lambda, got, p.Mean, a, b, value)
				}
			}
		}
	}
}

func TestRicherShapesDoBetter(t *testing.T) {
	s, last := noisySample(200, 6), math.Inf(1)
	for _, shape := range []Shape{Identity, Diagonal, Full} {
		p, err := fitGaussian(t.Context(), s, shape, 300, 5, rand.New(rand.NewPCG(5, 6)))
		if err != nil {
			t.Fatal(err)
		}
		value := exactObjective(p, s, 300)
		if !(value < last-0.01) {
			t.Errorf("shape %d reached %g, the one before %g", shape, value, last)
		}
		last = value
	}
}

func TestFitStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := fitGaussian(ctx, noisySample(10, 2), Full, 1, 1, rand.New(rand.NewPCG(1, 1))); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}

// BenchmarkGrid is one fold of the paper's cross-validation at n = 1000.
func BenchmarkGrid(b *testing.B) {
	s, rng := noisySample(800, 10), rand.New(rand.NewPCG(1, 1))
	for b.Loop() {
		for lambda := 1.0; lambda <= 1<<18; lambda *= 2 {
			if _, err := fitGaussian(b.Context(), s, Identity, lambda, defaultStarts(lambda, s.Len()), rng); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// regret returns the total stake that a rule drawn from the posterior is
// expected to lose on the rows. It uses the exact Φ.
func (p gaussian) regret(s problem.Sample) float64 {
	var sum float64
	for i, stake := range s.Stakes {
		margin, sd := s.Margin(i, p.Mean), arith.Norm(arith.MulLower(s.Row(i), p.Factor))
		switch {
		case sd == 0: // Every rule decides alike.
			if (margin > 0) != s.Positive[i] {
				sum += stake
			}
		case s.Positive[i]:
			sum += float64(stake * upperTail(margin/sd))
		default:
			sum += float64(stake * upperTail(-margin/sd))
		}
	}
	return sum
}
