package encode

import (
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/table"
)

const (
	// leastDistinct is how many values a column needs for a curve to be fitted.
	leastDistinct = 5
	// A column's place follows its ranks to within rankTolerance, or has mostKnots.
	rankTolerance, mostKnots = 0.2, 17
	// bumpRadius is a bump's reach, in distances between neighbouring centres.
	bumpRadius = 2.4
)

// bump is a smooth hill on (−1, 1), close to a normal density with deviation
// 1/3. It is a polynomial, so it has the same bits on every CPU.
func bump(u float64) float64 {
	v := max(1-float64(u*u), 0)
	v *= v
	return v * v
}

// knots returns evenly spaced quantiles of sorted values, without repeats and without
// the outer 1% on each side, or nil if there are too few values for a curve. They are
// as few as follow the ranks, since each puts a kink in the curve.
func knots(sorted []float64) []float64 {
	inner := sorted[len(sorted)/100 : len(sorted)-len(sorted)/100]
	if len(slices.Compact(slices.Clone(inner))) < leastDistinct {
		return nil
	}
	quantiles := func(count int) []float64 {
		found := make([]float64, count)
		for k := range found {
			found[k] = inner[k*(len(inner)-1)/(count-1)]
		}
		return slices.Compact(found)
	}
	fine := quantiles(2*mostKnots - 1)
	for count := 2; ; count = 2*count - 1 {
		s, worst := Source{Knots: quantiles(count)}, 0.0
		for k, x := range fine {
			worst = max(worst, math.Abs(s.place(x)-float64(k)/float64(len(fine)-1)))
		}
		if worst <= rankTolerance || count == mostKnots {
			return s.Knots
		}
	}
}

// place returns where a number lies among the knots, from 0 to 1. It is a rank, so
// a long tail or a code such as 999999 takes no more room than its rows deserve.
func (s *Source) place(x float64) float64 {
	last := len(s.Knots) - 1
	k, _ := slices.BinarySearch(s.Knots, x)
	if k == 0 || k > last {
		return float64(min(k, 1))
	}
	return (float64(k-1) + (x-s.Knots[k-1])/(s.Knots[k]-s.Knots[k-1])) / float64(last)
}

// at returns the number that has a given place.
func (s *Source) at(place float64) float64 {
	position := float64(min(max(place, 0), 1) * float64(len(s.Knots)-1))
	k := min(int(position), len(s.Knots)-2)
	return s.Knots[k] + float64((position-float64(k))*(s.Knots[k+1]-s.Knots[k]))
}

// Smooth returns the columns of numbers that have enough distinct values in the
// given rows for a curve, and gives them their knots.
func (s Scope) Smooth(t *table.Table, rows []int) Scope {
	smooth := Scope{Encoder: s.Encoder}
	for _, k := range s.Columns {
		source := &s.Sources[k]
		if c, err := t.Column(source.Name); err == nil && source.Numeric && source.Knots == nil {
			source.Knots = knots(Present(c, rows))
		}
		if source.Knots != nil {
			smooth.Columns = append(smooth.Columns, k)
		}
	}
	return smooth
}

// BumpTerms counts the features of [Scope.Bumps] on that many columns.
func BumpTerms(columns, count int, pairs bool) int {
	if pairs && columns > 1 {
		return columns * (columns - 1) / 2 * count * count
	}
	return columns * count
}

// Bumps returns count bumps across each column of a smooth scope. With pairs, and
// at least two columns, each bump is instead multiplied by every bump of every
// other column, which tiles the planes of two columns.
func (s Scope) Bumps(count int, pairs bool) (b Basis, err error) {
	if terms := BumpTerms(len(s.Columns), count, pairs); terms > maxTerms || s.Width()+len(s.Columns)*count > MaxVariables {
		return nil, fmt.Errorf("%d bumps on each of %d columns give %d terms, and the limit is %d: ask for fewer bumps or fewer predictors", count, len(s.Columns), terms, maxTerms)
	}
	var earlier []int
	for _, source := range s.Columns {
		var added []int
		for k := range count {
			j := s.add(Variable{Source: source, Kind: RankBump, Mean: float64(k) / float64(count-1), Scale: bumpRadius / float64(count-1)})
			added = append(added, j)
			if !pairs || len(s.Columns) == 1 {
				b = append(b, []int{j})
				continue
			}
			for _, i := range earlier {
				b = append(b, []int{i, j})
			}
		}
		earlier = append(earlier, added...)
	}
	return b, nil
}

// Ramps returns count ramps, end to end, across each column of a smooth scope.
// With coefficients of one sign they make a monotone curve.
func (s Scope) Ramps(count int) (b Basis) {
	for _, source := range s.Columns {
		for k := range count {
			b = append(b, []int{s.add(Variable{Source: source, Kind: Ramp, Mean: (float64(k) + 0.5) / float64(count), Scale: 0.5 / float64(count)})})
		}
	}
	return b
}

// add returns the index of a variable, which it appends if it is new.
func (e *Encoder) add(v Variable) int {
	if j := slices.Index(e.Variables, v); j >= 0 {
		return j
	}
	e.Variables = append(e.Variables, v)
	return e.Width() - 1
}
