package certify

import (
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/table"
)

// A world is a population in which a rule's worth has a closed form, with a way to sample
// it. Its name lists its settings. No model is fitted: a rule acts where u exceeds a threshold.
//
// A row has a uniform u. Its cluster has a hidden effect of 0 or 1, which sets the cluster's
// size and the chance of being treated too. Acting earns 1 if y is 1, and else −1. In a trial
// y is the reward.
type world []string

const (
	worldRows, worldPeriods = 120, 60
	worldBudget, worldCost  = 0.5, 0.05
	worldDelta              = 0.05
)

func (w world) has(setting string) bool { return slices.Contains(w, setting) }

func (w world) timed() bool { return w.has("time") || w.has("periods") }

// chance returns that of y = 1. It is linear in u, in the hidden effect and in the period.
func (w world) chance(u, hidden, period, treated float64) float64 {
	drift := 0.05 * period / worldPeriods
	if w.has("treatment") {
		return 0.25 + 0.4*hidden - drift + treated*(0.5*u-0.2)
	}
	return 0.05 + 0.45*u + 0.5*hidden - drift
}

// odds returns how many clusters have the hidden effect for each that lacks it.
func (w world) odds() int {
	if w.has("periods") {
		return 5
	}
	return 1
}

func (w world) size(hidden float64) int {
	switch {
	case w.has("periods"):
		return 12 - 10*int(hidden) // Acting does worst in the busiest.
	case w.has("clusters"):
		return 1 + 3*int(hidden)
	}
	return 1
}

// meanChance returns the chance of y = 1 for the population's rows at u, over all the periods.
func (w world) meanChance(u, treated float64) float64 {
	hidden := float64(w.odds()*w.size(1)) / float64(w.size(0)+w.odds()*w.size(1))
	return w.chance(u, hidden, arith.Indicator(w.timed())*(worldPeriods-1)/2, treated)
}

// gain returns what acting above a threshold earns over never acting.
func (w world) gain(threshold float64) float64 {
	middle := (1 + threshold) / 2
	if w.has("treatment") {
		return (1 - threshold) * (w.meanChance(middle, 1) - w.meanChance(middle, 0) - worldCost)
	}
	return (1 - threshold) * (2*w.meanChance(middle, 0) - 1)
}

// truth returns the quantity of a certificate, for the rule with this threshold.
func (w world) truth(c bound.Certificate, threshold float64) float64 {
	switch c.Of {
	case bound.ActionRate:
		return 1 - threshold
	case bound.VoteRegret:
		return w.meanChance(0.5, 0) - w.gain(threshold)
	}
	return w.gain(threshold) - map[string]float64{
		"always act": w.gain(0), "always decline": 0, betterConstant: max(w.gain(0), 0), "act at random in 50%": worldBudget * w.gain(0),
	}[c.Baseline]
}

func (w world) missed(c bound.Certificate, threshold float64) bool {
	truth := w.truth(c, threshold)
	return c.Lower != nil && !(truth >= *c.Lower) || c.Upper != nil && !(truth <= *c.Upper)
}

// draw returns a sample, without its sampling.
func (w world) draw(t *testing.T, rng *rand.Rand) *table.Table {
	var rows [][]float64
	var counts [2]int
	clusters := worldPeriods * (1 + int(arith.Indicator(w.has("weights"))))
	grouped := w.has("clusters") || w.has("periods")
	for cluster := 0; grouped && cluster < clusters || !grouped && len(rows) < worldRows; cluster++ {
		hidden := float64(min(rng.IntN(1+w.odds()), 1))
		for range w.size(hidden) {
			u, period := rng.Float64(), arith.Indicator(w.timed())*float64(len(rows)*worldPeriods/worldRows)
			if w.has("periods") {
				period = float64(cluster)
			}
			propensity := 0.3 + 0.4*hidden
			treated := arith.Indicator(rng.Float64() < propensity)
			y, weight := arith.Indicator(rng.Float64() < w.chance(u, hidden, period, treated)), 1.0
			if w.has("weights") {
				weight = 3 - 2*y
			}
			if rng.Float64()*weight >= 1 || w.has("prevalence") && counts[int(y)] == worldRows/4*(1+2*int(y)) {
				continue
			}
			counts[int(y)]++
			rows = append(rows, []float64{u, y, weight, float64(cluster), period, propensity, treated})
		}
	}
	return orFail(table.FromRows(rows, "u", "y", "w", "unit", "period", "e", "treated"))(t)
}

func (w world) sampling() (s table.Sampling) {
	if w.has("weights") {
		s.Weights, s.MaxWeight = "w", 3
	}
	if w.has("prevalence") {
		s.Prevalence = w.meanChance(0.5, 0)
	}
	if w.has("clusters") {
		s.Clusters, s.MaxCluster = "unit", 4
	}
	if w.timed() {
		s.Time = "period"
	}
	if w.has("periods") {
		s.Clusters, s.MaxCluster = "period", 12
	}
	return s
}

