package gibbs

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/section"
	"github.com/pbnb/pbnb/sampler"
)

// negligible is the posterior weight below which a class is left out of a rung.
const negligible = 1e-4

// pool joins the classes' runs into one posterior, in which the kept rungs have
// the given weights. Its regrets are left for measure.
func (c *setup) pool(results []*sampler.Result, weights []float64, thin thinning) (*section.Posterior, *rule.Cloud) {
	posterior := &section.Posterior{Rows: c.rows, MeanStake: c.meanStake}
	path := &rule.Cloud{}
	for i, class := range c.classes {
		path.Classes = append(path.Classes, class.Class.Class)
		posterior.Classes = append(posterior.Classes, section.Class{
			Name: class.Name, Coefficients: len(class.Basis), Prior: class.priorWeight(),
			Start: arith.Exp(class.logWeight), Steps: results[i].Rungs,
		})
	}
	for t, weight := range weights {
		clouds := make([]*sampler.Cloud, len(results))
		for i, result := range results {
			clouds[i] = result.Clouds[t]
		}
		rung, blocks := poolClasses(c.classes, clouds, weight, thin)
		posterior.Rungs = append(posterior.Rungs, rung)
		path.Rungs = append(path.Rungs, rule.Rung{Weight: weight, Blocks: blocks})
		posterior.KL += float64(weight * rung.KL)
		for i, w := range rung.ClassWeights {
			posterior.Classes[i].Weight += float64(weight * w)
		}
	}
	// An estimated divergence can be negative. Raising it only loosens a bound.
	posterior.KL = max(posterior.KL, 0)
	for t := range posterior.Rungs {
		posterior.Rungs[t].KL = max(posterior.Rungs[t].KL, 0)
	}
	return posterior, path
}

// poolClasses weighs each class's cloud by π(k)·Ẑ_k, as in (39) to (41), for a rung with
// some weight in the vote. The divergence is that of the thinned clouds.
//
// A class of negligible weight is left out, and so is its part of Ẑ. That keeps
// the certificate: its argument bounds a sum of positive terms over all the
// particles, and the sum over some of them is smaller still.
func poolClasses(classes []class, clouds []*sampler.Cloud, weight float64, thin thinning) (section.Rung, []rule.Block) {
	logW := make([]float64, len(clouds))
	for i, cloud := range clouds {
		logW[i] = classes[i].logWeight + cloud.LogZ
	}
	heaviest := floats.Max(logW)
	weights := make([]float64, len(logW))
	for i, lw := range logW {
		if w := arith.Exp(lw - heaviest); w >= negligible {
			weights[i] = w
		}
	}
	total := arith.Sum(weights)
	floats.Scale(1/total, weights)
	rung := section.Rung{Lambda: clouds[0].Lambda, Weight: weight, LogZ: heaviest + arith.Log(total), ClassWeights: weights}
	rung.KL = -rung.LogZ
	var blocks []rule.Block
	for i, cloud := range clouds {
		if weights[i] > 0 {
			cloud = thin.apply(cloud, weight, weights[i])
			rung.KL += float64(weights[i] * (classes[i].surcharge(cloud) - float64(cloud.Lambda*cloud.MeanEnergy())))
			scaled := floats.ScaleTo(make([]float64, len(cloud.Weights)), weights[i], cloud.Weights)
			blocks = append(blocks, rule.Block{Class: i, Theta: rules(cloud.Theta, classes[i].termSigns()), Weights: scaled})
		}
	}
	return rung, blocks
}

// measure fills in the posterior's regrets on the certified rows, with the
// arithmetic of Decide and not that of the sampler, and returns the vote shares
// of the fitted rows.
func (c *setup) measure(ctx context.Context, posterior *section.Posterior, path *rule.Cloud) ([]float64, error) {
	all, voter := sampling.All(c.problem.Len()), rule.NewCloudVoter(path)
	shares := make([]float64, c.problem.Len())
	// Summing batch by batch gives the same bits on any number of cores.
	sums := make([][]float64, rule.BatchCount(c.problem.Len()))
	err := rule.InBatches(ctx, c.problem.Len(), func(batch, from, to int) {
		rows := all[from:to]
		sums[batch] = make([]float64, len(path.Rungs))
		voter.ByRung(shares[from:to], c.voting.Batch(rows), func(t int, rungShares []float64) {
			for j, i := range rows {
				if c.certified[i] {
					sums[batch][t] += c.problem.Row(i).Regret(rungShares[j])
				}
			}
		})
	})
	if err != nil {
		return nil, err
	}
	for t := range posterior.Rungs {
		rung := &posterior.Rungs[t]
		for _, sum := range sums {
			rung.Regret += sum[t] / float64(posterior.Rows)
		}
		posterior.Regret += float64(rung.Weight * rung.Regret)
	}
	return shares, nil
}
