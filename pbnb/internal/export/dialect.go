package export

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A dialect holds what differs between engines. Its expressions are formats for [query.f].
type dialect struct {
	title       string
	mostColumns int                      // In one stage.
	sameName    func(name string) string // Equal for the names that the engine cannot tell apart.
	advice      string                   // For the comment at the top.

	double                     func(v float64) string
	least, greatest, character string // The names of functions.
	inList                     string // Whether a text is in a list.
	notNaN                     string // A number, or NULL in place of NaN.
	asNumber                   string // The number that a value of any type spells, or NULL.
	asText                     string // A value of any type, as a text that equals only its own spelling.
	isText                     string // Whether a value's type is one of text.
	// hash gives the first four bytes of a text's SHA-256, as an integer.
	hash func() string

	// fence ends a stage. Without it the engine would write each value out wherever it is read.
	fence string
	// alone is for a rule that decides each case by itself, and inOrder for one under which they take turns.
	alone, inOrder frame
}

// A frame joins the stages to the table. The table's other columns are unknown, and they alone may come
// back, so the stages cannot simply add their values to it.
type frame struct {
	// first and carried are what the first stage and the others hold, besides their values. If they
	// hold nothing, the stages run once for each case.
	first, carried string
	statement      string // A format for the stages, the name of the last, the table and the results.
	chosen         string // The place of the action, as the results read it.
	caution        string // For the comment at the top.
}

// The query's own names have a space, so that they are unlike any of the table's.
const (
	caseName   = `"pbnb case"`
	rowName    = `"pbnb row"`
	actionName = `"pbnb action"`
)

var dialects = map[string]dialect{"sqlite": sqlite, "duckdb": duckDB, "postgres": postgres}

// Engines lists the names of the dialects.
func Engines() []string { return slices.Sorted(maps.Keys(dialects)) }

var sqlite = dialect{
	title: "SQLite", mostColumns: 1990, sameName: lowerASCII,
	advice: "It needs SQLite 3.38 or later, with its mathematical functions.",
	double: func(v float64) string {
		// Older releases may misread the last bit of the shortest spelling.
		text := strings.NewReplacer("+Inf", "9e999", "-Inf", "-9e999").Replace(strconv.FormatFloat(v, 'g', 19, 64))
		return withExponent(text)
	},
	least: "min", greatest: "max", character: "char",
	inList:   "%s IN (%s)",
	notNaN:   "%s",
	asNumber: "CASE WHEN CAST(%[1]s AS NUMERIC) = %[1]s THEN CAST(%[1]s AS REAL) END",
	asText:   "CAST(%s AS TEXT) COLLATE BINARY",
	isText:   "typeof(%s) = 'text'",
	hash:     sha256InSQLite,
	fence:    " LIMIT -1 OFFSET 0",
	alone: frame{ // It has no LATERAL, but a function that gives a table may read the row.
		statement: "SELECT " + caseName + ".*,\n  %[4]s\nFROM %[3]s AS " + caseName + ", json_each((WITH\n%[1]s\n" +
			"SELECT " + actionName + " FROM %[2]s)) AS \"pbnb result\"\n",
		chosen: `"pbnb result".value`,
	},
	inOrder: frame{
		first: " _rowid_ AS " + rowName + ",", carried: " " + rowName + ",",
		statement: "WITH\n%[1]s\nSELECT " + caseName + ".*,\n  %[4]s\nFROM %[3]s AS " + caseName +
			" LEFT JOIN %[2]s ON " + rowName + " = " + caseName + "._rowid_ ORDER BY " + caseName + "._rowid_\n",
		chosen: actionName, caution: "They must be in a table with a rowid, and not in a view.",
	},
}

