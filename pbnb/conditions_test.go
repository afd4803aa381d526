package pbnb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Each test here simulates a mistake under which no rule truly gains anything. It
// requires that the mistake fools the arithmetic, and that no run is both fooled
// and marked rigorous.

// noise returns rows of normal predictors, and an outcome that ignores them.
func noise(rng *rand.Rand, n, columns int, rate float64) *table.Table {
	y := make([]float64, n)
	for i := range y {
		y[i] = float64(oneIf(rng.Float64() < rate))
	}
	return must(coinFlips(columns).draw(n, rng).With(table.Numbers("y", y)))
}

func column(name string, n int, value func(i int) float64) *table.Column {
	values := make([]float64, n)
	for i := range values {
		values[i] = value(i)
	}
	return table.Numbers(name, values)
}

var (
	yesOrNo = pbnb.Utility().Outcome("y", "1", "0")
	half    = pbnb.Random(0.5)
)

func memoriser(u pbnb.UtilityBuilder) pbnb.ForestBuilder {
	return pbnb.Forest(u).Trees(10).MinLeaf(1).SampleShare(1).EqualWeights()
}

// neverFalse runs a mistake 20 times. Every positive limit must name the remedy.
func neverFalse(t *testing.T, remedy string, run func(rng *rand.Rand) bound.Certificate) {
	t.Helper()
	fooled := 0
	for seed := range uint64(20) {
		if c := run(rand.New(rand.NewPCG(seed, 14))); !(*c.Lower <= 0) {
			if fooled++; !strings.Contains(strings.Join(c.Caveats, " "), remedy) {
				t.Errorf("run %d: want %q in: %s", seed, remedy, c)
			}
		}
	}
	if fooled < 10 {
		t.Errorf("only %d of 20 runs were fooled, so this shows little", fooled)
	}
}

// madeTrue runs a mistake 20 times. It must fool the arithmetic if the rows are stated to be
// independent, and no more often than chance allows if they are left to be judged by their looks.
func madeTrue(t *testing.T, l pbnb.Learner, draw func(rng *rand.Rand) *table.Table, check func(*pbnb.Fit) bool) {
	t.Helper()
	const runs = 20
	overruled, fooled := 0, 0
	for seed := range uint64(runs) {
		data := draw(rand.New(rand.NewPCG(seed, 14)))
		overruled += oneIf(*fitTo(t, l, independent(data)).Headlines()[0].Lower > 0)
		fit := fitTo(t, l, data)
		fooled += oneIf(!(*fit.Headlines()[0].Lower <= 0))
		if !check(fit) {
			t.Errorf("run %d: %s", seed, fit)
		}
	}
	if overruled < runs/2 || tooOften(fooled, runs, 0.05) {
		t.Errorf("of %d runs, %d were fooled, and %d if the rows were called independent", runs, fooled, overruled)
	}
}

func TestCopiedRowsAreClustered(t *testing.T) {
	for name, copies := range map[string]func(y float64) int{
		"oversampling": func(y float64) int { return 1 + 9*int(y) },
		"a join":       func(float64) int { return 8 },
	} {
		t.Run(name, func(t *testing.T) {
			madeTrue(t, memoriser(yesOrNo.ZeroOne()).Exclude("row").Holdout(half), func(rng *rand.Rand) *table.Table {
				data := noise(rng, 200, 4, map[string]float64{"oversampling": 0.1, "a join": 0.5}[name])
				var rows []int
				for i := range data.Len() {
					rows = append(rows, slices.Repeat([]int{i}, copies(columnOf(data, "y").Float(i)))...)
				}
				return must(must(data.Rows(rows)).With(column("row", len(rows), func(i int) float64 { return float64(i) })))
			}, func(fit *pbnb.Fit) bool {
				// No clusters can restore the outcomes' shares.
				doubted := strings.Contains(fit.Headlines()[0].String(), "original rows")
				return fit.Sampling().Clusters != "" && doubted == (name == "oversampling")
			})
		})
	}
}

