package export

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An expr is an SQL expression. A number is a double unless it is a place or a bin, and NULL where
// pbnb has NaN. It is never NaN itself, which engines take for the greatest number.
type expr struct {
	sql   string
	reads []*value // The named values in it, perhaps with repeats.
	plain bool     // Whether it is a name or a literal, and so cheap to repeat.
}

var (
	null     = expr{sql: "NULL", plain: true}
	infinity = math.Inf(1)
)

// f is like fmt.Sprintf with %s for every argument. A float64 becomes a double, an int an integer,
// and a string a quoted text. So nothing of a user's can be taken for SQL.
func (q *query) f(format string, args ...any) expr {
	e, spelt := expr{plain: format == "%s"}, make([]any, len(args))
	for k, arg := range args {
		switch arg := arg.(type) {
		case expr:
			spelt[k], e.reads, e.plain = arg.sql, append(e.reads, arg.reads...), e.plain && arg.plain
		case float64:
			spelt[k] = q.double(arg)
		case int, int64:
			spelt[k] = fmt.Sprint(arg)
		case string:
			spelt[k] = q.quoted(arg)
		default:
			panic(fmt.Sprintf("a %T has no spelling in SQL", arg))
		}
	}
	e.sql = fmt.Sprintf(format, spelt...)
	return e
}

func (q *query) literal(v float64) expr { return q.f("%s", v) }

// quoted spells a text. A character that does not show goes by its code, since reading a file may change
// line ends, and so does a backslash, which PostgreSQL can be set to take for an escape.
func (q *query) quoted(text string) string {
	q.checkText(text)
	var parts []string
	for text != "" {
		at := strings.IndexFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == '\\' })
		if at == 0 {
			hidden, size := utf8.DecodeRuneInString(text)
			parts, text = append(parts, fmt.Sprintf("%s(%d)", q.character, hidden)), text[size:]
			continue
		}
		if at < 0 {
			at = len(text)
		}
		parts, text = append(parts, enclosed(text[:at], "'")), text[at:]
	}
	if len(parts) > 1 {
		return "(" + strings.Join(parts, " || ") + ")"
	}
	return cmp.Or(strings.Join(parts, ""), "''")
}

// name spells that of a column or a table.
func (q *query) name(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		q.fail("the name %.80q holds a control character, which a file of SQL would not keep: rename it", text)
	}
	return enclosed(text, `"`)
}

func enclosed(text, quote string) string {
	return quote + strings.ReplaceAll(text, quote, quote+quote) + quote
}

func (q *query) checkText(text string) {
	if strings.ContainsRune(text, 0) {
		q.fail("the text %.80q holds a NUL character, which SQL cannot: replace it and fit again", text)
	}
}

// fail keeps the first reason for which the rule cannot be exported.
func (q *query) fail(format string, args ...any) {
	q.err = cmp.Or(q.err, fmt.Errorf(format, args...))
}

func join(parts []expr, separator string) expr {
	var (
		e     expr
		texts = make([]string, len(parts))
	)
	for k, part := range parts {
		texts[k], e.reads = part.sql, append(e.reads, part.reads...)
	}
	e.sql = strings.Join(texts, separator)
	return e
}

// each applies a function to every item.
func each[T any](items []T, spell func(T) expr) []expr {
	spelt := make([]expr, len(items))
	for k, item := range items {
		spelt[k] = spell(item)
	}
	return spelt
}

// listed holds where a text is one of some others.
func (q *query) listed(text expr, others []string) expr {
	return q.f(q.inList, text, join(each(others, func(other string) expr { return q.f("%s", other) }), ", "))
}

// A when is one branch of a CASE.
type when struct{ test, then expr }

// cases gives the value of the first branch whose test holds.
func (q *query) cases(branches []when, otherwise expr) expr {
	return q.match(expr{}, branches, otherwise)
}

// match gives the value of the first branch whose test equals the subject.
func (q *query) match(subject expr, branches []when, otherwise expr) expr {
	if branches == nil {
		return otherwise
	}
	parts := []expr{{sql: strings.TrimSpace("CASE " + subject.sql), reads: subject.reads}}
	for _, b := range branches {
		parts = append(parts, q.f("WHEN %s THEN %s", b.test, b.then))
	}
	if otherwise.sql != null.sql {
		parts = append(parts, q.f("ELSE %s", otherwise))
	}
	return join(append(parts, expr{sql: "END"}), " ")
}

// The most operands in a row, if they are names and if they are small expressions. The time that DuckDB
// takes to plan an expression grows with its size, times the square of its depth.
const namesInARow, termsInARow = 64, 16

// sum adds small terms from left to right, which fixes how it rounds.
func (q *query) sum(terms []expr) expr { return q.chain(terms, termsInARow) }

// sumOfLarge is like sum, and gives each term a name.
func (q *query) sumOfLarge(terms []expr) expr { return q.chain(each(terms, q.let), namesInARow) }

func (q *query) chain(terms []expr, length int) expr {
	if len(terms) == 0 {
		return q.literal(0)
	}
	var total []expr
	for chunk := range slices.Chunk(terms, length) {
		total = []expr{join(slices.Concat(each(total, q.let), chunk), " + ")}
	}
	return q.f("(%s)", total[0])
}

// anyOf holds if one of some conditions does. There must be at least one.
func (q *query) anyOf(conditions []expr) expr {
	if len(conditions) <= namesInARow {
		return q.f("(%s)", join(conditions, " OR "))
	}
	var parts []expr
	for chunk := range slices.Chunk(conditions, namesInARow) {
		parts = append(parts, q.let(q.anyOf(chunk)))
	}
	return q.anyOf(parts)
}

// indicator is 1 where a condition holds, 0 where it fails, and NULL where that is unknown.
func (q *query) indicator(condition expr) expr {
	return q.f("CAST(CAST((%s) AS INTEGER) AS DOUBLE PRECISION)", condition)
}

// smaller and larger are for numbers that are never NULL, on which engines differ.
func (q *query) smaller(a, b any) expr { return q.f(q.least+"(%s, %s)", a, b) }
func (q *query) larger(a, b any) expr  { return q.f(q.greatest+"(%s, %s)", a, b) }

func (q *query) clamped(x expr, low, high float64) expr { return q.smaller(q.larger(x, low), high) }
