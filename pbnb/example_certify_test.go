package pbnb_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/datasets"
)

// cappedLoans supposes that no loan exceeds 6000 or 75 months.
var cappedLoans = pbnb.Utility().
	Outcome("Status", "good", "bad").
	Actions("grant", "refuse").
	Pays("grant", "good", "0.01 * Time * Amount").
	Pays("grant", "bad", "-0.75 * Amount").
	MaxRegret(4500)

func ExampleFit_Bound() {
	model := pbnb.Gibbs(cappedLoans).Predictors("Income", "Seniority").NoHoldout().Particles(32)
	fit, err := model.Fit(context.Background(), datasets.Loans())
	if err != nil {
		log.Fatal(err)
	}
	for _, method := range []string{"unexpected Bernstein", "Theorem 7(c)"} {
		c, err := fit.Bound(bound.GibbsRegret).By(method).Confidence(0.99).Certificate()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s on %d rows: rigorous is %t\n", c.Method, c.Rows, c.Rigorous())
	}
	// Output:
	// unexpected Bernstein on 1113 rows: rigorous is true
	// Theorem 7(c) on 1113 rows: rigorous is false
}

// A lender's rule of thumb is a column like any other tool's decisions.
func ExampleCertify() {
	loans, err := datasets.Loans().Derive("Thumb", `Records == "no"`)
	if err != nil {
		log.Fatal(err)
	}
	// Only the lender can know that these loans had no part in making it.
	result, err := pbnb.Certify(pbnb.DecisionsIn("Thumb")).Utility(cappedLoans).Unseen().On(context.Background(), loans)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result)
	// Output:
	// - With 95% confidence, the rule's expected gain per row over the better constant rule is at least 40.32 (aimed bets; estimate 51.78; n = 4454, new rows). Rigorous.
	// The rule is certified to beat the better constant rule.
}
