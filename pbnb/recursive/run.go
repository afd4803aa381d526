package recursive

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/pbnb/pbnb/pbnb/job"
)

var errNoContext = errors.New("the context is nil: pass context.Background()")

// Run trains and certifies every step. The result depends on the seed, and not
// on the number of cores. A family is arbitrary code, so nothing is cached.
func (b LearnBuilder) Run(ctx context.Context, options ...job.Options) (*Result, error) {
	if err := b.Err(); err != nil {
		return nil, fmt.Errorf("recursive: %w", err)
	}
	var baselines []Baseline
	if b.baselines {
		baselines = []Baseline{Uninformed, Informed}
		if _, ok := b.family.(pointTrainer); ok {
			baselines = append(baselines, InformedExcess)
		}
	}
	o := job.Merge(options...)
	share := 1 / float64(1+len(baselines))
	result, err := b.runSteps(ctx, o.Part(0, share))
	if err != nil {
		return nil, fmt.Errorf("recursive: %w", err)
	}
	for i, baseline := range baselines {
		r, err := b.RunBaseline(ctx, baseline, o.Part(float64(i+1)*share, float64(i+2)*share))
		if err != nil {
			return nil, err
		}
		result.Baselines = append(result.Baselines, r)
	}
	o.Report("done", 1)
	return result, nil
}

func (b LearnBuilder) runSteps(ctx context.Context, o job.Options) (*Result, error) {
	r, err := b.start(ctx)
	if err != nil {
		return nil, err
	}
	n := r.rows.Len()
	last := &scored{Distribution: r.prior}
	var single, tandem [][]Statistics
	var kept []scored
	for t := range b.steps {
		from, to := r.cuts[t], r.cuts[t+1]
		first := from
		if b.revisit && to < n {
			first = 0
		}
		task := r.task(t, first, to, n-from, b.steps*eventsOf(t))
		task.Options = stage(o.Part(float64(from)/float64(n), float64(to)/float64(n)),
			fmt.Sprintf("step %d of %d", t+1, b.steps))
		if t > 0 {
			task.Reference = last.Distribution
			task.Gamma = b.gamma
			task.old = last.one.part(first, to)
		}
		next, err := r.train(ctx, t, last.Distribution, task)
		if err != nil {
			return nil, fmt.Errorf("step %d: %w", t+1, err)
		}
		single = append(single, next.one.statistics(r.knots, r.rows, from, last.one, next.kl))
		// Both voters of a pair move, so the pair's divergence is double.
		tandem = append(tandem, next.both.statistics(r.knots, r.rows, from, last.both, 2*next.kl))
		kept = append(kept, scored{Distribution: next.Distribution, test: next.test, tandemTest: next.tandemTest})
		last = next
	}

	result := &Result{
		Train: r.rows.loss(last.one.rates), Outvoted: r.rows.loss(last.one.outvoted()),
		Gamma: b.gamma, Confidence: b.confidence, MaxLoss: r.rows.maxLoss,
		Weighted: r.rows.maxLoss != 1 || slices.Min(r.rows.weights) != 1,
	}
	if result.Steps, err = recurse(single, r.knots, b.gamma, r.risk); err != nil {
		return nil, err
	}
	if result.Tandem, err = recurse(tandem, r.knots, b.gamma, r.risk); err != nil {
		return nil, err
	}
	for t, s := range kept {
		result.Steps[t].Posterior = s.Distribution
		result.Steps[t].Test, result.Tandem[t].Test = s.test, s.tandemTest
	}
	return result, nil
}

// stage returns options that report under the given name.
func stage(o job.Options, name string) job.Options {
	o.Report(name, 0)
	return job.Options{Progress: func(p job.Progress) { o.Report(name, p.Fraction) }}
}

// A run is what the steps and the baselines share.
type run struct {
	LearnBuilder
	rows  *Sample // In the order of the chunks.
	cuts  []int   // Where each chunk starts, and then the number of rows.
	prior Distribution
	exact bool
	knots knots
	risk  budget
}

