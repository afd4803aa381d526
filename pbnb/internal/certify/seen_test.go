package certify

import (
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// loansNumbered returns the loans with these numbers. No two have the same interest, each ten
// are from one branch, and the status is drawn at random.
func loansNumbered(t *testing.T, numbers []int) *table.Table {
	t.Helper()
	interest, branch := make([]float64, len(numbers)), make([]float64, len(numbers))
	status := make([]string, len(numbers))
	for i, number := range numbers {
		rng := sampling.Stream(uint64(number), "loan")
		interest[i], branch[i], status[i] = 10*rng.Float64(), float64(number/10), loans.Outcomes[rng.IntN(2)]
	}
	return orFail(table.New(
		table.Numbers("interest", interest), table.Numbers("branch", branch), table.Categories("status", status),
	))(t)
}

// fromTo returns the whole numbers from one up to but not including the other.
func fromTo(from, to int) []int { return sampling.All(to)[from:] }

// firstHundred is the history of a rule that was fitted to 80 loans, with 20 more held out.
func firstHundred(t *testing.T) History {
	t.Helper()
	return History{Data: loansNumbered(t, fromTo(0, 100)), Held: fromTo(80, 100)}
}

func mentions(texts []string, part string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, part) })
}

func TestOverlapFindsTheRowsThatWereUsed(t *testing.T) {
	essential := []string{"interest", "status"}
	mixed := loansNumbered(t, fromTo(60, 160))
	recoded := orFail(mixed.With(table.Numbers("branch", slices.Repeat([]float64{-1}, 100))))(t)
	for name, c := range map[string]struct {
		data *table.Table
		want []int
	}{
		"the same table":   {loansNumbered(t, fromTo(0, 100)), fromTo(0, 80)},
		"the holdout":      {loansNumbered(t, fromTo(80, 100)), nil},
		"new rows":         {loansNumbered(t, fromTo(100, 200)), nil},
		"some of each":     {mixed, fromTo(0, 20)},
		"a recoded column": {recoded, fromTo(0, 20)},
		"numbers as text":  {orFail(mixed.AsCategory("interest"))(t), fromTo(0, 20)},
	} {
		got := firstHundred(t).Overlap(c.data, essential, "status")
		if !slices.Equal(got.Rows, c.want) || got.Telling != (c.want != nil) {
			t.Errorf("%s: got %+v, want the rows %v", name, got, c.want)
		}
	}
}

func TestRowsThatAgreeByChanceAreNotTelling(t *testing.T) {
	rng := sampling.Stream(1, "coarse")
	draw := func(values int) *table.Table {
		rows := make([][]float64, 150)
		for i := range rows {
			rows[i] = []float64{float64(rng.IntN(values)), float64(rng.IntN(2))}
		}
		return orFail(table.FromRows(rows, "x", "y"))(t)
	}
	for _, values := range []int{3, 30, 300} {
		for range 20 {
			got := (History{Data: draw(values)}).Overlap(draw(values), []string{"x", "y"}, "y")
			if got.Telling || got.Rows == nil {
				t.Fatalf("independent rows with %d values: got %+v", values, got)
			}
		}
	}
}

func TestSeenRowsAreLeftOutWhateverTheirOutcome(t *testing.T) {
	// The first twenty were fitted, and the very first has had its outcome corrected since.
	data := loansNumbered(t, fromTo(60, 160))
	column, status := orFail(data.Column("status"))(t), make([]string, data.Len())
	for i := range status {
		status[i] = column.Text(i)
	}
	status[0] = map[string]string{"good": "bad", "bad": "good"}[status[0]]
	data = orFail(data.With(table.Categories("status", status)))(t)
	r, rewards := lender(t, rule.Record{Payoffs: loans}, data), orFail(loans.Read(data))(t)
	source := Source{Rule: r, History: []History{firstHundred(t)}, Table: data}
	for _, novelty := range []Novelty{{}, {Unseen: true}, {SkipSeen: true}} {
		got := orFail(novelty.Screen(rewards, []Source{source}, []string{"the rule"}))(t)
		if !slices.Equal(got.Rows, fromTo(20, 100)) || got.Caveats[0] != nil || !mentions(got.Warnings, "19 of the 100") {
			t.Errorf("%+v: got %+v", novelty, got)
		}
	}
}

