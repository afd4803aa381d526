package bound

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/stakes"

	"gonum.org/v1/gonum/stat/distuv"
)

// slowBettingLower is the definition, for values in [0, 1], solved by bisection.
func slowBettingLower(z []float64, delta float64) float64 {
	low, high := 0.0, 1.0
	for range 70 {
		m, wealth := (low+high)/2, 0.0
		for _, f := range stakes.For(len(z)) {
			var logProduct float64
			for _, v := range z {
				logProduct += math.Log(1 + f*(v/m-1))
			}
			wealth += math.Exp(logProduct) / stakes.Count
		}
		if wealth >= 1/delta {
			low = m
		} else {
			high = m
		}
	}
	return low
}

func TestBettingMatchesItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for _, n := range []int{1, 2, 7, 129, 400} {
		for _, power := range []float64{0, 0.01, 1, 30, math.Inf(1)} {
			z, flipped, values := make([]float64, n), make([]float64, n), make([]float64, n)
			for i := range z {
				values[i] = -3 + 8*math.Pow(rng.Float64(), power)
				z[i], flipped[i] = (values[i]+3)/8, (5-values[i])/8
			}
			want := Interval{-3 + 8*slowBettingLower(z, 0.05), 5 - 8*slowBettingLower(flipped, 0.05)}
			got, err := BettingInterval(values, -3, 5, 0.1)
			if inward := []float64{want.Lower - got.Lower, got.Upper - want.Upper}; err != nil || !(slices.Min(inward) > -1e-15 && slices.Max(inward) < 1e-6) {
				t.Errorf("n = %d, power %g: %v, error %v: want just outside %v", n, power, got, err, want)
			}
			lower, _ := BettingLower(values, -3, 5, 0.05)
			upper, _ := Betting(values, -3, 5, 0.05)
			if !(math.Abs(lower-got.Lower)+math.Abs(upper-got.Upper) < 1e-6) {
				t.Errorf("n = %d, power %g: the sides at δ/2 are %g and %g, the interval %v", n, power, lower, upper, got)
			}
		}
	}
}

// For a coin the limit depends only on the count, so the chance that it fails
// can be summed exactly, for every true mean at once.
func TestBettingCoversEveryCoinExactly(t *testing.T) {
	for _, n := range []int{1, 30, 200} {
		for _, delta := range []float64{0.05, 0.5} {
			values, worst := make([]float64, n), 0.0
			for k := range n {
				values[k] = 1
				lower, err := BettingLower(values, 0, 1, delta)
				if err != nil {
					t.Fatal(err)
				}
				// A mean just below this limit is missed by every count above k.
				worst = max(worst, distuv.Binomial{N: float64(n), P: lower}.Survival(float64(k)))
			}
			if !(worst <= delta && worst > delta/10) {
				t.Errorf("n = %d, δ = %g: the worst chance of failure is %g", n, delta, worst)
			}
		}
	}
}

func TestBettingRowsNeededAgreesWithRepeatingTheSample(t *testing.T) {
	values := []float64{3, -2, 0, 0, 0, 1, -1, 0, 0, 0}
	n, err := BettingRowsNeeded(values, -5, 5, 0, 0.05)
	if err != nil {
		t.Fatal(err)
	}
	few, _ := BettingLower(slices.Repeat(values, (n-1)/10), -5, 5, 0.05)
	enough, _ := BettingLower(slices.Repeat(values, n/10+1), -5, 5, 0.05)
	if !(few < 0 && enough > 0) {
		t.Errorf("around %d rows the limit goes from %g to %g: want it to cross 0", n, few, enough)
	}
	if _, err := BettingRowsNeeded(values, -5, 5, 0.11, 0.05); !errors.Is(err, ErrOutOfReach) {
		t.Errorf("a target above the mean gave error %v", err)
	}
}

func BenchmarkBettingMillion(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	values := make([]float64, 1e6)
	for i := range values {
		values[i] = rng.Float64()
	}
	for b.Loop() {
		if _, err := BettingLower(values, 0, 1, 0.05); err != nil {
			b.Fatal(err)
		}
	}
}
