package recursive

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
)

// rowRates says how often a distribution errs on each row of a sample.
type rowRates struct {
	rates []float64
	draws int // For each row. 0 if the rates are exact.
}

// errorRates returns the rates at which one classifier errs, and at which two
// independent ones both do.
func errorRates(
	ctx context.Context, d Distribution, rows *Sample, draws int, rng *rand.Rand,
) (one, both rowRates, err error) {
	n := rows.Len()
	one.rates, both.rates = make([]float64, n), make([]float64, n)
	miscounted := func(got int) error {
		return fmt.Errorf("%T gave %d results for %d rows: want one for each", d, got, n)
	}
	switch d := d.(type) {
	case Exact:
		rates, err := d.ErrorRates(ctx, rows)
		if err != nil {
			return one, both, err
		}
		if len(rates) != n {
			return one, both, miscounted(len(rates))
		}
		for i, r := range rates {
			if !isRate(r) {
				return one, both, fmt.Errorf("%T gave row %d the error rate %g: want 0 to 1", d, rows.origin[i], r)
			}
			one.rates[i], both.rates[i] = r, r*r
		}
	case Sampled:
		one.draws, both.draws = draws, draws/2
		last := make([]bool, n)
		for draw := range draws {
			wrong, err := d.DrawErrors(ctx, rows, rng)
			if err != nil {
				return one, both, err
			}
			if len(wrong) != n {
				return one, both, miscounted(len(wrong))
			}
			for i, w := range wrong {
				if w {
					one.rates[i]++
				}
				// The pairs share no draw, so they too are independent.
				if w && last[i] && draw%2 == 1 {
					both.rates[i]++
				}
			}
			copy(last, wrong)
		}
		for i := range n {
			one.rates[i] /= float64(one.draws)
			both.rates[i] /= float64(both.draws)
		}
	default:
		return one, both, fmt.Errorf("the family returned %T, which is neither Exact nor Sampled: "+
			"give it an ErrorRates or a DrawErrors method", d)
	}
	return one, both, ctx.Err()
}

// part returns the rates of the rows from ≤ i < to, or nil if there are no rates.
func (r rowRates) part(from, to int) []float64 {
	if r.rates == nil {
		return nil
	}
	return r.rates[from:to]
}

// outvoted returns 1 for each row on which at least half the weight errs, and else 0.
func (r rowRates) outvoted() []float64 {
	lost := make([]float64, len(r.rates))
	for i, rate := range r.rates {
		lost[i] = math.Round(rate)
	}
	return lost
}

// statistics returns each segment's statistics on the rows from that one on.
func (r rowRates) statistics(k knots, rows *Sample, from int, old rowRates, kl float64) []Statistics {
	// Exact rates come from floating point or quadrature. Move them to the safe side.
	const slack = 1e-9
	n := rows.Len()
	segments := k.measure(rows.slice(from, n), r.part(from, n), old.part(from, n))
	for j := range segments {
		s := &segments[j]
		s.KL = kl
		s.Draws = r.draws
		s.Loss = min(s.Loss+slack, 1)
		if old.rates != nil {
			s.Worse, s.Better = min(s.Worse+slack, 1), max(s.Better-slack, 0)
		}
	}
	return segments
}
