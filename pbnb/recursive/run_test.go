package recursive

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/job"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 77)) }

// blobs draws unit Gaussian clouds. Class c is shifted along feature c, and the
// first class is twice as common as the others.
func blobs(rng *rand.Rand, rows, features, classes int, shift float64) *Sample {
	labels := make([]int, rows)
	for i := range labels {
		labels[i] = rng.IntN(classes+1) % classes
	}
	return must(NewSampleFunc(features, func(i int, dst []float32) error {
		for j := range dst {
			dst[j] = float32(rng.NormFloat64())
		}
		dst[labels[i]] += float32(shift)
		return nil
	}, labels, classes))
}

// spy watches a family. A hook that is set replaces its method.
type spy struct {
	Family
	tasks   []*Task
	trained []Distribution
	prior   Distribution
	train   func(prior Distribution) Distribution
}

func (s *spy) Prior(features, classes int, rng *rand.Rand) (Distribution, error) {
	if s.prior != nil {
		return s.prior, nil
	}
	return s.Family.Prior(features, classes, rng)
}

func (s *spy) Train(ctx context.Context, prior Distribution, task *Task) (d Distribution, err error) {
	if s.train != nil {
		return s.train(prior), nil
	}
	d, err = s.Family.Train(ctx, prior, task)
	s.tasks, s.trained = append(s.tasks, task), append(s.trained, d)
	return d, err
}

func TestGeometricSplit(t *testing.T) {
	edges := must(Learn(Linear(), blobs(seeded(1), 60000, 2, 2, 0)).edges())
	if want := []int{0, 468, 937, 1875, 3750, 7500, 15000, 30000, 60000}; !slices.Equal(edges, want) {
		t.Errorf("the chunks start at %v, want %v", edges, want)
	}
}

// Altering the rows of a later chunk must leave the earlier distributions as
// they were, to the bit.
func TestStepsCannotSeeLaterChunks(t *testing.T) {
	sample := blobs(seeded(1), 240, 4, 3, 2)
	for _, family := range []Family{LinearBuilder{iterations: 5}, smallNetwork(2)} {
		for _, revisit := range []bool{false, true} {
			train := func(s *Sample) *spy {
				watched := &spy{Family: family}
				b := Learn(watched, s).Chunks(40, 70, 130).Seed(3)
				if revisit {
					b = b.Revisit()
				}
				must(b.Run(t.Context()))
				return watched
			}
			first := train(sample)
			x, labels := mat.DenseCopyOf(sample), slices.Clone(sample.labels)
			for _, row := range first.tasks[2].Rows.origin {
				x.Set(row, 0, 9)
				labels[row] = 1
			}
			altered := train(must(NewSample(x, labels, 3)))
			for step, want := range []bool{true, true, false} {
				if same := must(first.trained[step].KL(altered.trained[step])) == 0; same != want {
					t.Errorf("%T, revisit %t: step %d is unchanged: %t, want %t", family, revisit, step+1, same, want)
				}
			}
			if got, want := first.tasks[1].Rows.Len(), map[bool]int{false: 70, true: 110}[revisit]; got != want {
				t.Errorf("revisit %t: step 2 was given %d rows, want %d", revisit, got, want)
			}
		}
	}
}

func TestStatisticsComeFromTheRightRows(t *testing.T) {
	const n = 90
	rng := seeded(2)
	weights := make([]float64, n)
	for i := range weights {
		weights[i] = 7 * rng.Float64()
	}
	sample := must(blobs(rng, n, 4, 3, 2).WithLossWeights(weights, 8))
	watched := &spy{Family: Linear()}
	result := must(Learn(watched, sample).Chunks(10, 30, 50).InOrder().Knots(1, 5).Run(t.Context()))

	old, now := must(watched.trained[0].(Exact).ErrorRates(t.Context(), sample)), must(watched.trained[1].(Exact).ErrorRates(t.Context(), sample))
	kl := must(watched.trained[1].KL(watched.trained[0]))
	for i, got := range []Step{result.Steps[1], result.Tandem[1]} {
		voters := float64(i + 1)
		var loss, worse, better float64
		for row := 10; row < n; row++ {
			r, before := math.Pow(now[row], voters), math.Pow(old[row], voters)
			loss += weights[row] * r / 80
			worse += weights[row] * r * (1 - before) / 80
			better += weights[row] * (1 - r) * before / 80
		}
		near(t, "Rows", float64(got.Rows), 80, 0)
		near(t, "KL", got.KL, voters*kl, 0)
		near(t, "Loss", got.Loss, loss, 1e-7)
		near(t, "Worse", got.Worse, worse, 1e-7)
		near(t, "Better", got.Better, better, 1e-7)
	}
}

