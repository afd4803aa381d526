package sampling

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pbnb/pbnb/pbnb/learn"
)

// Folds returns folds that each test on about the scheme's share of the rows.
// Independent rows are stratified by the given outcomes. Under a horizon, the earliest
// folds may have too little to learn from, and are left out.
func (s Scheme) Folds(u Units, rng *rand.Rand, first []bool) []learn.Fold {
	return slices.DeleteFunc(s.folds(u, rng, first), func(f learn.Fold) bool { return u.learnable(f.Train) != nil })
}

func (s Scheme) folds(u Units, rng *rand.Rand, first []bool) []learn.Fold {
	if s.Kind == Last {
		train, test := s.holdout(u, Stream(0, "holdout"), nil)
		return []learn.Fold{{Train: train, Test: test}}
	}
	folds := u.Folds(rng, int(min(max(math.Round(1/s.Share), 2), float64(len(u.keys)))), first)
	for k, f := range folds {
		folds[k].Train, folds[k].Test = u.separate(rng, s.Share, f.Train, f.Test)
	}
	return slices.DeleteFunc(folds, func(f learn.Fold) bool { return len(f.Train) == 0 || len(f.Test) == 0 })
}

// Folds cuts the rows into about count parts, and tests each on the others, or
// on those whose outcomes were known by then where there is a time. Independent rows are dealt in turn,
// outcome by outcome unless first is nil.
func (u Units) Folds(rng *rand.Rand, count int, first []bool) []learn.Fold {
	if u.count() < 2 {
		u.kind, u.periods = independent, nil // One unit can only be divided by rows.
	}
	order, ends := u.line(rng)
	n := len(order)
	count = min(count, len(ends))
	if u.kind == independent {
		order = deal(order, count, first)
	}
	cuts := []int{0}
	for part := 1; part < count; part++ {
		// The first n mod count parts have one row more, as they are dealt.
		cuts = append(cuts, nearestEnd(ends, float64(part*(n/count)+min(part, n%count))))
	}
	cuts = append(slices.Compact(cuts), n)
	var folds []learn.Fold
	for j := 1; j < len(cuts); j++ {
		test := order[cuts[j-1]:cuts[j]]
		train := u.known(order[:cuts[j-1]], test)
		if u.kind != ordered {
			train = slices.Concat(train, order[cuts[j]:])
		} else if len(train) == 0 {
			continue // Nothing is known before the earliest rows.
		}
		folds = append(folds, learn.Fold{Train: Sorted(train), Test: Sorted(test)})
	}
	if folds == nil && u.periods != nil {
		return u.oneFold()
	}
	return folds
}

// deal turns a random permutation into count consecutive parts.
func deal(permutation []int, count int, first []bool) []int {
	deck := make([]int, 0, len(permutation))
	if first == nil {
		deck = deck[:len(permutation)]
		for row, place := range permutation {
			deck[place] = row
		}
	} else {
		for _, outcome := range []bool{true, false} {
			deck = append(deck, slices.DeleteFunc(slices.Clone(permutation), func(row int) bool {
				return first[row] != outcome
			})...)
		}
	}
	dealt := make([]int, 0, len(deck))
	for part := range count {
		for j := part; j < len(deck); j += count {
			dealt = append(dealt, deck[j])
		}
	}
	return dealt
}
