package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
)

var summaryForm = regexp.MustCompile(`(?s)^([^=]+)=\s*(count|sum|mean|min|max|first|last)\s*\((.*)\)\s*$`)

// Summarise returns one row for each group of rows with the same keys, in the
// order of their first appearance. A missing key is a value like any other.
//
// A summary names a new column, and applies count, sum, mean, min, max, first or
// last to a formula: "owed = sum(Amount - Paid)". It passes over missing values,
// and is missing if the group has no others. "n = count()" counts the rows.
// To give each row the summaries of its group, [Table.Join] the result.
func (t *Table) Summarise(keys []string, summaries ...string) (*Table, error) {
	by, err := t.named("Summarise", keys)
	if err != nil {
		return nil, err
	}
	distinct, codes := cells.Distinct(t.Len(), func(i int) string { key, _ := keyOf(by, i); return key })
	groups, firsts := make([][]int, len(distinct)), make([]int, len(distinct))
	for i, g := range codes {
		groups[g] = append(groups[g], i)
		firsts[g] = groups[g][0]
	}
	var columns []*Column
	for _, c := range by {
		columns = append(columns, c.take(firsts).detached())
	}
	for _, summary := range summaries {
		c, err := t.summarise(summary, groups)
		if err != nil {
			return nil, fmt.Errorf("Summarise(%.200q): %w", summary, err)
		}
		columns = append(columns, c)
	}
	history := Table{notes: t.Notes(), warnings: t.orEmpty().warnings} // Its rows are not the ones that were sampled.
	return history.with(columns)
}

func (t *Table) summarise(summary string, groups [][]int) (*Column, error) {
	parts := summaryForm.FindStringSubmatch(summary)
	if parts == nil || strings.TrimSpace(parts[1]) == "" {
		return nil, errors.New(`want a name, and count, sum, mean, min, max, first or last of a formula, as in "owed = sum(Amount)"`)
	}
	name, how, formula := strings.Trim(parts[1], " `"), parts[2], strings.TrimSpace(parts[3])
	if how == "count" {
		formula = cmp.Or(formula, "1")
	}
	adds := how == "sum" || how == "mean"
	c, err := t.compute(name, formula)
	if err != nil {
		return nil, err
	}
	if adds && c.kind == Category {
		return nil, fmt.Errorf("%.200q gives categories, which have no %s: compare it with a text", formula, how)
	}
	if own, err := t.Column(formula); err == nil && (how == "first" || how == "last") {
		c = own.renamed(name) // With its labels, and not its codes.
	}
	values, rows := make([]float64, len(groups)), slices.Repeat([]int{-1}, len(groups))
	for g, group := range groups {
		var sum, count float64
		for _, i := range group {
			if c.IsMissing(i) {
				continue
			}
			sum, count = sum+c.Float(i), count+1
			// Codes follow the order of numbers, and of dates.
			if best := rows[g]; best < 0 || how == "last" || how == "min" && c.Code(i) < c.Code(best) || how == "max" && c.Code(i) > c.Code(best) {
				rows[g] = i
			}
		}
		switch {
		case how == "count":
			values[g] = count
		case count == 0:
			values[g] = math.NaN()
		case how == "mean":
			values[g] = sum / count
		default:
			values[g] = sum
		}
	}
	if adds || how == "count" {
		return numberColumn(name, values), nil
	}
	c = c.take(rows)
	c.origin, c.cells = nil, spellings{}
	return c, nil
}
