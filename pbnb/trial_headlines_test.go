package pbnb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// simulatedTrial has eight uniform predictors and equally likely arms, numbered from 0 for the control.
// A customer buys with the control's chance, plus what the treatment adds.
type simulatedTrial struct {
	rows    int
	control func(x []float64) float64
	adds    []func(x []float64) float64
	cost    float64
	spends  bool // Whether a sale is worth min(exp(4 + Z), 500), and not 1.
}

func untreatedChance(x []float64) float64 { return 0.4 + 0.2*x[2] }

var (
	rareSales = simulatedTrial{
		rows: 20_000, control: func(x []float64) float64 { return 0.006 + 0.004*x[2] }, cost: 0.3, spends: true,
		adds: []func([]float64) float64{func([]float64) float64 { return 0.008 }},
	}
	linearEffect = simulatedTrial{
		rows: 5000, control: untreatedChance, cost: 0.05,
		adds: []func([]float64) float64{func(x []float64) float64 { return 0.05 + 0.15*x[0] - 0.1*x[1] }},
	}
	productEffect = simulatedTrial{
		rows: 10_000, control: untreatedChance, cost: 0.05,
		adds: []func([]float64) float64{func(x []float64) float64 { return 0.05 + 0.3*x[0]*x[1] }},
	}
	threeArms = simulatedTrial{
		rows: 12_000, control: untreatedChance, cost: 0.05,
		adds: []func([]float64) float64{
			func(x []float64) float64 { return 0.05 + 0.2*x[0] },
			func(x []float64) float64 { return 0.05 + 0.2*x[1] },
		},
	}
)

func (s simulatedTrial) of(rows int) simulatedTrial {
	s.rows = rows
	return s
}

func (s simulatedTrial) draw(seed uint64) *table.Table {
	rng, rows := rand.New(rand.NewPCG(seed, 29)), make([][]float64, s.rows)
	for i := range rows {
		for range 8 {
			rows[i] = append(rows[i], 2*rng.Float64()-1)
		}
		arm, chance := rng.IntN(len(s.adds)+1), s.control(rows[i])
		if arm > 0 {
			chance += s.adds[arm-1](rows[i])
		}
		reward := float64(oneIf(rng.Float64() < chance))
		if s.spends {
			reward *= min(math.Exp(4+rng.NormFloat64()), 500)
		}
		rows[i] = append(rows[i], float64(arm), reward)
	}
	return numberTable([]string{"x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "arm", "reward"}, rows)
}

func (s simulatedTrial) utility() pbnb.UtilityBuilder {
	u := pbnb.Utility().Reward("reward", 0, 1+499*float64(oneIf(s.spends))).Cost(s.cost)
	for k := range s.adds {
		u = u.Treatment("arm", strconv.Itoa(k+1), fmt.Sprint("1/", len(s.adds)+1))
	}
	return u
}

// gains returns what each action truly earns over the control on some cases, by action and then by row.
func (s simulatedTrial) gains(cases *table.Table) (gains [][]float64) {
	sale := 1.0
	if s.spends { // The mean of a capped lognormal.
		edge := math.Log(500) - 4
		sale = math.Exp(4.5)*distuv.UnitNormal.CDF(edge-1) + 500*distuv.UnitNormal.Survival(edge)
	}
	x1, x2 := columnOf(cases, "x1"), columnOf(cases, "x2")
	for _, adds := range s.adds {
		own := make([]float64, cases.Len())
		for i := range own {
			own[i] = sale*adds([]float64{x1.Float(i), x2.Float(i)}) - s.cost
		}
		gains = append(gains, own)
	}
	return slices.Insert(gains, 1, make([]float64, cases.Len()))
}

// earns returns the true gain over never treating of a rule and of the best rule, on some cases.
func (s simulatedTrial) earns(rule *pbnb.Rule, cases *table.Table) (gain, best float64) {
	gains, chances := s.gains(cases), must(rule.Chances(cases))
	for i := range cases.Len() {
		most := 0.0
		for action := range gains {
			gain += chances[action][i] * gains[action][i] / float64(cases.Len())
			most = max(most, gains[action][i])
		}
		best += most / float64(cases.Len())
	}
	return gain, best
}

// TestHeadlinesOfTrials measures the shares of the best rule's gain that the manual quotes, over the
// 20 seeds from PBNB_HEADLINES on. A stated prior samples a posterior over rules, for comparison.
func TestHeadlinesOfTrials(t *testing.T) {
	from, err := strconv.ParseUint(os.Getenv("PBNB_HEADLINES"), 10, 64)
	if err != nil {
		t.Skip("set PBNB_HEADLINES=7000 to measure the manual's figures for trials")
	}
	for _, c := range []struct {
		name  string
		trial simulatedTrial
		want  float64
	}{{"rare sales", rareSales, 0.95}, {"linear", linearEffect, 0.90}, {"product", productEffect, 0.65}, {"three arms", threeArms, 0.95}} {
		cases := c.trial.of(20_000).draw(0)
		measure := func(t *testing.T, learner pbnb.GibbsBuilder) float64 {
			var shares []float64
			for seed := from; seed < from+20; seed++ {
				gain, best := c.trial.earns(fitTo(t, learner.Holdout(pbnb.Random(0.05)).Seed(seed), c.trial.draw(seed)).Rule, cases)
				shares = append(shares, gain/best)
			}
			t.Logf("mean %.3f, worst %.3f", stat.Mean(shares, nil), slices.Min(shares))
			return stat.Mean(shares, nil)
		}
		t.Run("default/"+c.name, func(t *testing.T) {
			if mean := measure(t, pbnb.Gibbs(c.trial.utility())); !(mean >= c.want) {
				t.Errorf("want %g", c.want)
			}
		})
		if len(c.trial.adds) == 1 {
			t.Run("sampled/"+c.name, func(t *testing.T) {
				measure(t, pbnb.Gibbs(c.trial.utility()).Prior(pbnb.Prior().Degrees(1).Bumps(4).Boosted().Guided()))
			})
		}
	}
}