func TestRepeatedCustomersAreClustered(t *testing.T) {
	madeTrue(t, memoriser(yesOrNo.ZeroOne()).Exclude("customer").Holdout(half), func(rng *rand.Rand) *table.Table {
		const customers, months = 150, 6
		digits := []float64{10, 1e12}[rng.IntN(2)] // The monthly columns have ties, or none.
		rows := slices.Repeat(rng.Perm(customers), months)
		return must(must(noise(rng, customers, 3, 0.5).Rows(rows)).With(
			column("customer", len(rows), func(i int) float64 { return float64(rows[i]) }),
			column("balance", len(rows), func(int) float64 { return math.Round(digits * rng.NormFloat64()) }),
			column("spent", len(rows), func(int) float64 { return math.Round(digits * rng.NormFloat64()) })))
	}, func(fit *pbnb.Fit) bool {
		// Where the monthly columns never tie, a customer's rows are taken for copies, which serves as well.
		return fit.Sampling().Clusters != "" && fit.HeldOut.Rows == 450 && fit.Headlines()[0].Rigorous()
	})
}

// loanBook has noise for predictors, and what each loan lost. In a good one that is none.
func loanBook(rng *rand.Rand, none float64) *table.Table {
	data := noise(rng, 400, 2, 0.7)
	lent := column("lent", 400, func(int) float64 { return 500 + 500*rng.Float64() })
	lost := column("lost", 400, func(i int) float64 {
		return []float64{lent.Float(i) * (0.3 + 0.7*rng.Float64()), none}[int(columnOf(data, "y").Float(i))]
	})
	profit := column("profit", 400, func(i int) float64 {
		return []float64{-lost.Float(i), 0.2 * lent.Float(i)}[int(columnOf(data, "y").Float(i))]
	})
	return must(data.With(lent, lost, profit))
}

var writtenOff = yesOrNo.Payoffs("0.2 * lent", "-lost", 0, 0).MaxRegret(1000)

func TestAColumnKnownOnlyAfterwardsIsNeverRigorous(t *testing.T) {
	inPayoff := pbnb.ML(writtenOff).Predictors("x1", "x2")
	neverFalse(t, "Blind", func(rng *rand.Rand) bound.Certificate {
		return fitTo(t, inPayoff.Holdout(half), loanBook(rng, 0)).Headlines()[0]
	})
	neverFalse(t, "Exclude", func(rng *rand.Rand) bound.Certificate {
		return fitTo(t, pbnb.OccamTree(yesOrNo.ZeroOne()).Predictors("x1", "lost"), loanBook(rng, 0)).Headlines()[0]
	})
	neverFalse(t, "Blind", func(rng *rand.Rand) bound.Certificate {
		return certifyOn(pbnb.Certify(saved(t, fitTo(t, inPayoff, loanBook(rng, 0)))), loanBook(rng, 0)).Headlines()[0]
	})
	neverFalse(t, "Blind", func(rng *rand.Rand) bound.Certificate {
		return certifyOn(pbnb.Certify(pbnb.ProbabilitiesIn("p")).Utility(writtenOff), must(loanBook(rng, 0).Derive("p", "0.1"))).Headlines()[0]
	})
}

// The column is known afterwards, but is too often 0 to give the outcome away.
func TestARealisedPayoffIsNoPredictorOfABlindRule(t *testing.T) {
	draw := func(rng *rand.Rand) *table.Table {
		data := noise(rng, 4000, 1, 0.7)
		return must(data.With(column("lost", 4000, func(i int) float64 {
			return (1 - columnOf(data, "y").Float(i)) * float64(oneIf(rng.Float64() < 0.17)) * (1000 + 4000*rng.Float64())
		})))
	}
	blind := pbnb.ML(yesOrNo.Payoffs(300, "-100 - lost", 0, 0).MaxRegret(6000)).Blind()
	neverFalse(t, "Exclude", func(rng *rand.Rand) bound.Certificate {
		return fitTo(t, blind.Holdout(half), draw(rng)).Headlines()[0]
	})
}

func TestAnotherToolsCopyOfTheOutcomeIsNeverRigorous(t *testing.T) {
	for _, d := range []pbnb.Decider{pbnb.DecisionsIn("p"), pbnb.ProbabilitiesIn("p")} {
		neverFalse(t, "gives the outcome away", func(rng *rand.Rand) bound.Certificate {
			data := noise(rng, 200, 1, 0.5)
			rows := independent(must(data.With(column("p", 200, columnOf(data, "y").Float))))
			return certifyOn(pbnb.Certify(d).Utility(yesOrNo.ZeroOne()).Unseen(), rows).Headlines()[0]
		})
	}
}

