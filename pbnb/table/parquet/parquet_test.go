package parquet_test

import (
	"bytes"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/pbnb/pbnb/pbnb/table"
	_ "github.com/pbnb/pbnb/pbnb/table/parquet"
)

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func asCSV(data *table.Table) string {
	var text strings.Builder
	if err := data.WriteCSV(&text); err != nil {
		return err.Error()
	}
	return text.String()
}

// The files were written by pandas and by R's arrow, from the scripts in testdata.
func TestFilesReadAsTheirCSV(t *testing.T) {
	for name, twin := range map[string]string{"pandas": "pandas", "pandas-other": "pandas", "arrow": "arrow"} {
		got, err := table.Read("testdata/" + name + ".parquet")
		want, errCSV := table.Read("testdata/" + twin + ".csv")
		if err != nil || errCSV != nil || got.Len() != 4 || got.Fingerprint() != want.Fingerprint() || got.Warnings() != nil {
			t.Errorf("%s: got\n%swant\n%s%v, %v, %q", name, asCSV(got), asCSV(want), err, errCSV, got.Warnings())
		}
	}
}

func TestTypesAndOptionsHold(t *testing.T) {
	type row struct {
		Zip  string
		Code int32
		X    float64
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, []row{{"007", 1, math.Inf(1)}, {"NA", 2, -9}, {"refused", 2, 0.5}}); err != nil {
		t.Fatal(err)
	}
	got, err := table.Parse(&file, table.Missing("-9", "refused"), table.Verbatim("Code"))
	if want := "Zip,Code,X\n007,1,\nNA,2,\n,2,0.5\n"; err != nil || asCSV(got) != want || got.Columns()[1].Kind() != table.Category {
		t.Fatalf("got\n%s%v; want\n%s", asCSV(got), err, want)
	}
	if warnings := got.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "infinite values, first in row 1") {
		t.Errorf("got warnings %q", warnings)
	}
}

func TestRefusals(t *testing.T) {
	whole := fixture(t, "pandas.parquet")
	for want, data := range map[string][]byte{
		`go without "tags", "place", name`: fixture(t, "nested.parquet"),
		`column "tags": it is nested`:      fixture(t, "nested.parquet"),
		`column "x": it holds bytes`:       fixture(t, "bytes.parquet"),
		"limit of 20000000 rows":           fixture(t, "long.parquet"),
		"limit of 400 times":               fixture(t, "expanding.parquet"),
		"cut short":                        whole[:len(whole)-20],
	} {
		if _, err := table.Parse(bytes.NewReader(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDamageGivesAnErrorOrEveryRow(t *testing.T) {
	for name, rows := range map[string]int{"arrow": 4, "durations": 1, "old-lz4": 70} {
		whole := fixture(t, name+".parquet")
		for at := 5; at < len(whole); at += 3 {
			data := slices.Clone(whole)
			data[at] ^= 0x15
			if got, err := table.Parse(bytes.NewReader(data)); err == nil && got.Len() != rows {
				t.Errorf("%s, byte %d: got %d rows", name, at, got.Len())
			}
		}
	}
}

func FuzzParquet(f *testing.F) {
	for _, name := range []string{"pandas-other", "arrow", "nested", "rare", "durations", "old-lz4"} {
		f.Add(fixture(f, name+".parquet"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := table.Parse(bytes.NewReader(data)); err == nil && len(got.Names()) == 0 {
			t.Error("a table without columns")
		}
	})
}
