package certify

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pbnb/pbnb/pbnb/bound"
)

// Baseline is a rival's decisions on the held-out rows.
type Baseline struct {
	Name    string
	Shares  []float64
	Caveats []string // Why it may have seen them.
}

// constants returns the two constant rules.
func (e *Evidence) constants() []Baseline {
	n := len(e.Held.Shares)
	return []Baseline{{Name: "always " + e.Spec.Actions[0], Shares: slices.Repeat([]float64{1}, n)}, {Name: "always " + e.Spec.Actions[1], Shares: make([]float64, n)}}
}

// Against certifies the gain over each rival.
func (e *Evidence) Against(rivals []Baseline) ([]bound.Certificate, error) {
	var methods []method
	for _, rival := range rivals {
		methods = append(methods, e.gainMethod(rival))
	}
	return e.each(methods, e.Confidence)
}

// RowsToBeat estimates how many held-out rows would certify a gain over a rival,
// or with none over the better constant rule.
func (e *Evidence) RowsToBeat(gain float64, rival ...Baseline) (int, error) {
	if len(rival) == 0 {
		rival = e.constants()
	}
	return e.gainMethod(rival...).rowsNeeded(gain, 1-e.Confidence)
}

// gainMethod certifies the vote's gain over one baseline, or over the better of
// the two constant rules.
func (e *Evidence) gainMethod(over ...Baseline) method {
	var each []method
	for _, b := range over {
		gains := e.Held.regrets(b.Shares)
		floats.Sub(gains, e.Held.regrets(e.Held.Shares))
		each = append(each, method{
			name: bound.MethodBetting,
			certify: func(delta float64) (bound.Certificate, error) {
				lower, err := bound.BettingLower(gains, -e.MaxRegret, e.MaxRegret, delta)
				return bound.Certificate{
					Of: bound.VoteGain, Method: bound.MethodBetting, Baseline: b.Name, Rows: len(gains), Sample: e.Held.Name,
					Estimate: stat.Mean(gains, nil), Lower: &lower, Caveats: b.Caveats,
				}, err
			},
			rowsNeeded: func(target, delta float64) (int, error) {
				return bound.BettingRowsNeeded(gains, -e.MaxRegret, e.MaxRegret, target, delta)
			},
		})
	}
	return overTheBetter(each...)
}

// overTheBetter joins the methods for the gains over the two constant rules, and
// leaves a single one as it is. The gain over the better rule is the smaller of
// the two. The smaller limit can fail only if the limit on that one rule does,
// whichever it is, so δ is not divided.
func overTheBetter(each ...method) method {
	if len(each) == 1 {
		return each[0]
	}
	return method{
		name: each[0].name,
		certify: func(delta float64) (bound.Certificate, error) {
			c, err := each[0].certify(delta)
			other, otherErr := each[1].certify(delta)
			c.Baseline, c.Caveats = "the better constant rule", slices.Concat(c.Caveats, other.Caveats)
			c.Estimate, c.Lower = min(c.Estimate, other.Estimate), new(min(*c.Lower, *other.Lower))
			return c, cmp.Or(err, otherErr)
		},
		rowsNeeded: func(target, delta float64) (int, error) {
			rows, err := each[0].rowsNeeded(target, delta)
			other, otherErr := each[1].rowsNeeded(target, delta)
			return max(rows, other), cmp.Or(err, otherErr)
		},
	}
}

// heldRegretMethods lists the ways to certify the vote's regret on held-out rows.
func (e *Evidence) heldRegretMethods() []method {
	regrets := e.Held.regrets(e.Held.Shares)
	fixed := bound.Evidence{Risk: min(stat.Mean(regrets, nil), e.MaxRegret), N: len(regrets), MaxLoss: e.MaxRegret}
	certificate := func(name string, lower *float64, upper float64) bound.Certificate {
		return bound.Certificate{Of: bound.VoteRegret, Method: name, Rows: fixed.N, Sample: e.Held.Name, Estimate: fixed.Risk, Lower: lower, Upper: new(min(upper, e.MaxRegret))}
	}
	by := func(name string, f bound.Inequality) method {
		return method{
			name: name,
			certify: func(delta float64) (bound.Certificate, error) {
				upper, err := f(fixed, delta)
				return certificate(name, nil, upper), err
			},
			rowsNeeded: func(target, delta float64) (int, error) { return bound.RowsNeeded(fixed, f, target, delta) },
		}
	}
	return []method{{
		name: bound.MethodBetting,
		certify: func(delta float64) (bound.Certificate, error) {
			limits, err := bound.BettingInterval(regrets, 0, e.MaxRegret, delta)
			return certificate(bound.MethodBetting, &limits.Lower, limits.Upper), err
		},
		rowsNeeded: func(target, delta float64) (int, error) {
			negated := floats.ScaleTo(make([]float64, len(regrets)), -1, regrets)
			return bound.BettingRowsNeeded(negated, -e.MaxRegret, 0, -target, delta/2)
		},
	}, by(bound.MethodKL, bound.KLBound), by(bound.MethodHoeffding, bound.Hoeffding)}
}
