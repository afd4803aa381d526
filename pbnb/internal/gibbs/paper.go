package gibbs

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/parallel"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/sampler"
)

// Paper states PB-GP, the Gibbs vote as Pellatt and Sun ran it, under several
// choices of class weights that share the sampler's runs.
type Paper struct {
	// Priors lists, for each choice, the priors among which cross-validation picks.
	// They differ only in their class weights.
	Priors [][]Group
	// Diagnose asks for the further run from which convergence is judged.
	Diagnose bool
}

// TrainEach returns a result for each choice.
func (b Paper) TrainEach(ctx context.Context, p learn.Problem, o job.Options) ([]learn.Result, error) {
	encoder, err := problem.Encode(p, sampling.All(p.Len()), encode.Options{})
	if err != nil {
		return nil, err
	}
	c, err := newSetup(ctx, p, encoder, b.Priors[0][:1], job.Options{})
	if err != nil {
		return nil, err
	}
	crowded, err := c.checkSize(PublishedParticles, 1)
	if err != nil {
		return nil, err
	}
	runs, err := b.run(ctx, c, o)
	results := make([]learn.Result, len(runs.choices))
	for i := 0; i < len(results) && err == nil; i++ {
		results[i], err = b.result(ctx, *c, runs, runs.choices[i])
		results[i].Warnings = slices.Concat(crowded, results[i].Warnings)
	}
	return results, err
}

// result lets the rung with the least cross-validated regret vote.
func (b Paper) result(ctx context.Context, c setup, runs paperRuns, choice paperChoice) (learn.Result, error) {
	lambdas, rung := sampler.PaperLadder()[SkippedRungs:], floats.MinIdx(choice.regrets)
	logWeights, kept := choice.prior.logWeights(c.classes), slices.Index(runs.keep, lambdas[rung])
	normaliseLogs(logWeights, 0)
	c.classes = slices.Clone(c.classes)
	upTo := make([]*sampler.Result, len(c.classes))
	for i, whole := range runs.results {
		c.classes[i].logWeight = logWeights[i]
		upTo[i] = &sampler.Result{Rungs: slices.Clone(whole.Rungs[:SkippedRungs+rung+1]), Clouds: whole.Clouds[kept : kept+1]}
	}
	r, _, err := c.result(ctx, upTo, []float64{1}, thinning{})
	r.Note("prior", choice.prior)
	problem.Choose(&r, "λ", "cross-validated regret", lambdas, choice.regrets)
	if err != nil || !b.Diagnose {
		return r, err
	}
	// The published sampler has no islands, so take a run that differs only in them.
	s := sampler.Settings{
		Particles: PublishedParticles, Islands: 4, Effort: sampler.Paper,
		Ladder: sampler.PaperLadder()[:SkippedRungs+rung+1],
	}
	for i, class := range c.classes {
		s.Seed = c.problem.Rand(fmt.Sprint("islands ", i)).Uint64()
		if upTo[i], err = sampler.SelfTuned(ctx, class.prior, c.risk(ctx, class), s); err != nil {
			return r, err
		}
	}
	const advice = "The published sampler makes too few moves for so high a λ. For a steadier rule use Gibbs."
	convergence, warnings, err := c.diagnose(ctx, upTo, []float64{1}, advice)
	r.Sections = append(r.Sections, convergence)
	r.Warnings = warnings
	return r, err
}

// paperRuns holds the sampler's work.
type paperRuns struct {
	choices []paperChoice
	keep    []float64         // The λ that any of them chose, rising.
	results []*sampler.Result // On all the rows, by class.
}

// paperChoice is the best prior, and its cross-validated regret at each rung.
type paperChoice struct {
	prior   Group
	regrets []float64
}

func (b Paper) run(ctx context.Context, c *setup, o job.Options) (r paperRuns, err error) {
	p := c.problem
	samples := make([]problem.Sample, len(c.classes))
	for i, class := range c.classes {
		if samples[i], err = problem.SampleOf(c.view, p, class.Class, sampling.All(p.Len())); err != nil {
			return r, err
		}
	}
	folds, classes := p.Folds(problem.ValidationFolds), len(samples)
	votes := make([]PublishedVotes, len(folds)*classes)
	err = parallel.Reporting(ctx, len(votes), "cross-validating", o.Part(0, 0.85),
		func(ctx context.Context, i int) (err error) {
			votes[i], err = PublishedVote(ctx, samples[i%classes], folds[i/classes], p.Rand(fmt.Sprint("run ", i)).Uint64())
			return err
		})
	if err != nil {
		return r, err
	}

	lambdas := sampler.PaperLadder()[SkippedRungs:]
	for _, priors := range b.Priors {
		var best paperChoice
		for _, prior := range priors {
			regrets := make([]float64, len(lambdas))
			for f, fold := range folds {
				floats.Add(regrets,
					PublishedRegrets(samples[0], fold, votes[f*classes:(f+1)*classes], prior.logWeights(c.classes)))
			}
			floats.Scale(1/problem.Tested(folds), regrets)
			if best.regrets == nil || floats.Min(regrets) < floats.Min(best.regrets) {
				best = paperChoice{prior, regrets}
			}
		}
		r.choices = append(r.choices, best)
		r.keep = append(r.keep, lambdas[floats.MinIdx(best.regrets)])
	}
	slices.Sort(r.keep)
	r.keep = slices.Compact(r.keep)

	r.results = make([]*sampler.Result, classes)
	return r, parallel.Reporting(ctx, classes, "sampling", o.Part(0.85, 1), func(ctx context.Context, i int) (err error) {
		r.results[i], err = PublishedRun(ctx, samples[i], p.Rand(fmt.Sprint("class ", i)).Uint64(), r.keep, nil)
		return err
	})
}
