package table_test

import (
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

const firmMonths = "w,firm,month,y\n1,a,1,0\n2.5,b,1,1\n1,a,2,1\n"

func TestOnlyIndependenceLeavesASamplePlain(t *testing.T) {
	for s, want := range map[table.Sampling]bool{
		{}: true, {Independent: true}: true, {Weights: "w"}: false, {Prevalence: 0.1}: false,
		{Clusters: "firm"}: false, {Time: "month", Independent: true}: false,
	} {
		if s.Plain() != want {
			t.Errorf("%#v: want Plain to be %t", s, want)
		}
	}
}

// Saved rules of format 2 hold these fingerprints.
func TestTheFingerprintOfASampledTableNeverChanges(t *testing.T) {
	for s, want := range map[table.Sampling]string{
		{}:                 "a4262466ae2a2b35e3f6a8ec49b085fb6be21733b5cb4cbbc420dcbee4eb7865",
		{Prevalence: 1e-5}: "971bd7addeb79a50d3f606e23a45f6e5bc2520d60743c0e656135c9bdc836259",
		{Weights: "w", MaxWeight: 2.5, Clusters: "firm", MaxCluster: 12, Time: "month"}: "0a58f25e658f2de8d34c4485c414dcb1920ca1b9c7f1e68a7e4b3e7ddeb8ae1f",
	} {
		if got := must(parse(t, firmMonths).Sampled(s)).Fingerprint(); got != want {
			t.Errorf("%#v: got %s, want %s", s, got, want)
		}
		s.Independent = true
		if must(parse(t, firmMonths).Sampled(s)).Fingerprint() == want {
			t.Errorf("%#v: independence leaves no trace", s)
		}
	}
}

func TestAFilterAfterAPrevalenceLeavesACaveat(t *testing.T) {
	stated := table.Sampling{Prevalence: 0.1}
	whole := must(parse(t, firmMonths).Sampled(stated))
	filtered := must(whole.Filter("month == 1"))
	for name, c := range map[string]struct {
		data    *table.Table
		caveats int
	}{
		"no filter":                 {whole, 0},
		"a filter that keeps all":   {must(whole.Filter("month > 0")), 0},
		"a filter of weighted rows": {must(must(whole.Sampled(table.Sampling{Weights: "w"})).Filter("month == 1")), 0},
		"a filter":                  {filtered, 1},
		"and later steps":           {must(must(filtered.Derive("z", "2 * w")).Rows([]int{1})), 1},
		"appended to others":        {must(whole.Append(filtered)), 1},
		"stated again":              {must(filtered.Sampled(stated)), 0},
		"summarised":                {must(filtered.Summarise([]string{"firm"}, "n = count()")), 0},
		"no table":                  {nil, 0},
	} {
		if got := c.data.Caveats(); len(got) != c.caveats || !slices.Equal(c.data.Warnings(), got) {
			t.Errorf("%s: got the caveats %q and the warnings %q", name, got, c.data.Warnings())
		}
	}
}
