package pbnb_test

import (
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/table"
)

// designed has weights of 1 or 3, and three rows for each unit, numbered from a first one.
func designed(r trap, n, first int) *table.Table {
	return must(loansUpTo4000(r, n).With(
		column("w", n, func(int) float64 { return 1 + 2*r.flip(0.5) }),
		column("unit", n, func(i int) float64 { return float64(first + i%(n/3)) }),
		column("week", n, func(i int) float64 { return float64(first + i/10) })))
}

func TestLimitsIgnoreTheOrderOfTheRows(t *testing.T) {
	r := newTrap(t, 12)
	fit, rows := fitTo(t, pbnb.ML(smallLoans).Predictors("x"), loansUpTo4000(r, 100)), designed(r, 90, 0)
	for _, s := range []table.Sampling{
		{}, {Weights: "w", MaxWeight: 3}, {Prevalence: 0.5}, {Clusters: "unit", MaxCluster: 3},
		{Weights: "w", MaxWeight: 3, Clusters: "unit", MaxCluster: 3},
	} {
		data := must(rows.Sampled(s))
		want := certifyOn(pbnb.Certify(fit), data).Certificates()
		for range 3 {
			got := certifyOn(pbnb.Certify(fit), must(data.Rows(r.Perm(data.Len())))).Certificates()
			if !slices.EqualFunc(got, want, func(a, b bound.Certificate) bool { return a.String() == b.String() }) || *got[0].Lower != *want[0].Lower {
				t.Errorf("%s: got %s, and in another order %s", s, want, got)
			}
		}
	}
}

func TestNoLimitPassesItsEstimate(t *testing.T) {
	r, capped := newTrap(t, 13), 0
	question := pbnb.Certify(pbnb.DecisionsIn("act")).Utility(winOrLose).Unseen().Confidence(0.55)
	for range 60 {
		for _, c := range certifyOn(question, must(r.usualRows(30).Derive("act", "x > 0"))).Certificates() {
			if *c.Lower > c.Estimate || c.Upper != nil && *c.Upper < c.Estimate {
				t.Fatal(c)
			}
			capped += oneIf(c.Of == bound.VoteGain && *c.Lower == c.Estimate)
		}
	}
	if capped == 0 {
		t.Error("no run of bets passed its estimate, so this shows nothing")
	}
}

func TestALoadedRuleIsToldWhichRowsAreNew(t *testing.T) {
	r := newTrap(t, 14)
	old, later := untidy(r, 100, newYear), untidy(r, 60, newYear.AddDate(1, 0, 0))
	plain := func(data *table.Table) *table.Table { return must(data.Select(usualNames...)) }
	grown, fit := must(old.Append(later)), fitTo(t, pbnb.ML(winOrLose), plain(old))
	rule, timed := saved(t, fit), saved(t, fitTo(t, pbnb.ML(winOrLose), old))
	fewValues := func(data *table.Table) *table.Table { return must(must(data.Derive("x", "x > 0")).Select("x", "y")) }
	discrete := fitTo(t, pbnb.ML(winOrLose), fewValues(old))
	for name, c := range map[string]struct {
		question pbnb.CertifyBuilder
		on       *table.Table
		rows     int
		remedy   string
	}{
		"told nothing":           {pbnb.Certify(rule), plain(later), 60, "--unseen"},
		"unseen":                 {pbnb.Certify(rule).Unseen(), plain(later), 60, ""},
		"its own, called unseen": {pbnb.Certify(rule).Unseen(), plain(old), 100, "flatters"},
		"given the old rows":     {pbnb.Certify(pbnb.FittedOn(rule, plain(old))), plain(grown), 60, ""},
		"given other rows":       {pbnb.Certify(pbnb.FittedOn(rule, plain(later))), plain(grown), 100, "not those behind"},
		"given more rows":        {pbnb.Certify(pbnb.FittedOn(rule, plain(must(old.Append(r.usualRows(9)))))), plain(grown), 60, ""},
		"a time in days":         {pbnb.Certify(timed), must(grown.With(column("opened", 160, func(i int) float64 { return float64(45000 + i) }))), 160, "--unseen"},
		"a fit":                  {pbnb.Certify(fit), plain(grown), 60, ""},
		"a fit, on its own":      {pbnb.Certify(fit), plain(old), 100, "no row is new"},
		"shown by the time":      {pbnb.Certify(timed), grown, 60, ""},
		"few values":             {pbnb.Certify(discrete), fewValues(later), 60, "by chance"},
		"few values, unseen":     {pbnb.Certify(discrete).Unseen(), fewValues(later), 60, ""},
		"few values, grown":      {pbnb.Certify(discrete), fewValues(grown), 60, ""},
	} {
		gain := certifyOn(c.question, c.on).Headlines()[0]
		if gain.Rows != c.rows || gain.Rigorous() != (c.remedy == "") || c.remedy != "" && !says(gain.Caveats, c.remedy) {
			t.Errorf("%s: %s", name, gain)
		}
	}
}

func TestCertifyInheritsTheSampling(t *testing.T) {
	r := newTrap(t, 15)
	old, later := designed(r, 300, 0), designed(r, 90, 1000)
	for _, s := range []table.Sampling{
		{Weights: "w", MaxWeight: 4}, {Clusters: "unit", MaxCluster: 5}, {Clusters: "unit"}, {Time: "week"},
		{Time: "week", Clusters: "week", MaxCluster: 12},
	} {
		rule := saved(t, fitTo(t, logitHalved(smallLoans).Predictors("x"), must(old.Sampled(s))))
		question := pbnb.Certify(rule).Unseen()
		got, stated := certifyOn(question, later), certifyOn(question, must(later.Sampled(s)))
		gain := got.Headlines()[0]
		if got.Sampling() != s || got.Notes == nil || !gain.Rigorous() || gain.String() != stated.Headlines()[0].String() {
			t.Errorf("%s: got %s, and when it is stated %s", s, got, stated)
		}
		if (got.Monitor != nil) != (s.Time != "") || got.Monitor != nil && got.Monitor.Level != max(*rule.Headlines()[0].Lower, 0) {
			t.Errorf("%s: the monitor is %v", s, got.Monitor)
		}
		bare := must(later.Drop("w", "unit", "week"))
		if gain := certifyOn(question, bare).Headlines()[0]; !says(gain.Caveats, "own rows had", "Independent") {
			t.Errorf("%s, without its column: %s", s, gain)
		}
		if gain := certifyOn(question, must(bare.Sampled(table.Sampling{Independent: true}))).Headlines()[0]; !gain.Rigorous() {
			t.Errorf("%s, on independent rows: %s", s, gain)
		}
	}
}

func TestMonitoringNeverStopsInSilence(t *testing.T) {
	r := newTrap(t, 16)
	fit, rows := fitTo(t, pbnb.ML(smallLoans).Predictors("x"), loansUpTo4000(r, 100)), designed(r, 90, 0)
	clustered := certifyOn(pbnb.Certify(fit), must(rows.Sampled(table.Sampling{Time: "week", Clusters: "unit", MaxCluster: 3})))
	if m := clustered.Monitor; m == nil || len(m.Looks) != 9 || !says(m.Caveats, "No theorem") {
		t.Errorf("with clusters, want an indicative monitor: %v", m)
	}
	weighted := certifyOn(pbnb.Certify(fit), must(rows.Sampled(table.Sampling{Time: "week", Weights: "w", MaxWeight: 3})))
	if weighted.Monitor != nil || !says(weighted.Warnings, "no monitoring") {
		t.Errorf("with weights: %q", weighted.Warnings)
	}
}
