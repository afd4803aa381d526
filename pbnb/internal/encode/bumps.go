package encode

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/table"
)

const (
	// leastDistinct is how many values a column needs for a curve to be fitted.
	leastDistinct = 5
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

// span returns the range of sorted values without their outer 1% on each side,
// and whether a curve can be fitted over it.
func span(sorted []float64) (inner []float64, smooth bool) {
	inner = sorted[len(sorted)/100 : len(sorted)-len(sorted)/100]
	distinct := 0
	for i := 0; i < len(inner) && distinct < leastDistinct; i++ {
		if i == 0 || inner[i] != inner[i-1] {
			distinct++
		}
	}
	return inner, distinct == leastDistinct
}

// Smooth counts the columns that [Encoder.Bumps] fits curves to. It is known
// only to an Encoder that came from [Learn].
func (e *Encoder) Smooth() int { return e.smooth }

// Bumps returns a linear basis together with count bumps across each column of
// numbers that has enough distinct values in the given rows. With pairs, and at
// least two such columns, each bump is instead multiplied by every bump of every
// other column, which tiles the planes of two columns.
func (e *Encoder) Bumps(t *table.Table, rows []int, count int, pairs bool) (Basis, error) {
	b := Linear(e.Of(Value, Missing, Level))
	pairs = pairs && e.smooth > 1
	terms := len(b) + e.smooth*count
	if pairs {
		terms = len(b) + e.smooth*(e.smooth-1)/2*count*count
	}
	if terms > MaxTerms || e.Width()+e.smooth*count > MaxVariables {
		return nil, fmt.Errorf("%d bumps on each of %d columns give %d terms, and the limit is %d: ask for fewer bumps or fewer predictors", count, e.smooth, terms, MaxTerms)
	}
	var earlier []int
	for source, s := range e.Sources {
		if !s.Numeric {
			continue
		}
		c, err := t.Column(s.Name)
		if err != nil {
			return nil, err
		}
		inner, smooth := span(Present(c, rows))
		if !smooth {
			continue
		}
		added := e.addBumps(source, inner, count)
		for _, j := range added {
			if !pairs {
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

// addBumps centres each bump halfway between an even grid and the quantiles, so
// that they follow a skewed column without leaving its tail bare.
func (e *Encoder) addBumps(source int, sorted []float64, count int) []int {
	last := len(sorted) - 1
	centres := make([]float64, count)
	for k := range centres {
		even := sorted[0] + (sorted[last]-sorted[0])*float64(k)/float64(count-1)
		centres[k] = (even + sorted[k*last/(count-1)]) / 2
	}
	added := make([]int, count)
	for k, centre := range centres {
		left, right := max(k-1, 0), min(k+1, count-1)
		radius := bumpRadius * (centres[right] - centres[left]) / float64(right-left)
		added[k] = e.add(Variable{Source: source, Kind: Bump, Mean: centre, Scale: max(radius, 0x1p-1022)})
	}
	return added
}

// add returns the index of a variable, which it appends if it is new.
func (e *Encoder) add(v Variable) int {
	if j := slices.Index(e.Variables, v); j >= 0 {
		return j
	}
	e.Variables = append(e.Variables, v)
	return e.Width() - 1
}
