package certify

import (
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// lender returns a rule that reads the column interest, and lends where that is over 5.
func lender(t *testing.T, record rule.Record, data *table.Table) *rule.Rule {
	t.Helper()
	voter := learn.DecisionFunc(func(c learn.Case) bool { return c.Float("interest") > 5 })
	return orFail(rule.Trained(record, voter, orFail(data.Select("interest"))(t), sampling.All(data.Len())))(t)
}

func TestAColumnIsReadAsDecisionsOrProbabilities(t *testing.T) {
	// The cutoffs are 0.25, 0.8 and 0.5.
	data := parsed(t, table.Sampling{}, "interest,status,named,predicted,sign,word,chance,gap,score\n"+
		"12,good,lend,good,1,yes,0.3,1,30\n"+
		"1,bad,Refuse,bad,-1,no,0.7,,70\n"+
		"4,good,refuse,bad,-1,no,0.5,0,50\n")
	rewards := orFail(loans.Read(data))(t)
	for _, s := range []Source{
		{Column: "named"}, {Column: "predicted"}, {Column: "sign"}, {Column: "word"}, {Column: "chance", Chances: true},
	} {
		s.Table = data
		got := orFail(s.Votes(t.Context(), rewards, []int{1, 0, 2}))(t).Shares
		if !slices.Equal(got, []float64{0, 1, 0}) {
			t.Errorf("%s: got %v", s.Name(true), got)
		}
	}
	for want, s := range map[string]Source{
		"that is the outcome":   {Column: "status"},
		"row 2 has no decision": {Column: "gap"},
		"ProbabilitiesIn":       {Column: "chance"},
		"not a percentage":      {Column: "score", Chances: true},
	} {
		s.Table = data
		_, err := s.Votes(t.Context(), rewards, sampling.All(3))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got the error %v, want one with %q", s.Name(true), err, want)
		}
	}
}

func TestDecisionsThatCouldMeanEitherActionAreRefused(t *testing.T) {
	spec := loans
	spec.Outcomes = [2]string{"0", "1"} // A 1 predicts a default, or else says to lend.
	if got, err := spec.Decisions(table.Numbers("said", []float64{0, 1}), []int{0, 1}); err == nil {
		t.Errorf("they were read as the actions %v", got)
	}
}

func TestARulesActionsAreMatchedByName(t *testing.T) {
	data := parsed(t, table.Sampling{}, "interest,status\n9,good\n2,bad\n")
	source := Source{Rule: lender(t, rule.Record{Payoffs: loans}, data), Table: data}
	votesUnder := func(actions [2]string) (rule.Votes, error) {
		return source.Votes(t.Context(), payoff.Rewards{Spec: payoff.Spec{Actions: actions}}, []int{0, 1})
	}
	for actions, want := range map[[2]string][]float64{{"lend", "refuse"}: {1, 0}, {"Refuse", "Lend"}: {0, 1}} {
		if got := orFail(votesUnder(actions))(t).Shares; !slices.Equal(got, want) {
			t.Errorf("under the actions %q the shares are %v, want %v", actions, got, want)
		}
	}
	if _, err := votesUnder([2]string{"lend", "wait"}); err == nil {
		t.Error("an action that the rule lacks was accepted")
	}
}

func TestAGuardCountsOnlyUnderTheRulesOwnPayoffs(t *testing.T) {
	record := rule.Record{Payoffs: loans, Policy: rule.Policy{Guard: rule.NewGuard(1, 1)}}
	source := Source{Rule: &rule.Rule{Record: record}}
	if source.Policy(loans).Guard == nil {
		t.Error("the guard is lost under its own payoffs")
	}
	dearer, reversed := loans, loans
	dearer.Pays[0][1] = "-40"
	reversed.Actions = [2]string{"refuse", "lend"}
	for name, policy := range map[string]rule.Policy{
		"other payoffs": source.Policy(dearer),
		"other actions": source.Policy(reversed),
		"a column":      Source{}.Policy(loans),
	} {
		if !policy.Blind || policy.Guard != nil {
			t.Errorf("%s: the policy is taken to be %+v", name, policy)
		}
	}
}

func TestSourcesHaveDistinctNames(t *testing.T) {
	names := Names([]Source{{Column: "a"}, {Column: "a"}, {Column: "a"}, {Column: "a", Label: "the clerk"}})
	if len(setting.Union(names)) != 4 || names[3] != "the clerk" {
		t.Errorf("got %q", names)
	}
}

func TestOnlyRowsBetweenTheFitAndTheFirstGapAreCertified(t *testing.T) {
	timed := table.Sampling{Time: "month"}
	const csv = "interest,month,status\n1,5,\n2,3,good\n3,1,bad\n4,4,good\n5,2,bad\n6,4,\n7,3,bad\n8,6,good\n"
	for _, c := range []struct {
		until    *float64
		interest []float64
	}{
		{nil, []float64{2, 3, 5, 7}},
		{new(2.0), []float64{2, 7}},
		{new(3.0), nil},
	} {
		data := parsed(t, timed, csv)
		record := rule.Record{Payoffs: loans, Sampling: timed, Until: c.until}
		sources := []Source{{Column: "interest"}, {Rule: lender(t, record, data)}}
		kept, err := PrepareEach(data, loans, sources, Names(sources))
		scored, sources := kept.Take(kept.Rows)
		warnings := kept.Warnings
		if (err != nil) != (c.interest == nil) {
			t.Fatalf("want the rows %v, and got the error %v", c.interest, err)
		}
		if err != nil {
			continue
		}
		for _, rows := range []*table.Table{scored, sources[0].Table, sources[1].Table} {
			if got := orFail(rows.RowMajor("interest"))(t); !slices.Equal(got, c.interest) || warnings == nil {
				t.Errorf("got the rows %v with the warnings %q, want %v", got, warnings, c.interest)
			}
		}
	}
	if _, gap, err := FirstGap(parsed(t, table.Sampling{}, csv), loans); gap != -1 || err != nil {
		t.Errorf("a table with no time has a gap at row %d, and the error %v", gap, err)
	}
}
