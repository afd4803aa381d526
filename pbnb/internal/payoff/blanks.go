package payoff

import (
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/table"
)

// Blank is a column of the payoffs, with the rows that cannot be scored while it has no value in them.
type Blank struct {
	Column *table.Column
	Rows   []int
}

// Blanks finds the rows that have their outcome and their history, and lack one of that outcome's payoffs.
// Those of the other outcome do not count: nothing is written off for a good loan. It passes over any
// mistake in the payoffs, which [Spec.Read] reports.
func (s Spec) Blanks(t *table.Table) (blanks []Blank) {
	names, _ := s.Columns()
	incomplete := func(name string) bool {
		c, err := t.Column(name)
		return err == nil && c.Missing() > 0
	}
	outcome, err := t.Column(s.Column)
	if err != nil || !slices.ContainsFunc(names, incomplete) {
		return nil
	}
	var rows []int
	for i := range t.Len() {
		if !outcome.IsMissing(i) {
			rows = append(rows, i)
		}
	}
	observed, _ := t.Rows(rows) // They are its own.
	labels, s, err := s.observe(observed)
	if err != nil {
		return nil
	}
	first := firsts(labels)
	for _, pays := range s.Formulas() {
		for y, src := range pays {
			values, err := s.column(t, src)
			if err != nil {
				continue
			}
			var unpaid []int
			for j, i := range rows {
				if index(first[j]) == y && math.IsNaN(values[i]) {
					unpaid = append(unpaid, i)
				}
			}
			blanks = append(blanks, blanksAmong(t, src, unpaid)...)
		}
	}
	return blanks
}

// blanksAmong returns the columns of a formula that have no value in some of the given rows.
func blanksAmong(t *table.Table, src string, rows []int) (blanks []Blank) {
	for _, name := range columnsOf(src) {
		c, _ := t.Column(name) // The formula has been evaluated.
		cut := c.WithoutHistory()
		missing := slices.DeleteFunc(slices.Clone(rows), func(i int) bool {
			_, isCut := slices.BinarySearch(cut, i)
			return isCut || !c.IsMissing(i)
		})
		if len(missing) > 0 {
			blanks = append(blanks, Blank{c, missing})
		}
	}
	return blanks
}
