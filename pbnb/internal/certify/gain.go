package certify

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// BetterConstant is the baseline of a gain over both constant rules.
const BetterConstant = "the better constant rule"

// floor returns C for the gain over always taking one action: no row that could
// occur has a gain below −C. It is free if it holds whatever MaxRegret is.
func (e *Evidence) floor(stay int) (floor float64, free bool) {
	// lost is what leaving loses under an outcome, if that is the same in every row.
	lost := func(outcome int) (float64, bool) {
		staying, ok := e.Spec.Constant(stay, outcome)
		leaving, okToo := e.Spec.Constant(1-stay, outcome)
		return staying - leaving, ok && okToo
	}
	floor, free = math.Inf(1), true
	// Under the outcome for which it is meant, leaving can lose only in a row that
	// leaves no choice. There an overruled rule stays.
	oneSided := e.Overruled && (stay == 1 || !e.Rationed)
	if down, known := lost(stay); known && down > 0 {
		if other, known := lost(1 - stay); known {
			floor, oneSided = max(down, other), oneSided || other <= 0
		} else if oneSided {
			floor = down
		}
	}
	if e.Guard != nil && e.Guard.Stay == stay {
		floor = min(floor, e.Guard.Floor)
	}
	if math.IsInf(floor, 1) {
		floor, free = e.MaxRegret, false
	}
	// Only one outcome's part of a tuple can then lose.
	if e.Held != nil && e.Held.Design.CaseControl() && oneSided {
		floor *= math.Abs(float64(stay) - e.Held.Design.Stated.Prevalence)
	}
	return floor, free
}

// headline takes the methods for the gains over the two constant rules to that of
// the gain to quote: over the payoffs' own baseline, or else over
// the better rule. That gain is the smaller of the two. The smaller limit can fail
// only if the limit on that one rule does, whichever it is, so δ is not divided.
// In the order of time it is, since which rule is better is then a matter of chance.
func (e *Evidence) headline(each [2]method) method {
	if stay, fixed := e.Spec.Baseline(); fixed {
		return each[stay]
	}
	return method{
		name: each[0].name, free: each[0].free && each[1].free,
		certify: func(delta float64) (bound.Certificate, error) {
			if each[0].name == bound.MethodLogWealth {
				delta /= 2
			}
			c, err := each[0].certify(delta)
			other, otherErr := each[1].certify(delta)
			if err != nil || otherErr != nil {
				return c, cmp.Or(err, otherErr)
			}
			c.Baseline, c.Caveats = BetterConstant, slices.Concat(c.Caveats, other.Caveats)
			c.Estimate, c.Lower = min(c.Estimate, other.Estimate), new(min(*c.Lower, *other.Lower))
			return c, nil
		},
		rowsNeeded: func(target, delta float64) (int, error) {
			rows, err := each[0].rowsNeeded(target, delta)
			other, otherErr := each[1].rowsNeeded(target, delta)
			return max(rows, other), cmp.Or(err, otherErr)
		},
	}
}

// Guess is what some rows suggest of a rule's gain on others. The zero value is none.
type Guess struct{ Mean, Variance float64 } // The variance is that of a step.

// Guesses returns one for the gain over each constant rule, from how the vote fared on
// these rows. A rule that never left the baseline here may yet do so, so the variance
// is at least some share of the mean squared stake.
func (s *Sample) Guesses(spec payoff.Spec, least float64) (guesses [2]Guess) {
	steps := func(values []float64) (totals, sizes []float64) {
		if s.Design.Timed() {
			return slices.Concat(s.Design.InOrder(values)...), nil
		}
		return s.Design.Steps(values, sampling.Stream(0, "guess"))
	}
	stakes, _ := steps(floats.SubTo(make([]float64, len(s.Shares)), s.First, s.Second))
	for stay := range guesses {
		g := &guesses[stay]
		totals, sizes := steps(s.gains(Constant(spec, stay, len(s.Shares)).Shares))
		if sizes != nil {
			g.Mean = arith.Sum(totals) / arith.Sum(sizes)
			arith.AddScaled(totals, -g.Mean, sizes)
		}
		g.Variance = max(arith.PopVariance(totals), least*arith.Dot(stakes, stakes)/float64(len(stakes)))
	}
	return guesses
}

