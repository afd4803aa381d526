package bound

import (
	"errors"
	"fmt"
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// Segments describes a bounded variable f that has been cut at knots
// b_0 < … < b_K, so that
//
//	f = b_0 + Σ_j (b_j − b_{j−1})·s_j,    s_j = clip((f − b_{j−1})/(b_j − b_{j−1}), 0, 1).
//
// For a variable that only takes the knots' values, s_j is 1{f ≥ b_j}. The
// knots must cover every possible value and be fixed before the sample is seen.
type Segments struct {
	Knots []float64 // b_0 to b_K.
	Means []float64 // The sample means of s_1 to s_K, averaged over ρ.
	N     int       // The number of rows.
}

// Split cuts each of the values at the knots and averages the pieces.
func Split(values, knots []float64) (Segments, error) {
	if err := named("Split", checkKnots(knots)); err != nil {
		return Segments{}, err
	}
	if err := named("Split", checkValues(values, knots[0], knots[len(knots)-1])); err != nil {
		return Segments{}, err
	}
	means := make([]float64, len(knots)-1)
	for j := range means {
		for _, v := range values {
			means[j] += min(max((v-knots[j])/(knots[j+1]-knots[j]), 0), 1)
		}
		means[j] /= float64(len(values))
	}
	return Segments{Knots: append([]float64(nil), knots...), Means: means, N: len(values)}, nil
}

// SplitKL returns an upper limit on the mean of one variable that was fixed
// before the sample was drawn (Wu and Seldin; Wu, Zhang, Chérief-Abdellatif and
// Seldin):
//
//	b_0 + Σ_j (b_j − b_{j−1})·kl⁺(p̂_j, ln(K/δ)/n).
//
// It beats the plain kl bound when most values sit at an inner knot.
func SplitKL(s Segments, delta float64) (float64, error) {
	if err := s.check("SplitKL", 0, delta); err != nil {
		return 0, err
	}
	eps := (arith.Log(float64(len(s.Means))) - arith.Log(delta)) / float64(s.N)
	return above(s.Knots[0], s.sum(klUpper, eps)), nil
}

// PACBayesSplitKL is [SplitKL] for every ρ at once, with the [Radius] at δ/K in
// place of ln(K/δ)/n. kl is KL(ρ‖π).
func PACBayesSplitKL(s Segments, kl, delta float64) (float64, error) {
	limits, err := s.pacBayes("PACBayesSplitKL", kl, delta)
	return limits.Upper, err
}

// PACBayesSplitKLInterval adds the lower limit, with kl⁻ for kl⁺, to
// [PACBayesSplitKL]. The same events give both ends, so the second costs nothing.
func PACBayesSplitKLInterval(s Segments, kl, delta float64) (Interval, error) {
	return s.pacBayes("PACBayesSplitKLInterval", kl, delta)
}

func (s Segments) pacBayes(call string, kl, delta float64) (Interval, error) {
	if err := s.check(call, kl, delta); err != nil {
		return Interval{}, err
	}
	eps := radius(kl+arith.Log(float64(len(s.Means))), s.N, delta)
	return Interval{
		Lower: below(s.Knots[0], -s.sum(klLower, eps)),
		Upper: above(s.Knots[0], s.sum(klUpper, eps)),
	}, nil
}

// sum adds up the segments' lengths, each times a limit on its mean.
func (s Segments) sum(invert func(p, eps float64) float64, eps float64) float64 {
	var total float64
	for j, p := range s.Means {
		total += float64((s.Knots[j+1] - s.Knots[j]) * invert(p, eps))
	}
	return total
}

func (s Segments) check(call string, kl, delta float64) error {
	errs := []error{checkKnots(s.Knots), nonNegative("KL", kl), checkRows(s.N), checkDelta(delta)}
	if len(s.Means) != len(s.Knots)-1 {
		errs = append(errs, fmt.Errorf("%d means for %d knots: want one mean between each pair of knots",
			len(s.Means), len(s.Knots)))
	}
	for _, p := range s.Means {
		errs = append(errs, within("a segment's mean", p, 0, 1))
	}
	return named(call, errs...)
}

func checkKnots(knots []float64) error {
	if len(knots) < 2 {
		return errors.New("fewer than two knots: want at least the smallest and the largest value possible")
	}
	for j := 1; j < len(knots); j++ {
		if err := checkSpan(knots[j-1], knots[j]); err != nil {
			return fmt.Errorf("knots %d and %d: %w", j-1, j, err)
		}
	}
	return checkSpan(knots[0], knots[len(knots)-1])
}

func checkSpan(low, high float64) error {
	if !(low < high) || math.IsInf(high-low, 1) {
		return fmt.Errorf("the range is %g to %g: want finite ends, the smaller first", low, high)
	}
	return nil
}

func checkValues(values []float64, low, high float64) error {
	if len(values) == 0 {
		return errors.New("there are no values: want at least one")
	}
	for i, v := range values {
		if !(v >= low && v <= high) {
			return fmt.Errorf("values[%d] is %g, outside the range %g to %g: "+
				"state a range that covers every possible value", i, v, low, high)
		}
	}
	return nil
}
