package table_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

// ofFormat2 returns a recipe without the fields that format 3 added.
func ofFormat2(recipe table.Recipe) table.Recipe {
	var content struct {
		Steps   []map[string]any `json:"steps"`
		Columns any              `json:"columns"`
		Reused  any              `json:"reused"`
	}
	must(0, json.Unmarshal(must(json.Marshal(recipe)), &content))
	for _, step := range content.Steps {
		delete(step, "identity")
		delete(step, "closed")
	}
	var old table.Recipe
	return *must(&old, json.Unmarshal(must(json.Marshal(content)), &old))
}

func TestAStepAfterASummaryIsNotSkipped(t *testing.T) {
	joined := func(payments *table.Table) *table.Table {
		history := must(payments.Summarise([]string{"id"}, "n = count()", "late = sum(days > 30)"))
		return must(parse(t, "id\n1\n").Join(history, "id"))
	}
	rows := joined(parse(t, "id,days\n1,40\n1,5\n1,6\n"))
	fitted := must(rows.Derive("late", "n - late"))
	recipe := saved(fitted)
	for _, given := range []*table.Table{
		rows, fitted, parse(t, "id,n,late\n1,3,1\n"),
		joined(must(table.FromRows([][]float64{{1, 40}, {1, 5}, {1, 6}}, "id", "days"))),
	} {
		wantShown(t, must(recipe.Apply(given)), "id=1; n=3; late=2", "")
	}
	wantShown(t, must(ofFormat2(recipe).Apply(rows)), "id=1; n=3; late=1", "")
}

func TestAColumnOfUnknownStageIsRefused(t *testing.T) {
	file, given := parse(t, "id,x\n1,4\n"), must(table.FromRows([][]float64{{1, 4}}, "id", "x"))
	for name, c := range map[string]struct{ fitted, rows *table.Table }{
		"given, then derived": {must(given.Derive("x", "x / 2")), given},
		"read, then given":    {must(file.With(table.Numbers("x", []float64{2}))), file},
		"read, then summed":   {must(file.Summarise([]string{"id"}, "x = sum(x / 2)")), file},
		"read, then joined":   {must(must(file.Drop("x")).Join(parse(t, "id,x\n1,2\n"), "id")), file},
	} {
		t.Run(name, func(t *testing.T) {
			recipe := saved(c.fitted)
			wantError(t, second(recipe.Apply(c.rows)), "AsFinished")
			wantShown(t, must(recipe.Apply(c.fitted)), "id=1; x=2", "")
			wantShown(t, must(ofFormat2(recipe).Apply(c.rows)), "id=1; x=4", "")
			declared := must(recipe.Apply(must(c.rows.AsFinished("x"))))
			wantShown(t, must(recipe.Apply(declared)), "id=1; x=4", "")
		})
	}
	wantError(t, second(file.AsFinished("z")), `no column is named "z"`)
}

func TestAColumnFromAnotherTableIsNotDerivedFromThisOne(t *testing.T) {
	half := must(must(parse(t, "x\n10\n").Derive("half", "x / 2")).Column("half"))
	fitted := must(parse(t, "x\n4\n").With(half))
	wantShown(t, must(saved(fitted).Apply(fitted)), "x=4; half=5", "")
}

func TestTrueIsOne(t *testing.T) {
	words := must(parse(t, "owner\nTRUE\nFALSE\nFALSE\n").Derive("owns", `owner == "TRUE"`))
	digits := must(table.New(table.Numbers("owner", []float64{1, 0})))
	for _, rows := range []*table.Table{parse(t, "owner\n1\n0\n"), parse(t, "owner\n1.0\nfalse\n"), digits} {
		wantShown(t, must(saved(words).Apply(rows)), "owner:TRUE|FALSE; owns=1|0", "")
	}
	wantShown(t, must(ofFormat2(saved(words)).Apply(parse(t, "owner\n1\n0\n"))), "owner:1|0; owns=0|0", "")

	wantShown(t, must(saved(digits).Apply(parse(t, "owner\nTrue\nNA\nFalse\n"))), "owner=1||0", "")
	wantShown(t, must(saved(parse(t, "owner\n1\n2\n")).Apply(parse(t, "owner\nTRUE\n"))), "owner:TRUE", "")
	both := saved(parse(t, "owner\n1\n1\nTRUE\nTRUE\nno\n"))
	wantShown(t, must(both.Apply(parse(t, "owner\n1\nTRUE\n"))), "owner:1|TRUE", "")

	wantError(t, second(digits.Eval(`owner == "TRUE"`)), "write owner == true")
	wantError(t, second(words.Eval(`owner != "False"`)), "write owner == false")
}

func TestManyRowsWithNoKnownLevelAreRefused(t *testing.T) {
	column := func(texts ...string) *table.Table {
		return parse(t, "home,n\n"+strings.Join(strings.Fields(strings.Join(texts, "")), ",1\n")+",1\n")
	}
	times := strings.Repeat
	fitted, ids, days := column(times("own rent ", 5)), "a a b b ", ""
	for i := range 20 {
		ids, days = ids+fmt.Sprint("c", i, " "), days+times(fmt.Sprintf("2024-01-%02d ", i+1), 2)
	}
	foreign := column(times("Eigentum Miete ", 10))
	for _, data := range []*table.Table{fitted, must(must(fitted.Derive("tenant", `home == "rent"`)).Drop("home")), column(times("own NA ", 5))} {
		wantError(t, second(saved(data).Apply(foreign)), `column "home" holds "Eigentum", "Miete", and in its 20 rows no level of the fit, which had "own"`)
	}
	wantError(t, second(saved(fitted).Apply(column(times("1 2 ", 10)))), "no level of the fit")

	for name, c := range map[string]struct {
		recipe table.Recipe
		rows   *table.Table
	}{
		"nineteen rows":      {saved(fitted), column(times("Miete ", 19))},
		"one known":          {saved(fitted), column(times("Miete ", 30), "OWN")},
		"all missing":        {saved(fitted), column(times("NA ", 30))},
		"nearly all missing": {saved(fitted), column(times("NA ", 30), "Miete")},
		"declared finished":  {saved(fitted), must(foreign.AsFinished("home"))},
		"a fold":             {saved(fitted), must(column(times("boat ", 20), "own").Filter(`home == "boat"`))},
		"one level in a fit": {saved(column(times("own ", 9))), foreign},
		"names":              {saved(column(ids)), foreign},
		"later days":         {saved(column(days)), column(times("2025-03-01 ", 20))},
		"two spellings":      {saved(column(times("de DE fr it ", 3))), column(times("de ", 20))},
		"a rule of format 2": {ofFormat2(saved(fitted)), foreign},
	} {
		if _, err := c.recipe.Apply(c.rows); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
