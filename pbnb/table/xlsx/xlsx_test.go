package xlsx_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/pbnb/pbnb/pbnb/table"
	_ "github.com/pbnb/pbnb/pbnb/table/xlsx"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// fill writes rows to a sheet, from cell B2.
func fill(t *testing.T, f *excelize.File, sheet string, rows ...[]any) {
	t.Helper()
	_, err := f.NewSheet(sheet)
	must(t, err)
	for i, row := range rows {
		cell, err := excelize.CoordinatesToCellName(2, 2+i)
		must(t, err, f.SetSheetRow(sheet, cell, &row))
	}
}

// read saves a workbook and returns what is read from it, as CSV.
func read(t *testing.T, f *excelize.File, options ...table.Option) (string, []string, error) {
	t.Helper()
	path := t.TempDir() + "/book.xlsx"
	must(t, f.SaveAs(path))
	data, err := table.Read(path, options...)
	var text strings.Builder
	must(t, data.WriteCSV(&text))
	return text.String(), data.Warnings(), err
}

func TestCellsGiveTheirStoredValues(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		f := excelize.NewFile()
		must(t, f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
		day := time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)
		fill(t, f, "Loans",
			[]any{"Loans in May"},
			nil,
			[]any{"town ", "amount", "rate", "typed", "opened", "paid"},
			[]any{"Bern", 1.234, 0.123456789012345678, "2,5", day, true},
			[]any{nil, 800, 0.05, 3.5, day.Add(90 * time.Minute), false},
			[]any{"Thun", 1.25, "#N/A", "4,25", nil, true})
		format := `#,##0 "days"`
		rounded, errRounded := f.NewStyle(&excelize.Style{CustomNumFmt: &format})
		percent, errPercent := f.NewStyle(&excelize.Style{NumFmt: 9})
		must(t, errRounded, errPercent, f.SetCellStyle("Loans", "C5", "C7", rounded), f.SetCellStyle("Loans", "D5", "D7", percent),
			f.SetCellDefault("Loans", "D5", "0.12345678901234568"), f.SetCellDefault("Loans", "D6", "5.0000000000000003E-2"), f.MergeCell("Loans", "B5", "B6"))
		const want = "town,amount,rate,typed,opened,paid\n" +
			"Bern,1.234,0.12345678901234568,2.5,2024-01-31,TRUE\nBern,800,0.05,3.5,2024-01-31 01:30:00,FALSE\nThun,1.25,,4.25,,TRUE\n"
		if got, warnings, err := read(t, f); got != want || warnings != nil || err != nil {
			t.Errorf("got\n%swith %q, %v; want\n%s", got, warnings, err, want)
		}
	}
}

// inFormat returns a workbook with a number in one of the built-in formats.
func inFormat(t *testing.T, id int, v float64) *excelize.File {
	t.Helper()
	f := excelize.NewFile()
	fill(t, f, "Sheet1", []any{"x", "y"}, []any{v, 1})
	style, err := f.NewStyle(&excelize.Style{NumFmt: 14})
	must(t, err, f.SetCellStyle("Sheet1", "B3", "B3", style))
	f.Styles.CellXfs.Xf[style].NumFmtID = &id
	return f
}

func TestRegionalFormats(t *testing.T) {
	for _, id := range []int{34, 35, 71, 72, 73, 74, 77, 81} {
		if got, warnings, err := read(t, inFormat(t, id, 45322)); got != "x,y\n2024-01-31,1\n" || warnings != nil {
			t.Errorf("date in format %d: got %q with %q, %v", id, got, warnings, err)
		}
	}
	for _, id := range []int{32, 33, 34, 35, 75, 76, 78, 79, 80} {
		if got, warnings, err := read(t, inFormat(t, id, 0.375)); got != "x,y\n0.375,1\n" || len(warnings) != 1 {
			t.Errorf("time in format %d: got %q with %q, %v", id, got, warnings, err)
		}
	}
}

func TestRecipeOfFormat2KnowsRegionalDatesAsNumbers(t *testing.T) {
	var recipe table.Recipe
	must(t, recipe.UnmarshalJSON([]byte(`{"steps":[{"name":"x","kind":"number"}],"columns":[{"name":"x","step":0}]}`)))
	path := t.TempDir() + "/book.xlsx"
	must(t, inFormat(t, 71, 45322.5).SaveAs(path))
	for _, option := range []table.Option{{}, table.Like(recipe)} {
		got, errRead := table.Read(path, option)
		got, errApply := recipe.Apply(got)
		must(t, errRead, errApply)
		if values, _ := got.RowMajor("x"); !slices.Equal(values, []float64{45322.5}) {
			t.Errorf("got %v", values)
		}
	}
}

func TestNumberTurnedIntoDateIsReported(t *testing.T) {
	f := excelize.NewFile()
	fill(t, f, "Sheet1", []any{"x", "y"}, []any{2.5, 1}, []any{time.Date(2024, 5, 1, 0, 0, 0, 0, time.UTC), 2}, []any{7.5, 3})
	if got, warnings, _ := read(t, f); got != "x,y\n2.5,1\n,2\n7.5,3\n" || len(warnings) != 1 || !strings.Contains(warnings[0], "row 2 (line 4)") {
		t.Errorf("got %q with %q", got, warnings)
	}
}

