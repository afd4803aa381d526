package pbnb_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/datasets"
)

func ExampleCompare() {
	logit := pbnb.ML(cappedLoans)
	comparison, err := pbnb.Compare(cappedLoans, datasets.Loans()).
		Learner("age alone", logit.Predictors("Age")).
		Learner("work and records", logit.Predictors("Seniority", "Job", "Records")).
		Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	gain, err := comparison.Gain("work and records", "age alone")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("earns more:", gain.Mean > 0)
	fmt.Println("could be chance:", gain.Noise())
	// Output:
	// earns more: true
	// could be chance: false
}

// What if a bad loan loses more, or less, than the 75% that we assumed?
func ExampleSensitivity() {
	model := func(lost float64) pbnb.Learner {
		payoff := cappedLoans.Pays("grant", "bad", fmt.Sprintf("-%g * Amount", lost)).MaxRegret(6000)
		return pbnb.ML(payoff).Predictors("Seniority", "Job", "Records")
	}
	sweep, err := pbnb.Sensitivity(model, datasets.Loans()).Assumed("share lost", 0.75).Over(0.5, 1).Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range sweep.Points {
		fmt.Printf("at %g the rule still beats granting every loan: %t\n", p.Value, p.Fixed.Mean > p.Always[0].Mean)
	}
	// Output:
	// at 0.5 the rule still beats granting every loan: true
	// at 0.75 the rule still beats granting every loan: true
	// at 1 the rule still beats granting every loan: true
}

func ExampleFit_Subgroups() {
	loans := datasets.Loans()
	fit, err := pbnb.ML(cappedLoans).Predictors("Seniority", "Job", "Records").Holdout(pbnb.Random(0.3)).Fit(context.Background(), loans)
	if err != nil {
		log.Fatal(err)
	}
	breakdown, err := fit.Subgroups(loans, "Records")
	if err != nil {
		log.Fatal(err)
	}
	for _, g := range breakdown.Groups {
		fmt.Printf("Records = %s: most get a loan: %t\n", g.Level, g.ActionRate.Share > 0.5)
	}
	// Output:
	// Records = no: most get a loan: true
	// Records = yes: most get a loan: false
}

func ExampleRule_Ranking() {
	loans := datasets.Loans()
	fit, err := pbnb.ML(cappedLoans).Predictors("Seniority", "Job", "Records").Holdout(pbnb.Random(0.3)).Fit(context.Background(), loans)
	if err != nil {
		log.Fatal(err)
	}
	ranking, err := fit.Ranking(loans)
	if err != nil {
		log.Fatal(err)
	}
	half, always := ranking.Curve[len(ranking.Curve)/2], ranking.Scores.Always
	fmt.Println("the forecasts beat a constant:", ranking.Brier < ranking.ConstantBrier)
	fmt.Printf("the top %.0f%% beat a random half: %t\n", 100*half.ActionRate, half.Payoff > (always[0].Payoff+always[1].Payoff)/2)
	// Output:
	// the forecasts beat a constant: true
	// the top 50% beat a random half: true
}
