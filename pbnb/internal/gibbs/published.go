package gibbs

import (
	"context"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/kernel"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/sampler"
)

// This file runs the Gibbs vote with the sampler and the cross-validation that Pellatt and
// Sun describe in their section 4.2.
//
// Each model class is sampled by itself. Its cloud and its normaliser Z do not
// depend on the class weights π(k), so one run for each fold and class serves
// every λ and every π.

// The paper's settings.
const (
	PublishedParticles = 1000
	PublishedSpread    = 2 // The prior is N(0, 4I).
	// SkippedRungs is the number of first rungs that cannot be chosen.
	SkippedRungs = 25
)

// PublishedRun runs the paper's sampler on one core, up to the last λ in keep, which
// lists rungs of the paper's ladder in rising order. The run is the same up to
// any rung wherever it stops. observe may be nil.
func PublishedRun(
	ctx context.Context, s problem.Sample, seed uint64, keep []float64, observe func(*sampler.Cloud),
) (*sampler.Result, error) {
	prior, err := sampler.Normal(make([]float64, s.Width), slices.Repeat([]float64{PublishedSpread}, s.Width))
	if err != nil {
		return nil, err
	}
	ladder := sampler.PaperLadder()
	if len(keep) > 0 {
		ladder = ladder[:slices.Index(ladder, keep[len(keep)-1])+1]
	}
	return sampler.SelfTuned(ctx, prior, s.Risk(), sampler.Settings{
		Particles: PublishedParticles, Effort: sampler.Paper, Ladder: ladder, Keep: keep, Seed: seed, Workers: 1,
		Observe: observe,
	})
}

// PublishedVotes is how one class, trained without a fold, votes on that fold. Each
// slice has an entry for each rung after the skipped ones.
type PublishedVotes struct {
	logZ   []float64
	shares [][]float64
}

// PublishedVote trains one class on the fold's training rows and lets every rung vote
// on its test rows.
func PublishedVote(ctx context.Context, s problem.Sample, fold learn.Fold, seed uint64) (PublishedVotes, error) {
	test := s.Select(fold.Test)
	var v PublishedVotes
	rung := 0
	_, err := PublishedRun(ctx, s.Select(fold.Train), seed, nil, func(c *sampler.Cloud) {
		rung++
		if rung <= SkippedRungs {
			return
		}
		shares := make([]float64, test.Len())
		kernel.NewVoter(c.Dim, c.Theta, c.Weights).Shares(shares, test.Features, test.Offsets)
		v.logZ = append(v.logZ, c.LogZ)
		v.shares = append(v.shares, shares)
	})
	return v, err
}

// PublishedRegrets returns, for each rung after the skipped ones, the total regret on a
// fold's test rows of the vote (41) over the classes. logPrior is ln π(k), up
// to a constant, and s is the sample of any of the classes.
func PublishedRegrets(s problem.Sample, fold learn.Fold, classes []PublishedVotes, logPrior []float64) []float64 {
	regrets := make([]float64, len(classes[0].logZ))
	logWeights, shares := make([]float64, len(classes)), make([]float64, len(fold.Test))
	for t := range regrets {
		for k, c := range classes {
			logWeights[k] = logPrior[k] + c.logZ[t]
		}
		logTotal := arith.LogSumExp(logWeights)
		clear(shares)
		for k, c := range classes {
			arith.AddScaled(shares, arith.Exp(logWeights[k]-logTotal), c.shares[t])
		}
		for j, i := range fold.Test {
			if (shares[j] > 0.5) != s.Positive[i] {
				regrets[t] += s.Stakes[i]
			}
		}
	}
	return regrets
}
