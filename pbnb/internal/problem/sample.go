package problem

import (
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/kernel"
)

// This file holds the rows on which a linear rule sign(φ·θ − offset) is trained, as plain
// numbers.

// Sample is a set of rows. A row on which the rule's sign differs from the
// outcome costs its stake, the ψ of Pellatt and Sun.
type Sample struct {
	Features []float64 // φ: Width numbers for each row, row after row.
	Width    int
	Offsets  []float64
	Positive []bool // Whether the outcome is +1.
	Stakes   []float64
}

// Len returns the number of rows.
func (s Sample) Len() int { return len(s.Stakes) }

// Row returns the features of row i, without copying them.
func (s Sample) Row(i int) []float64 { return s.Features[i*s.Width : (i+1)*s.Width] }

// Margin returns φ·θ − offset for row i.
func (s Sample) Margin(i int, theta []float64) float64 {
	return arith.Dot(s.Row(i), theta) - s.Offsets[i]
}

// Regret returns the total stake of the rows that the rule θ gets wrong.
func (s Sample) Regret(theta []float64) float64 {
	var sum float64
	for i, stake := range s.Stakes {
		if (s.Margin(i, theta) > 0) != s.Positive[i] {
			sum += stake
		}
	}
	return sum
}

// Risk returns the sampler's energy for the rows: a rule's regret as a share
// of the total stake.
func (s Sample) Risk() *kernel.Risk {
	risk := kernel.NewRisk(s.Width)
	s.AddTo(risk, arith.Sum(s.Stakes))
	return risk
}

// AddTo adds the rows to an energy, with their stakes as shares of the total.
func (s Sample) AddTo(risk *kernel.Risk, total float64) {
	for i, stake := range s.Stakes {
		switch {
		case stake == 0:
		case s.Positive[i]:
			risk.Add(s.Row(i), s.Offsets[i], 0, stake/total)
		default:
			risk.Add(s.Row(i), s.Offsets[i], stake/total, 0)
		}
	}
}

// Select returns a copy of the given rows.
func (s Sample) Select(rows []int) Sample {
	out := Sample{Width: s.Width, Features: make([]float64, 0, len(rows)*s.Width)}
	for _, i := range rows {
		out.Features = append(out.Features, s.Row(i)...)
		out.Offsets = append(out.Offsets, s.Offsets[i])
		out.Positive = append(out.Positive, s.Positive[i])
		out.Stakes = append(out.Stakes, s.Stakes[i])
	}
	return out
}
