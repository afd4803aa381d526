package sampler

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestGaussianTargetInClosedForm(t *testing.T) {
	skipIfShort(t)
	const q, sd, lambda, seeds = 21, 2.0, 30.0, 12
	// Each coordinate's posterior is normal with this variance, and mean λ times it.
	const variance = 1 / (1/(sd*sd) + lambda)
	logZ := q * (math.Log(variance/(sd*sd))/2 - lambda/2/(1+lambda*sd*sd))
	kl := q * ((variance+lambda*lambda*variance*variance)/(sd*sd) - 1 - math.Log(variance/(sd*sd))) / 2
	var logZs, kls, means, reported []float64
	for seed := range uint64(seeds) {
		c := must(Run(t.Context(), isotropic(q, sd), bowl, Settings{Particles: 400, UpTo: lambda, Seed: seed})).Last()
		logZs, kls, reported = append(logZs, c.LogZ), append(kls, c.KL()), append(reported, c.LogZError)
		means = append(means, expect(c, func(theta []float64) float64 { return theta[q-1] }))
	}
	checkMean(t, "ln Z", logZs, logZ, 0.15)
	checkMean(t, "KL", kls, kl, 0.15)
	checkMean(t, "the last coordinate's mean", means, lambda*variance, 0.01)
	if ratio := stat.Mean(reported, nil) / stat.StdDev(logZs, nil); !(ratio > 0.5 && ratio < 2) {
		t.Errorf("the reported error of ln Z is %g times its spread over seeds", ratio)
	}
}

func TestThinSlantedRidge(t *testing.T) {
	skipIfShort(t)
	// Only the sum of the coordinates is pinned down, to a thousandth of its prior spread.
	const q, lambda = 8, 1e6 / 8
	energy := EnergyFunc(func(theta []float64) float64 { return math.Pow(q*stat.Mean(theta, nil), 2) / 2 })
	var logZs, spreads []float64
	for seed := range uint64(12) {
		c := must(Run(t.Context(), isotropic(q, 1), energy, Settings{Particles: 256, UpTo: lambda, Seed: seed})).Last()
		logZs = append(logZs, c.LogZ)
		spreads = append(spreads, expect(c, func(theta []float64) float64 { return math.Pow(theta[0]-theta[1], 2) }))
	}
	checkMean(t, "ln Z", logZs, -math.Log(1+lambda*q)/2, 0.06)
	checkMean(t, "the variance along the ridge", spreads, 2, 0.1)
}

func TestWorkersDoNotChangeABit(t *testing.T) {
	for _, effort := range efforts {
		for _, run := range []runner{Run, SelfTuned} {
			s := Settings{Particles: 167, Islands: 3, Keep: []float64{0.5, 2}, TargetESS: 0.6, Effort: effort, Seed: 9, Workers: 1}
			want := must(run(t.Context(), isotropic(3, 1), bowl, s))
			for _, s.Workers = range []int{2, 5, 64} {
				if got := must(run(t.Context(), isotropic(3, 1), bowl, s)); !reflect.DeepEqual(got, want) {
					t.Errorf("%v: %d workers change the result", effort, s.Workers)
				}
			}
			s.Seed++
			if must(run(t.Context(), isotropic(3, 1), bowl, s)).Last().LogZ == want.Last().LogZ {
				t.Errorf("%v: the seed changes nothing", effort)
			}
		}
	}
}

