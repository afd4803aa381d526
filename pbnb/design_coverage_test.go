package pbnb_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/table"
)

// A world is a population in which any rule's worth is a finite sum, with a way to
// sample it. Its name lists its settings.
//
// A row has an x on a grid. Its cluster has a hidden effect of 1 or −1, which sets the
// cluster's size and the chance of being treated too. Acting earns 1 if y is 1, and else −1. In a trial y is the reward.
type world string

const (
	worldBudget, worldCost = 0.25, 0.05
	worldPeriods           = 40
)

var worldGrid = func() (x []float64) {
	for k := range 100 {
		x = append(x, float64(k)/49.5-1)
	}
	return x
}()

// has relies on no setting's name being part of another's.
func (w world) has(setting string) bool { return strings.Contains(string(w), setting) }

// size returns the number of rows that share a hidden effect.
func (w world) size(hidden float64) int {
	switch {
	case w.has("periods"):
		return 15
	case w.has("clusters"):
		return int(9 + 3*hidden)
	}
	return 1
}

// chance returns that of y = 1. Where there is a time, it falls from period to period.
func (w world) chance(x, hidden, period, treated float64) float64 {
	drift := period / worldPeriods
	if w.has("treatment") {
		return 0.55 + 0.15*hidden - 0.1*drift + (treated-0.5)*(0.4*x+0.2*hidden)
	}
	slope := 2 + 4*float64(oneIf(w.has("steep")))
	return 1 / (1 + math.Exp(drift-slope*x-3*hidden))
}

func (w world) timed() bool { return w.has("time") || w.has("periods") }

// mean returns the population's mean of a function of x and of y's chance in each arm,
// over the given periods.
func (w world) mean(periods []float64, f func(kind int, chance func(treated float64) float64) float64) float64 {
	var sum, total float64
	for _, period := range periods {
		for _, hidden := range []float64{-1, 1} {
			size := float64(w.size(hidden))
			for kind, x := range worldGrid {
				sum, total = sum+size*f(kind, func(treated float64) float64 { return w.chance(x, hidden, period, treated) }), total+size
			}
		}
	}
	return sum / total
}

func (w world) draw(rng *rand.Rand) (*table.Table, table.Sampling) { return w.drawTimes(1, rng) }

// drawTimes returns a sample of so many times the usual size.
func (w world) drawTimes(times int, rng *rand.Rand) (*table.Table, table.Sampling) {
	rows := 600 * times
	var drawn [][]float64
	counts := map[float64]int{}
	for cluster := 0; w.has("clusters") && cluster < times*(100+500*oneIf(w.has("weights"))) || !w.has("clusters") && len(drawn) < rows; cluster++ {
		hidden := float64(2*rng.IntN(2) - 1)
		for range w.size(hidden) {
			x, period := worldGrid[rng.IntN(len(worldGrid))], float64(oneIf(w.timed())*len(drawn)*worldPeriods/rows)
			propensity := 0.5 + 0.25*hidden
			treated := float64(oneIf(rng.Float64() < propensity))
			y, weight := float64(oneIf(rng.Float64() < w.chance(x, hidden, period, treated))), 1.0
			if w.has("weights") {
				weight = 3 - 2*y
			}
			if rng.Float64()*weight >= 1 || w.has("prevalence") && counts[y] == times*(150+300*int(y)) {
				continue
			}
			counts[y]++
			drawn = append(drawn, []float64{x, y, weight, float64(cluster), period, propensity, treated, rng.Float64()})
		}
	}
	var s table.Sampling
	if w.has("weights") {
		s.Weights, s.MaxWeight = "w", 3
	}
	if w.has("prevalence") {
		s.Prevalence = w.mean([]float64{0}, func(_ int, chance func(float64) float64) float64 { return chance(0) })
	}
	if w.has("clusters") {
		s.Clusters, s.MaxCluster = "unit", 13
	}
	if w.timed() {
		s.Time = "period"
	}
	if w.has("periods") {
		s.Clusters, s.MaxCluster = "period", 15
	}
	return must(table.FromRows(drawn, "x", "y", "w", "unit", "period", "e", "treated", "id")), s
}

func (w world) utility(propensity any) pbnb.UtilityBuilder {
	u := pbnb.Utility().Outcome("y", "1", "0").Payoffs(1, -1, 0, 0)
	if w.has("treatment") {
		u = pbnb.Utility().Treatment("treated", "1", propensity).Reward("y", 0, 1).Cost(worldCost).Actions("act", "decline").MaxRegret(4 + worldCost)
	}
	if w.has("budget") {
		u = u.Budget(worldBudget)
	}
	if w.has("cautious") {
		u = u.Cautious("decline")
	}
	return u
}