func TestRunSpendsTheConfidenceAsThePaperDoes(t *testing.T) {
	sample := blobs(seeded(3), 400, 4, 2, 2)
	for family, risk := range map[Family]budget{Linear(): {0.035, 0}, drawn{Linear(), false}: {0.025, 0.01}} {
		result := must(Learn(family, sample).Steps(3).Gamma(0.3).Confidence(0.965).Draws(5).Run(t.Context()))
		for draws, steps := range map[int][]Step{5: result.Steps, 2: result.Tandem} {
			var statistics []Statistics
			for _, s := range steps {
				statistics = append(statistics, s.Statistics)
			}
			near(t, "bound", steps[2].Bound, must(Bound(statistics, 0.3, risk.data, risk.sampling))[2].Bound, 1e-12)
			if risk.sampling > 0 && steps[2].Draws != draws {
				t.Errorf("%d draws, want %d", steps[2].Draws, draws)
			}
		}
	}
}

func TestBaselinesMatchTheirFormulas(t *testing.T) {
	sample := blobs(seeded(4), 601, 4, 3, 3)
	network := Network(8)
	network.spread, network.epochs, network.batch = 0.1, 20, 25
	for _, family := range []Family{Linear(), network} {
		result := must(Learn(family, sample).Confidence(0.965).Test(sample).Baselines().Run(t.Context()))
		risk := budget{0.035, 0}
		if result.Last().Draws > 0 {
			risk = budget{0.025, 0.01}
		}
		for i, rows := range []int{601, 301, 301} {
			b := result.Baselines[i]
			want := must(Bound([]Statistics{b.Statistics}, 0, risk.data, risk.sampling))[0].Bound
			if b.Baseline == InformedExcess {
				want = must(ExcessBound(b.Statistics, b.Loss-b.Worse+b.Better, risk.data, risk.sampling))
			}
			near(t, string(b.Baseline), b.Bound, want, 1e-7)
			if b.Rows != rows || !(b.Train <= 0.25) || !(*b.Test <= b.Bound) {
				t.Errorf("%T, %s: %d rows, loss %g, bound %g", family, b.Baseline, b.Rows, b.Train, b.Bound)
			}
		}
	}
}

func TestResultIgnoresTheNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	sample := blobs(seeded(5), 3*blockRows, 3, 3, 2)
	for _, family := range []Family{LinearBuilder{iterations: 3}, smallNetwork(1)} {
		var results []string
		for _, cores := range []int{1, 3} {
			runtime.GOMAXPROCS(cores)
			results = append(results, string(must(json.Marshal(must(Learn(family, sample).Steps(2).Run(t.Context()))))))
		}
		if results[0] != results[1] {
			t.Errorf("%T:\n%s\n%s", family, results[0], results[1])
		}
	}
}

func TestProgressAndCancellation(t *testing.T) {
	sample := blobs(seeded(6), 300, 3, 2, 2)
	for _, family := range []Family{Linear(), smallNetwork(4)} {
		b := Learn(family, sample).Baselines()
		var seen []float64
		must(b.Run(t.Context(), job.Options{Progress: func(p job.Progress) { seen = append(seen, math.Round(p.Fraction*1e9)) }}))
		if len(seen) < 20 || !slices.IsSorted(seen) || seen[len(seen)-1] != 1e9 {
			t.Errorf("%T: progress was %v", family, seen)
		}

		ctx, cancel := context.WithCancel(t.Context())
		reports := 0
		_, err := b.Run(ctx, job.Options{Progress: func(job.Progress) {
			reports++
			if reports == 3 {
				cancel()
			}
		}})
		cancel()
		if !errors.Is(err, context.Canceled) || reports > 4 {
			t.Errorf("%T: %d reports and the error %v after cancelling at the third", family, reports, err)
		}
	}
}

// fixed is a distribution that says what it is told to.
type fixed struct {
	kl    float64
	rates func(n int) []float64
}

