package export

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
)

// SQL has no variables, so a query is a chain of stages. Each works out some named values from those
// of the stage before, and passes on the ones that a later stage reads.

// A query collects named values.
type query struct {
	dialect
	values  []*value // Each comes after those that it reads.
	ordered bool     // Whether a case's action depends on the cases before it.
	err     error
}

// A value is an expression with a name.
type value struct {
	expr
	name string
	// first and last count the stages from the end: the one that works it out, and the last that passes it on.
	first, last int
}

// The sizes beyond which engines refuse a query, or take minutes to read it.
const (
	mostStages = 400
	mostBytes  = 100 << 20
)

// let gives an expression a name, so that it is worked out once. That is done for every row, whichever
// branch uses it, so it must never be an error.
func (q *query) let(e expr) expr {
	if e.plain {
		return e
	}
	v := &value{expr: e, name: fmt.Sprint("v", len(q.values)+1)}
	q.values = append(q.values, v)
	return expr{sql: v.name, reads: []*value{v}, plain: true}
}

// input returns one of the table's columns. Only a value that reads no other may use it.
func (q *query) input(name string) expr { return expr{sql: caseName + "." + q.name(name)} }

// rowNumber counts the rows in the order in which the engine reads them.
func (q *query) rowNumber() expr {
	q.ordered = true
	return expr{sql: rowName, plain: true}
}

func (q *query) frame() frame {
	if q.ordered {
		return q.inOrder
	}
	return q.alone
}

// stages returns the values that each stage holds, in the order in which they run. The result is in the last.
//
// A value is worked out as late as it can be, so that few are held at once. But one that reads only the
// table is in the first stage, since no other has the table.
func (q *query) stages(result *value) (stages [][]*value) {
	result.first, result.last = 1, 1
	count := 1
	for _, v := range slices.Backward(q.values) {
		if v.first == 0 {
			continue // Nothing reads it.
		}
		count = max(count, v.first)
		for _, read := range v.reads {
			if read.first == 0 || read.last > v.first+1 {
				read.last = v.first + 1
			}
			read.first = max(read.first, v.first+1)
		}
	}
	if count > mostStages {
		q.fail("the rule takes %d steps in a row, and the limit in SQL is %d: fit a smaller one, with fewer particles or shorter formulas", count, mostStages)
		return nil
	}
	stages = make([][]*value, count)
	for _, v := range q.values {
		if v.first == 0 {
			continue
		}
		if v.reads == nil {
			v.first = count
		}
		for left := v.first; left >= v.last; left-- {
			stages[count-left] = append(stages[count-left], v)
		}
	}
	return stages
}

// statement spells the query that works out the place of each row's action, and adds some results to the row.
func (q *query) statement(action expr, source, results string) string {
	result := &value{expr: action, name: actionName}
	q.values = append(q.values, result)
	stages, frame := q.stages(result), q.frame()
	var b strings.Builder
	for k, values := range stages {
		if len(values) > q.mostColumns {
			q.fail("the rule works with %d values at once, and %s allows %d: export it for DuckDB, or fit it on fewer predictors",
				len(values), q.title, q.mostColumns)
		}
		items, from := frame.first, ""
		switch {
		case k > 0:
			items, from = frame.carried, "\n  FROM "+stageName(k)
			b.WriteString(",\n")
		case frame.first != "":
			from = "\n  FROM " + source + " AS " + caseName
		}
		var passed, made []string
		for _, v := range values {
			if v.first == len(stages)-k {
				made = append(made, "\n  "+v.sql+" AS "+v.name)
			} else {
				passed = append(passed, " "+v.name)
			}
		}
		fmt.Fprintf(&b, "%s AS (SELECT%s%s%s%s)", stageName(k+1), items, strings.Join(slices.Concat(passed, made), ","), from, q.fence)
	}
	q.checkSize(b.Len())
	return fmt.Sprintf(frame.statement, b.String(), stageName(len(stages)), source, results)
}

func (q *query) checkSize(bytes int) {
	if bytes > mostBytes {
		q.fail("the query would take over %d MB, more than an engine can well read: fit a smaller rule, with fewer particles or trees", mostBytes>>20)
	}
}

func stageName(k int) string { return fmt.Sprintf(`"pbnb %d"`, k) }

// tableName spells a name such as cases or risk.cases. A part that holds a dot comes in double quotes.
func (q *query) tableName(text string) string {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.LazyQuotes = '.', true
	lines, err := r.ReadAll()
	if err != nil || len(lines) != 1 || slices.Contains(lines[0], "") {
		q.fail("%.80q is no name of a table: want one such as cases or risk.cases", text)
		return ""
	}
	for k, part := range lines[0] {
		lines[0][k] = q.name(part)
	}
	return strings.Join(lines[0], ".")
}
