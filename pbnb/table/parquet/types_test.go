package parquet_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/pbnb/pbnb/pbnb/table"
)

// must stops a test, by a panic, on an error that it does not expect.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// show spells a column: "=1|2" has numbers, and ":a|b" categories.
func show(data *table.Table, name string) string {
	c := must(data.Column(name))
	texts := make([]string, c.Len())
	for i := range texts {
		texts[i] = c.Text(i)
	}
	return map[table.Kind]string{table.Number: "=", table.Category: ":"}[c.Kind()] + strings.Join(texts, "|")
}

func written[T any](rows ...T) *bytes.Buffer {
	var file bytes.Buffer
	return must(&file, parquet.Write(&file, rows))
}

// The dates are pandas' start_time of each period.
func TestTypesThatNeedMoreThanTheirStorage(t *testing.T) {
	const long = ":100000000000000001|100000000000000002|100000000000000003|"
	for file, columns := range map[string]map[string]string{
		"rare": {
			"half":    "=0.1|-3.14|4112|",
			"late":    "=30.5|-0.25||1000.000011574074",
			"account": long,
			"padded":  long,
			"huge":    "=100000000000000000|100000000000000000||",
			"M":       ":2024-02|1969-12||",
			"Q-MAR":   ":2024-01|1969-10||",
			"Y":       ":2024-01|1969-01||",
			"W-WED":   ":2024-02-15|1969-12-25||",
			"D":       ":2024-02-15|1969-12-31||",
			"h":       ":2024-02-15 09:00:00|1969-12-31||",
			"loan":    "=1001|1003|1005|1007",
		},
		"series":    {"V1": ":2024-01-31|2024-02-01"},
		"durations": {"s": "=0.25", "ms": "=0.25", "us": "=0.25", "ns": "=0.25"},
		"null-page": {"cosigner": "=" + strings.Repeat("|", 59)},
	} {
		data := must(table.Read("testdata/" + file + ".parquet"))
		for name, want := range columns {
			if got := show(data, name); got != want {
				t.Errorf("%s, column %s: got %s, want %s", file, name, got, want)
			}
		}
	}
}

// DuckDB wrote the interval, and the other file has Hadoop's LZ4.
func TestFilesOfOtherWriters(t *testing.T) {
	for _, c := range []struct{ file, column, start, end string }{
		{"interval", "waited", "=28|", ""},
		{"old-lz4", "score", "=0.72|1.64|", "|0.1"},
	} {
		got := show(must(table.Read("testdata/"+c.file+".parquet")), c.column)
		if !strings.HasPrefix(got, c.start) || !strings.HasSuffix(got, c.end) {
			t.Errorf("%s: got %s", c.file, got)
		}
	}
}

func TestNumbersStoredAsText(t *testing.T) {
	type row struct {
		Score, Grade, Zip, Income, Doubtful string
		N                                   int
	}
	var rows []row
	for i := range 30 {
		rows = append(rows, row{fmt.Sprintf("%d.50", i-1), fmt.Sprint(i % 3), fmt.Sprintf("%02d", i), fmt.Sprint(100 + i), "1,250", i})
	}
	rows[1].Score = "NA"
	data := must(table.Parse(written(rows...)))
	for name, want := range map[string]string{"Score": "=-1.5||1.5", "Grade": ":0|1|2", "Zip": ":00|01", "Income": "=100|101", "Doubtful": ":1,250"} {
		if got := show(data, name); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	if warnings := data.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "--decimal") {
		t.Errorf("got warnings %q", warnings)
	}
	codes := must(table.Parse(written(rows...), table.Verbatim("Score")))
	for _, got := range []*table.Table{codes, must(must(codes.Recipe("Score")).Apply(data))} {
		if !strings.HasPrefix(show(got, "Score"), ":-1.50|NA|1.50") {
			t.Errorf("verbatim: got %s", show(got, "Score"))
		}
	}
	if got := show(must(table.Parse(written(struct{ Y string }{"1"}))), "Y"); got != "=1" {
		t.Errorf("in a file of nothing but text: got %s", got)
	}
}

func TestEachRecipeGetsTheScaleThatItKnows(t *testing.T) {
	const path = "testdata/rare.parquet"
	var format2 table.Recipe
	if err := format2.UnmarshalJSON([]byte(`{
		"steps": [{"name":"late", "kind":"number"}, {"name":"M", "kind":"number"}, {"name":"account", "kind":"number"}],
		"columns": [{"name":"late", "step":0}, {"name":"M", "step":1}, {"name":"account", "step":2}]}`)); err != nil {
		t.Fatal(err)
	}
	saved := func(data *table.Table) (recipe table.Recipe) {
		return *must(&recipe, recipe.UnmarshalJSON(must(must(data.Recipe("late", "M", "account")).MarshalJSON())))
	}
	const (
		counts = "=2635200000000|-21600000000||86400001000000 =649|-1|| =100000000000000000|100000000000000000|100000000000000000|"
		values = "=30.5|-0.25||1000.000011574074 :2024-02|1969-12|| :100000000000000001|100000000000000002|100000000000000003|"
	)
	for name, c := range map[string]struct {
		recipe table.Recipe
		want   string
	}{
		"format 2":     {format2, counts},
		"from Parquet": {saved(must(table.Read(path, table.Missing("-9")))), values},
		"from text":    {saved(must(table.Parse(strings.NewReader("late;M;account\n1,5;2024-01;a\n")))), values},
	} {
		for _, option := range []table.Option{{}, table.Like(c.recipe)} {
			data := must(table.Read(path, option))
			for range 2 { // The second time changes nothing.
				data = must(c.recipe.Apply(data))
				if got := show(data, "late") + " " + show(data, "M") + " " + show(data, "account"); got != c.want {
					t.Errorf("%s: got %s, want %s", name, got, c.want)
				}
			}
		}
	}
}

func TestOnlyTheNeededColumnsAreRead(t *testing.T) {
	type row struct {
		ID, X, Other int
		Tags         []string
	}
	fitted := must(must(table.Parse(strings.NewReader("x,tags\n1,a\n"))).Derive("twice", "2 * x"))
	like := table.Like(must(fitted.Recipe("twice")))
	for _, c := range []struct {
		want    string
		options []table.Option
	}{
		{"[ID X]", []table.Option{table.Only("x", "ID")}},
		{"[ID X Other]", []table.Option{like}},
		{"[ID X]", []table.Option{like, table.Only("twice", "ID")}},
		{"[ID X Other]", []table.Option{like, table.Only("IDs")}},
		{`column "Tags": it is nested`, []table.Option{like, table.Only("Tags")}},
		{`column "Tags": it is nested`, []table.Option{table.Like(must(fitted.Recipe("tags")))}},
	} {
		data, err := table.Parse(written(row{1, 2, 3, []string{"a"}}), c.options...)
		if got := fmt.Sprint(data.Names(), err); !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
	if data, err := table.Read("testdata/expanding.parquet", table.Only("y")); err != nil || data.Len() != 20_000 {
		t.Errorf("beside a column past the limits: got %d rows, %v", data.Len(), err)
	}
}
