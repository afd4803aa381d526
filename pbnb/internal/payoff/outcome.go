package payoff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/table"
)

// SameLabel reports whether two spellings name one outcome or action. Letter
// case and padding do not count, and numbers compare by value.
func SameLabel(a, b string) bool {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	if strings.EqualFold(a, b) {
		return true
	}
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && x == y
}

// LabelIndex returns which of some labels a name is, or −1.
func LabelIndex(labels []string, name string) int {
	return slices.IndexFunc(labels, func(label string) bool { return SameLabel(label, name) })
}

// Observe reports for each row whether it has the first outcome. The returned
// Spec names the column, and a second outcome that had no name, as the data do.
func (s Spec) Observe(t *table.Table) ([]bool, Spec, error) {
	column, err := t.Column(s.Column)
	if err != nil {
		return nil, s, fmt.Errorf("Outcome(%q): %w", s.Column, err)
	}
	s.Column = column.Name() // It may have been written in another letter case.
	if s.Outcomes[1] == "" {
		s.Outcomes[1] = commonestBut(column, s.Outcomes[0])
	}
	// A table finds a column despite letter case, so names alone cannot be compared.
	read, _ := s.Columns() // Evaluate reports any mistake in a formula.
	for _, name := range read {
		if c, err := t.Column(name); err == nil && c.Name() == s.Column {
			return nil, s, fmt.Errorf("a payoff %s", s.readsOutcome())
		}
	}
	first := make([]bool, t.Len())
	known := map[string]bool{}
	for i := range first {
		if column.IsMissing(i) {
			return nil, s, fmt.Errorf("%w. %s", noValue(column, i, "outcome", fillInOrFilter), OnlyThoseWithOutcomes)
		}
		text := column.Text(i)
		is, ok := known[text]
		if !ok {
			is = SameLabel(text, s.Outcomes[0])
			if !is && !SameLabel(text, s.Outcomes[1]) {
				return nil, s, fmt.Errorf("row %d of column %q holds %q, which is neither %q nor %q; "+
					"the column holds %s. Name its two values as the outcomes, or if it has more, "+
					"derive a column with two or leave those rows out",
					i+1, s.Column, text, s.Outcomes[0], s.Outcomes[1], someValues(column))
			}
			known[text] = is
		}
		first[i] = is
	}
	return first, s, nil
}

// commonestBut returns a column's commonest value other than the given one, so
// that a third value is blamed on the row that has it.
func commonestBut(c *table.Column, label string) string {
	levels := c.Levels()
	counts := make([]int, len(levels))
	for i := range c.Len() {
		if code := c.Code(i); code >= 0 {
			counts[code]++
		}
	}
	best, most := "", 0
	for code, level := range levels {
		if counts[code] > most && !SameLabel(level, label) {
			best, most = strings.TrimSpace(level), counts[code]
		}
	}
	return best
}

// OnlyThoseWithOutcomes goes with any advice to leave out rows that have no outcome.
const OnlyThoseWithOutcomes = "If you leave them out, every claim is about cases like those that had an outcome, " +
	"such as accepted applicants, and says nothing of the others"

// A remedy says what to do about the rows that have no value in a column.
type remedy func(column string) string

// fillIn is the remedy in deciding, where every row keeps its place.
func fillIn(string) string { return "fill them in" }

func fillInOrFilter(column string) string {
	return fmt.Sprintf("fill them in, or leave them out with the table's Filter or with --filter, by the condition %q",
		"not missing("+formula.Quote(column)+")")
}

// noValue refuses a row that lacks what it needs, so that none is dropped unasked.
func noValue(c *table.Column, row int, what string, mend remedy) error {
	written := ""
	if stray := c.Spelling(row); stray != "" {
		written = fmt.Sprintf("; this one holds %.40q among numbers", stray)
	}
	return fmt.Errorf("row %d has no %s in column %q (%d rows have none%s): %s",
		row+1, what, c.Name(), c.Missing(), written, mend(c.Name()))
}

// Positives counts the rows with the first outcome, and refuses data that
// show one outcome only.
func (s Spec) Positives(first []bool) (int, error) {
	count := 0
	for _, is := range first {
		if is {
			count++
		}
	}
	if count == 0 || count == len(first) {
		return count, fmt.Errorf("column %q has one value only, %q in all %d rows: "+
			"a rule needs examples of both outcomes, so check the column's name and any filter",
			s.Column, s.Outcomes[index(count > 0)], len(first))
	}
	return count, nil
}

// someValues lists the first few distinct values of a column.
func someValues(c *table.Column) string {
	const most = 6
	var values []string
	seen := map[string]bool{}
	for i := range c.Len() {
		text := c.Text(i)
		if c.IsMissing(i) || seen[text] {
			continue
		}
		if len(values) == most {
			return strings.Join(values, ", ") + " and more"
		}
		seen[text] = true
		values = append(values, strconv.Quote(text))
	}
	return strings.Join(values, ", ")
}
