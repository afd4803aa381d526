package table_test

import (
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

func TestNewCasesAreReadAsTheFitsWere(t *testing.T) {
	const survey = "Q1,Q2\nYour age,Your pay\n{},{}\n30,5\n40,6\n"
	for _, c := range []struct{ name, fitted, text, want, warning string }{
		{"early months", "a\n2024.9\n2024.10\n", "a\n2025.1\n2025.2\n", "a:2025-01|2025-02", ""},
		{"months after numbers", "a\n2024.8\n2024.9\n", "a\n2024.10\n", "a=2024.1", "looks like months"},
		{"one key", "a\n1.1\n1.10\n", "a\n1.10\n", "a:1.10", ""},
		{"keys after numbers", "a\n1.1\n1.2\n", "a\n1.1\n1.10\n", "a=1.1|1.1", "the same number"},
		{"no list this time", "a,b\n\"1,3\",1\n", "a,b\n2,1\n", "a:2; b=1", ""},
		{"a decimal like a list", "a,b\n\"0,3\",1\n", "a,b\n\"1,3\",1\n", "a=1.3; b=1", ""},
		{"a survey's names", survey, survey, "Q1=30|40; Q2=5|6", ""},
		{"a survey's wording", "Your age,Your pay\n1,2\n", survey, "Your age=30|40; Your pay=5|6", ""},
		{"a spreadsheet's last rows", "a,b\n1,2\n", "a,b\n1,2\n,\n3,4\n,\n,\n", "a=1||3; b=2||4", "2 blank rows, first line 5"},
		{"and those of the fit", "a,b\n1,2\n,\n", "a,b\n,\n3,4\n", "a=|3; b=|4", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			recipe := saved(parse(t, c.fitted))
			wantShown(t, must(recipe.Apply(parse(t, c.text, table.Like(recipe)))), c.want, c.warning)
		})
	}
}

// Earlier releases read such a file as Windows-1252, and their recipes do not say so.
func TestRecipeWithoutAnEncodingTakesTheOption(t *testing.T) {
	const text = "town\nZ\xfcrich\n"
	like := table.Like(saved(parse(t, "town\nZürich\n")))
	wantError(t, second(table.Parse(strings.NewReader(text), like)), "table.Encoding")
	wantShown(t, parse(t, text, like, table.Encoding("windows-1252")), "town:Zürich", "")
}
