package nb_test

import (
	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render"
	"github.com/pbnb/pbnb/render/nb"
)

func ExampleFit() {
	payoff := pbnb.Utility().Outcome("Status", "good", "bad").Actions("grant", "refuse").Payoffs(1, -3, 0, 0)
	fit := nb.Fit(pbnb.Gibbs(payoff), datasets.Loans())
	nb.Show(fit, render.Boundary(fit, "Income", "Amount"))
	nb.Check(render.Bounds(fit).Save("bounds.pdf"))
}

func ExampleShow() {
	large := nb.Must(datasets.Loans().Filter("Amount >= 4500"))
	nb.Show("The largest loans:", render.Rows(nb.Must(large.Select("Amount", "Status"))))
	// Output:
	// The largest loans:
	// Amount  Status
	//   5000  bad
	//   4500  bad
}

// Run takes a comparison, a sensitivity analysis or a study.
func ExampleRun() {
	payoff := pbnb.Utility().Outcome("Status", "good", "bad").Payoffs(1, -3, 0, 0)
	nb.Show(nb.Run(pbnb.Compare(payoff, datasets.Loans()).Learner("Gibbs", pbnb.Gibbs(payoff)).Learner("logit", pbnb.ML(payoff))))
}

func ExampleRead() {
	loans := nb.Read("loans.csv", table.Missing("-9"))
	nb.Show(render.Columns(loans))
}
