package gallery

import (
	"context"
	"math/rand/v2"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render"
)

// campaign is a trial over 24 months, in which the offer helps those with a high x until
// it stops working in month 17.
func campaign(seed uint64) *table.Table {
	const rows = 4800
	rng := rand.New(rand.NewPCG(seed, 7))
	values := make([][]float64, 4)
	for i := range rows {
		month := float64(1 + 24*i/rows)
		x := 2*rng.Float64() - 1
		offer := float64(rng.IntN(2))
		chance := 0.5 + (offer-0.5)*x*0.9
		if month > 16 {
			chance = 0.5
		}
		for j, v := range []float64{month, x, offer, float64(int(rng.Float64() + chance))} {
			values[j] = append(values[j], v)
		}
	}
	return must(table.New(table.Numbers("month", values[0]), table.Numbers("x", values[1]),
		table.Numbers("offer", values[2]), table.Numbers("bought", values[3])))
}

// Mailed returns a fit to a trial of three arms, in which a coupon helps the thrifty and a call the lapsed.
func Mailed(rows int) *pbnb.Fit {
	rng := rand.New(rand.NewPCG(3, 7))
	var thrift, lapse, bought []float64
	var sent []string
	for range rows {
		x, z, arm := rng.Float64(), rng.Float64(), rng.IntN(3)
		chance := 0.3 + []float64{0, 0.7*x - 0.2, 0.7*z - 0.2}[arm]
		thrift, lapse, bought = append(thrift, x), append(lapse, z), append(bought, float64(int(rng.Float64()+chance)))
		sent = append(sent, []string{"nothing", "coupon", "call"}[arm])
	}
	data := must(table.New(table.Numbers("thrift", thrift), table.Numbers("lapse", lapse),
		table.Categories("sent", sent), table.Numbers("bought", bought)))
	u := pbnb.Utility().Treatment("sent", "coupon", "1/3").Treatment("sent", "call", "1/3").Reward("20 * bought", 0, 20).Cost(2, 4)
	return fit(pbnb.Gibbs(u.Budget(0.5)), data)
}

// arms returns the figures of that trial.
func arms() []any {
	mailed := Mailed(3000)
	data := mailed.Table()
	return []any{
		mailed, render.Boundary(mailed, "thrift", "lapse"), render.Weights(mailed), must(mailed.Ranking(data)),
		must(mailed.Reasons(must(data.Rows([]int{0}))))[0],
	}
}

// designs returns the figures of a trial, a budget, a case-control sample and monitoring.
func designs() []any {
	trial := pbnb.Utility().Treatment("offer", "1", 0.5).Reward("bought", 0, 1)
	early := must(campaign(1).Filter("month <= 16"))
	treated := fit(quick(trial).Predictors("x").Holdout(pbnb.Random(0.5)), early)
	budgeted := fit(pbnb.ML(trial.Cost(0.05).Budget(0.2)).Predictors("x").Holdout(pbnb.Random(0.5)), early)
	watched := must(pbnb.Certify(treated).
		On(context.Background(), must(campaign(2).Sampled(table.Sampling{Time: "month"}))))
	balanced := fit(quick(errorRate).Holdout(pbnb.Random(0.5)),
		must(simulated(400, []string{"x"}).Sampled(table.Sampling{Prevalence: 0.2})))
	return append([]any{
		treated, trial, render.Boundary(treated, "x"), render.AllBounds(treated), budgeted, render.Bounds(budgeted),
		render.AllBounds(budgeted),
		must(budgeted.Subgroups(early, "x")), watched, render.Monitor(watched), render.Bounds(watched), balanced,
		render.AllBounds(balanced),
	}, arms()...)
}