func TestKeepObserveAndProgress(t *testing.T) {
	for _, s := range []Settings{{Ladder: []float64{0.1, 1, 2, 4}}, {UpTo: 4}} {
		var observed, progress []float64
		s.Particles, s.Keep = 50, []float64{0.25, 2}
		s.Progress = func(f float64) { progress = append(progress, f) }
		s.Observe = func(c *Cloud) { observed = append(observed, c.Lambda) }
		plan, pilot, err := Pilot(t.Context(), isotropic(2, 1), bowl, s)
		if err != nil {
			t.Fatal(err)
		}
		ladder := plan.ladder
		if !slices.Equal(observed, ladder) || ladder[len(ladder)-1] != 4 || pilot.Last().Lambda != 2 {
			t.Errorf("the pilot showed %v of the ladder %v", observed, ladder)
		}
		result := must(plan.Run(t.Context(), 1))
		if len(result.Clouds) != 2 || result.Clouds[0].Lambda != 0.25 || result.Rungs[len(result.Rungs)-1].Lambda != 2 {
			t.Errorf("kept %d clouds of the rungs %v", len(result.Clouds), result.Rungs)
		}
		if !slices.IsSorted(progress) || !(progress[0] > 0) || progress[len(progress)-1] != 1 {
			t.Errorf("progress %v", progress)
		}
		if short := must(plan.Run(t.Context(), 1, 0.25)); !reflect.DeepEqual(short.Clouds, result.Clouds[:1]) {
			t.Error("stopping early changes a cloud")
		}
		if _, err := plan.Run(t.Context(), 1, 0.26); err == nil {
			t.Error("a λ off the ladder was accepted")
		}
		c := result.Last()
		for i, e := range c.Energy {
			if theta := c.Theta[2*i : 2*i+2]; e != bowl(theta) || theta[0] != float64(float32(theta[0])) {
				t.Fatalf("particle %v has energy %g", theta, e)
			}
		}
		for k, logZ := range c.IslandLogZ {
			var weight float64
			for i, w := range c.Weights {
				if c.Island[i] == k {
					weight += w
				}
			}
			if want := math.Exp(logZ-c.LogZ) / float64(len(c.IslandLogZ)); !(math.Abs(weight-want) < 1e-12) {
				t.Errorf("island %d weighs %g, want %g", k, weight, want)
			}
		}
	}
}

func TestPaperLadder(t *testing.T) {
	l := PaperLadder()
	if got, want := []float64{l[0], l[63], l[64], l[191], l[192], l[len(l)-1]}, []float64{3.75, 240, 243.125, 640, 647.5, 1600}; len(l) != 320 || !slices.Equal(got, want) {
		t.Errorf("%d rungs through %v, want 320 through %v", len(l), got, want)
	}
}

func TestAwkwardTargetsGiveSoundResults(t *testing.T) {
	scaled := func(by float64) EnergyFunc { return func(theta []float64) float64 { return by * bowl(theta) } }
	for name, c := range map[string]struct {
		prior  Prior
		energy EnergyFunc
	}{
		"tied":                            {isotropic(2, 1), func([]float64) float64 { return 0.25 }},
		"steps":                           {isotropic(1, 1), slabs},
		"collapsing":                      {isotropic(3, 1), scaled(1e12)},
		"faint":                           {isotropic(3, 1), scaled(1e-12)},
		"negative":                        {isotropic(1, 1), func(theta []float64) float64 { return -1e6 + slabs(theta) }},
		"more coordinates than particles": {isotropic(41, 1), bowl},
		"wide prior":                      {isotropic(2, 1e15), bowl},
		"narrow prior":                    {must(Laplace([]float64{0}, []float64{1e-15})), bowl},
		"undefined outside the support":   {must(Uniform([]float64{0}, []float64{1})), func(theta []float64) float64 { return math.Sqrt(theta[0]) }},
	} {
		t.Run(name, func(t *testing.T) {
			for k, n := range []int{1, 2, 3, 4, 5, 6, 7, 8, 33} {
				s := Settings{Particles: n, Ladder: []float64{1, 10, 1e4}, Effort: efforts[k%3]}
				checkSound(t, must(Run(t.Context(), c.prior, c.energy, s)))
				s.Ladder, s.UpTo, s.Effort, s.TargetESS = nil, 100, efforts[k%2], 0.5
				checkSound(t, must(SelfTuned(t.Context(), c.prior, c.energy, s)))
			}
		})
	}
}

func TestInfiniteEnergyRulesParticlesOut(t *testing.T) {
	half := EnergyFunc(func(theta []float64) float64 { return -math.Log(max(math.Copysign(1, theta[0]), 0)) })
	for _, effort := range efforts {
		// Many of the small islands start with no allowed particle at all.
		result := must(Run(t.Context(), isotropic(1, 1), half, Settings{Particles: 2000, Islands: 1000, Effort: effort}))
		checkSound(t, result)
		c := result.Last()
		if mean := expect(c, func(theta []float64) float64 { return theta[0] }); !(math.Abs(c.LogZ+math.Ln2) < 0.09 && math.Abs(mean-math.Sqrt(2/math.Pi)) < 0.09) {
			t.Errorf("%v: ln Z = %g and mean %g, want those of half a normal", effort, c.LogZ, mean)
		}
	}
}

