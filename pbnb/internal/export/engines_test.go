package export_test

import (
	"encoding/csv"
	"flag"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// The tests run the queries on real engines, through their own command-line programs. They make only
// temporary tables. To add PostgreSQL, on a server that lasts as long as the tests:
//
//	LC_ALL=C.UTF-8 pg_virtualenv -t go test ./pbnb/internal/export -engines sqlite,duckdb,postgres
var engineNames = flag.String("engines", "", "the engines that must run the queries (default: SQLite, if it is installed)")

type engine struct {
	dialect pbnb.Dialect
	command []string
	prelude string
}

var engines = []engine{
	{pbnb.SQLite, []string{"sqlite3", "-bail", "-csv", "-header", ":memory:"}, ""},
	{pbnb.DuckDB, []string{"duckdb", "-bail", "-csv", "-nullvalue", ""}, "SET threads = 1;\n"},
	// The session's zone must not change a decision.
	{pbnb.Postgres, []string{"psql", "-qX", "--csv", "-v", "ON_ERROR_STOP=1"}, "SET jit = off; SET timezone = 'Asia/Tokyo';\n"},
}

func onEachEngine(t *testing.T, test func(*testing.T, engine)) {
	t.Helper()
	for _, e := range engines {
		t.Run(string(e.dialect), func(t *testing.T) {
			_, absent := exec.LookPath(e.command[0])
			byDefault := *engineNames == "" && e.dialect == pbnb.SQLite && absent == nil
			if !byDefault && !slices.Contains(strings.Split(*engineNames, ","), string(e.dialect)) {
				t.Skip("name it in -engines")
			}
			t.Parallel()
			test(t, e)
		})
	}
}

// A sheet is a table as a database would hold it. An empty cell is NULL.
type sheet struct {
	names, types []string
	rows         [][]string
}

// sheetOf reads CSV. A column's type is DOUBLE PRECISION if all its cells are numbers, and otherwise TEXT,
// unless some pairs of a name and a type say so.
func sheetOf(t *testing.T, text string, types ...string) sheet {
	t.Helper()
	lines := must(csv.NewReader(strings.NewReader(text)).ReadAll())(t)
	s := sheet{names: lines[0], rows: lines[1:]}
	for j, name := range s.names {
		isWord := func(row []string) bool {
			_, err := strconv.ParseFloat(row[j], 64)
			return row[j] != "" && err != nil
		}
		switch k := slices.Index(types, name); {
		case k >= 0:
			s.types = append(s.types, types[k+1])
		case slices.ContainsFunc(s.rows, isWord):
			s.types = append(s.types, "TEXT")
		default:
			s.types = append(s.types, "DOUBLE PRECISION")
		}
	}
	return s
}

func inQuotes(text, quote string) string {
	return quote + strings.ReplaceAll(text, quote, quote+quote) + quote
}

func (e engine) literal(cell, kind string) string {
	v, err := strconv.ParseFloat(cell, 64)
	switch {
	case cell == "":
		return "NULL"
	case e.dialect == pbnb.SQLite && kind == "BOOLEAN":
		return fmt.Sprint(slices.Contains([]string{"TRUE", "yes", "1"}, cell))
	case e.dialect == pbnb.SQLite && kind == "DOUBLE PRECISION" && err == nil:
		return fmt.Sprintf("%.18e", v)
	}
	return inQuotes(cell, "'")
}

// create makes a temporary table.
func (e engine) create(name string, s sheet) string {
	var columns, casts, rows []string
	for j := range s.names {
		columns = append(columns, inQuotes(s.names[j], `"`)+" "+s.types[j])
		casts = append(casts, fmt.Sprintf("CAST(column%d AS %s) AS %s", j+1, s.types[j], inQuotes(s.names[j], `"`)))
	}
	for _, row := range s.rows {
		var cells []string
		for j, cell := range row {
			cells = append(cells, e.literal(cell, s.types[j]))
		}
		rows = append(rows, "("+strings.Join(cells, ", ")+")")
	}
	if e.dialect == pbnb.Postgres { // An INSERT would put a short row on an earlier page, out of order.
		return fmt.Sprintf("CREATE TEMP TABLE %s AS SELECT %s FROM (VALUES %s) AS sheet;\n",
			inQuotes(name, `"`), strings.Join(casts, ", "), strings.Join(rows, ",\n"))
	}
	return fmt.Sprintf("CREATE TEMP TABLE %[1]s (%[2]s);\nINSERT INTO %[1]s VALUES %[3]s;\n",
		inQuotes(name, `"`), strings.Join(columns, ", "), strings.Join(rows, ",\n"))
}

// try runs a script, and returns the lines that it prints.
func (e engine) try(t *testing.T, script string) ([][]string, error) {
	var complaint strings.Builder
	cmd := exec.CommandContext(t.Context(), e.command[0], e.command[1:]...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(e.prelude+script+";\n"), &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %.600s", err, &complaint)
	}
	return csv.NewReader(strings.NewReader(string(out))).ReadAll()
}

// decide returns what a rule's query makes of a sheet.
func (e engine) decide(t *testing.T, rule *pbnb.Rule, s sheet) []pbnb.Decision {
	t.Helper()
	lines := must(e.try(t, e.create("cases", s)+must(rule.SQL(e.dialect, "cases"))(t)))(t)
	if len(lines) != len(s.rows)+1 || len(lines[0]) != len(s.names)+2 || !slices.Equal(lines[0][:len(s.names)], s.names) {
		t.Fatalf("it returns %d rows of %q, want %d of %q and two more", len(lines)-1, lines[0], len(s.rows), s.names)
	}
	var decisions []pbnb.Decision
	for _, line := range lines[1:] {
		decisions = append(decisions, pbnb.Decision{Sign: must(strconv.Atoi(line[len(s.names)]))(t), Action: line[len(s.names)+1]})
	}
	return decisions
}

// agree checks that every engine decides a sheet as the rule decides a file, with no allowance for ties.
// It returns how many rows get each action.
func agree(t *testing.T, rule *pbnb.Rule, file string, s sheet) map[string]int {
	t.Helper()
	want := must(rule.Decide(parsed(t, file, table.Like(rule.Recipe()))))(t)
	onEachEngine(t, func(t *testing.T, e engine) {
		for i, got := range e.decide(t, rule, s) {
			if got.Sign != want[i].Sign || got.Action != want[i].Action {
				t.Fatalf("row %d, %q, gets %d %q, want %+v", i+1, s.rows[i], got.Sign, got.Action, want[i])
			}
		}
	})
	counts := map[string]int{}
	for _, d := range want {
		counts[d.Action]++
	}
	return counts
}

func parsed(t *testing.T, text string, options ...table.Option) *table.Table {
	t.Helper()
	return must(table.Parse(strings.NewReader(text), options...))(t)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
