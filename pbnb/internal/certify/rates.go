package certify

import (
	"cmp"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// This file puts limits on rates within parts of the population, and on the gaps between them.

// rates certifies the parts of one rate.
type rates struct {
	*Guarantee
	rate  payoff.Rate
	parts []payoff.Part
	// exact is true if each part is a count of successes in independent trials.
	exact bool
}

func (g *Guarantee) rates(rate payoff.Rate, drawn bool) rates {
	plain := g.Design.Plain() || rate.Of == bound.Recall && g.Design.CaseControl()
	return rates{g, rate, rate.Parts(g.Design), plain && !drawn}
}

// Paired reports whether a gap between so many groups is bet on directly. Given each row's group,
// the rows of a plain sample are independent. Under any other design, two groups' rates need not be.
func Paired(d sampling.Design, groups int) bool { return d.Plain() && groups <= payoff.MostGroups }

// paired is [Paired], unless the rows are of so few kinds that one seed gives too few shuffles.
func (r rates) paired() bool { return Paired(r.Design, len(r.parts)) && !r.Content.FewKinds }

func (r rates) methodFor(of string) string {
	if r.exact && (of != bound.RateGap || !r.paired()) {
		return bound.MethodClopperPearson
	}
	return bound.MethodAimedBets
}

// limit returns a lower or an upper limit on the rate in one group.
func (r rates) limit(group int, upper bool, delta float64) (float64, error) {
	d, values := r.rate.Within(r.Design, group)
	if !upper {
		return r.lower(d, values, group, delta)
	}
	rest := make([]float64, len(values))
	for i, v := range values {
		rest[i] = 1 - v
	}
	limit, err := r.lower(d, rest, group, delta)
	return 1 - limit, err
}

func (r rates) lower(d sampling.Design, values []float64, group int, delta float64) (float64, error) {
	switch {
	case r.parts[group].Rows == 0:
		return 0, nil
	case r.exact:
		return clopperPearson(arith.Sum(values), float64(len(values)), delta), nil
	}
	d, values = d.ByValue(values)
	totals, sizes := d.Steps(values, r.shuffler())
	limit, err := shareLimit(totals, sizes, delta)
	if err != nil || !r.Content.FewKinds || !d.Plain() || r.rate.Of == bound.Precision {
		return limit, err
	}
	orderless, err := bound.BettingLower(values, 0, 1, delta) // As for a gain.
	return min(limit, orderless), err
}

// A tenth of some steps, and at most scoutSteps, may be spent on aiming the bets on the rest.
const scoutSteps = 20

// shareLimit returns a lower limit on the ratio of some totals to their sizes, which lies from 0 to 1.
func shareLimit(totals, sizes []float64, delta float64) (float64, error) {
	const usualVariance = 1.0 / 16
	scouts := min(len(totals)/10, scoutSteps)
	if sizes == nil || !slices.ContainsFunc(sizes[:scouts], func(size float64) bool { return size > 0 }) {
		return aimedLimit(totals, sizes, 0, 0.5, usualVariance, delta)
	}
	// Sizes may lie far below the largest possible, and the variance is then smaller.
	first := sizes[:scouts]
	centre, variance := arith.Sum(totals[:scouts])/arith.Sum(first), usualVariance*arith.Dot(first, first)/float64(scouts)
	return aimedLimit(totals[scouts:], sizes[scouts:], 0, centre, variance, delta)
}

// present lists the groups that have rows.
func (r rates) present() []int {
	return slices.DeleteFunc(sampling.All(len(r.parts)), func(group int) bool { return r.parts[group].Rows == 0 })
}

// intervals returns both limits of each group's rate, each of which fails with probability δ.
func (r rates) intervals(delta float64) (all []bound.Interval, err error) {
	all = make([]bound.Interval, len(r.parts))
	for group, part := range r.parts {
		lower, errLower := r.limit(group, false, delta)
		upper, errUpper := r.limit(group, true, delta)
		if errLower != nil || errUpper != nil {
			return nil, cmp.Or(errLower, errUpper)
		}
		all[group] = bound.Interval{Lower: min(lower, part.Mean), Upper: max(upper, part.Mean)}
	}
	return all, nil
}

// eachPair visits every ordered pair of groups that have rows.
func (r rates) eachPair(visit func(high, low int)) {
	present := r.present()
	for _, high := range present {
		for _, low := range present {
			if high != low {
				visit(high, low)
			}
		}
	}
}

// largestGap returns an upper limit on the largest gap between the groups that have rows. It is
// the largest of the pairs' limits. That fails only if the truly widest pair's does, so the pairs
// do not divide δ.
func (r rates) largestGap(delta float64) (gap float64, err error) {
	if len(r.present()) < 2 {
		return 1, nil
	}
	if !r.paired() {
		limits, err := r.intervals(delta / 2)
		if err == nil {
			r.eachPair(func(high, low int) { gap = max(gap, limits[high].Upper-limits[low].Lower) })
		}
		return gap, err
	}
	shuffled, rng := make([][]float64, len(r.parts)), r.shuffler()
	for group := range shuffled {
		_, values := r.rate.Within(r.Design, group)
		slices.Sort(values)
		shuffled[group] = sampling.Pick(values, rng.Perm(len(values)))
	}
	r.eachPair(func(high, low int) {
		tuples := sampling.Deal([2][]float64{shuffled[low], shuffled[high]}, [2]float64{1, -1})
		limit, failed := aimedLimit(tuples, nil, 1, 0, 0.25, delta)
		gap, err = max(gap, -limit), cmp.Or(err, failed)
	})
	return gap, err
}