func TestNewRowsOfAFittedClusterAreFound(t *testing.T) {
	history := History{Data: loansNumbered(t, []int{0, 1, 10, 20}), Held: []int{3}}
	fresh := loansNumbered(t, []int{2, 3, 11, 21, 30})
	for stated, want := range map[table.Sampling][]int{
		{Clusters: "branch"}:                 {0, 1, 2},
		{Clusters: "branch", Time: "branch"}: nil,
		{}:                                   nil,
	} {
		if got := history.SharedClusters(fresh, stated); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", stated, got, want)
		}
	}
}

func TestTheHoldoutThatChoseAPolicyStillSharesDelta(t *testing.T) {
	history := firstHundred(t)
	priced := rule.Policy{Prices: make([]rule.Price, 1)}
	for _, c := range []struct {
		policy  rule.Policy
		numbers []int
		want    int
	}{
		{priced, fromTo(80, 150), len(rule.Margins)},
		{priced, fromTo(100, 150), 1},
		{rule.Policy{}, fromTo(80, 150), 1},
	} {
		r := lender(t, rule.Record{Payoffs: loans, Policy: c.policy}, history.Data)
		source := Source{Rule: r, History: []History{history}, Table: loansNumbered(t, c.numbers)}
		if got := source.Candidates(loans); got != c.want {
			t.Errorf("%+v from loan %d on: got %d candidates, want %d", c.policy, c.numbers[0], got, c.want)
		}
	}
}

func TestASavedRuleKnowsItsRowsInAnyOrder(t *testing.T) {
	data := loansNumbered(t, fromTo(0, 100))
	r := lender(t, rule.Record{Payoffs: loans}, data)
	r.Rows = Fingerprints(r, data, fromTo(0, 80))
	shuffled := loansNumbered(t, sampling.Stream(1, "order").Perm(80))
	if caveats := (Source{Rule: r}).Doubts(shuffled, loans).Caveats("the rule"); !mentions(caveats, "very table") {
		t.Errorf("on its own rows it has the caveats %q", caveats)
	}
	if FittedTo(r, loansNumbered(t, fromTo(1, 81))) {
		t.Error("it takes other rows for its own")
	}
}

func TestDecisionsThatKnowTheOutcomeHaveACaveat(t *testing.T) {
	data := orFail(loansNumbered(t, fromTo(0, 200)).Derive("hindsight", `status == "good"`))(t)
	data = orFail(data.Derive("clerk", "interest > 5"))(t)
	rewards := orFail(loans.Read(data))(t)
	for column, leaks := range map[string]bool{"hindsight": true, "clerk": false} {
		if got := (Source{Column: column}).Leaks(data, rewards); (len(got) > 0) != leaks {
			t.Errorf("%s has the caveats %q", column, got)
		}
	}
	source := Source{Rule: lender(t, rule.Record{Payoffs: loans, Caveats: []string{"From the fit."}}, data)}
	if got := source.Leaks(data, rewards); !slices.Equal(got, []string{"From the fit."}) {
		t.Errorf("a rule has the caveats %q, want the one from its fit", got)
	}
}

func TestContentIgnoresAStraySpellingAndFingerprintsDoNot(t *testing.T) {
	spelt := func(statuses ...string) *table.Table {
		return orFail(table.New(table.Categories("status", statuses)))(t)
	}
	clean, stray := spelt("Good", "Good", "Good", "Good", "bad", "bad", "bad"), spelt("GOOD", "good ", "Good", "Good", "bad", "bad", "BAD")
	columns, rows := []string{"status"}, fromTo(0, 7)
	want := Content{Digest: fingerprints(clean, columns, rows)[0], FewKinds: true}
	for _, data := range []*table.Table{clean, stray} {
		if got := ContentOf(data, columns, rows); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if fingerprints(stray, columns, rows)[0] == want.Digest {
		t.Error("a fingerprint ignores spelling, so those of saved rules have changed")
	}
}
