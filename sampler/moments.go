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

	weights, weighted []vec.Lanes // One for each block.
	centred           Batch
	centre, row, unit []float32
}

func newMoments(theta Batch) *moments {
	q := theta.dim
	return &moments{
		mean: make([]float64, q), cov: make([]float64, q*q), centred: makeBatch(theta.n, q),
		weights: make([]vec.Lanes, theta.blocks()), weighted: make([]vec.Lanes, theta.blocks()),
		centre: make([]float32, q), row: make([]float32, q), unit: slices.Repeat([]float32{1}, q),
	}
}

func (m *moments) findMean(p *population) {
	scale := 1 / ieee.Sum(p.weight)
	for i, w := range p.weight {
		m.weights[uint(i)/BlockSize][uint(i)%BlockSize] = float32(w * scale)
	}
	vec.Dots(m.centre, m.weights, p.theta.lanes, p.theta.stride())
	for j, c := range m.centre {
		m.mean[j] = float64(c)
	}
}

// findCovariance must follow findMean.
func (m *moments) findCovariance(p *population) {
	q, stride := p.theta.dim, p.theta.stride()
	for b := range m.weights {
		vec.Standardise(m.centred.padded(b), p.theta.padded(b), m.centre, m.unit)
	}
	var zero vec.Lanes
	for r := range q {
		for b := range m.weights {
			x := m.centred.lanes[b*stride+r:]
			vec.Mix(m.weighted[b:b+1], x, x, &m.weights[b], &zero)
		}
		vec.Dots(m.row[:r+1], m.weighted, m.centred.lanes, stride)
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
		if e := p.energy[i] - lowest; w > 0 {
			total, sum, sumSq = total+w, sum+float64(w*e), sumSq+float64(w*e*e)
		}
	}
	if variance := sumSq/total - sum*sum/(total*total); !math.IsNaN(variance) {
		return math.Sqrt(max(variance, 0))
	}
	return math.Inf(1)
}
