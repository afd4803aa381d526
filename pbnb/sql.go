package pbnb

import (
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/export"
)

// Dialect names the SQL of one engine.
type Dialect string

// The dialects.
const (
	SQLite   Dialect = "sqlite"
	DuckDB   Dialect = "duckdb"
	Postgres Dialect = "postgres"
)

// SQL returns one SELECT that decides as [Rule.Decide] does, with no need of pbnb. It reads the raw
// columns of a table or a view, such as "cases" or "risk.cases", with NULL as missing. It returns
// all the table's columns, and then decision and action, which are a [Decision]'s Sign and Action.
// A comment at the top gives the guarantee, the columns that it needs and the provenance.
//
// A row that it cannot read, such as one with a missing payoff, is [Undecided]. A rule
// with a lag, or one whose learner is Go code, cannot be exported, and the error names the cause.
func (r *Rule) SQL(dialect Dialect, from string) (string, error) {
	query, err := export.SQL(r.inner(), string(dialect), from, r.Headlines())
	if err != nil {
		return "", fmt.Errorf("SQL: %w", err)
	}
	return query, nil
}
