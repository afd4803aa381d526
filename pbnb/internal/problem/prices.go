package problem

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
)

// This file finds the prices at which a policy just keeps to its constraints.
//
// Each inequality has a multiplier, which is set in turn to the least that leaves the wanted room.
// Where many cases share a score, the room jumps as a price passes it, and that search would stall.
// So it starts with a wide band, in which actions share a case by chance and the room moves smoothly.
// It narrows the band step by step, and stops as soon as no band at all will do.

const (
	// The band starts at the typical stake, and is quartered so many times.
	narrowings = 12
	// A search makes so many rounds of the multipliers in each band. One that has no other to fall
	// back on is patient, since constraints that pull against each other settle slowly.
	usualRounds, patientRounds = 30, 500
	// No multiplier exceeds this many typical stakes.
	dearest = 1e12
	// A precision's multiplier reaches so many typical stakes before it does much to raise its own aim.
	aimingHigher = 100
	// tooFew is the excess of a precision that rests on too few rows to tell anything.
	tooFew = math.MaxFloat64
)

// A search is the state of that.
type search struct {
	Calibration
	margins     []float64 // The room wanted in each inequality. It is −Inf for one that is dropped.
	multipliers []float64 // By inequality.
}

// search returns the policy that leaves some room in each inequality, if one is found.
func (c Calibration) search(ctx context.Context, margins []float64, rounds int) (Candidate, bool) {
	s := search{Calibration: c, margins: margins, multipliers: make([]float64, len(margins))}
	band, wider := s.stake, slices.Clone(s.multipliers)
	for step := range narrowings {
		if excesses := s.excesses(0); s.firstUnfilled(excesses, 0, -0.5, 2) < 0 {
			return Candidate{s.policyAt(0), margins, c.aimsHigher}, kept(excesses)
		}
		band /= 4
		for j, multiplier := range s.multipliers {
			// Near a tie the multipliers are linear in the band, so the last two foretell the next.
			if step > 1 {
				s.multipliers[j] = max(multiplier+float64((multiplier-wider[j])/4), 0)
			}
			wider[j] = multiplier
		}
		if !s.fill(ctx, band, rounds) {
			return Candidate{}, false
		}
	}
	return Candidate{s.policyAt(band), margins, c.aimsHigher}, kept(s.excesses(band))
}

// kept reports whether every inequality has its room, to within half a row.
func kept(excesses []float64) bool {
	return slices.Min(excesses) >= -0.5 && !slices.Contains(excesses, tooFew)
}

func (c Calibration) typicalStake() float64 {
	if c.cases.Payoffs == nil {
		return 1
	}
	sum := 0.0
	for _, row := range c.cases.Payoffs {
		sum += row.Worst()
	}
	return cmp.Or(sum/float64(c.cases.Len()), 1)
}

// policyAt returns the policy of the present multipliers. A gap's pairs add up to a price for
// each group.
func (s *search) policyAt(band float64) rule.Policy {
	policy := s.policy
	policy.Band = band
	for k, constraint := range s.Rewards.Spec.Constraints {
		net := make([]float64, len(s.weights[k]))
		for j, b := range s.bounds {
			switch {
			case b.constraint != k:
			case len(b.groups) == 1:
				net[0] = s.multipliers[j]
			default:
				high, low := b.groups[0], b.groups[1]
				net[high] += s.multipliers[j] / s.weights[k][high]
				net[low] -= s.multipliers[j] / s.weights[k][low]
			}
		}
		use := constraint.Use()
		for group, multiplier := range net {
			amounts := [2]float64{float64(multiplier*use[0]) + 0, float64(multiplier*use[1]) + 0} // Adding 0 turns −0 into 0.
			if constraint.Of == bound.Precision && s.aimsHigher {
				amounts[1] += float64(multiplier * (multiplier / (aimingHigher * s.stake)))
			}
			policy.Prices = append(policy.Prices, rule.Price{Constraint: k, Action: constraint.Action, Amounts: amounts, Group: group})
		}
	}
	return policy
}