func (w world) spec() payoff.Spec {
	s := payoff.Spec{Column: "y", Outcomes: [2]string{"1", "0"}, Actions: [2]string{"act", "decline"}, Pays: [2][2]string{{"1", "-1"}}}
	if w.has("treatment") {
		s.Column, s.Pays, s.MaxRegret = "treated", [2][2]string{}, 1/0.3+worldCost
		s.Trial = payoff.Trial{Reward: "y", Range: [2]float64{0, 1}, Propensity: "e", Cost: "0.05", Typical: [2]float64{0.5, 0.5}}
	}
	if w.has("budget") {
		s.Constraints = []payoff.Constraint{{Of: bound.ActionRate, Limit: worldBudget}}
	}
	return s
}

// thresholds lists the candidates. Under a budget, the first two break it a little.
func (w world) thresholds() []float64 {
	if w.has("budget") {
		return []float64{0.49, 0.495, 0.8}
	}
	return []float64{0.4}
}

// failures counts how often each certificate is false, if samples of the world are certified
// as the stated one says. A constraint counts only together with the quoted gain.
func (w world) failures(t *testing.T, stated world, confidence float64, runs int) map[string]int {
	failures := map[string]int{}
	for run := range runs {
		data := orFail(w.draw(t, rand.New(rand.NewPCG(uint64(run), 25))).Sampled(stated.sampling()))(t)
		rewards := orFail(w.spec().Read(data))(t)
		conditions := Conditions{Confidence: confidence, Seed: uint64(run), MaxRegret: orFail(rewards.Ceiling())(t).Value}
		u := orFail(data.Column("u"))(t)
		for _, threshold := range w.thresholds() {
			taken := make([]int, data.Len())
			for i := range taken {
				taken[i] = int(arith.Indicator(u.Float(i) <= threshold))
			}
			d := Decisions{Votes: rule.VotesFor(taken, 2), Candidates: len(w.thresholds())}
			g := conditions.Evaluate("rows", rewards, d)
			if g.Join(orFail(g.Unmet(rewards.Spec, ""))(t)) != nil {
				continue
			}
			certificates := orFail(g.Certificates())(t)
			together := false
			for k, c := range certificates {
				if g.Claims[k].Headline {
					together = together || w.missed(c, threshold)
				} else {
					failures[c.Of+" "+c.Baseline] += int(arith.Indicator(w.missed(c, threshold)))
				}
			}
			failures["headlines"] += int(arith.Indicator(together))
			failures["certified"]++
			break
		}
	}
	return failures
}

// tooOften reports whether so many failures would have a chance below 1 in 10,000 if each
// run failed with probability δ. Of 2000 runs that is 7%.
func tooOften(failures, runs int) bool {
	return distuv.Binomial{N: float64(runs), P: worldDelta}.Survival(float64(failures-1)) < 1e-4
}

func coverageRuns() int {
	if runs, err := strconv.Atoi(os.Getenv("PBNB_COVERAGE")); err == nil {
		return runs
	}
	return 2000
}

// Every design, and every combination that gets rigorous certificates.
func TestCoverageOfDesigns(t *testing.T) {
	for _, name := range []string{
		"plain", "weights", "prevalence", "clusters", "time", "periods", "budget", "treatment",
		"weights clusters", "weights budget", "weights treatment", "prevalence budget", "clusters budget", "clusters treatment",
		"time treatment", "periods treatment", "budget treatment", "weights clusters budget treatment",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, runs := world(strings.Fields(name)), coverageRuns()
			failures := w.failures(t, w, 1-worldDelta, runs)
			t.Logf("of %d runs: %v", runs, failures)
			if failures["certified"] < runs/2 {
				t.Errorf("only %d runs were certified", failures["certified"])
			}
			delete(failures, "certified")
			for claim, count := range failures {
				if tooOften(count, runs) {
					t.Errorf("%s failed in %d of %d runs", claim, count, runs)
				}
			}
		})
	}
}

// The study must notice certificates that take twice their δ, or ignore the design.
func TestCoverageCatchesFalseClaims(t *testing.T) {
	for name, c := range map[string]struct {
		confidence float64
		runs       int
	}{
		"plain":      {1 - 2*worldDelta, 2000},
		"weights":    {1 - worldDelta, 100},
		"prevalence": {1 - worldDelta, 100},
		"periods":    {1 - worldDelta, 1000},
	} {
		failures := world{name}.failures(t, world{}, c.confidence, c.runs)
		delete(failures, "certified")
		t.Logf("%s, of %d runs: %v", name, c.runs, failures)
		if !tooOften(slices.Max(slices.Collect(maps.Values(failures))), c.runs) {
			t.Errorf("%s: too few failures to show anything", name)
		}
	}
}

// A limit on the mean of the periods' means would be far above the gain per row.
func TestCoverageCatchesPeriodsThatCountOnce(t *testing.T) {
	const runs = 100
	w, failures := world{"periods"}, 0
	for run := range runs {
		data := orFail(w.draw(t, rand.New(rand.NewPCG(uint64(run), 25))).Summarise([]string{"period"}, "gain = mean((u > 0.4) * (2 * y - 1))"))(t)
		means := slices.Collect(slices.Chunk(orFail(data.RowMajor("gain"))(t), 1))
		failures += int(arith.Indicator(runningLimits(means, 1, 1, worldDelta)[worldPeriods-1] > w.gain(0.4)))
	}
	if !tooOften(failures, runs) {
		t.Errorf("%d failures in %d runs are too few to show anything", failures, runs)
	}
}
