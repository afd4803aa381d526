package payoff

import (
	"errors"

	"github.com/pbnb/pbnb/pbnb/table"
)

// Book holds the outcomes and the payoffs of a table's rows.
type Book struct {
	Spec  Spec // With the column and the outcomes spelt as the table does.
	First []bool
	Rows  []Row
}

// Read finds the outcome and the payoffs of every row.
func (s Spec) Read(t *table.Table) (b Book, err error) {
	var errPayoffs error
	b.First, b.Spec, err = s.Observe(t)
	b.Rows, errPayoffs = b.Spec.Evaluate(t)
	return b, errors.Join(err, errPayoffs)
}

// Earned returns what the first and the second action earned on row i.
func (b Book) Earned(i int) (first, second float64) {
	return b.Rows[i].Payoff(true, b.First[i]), b.Rows[i].Payoff(false, b.First[i])
}

// Earns returns the mean payoff on row i of taking the first action with the
// given chance.
func (b Book) Earns(i int, share float64) float64 { return b.Rows[i].Earns(share, b.First[i]) }
