package rule

import (
	"github.com/pbnb/pbnb/pbnb/internal/formula"
)

// voterFunc is a function that is a [BatchVoter].
type voterFunc func(dst []float64, rows Batch)

func (f voterFunc) Shares(dst []float64, rows Batch) { f(dst, rows) }

// Forecaster returns a voter whose shares are chances of the first outcome: the
// mean leaf of some trees, or else the logistic of the voters' mean score. Only the
// trainer knows whether they deserve the name. A constraint decides by them, so they have
// the same bits on every processor.
func (f Form) Forecaster() BatchVoter {
	switch {
	case f.TreeVote != nil:
		return voterFunc(f.TreeVote.meanLeaf)
	case f.Gaussian != nil:
		return Single(f.Gaussian.Class, f.Gaussian.Mean).forecaster()
	case f.Cloud != nil:
		return f.Cloud.forecaster()
	}
	return f.Voter()
}

func (v *TreeVote) meanLeaf(dst []float64, rows Batch) {
	clear(dst)
	for t, w := range v.Weights {
		for i := range dst {
			dst[i] = min(dst[i]+float64(w*v.Trees[t].Output(rows.Row(i))), 1)
		}
	}
}

// Means returns each class's part of the voters' mean coefficients.
func (c *Cloud) Means() [][]float64 {
	means := make([][]float64, len(c.Classes))
	for k, class := range c.Classes {
		means[k] = make([]float64, len(class.Basis))
	}
	for _, r := range c.Rungs {
		for _, b := range r.Blocks {
			q := len(means[b.Class])
			for i, w := range b.Weights {
				for j, theta := range b.Theta[i*q : (i+1)*q] {
					means[b.Class][j] += float64(r.Weight * w * theta)
				}
			}
		}
	}
	return means
}

func (c *Cloud) forecaster() BatchVoter {
	means := c.Means()
	return voterFunc(func(dst []float64, rows Batch) {
		clear(dst)
		for k, mean := range means {
			phi := make([]float64, len(mean))
			for i := range dst {
				c.Classes[k].Basis.Expand(phi, rows.Row(i))
				for j, v := range phi {
					dst[i] += float64(v * mean[j])
				}
			}
		}
		for i, score := range dst {
			dst[i] = formula.Logistic(score)
		}
	})
}