func TestThousandsTypedAsText(t *testing.T) {
	f := excelize.NewFile()
	fill(t, f, "Sheet1", []any{"amount", "ratio"}, []any{800, 1.234}, []any{"1.250", 2.5})
	if got, _, err := read(t, f); err == nil || !strings.Contains(err.Error(), "could be 1.25 or 1250") {
		t.Errorf("got %q, %v", got, err)
	}
	if got, _, err := read(t, f, table.Decimal(',')); got != "amount,ratio\n800,1.234\n1250,2.5\n" {
		t.Errorf("with a decimal comma: got %q, %v", got, err)
	}
}

// These workbooks were not written by the library that reads them.
func TestCellsThatDoNotReadAsTheyLook(t *testing.T) {
	for name, want := range map[string][2]string{
		"times":        {"t,dur,x\n0.3958333333333333,", `in column "A", "B"`},
		"merged-block": {"g,h,x\na,,1\na,,2\nb,c,3\n", ""},
		"formula-some": {"a,b,f\n1,1,1\n2,4,2\n3,9,\n4,16,\n", "2, first in cell C4"},
	} {
		data, err := table.Read("testdata/" + name + ".xlsx")
		var text strings.Builder
		must(t, err, data.WriteCSV(&text))
		warnings := strings.Join(data.Warnings(), "\n")
		if !strings.HasPrefix(text.String(), want[0]) || !strings.Contains(warnings, want[1]) || want[1] == "" && warnings != "" {
			t.Errorf("%s: got %q with %q", name, text.String(), warnings)
		}
	}
}

func TestRecipeRemembersTheSheetAndTheTypedNumbers(t *testing.T) {
	f := excelize.NewFile()
	fill(t, f, "Sheet1", []any{"amount", "ratio"}, []any{1, 2}, []any{3, 4})
	fill(t, f, "May", []any{"amount", "ratio"}, []any{800, 1.234}, []any{"1.250", 2.5})
	path := t.TempDir() + "/book.xlsx"
	must(t, f.SaveAs(path))
	fitted, err := table.Read(path, table.Sheet("May"), table.Decimal(','))
	recipe, errRecipe := fitted.Recipe("amount", "ratio")
	got, errRead := table.Read(path, table.Like(recipe))
	got, errApply := recipe.Apply(got)
	must(t, err, errRecipe, errRead, errApply)
	if values, _ := got.RowMajor("amount", "ratio"); !slices.Equal(values, []float64{800, 1.234, 1250, 2.5}) {
		t.Errorf("got %v", values)
	}
}

func TestEmptyRowIsNoCase(t *testing.T) {
	fitted, errFitted := table.Parse(strings.NewReader("x,y\n1,2\n"))
	recipe, err := fitted.Recipe("x", "y")
	must(t, errFitted, err)
	f := excelize.NewFile()
	fill(t, f, "Sheet1", []any{"x", "y"}, []any{1, 2}, nil, []any{3, 4})
	if got, warnings, err := read(t, f, table.Like(recipe)); got != "x,y\n1,2\n3,4\n" || len(warnings) != 1 {
		t.Errorf("got %q with %q, %v", got, warnings, err)
	}
	if got, _, err := read(t, f, table.Like(recipe), table.AllRows()); got != "x,y\n1,2\nNA,\n3,4\n" {
		t.Errorf("with AllRows: got %q, %v", got, err)
	}
}

func TestChoiceOfSheet(t *testing.T) {
	f := excelize.NewFile()
	data := append([][]any{{"x", "y"}}, slices.Repeat([][]any{{1, 2}}, 20)...)
	fill(t, f, "Sheet1", []any{"Notes"}, []any{"From the bank"})
	fill(t, f, "May", data...)
	fill(t, f, "Codes", []any{"name", "meaning"}, []any{"x", "income"})
	if got, warnings, err := read(t, f); !strings.HasPrefix(got, "x,y\n") || len(warnings) != 1 || err != nil {
		t.Errorf("beside a code book: got %q with %q, %v", got, warnings, err)
	}
	fill(t, f, "June", data...)
	if _, _, err := read(t, f); err == nil || !strings.Contains(err.Error(), "table.Sheet") {
		t.Errorf("two tables: got %v", err)
	}
	if got, _, err := read(t, f, table.Sheet("Codes")); got != "name,meaning\nx,income\n" {
		t.Errorf("by name: got %q, %v", got, err)
	}
	if _, _, err := read(t, f, table.Sheet("Jume")); err == nil || !strings.Contains(err.Error(), `did you mean "June"`) {
		t.Errorf("misspelt: got %v", err)
	}
}

func TestDamagedAndOversizedWorkbooks(t *testing.T) {
	whole, err := excelize.NewFile().WriteToBuffer()
	var huge bytes.Buffer
	archive := zip.NewWriter(&huge)
	_, errPart := archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	must(t, err, errPart, archive.Close())
	for want, data := range map[string][]byte{"cut short": whole.Bytes()[:whole.Len()-30], "empty": whole.Bytes(), "limit of 400": huge.Bytes()} {
		if _, err := table.Parse(bytes.NewReader(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
