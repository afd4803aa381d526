package pbnb_test

import (
	"context"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/table"
)

func certifyOn(b pbnb.CertifyBuilder, rows *table.Table) *pbnb.Certification {
	return surely(b.On(context.Background(), rows))
}

func rowsWhere(t *table.Table, keep func(i int) bool) *table.Table {
	var rows []int
	for i := range t.Len() {
		if keep(i) {
			rows = append(rows, i)
		}
	}
	return surely(t.Rows(rows))
}

// withDecisions writes a rule's decisions in a column, in the given words.
func withDecisions(t *table.Table, rule *pbnb.Rule, name, first, second string) *table.Table {
	var words []string
	for _, d := range surely(rule.Decide(t)) {
		words = append(words, map[int]string{1: first, -1: second}[d.Sign])
	}
	return surely(t.With(table.Categories(name, words)))
}

func TestCertifyOnTheHoldoutRepeatsTheFit(t *testing.T) {
	fit := censusFit(censusModel(ordinaryStakes.utility()).Holdout(pbnb.Random(0.3)))
	held := rowsWhere(censusRows(600, 1), func(i int) bool { return fit.Roles[i] == pbnb.Holdout })
	got := certifyOn(pbnb.Certify(fit).By(bound.MethodBetting), held)
	for i, of := range []string{bound.VoteGain, bound.VoteRegret} {
		c, want := got.Certificates()[i], surely(fit.Bound(of).By(bound.MethodBetting).Certificate())
		if c.Sample = "held-out rows"; !reflect.DeepEqual(c, want) {
			t.Errorf("got %s\nwant %s", c, want)
		}
	}
	// Aimed bets differ in their limits alone, since a fit guesses the variance from its own rows.
	for i, c := range certifyOn(pbnb.Certify(fit), held).Certificates() {
		want := fit.Certificates()[i]
		if c.Sample = "held-out rows"; c.Method == bound.MethodAimedBets {
			c.Lower = want.Lower
		}
		if !reflect.DeepEqual(c, want) {
			t.Errorf("got %s\nwant %s", c, want)
		}
	}
	if !reflect.DeepEqual(got.Scores, *fit.HeldOut) || got.Warnings != nil {
		t.Errorf("scores %+v and warnings %q, want %+v and none", got.Scores, got.Warnings, *fit.HeldOut)
	}
}

func TestCertifyBoundsTheGainOverAColumn(t *testing.T) {
	const repeats = 50
	rows := independent(surely(table.New(
		table.Categories("loan", slices.Repeat([]string{"good", "good", "bad", "bad", "good"}, repeats)),
		table.Categories("new", slices.Repeat([]string{"grant", "refuse", "refuse", "refuse", "Grant"}, repeats)),
		table.Numbers("old", slices.Repeat([]float64{1, 1, 1, 0, 0}, repeats)),
	)))
	payoff := pbnb.Utility().Outcome("loan", "good", "bad").Actions("grant", "refuse").Payoffs(1, -5, 0, 0)
	got := certifyOn(pbnb.Certify(pbnb.DecisionsIn("new")).Against(pbnb.DecisionsIn("old")).Utility(payoff).Unseen().Known("new").Confidence(0.9).By(bound.MethodBetting), rows)
	c := got.Certificates()[0]
	agree(t, "the estimate", c.Estimate, 1)
	agree(t, "the limit", *c.Lower, surely(bound.BettingLower(slices.Repeat([]float64{0, -1, 5, 0, 1}, repeats), -5, 5, 0.1)))
	agree(t, "the baseline's payoff", got.Baselines[0].Score.Payoff, -0.6)
	agree(t, "the payoff", got.Scores.Vote.Payoff, 0.4)
	if !c.Rigorous() || c.Rows != 5*repeats || !strings.Contains(got.Verdict(), `certified to beat the decisions in column "old"`) {
		t.Errorf("%s", got)
	}

	few := certifyOn(pbnb.Certify(pbnb.DecisionsIn("new")).Utility(payoff).Unseen().By(bound.MethodBetting), rowsWhere(rows, func(i int) bool { return i < 10 }))
	needed := surely(few.RowsNeeded(0)).Rows
	enough := certifyOn(pbnb.Certify(pbnb.DecisionsIn("new")).Utility(payoff).Unseen().Known("new").By(bound.MethodBetting), rowsWhere(rows, func(i int) bool { return i < (needed/5+1)*5 }))
	if !strings.Contains(few.Verdict(), "new rows would") || !strings.Contains(enough.Verdict(), "is certified") {
		t.Errorf("with 10 rows: %s\nwith %d: %s", few.Verdict(), needed, enough.Verdict())
	}
}

