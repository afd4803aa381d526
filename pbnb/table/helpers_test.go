package table_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

func parse(t *testing.T, text string, options ...table.Option) *table.Table {
	t.Helper()
	got, err := table.Parse(strings.NewReader(text), options...)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// show spells a table on one line: "x=1|2; y:a|b" has numbers x and categories y.
func show(t *table.Table) string {
	var columns []string
	for _, c := range t.Columns() {
		cells := make([]string, c.Len())
		for i := range cells {
			cells[i] = c.Text(i)
		}
		sign := map[table.Kind]string{table.Number: "=", table.Category: ":"}[c.Kind()]
		columns = append(columns, c.Name()+sign+strings.Join(cells, "|"))
	}
	return strings.Join(columns, "; ")
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

// wantWarning checks for a warning with the given part, or for none if that is empty.
func wantWarning(t *testing.T, got *table.Table, part string) {
	t.Helper()
	if all := strings.Join(got.Warnings(), "\n"); !strings.Contains(all, part) || part == "" && all != "" {
		t.Errorf("got warnings %q, want %q", all, part)
	}
}

// archived returns a zip archive of files, each given by its name and its text.
func archived(t testing.TB, files ...string) string {
	t.Helper()
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for i := 0; i < len(files); i += 2 {
		w, err := archive.Create(files[i])
		if err == nil {
			_, err = w.Write([]byte(files[i+1]))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// must stops a test, by a panic, on an error that it does not expect.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gzipped(t testing.TB, text string) string {
	t.Helper()
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	if _, err := w.Write([]byte(text)); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return b.String()
}
