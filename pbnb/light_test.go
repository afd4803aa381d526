package pbnb

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// loansRule returns the rule of pbnb demo as Load reads it, and the size of its file.
func loansRule(tb testing.TB) (*Rule, int64) {
	payoff := Utility().Outcome("Status", "good", "bad").Payoffs("0.01 * Time * Amount", "-0.75 * Amount", 0, 0).MaxRegret(4500)
	return reloaded(tb, orFail(Gibbs(payoff).Holdout(Random(0.5)).Seed(7).Fit(tb.Context(), datasets.Loans()))(tb))
}

func reloaded(tb testing.TB, fit *Fit) (*Rule, int64) {
	path := filepath.Join(tb.TempDir(), "rule")
	if err := fit.Save(path); err != nil {
		tb.Fatal(err)
	}
	return orFail(Load(path))(tb), orFail(os.Stat(path))(tb).Size()
}

func TestTheLoansRuleIsLight(t *testing.T) {
	if _, size := loansRule(t); size > 200_000 {
		t.Errorf("the rule takes %d bytes, want at most 200,000", size)
	}
}

// One row and many take different paths through the trees and the voters.
func TestARowIsDecidedAloneAsAmongOthers(t *testing.T) {
	data := curved.rows(t, 2, 1200, 5)
	fit := orFail(Gibbs(guessing).Fit(t.Context(), data))(t)
	rule, _ := reloaded(t, fit)
	if rule.core.Encoder.Boosted == nil {
		t.Fatal("the rule has no trees")
	}
	doubtful := 0
	for i, want := range orFail(fit.Decide(data))(t) {
		if got := orFail(rule.Decide(orFail(data.Rows([]int{i}))(t)))(t)[0]; got != want {
			t.Fatalf("row %d: %+v alone, and %+v among the others", i, got, want)
		}
		doubtful += int(arith.Indicator(want.VoteShare > 0.1 && want.VoteShare < 0.9))
	}
	if doubtful < 20 {
		t.Errorf("the voters disagree on only %d rows", doubtful)
	}
}

// BenchmarkDecide times two saved rules on one row and on 100,000: that of pbnb demo,
// and one with boosted trees.
func BenchmarkDecide(b *testing.B) {
	run := func(b *testing.B, rule *Rule, size int64, data *table.Table) {
		rng, many := sampling.Stream(1, "rows"), make([]int, 100_000)
		for j := range many {
			many[j] = rng.IntN(data.Len())
		}
		for _, c := range []struct {
			name string
			rows []int
		}{{"one row", many[:1]}, {"100000 rows", many}} {
			rows := orFail(data.Rows(c.rows))(b)
			b.Run(c.name, func(b *testing.B) {
				for b.Loop() {
					orFail(rule.Decide(rows))(b)
				}
				b.ReportMetric(float64(size)/1e6, "MB-saved")
			})
			b.Run(c.name+" forecast", func(b *testing.B) {
				for b.Loop() {
					orFail(rule.Forecast(rows))(b)
				}
			})
		}
	}
	b.Run("Loans", func(b *testing.B) {
		rule, size := loansRule(b)
		run(b, rule, size, datasets.Loans())
	})
	b.Run("boosted", func(b *testing.B) {
		data := curved.rows(b, 1, 10_000, 5)
		rule, size := reloaded(b, orFail(Gibbs(guessing).NoHoldout().Fit(b.Context(), data))(b))
		run(b, rule, size, data)
	})
}