func TestCertifyTreatsARuleAndItsColumnAlike(t *testing.T) {
	fit, rows := censusFit(censusModel(ordinaryStakes.utility())), censusRows(400, 2)
	// Aimed bets shuffle by what the decisions read, so only this method can give the same limits.
	certificates := func(b pbnb.CertifyBuilder, rows *table.Table) []bound.Certificate {
		return certifyOn(b.Unseen().By(bound.MethodBetting), rows).Certificates()
	}
	want := certificates(pbnb.Certify(fit), rows)
	for i := range want {
		want[i].Scope = "" // A column leaves no case undecided.
	}
	for _, words := range [][2]string{{"ACT", "decline"}, {"1", "-1"}, {"1", "0"}, {"TRUE", "false"}, {"yes", "no"}} {
		written := withDecisions(rows, fit.Rule, "d", words[0], words[1])
		got := certificates(pbnb.Certify(pbnb.DecisionsIn("d")).Against(fit), written)
		if got[0].Estimate != 0 || got[0].Baseline != "the Gibbs rule" || !reflect.DeepEqual(got[1:], want) {
			t.Errorf("decisions written as %q gave %v", words, got)
		}
	}
	// The same payoffs, stated with the actions and outcomes in the other order.
	mirrored := pbnb.Utility().Outcome("y", "0", "1").Actions("decline", "act").Payoffs(0, 0, "-loss", "gain").MaxRegret(3)
	agree(t, "the limit under mirrored payoffs", *certificates(pbnb.Certify(fit).Utility(mirrored), rows)[0].Lower, *want[0].Lower)
}

func TestCertifyNoticesFittedRows(t *testing.T) {
	trained := censusRows(600, 1)
	model := censusModel(ordinaryStakes.utility())
	fit, other := censusFit(model), surely(model.Fit(context.Background(), censusRows(100, 3)))
	path := filepath.Join(t.TempDir(), "rule.json")
	if err := fit.Save(path); err != nil {
		t.Fatal(err)
	}
	loaded := surely(pbnb.Load(path))
	some := rowsWhere(trained, func(i int) bool { return i%3 == 0 })
	fresh := censusRows(300, 2)
	var mixed [][]float64 // One fitted row among the fresh ones, with the columns reversed.
	names := fresh.Names()
	slices.Reverse(names)
	for _, part := range []*table.Table{fresh, surely(trained.Rows([]int{17}))} {
		mixed = slices.AppendSeq(mixed, slices.Chunk(surely(part.RowMajor(names...)), len(names)))
	}

	for _, c := range []struct {
		name   string
		ask    pbnb.CertifyBuilder
		rows   *table.Table
		caveat string // Empty if the first certificate is rigorous.
	}{
		{"new rows", pbnb.Certify(fit), fresh, ""},
		{"new rows that often repeat", pbnb.Certify(fit), surely(fresh.Drop("id")), "often do so by chance"},
		{"those, if they are unseen", pbnb.Certify(fit).Unseen(), surely(fresh.Drop("id")), ""},
		{"the same table", pbnb.Certify(fit), trained, "600 of the 600 rows"},
		{"a part of it", pbnb.Certify(fit.Rule), some, "200 of the 200 rows"},
		{"a rung", pbnb.Certify(surely(fit.AtRung(0))), some, "200 of"},
		{"a baseline that saw them", pbnb.Certify(other).Against(fit), some, "behind the Gibbs rule"},
		{"a loaded rule", pbnb.Certify(loaded), trained, "very table"},
		{"a loaded rule on other rows", pbnb.Certify(loaded), some, "FittedOn"},
		{"a loaded baseline", pbnb.Certify(fit).Against(pbnb.Named("ours", loaded)), fresh, "a part in making ours"},
		{"a loaded rule on unseen rows", pbnb.Certify(loaded).Unseen(), fresh, ""},
		{"a loaded rule that was checked", pbnb.Certify(pbnb.FittedOn(loaded, trained)), fresh, ""},
		{"a loaded rule and its rows", pbnb.Certify(pbnb.FittedOn(loaded, trained)), some, "200 of"},
		{"a column and its rows", pbnb.Certify(pbnb.FittedOn(pbnb.DecisionsIn("d"), trained)).Utility(fit.Utility()), withDecisions(some, loaded, "d", "1", "0"), "200 of"},
		{"ordered rows", pbnb.Certify(censusFit(model.Holdout(pbnb.Last(0.2)))), fresh, "ordered or grouped"},
		{"no ceiling", pbnb.Certify(fit).Utility(pbnb.Utility().Outcome("y", "1", "0").Payoffs("gain", "-loss", 0, 0)), fresh, "MaxRegret"},
	} {
		first := certifyOn(c.ask, c.rows).Certificates()[0]
		if first.Rigorous() != (c.caveat == "") || !strings.Contains(first.String(), c.caveat) {
			t.Errorf("%s: want %q in: %s", c.name, c.caveat, first)
		}
	}

	skipping := certifyOn(pbnb.Certify(fit), surely(table.FromRows(mixed, names...)))
	want := certifyOn(pbnb.Certify(fit), fresh).Certificates()
	for i := range want {
		want[i].Sample = "new rows unlike the fitted ones"
	}
	if !reflect.DeepEqual(skipping.Certificates(), want) || len(skipping.Warnings) != 1 ||
		!strings.Contains(skipping.Warnings[0], "the first is row 301") {
		t.Errorf("without the fitted row: %s\n%q\nwant %s", skipping, skipping.Warnings, want)
	}
	if c := certifyOn(pbnb.Certify(other).Against(fit), some).Certificates()[1]; !c.Rigorous() {
		t.Errorf("a baseline's rows spoilt the rule's own certificate: %s", c)
	}
}