// excesses returns how much more room than is wanted each inequality has, in units of what one
// row can change.
func (s *search) excesses(band float64) []float64 {
	acts, constraints := s.Votes(s.policyAt(band)).Acts(), s.Rewards.Spec.Constraints
	parts := make([][]payoff.Part, len(constraints))
	for k := range parts {
		parts[k] = s.Rewards.Rate(k, acts).Parts(s.Rewards.Design)
	}
	excesses := make([]float64, len(s.bounds))
	for j, b := range s.bounds {
		part := parts[b.constraint][b.groups[0]]
		for _, group := range b.groups[1:] {
			other := parts[b.constraint][group]
			part.Mean, part.Grain = part.Mean-other.Mean, max(part.Grain, other.Grain)
		}
		c := constraints[b.constraint]
		excesses[j] = (c.Room(part.Mean) - s.margins[j]) / part.Grain
		switch free := s.multipliers[j] == 0; {
		case c.Of != bound.Precision || float64(part.Rows) >= fewestForPrecision(c.Limit):
		case free && (part.Rows == 0 || excesses[j] >= 0): // No luck has been sought.
			excesses[j] = math.Inf(1)
		default:
			excesses[j] = tooFew
		}
	}
	return excesses
}

// fewestForPrecision returns on how many rows a priced rule must act for its precision to count. Among
// the few best cases, any precision may turn up by luck.
func fewestForPrecision(limit float64) float64 { return max(10, math.Round(1/(1-limit))) }

// firstUnfilled returns the first inequality from a given one on that has too little room, or
// that has too much and a price. It is −1 if there is none.
func (s *search) firstUnfilled(excesses []float64, from int, least, most float64) int {
	for j := from; j < len(excesses); j++ {
		if excesses[j] < least || excesses[j] > most && s.multipliers[j] > 0 {
			return j
		}
	}
	return -1
}

// fill sets the multipliers in turn until every inequality is filled, or the rounds run out. It
// reports whether they came near enough for a narrower band to be worth trying.
func (s *search) fill(ctx context.Context, band float64, rounds int) bool {
	excesses := s.excesses(band)
	for range rounds {
		j := s.firstUnfilled(excesses, 0, -0.25, 1.25)
		if j < 0 {
			return true
		}
		for ; j >= 0; j = s.firstUnfilled(excesses, j+1, -0.25, 1.25) {
			if excesses = s.adjust(j, band, excesses); excesses == nil || ctx.Err() != nil {
				return false
			}
		}
	}
	return slices.Min(excesses) >= -2
}

// adjust moves one multiplier to where its inequality has from 0 to 1 row's room to spare, or
// to 0. It returns the excesses there, given the present ones, or nil if no price is high enough.
func (s *search) adjust(j int, band float64, excesses []float64) []float64 {
	at := func(multiplier float64) float64 {
		s.multipliers[j] = multiplier
		excesses = s.excesses(band)
		return excesses[j]
	}
	filled := func() bool { return excesses[j] >= 0 && (excesses[j] <= 1 || s.multipliers[j] == 0) }

	// The low multiplier leaves too little room, and the high one enough.
	low, high := s.multipliers[j], s.multipliers[j]
	if excesses[j] < 0 {
		for step := band / 4; excesses[j] < 0; step *= 4 {
			if step > dearest*s.stake {
				return nil
			}
			low, high = high, high+step
			at(high)
		}
	} else {
		for step := band / 4; excesses[j] >= 0 && !filled(); step *= 4 {
			low, high = max(low-step, 0), low
			at(low)
		}
	}
	for !filled() {
		middle := float64(low/2) + float64(high/2)
		if high-low < 1e-9*band || middle <= low || middle >= high { // The room jumps here.
			if at(high) == tooFew {
				return nil
			}
			break
		}
		if at(middle) < 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return excesses
}
