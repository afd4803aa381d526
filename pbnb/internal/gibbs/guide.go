package gibbs

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/optimise"
	"github.com/pbnb/pbnb/sampler"
)

// guide is what a guided class adds to its prior π: the sampler starts from
// another distribution, π′, which has seen every fitted row.
//
// The target π′·exp(−λR̄) is π·exp(−A) with A = λR̄ − ln(π′/π), and the
// certificates allow any A. So they hold with the mean of ln(π′/π) over the
// particles added to the divergence, and π still independent of their rows.
type guide struct {
	// With d = θ − centre, ln π′(θ|k) − ln π(θ|k) = constant + slope·d + dᵀ·curve·d/2.
	centre, slope []float64
	curve         *mat.SymDense
	constant      float64

	logEvidence float64 // Of the logit behind π′.
	logShift    float64 // ln π′(k) − ln π(k).
}

func newGuide(prior, start optimise.BayesLogit) *guide {
	q := len(start.Mean)
	gap := floats.SubTo(make([]float64, q), start.Mean, prior.Mean)
	slope := arith.MulVec(prior.Precision, gap)
	curve := mat.NewSymDense(q, nil)
	curve.ScaleSym(-1, start.Precision)
	curve.AddSym(curve, prior.Precision)
	return &guide{
		centre: start.Mean, slope: slope, curve: curve,
		constant:    (arith.Dot(gap, slope) + start.LogDet - prior.LogDet) / 2,
		logEvidence: start.LogEvidence,
	}
}

// shareByEvidence divides the total weight of the guided classes among them
// as their logits' evidence does, for the start of the sampler.
func shareByEvidence(classes []*class) {
	if classes == nil {
		return
	}
	logW := make([]float64, len(classes))
	for i, c := range classes {
		logW[i] = c.logWeight
	}
	total := arith.LogSumExp(logW)
	for i, c := range classes {
		logW[i] += c.guide.logEvidence
	}
	normaliseLogs(logW, total)
	for i, c := range classes {
		c.guide.logShift, c.logWeight = logW[i]-c.logWeight, logW[i]
	}
}

// surcharge returns the mean of ln(π′/π) over a class's weighted particles,
// the class weights included. It is 0 for a class that is not guided.
func (c class) surcharge(cloud *sampler.Cloud) float64 {
	if c.guide == nil {
		return 0
	}
	g := c.guide
	sum, d := g.logShift+g.constant, make([]float64, cloud.Dim)
	upper := g.curve.RawSymmetric().Data
	for i, w := range cloud.Weights {
		floats.SubTo(d, cloud.Theta[i*len(d):(i+1)*len(d)], g.centre)
		for j, v := range d {
			row := upper[j*len(d)+j : (j+1)*len(d)]
			sum += float64(w * v * (g.slope[j] + arith.Dot(row, d[j:]) - float64(row[0]*v/2)))
		}
	}
	return sum
}

// priorWeight returns π(k).
func (c class) priorWeight() float64 {
	if c.guide == nil {
		return arith.Exp(c.logWeight)
	}
	return arith.Exp(c.logWeight - c.guide.logShift)
}
