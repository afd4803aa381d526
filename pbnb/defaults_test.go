package pbnb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/table"
)

// earnings returns what a decision with a given sign earns in a row.
func earnings(u pbnb.UtilityBuilder, data *table.Table) func(row, sign int) float64 {
	good, terms := must(u.Positives(data)), must(u.Terms())
	var pays [2][2][]float64
	for a := range pays {
		for y := range pays[a] {
			pays[a][y] = must(data.Eval(terms.Pays[a][y]))
		}
	}
	// An undecided case is scored as if it got the second action.
	return func(row, sign int) float64 { return pays[oneIf(sign <= 0)][1-oneIf(good[row])][row] }
}

// creditPayoff returns the default's mean payoff, with no holdout, over fixed folds: in
// repeat r, the j-th row of each outcome is tested in fold (j + r·⌊j/5⌋) mod 5.
func creditPayoff(t *testing.T, u pbnb.UtilityBuilder, data *table.Table, repeats int) float64 {
	good, earns := must(u.Positives(data)), earnings(u, data)
	var means []float64
	for k := range 5 * repeats {
		var train, test []int
		rank := map[bool]int{}
		for i, is := range good {
			if j := rank[is]; (j+k/5*(j/5))%5 == k%5 {
				test = append(test, i)
			} else {
				train = append(train, i)
			}
			rank[is]++
		}
		mean := 0.0
		for j, d := range must(fitTo(t, pbnb.Gibbs(u).NoHoldout(), must(data.Rows(train))).Decide(must(data.Rows(test)))) {
			mean += earns(test[j], d.Sign) / float64(len(test))
		}
		means = append(means, mean)
	}
	return stat.Mean(means, nil)
}

// By default only Loans is tried, once. PBNB_DEFAULT=1 makes all 85 fits.
func TestDefaultOnCreditData(t *testing.T) {
	german, loans := pbnb.Utility().Outcome("class", "good", "bad"), pbnb.Utility().Outcome("Status", "good", "bad")
	for _, c := range []struct {
		name    string
		utility pbnb.UtilityBuilder
		data    *table.Table
		repeats int
		least   float64
	}{
		{"German 5:1", german.Payoffs(0, -5, -1, 0), datasets.GermanCredit(), 5, -0.555},
		{"German flat", german.Payoffs("0.35 * credit_amount", "-0.75 * credit_amount", 0, 0), datasets.GermanCredit(), 5, 245},
		{"German term", german.Payoffs("0.01 * duration * credit_amount", "-0.75 * credit_amount", 0, 0), datasets.GermanCredit(), 5, 105},
		{"Loans", loans.Payoffs("0.01 * Time * Amount", "-0.75 * Amount", 0, 0), datasets.Loans(), 2, 205.5},
	} {
		if os.Getenv("PBNB_DEFAULT") == "" {
			if c.repeats = 1; c.name != "Loans" {
				continue
			}
		}
		got := creditPayoff(t, c.utility, c.data, c.repeats)
		if t.Logf("%s: %.4f per applicant", c.name, got); !(got >= c.least) {
			t.Errorf("%s: want at least %g", c.name, c.least)
		}
	}
}

// lopsided simulates 5% bad loans, with 12 columns of numbers and 12 categories
// of 9 levels, which encode to 108 variables. Three of them carry a little signal.
func lopsided(n int, rng *rand.Rand) (data *table.Table, bad []float64) {
	numbers, levels := make([][]float64, 12), make([][]string, 12)
	var status []string
	for i := range n {
		for j := range 12 {
			numbers[j], levels[j] = append(numbers[j], rng.NormFloat64()), append(levels[j], fmt.Sprint("level ", rng.IntN(9)))
		}
		bad = append(bad, 1/(1+math.Exp(3.05-0.35*numbers[0][i]+0.25*numbers[1][i]-0.4*float64(oneIf(levels[0][i] == "level 0")))))
		status = append(status, []string{"good", "bad"}[oneIf(rng.Float64() < bad[i])])
	}
	columns := []*table.Column{table.Categories("status", status)}
	for j := range 12 {
		columns = append(columns, table.Numbers(fmt.Sprint("x", j), numbers[j]), table.Categories(fmt.Sprint("c", j), levels[j]))
	}
	return must(table.New(columns...)), bad
}

func TestDefaultDoesNoHarmWhereThereIsLittleSignal(t *testing.T) {
	runs := 1
	if os.Getenv("PBNB_DEFAULT") != "" {
		runs = 10
	}
	for _, cost := range []float64{5, 10} {
		var ratios []float64
		for run := range runs {
			rng := rand.New(rand.NewPCG(uint64(run), 6))
			train, _ := lopsided(2000, rng)
			test, bad := lopsided(2000, rng)
			var earned, always float64
			for i, d := range must(fitTo(t, pbnb.Gibbs(verdicts.Payoffs(1, -cost, 0, 0)), train).Decide(test)) {
				worth := 1 - bad[i] - cost*bad[i]
				earned, always = earned+worth*float64(d.Sign+1)/2, always+worth
			}
			ratios = append(ratios, earned/always)
		}
		ratio := stat.Mean(ratios, nil)
		if t.Logf("cost %g: %.2f%% of what always granting earns, over %d runs", cost, 100*ratio, runs); !(ratio >= 0.99) {
			t.Errorf("cost %g: want at least 99%%", cost)
		}
	}
}