// GainLimit returns the limit of the posterior's headline gain.
func (e *Evidence) GainLimit() (float64, error) {
	c, err := e.posteriorGain().certify(1 - e.Confidence)
	return *c.Lower, err
}

// posteriorGain certifies the randomised rule's gain on the training rows.
func (e *Evidence) posteriorGain() method {
	var each [2]method
	for stay := range each {
		p := e.Posterior
		baseline := [2][]float64{p.First, p.Second}[stay]
		floor, free := e.floor(stay)
		each[stay] = p.bets(bound.Certificate{Of: bound.GibbsGain, Baseline: "always " + e.Spec.Actions[stay]}, floor, 0, func(j int) float64 { return baseline[j] })
		each[stay].free = free
	}
	return e.headline(each)
}

// posteriorPayoff certifies the randomised rule's payoff, given the lowest that
// either action could earn. That is its gain over a sure amount, which should be
// near the payoff and must not have seen the rows.
func (e *Evidence) posteriorPayoff(lowest float64, caveats []string) method {
	sure := max(e.Posterior.Centre, lowest+float64(1e-3*e.MaxRegret))
	return e.Posterior.bets(bound.Certificate{Of: bound.GibbsPayoff, Caveats: caveats}, sure-lowest, sure, func(int) float64 { return sure })
}

// bets is PAC-Bayes on the gain, for what a voter earns above a baseline, which is
// at least −floor. It completes the certificate c, with shift added to the gain.
//
// The best bet depends on a variance that only these rows could tell. So it tries
// 0.9/(floor·1.6ʲ) for j = 0, 1, …, and gives each the share 1/((j+1)(j+2)) of δ.
// Bets far below 1/(floor·√n) are never best.
func (p *Posterior) bets(c bound.Certificate, floor, shift float64, baseline func(j int) float64) method {
	n := len(p.Shares)
	c.Method, c.Rows, c.Sample, c.Caveats = bound.MethodPACBayesGain, n, p.Name, slices.Concat(p.Caveats, c.Caveats)
	mean := func(f func(gain float64) float64) (sum float64) {
		for j, share := range p.Shares {
			// An action that no voter takes may lie below the floor.
			if gain := p.First[j] - baseline(j); share > 0 && gain != 0 {
				sum += float64(share * f(gain))
			}
			if gain := p.Second[j] - baseline(j); share < 1 && gain != 0 {
				sum += float64((1 - share) * f(gain))
			}
		}
		return sum / float64(n)
	}
	// each visits every bet, with its log-wealth per row and its share of δ.
	each := func(visit func(bet, growth, share float64)) {
		for j := 0.0; arith.Pow(1.6, j) <= 4*math.Sqrt(float64(n)); j++ {
			bet := 0.9 / (floor * arith.Pow(1.6, j))
			visit(bet, mean(func(gain float64) float64 { return arith.Log1p(bet * gain) }), 1/((j+1)*(j+2)))
		}
	}
	return method{
		name: bound.MethodPACBayesGain,
		certify: func(delta float64) (bound.Certificate, error) {
			c, limit := c, -floor
			each(func(bet, growth, share float64) {
				limit = max(limit, wealthLimit(growth*float64(n), p.KL, n, bet, delta*share))
			})
			c.Estimate, c.Lower = shift+mean(func(gain float64) float64 { return gain }), new(shift+limit)
			return c, nil
		},
		rowsNeeded: func(target, delta float64) (int, error) {
			fewest := math.Inf(1)
			each(func(bet, growth, share float64) {
				if lead := growth - arith.Log1p(bet*max(target-shift, -floor)); lead > 0 {
					fewest = min(fewest, math.Ceil((p.KL-arith.Log(delta*share))/lead))
				}
			})
			if fewest > math.MaxInt32 {
				return 0, bound.ErrOutOfReach
			}
			return int(fewest), nil
		},
	}
}