// Each purpose has its own random stream, so that none disturbs another.
const (
	splitStream = iota
	priorStream
	trainStream
	scoreStream
	testStream
	probeStream
)

func (b LearnBuilder) stream(purpose, step int) *rand.Rand {
	return rand.New(rand.NewPCG(b.seed, uint64(purpose)<<32|uint64(step)))
}

// start shuffles the rows and makes the prior. The settings must have passed Err.
func (b LearnBuilder) start(ctx context.Context) (*run, error) {
	if ctx == nil {
		return nil, errNoContext
	}
	edges, err := b.edges()
	if err != nil {
		return nil, err
	}
	r := &run{LearnBuilder: b, rows: b.sample, cuts: edges, knots: b.allKnots()}
	n, features := b.sample.Dims()
	if !b.inOrder {
		order := b.stream(splitStream, 0).Perm(n)
		for t := range len(edges) - 1 {
			slices.Sort(order[edges[t]:edges[t+1]]) // The same chunks, read from memory in order.
		}
		r.rows = b.sample.pick(order)
	}
	if r.prior, err = b.family.Prior(features, b.sample.classes, b.stream(priorStream, 0)); err != nil {
		return nil, err
	}
	delta := 1 - b.confidence
	r.risk = budget{data: delta}
	_, r.exact = r.prior.(Exact)
	if !r.exact {
		r.risk = budget{delta * 5 / 7, delta * 2 / 7}
	}
	return r, nil
}

// task returns plain training on the rows from ≤ i < to, for a bound that counts
// certified rows and shares δ among that many events for each segment.
func (r *run) task(step, from, to, certified, events int) *Task {
	task := &Task{
		Rows: r.rows.slice(from, to), Rand: r.stream(trainStream, step),
		certified: certified, delta: r.risk.over(events * r.knots.segments()).data, klWeight: 1, knots: r.knots,
	}
	if to < r.rows.Len() {
		task.klWeight = r.klWeight
	}
	return task
}

// scored is a distribution with what has been measured of it.
type scored struct {
	Distribution
	kl               float64
	one, both        rowRates // On every row of the run.
	test, tandemTest *float64
}

// train carries out a task, and scores the outcome.
func (r *run) train(ctx context.Context, step int, prior Distribution, task *Task) (*scored, error) {
	// A family that updates its prior in place would report a divergence of 0,
	// and a bound far too good. Watch the prior on a few rows.
	watched := task.Rows.slice(0, min(task.Rows.Len(), 64))
	before, _, err := errorRates(ctx, prior, watched, 2, r.stream(probeStream, step))
	if err != nil {
		return nil, err
	}
	s := new(scored)
	if s.Distribution, err = r.family.Train(ctx, prior, task); err != nil {
		return nil, err
	}
	after, _, err := errorRates(ctx, prior, watched, 2, r.stream(probeStream, step))
	if err != nil {
		return nil, err
	}
	if !slices.Equal(before.rates, after.rates) {
		return nil, fmt.Errorf("the prior of %T errs differently after training: "+
			"Train must work on a copy, and draws must come from the rng given", r.family)
	}

	if s.one, s.both, err = errorRates(ctx, s.Distribution, r.rows, r.draws, r.stream(scoreStream, step)); err != nil {
		return nil, err
	}
	if r.exact && s.one.draws > 0 {
		return nil, fmt.Errorf("%T has an Exact prior and a Sampled posterior: make both Sampled", r.family)
	}
	if s.kl, err = s.KL(prior); err != nil {
		return nil, err
	}
	if err := checkKL(s.kl); err != nil {
		return nil, fmt.Errorf("%T: %w", s.Distribution, err)
	}
	if r.test != nil {
		one, both, err := errorRates(ctx, s.Distribution, r.test, r.draws, r.stream(testStream, step))
		if err != nil {
			return nil, err
		}
		s.test = new(r.test.loss(one.rates))
		s.tandemTest = new(r.test.loss(both.rates))
	}
	return s, nil
}
