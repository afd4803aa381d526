// Fits prints digests of a small fit by each learner, so that two machines or two
// commits can be compared to the last bit. Each line names a case, and has four
// digests: of its saved rule, its decisions, its certificates, and all else that the
// fit reports. From the repository's root:
//
//	go run ./.ci/fits [-rows N] [-seed S]
package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/ensemble"
	"github.com/pbnb/pbnb/pbnb/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func digest(value any) string { return fmt.Sprintf("%.8x", sha256.Sum256(must(json.Marshal(value)))) }

type example struct {
	name    string
	learner pbnb.Learner
	data    *table.Table
}

func examples(rows int, seed uint64) []example {
	first := make([]int, rows)
	for i := range first {
		first[i] = i
	}
	loans := must(must(datasets.Loans().Rows(first)).Select("Status", "Seniority", "Records", "Time", "Income", "Amount"))
	few := must(must(loans.Rows(first[:rows/5])).Select("Status", "Time", "Amount"))
	weighted := must(must(loans.Derive("w", "1 + Time/70")).Sampled(table.Sampling{Weights: "w"}))
	treated := must(must(loans.Derive("long", "Time > 40")).Derive("repaid", `Status == "good"`))
	treated = must(treated.Derive("term", "(Time > 30) + (Time > 48)"))
	wide, rng := loans, rand.New(rand.NewPCG(seed, 0))
	for j := range 450 { // Enough to be screened.
		noise := make([]float64, rows)
		for i := range noise {
			noise[i] = rng.Float64()
		}
		wide = must(wide.With(table.Numbers(fmt.Sprint("x", j), noise)))
	}

	uncapped := pbnb.Utility().Outcome("Status", "good", "bad").Actions("grant", "refuse").
		Pays("grant", "good", "0.01 * Time * Amount").Pays("grant", "bad", "-0.75 * Amount")
	u := uncapped.MaxRegret(4500)
	referring := uncapped.Also("refer", "0.009 * Time * Amount - 30", "-0.15 * Amount - 30").
		BudgetOn("refer", 0.3).MaxGap("Records", 0.3)
	trial := pbnb.Utility().Treatment("long", "1", 0.6).Reward("repaid", 0, 1)
	arms := pbnb.Utility().Treatment("term", "1", 0.4).Treatment("term", "2", 0.4).Reward("repaid", 0, 1).Budget(0.5)
	half, line := pbnb.Random(0.5), pbnb.Prior().Degrees(1)
	gibbs := func(u pbnb.UtilityBuilder) pbnb.GibbsBuilder {
		return pbnb.Gibbs(u).Particles(70).Seed(seed).NoHoldout()
	}
	return []example{
		{"Gibbs, defaults", pbnb.Gibbs(uncapped).Particles(70).Seed(seed), loans},
		{"Gibbs", gibbs(u), loans},
		{"Gibbs, ceilings", gibbs(uncapped).Prior(line.Informed()), loans},
		{"Gibbs, holdout", gibbs(u).Prior(line.Informed()).Holdout(half), loans},
		{"Gibbs, boosted", gibbs(u).Prior(pbnb.Prior().Boosted()), loans},
		{"Gibbs, other priors", gibbs(u).Prior(line.Laplace(1), line.Uniform(2), pbnb.Prior().Stumps(2), pbnb.Prior().Bumps(3)), loans},
		{"Gibbs, monotone", gibbs(u).Prior(line.Informed().Rising("Income")), loans},
		{"Gibbs, weights", gibbs(u).Prior(line.Informed()).Holdout(half), weighted},
		{"Gibbs, cautious", gibbs(u.Cautious("refuse")).Prior(line.Informed()).Holdout(half), loans},
		{"Gibbs, effects", gibbs(trial.Cost("Amount / 1e5")).Predictors("Seniority", "Income", "Amount", "Records"), treated},
		{"Gibbs, arms", pbnb.Gibbs(arms).Predictors("Seniority", "Income", "Amount").Seed(seed), treated},
		{"Gibbs, trial", gibbs(trial).Prior(line).Predictors("Seniority", "Income").Holdout(half), treated},
		{"ML, clusters", pbnb.ML(uncapped).Holdout(half).Seed(seed), must(loans.Sampled(table.Sampling{Clusters: "Amount"}))},
		{"ML", pbnb.ML(u).Degree(2).Holdout(half).Seed(seed), loans},
		{"ML, budget", pbnb.ML(u.Budget(0.3)).Holdout(half).Seed(seed), loans},
		{"ML, referral", pbnb.ML(referring).Holdout(pbnb.Random(0.3)).Seed(seed), loans},
		{"MU", pbnb.MU(u).Seed(seed), few},
		{"MUSMD", pbnb.MUSMD(u).Seed(seed), few},
		{"PBGP", pbnb.PBGP(u).Seed(seed), few},
		{"PBNP", pbnb.PBNP(u).Lambda(30, 300).Starts(3).Seed(seed), loans},
		{"PBNP, full", pbnb.PBNP(u).Prior(line.Informed()).Covariance(pbnb.FullCovariance).Lambda(100).Starts(3).Seed(seed), loans},
		{"Forest", pbnb.Forest(u).Trees(20).Seed(seed), loans},
		{"Forest, first order", pbnb.Forest(u).Trees(20).Bound(ensemble.FirstOrder).Seed(seed), loans},
		{"OccamTree", pbnb.OccamTree(u).Seed(seed), loans},
		{"Recursive", pbnb.Recursive(u).Seed(seed), loans},
		{"Recursive, wide", pbnb.Recursive(u).Seed(seed), wide},
		{"Constant", pbnb.Constant(u).Seed(seed), loans},
	}
}

func main() {
	log.SetFlags(0)
	rows, seed := flag.Int("rows", 301, "how many of the loans to fit"), flag.Uint64("seed", 1, "the fits' seed")
	flag.Parse()
	path := filepath.Join(must(os.MkdirTemp("", "fits")), "rule")
	defer func() { _ = os.RemoveAll(filepath.Dir(path)) }()
	for _, e := range examples(*rows, *seed) {
		log.SetPrefix(e.name + ": ")
		fit := must(e.learner.Fit(context.Background(), e.data))
		if err := fit.Save(path); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%-20s %.8x %s %s %s\n", e.name, sha256.Sum256(must(os.ReadFile(path))),
			digest(must(fit.Decide(e.data))), digest(fit.Certificates()), digest(fit))
	}
}
