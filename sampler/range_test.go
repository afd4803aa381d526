package sampler

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBatchAnswersAnIndexOutOfRange(t *testing.T) {
	b, dst := NewBatch(2, []float64{1, 2, 3, 4}), make([]float64, 2)
	b.Particle(dst, 1)
	if !slices.Equal(dst, []float64{3, 4}) || b.Block(0)[1][1] != 4 {
		t.Errorf("particle 1 is %v, in the block %v", dst, b.Block(0))
	}
	for _, c := range []struct{ index, room int }{{-1, 2}, {2, 2}, {BlockSize, 2}, {0, 1}} {
		dst := make([]float64, c.room)
		b.Particle(dst, c.index)
		if !math.IsNaN(dst[0]) {
			t.Errorf("particle %d, with room for %d values, is %v", c.index, c.room, dst)
		}
	}
	if b.Block(-1) != nil || b.Block(1) != nil || (Batch{}).Block(0) != nil {
		t.Error("a block that does not exist is not nil")
	}
	first := EnergyFunc(func(theta []float64) float64 { return theta[0] })
	if first.Energies(t.Context(), dst[:1], b) == nil || EnergyFunc(nil).Energies(t.Context(), dst, b) == nil {
		t.Error("a short dst or a nil function gave no error")
	}
}

func TestPriorsAnswerAShortVector(t *testing.T) {
	for i, build := range []func(a, b []float64) (Prior, error){Normal, Uniform, Laplace} {
		prior, err := build([]float64{0, 0}, []float64{1, 2})
		if err != nil {
			t.Fatal(err)
		}
		short, unseeded := make([]float64, 1), make([]float64, 2)
		prior.Draw(short, rand.New(rand.NewPCG(1, 2)))
		prior.Draw(unseeded, nil)
		if density := prior.LogDensity([]float64{0.5}); !math.IsNaN(short[0]) || !math.IsNaN(unseeded[1]) || !math.IsNaN(density) {
			t.Errorf("prior %d drew %v and %v, and gave the density %g: want NaN", i, short, unseeded, density)
		}
	}
}
