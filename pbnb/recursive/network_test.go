package recursive

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/bound"
)

// outputsOf is the plain forward pass of one network, on row i.
func outputsOf(widths []int, weights []float64, rows *Sample, i int) []float64 {
	in := mat.Row(nil, i, rows)
	for l, width := range widths[1:] {
		out := make([]float64, width)
		for _, v := range append(in, 1) {
			floats.AddScaled(out, v, weights[:width])
			weights = weights[width:]
		}
		if l < len(widths)-2 {
			for j := range out {
				out[j] = max(out[j], 0)
			}
		}
		in = out
	}
	return in
}

func randomNetwork(seed uint64, meanSD, sigma float64) *GaussianNetwork {
	rng := seeded(seed)
	family := Network(5, 4)
	family.spread = sigma
	g := must(family.Prior(4, 3, rng)).(*GaussianNetwork)
	g.mu = normals(rng, len(g.mu), meanSD)
	floats.Add(g.logSigma, normals(rng, len(g.mu), 0.5))
	return g
}

func sigmasOf(g *GaussianNetwork) []float64 {
	sigmas := make([]float64, len(g.mu))
	for i, s := range g.logSigma {
		sigmas[i] = math.Exp(s)
	}
	return sigmas
}

func TestNetworkKL(t *testing.T) {
	g, prior := randomNetwork(1, 1, 0.2), randomNetwork(2, 1, 0.5)
	near(t, "KL", must(g.KL(prior)), must(bound.KLNormal(g.mu, sigmasOf(g), prior.mu, sigmasOf(prior))), 1e-8)
}

// Copies of one row must be classified independently, and as often in each way
// as by networks whose every weight is drawn.
func TestDrawingSumsIsDrawingWeights(t *testing.T) {
	const draws = 20000
	rng := seeded(3)
	g, rows := randomNetwork(4, 0.7, 0.3), blobs(rng, 3, 4, 3, 1)
	sigmas := sigmasOf(g)
	for i := range rows.Len() {
		var got, want [3]float64
		for _, class := range must(g.Draw(t.Context(), rows.pick(slices.Repeat([]int{i}, draws)), rng)) {
			weights := normals(rng, len(sigmas), 1)
			floats.Mul(weights, sigmas)
			floats.Add(weights, g.mu)
			want[floats.MaxIdx(outputsOf(g.widths, weights, rows, i))] += 1.0 / draws
			got[class] += 1.0 / draws
		}
		for c, p := range want {
			near(t, "share", got[c], p, 4*math.Sqrt(2*p*(1-p)/draws))
		}
	}
}

// One step from rest must move each parameter by minus the derivative of the
// paper's objective, which is written out here, at the noise that the step drew.
func TestNetworkDescendsThePapersObjective(t *testing.T) {
	prior, reference := randomNetwork(5, 0.4, 0.1), randomNetwork(6, 0.4, 0.1)
	reference.logSigma = nil
	for _, excess := range []bool{false, true} {
		task := excessTask(seeded(7), networkPoint{reference})
		if !excess {
			task.Reference, task.Gamma = nil, 0
		}
		rows, gamma := task.Rows, task.Gamma
		entropy := func(weights []float64, i int) float64 {
			outputs := outputsOf(prior.widths, weights, rows, i)
			floats.Scale(5, outputs)
			return -math.Log((1-1e-5)*math.Exp(outputs[rows.Label(i)]-floats.LogSumExp(outputs)) + 1e-5/3)
		}
		g := randomNetwork(8, 0.4, 0.1)
		tr := must(newTrainer(prior, task, rows.Len(), true))
		copy(tr.net.mu, g.mu)
		copy(tr.net.logSigma, g.logSigma)
		if err := tr.descend(rows, 1); err != nil {
			t.Fatal(err)
		}
		objective := func() float64 {
			weights := sigmasOf(g)
			for j, sigma := range weights {
				weights[j] = g.mu[j] + sigma*tr.noise[j]/tr.sigma[j]
			}
			sum := (1 + gamma) * math.Sqrt(must(bound.Radius(0.7*must(g.KL(prior)), 500, 0.01))/2)
			for i := range rows.Len() {
				loss := entropy(weights, i) / math.Log(3/1e-5)
				if excess {
					f := entropy(weights, i) - gamma*entropy(reference.mu, i)
					loss = gamma/(1+math.Exp(-5*f)) + (1-gamma)/(1+math.Exp(-5*(f-1+gamma))) + gamma/(1+math.Exp(-5*(f-1)))
				}
				sum += rows.Weight(i) / 6 * loss / float64(rows.Len())
			}
			return sum
		}
		for _, pair := range [][2][]float64{{g.mu, tr.net.mu}, {g.logSigma, tr.net.logSigma}} {
			for j, start := range pair[0] {
				pair[0][j] = start + 1e-6
				high := objective()
				pair[0][j] = start - 1e-6
				low := objective()
				pair[0][j] = start
				near(t, "move", start-pair[1][j], (high-low)/2e-6, 1e-5)
			}
		}
	}
}
