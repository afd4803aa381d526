package recursive

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// A LearnBuilder describes a run. It is an immutable value that does no work
// until [LearnBuilder.Run]. Every setting is part of the prior: to try G of them
// on the same rows and quote the best, divide 1−confidence by G.
type LearnBuilder struct {
	family       Family
	sample, test *Sample
	steps        int
	chunks       []int
	knots        []float64
	gamma        float64
	confidence   float64
	klWeight     float64
	draws        int
	seed         uint64
	inOrder      bool
	revisit      bool
	baselines    bool
}

// Learn describes a run of Recursive PAC-Bayes with the given family.
func Learn(family Family, sample *Sample) LearnBuilder {
	// The first chunk gets at least 400 rows, unless that would leave one step.
	n := uint(sample.Len())
	steps := min(max(bits.Len(n/400), 2), 8, bits.Len(n))
	return LearnBuilder{
		family:     family,
		sample:     sample,
		steps:      steps,
		gamma:      0.5,
		confidence: 0.95,
		klWeight:   1,
		draws:      4,
	}
}

// Steps splits the n rows geometrically into T chunks: the first t together hold
// ⌊n/2^(T−t)⌋. Early steps find a good region cheaply, and the last keeps half
// the rows. The default depends on n alone: 2 steps below 1600 rows, and one
// more for each doubling, up to 8.
func (b LearnBuilder) Steps(t int) LearnBuilder {
	b.steps, b.chunks = t, nil
	return b
}

// Chunks gives the size of each chunk, in place of [LearnBuilder.Steps]. They
// must add up to the number of rows.
func (b LearnBuilder) Chunks(sizes ...int) LearnBuilder {
	b.steps, b.chunks = len(sizes), slices.Clone(sizes)
	return b
}

// InOrder cuts the chunks from the rows as they stand, as when they arrived in
// batches. The default is to shuffle first. Either way the rows must be i.i.d.,
// so a sample that was sorted must be shuffled.
func (b LearnBuilder) InOrder() LearnBuilder {
	b.inOrder = true
	return b
}

// Gamma sets the γ of training and of [Step].Bound. The default is 0.5, as in
// the paper. The bound at the best γ is always reported too.
func (b LearnBuilder) Gamma(gamma float64) LearnBuilder {
	b.gamma = gamma
	return b
}

// Confidence sets the probability with which the bounds hold. The default is
// 0.95. With sampled rates, 2/7 of the rest pays for the sampling, so that 0.965
// gives the paper's δ = 0.025 and δ′ = 0.01.
func (b LearnBuilder) Confidence(level float64) LearnBuilder {
	b.confidence = level
	return b
}

// Attenuate multiplies the divergence by a factor of at most 1 while training
// every step but the last. The bounds still charge it in full. Bolder early
// steps have worse bounds of their own, but leave a better prior for the last,
// which is all that the best γ usually needs. The default is 1.
func (b LearnBuilder) Attenuate(factor float64) LearnBuilder {
	b.klWeight = factor
	return b
}

// Revisit trains each step but the last on all the chunks so far. The default,
// as in the paper, is the newest chunk alone.
func (b LearnBuilder) Revisit() LearnBuilder {
	b.revisit = true
	return b
}

// Knots cuts the range of a weighted loss at the given costs, and bounds each
// part by itself. That helps when most mistakes cost far less than the largest.
// If the weights take a few values, make those the knots. They must not be
// chosen from the sample. The default is none.
func (b LearnBuilder) Knots(costs ...float64) LearnBuilder {
	b.knots = slices.Clone(costs)
	return b
}

// Draws sets how many classifiers a [Sampled] distribution draws for each row.
// The tandem loss needs at least 2. The default is 4.
func (b LearnBuilder) Draws(n int) LearnBuilder {
	b.draws = n
	return b
}

// Seed fixes the split and every other random choice. The default is 0.
func (b LearnBuilder) Seed(seed uint64) LearnBuilder {
	b.seed = seed
	return b
}

// Test reports each distribution's loss on further rows, which affect nothing else.
func (b LearnBuilder) Test(rows *Sample) LearnBuilder {
	b.test = rows
	return b
}

// Baselines also runs every [Baseline] that the family supports, for comparison.
func (b LearnBuilder) Baselines() LearnBuilder {
	b.baselines = true
	return b
}

// Err returns every problem with the settings.
func (b LearnBuilder) Err() error {
	var m setting.Mistakes
	m.Check(b.family != nil, "Learn: the family is nil: use Linear(), Network(100) or one of your own")
	if family, ok := b.family.(interface{ Err() error }); ok {
		m.Add(family.Err())
	}
	m.Check(isRate(b.gamma), "Gamma: "+badGamma, b.gamma)
	m.Add(setting.Confidence(b.confidence))
	m.Check(b.klWeight > 0 && b.klWeight <= 1,
		"Attenuate(%g): want a factor above 0 and at most 1, such as 0.05", b.klWeight)
	m.Check(b.draws >= 2, "Draws(%d): want at least 2", b.draws)
	if b.sample.Len() == 0 {
		m.Add(errors.New("Learn: the sample is empty: make one with NewSample"))
		return m.Err()
	}
	k := b.allKnots()
	rising := true
	for j := range k.segments() {
		rising = rising && k.width(j) > 0
	}
	m.Check(rising, "Knots(%v): want rising costs between 0 and the largest loss, %g", b.knots, b.sample.maxLoss)
	if b.test != nil {
		_, want := b.sample.Dims()
		_, got := b.test.Dims()
		m.Check(got == want && b.test.classes == b.sample.classes && b.test.maxLoss == b.sample.maxLoss,
			"Test: %d features, %d classes and losses up to %g: want %d, %d and %g, as in the sample",
			got, b.test.classes, b.test.maxLoss, want, b.sample.classes, b.sample.maxLoss)
	}
	_, err := b.edges()
	m.Add(err)
	return m.Err()
}

func (b LearnBuilder) allKnots() knots {
	return slices.Concat([]float64{0}, b.knots, []float64{b.sample.maxLoss})
}

// edges returns where each chunk starts, and then the number of rows.
func (b LearnBuilder) edges() ([]int, error) {
	n := b.sample.Len()
	edges := []int{0}
	if len(b.chunks) == 0 {
		if most := bits.Len(uint(n)); b.steps < 1 || b.steps > most {
			return nil, fmt.Errorf("Steps(%d): want 1 to %d for %d rows, so that no chunk is empty", b.steps, most, n)
		}
		for t := 1; t <= b.steps; t++ {
			edges = append(edges, n>>(b.steps-t))
		}
		return edges, nil
	}
	for t, size := range b.chunks {
		if size < 1 || size > n {
			break
		}
		edges = append(edges, edges[t]+size)
	}
	if len(edges) != b.steps+1 || edges[b.steps] != n {
		return nil, fmt.Errorf("Chunks(%v): want positive sizes that add up to the %d rows", b.chunks, n)
	}
	return edges, nil
}