type brokenPrior struct {
	Prior
	draw, density float64
}

func (p brokenPrior) Draw(dst []float64, _ *rand.Rand) { dst[0] = p.draw }
func (p brokenPrior) LogDensity([]float64) float64     { return p.density }

func TestBadInputIsRefused(t *testing.T) {
	constant := func(e float64) EnergyFunc { return func([]float64) float64 { return e } }
	good := isotropic(1, 1)
	for _, c := range []struct {
		want   string
		prior  Prior
		energy Energy
		s      Settings
	}{
		{"no prior", nil, bowl, Settings{}},
		{"no energy", good, nil, Settings{}},
		{"no energy", good, EnergyFunc(nil), Settings{}},
		{"Particles = -1", good, bowl, Settings{Particles: -1}},
		{"Particles = 2000000000", good, bowl, Settings{Particles: 2e9}},
		{"Islands = 9", good, bowl, Settings{Particles: 8, Islands: 9}},
		{"Workers = -2", good, bowl, Settings{Workers: -2}},
		{"Effort(7)", good, bowl, Settings{Effort: 7}},
		{"Ladder[1] = 2", good, bowl, Settings{Ladder: []float64{2, 2}}},
		{"Ladder[0] = 0", good, bowl, Settings{Ladder: []float64{0, 1}}},
		{"Keep[0] = NaN", good, bowl, Settings{Keep: []float64{math.NaN()}}},
		{"extend the ladder", good, bowl, Settings{Ladder: []float64{1}, Keep: []float64{2}}},
		{"choose one kind", good, bowl, Settings{Ladder: []float64{1}, UpTo: 2}},
		{"TargetESS = 1", good, bowl, Settings{TargetESS: 1}},
		{"UpTo = +Inf", good, bowl, Settings{UpTo: math.Inf(1)}},
		{"the energy is NaN", good, constant(math.NaN()), Settings{}},
		{"the energy is -Inf", good, constant(math.Inf(-1)), Settings{}},
		{"every particle has infinite energy", good, constant(math.Inf(1)), Settings{}},
		{"overflows", good, constant(1e300), Settings{UpTo: 1e300}},
		{"the prior drew NaN", brokenPrior{good, math.NaN(), 0}, bowl, Settings{}},
		{"log density NaN", brokenPrior{good, 0, math.NaN()}, bowl, Settings{}},
	} {
		for _, run := range []runner{Run, SelfTuned} {
			if result, err := run(t.Context(), c.prior, c.energy, c.s); result != nil || !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("error = %v, want one with %q", err, c.want)
			}
		}
	}
	for _, plan := range []*Plan{nil, {}} {
		if _, err := plan.Run(t.Context(), 0); err == nil {
			t.Error("an empty plan ran")
		}
	}
}

func TestCancellationStopsWithinOneCallOfEachWorker(t *testing.T) {
	const workers, stopAt = 3, 5000
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var calls, late atomic.Int64
	energy := EnergyFunc(func(theta []float64) float64 {
		if ctx.Err() != nil {
			late.Add(1)
		}
		if calls.Add(1) == stopAt {
			cancel()
		}
		return bowl(theta)
	})
	if _, err := Run(ctx, isotropic(2, 1), energy, Settings{Workers: workers}); !errors.Is(err, context.Canceled) || late.Load() > workers {
		t.Errorf("error = %v after %d further calls", err, late.Load())
	}
}

func TestAnEnergysPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if got := recover(); got != "mine" {
			t.Errorf("recovered %v", got)
		}
	}()
	_, err := Run(t.Context(), isotropic(1, 1), EnergyFunc(func([]float64) float64 { panic("mine") }), Settings{Workers: 4})
	t.Errorf("Run returned %v", err)
}
