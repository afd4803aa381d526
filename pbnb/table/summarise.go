package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

var summaryForm = regexp.MustCompile(`(?s)^([^=]+)=\s*(count|sum|mean|min|max|first|last)\s*\((.*)\)\s*$`)

// Summarise returns one row for each group of rows with the same keys, in the
// order of their first appearance. A missing key is a value like any other.
//
// A summary names a new column, and applies count, sum, mean, min, max, first or
// last to a formula: "owed = sum(Amount - Paid)". It passes over missing values,
// and is missing if the group has no others. "n = count()" counts the rows.
// Only numbers and dates have a min and a max.
// To give each row the summaries of its group, [Table.Join] the result. If the groups
// span several values of a stated Time, a row then reads later ones: see [Column.PoolsTimes].
func (t *Table) Summarise(keys []string, summaries ...string) (*Table, error) {
	by, err := t.named("Summarise", keys)
	if err != nil {
		return nil, err
	}
	g := groupBy(by, t.Len())
	var columns []*Column
	var names []string
	for _, c := range by {
		columns = append(columns, c.take(g.firsts).detached())
		names = append(names, c.name)
	}
	past := t.past()
	past.sampling, past.filteredSince = Sampling{}, false // Its rows are not the ones that were sampled.
	past.lineage = 0
	past.warnings = setting.Union(past.warnings, warningsOf(by...))
	pooled := t.spansTimes(g)
	grouping := computedBy(strings.Join(names, ","))
	for _, text := range summaries {
		s, err := parseSummary(text)
		var c *Column
		if err == nil {
			c, err = t.summarise(s, g)
		}
		if err != nil {
			return nil, fmt.Errorf("Summarise(%.200q): %w", text, err)
		}
		c = c.matchedBy(by, by)
		if pooled {
			c = c.pooling(t.lineage)
		}
		how := computedBy(fmt.Sprintf("%s(%s) by %s", s.function, s.formula, grouping))
		columns = append(columns, c.identified(past.meanings.next(s.name, how)))
	}
	return past.with(columns)
}

// groups parts a table's rows.
type groups struct {
	of     []int32 // Each row's group.
	firsts []int   // Each group's first row.
}

func groupBy(keys []*Column, rows int) groups {
	keyed := keyRows(rows, keys)
	g := groups{of: keyed.codes}
	numbers := slices.Repeat([]int32{-1}, keyed.count)
	for i, code := range keyed.codes {
		if numbers[code] < 0 {
			numbers[code] = int32(len(g.firsts)) // Rows are limited.
			g.firsts = append(g.firsts, i)
		}
		g.of[i] = numbers[code]
	}
	return g
}

// A summary is "name = function(formula)".
type summary struct{ name, function, formula string }

func parseSummary(text string) (summary, error) {
	parts := summaryForm.FindStringSubmatch(text)
	if parts == nil || strings.TrimSpace(parts[1]) == "" {
		return summary{}, errors.New(`want a name, and count, sum, mean, min, max, first or last of a formula, as in "owed = sum(Amount)"`)
	}
	s := summary{strings.Trim(parts[1], " `"), parts[2], strings.TrimSpace(parts[3])}
	if s.function == "count" {
		s.formula = cmp.Or(s.formula, "1")
	}
	return s, nil
}

func (t *Table) summarise(s summary, g groups) (*Column, error) {
	f, from, err := t.bind(s.formula)
	if err != nil {
		return nil, err
	}
	picks := s.function == "first" || s.function == "last"
	var c *Column
	if picks && len(from) == 1 && isOnly(s.formula, from[0].name) {
		c = from[0] // With its labels, and not its codes.
	} else if c, err = evaluate(s.name, s.formula, f, from, t.Len()); err != nil {
		return nil, err
	}
	var out *Column
	switch s.function {
	case "count", "sum", "mean":
		if s.function != "count" && c.kind == Category {
			return nil, fmt.Errorf("%.200q gives categories, which have no %s: compare it with a text", s.formula, s.function)
		}
		out = numberColumn(s.name, g.add(c, s.function))
	case "min", "max":
		place, err := c.order()
		if err != nil {
			return nil, fmt.Errorf("%.200q has no %s, since %w", s.formula, s.function, err)
		}
		wanted := map[string]int{"min": -1, "max": 1}[s.function]
		out = c.take(g.choose(c, func(row, best int) bool { return cmp.Compare(place(row), place(best)) == wanted }))
	default:
		out = c.take(g.choose(c, func(_, _ int) bool { return s.function == "last" }))
	}
	out.name, out.origin, out.cells, out.finished = s.name, nil, spellings{}, false
	out.warnings, out.inherited = nil, warningsOf(from...)
	return out.reaching(reachOf(from...)), nil
}

// add returns each group's count, sum or mean of the values that are not missing.
func (g groups) add(c *Column, function string) []float64 {
	sums, counts := make([]float64, len(g.firsts)), make([]float64, len(g.firsts))
	for i, group := range g.of {
		if !c.IsMissing(i) {
			sums[group] += c.Float(i)
			counts[group]++
		}
	}
	if function == "count" {
		return counts
	}
	for group, count := range counts {
		if count == 0 {
			sums[group] = math.NaN()
		} else if function == "mean" {
			sums[group] /= count
		}
	}
	return sums
}

// choose returns each group's best row among those with a value, or −1.
func (g groups) choose(c *Column, better func(row, best int) bool) []int {
	rows := slices.Repeat([]int{-1}, len(g.firsts))
	for i, group := range g.of {
		if !c.IsMissing(i) && (rows[group] < 0 || better(i, rows[group])) {
			rows[group] = i
		}
	}
	return rows
}

// order returns a number for each row that rises with its number, or with its date.
func (c *Column) order() (func(row int) float64, error) {
	if c.kind == Number {
		return c.Float, nil
	}
	times := make([]time.Time, len(c.labels.levels))
	for code, level := range c.labels.levels {
		when, ok := cells.ParseDate(level)
		if !ok {
			return nil, fmt.Errorf("%.40q is neither a number nor a date with a known order: "+
				"read dates with table.DayFirst, or derive a number from the levels", level)
		}
		times[code] = when
	}
	sorted := slices.SortedFunc(slices.Values(times), time.Time.Compare)
	ranks := make([]int, len(times))
	for code, when := range times {
		ranks[code], _ = slices.BinarySearchFunc(sorted, when, time.Time.Compare)
	}
	return func(row int) float64 { return float64(ranks[c.labels.codes[row]]) }, nil
}