var duckDB = dialect{
	title: "DuckDB", mostColumns: math.MaxInt, sameName: lowerASCII,
	double: func(v float64) string {
		if math.IsInf(v, 0) {
			return infinite(v)
		}
		return withExponent(strconv.FormatFloat(v, 'g', -1, 64))
	},
	least: "least", greatest: "greatest", character: "chr",
	notNaN: standardNotNaN, asNumber: standardNumber,
	asText: `CAST(%s AS TEXT) COLLATE "binary"`,
	isText: "typeof(%s) ~ 'VARCHAR.*|ENUM.*'",
	inList: "list_contains([%[2]s], %[1]s)", // It would make a join of each IN.
	hash:   func() string { return "CAST('0x' || substr(sha256(%s), 1, 8) AS BIGINT)" },
	// It renames the later of two columns that share a name. So the results come first, and are then moved to the end.
	alone:   carrying(duckDBResults + ")"),
	inOrder: carrying(duckDBResults + " ORDER BY " + rowName + ")").numbered(),
}

const duckDBResults = `SELECT * EXCLUDE ("decision", "action"), "decision", "action" FROM (SELECT` +
	"\n  %[4]s,\n  unnest(" + caseName + ")\nFROM %[2]s"

var postgres = dialect{
	title: "PostgreSQL", mostColumns: 1590,
	sameName: func(name string) string { return name[:min(len(name), 63)] },
	advice:   "It needs a database in UTF-8. Run SET jit = off first, or compiling the query may take longer than running it.",
	double: func(v float64) string {
		if math.IsInf(v, 0) {
			return infinite(v)
		}
		return strconv.FormatFloat(v, 'g', -1, 64) + "::float8"
	},
	least: "least", greatest: "greatest", character: "chr",
	notNaN: standardNotNaN, asNumber: standardNumber,
	asText: `CAST(%s AS TEXT) COLLATE "default"`,
	isText: "CAST(pg_typeof(%s) AS TEXT) ~ 'text|character'",
	inList: "%s IN (%s)",
	hash: func() string {
		return "CAST(CAST('x' || encode(substr(sha256(convert_to(%s, 'UTF8')), 1, 4), 'hex') AS BIT(32)) AS BIGINT)"
	},
	fence: " OFFSET 0",
	alone: frame{
		statement: "SELECT " + caseName + ".*,\n  %[4]s\nFROM %[3]s AS " + caseName + ", LATERAL (WITH\n%[1]s\n" +
			"SELECT " + actionName + " FROM %[2]s) AS \"pbnb result\"\n",
		chosen: actionName,
	},
	inOrder: carrying("SELECT (" + caseName + ").*,\n  %[4]s\nFROM %[2]s ORDER BY " + rowName).numbered(),
}

// carrying returns the frame in which each stage passes on the whole case as one value, for a last SELECT to unpack.
func carrying(last string) frame {
	return frame{
		first: " " + caseName + " AS " + caseName + ",", carried: " " + caseName + ",",
		statement: "WITH\n%[1]s\n" + last + "\n", chosen: actionName,
	}
}

// numbered passes on the row's number too.
func (f frame) numbered() frame {
	f.first += " row_number() OVER () AS " + rowName + ","
	f.carried += " " + rowName + ","
	return f
}

// What DuckDB and PostgreSQL share. A number goes by its text, so that a decimal or a single-precision
// 0.1 is the 0.1 of a file.
const (
	standardNotNaN = "NULLIF(%s, 'NaN'::float8)"
	standardNumber = "CASE WHEN CAST(%[1]s AS TEXT) ~ '^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[012]?[0-9]{1,2})? *$' " +
		"THEN CAST(CAST(%[1]s AS TEXT) AS DOUBLE PRECISION) END"
)

func infinite(v float64) string {
	if v < 0 {
		return "'-Infinity'::float8"
	}
	return "'Infinity'::float8"
}

// withExponent makes a literal a double. Without one it would be an integer, or in DuckDB a decimal.
func withExponent(number string) string {
	if strings.Contains(number, "e") {
		return number
	}
	return number + "e0"
}

func lowerASCII(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, name)
}
