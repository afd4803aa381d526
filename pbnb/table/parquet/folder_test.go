package parquet_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

type files = map[string]*bytes.Buffer

func TestFolderOfParts(t *testing.T) {
	x := func(v int64) *bytes.Buffer { return written(struct{ X int64 }{v}) }
	junk := bytes.NewBufferString("junk")
	for want, parts := range map[string]files{
		"X\n1\n2\n3.5\n": {
			"part.1": x(1), "part.2": x(2), "part.10": written(struct{ X float64 }{3.5}), "part.11": written[struct{ X string }](),
			"_SUCCESS": junk, ".part.1.crc": junk, "_temporary/part.3": x(9),
		},
		"X\n5\n1234567890123456789\n": {"a": x(5), "b": x(1234567890123456789)},
		"X,year,town\n1,2023,St. Gallen\n2,2024,\n": {
			"year=2023/town=St.%20Gallen/0.parquet": x(1), "year=2024/town=__HIVE_DEFAULT_PARTITION__/0.parquet": x(2),
		},
		`"a" and "b" have different columns`:  {"a": x(1), "b": written(struct{ Y int64 }{1})},
		`differs between the parts "a" and`:   {"a": x(1), "b": written(struct{ X string }{"one"})},
		`"b.csv" in it is not Parquet`:        {"a": x(1), "b.csv": junk},
		`part "b": the Parquet file is damag`: {"a": x(1), "b": bytes.NewBuffer(x(2).Bytes()[:30])},
		"may hold deleted rows":               {"a": x(1), "_delta_log/0.json": junk},
	} {
		folder := t.TempDir()
		for name, data := range parts {
			path := filepath.Join(folder, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, data.Bytes(), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		data, err := table.Read(folder)
		if err == nil && asCSV(data) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %q, %v; want %q", asCSV(data), err, want)
		}
	}
}
