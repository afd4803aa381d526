package learntest_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/learn/learntest"
	"github.com/pbnb/pbnb/pbnb/table"
)

var lending = pbnb.Utility().Outcome("Status", "good", "bad").Payoffs("0.01 * Time * Amount", "-0.75 * Amount", 0, 0).MaxRegret(4500)

func someLoans(t *testing.T) *table.Table {
	rows, err := datasets.Loans().Rows(rand.New(rand.NewPCG(1, 2)).Perm(4000)[:120])
	if err == nil {
		rows, err = rows.Select("Status", "Time", "Amount", "Seniority", "Records")
	}
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestOurLearnersKeepTheContract(t *testing.T) {
	for name, build := range map[string]func(pbnb.Split) pbnb.Learner{
		"Gibbs":     func(h pbnb.Split) pbnb.Learner { return pbnb.Gibbs(lending).Particles(32).Holdout(h) },
		"PB-GP":     func(h pbnb.Split) pbnb.Learner { return pbnb.PBGP(lending).Predictors("Records").Holdout(h) },
		"PB-NP":     func(h pbnb.Split) pbnb.Learner { return pbnb.PBNP(lending).Lambda(10, 100).Starts(2).Holdout(h) },
		"ML":        func(h pbnb.Split) pbnb.Learner { return pbnb.ML(lending).Ridge().Holdout(h) },
		"MU":        func(h pbnb.Split) pbnb.Learner { return pbnb.MU(lending).Holdout(h) },
		"MU-SMD":    func(h pbnb.Split) pbnb.Learner { return pbnb.MUSMD(lending).Predictors("Time").Degree(2).Holdout(h) },
		"Forest":    func(h pbnb.Split) pbnb.Learner { return pbnb.Forest(lending).Trees(8).Holdout(h) },
		"Occam":     func(h pbnb.Split) pbnb.Learner { return pbnb.OccamTree(lending).Holdout(h) },
		"Recursive": func(h pbnb.Split) pbnb.Learner { return pbnb.Recursive(lending).Holdout(h) },
		"Constant":  func(h pbnb.Split) pbnb.Learner { return pbnb.Constant(lending).Holdout(h) },
		"a function": func(h pbnb.Split) pbnb.Learner {
			return pbnb.Custom("Senior", lending, learn.DecisionFunc(func(c learn.Case) bool { return c.Float("Seniority") > 2 })).Holdout(h)
		},
	} {
		if name == "PB-GP" && testing.Short() {
			continue
		}
		if err := learntest.Check(t.Context(), someLoans(t), build); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

type trainerFunc func(learn.Problem) learn.Voter

func (f trainerFunc) Train(_ context.Context, p learn.Problem, _ job.Options) (learn.Result, error) {
	return learn.Result{Voter: f(p)}, nil
}

type voterFunc func(rows int) float64

func (f voterFunc) Vote(_ context.Context, cases learn.Cases) ([]float64, error) {
	return slices.Repeat([]float64{f(cases.Len())}, cases.Len()), nil
}

func share(s float64) learn.Voter { return voterFunc(func(int) float64 { return s }) }

type learnerFunc func(context.Context, *table.Table) (*pbnb.Fit, error)

func (f learnerFunc) Fit(ctx context.Context, t *table.Table, _ ...job.Options) (*pbnb.Fit, error) {
	return f(ctx, t)
}

func TestEachBreachIsFound(t *testing.T) {
	custom := func(f trainerFunc) func(pbnb.Split) pbnb.Learner {
		return func(h pbnb.Split) pbnb.Learner { return pbnb.Custom("Faulty", lending, f).Holdout(h) }
	}
	calls := 0.0
	for want, build := range map[string]func(pbnb.Split) pbnb.Learner{
		"one seed, one rule": custom(func(learn.Problem) learn.Voter { calls++; return share(1 / calls) }),
		"row by row":         custom(func(learn.Problem) learn.Voter { return voterFunc(func(n int) float64 { return 1 / float64(n) }) }),
		"degenerate tables: it panics": custom(func(p learn.Problem) learn.Voter {
			p.Row(5)
			return share(1)
		}),
		"want from 0 to 1":    custom(func(learn.Problem) learn.Voter { return share(2) }),
		"no Voter":            custom(func(learn.Problem) learn.Voter { return nil }),
		"ignores the holdout": func(pbnb.Split) pbnb.Learner { return pbnb.Constant(lending) },
		"the holdout: row": func(h pbnb.Split) pbnb.Learner {
			return learnerFunc(func(ctx context.Context, all *table.Table) (*pbnb.Fit, error) {
				amounts, _ := all.RowMajor("Amount")
				return custom(func(learn.Problem) learn.Voter { return share(1 / floats.Sum(amounts)) })(h).Fit(ctx, all)
			})
		},
		"stopping": func(h pbnb.Split) pbnb.Learner {
			return learnerFunc(func(ctx context.Context, all *table.Table) (*pbnb.Fit, error) {
				return pbnb.Constant(lending).Holdout(h).Fit(context.WithoutCancel(ctx), all)
			})
		},
	} {
		if err := learntest.Check(t.Context(), someLoans(t), build); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
