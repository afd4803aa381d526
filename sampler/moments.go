package sampler

import (
	"math"
	"slices"

	"github.com/pbnb/pbnb/sampler/ieee"
	"github.com/pbnb/pbnb/sampler/internal/vec"
)

// moments computes a cloud's weighted mean and covariance. The islands count
// equally, whatever their Ẑ.
type moments struct {
	mean []float64
	cov  []float64 // Row-major; only the lower triangle is set.

	weights           []vec.Lanes // One for each block.
	centred, weighted Batch
	centre, row, unit []float32
}

func newMoments(theta Batch) *moments {
	q := theta.dim
	return &moments{
		mean: make([]float64, q), cov: make([]float64, q*q), centred: makeBatch(theta.n, q),
		weights: make([]vec.Lanes, theta.blocks()), weighted: makeBatch(theta.n, q),
		centre: make([]float32, q), row: make([]float32, q), unit: slices.Repeat([]float32{1}, q),
	}
}

func (m *moments) findMean(p *population) {
	scale := 1 / ieee.Sum(p.weight)
	for i, w := range p.weight {
		m.weights[uint(i)/BlockSize][uint(i)%BlockSize] = float32(w * scale)
	}
	vec.Dots(m.centre, m.weights, p.theta.lanes, len(m.weights), 1, p.theta.stride())
	for j, c := range m.centre {
		m.mean[j] = float64(c)
	}
}

// findCovariance must follow findMean.
func (m *moments) findCovariance(p *population) {
	q, stride := p.theta.dim, p.theta.stride()
	var zero vec.Lanes
	for b := range m.weights {
		centred := m.centred.block(b)
		vec.Standardise(centred, p.theta.block(b), m.centre, m.unit)
		vec.Mix(m.weighted.block(b), centred, centred, &m.weights[b], &zero)
	}
	for r := range q {
		vec.Dots(m.row[:r+1], m.weighted.lanes[r:], m.centred.lanes, len(m.weights), stride, stride)
		for c, v := range m.row[:r+1] {
			m.cov[r*q+c] = float64(v)
		}
	}
}

// energySpread returns the weighted standard deviation of the energy.
func (p *population) energySpread() float64 {
	lowest := p.lowestEnergy(0, len(p.energy))
	var total, sum, sumSq float64
	for i, w := range p.weight {
		if w > 0 {
			e := p.energy[i] - lowest
			total += w
			sum += float64(w * e)
			sumSq += float64(w * e * e)
		}
	}
	if variance := sumSq/total - sum*sum/(total*total); !math.IsNaN(variance) {
		return math.Sqrt(max(variance, 0))
	}
	return math.Inf(1)
}
