package gibbs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/section"
	"github.com/pbnb/pbnb/sampler"
)

// A fit warns beyond any of these.
const (
	poorLogZError    = 1
	poorWeightError  = 0.15
	poorDisagreement = 0.05
)

const (
	disagreementRows = 1024
	errorDraws       = 256
)

// diagnose reports the convergence of the classes' runs, whose kept rungs vote
// with the given weights, and a warning with the advice if it is poor.
func (c *setup) diagnose(
	ctx context.Context, results []*sampler.Result, weights []float64, advice string,
) (*section.Convergence, []string, error) {
	v := &section.Convergence{Islands: len(results[0].Clouds[0].IslandLogZ)}
	if v.Islands < 2 {
		return nil, []string{fmt.Sprintf("With %d particles there are too few to judge whether the sampler converged. "+
			"The certificates still hold. Raise Particles.", len(results[0].Clouds[0].Weights))}, nil
	}
	v.LogZErrors, v.WeightErrors = c.spreadErrors(results, weights)
	worst := slices.IndexFunc(weights, func(w float64) bool { return w > 0 })
	for t, e := range v.LogZErrors {
		if weights[t] > 0 && e >= v.LogZError {
			worst, v.LogZError = t, e
		}
	}
	var err error
	if v.Disagreement, err = c.disagreement(ctx, results, weights, v.Islands); err != nil {
		return nil, nil, err
	}

	var faults []string
	if v.LogZError > poorLogZError {
		faults = append(faults, fmt.Sprintf("log Z at λ = %.4g is uncertain by %.1f",
			results[0].Clouds[worst].Lambda, v.LogZError))
	}
	if i := floats.MaxIdx(v.WeightErrors); v.WeightErrors[i] > poorWeightError {
		faults = append(faults, fmt.Sprintf("the weight of the class %q is uncertain by %.2f",
			c.classes[i].Name, v.WeightErrors[i]))
	}
	if faults != nil || v.Disagreement > poorDisagreement {
		faults = append(faults, fmt.Sprintf("two independent halves of the particles decide %.1f%% of the "+
			"rows differently", 100*v.Disagreement))
		return v, []string{fmt.Sprintf("The sampler has not converged: %s. %s", strings.Join(faults, "; "), advice)}, nil
	}
	return v, nil, nil
}

// convergenceAdvice names the settings that are left to raise.
func (b Trainer) convergenceAdvice() string {
	remedy := "Effort(sampler.Careful), more Particles"
	if b.Effort == sampler.Careful {
		remedy = "more Particles, more rungs"
	}
	return "The certificates still hold, each for its own fit and not for the best of several. " +
		"For a steadier rule use " + remedy + " or a lower λ."
}

// spreadErrors carries each class's error of ln Z over to the pooled ln Z of each
// rung and to the class weights. A weight is far from linear in an error of
// several nats, so this is done by simulation. A run that is low at one rung
// stays low, so a class's draw is the same at every rung.
func (c *setup) spreadErrors(results []*sampler.Result, weights []float64) (logZErrors, weightErrors []float64) {
	normal := make([]float64, errorDraws)
	for d := range normal {
		normal[d] = arith.NormalQuantile((float64(d) + 0.5) / errorDraws)
	}
	floats.Scale(1/arith.StdDev(normal), normal)
	rng := c.problem.Rand("convergence")
	orders, classWeights := make([][]int, len(results)), make([][]float64, len(results))
	for i := range results {
		orders[i], classWeights[i] = rng.Perm(errorDraws), make([]float64, errorDraws)
	}
	logW, logZ := make([]float64, len(results)), make([]float64, errorDraws)
	for t, weight := range weights {
		for d := range logZ {
			for i, result := range results {
				cloud := result.Clouds[t]
				logW[i] = c.classes[i].logWeight + cloud.LogZ + float64(cloud.LogZError*normal[orders[i][d]])
			}
			logZ[d] = arith.LogSumExp(logW)
			for i, lw := range logW {
				classWeights[i][d] += float64(weight * arith.Exp(lw-logZ[d]))
			}
		}
		logZErrors = append(logZErrors, arith.StdDev(logZ))
	}
	for _, draws := range classWeights {
		weightErrors = append(weightErrors, arith.StdDev(draws))
	}
	return logZErrors, weightErrors
}

// disagreement makes a rule of each half of the islands, with its own class
// weights, and returns the share of rows on which the two decide differently.
func (c *setup) disagreement(ctx context.Context, results []*sampler.Result, weights []float64, islands int) (float64, error) {
	rows := make([]int, min(c.problem.Len(), disagreementRows))
	for j := range rows {
		rows[j] = int(int64(j) * int64(c.problem.Len()) / int64(len(rows)))
	}
	var shares [2][]float64
	for h, span := range [2][2]int{{0, islands / 2}, {islands / 2, islands}} {
		runs := make([]*sampler.Result, len(results))
		for i, result := range results {
			runs[i] = new(sampler.Result)
			for _, cloud := range result.Clouds {
				runs[i].Clouds = append(runs[i].Clouds, someIslands(cloud, span[0], span[1]))
			}
		}
		_, half := c.pool(runs, weights, thinning{})
		var err error
		if shares[h], err = c.view.Vote(ctx, rows, rule.NewCloudVoter(half.Voting())); err != nil {
			return 0, err
		}
	}
	var differing float64
	for j, i := range rows {
		if c.problem.Row(i).Asked && (shares[0][j] > 0.5) != (shares[1][j] > 0.5) {
			differing++
		}
	}
	return differing / float64(len(rows)), nil
}

// someIslands returns the cloud that the islands in [from, to) would have made
// by themselves.
func someIslands(c *sampler.Cloud, from, to int) *sampler.Cloud {
	first, _ := slices.BinarySearch(c.Island, from)
	end, _ := slices.BinarySearch(c.Island, to)
	logTotal := arith.LogSumExp(c.IslandLogZ[from:to])
	part := &sampler.Cloud{
		Lambda: c.Lambda, Dim: c.Dim, LogZ: logTotal - arith.Log(float64(to-from)),
		Theta: c.Theta[first*c.Dim : end*c.Dim], Energy: c.Energy[first:end], Weights: make([]float64, end-first),
	}
	total := arith.Sum(c.Weights[first:end])
	for i, w := range c.Weights[first:end] {
		part.Weights[i] = w / total
		if total == 0 { // These islands are so far behind that their weights underflowed.
			part.Weights[i] = 1 / float64(end-first)
		}
	}
	return part
}
