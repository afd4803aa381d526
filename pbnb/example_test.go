package pbnb_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/table"
)

func ExampleUtility() {
	payoff := pbnb.Utility().
		Outcome("Status", "good", "bad").
		Actions("grant", "refuse").
		Pays("grant", "good", "0.01 * Time * Amount").
		Pays("grant", "bad", "-0.75 * Amount")

	// A longer loan earns more interest, so it is worth a greater risk.
	loans, err := table.FromRows([][]float64{{25, 1000}, {75, 1000}}, "Time", "Amount")
	if err != nil {
		log.Fatal(err)
	}
	cutoffs, err := payoff.Cutoffs(loans)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("grant if the chance of repayment exceeds %.2f\n", cutoffs)
	// Output: grant if the chance of repayment exceeds [0.75 0.50]
}

func ExamplePrior() {
	prior := pbnb.Prior().Degrees(1, 2, 3).Normal(2).WeightByParameters()
	fmt.Println(prior.Explain())
	// Output:
	// Classes: polynomials of degree 1, 2, 3.
	// A rule takes the first action when its score, from standardised predictors, exceeds the cutoff c(x).
	// Coefficients: independent and normal, with mean 0 and standard deviation 2.
	// Class weights: in proportion to the number of coefficients.
}

func ExampleLadder() {
	base := pbnb.Ladder().Linear(4, 100)
	fmt.Println(base.Linear(2, 400).Lambdas())
	fmt.Println(base.Lambdas()) // A builder never changes.
	// Output:
	// [25 50 75 100 250 400]
	// [25 50 75 100]
}

func ExampleGibbs() {
	loans := datasets.Loans()
	model := pbnb.Gibbs(cappedLoans).
		Predictors("Income", "Seniority", "Records", "Job").
		Particles(32) // Few, to keep the example quick.
	fit, err := model.Fit(context.Background(), loans)
	if err != nil {
		log.Fatal(err)
	}
	decisions, err := fit.Decide(loans)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(decisions), "decisions")
	fmt.Println(fit.Verdict())
	// Output:
	// 4454 decisions
	// The rule is certified to beat both constant rules.
}

// A builder reports all its mistakes at once, before it sees any data.
func ExampleGibbsBuilder_Err() {
	fmt.Println(pbnb.Gibbs(cappedLoans).Holdout(pbnb.Random(30)).Confidence(95).Err())
	// Output:
	// Random(30): want a share between 0 and 1, such as 0.3
	// Confidence(95): want a probability between 0 and 1, such as 0.95
}

func ExampleLoad() {
	fit, err := pbnb.ML(cappedLoans).Predictors("Records").Fit(context.Background(), datasets.Loans())
	if err != nil {
		log.Fatal(err)
	}
	folder, err := os.MkdirTemp("", "rules")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "lending.rule")
	if err := fit.Save(path); err != nil {
		log.Print(err)
		return
	}

	// Later, in another program. New cases need no outcome.
	rule, err := pbnb.Load(path)
	if err != nil {
		log.Print(err)
		return
	}
	cases, _ := table.New(
		table.Categories("Records", []string{"no", "yes"}),
		table.Numbers("Time", []float64{48, 48}),
		table.Numbers("Amount", []float64{1000, 1000}),
	)
	decisions, err := rule.Decide(cases)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(decisions[0].Action, decisions[1].Action)
	// Output: grant refuse
}
