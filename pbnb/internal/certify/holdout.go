package certify

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Baseline is a rival's decisions on the held-out rows.
type Baseline struct {
	Name    string
	Shares  []float64
	Caveats []string // Why it may have seen them.

	constant setting.Optional[int] // The action of a constant rule.
}

// Constant returns the rule that always takes one action on n rows. Under a budget,
// acting at random stands in for always acting.
func Constant(spec payoff.Spec, action, n int) Baseline {
	name, share := "always "+spec.Actions[action], float64(1-action)
	if action == 0 && spec.Budget > 0 {
		name, share = fmt.Sprintf("%s at random in %.4g%%", spec.Actions[0], 100*spec.Budget), spec.Budget
	}
	return Baseline{Name: name, Shares: slices.Repeat([]float64{share}, n), constant: setting.Some(action)}
}

func (e *Evidence) constant(action int) Baseline { return Constant(e.Spec, action, len(e.Held.Shares)) }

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

func (e *Evidence) gainMethod() string {
	if e.Held.Design.Timed() {
		return bound.MethodLogWealth
	}
	return cmp.Or(e.GainMethod, aimed)
}

func (e *Evidence) heldHeadline(by string) method {
	return e.headline([2]method{e.heldGain(e.constant(0), by), e.heldGain(e.constant(1), by)})
}

// stake is what a bet on the vote's gain over a baseline rests on.
type stake struct {
	gains []float64
	floor float64
	free  bool // Whether the floor holds whatever MaxRegret is.
	guess Guess
}

func (e *Evidence) stake(b Baseline) stake {
	if !b.constant.Set {
		return stake{gains: e.Held.gains(votes(b.Shares)), floor: e.MaxRegret}
	}
	s := stake{gains: e.Held.gains(b.Shares), guess: e.Guesses[b.constant.Value]}
	s.floor, s.free = e.floor(b.constant.Value)
	if share := b.Shares[0]; share > 0 && share < 1 {
		// A row loses to one part of the mixture at most, but a tuple may lose to both.
		other, free := e.floor(1)
		parts := []float64{share * s.floor, (1 - share) * other}
		if s.floor, s.free = slices.Max(parts), s.free && free; e.Held.Design.CaseControl() {
			s.floor = arith.Sum(parts)
		}
	}
	return s
}

// limit returns the mean of a stake's gains under the design, and a lower limit on it.
func (e *Evidence) limit(s stake, delta float64) (mean, limit float64, err error) {
	d := e.Held.Design
	if d.Timed() {
		periods := d.InOrder(s.gains)
		steps := slices.Concat(periods...)
		if s.guess.Variance > 0 { // Only a fit has one, and it looks once.
			return arith.Mean(steps, nil), limitAtOneLook(steps, s.floor, s.guess.Variance, delta), nil
		}
		return arith.Mean(steps, nil), runningLimits(periods, s.floor, delta)[len(periods)-1], nil
	}
	totals, sizes := d.Steps(s.gains, sampling.Stream(e.Seed, "bets"))
	limit, err = aimedLimit(totals, sizes, s.floor, s.guess.Mean, cmp.Or(s.guess.Variance, s.floor*s.floor/16), delta)
	return arith.Mean(s.gains, d.Weights), limit, err
}

// rowsNeeded forecasts how many rows would bring a stake's limit up to the target.
func (e *Evidence) rowsNeeded(s stake, target, delta float64) (int, error) {
	if e.Held.Design.Timed() {
		return 0, errors.New("RowsNeeded: rows in the order of Time say nothing of later ones")
	}
	totals, sizes := e.Held.Design.Steps(s.gains, sampling.Stream(e.Seed, "bets"))
	for k, size := range sizes { // With sizes of 1, these would win and lose as much.
		totals[k] += float64(max(target, -s.floor) * (1 - size))
	}
	steps, err := aimedRowsNeeded(totals, s.floor, target, delta)
	mean, limit, errNow := e.limit(s, delta)
	if err != nil || errNow != nil {
		return 0, cmp.Or(err, errNow)
	}
	// The forecast is for a typical order of the rows. It must not contradict this
	// one, whose margin shrinks no faster than 1/n.
	n := float64(len(s.gains))
	rows := math.Ceil(float64(steps) * n / float64(len(totals)))
	if limit >= target {
		return int(min(rows, n)), nil
	}
	return int(min(max(rows, math.Ceil(n*(mean-limit)/(mean-target))), math.MaxInt32)), nil
}

// heldGain certifies the vote's gain over one baseline.
func (e *Evidence) heldGain(b Baseline, by string) method {
	s := e.stake(b)
	m := method{name: by, free: s.free && by != betting}
	m.certify = func(delta float64) (c bound.Certificate, err error) {
		c = bound.Certificate{Of: bound.VoteGain, Method: by, Baseline: b.Name, Rows: len(s.gains), Sample: e.Held.Name, Estimate: arith.Mean(s.gains, nil), Lower: new(0.0)}
		if c.Caveats = slices.Concat(b.Caveats, e.overBudget(delta)); by == betting {
			*c.Lower, err = bound.BettingLower(s.gains, -e.MaxRegret, e.MaxRegret, delta)
		} else {
			c.Estimate, *c.Lower, err = e.limit(s, delta)
		}
		return c, err
	}
	m.rowsNeeded = func(target, delta float64) (int, error) {
		if by == betting {
			return bound.BettingRowsNeeded(s.gains, -e.MaxRegret, e.MaxRegret, target, delta)
		}
		return e.rowsNeeded(s, target, delta/float64(max(e.Candidates, 1)))
	}
	return m
}

// heldUpper certifies an upper limit on the mean of some values, none above a ceiling.
func (e *Evidence) heldUpper(of string, values []float64, ceiling float64) method {
	s := stake{gains: floats.ScaleTo(make([]float64, len(values)), -1, values), floor: ceiling}
	return method{
		name: e.gainMethod(),
		certify: func(delta float64) (bound.Certificate, error) {
			mean, limit, err := e.limit(s, delta)
			return bound.Certificate{Of: of, Method: e.gainMethod(), Rows: len(values), Sample: e.Held.Name, Estimate: 0 - mean, Upper: new(0 - limit)}, err
		},
		rowsNeeded: func(target, delta float64) (int, error) { return e.rowsNeeded(s, -target, delta) },
	}
}

// heldRegretMethods lists the ways to certify the vote's regret on held-out rows. A
// trial has none, since nobody sees which action was right.
func (e *Evidence) heldRegretMethods() []method {
	regrets := e.Held.regrets()
	switch {
	case e.Spec.IsTrial():
		return nil
	case !e.Held.Design.Plain():
		return []method{e.heldUpper(bound.VoteRegret, regrets, e.MaxRegret)}
	}
	fixed := bound.Evidence{Risk: min(arith.Mean(regrets, nil), e.MaxRegret), N: len(regrets), MaxLoss: e.MaxRegret}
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
