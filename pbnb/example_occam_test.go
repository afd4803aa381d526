package pbnb_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/datasets"
)

func ExampleOccamTreeBuilder_MaxLeaves() {
	fit, err := pbnb.OccamTree(cappedLoans).MaxLeaves(4).Fit(context.Background(), datasets.Loans())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fit.Conditions())
	// Output:
	// refuse if Records = yes
	// refuse if Assets ≤ 3500 and Job ≠ fixed
	// otherwise grant
	// A missing or unfamiliar Records counts as no.
	// A missing Assets is compared as 3500.
	// Any Job but freelance, partime or others, even a missing one, counts as fixed.
	// If wrong, grant costs 0.75 * Amount, and refuse costs 0.01 * Time * Amount.
	// If either cost is 0 or less, ignore the conditions and take the cheaper action, or refuse on a tie.
	// Leave a case undecided if its action's cost is over 4500 for grant, or 4500 for refuse.
}
