package recursive

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/kernel"
)

// A GaussianNetwork is a distribution of the [Network] family: dense layers
// with ReLU between them, and an independent Gaussian for every weight and bias.
type GaussianNetwork struct {
	widths []int // From the features to the classes.
	// Layer after layer, input after input, with each layer's biases last. A
	// deterministic network has no logSigma.
	mu, logSigma []float64
}

// checkShape refuses layers that are empty or would not fit in memory.
func checkShape(widths []int) error {
	const most = 1 << 26
	var total float64
	for l, out := range widths[1:] {
		if widths[l] < 1 || out < 1 {
			return fmt.Errorf("recursive: layers of widths %v: want at least 1 in each", widths)
		}
		total += float64((float64(widths[l]) + 1) * float64(out))
	}
	if total > most {
		return fmt.Errorf("recursive: layers of widths %v have %.3g weights: want at most %d", widths, total, most)
	}
	return nil
}

func (g *GaussianNetwork) empty() bool { return g == nil || len(g.mu) == 0 }

// KL returns Σ ln(σ′/σ) + (σ² + (μ−μ′)²)/(2σ′²) − ½, over all weights and biases.
func (g *GaussianNetwork) KL(prior Distribution) (float64, error) {
	p, ok := prior.(*GaussianNetwork)
	if !ok || g.empty() || p.empty() || !slices.Equal(p.widths, g.widths) || g.logSigma == nil || p.logSigma == nil {
		return 0, fmt.Errorf("recursive: KL from %T: want two networks of the same shape", prior)
	}
	var sum float64
	for i, mu := range g.mu {
		shift := (mu - p.mu[i]) * arith.Exp(-p.logSigma[i])
		logRatio := 2 * (g.logSigma[i] - p.logSigma[i])
		sum += float64(shift*shift) + arith.Expm1(logRatio) - logRatio
	}
	return sum / 2, nil
}

// DrawErrors implements [Sampled].
func (g *GaussianNetwork) DrawErrors(ctx context.Context, rows *Sample, rng *rand.Rand) ([]bool, error) {
	classes, err := g.Draw(ctx, rows, rng)
	if err != nil {
		return nil, err
	}
	wrong := make([]bool, len(classes))
	for i, class := range classes {
		wrong[i] = class != rows.labels[i]
	}
	return wrong, rows.checkClasses(g.widths[len(g.widths)-1])
}

// Draw classifies each row of x with a network of its own, drawn afresh. This
// is the classifier that is certified. Every layer is random, the last included.
//
// Given its inputs, a unit's sum is N(Σ μ·a, Σ σ²·a²), independently of the other
// units. Drawing that is the same as drawing all the weights, and far cheaper.
func (g *GaussianNetwork) Draw(ctx context.Context, x mat.Matrix, rng *rand.Rand) ([]int, error) {
	if g.empty() {
		return nil, errNotTrained
	}
	features, err := featuresOf(x, g.widths[0])
	if err != nil {
		return nil, fmt.Errorf("recursive: %w", err)
	}
	rows, _ := features.Dims()
	means, variances := newLayers(g.widths), newLayers(g.widths)
	means.fill(func(i int) float64 { return g.mu[i] })
	var seed uint64
	if g.logSigma != nil {
		if rng == nil {
			return nil, fmt.Errorf("recursive: %T needs an rng: pass rand.New(rand.NewPCG(1, 2)) or the like", g)
		}
		seed = rng.Uint64()
		variances.fill(func(i int) float64 { return arith.Exp(2 * g.logSigma[i]) })
	}

	const batch = 60
	classes := make([]int, rows)
	err = inBlocks(ctx, rows, func(block, from, to int) {
		rng := rand.New(rand.NewPCG(seed, uint64(block)))
		sums, spreads := newUnits(batch, g.widths[1:]), newUnits(batch, g.widths[1:])
		squares := newUnits(batch, g.widths[:len(means)])
		for ; from < to; from += batch {
			size := min(batch, to-from)
			in := features.Slice(from, from+size)
			for l := range means {
				out := means.apply(l, sums[l], in)
				if g.logSigma != nil {
					addNoise(out, variances.apply(l, spreads[l], square(squares[l], in)), rng)
				}
				if l < len(means)-1 {
					rectify(out)
				}
				in = out
			}
			for i := range size {
				classes[from+i] = max(slices.Index(in.Row(i), slices.Max(in.Row(i))), 0)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return classes, nil
}

func square(dst, x kernel.Matrix[float32]) kernel.Matrix[float32] {
	rows, _ := x.Dims()
	for i := range rows {
		row := x.Row(i)
		squares := dst.Row(i)[:len(row)]
		for j, v := range row {
			squares[j] = v * v
		}
	}
	return dst.Slice(0, rows)
}

func addNoise(sums, variances kernel.Matrix[float32], rng *rand.Rand) {
	rows, _ := sums.Dims()
	for i := range rows {
		row := sums.Row(i)
		for j, v := range variances.Row(i) {
			row[j] += float32(math.Sqrt(float64(v)) * arith.Normal(rng))
		}
	}
}

// networkPoint is a network without noise.
type networkPoint struct{ *GaussianNetwork }

func (p networkPoint) ErrorRates(ctx context.Context, rows *Sample) ([]float64, error) {
	wrong, err := p.DrawErrors(ctx, rows, nil)
	rates := make([]float64, len(wrong))
	for i, w := range wrong {
		if w {
			rates[i] = 1
		}
	}
	return rates, err
}