func TestAnUnderstatedDivergenceIsRefuted(t *testing.T) {
	neverFalse(t, "contradict", func(rng *rand.Rand) bound.Certificate {
		recall := trainerFunc(func(p learn.Problem) learn.Result {
			seen := map[float64]bool{}
			for i := range p.Len() {
				seen[columnOf(p.Cases().Predictors, "x1").Float(i)] = p.Row(i).First
			}
			return learn.Result{Voter: learn.DecisionFunc(func(c learn.Case) bool { return seen[c.Float("x1")] }), Evidence: &learn.Evidence{}}
		})
		fit := fitTo(t, pbnb.Custom("Recall", yesOrNo.ZeroOne(), recall).Preparation(0.3).Holdout(half), noise(rng, 600, 1, 0.5))
		return must(fit.Bound(bound.GibbsGain).Certificate())
	})
}

func TestRealisedPayoffsServeABlindRule(t *testing.T) {
	var want bound.Certificate
	for i, c := range []struct {
		utility pbnb.UtilityBuilder
		none    float64
	}{{writtenOff, 0}, {writtenOff, math.NaN()}, {yesOrNo.Payoffs("profit", "profit", 0, 0).MaxRegret(1000), 0}} {
		data, logit := loanBook(rand.New(rand.NewPCG(1, 2)), c.none), pbnb.ML(c.utility).Predictors("x1", "x2").Holdout(half)
		fit := fitTo(t, logit.Blind(), data)
		if got := fit.Headlines()[0]; i == 0 {
			want = got
		} else if _, err := logit.Fit(t.Context(), data); !reflect.DeepEqual(got, want) || err == nil || !strings.Contains(err.Error(), "Blind") {
			t.Errorf("case %d: %s\nwant %s\nand when it is not blind: %v", i, got, want, err)
		}
		fresh := certifyOn(pbnb.Certify(fit), loanBook(rand.New(rand.NewPCG(3, 4)), c.none)).Headlines()[0]
		if !want.Rigorous() || !(*want.Lower <= 0) || !fresh.Rigorous() || fit.Data.NoChoice > 0 {
			t.Errorf("case %d: %s\n%s", i, fit, fresh)
		}
		must(pbnb.Compare(c.utility, data).Learner("blind", logit.Blind()).Run(t.Context()))
	}
}

func saved(t *testing.T, fit *pbnb.Fit) *pbnb.Rule {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rule")
	if err := fit.Save(path); err != nil {
		t.Fatal(err)
	}
	return must(pbnb.Load(path))
}

// coarse rounds the predictors to their signs, so that rows often repeat.
func coarse(data *table.Table) *table.Table {
	for _, name := range data.Names()[1:] {
		data = must(data.Derive(name, name+" > 0"))
	}
	return data
}

func TestTheTrainingTableInAnotherOrderIsNeverRigorous(t *testing.T) {
	for _, way := range []string{"fitted", "loaded", "loaded, with other rows"} {
		neverFalse(t, "flatters", func(rng *rand.Rand) bound.Certificate {
			data := coarse(noise(rng, 400, 7, 0.5))
			fit := fitTo(t, memoriser(yesOrNo.ZeroOne()), data)
			rule, names := pbnb.Decider(fit), data.Names()
			if slices.Reverse(names); way != "fitted" {
				rule = saved(t, fit)
			}
			if way == "loaded, with other rows" {
				rule = pbnb.FittedOn(rule, noise(rng, 5, 7, 0.5))
			}
			return certifyOn(pbnb.Certify(rule), must(must(must(data.Rows(rng.Perm(400))).Select(names...)).Derive("extra", "1"))).Headlines()[0]
		})
	}
}