func TestCertifyNoticesFittedRowsAfterARecoding(t *testing.T) {
	trained := censusRows(600, 1)
	fit := censusFit(censusModel(ordinaryStakes.utility()).Predictors("a", "id"))
	recoded := surely(surely(trained.Drop("b")).With(table.Numbers("b", make([]float64, 600))))
	if c := certifyOn(pbnb.Certify(fit), recoded).Certificates()[0]; c.Rigorous() {
		t.Errorf("every row was fitted, and yet: %s", c)
	}
}

func TestCertifyExplainsBadInput(t *testing.T) {
	fit, rows := censusFit(censusModel(ordinaryStakes.utility())), censusRows(4, 2)
	with := func(values ...float64) *table.Table { return surely(rows.With(table.Numbers("d", values))) }
	column := pbnb.Certify(pbnb.DecisionsIn("d")).Utility(fit.Utility())
	zeroFirst := pbnb.Utility().Outcome("y", "0", "1").ZeroOne()
	for want, c := range map[string]struct {
		ask  pbnb.CertifyBuilder
		rows *table.Table
	}{
		"Certify(…): there is no rule": {pbnb.CertifyBuilder{}, rows},
		"there is no rule":             {pbnb.Certify((*pbnb.Fit)(nil)), rows},
		"Against(…): there is no rule": {pbnb.Certify(fit).Against(&pbnb.Rule{}), rows},
		"every row has been seen":      {pbnb.Certify(fit).SkipSeen(), censusRows(600, 1)},
		"no table":                     {pbnb.Certify(fit), nil},
		"no rows":                      {pbnb.Certify(fit), &table.Table{}},
		"Confidence(0)":                {pbnb.Certify(fit).Confidence(0), rows},
		"state them with Utility":      {pbnb.Certify(pbnb.DecisionsIn("d")), rows},
		`Outcome("y")`:                 {pbnb.Certify(fit), surely(rows.Drop("y"))},
		"MaxRegret(0.1)":               {column.Utility(fit.Utility().MaxRegret(0.1)), with(1, 0, 0, 1)},
		"name them alike":              {pbnb.Certify(fit).Utility(zeroFirst.Actions("go", "stay")), rows},
		`column "d"`:                   {column, rows},
		"row 3 has no decision":        {column, with(1, 0, math.NaN(), 1)},
		"turn a score into decisions":  {column, with(0.2, 0.9, 0.4, 1)},
		"and the opposite":             {column.Utility(zeroFirst), with(1, 0, 0, 1)},
		"that is the outcome":          {pbnb.Certify(pbnb.DecisionsIn("y")).Against(fit), rows},
	} {
		if _, err := c.ask.On(context.Background(), c.rows); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
	var none *pbnb.Certification
	if _, err := none.RowsNeeded(0); err == nil || none.Certificates() != nil || none.String() == "" {
		t.Error("a nil certification should be empty, and say so")
	}
}
