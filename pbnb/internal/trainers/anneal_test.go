package trainers

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/problem"
)

func thresholdSample(n int, seed uint64) problem.Sample {
	rng := rand.New(rand.NewPCG(seed, 1))
	s := problem.Sample{Width: 2}
	for range n {
		x := rng.NormFloat64()
		s.Features = append(s.Features, 1, x)
		s.Offsets = append(s.Offsets, 0.7)
		s.Positive = append(s.Positive, rng.Float64() < 1/(1+math.Exp(0.5+x)))
		s.Stakes = append(s.Stakes, 1+3*rng.Float64())
	}
	return s
}

// With one covariate and a constant offset the rules are thresholds, which can
// be listed.
func TestMinimiseFindsTheBestThreshold(t *testing.T) {
	for seed := range uint64(5) {
		s := thresholdSample(60, seed)
		want := math.Inf(1)
		for i := range s.Len() {
			for _, cut := range []float64{s.Row(i)[1] - 1e-9, s.Row(i)[1] + 1e-9} {
				want = min(want, s.Regret([]float64{0.7 - cut, 1}), s.Regret([]float64{0.7 + cut, -1}))
			}
		}
		theta, err := anneal(t.Context(), s, seed)
		if err != nil {
			t.Fatal(err)
		}
		if got := s.Regret(theta); !(math.Abs(got-want) < 1e-9) {
			t.Errorf("seed %d: regret %g, want %g", seed, got, want)
		}
	}
}

// Only the first pair differs, so the sum is ±(s₁ − s₂) whatever the signs.
// A constant rule makes it 2·3 + 2·1, and a quarter of (2/n)·8 is 0.8.
func TestDiscrepancyOfConstantRules(t *testing.T) {
	s := problem.Sample{
		Width:    1,
		Features: []float64{1, 1, 1, 1, 1},
		Offsets:  []float64{0.5, 0.5, 0.5, 0.5, 0.5},
		Positive: []bool{true, false, true, true, false},
		Stakes:   []float64{3, 1, 2, 2, 7},
	}
	for seed := range uint64(6) {
		got, err := discrepancy(t.Context(), s, seed)
		if err != nil || !(math.Abs(got-0.8) < 1e-12) {
			t.Errorf("seed %d: discrepancy %g, %v; want 0.8", seed, got, err)
		}
	}
	if !s.Positive[0] || s.Positive[1] {
		t.Error("the caller's outcomes were changed")
	}
}