// With few fitted rows of few values, new rows equal them by chance. Dropping those
// that share the outcome too would leave just the rows that a rival gets wrong.
func TestSkipSeenNeverSelectsOnTheOutcome(t *testing.T) {
	runs, wrong, skipped := 30, 0, 0
	for seed := range uint64(runs) {
		rng := rand.New(rand.NewPCG(seed, 15))
		fitted, fresh := coarse(noise(rng, 30, 8, 0.5)), coarse(noise(rng, 6000, 8, 0.5))
		rival := fitTo(t, memoriser(yesOrNo.ZeroOne()), fitted)
		c := certifyOn(pbnb.Certify(pbnb.DecisionsIn("x1")).Against(rival).Unseen().SkipSeen(), fresh).Headlines()[0]
		wrong, skipped = wrong+oneIf(c.Rigorous() && !(*c.Lower <= 0)), skipped+oneIf(c.Rows < 6000 || !c.Rigorous())
	}
	if tooOften(wrong, runs, 0.05) || skipped > runs/10 {
		t.Errorf("of %d runs on fresh rows, %d were false, and %d took some for old", runs, wrong, skipped)
	}

	// Where old rows are there, their twins with the other outcome go too.
	rng := rand.New(rand.NewPCG(1, 16))
	for columns, rigorous := range map[int]bool{20: true, 9: false} {
		all := coarse(noise(rng, 300, columns, 0.5))
		fit := fitTo(t, pbnb.ML(yesOrNo.ZeroOne()).Ridge(1), rowsWhere(all, func(i int) bool { return i < 100 }))
		rows := must(all.Rows(append([]int{0}, rng.Perm(300)...)))
		rows = must(rows.With(column("y", 301, func(i int) float64 { return math.Abs(columnOf(rows, "y").Float(i) - float64(oneIf(i == 0))) })))
		if c := certifyOn(pbnb.Certify(fit).SkipSeen(), rows).Headlines()[0]; c.Rigorous() != rigorous || rigorous && c.Rows != 200 {
			t.Errorf("%d columns: %s", columns, c)
		}
	}
}

func TestARuleWorseThanAConstantIsWarnedOf(t *testing.T) {
	contrary := learn.DecisionFunc(func(c learn.Case) bool { return c.Float("chance") < 0.5 })
	for want, l := range map[bool]pbnb.Learner{true: pbnb.Custom("Contrary", lending, contrary), false: logitFor(lending)} {
		if warnings := fitTo(t, l, applicants(200, 1)).Warnings; strings.Contains(strings.Join(warnings, " "), "earns less than") != want {
			t.Errorf("the warnings are %q", warnings)
		}
	}
}

func TestTheEmbeddedDataRaiseNoCaveat(t *testing.T) {
	german := pbnb.Utility().Outcome("class", "good", "bad").Payoffs("0.35 * credit_amount", "-0.75 * credit_amount", 0, 0).MaxRegret(15000)
	for _, fit := range []*pbnb.Fit{fitTo(t, pbnb.ML(cappedLoans).Holdout(half), datasets.Loans()), fitTo(t, pbnb.ML(german).Holdout(half), datasets.GermanCredit())} {
		if c := fit.Headlines()[0]; !c.Rigorous() {
			t.Errorf("%s", c)
		}
	}
}

// Few kinds of case repeat by chance, and the more so if some columns follow from others.
func TestIndependentRowsOfFewKindsAreTakenAsTheyAre(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 18))
	dummies := noise(rng, 1000, 1, 0.1)
	for _, name := range []string{"region", "job", "home"} {
		level := column(name, 1000, func(int) float64 { return float64(rng.IntN(4)) })
		for k := range 4 {
			dummies = must(dummies.With(column(fmt.Sprint(name, k), 1000, func(i int) float64 {
				return float64(oneIf(level.Float(i) == float64(k)))
			})))
		}
	}
	for name, data := range map[string]*table.Table{
		"a number and three categories as dummies": dummies,
		"a census of 200 kinds":                    must(censusRows(600, 1).Sampled(table.Sampling{})),
	} {
		if fit := fitTo(t, pbnb.ML(yesOrNo.ZeroOne()).Ridge(1).Holdout(half), data); !fit.Sampling().Plain() {
			t.Errorf("%s: %q\n%s", name, fit.Notes, fit.Headlines()[0])
		}
	}
}
