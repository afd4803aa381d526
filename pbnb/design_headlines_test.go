package pbnb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

func numberTable(names []string, rows [][]float64) *table.Table {
	columns := make([]*table.Column, len(names))
	for j, name := range names {
		values := make([]float64, len(rows))
		for i, row := range rows {
			values[i] = row[j]
		}
		columns[j] = table.Numbers(name, values)
	}
	return must(table.New(columns...))
}

var offering = pbnb.Utility().Treatment("offer", "1", 0.5).Reward("bought", 0, 1)

// offers is a trial with five uniform columns, in which the offer adds x1/2 to the
// chance of buying.
func offers(n int, seed uint64) *table.Table {
	rng, rows := rand.New(rand.NewPCG(seed, 17)), make([][]float64, n)
	for i := range rows {
		for range 5 {
			rows[i] = append(rows[i], 2*rng.Float64()-1)
		}
		offer := float64(rng.IntN(2))
		rows[i] = append(rows[i], offer, float64(oneIf(rng.Float64() < 0.5+0.2*rows[i][1]+(offer-0.5)*rows[i][0]/2)))
	}
	return numberTable([]string{"x1", "x2", "x3", "x4", "x5", "offer", "bought"}, rows)
}

var winOrLose = pbnb.Utility().Outcome("y", "1", "0").Payoffs(1, -1, 0, 0)

// panel has one to eight months of each customer, who has a hidden effect.
func panel(customers int, seed uint64) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 18))
	var rows [][]float64
	for customer := range customers {
		own, hidden, start := rng.NormFloat64(), rng.NormFloat64(), rng.IntN(12)
		for month := range 1 + rng.IntN(8) {
			x := rng.NormFloat64()
			rows = append(rows, []float64{float64(customer), float64(start + month), own, x, float64(oneIf(rng.Float64() < 1/(1+math.Exp(-own-x-2*hidden))))})
		}
	}
	return numberTable([]string{"customer", "month", "own", "x", "y"}, rows)
}

// TestHeadlinesOfDesigns measures the gains that the manual quotes, over the ten seeds
// from PBNB_HEADLINES on. Two tasks need PBNB_SUITE too.
func TestHeadlinesOfDesigns(t *testing.T) {
	from, err := strconv.ParseUint(os.Getenv("PBNB_HEADLINES"), 10, 64)
	if err != nil {
		t.Skip("set PBNB_HEADLINES=1000 to measure the manual's certified gains")
	}
	read := func(t *testing.T, name string) *table.Table {
		if os.Getenv("PBNB_SUITE") == "" {
			t.Skip("set PBNB_SUITE for this table")
		}
		return must(table.Read(filepath.Join(os.Getenv("PBNB_SUITE"), "data", name+".csv.gz")))
	}
	const bill = "min(max(bill_amt1, 0), 500000)"
	renewing := pbnb.Utility().Outcome("defaults", "no", "yes").Payoffs("0.12 * "+bill, "-0.45 * "+bill, 0, 0).MaxRegret(225000)
	for _, c := range []struct {
		name          string
		utility       pbnb.UtilityBuilder
		limit, earned float64
		// draw returns the sample, and any other rows to judge the rule on.
		draw func(t *testing.T, seed uint64) (sample, more *table.Table)
	}{
		{"trial", offering, 0.075, 0, func(_ *testing.T, seed uint64) (_, _ *table.Table) { return offers(4000, seed), nil }},
		{"panel", winOrLose, 0.095, 0, func(_ *testing.T, seed uint64) (_, _ *table.Table) {
			return must(must(panel(1000, seed).Drop("month")).Sampled(table.Sampling{Clusters: "customer", MaxCluster: 8})), nil
		}},
		{"bank", pbnb.Utility().Outcome("y", "yes", "no").Payoffs(75, -5, 0, 0).Budget(0.1), 1.9, 0, func(t *testing.T, _ uint64) (_, _ *table.Table) {
			return read(t, "bank"), nil
		}},
		{"taiwan", renewing, 1400, 1800, func(t *testing.T, seed uint64) (_, _ *table.Table) {
			all := read(t, "taiwan")
			good, byOutcome := must(renewing.Positives(all)), map[bool][]int{}
			for _, i := range rand.New(rand.NewPCG(seed, 19)).Perm(all.Len()) {
				byOutcome[good[i]] = append(byOutcome[good[i]], i)
			}
			all = must(all.Sampled(table.Sampling{Prevalence: float64(len(byOutcome[true])) / float64(all.Len())}))
			bad := byOutcome[false]
			return must(all.Rows(slices.Concat(bad, byOutcome[true][:len(bad)]))), must(all.Rows(byOutcome[true][len(bad):]))
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var limits, estimates, earned []float64
			for seed := from; seed < from+10; seed++ {
				sample, more := c.draw(t, seed)
				fit := fitTo(t, pbnb.Gibbs(c.utility).Holdout(pbnb.Random(0.5)).Seed(seed), sample)
				gain := fit.Headlines()[0]
				if !gain.Rigorous() {
					t.Errorf("seed %d: %s", seed, gain)
				}
				var held []int
				for i, role := range fit.Roles {
					if role == pbnb.Holdout {
						held = append(held, i)
					}
				}
				unseen := must(must(sample.Rows(held)).Append(more))
				limits, estimates = append(limits, *gain.Lower), append(estimates, gain.Estimate)
				earned = append(earned, must(pbnb.Certify(fit).On(t.Context(), unseen)).Scores.Vote.Payoff)
			}
			mean, sd := stat.MeanStdDev(limits, nil)
			said := fmt.Sprintf("limit %.4g (sd %.2g); estimate %.4g; payoff on all unseen rows %.4g", mean, sd, stat.Mean(estimates, nil), stat.Mean(earned, nil))
			if t.Log(said); !(mean >= c.limit) || !(stat.Mean(earned, nil) >= c.earned) {
				t.Errorf("want a limit of %g, and a payoff of %g", c.limit, c.earned)
			}
		})
	}
}