func (f fixed) KL(Distribution) (float64, error) { return f.kl, nil }

func (f fixed) ErrorRates(_ context.Context, rows *Sample) ([]float64, error) {
	return f.rates(rows.Len()), nil
}

func TestFaultyFamiliesAreCaught(t *testing.T) {
	sample := blobs(seeded(7), 50, 3, 2, 2)
	all := func(rate float64) func(int) []float64 {
		return func(n int) []float64 { return slices.Repeat([]float64{rate}, n) }
	}
	for want, train := range map[string]func(Distribution) Distribution{
		"work on a copy":  func(p Distribution) Distribution { p.(*GaussianLinear).means[0]++; return p },
		"neither Exact":   func(Distribution) Distribution { return nil },
		"error rate NaN":  func(Distribution) Distribution { return fixed{0, all(math.NaN())} },
		"KL is -1":        func(Distribution) Distribution { return fixed{-1, all(0)} },
		"gave 0 results":  func(Distribution) Distribution { return fixed{0, func(int) []float64 { return nil }} },
		"make both Sampl": func(p Distribution) Distribution { return drawnLinear{p.(Exact), false} },
	} {
		wantError(t, second(Learn(&spy{Family: Linear(), train: train}, sample).Run(t.Context())), want)
	}
}

func TestBadInputGetsAClearError(t *testing.T) {
	ctx, sample := t.Context(), blobs(seeded(8), 50, 3, 2, 2)
	b := Learn(Linear(), sample)
	run := func(b LearnBuilder) error { return second(b.Run(ctx)) }
	x := mat.NewDense(2, 2, []float64{1, 2, math.NaN(), 4})
	trained := must(b.Run(ctx)).Last().Posterior.(*GaussianLinear)
	reckless := Network(5, 5)
	reckless.rate = 1e30
	for want, err := range map[string]error{
		"family is nil":       run(LearnBuilder{}),
		"sample is empty":     run(Learn(Linear(), nil)),
		"Steps(7)":            run(b.Steps(7)),
		"Steps(0)":            run(b.Chunks()),
		"Chunks([20 20])":     run(b.Chunks(20, 20)),
		"Chunks([50 0])":      run(b.Chunks(50, 0)),
		"γ is 2":              run(b.Gamma(2)),
		"Confidence(95)":      run(b.Confidence(95)),
		"Attenuate(0)":        run(b.Attenuate(0)),
		"Draws(1)":            run(b.Draws(1)),
		"Knots([1])":          run(b.Knots(1)),
		"Test: 4 features":    run(b.Test(blobs(seeded(1), 5, 4, 2, 0))),
		"recursive.Linear()":  run(Learn(LinearBuilder{}, sample)),
		"recursive.Network()": run(Learn(NetworkBuilder{}, sample)),
		"want at most":        run(Learn(Network(1<<20, 1<<20), sample)),
		"network diverged":    run(Learn(reckless, sample)),
		"want one of":         second(b.RunBaseline(ctx, "oracle")),
		"cannot fit a determ": second(Learn(&spy{Family: Linear()}, sample).RunBaseline(ctx, InformedExcess)),
		"matrix is nil":       second(NewSample((*mat.Dense)(nil), nil, 2)),
		"2 rows and 1":        second(NewSample(x, []int{0}, 2)),
		"row 1 has label":     second(NewSample(x, []int{0, -1}, 2)),
		"row 1, column 0":     second(NewSample(x, []int{0, 1}, 2)),
		"over 8 GiB":          second(NewSampleFunc(math.MaxInt, rowsOf(x), []int{0, 1}, 2)),
		"row 0 has weight":    second(sample.WithLossWeights(slices.Repeat([]float64{3}, 50), 2)),
		"have 2 features":     second(trained.Vote(ctx, x)),
		"have 0 features":     second(trained.ErrorRates(ctx, nil)),
		"task is empty":       second(Linear().Train(ctx, trained, nil)),
		"take one from the":   second(new(GaussianNetwork).Draw(ctx, x, nil)),
	} {
		wantError(t, err, want)
	}
}

// smallNetwork returns a family with three hidden units, which trains quickly.
func smallNetwork(epochs int) NetworkBuilder {
	b := Network(3)
	b.epochs = epochs
	return b
}
