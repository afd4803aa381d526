package payoff

import (
	"math"

	"github.com/pbnb/pbnb/pbnb/table"
)

// Suppose computes the payoffs of cases that were made by altering real ones, whose
// payoffs are given. An altered case may be impossible, with payoffs that are swapped
// or no numbers. It then keeps those of the real one.
func (s Spec) Suppose(altered *table.Table, real []Row) ([]Row, error) {
	rows := make([]Row, len(real))
	for a, pays := range s.Pays {
		for y, src := range pays {
			values, err := s.column(altered, src)
			if err != nil {
				return nil, err
			}
			for i, v := range values {
				rows[i][a][y] = v
			}
		}
	}
	for i, r := range rows {
		if !(math.Abs(r.Miss())+math.Abs(r.FalseAlarm()) <= 4*Largest) || r.swapped() {
			rows[i] = real[i]
		}
	}
	return rows, nil
}
