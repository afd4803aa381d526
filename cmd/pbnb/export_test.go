package main

import (
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
)

func TestExportPrintsTheRulesQuery(t *testing.T) {
	const path = "../../pbnb/testdata/format3/referral.rule"
	rule := must(pbnb.Load(path))
	for want, flags := range map[string][]string{
		must(rule.SQL(pbnb.DuckDB, "cases")):        {"--sql", "DuckDB"},
		must(rule.SQL(pbnb.Postgres, "risk.loans")): {"--sql", "postgres", "--from", "risk.loans"},
	} {
		if status, out, log := invokeOn(t, "", append([]string{"export", path}, flags...)...); status != 0 || out != want {
			t.Errorf("%q exits with %d, and prints %.200q and %q", flags, status, out, log)
		}
	}
}

func TestExportPrintsNothingUnlessItSucceeds(t *testing.T) {
	const folder = "../../pbnb/testdata/format3/"
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{folder + "gap.rule"}, 2, "--sql duckdb"},
		{[]string{folder + "gap.rule", "--sql", "oracle"}, 2, "--sql duckdb"},
		{[]string{folder + "lags.rule", "--sql", "sqlite"}, 1, `column "growth"`},
		{[]string{folder + "none.rule", "--sql", "sqlite"}, 1, "none.rule"},
	} {
		status, out, log := invokeOn(t, "", append([]string{"export"}, c.args...)...)
		if status != c.status || out != "" || !strings.Contains(log, c.want) {
			t.Errorf("%q exits with %d, and prints %.200q and %q", c.args, status, out, log)
		}
	}
}
