package main

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb"
)

func exportCommand() command {
	return command{
		name:     "export",
		operands: "RULE",
		summary:  "Print a saved rule as one SQL query, which decides without pbnb",
		details:  "The query returns the table's columns, and then decision and action. A comment at its top lists the columns that it needs.",
		examples: `
pbnb export loans.rule --sql duckdb > loans.sql

# For a table in a warehouse.
pbnb export loans.rule --sql postgres --from risk.applications > loans.sql`,
		define: defineExport,
	}
}

func defineExport(sets flagSets) action {
	dialects := []string{string(pbnb.SQLite), string(pbnb.DuckDB), string(pbnb.Postgres)}
	flags := sets.about(ownTopic)
	dialect := flags.String("sql", "", "the `engine` that will run the query: sqlite, duckdb or postgres (required)")
	offer(flags, "sql", dialects...)
	from := flags.String("from", "cases", "the `table` or view with the cases, which may have its schema before a dot")
	return func(ctx context.Context, c console, operands []string) error {
		if !slices.Contains(dialects, strings.ToLower(*dialect)) {
			return usageError("name the engine that will run the query: --sql sqlite, --sql duckdb or --sql postgres")
		}
		_, err := untilStopped(ctx, func() (int, error) {
			rule, err := pbnb.Load(operands[0])
			if err != nil {
				return 0, err
			}
			query, err := rule.SQL(pbnb.Dialect(*dialect), *from)
			if err != nil {
				return 0, err
			}
			return io.WriteString(c.out, query)
		})
		return err
	}
}
