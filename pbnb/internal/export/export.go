// Package export writes a rule as one SQL query, which decides without pbnb.
//
// The query takes the rule's own steps, in the same order and in double precision:
//
//	columns → recipe → variables → score → policy → action
//
// It uses only operations that IEEE 754 rounds one way, so its numbers have the bits of the
// rule's own, and even a case at a threshold goes the same way. Where pbnb would stop at a row with
// an error, as for a missing payoff, the query leaves that row undecided.
//
// Each file spells one of those steps as expressions. A [query] gives names to the ones that are
// used twice, and lays them out in stages that fit the engine's limits.
package export

import (
	"fmt"
	"strings"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// An exporter spells one rule.
type exporter struct {
	*query
	rule *rule.Rule

	steps   map[string]*table.Step // Of the rule's columns.
	columns map[*table.Step]*column
	dates   map[*column]expr // Those that are read as dates, in days.
	inputs  []*table.Step    // Those that read the table, in the order of their first use.
	// unreadable holds conditions on the table's own columns, and unfit holds those on later values.
	// A row that meets any of them is undecided.
	unreadable, unfit []expr
}

func newExporter(d dialect, r *rule.Rule, steps map[string]*table.Step) *exporter {
	return &exporter{query: &query{dialect: d}, rule: r, steps: steps, columns: map[*table.Step]*column{}, dates: map[*column]expr{}}
}

// SQL returns the query that decides the rows of a table. A comment at its top quotes the certificates.
func SQL(r *rule.Rule, engine, from string, certificates []bound.Certificate) (string, error) {
	d, known := dialects[strings.ToLower(strings.TrimSpace(engine))]
	switch {
	case r == nil:
		return "", rule.ErrNoRule
	case !known:
		return "", fmt.Errorf("there is no dialect %.40q: want one of %s", engine, setting.List(Engines()))
	case r.Custom:
		return "", fmt.Errorf("the %s rule is Go code, which SQL cannot hold: fit a built-in learner, or save its decisions", r.Provenance.Learner)
	}
	x := newExporter(d, r, stepsOf(r))
	source := x.tableName(from)
	action := x.action()
	x.checkNames()
	body := x.statement(action, source, x.results())
	if x.err != nil {
		return "", x.err
	}
	return x.header(source, certificates) + body, nil
}

// results spells the two columns that are added, from the place of the action, which is −1 if there is none.
func (x *exporter) results() string {
	chosen := expr{sql: x.frame().chosen}
	var names []when
	for action, name := range x.rule.Payoffs.Names() {
		names = append(names, when{x.f("%s", action), x.f("%s", name)})
	}
	return x.f("CASE %s WHEN 0 THEN 1 WHEN 1 THEN -1 ELSE 0 END AS \"decision\",\n  %s AS \"action\"",
		chosen, x.match(chosen, names, x.f("%s", rule.Undecided))).sql
}
