package pbnb_test

import (
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// A knownSample returns a sample, and each row's true chance of the first outcome.
type knownSample func(n int, seed uint64) (*table.Table, []float64)

// twoGroups has five normal columns, two of which interact, and a group of 30% with higher odds.
func twoGroups(n int, seed uint64) (*table.Table, []float64) {
	rng, rows, chances := rand.New(rand.NewPCG(seed, 31)), make([][]float64, n), make([]float64, n)
	for i := range rows {
		var x []float64
		for range 5 {
			x = append(x, rng.NormFloat64())
		}
		s := float64(oneIf(rng.Float64() < 0.3))
		chances[i] = 1 / (1 + math.Exp(1.5-1.2*x[0]-0.8*x[1]-0.6*x[2]*x[3]-1.5*s))
		rows[i] = append(x, s, float64(oneIf(rng.Float64() < chances[i])))
	}
	return numberTable([]string{"x1", "x2", "x3", "x4", "x5", "s", "y"}, rows), chances
}

// segments has three equal kinds of case, so that all scores tie.
func segments(n int, seed uint64) (*table.Table, []float64) {
	rng, kinds, y, chances := rand.New(rand.NewPCG(seed, 32)), make([]string, n), make([]float64, n), make([]float64, n)
	for i := range kinds {
		k := rng.IntN(3)
		kinds[i], chances[i] = []string{"a", "b", "c"}[k], []float64{0.6, 0.05, 0.05}[k]
		y[i] = float64(oneIf(rng.Float64() < chances[i]))
	}
	return must(table.New(table.Categories("segment", kinds), table.Numbers("y", y))), chances
}

// gainOverDeclining returns what a rule earns over never acting, on cases whose chances are known.
func gainOverDeclining(fit *pbnb.Fit, cases *table.Table, chances []float64) (gain float64) {
	terms, pays := must(fit.Utility().Terms()), map[string][2]float64{}
	for action, name := range terms.Actions {
		pays[name] = [2]float64{must(strconv.ParseFloat(terms.Pays[action][0], 64)), must(strconv.ParseFloat(terms.Pays[action][1], 64))}
	}
	for i, d := range must(fit.Decide(cases)) {
		gain += (chances[i]*pays[d.Action][0] + (1-chances[i])*pays[d.Action][1]) / float64(len(chances))
	}
	return gain
}

var (
	threeToOne = pbnb.Utility().Outcome("y", "1", "0").Payoffs(3, -1, 0, 0)
	segmented  = pbnb.Utility().Outcome("y", "1", "0").Payoffs(10, -1, 0, 0).Budget(0.25)
)

// TestHeadlinesOfConstraints measures the true gains that the manual quotes, over the twenty seeds from
// PBNB_HEADLINES on.
func TestHeadlinesOfConstraints(t *testing.T) {
	from, err := strconv.ParseUint(os.Getenv("PBNB_HEADLINES"), 10, 64)
	if err != nil {
		t.Skip("set PBNB_HEADLINES=6000 to measure the manual's gains under constraints")
	}
	for _, c := range []struct {
		name    string
		utility pbnb.UtilityBuilder
		draw    knownSample
		rows    int
		want    float64
	}{
		{"rate", threeToOne.Budget(0.1), twoGroups, 20_000, 0.205},
		{"precision", threeToOne.MinPrecision(0.7), twoGroups, 20_000, 0.39},
		{"recall", threeToOne.MinRecall(0.95), twoGroups, 20_000, 0.49},
		{"gap", threeToOne.MaxGap("s", 0.1), twoGroups, 20_000, 0.545},
		{"referral", threeToOne.Also("refer", 2.5, -0.4).BudgetOn("refer", 0.1), twoGroups, 20_000, 0.60},
		{"segments", segmented, segments, 4000, 1.15},
	} {
		cases, chances := c.draw(200_000, from+1_000_000)
		t.Run(c.name, func(t *testing.T) {
			var gains []float64
			certified := 0
			for seed := from; seed < from+20; seed++ {
				sample, _ := c.draw(c.rows, seed)
				fit := fitTo(t, pbnb.Gibbs(c.utility).Seed(seed), sample)
				gains, certified = append(gains, gainOverDeclining(fit, cases, chances)), certified+oneIf(fit.Headlines()[0].Rigorous())
			}
			mean, sd := stat.MeanStdDev(gains, nil)
			if t.Logf("true gain %.4f (sd %.2g), certified in %d of 20", mean, sd, certified); !(mean >= c.want) {
				t.Errorf("want a gain of %g", c.want)
			}
		})
	}
}
