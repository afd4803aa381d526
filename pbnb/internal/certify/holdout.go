package certify

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/split"
	"github.com/pbnb/pbnb/pbnb/internal/wealth"
)

// Baseline is a rival's decisions on the held-out rows.
type Baseline struct {
	Name    string
	Shares  []float64
	Caveats []string // Why it may have seen them.

	constant setting.Optional[int] // The action of a constant rule.
}

func (e *Evidence) constant(action int) Baseline {
	shares := slices.Repeat([]float64{float64(1 - action)}, len(e.Held.Shares))
	return Baseline{Name: "always " + e.Spec.Actions[action], Shares: shares, constant: setting.Some(action)}
}

// The two ways to certify a gain on held-out rows.
const aimed, betting = bound.MethodAimedBets, bound.MethodBetting

// Against certifies the gain over each rival.
func (e *Evidence) Against(rivals []Baseline) ([]bound.Certificate, error) {
	var methods []method
	for _, rival := range rivals {
		methods = append(methods, e.heldGain(rival, e.gainMethod()))
	}
	return e.each(methods, e.Confidence)
}

// RowsToBeat estimates how many held-out rows would certify a gain over the first
// rival, or with none the headline's.
func (e *Evidence) RowsToBeat(gain float64, rivals []Baseline) (int, error) {
	m := e.heldHeadline(e.gainMethod())
	if len(rivals) > 0 {
		m = e.heldGain(rivals[0], e.gainMethod())
	}
	return m.rowsNeeded(gain, 1-e.Confidence)
}

func (e *Evidence) gainMethod() string { return cmp.Or(e.GainMethod, aimed) }

func (e *Evidence) heldHeadline(by string) method {
	return e.headline([2]method{e.heldGain(e.constant(0), by), e.heldGain(e.constant(1), by)})
}

// heldGain certifies the vote's gain over one baseline.
func (e *Evidence) heldGain(b Baseline, by string) method {
	gains := e.Held.regrets(b.Shares)
	floats.Sub(gains, e.Held.regrets(e.Held.Shares))
	m, floor, variance := method{name: by}, e.MaxRegret, 0.0
	if b.constant.Set && by == aimed {
		floor, m.free = e.floor(b.constant.Value)
		variance = e.Variances[b.constant.Value]
	}
	m.certify = func(delta float64) (bound.Certificate, error) {
		c := bound.Certificate{Of: bound.VoteGain, Method: by, Baseline: b.Name, Rows: len(gains), Sample: e.Held.Name, Estimate: stat.Mean(gains, nil), Lower: new(0.0), Caveats: b.Caveats}
		var err error
		if by == betting {
			*c.Lower, err = bound.BettingLower(gains, -floor, floor, delta)
		} else { // A table may be sorted, and these bets follow the order.
			shuffled := split.Pick(gains, split.Stream(e.Seed, "bets").Perm(len(gains)))
			*c.Lower, err = wealth.Aimed(shuffled, floor, cmp.Or(variance, floor*floor/16), delta)
		}
		return c, err
	}
	m.rowsNeeded = func(target, delta float64) (int, error) {
		if by == betting {
			return bound.BettingRowsNeeded(gains, -floor, floor, target, delta)
		}
		rows, err := wealth.AimedRowsNeeded(gains, floor, target, delta)
		c, errNow := m.certify(delta)
		if err != nil || errNow != nil {
			return 0, cmp.Or(err, errNow)
		}
		// The forecast is for a typical order of the rows. It must not contradict this
		// one, whose margin shrinks no faster than 1/n.
		if *c.Lower >= target {
			return min(rows, c.Rows), nil
		}
		return max(rows, int(min(math.Ceil(float64(c.Rows)*(c.Estimate-*c.Lower)/(c.Estimate-target)), math.MaxInt32))), nil
	}
	return m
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
