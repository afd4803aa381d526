package learn_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/learn/learntest"
	"github.com/pbnb/pbnb/render"
)

var payoff = pbnb.Utility().
	Outcome("Status", "good", "bad").
	Actions("grant", "refuse").
	Pays("grant", "good", "0.01 * Time * Amount").
	Pays("grant", "bad", "-0.75 * Amount").
	MaxRegret(4500)

// groupRates estimates the chance of a good loan in each cell of two categories.
type groupRates struct{ a, b string }

func (g groupRates) Train(_ context.Context, p learn.Problem, _ job.Options) (learn.Result, error) {
	predictors := p.Cases().Predictors
	a, errA := predictors.Column(g.a)
	b, errB := predictors.Column(g.b)
	good, all := map[[2]string]float64{}, map[[2]string]float64{}
	for i := range p.Len() {
		cell := [2]string{a.Text(i), b.Text(i)}
		if all[cell]++; p.Row(i).First {
			good[cell]++
		}
	}
	return learn.Result{Voter: learn.ProbabilityFunc(func(c learn.Case) float64 {
		cell := [2]string{c.Text(g.a), c.Text(g.b)}
		return (good[cell] + 1) / (all[cell] + 2)
	})}, errors.Join(errA, errB)
}

// A trainer of your own is compared, certified and drawn like any other learner.
func ExampleTrainer() {
	ctx, loans := context.Background(), datasets.Loans()
	mine := pbnb.Custom("Group rates", payoff, groupRates{"Job", "Records"}).Predictors("Job", "Records")

	comparison, err := pbnb.Compare(payoff, loans).Learner("mine", mine).Learner("logit", pbnb.ML(payoff)).Run(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range comparison.Entries {
		fmt.Printf("%s earns %.0f\n", e.Name, e.Payoff.Mean)
	}

	fit, err := mine.Holdout(pbnb.Random(0.5)).Fit(ctx, loans)
	if err != nil {
		log.Fatal(err)
	}
	gain := fit.Certificates()[0]
	fmt.Printf("On %d held-out rows it gains %.0f over %s.\n", gain.Rows, gain.Estimate, gain.Baseline)
	fmt.Println(fit.Verdict())
	fmt.Println("The figure's error:", render.Boundary(fit, "Time", "Job").Err())
	// Output:
	// mine earns 171
	// logit earns 205
	// always grant earns 102
	// always refuse earns 0
	// On 2227 held-out rows it gains 70 over the better constant rule.
	// The rule is certified to beat both constant rules.
	// The figure's error: <nil>
}

// A rule of thumb needs no training. It was written before these rows were seen,
// so nearly all of them can be held out to certify it.
func ExampleDecisionFunc() {
	thumb := learn.DecisionFunc(func(c learn.Case) bool { return c.Text("Records") == "no" || c.Float("Seniority") > 10 })
	fit, err := pbnb.Custom("Rule of thumb", payoff, thumb).Predictors("Records", "Seniority").
		Holdout(pbnb.Random(0.95)).Fit(context.Background(), datasets.Loans())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fit.Verdict())
	fmt.Println(fit.Save("thumb.rule"))
	// Output:
	// The rule is certified to beat both constant rules.
	// Save: the Rule of thumb rule is Go code, which a file cannot hold: keep the program and fit again, or save its decisions
}

// One call checks a learner against the contract.
func Example_conformance() {
	err := learntest.Check(context.Background(), datasets.Loans(), func(holdout pbnb.Split) pbnb.Learner {
		return pbnb.Custom("Group rates", payoff, groupRates{"Job", "Records"}).Holdout(holdout)
	})
	fmt.Println(err)
	// Output: <nil>
}
