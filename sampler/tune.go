package sampler

import (
	"math"
	"slices"

	"github.com/pbnb/pbnb/sampler/ieee"
	"github.com/pbnb/pbnb/sampler/internal/vec"
)

// A tuner chooses each rung's kernel from the cloud as it stands.
type tuner struct {
	settings Settings
	moments  *moments
	floor    []float64 // The least variance of each coordinate.
	rungs    int

	// The rest is for the efforts other than Paper.
	lambda          float64
	spareMoves      int
	mean, cov       []float64 // Running averages over the rungs.
	owed            float64   // The weight that the next update of cov will take.
	factor, inverse vec.Triangle
	step            float64 // The middle one of the proposals' sizes.
}

// These were set on credit data with 10 to 50 coefficients.
const (
	// stepRange is the ratio of the largest proposals to the smallest. One size
	// cannot serve a cloud that is partly in a wide mode and partly in a narrow one.
	stepRange = 8
	// largestStep stops short of independent proposals. Those keep the cloud
	// where the approximation is, and the approximation follows the cloud, so
	// the two fall behind the target together.
	largestStep = 0.45
)

func newTuner(p *population, s Settings) *tuner {
	t := &tuner{settings: s, moments: newMoments(p.theta), step: largestStep, spareMoves: len(s.Ladder) / 4}
	t.mean, t.cov = priorMoments(p, t.moments)
	for j, q := 0, p.theta.dim; j < q; j++ {
		t.floor = append(t.floor, float64(1e-14*(t.cov[j*q+j]+float64(t.mean[j]*t.mean[j])))+1e-36)
	}
	return t
}

// priorMoments returns the prior's mean and covariance, given draws from it.
func priorMoments(p *population, m *moments) (mean, cov []float64) {
	q := p.theta.dim
	if gaussian, ok := p.prior.(*normal); ok {
		return slices.Clone(gaussian.mean), gaussian.covariance()
	}
	m.findMean(p)
	m.findCovariance(p)
	mean, cov = slices.Clone(m.mean), slices.Clone(m.cov)
	// With few draws for each coordinate the correlations are mostly noise.
	trust := 1 / (1 + float64(q*q)/float64(p.theta.n))
	for r := range q {
		for c := range r {
			cov[r*q+c] *= trust
		}
		if cov[r*q+r] == 0 { // A single draw.
			cov[r*q+r] = mean[r] * mean[r]
		}
	}
	return mean, cov
}

func (t *tuner) next(p *population) *kernel {
	k := &kernel{moves: 1}
	q := p.theta.dim
	t.rungs++
	t.moments.findMean(p)
	if t.settings.Effort == Paper {
		t.moments.findCovariance(p)
		k.factor = vec.NewTriangle(t.factorise(t.moments.cov, t.moments.mean), q)
		for i := range k.spread {
			k.spread[i] = float32(1 / math.Sqrt(float64(t.rungs)))
		}
		return k
	}
	length := (p.lambda - t.lambda) * p.energySpread() // The spread of the step's log weights.
	k.moves = t.countMoves(p.lambda, length)
	t.follow(p, length)
	t.lambda = p.lambda
	k.factor = t.factor
	k.whitener = newWhitener(t.mean, nil, t.inverse)
	for i := range k.spread {
		s := min(t.step*ieee.Exp(ieee.Log(stepRange)*(float64(i)/(stepSizes-1)-0.5)), 1)
		k.spread[i] = float32(s)
		k.pull[i] = float32(math.Sqrt(1-float64(s*s)) - 1)
	}
	return k
}

// follow moves the normal approximation towards the cloud, after a step of the
// given length.
//
// A small cloud's covariance is too narrow in some directions, so proposals
// made from it explore them less, and it narrows further. Hence the covariance
// starts as the prior's and is updated only as fast as the target can have
// changed, unless there are particles enough to estimate it afresh. A variance
// shrinks about as 1/λ at the fastest, and by no more than the length allows.
func (t *tuner) follow(p *population, length float64) {
	q := p.theta.dim
	m := t.moments
	plenty := float64(p.theta.n) / float64(q*q)
	t.owed += float64(2*min(length, 1-t.lambda/p.lambda)) + float64(0.06*plenty)
	if t.owed >= 0.03 || t.factor == nil { // A smaller update is not worth a factorisation.
		m.findCovariance(p)
		rate := min(t.owed, 0.75)
		t.blend(rate, rate*plenty/(plenty+0.2))
		factor := t.factorise(t.cov, t.mean)
		t.factor = vec.NewTriangle(factor, q)
		t.inverse = vec.NewTriangle(invertLower(factor, q), q)
		t.owed = 0
	}
	for j := range t.mean {
		t.mean[j] += float64(0.6 * (m.mean[j] - t.mean[j]))
	}
}

// blend moves the variances towards the cloud's at the fast rate, and the
// correlations, which are many and noisy, at the slow one.
func (t *tuner) blend(fast, slow float64) {
	q := len(t.mean)
	m := t.moments
	scale := make([]float64, q)
	for r := range q {
		ratio := (m.cov[r*q+r] + t.floor[r]) / (t.cov[r*q+r] + t.floor[r])
		scale[r] = math.Sqrt(1 + float64((fast-slow)/(1-slow)*(ratio-1)))
		for c := range r + 1 {
			drift := (m.mean[r] - t.mean[r]) * (m.mean[c] - t.mean[c])
			t.cov[r*q+c] = float64((1-slow)*(float64(scale[r]*scale[c]*t.cov[r*q+c])+float64(slow*drift))) +
				float64(slow*m.cov[r*q+c])
		}
	}
}

// learn adjusts the size of the proposals to the share that was accepted.
func (t *tuner) learn(acceptance float64) {
	t.step = min(max(t.step*ieee.Exp(2*(acceptance-t.settings.Effort.targetAcceptance())), 1e-4), largestStep)
}

// factorise returns a Cholesky factor of cov. The cloud may have collapsed, or
// have fewer particles than coordinates, so the diagonal is raised until there
// is one.
func (t *tuner) factorise(cov, mean []float64) []float64 {
	q := len(mean)
	for ridge := 1e-6; ridge < 1; ridge *= 30 {
		factor := slices.Clone(cov)
		for j := range q {
			factor[j*q+j] += float64(ridge*cov[j*q+j]) + float64(1e-12*mean[j]*mean[j]) + t.floor[j]
		}
		if cholesky(factor, q) {
			return factor
		}
	}
	factor := make([]float64, q*q) // The covariance overflowed.
	for j := range q {
		factor[j*q+j] = math.Sqrt(t.floor[j])
	}
	return factor
}
