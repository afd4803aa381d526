package kernel

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pbnb/pbnb/sampler"
	"github.com/pbnb/pbnb/sampler/ieee"
)

func fill(n int, draw func() float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = draw()
	}
	return values
}

// whole draws small whole numbers, whose margins are exact and often tie.
func whole(rng *rand.Rand) func() float64 {
	return func() float64 { return math.Copysign(float64(rng.IntN(3)), rng.NormFloat64()) }
}

func energies(tb testing.TB, r *Risk, theta []float64) []float64 {
	tb.Helper()
	const sentinel = 12345
	n := len(theta) / r.q
	dst := slices.Repeat([]float64{sentinel}, n+2)
	if err := r.Energies(tb.Context(), dst[1:], sampler.NewBatch(r.q, theta)); err != nil {
		tb.Fatal(err)
	}
	if dst[0] != sentinel || dst[n+1] != sentinel {
		tb.Fatal("a sentinel was overwritten")
	}
	return dst[1 : n+1]
}

func TestRiskMatchesDefinitionAtEverySize(t *testing.T) {
	eachInstructionSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		sizes := []int{chunkRows - 1, chunkRows, chunkRows + 1, 2*chunkRows + 7}
		for n := range 70 {
			sizes = append(sizes, n)
		}
		for k, n := range sizes {
			q, particles := 1+k*5%67, (k*11+33)%71
			r, theta, want := NewRisk(q), fill(particles*q, whole(rng)), make([]float64, particles)
			for i := range n {
				phi, offset, costs := fill(q, whole(rng)), whole(rng)(), fill(2, rng.ExpFloat64)
				if k%2 == 0 && i < chunkRows+3 {
					phi[0] = 1 // An intercept, which the last chunk may lose.
				}
				r.Add(phi, offset, costs[0], costs[1])
				if i == n/2 {
					energies(t, r, theta) // Rows may still be added after a use.
				}
				for p := range want {
					if Acts(phi, theta[p*q:(p+1)*q], offset) {
						want[p] += costs[0]
					} else {
						want[p] += costs[1]
					}
				}
			}
			for p, got := range energies(t, r, theta) {
				if !(math.Abs(got-want[p]) <= 5e-7*float64(n)) {
					t.Fatalf("%d rows, %d coefficients, particle %d of %d: risk %g, want %g", n, q, p, particles, got, want[p])
				}
			}
		}
	})
}

// Every row lies within rounding error of every particle's boundary, where a
// change in the order or the fusing of the operations would show.
func TestRiskHasTheBitsOfFusedSumsAtEverySize(t *testing.T) {
	eachInstructionSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(7, 8))
		var cases, telling int
		for q := 1; q <= 67; q++ {
			n, particles, scale := 1+q*13%71, 1+q*29%73, []float64{1, 1e-21, 1e18}[q%3]
			draw := func() float64 { return scale * rng.NormFloat64() }
			r, centre := NewRisk(q), fill(q, draw)
			theta, want := slices.Repeat(centre, particles), make([]float64, particles)
			for k := range theta {
				theta[k] *= 1 + 1e-7*rng.NormFloat64()
			}
			for range n {
				phi, cost := fill(q, draw), 1+rng.Float64()
				if q%4 < 2 {
					phi[0] = 1
				}
				offset := ieee.Dot(phi, centre)
				r.Add(phi, offset, cost, 0)
				for p := range want {
					var fused, unfused float32
					for j, x := range phi {
						fused = ieee.FMA32(float32(x), float32(theta[p*q+j]), fused)
						unfused += float32(float32(x) * float32(theta[p*q+j]))
					}
					if cases++; fused > float32(offset) {
						want[p] += cost
					}
					if (fused > float32(offset)) != (unfused > float32(offset)) {
						telling++
					}
				}
			}
			for p, got := range energies(t, r, theta) {
				if !(math.Abs(got-want[p]) < 1e-3) { // One row's cost is at least 1.
					t.Fatalf("%d rows, %d coefficients, particle %d of %d: risk %g, want %g", n, q, p, particles, got, want[p])
				}
			}
		}
		if telling < cases/20 {
			t.Errorf("only %d of %d cases tell fused sums from unfused ones", telling, cases)
		}
	})
}

func TestRiskStaysAccurateOnAMillionRows(t *testing.T) {
	const n = 1_000_000
	for _, scale := range []float64{1e-12, 1e12} {
		rng, r := rand.New(rand.NewPCG(3, 4)), NewRisk(1)
		var want, total float64
		for range n {
			phi, cost := [1]float64{rng.Float64() - 0.2}, scale*(0.1+1e3*max(rng.Float64()-0.999, 0))
			r.Add(phi[:], 0, cost, 0)
			if total += cost; phi[0] > 0 {
				want += cost
			}
		}
		if got := energies(t, r, []float64{1})[0]; !(math.Abs(got-want) < 5e-7*total) {
			t.Errorf("costs of about %g: risk %g, want %g", scale, got, want)
		}
	}
}

func TestRiskRefusesWrongSizeAndHeedsCancellation(t *testing.T) {
	r, dst := NewRisk(2), make([]float64, 1)
	r.Add([]float64{1, 2}, 0, 1, 0)
	if err := r.Energies(t.Context(), dst, sampler.NewBatch(3, []float64{1, 2, 3})); err == nil {
		t.Error("three coefficients were accepted for two features")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := r.Energies(ctx, dst, sampler.NewBatch(2, []float64{1, 2})); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v, want context.Canceled", err)
	}
}