// missed reports whether a certificate of a fit is false.
func (w world) missed(fit *pbnb.Fit, data *table.Table, c bound.Certificate) bool {
	periods := []float64{0}
	if w.timed() {
		periods = nil
		for i, role := range fit.Roles {
			if role == pbnb.Holdout && i%15 == 0 {
				periods = append(periods, columnOf(data, "period").Float(i))
			}
		}
	}
	decisions := must(fit.Decide(must(table.New(table.Numbers("x", worldGrid)))))
	acts := func(kind int) float64 {
		if c.Of == bound.GibbsGain || w.has("budget") { // A certificate is about the chances, and not the draws.
			return decisions[kind].VoteShare
		}
		return float64(decisions[kind].Sign+1) / 2
	}
	gainOver := func(baseline float64) float64 {
		return w.mean(periods, func(kind int, chance func(float64) float64) float64 {
			if w.has("treatment") {
				return (acts(kind) - baseline) * (chance(1) - chance(0) - worldCost)
			}
			return (acts(kind) - baseline) * (2*chance(0) - 1)
		})
	}
	var truth float64
	switch baseline, named := map[string]float64{"always act": 1, "always decline": 0, "act at random in 25%": worldBudget}[c.Baseline]; {
	case named:
		truth = gainOver(baseline)
	case c.Of == bound.ActionRate:
		truth = w.mean(periods, func(kind int, _ func(float64) float64) float64 { return acts(kind) })
	case c.Of == bound.VoteRegret:
		truth = w.mean(periods, func(_ int, chance func(float64) float64) float64 { return chance(0) }) - gainOver(0)
	default:
		truth = min(gainOver(0), gainOver(1))
	}
	return c.Lower != nil && !(truth >= *c.Lower-1e-12) || c.Upper != nil && !(truth <= *c.Upper+1e-12)
}

// Whole fits, under every combination that gets rigorous certificates. A few runs catch a
// stage that ignores the design. Package certify holds the claims themselves to δ.
func TestCoverageOfFitsUnderDesigns(t *testing.T) {
	const delta = 0.05
	for _, w := range []world{
		"weights", "prevalence", "clusters", "time", "periods", "budget", "treatment",
		"weights clusters", "weights budget", "weights treatment", "weights cautious", "prevalence budget", "prevalence cautious",
		"clusters budget", "clusters treatment", "clusters cautious", "time treatment", "periods treatment", "time cautious", "periods cautious",
		"budget treatment", "budget cautious", "weights clusters budget treatment", "weights clusters budget cautious", "prevalence budget cautious",
	} {
		t.Run(string(w), func(t *testing.T) {
			failures, runs, within, doubted := tally{}, coverageRuns(t, 25), 0, 0
			for run := range runs {
				data, sampling := w.draw(rand.New(rand.NewPCG(uint64(run), 16)))
				var learner pbnb.Learner = pbnb.ML(w.utility("e")).Predictors("x").Holdout(pbnb.Random(0.5)).Seed(uint64(run))
				if w == "treatment" { // This alone keeps its PAC-Bayesian certificate.
					learner = pbnb.Gibbs(w.utility("e")).Predictors("x").Prior(pbnb.Prior().Guided()).Particles(8).Holdout(pbnb.Random(0.5)).Preparation(0.75).Seed(uint64(run))
				}
				fit := fitTo(t, learner, must(data.Sampled(sampling)))
				kept := !w.has("budget") || *fit.Headlines()[1].Upper <= worldBudget
				together := false
				for k, c := range fit.Certificates() {
					if !c.Rigorous() && kept { // The tests of dependence and of the draw have some false alarms.
						doubted += oneIf(k == 0)
						if doubted > runs/100 || fit.Headlines()[0].Rigorous() {
							t.Fatalf("run %d: %s", run, c)
						}
					}
					failures.add(c.Of+"/"+c.Baseline, w.missed(fit, data, c))
				}
				for _, c := range fit.Headlines() {
					together = together || kept && w.missed(fit, data, c)
				}
				if within += oneIf(kept); w.has("budget") {
					failures.add("the rate and the gain together", together)
				}
			}
			if failures.report(t, delta); within < runs*3/4 {
				t.Errorf("the budget was certified in only %d of %d runs", within, runs)
			}
		})
	}
}

// The same worlds must show what happens if the design is ignored.
func TestCoverageCatchesIgnoredDesigns(t *testing.T) {
	for _, w := range []world{"weights", "prevalence", "clusters", "periods", "treatment", "budget"} {
		failures, runs := 0, coverageRuns(t, 30)
		if w == "clusters" || w == "periods" { // These fail least often.
			runs = max(runs, 200)
		}
		for run := range runs {
			data, _ := w.draw(rand.New(rand.NewPCG(uint64(run), 16)))
			learner := pbnb.ML(w.utility(0.5)).Predictors("x").Seed(uint64(run))
			claim := bound.Certificate{Of: bound.ActionRate, Upper: new(worldBudget)}
			if w != "budget" { // With no holdout, a budget is only met on the calibration rows.
				learner = learner.Holdout(map[bool]pbnb.Split{false: pbnb.Random(0.5), true: pbnb.Last(0.5)}[w.timed()])
			}
			fit := must(learner.Fit(context.Background(), independent(data)))
			for _, c := range fit.Certificates() {
				if c.Baseline == "always decline" {
					claim = c
				}
			}
			failures += oneIf(w.missed(fit, data, claim))
		}
		said := fmt.Sprintf("%s ignored: %d failures in %d runs", w, failures, runs)
		if t.Log(said); !tooOften(failures, runs, 0.05) {
			t.Error("too few to show anything")
		}
	}
}
