package ensemble

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// A Loss says what a prediction costs given the outcome, and the most that it
// can cost. That limit must be known before the data are seen.
type Loss struct {
	most float64
	of   func(prediction, outcome float64) (float64, error)
	err  error
}

// ZeroOne costs 1 where the prediction differs from the outcome.
func ZeroOne() Loss {
	return Bounded(1, func(prediction, outcome float64) float64 {
		if prediction == outcome {
			return 0
		}
		return 1
	})
}

// Costs charges costs[prediction][outcome], for classes numbered from 0. A fire
// alarm, with 1 for fire, might have
//
//	Costs([][]float64{{0, 5_000_000}, {2000, 0}})
func Costs(costs [][]float64) Loss {
	table := make([][]float64, len(costs))
	most := 0.0
	for p, row := range costs {
		if len(row) != len(costs[0]) {
			return Loss{err: fmt.Errorf("Costs: prediction %d has %d costs, and prediction 0 has %d: "+
				"want one for each outcome", p, len(row), len(costs[0]))}
		}
		for y, cost := range row {
			if !(cost >= 0) || math.IsInf(cost, 1) {
				return Loss{err: fmt.Errorf("Costs: prediction %d costs %g for outcome %d: "+
					"want a finite number, 0 or more", p, cost, y)}
			}
			most = max(most, cost)
		}
		table[p] = slices.Clone(row)
	}
	if most == 0 {
		return Loss{err: errors.New("Costs: nothing costs anything: want a positive cost for some mistake")}
	}
	isIndex := func(v float64, n int) bool { return v >= 0 && v < float64(n) && v == math.Trunc(v) }
	return Loss{most: most, of: func(prediction, outcome float64) (float64, error) {
		if !isIndex(prediction, len(table)) || !isIndex(outcome, len(table[0])) {
			return 0, fmt.Errorf("want a prediction from 0 to %d and an outcome from 0 to %d, both whole",
				len(table)-1, len(table[0])-1)
		}
		return table[int(prediction)][int(outcome)], nil
	}}
}

// Squared costs (prediction − outcome)², for outcomes that lie between low and
// high. A prediction beyond that range counts as the nearer end, so the bound
// is for rules whose predictions are clipped to it.
func Squared(low, high float64) Loss {
	return distance("Squared", low, high, func(d float64) float64 { return d * d })
}

// Absolute costs |prediction − outcome|, with a range as for [Squared].
func Absolute(low, high float64) Loss { return distance("Absolute", low, high, math.Abs) }

func distance(call string, low, high float64, cost func(float64) float64) Loss {
	most := cost(high - low)
	if !(low < high && most > 0) || math.IsInf(most, 1) {
		return Loss{err: fmt.Errorf("%s(%g, %g): want the least and then the greatest outcome possible, both finite",
			call, low, high)}
	}
	return Loss{most: most, of: func(prediction, outcome float64) (float64, error) {
		if outcome < low || outcome > high {
			return 0, fmt.Errorf("the outcome is outside the declared range, %g to %g: widen it", low, high)
		}
		return cost(min(max(prediction, low), high) - outcome), nil
	}}
}

// Bounded is any loss whose values lie between 0 and maxLoss.
func Bounded(maxLoss float64, loss func(prediction, outcome float64) float64) Loss {
	if !setting.FinitePositive(maxLoss) || loss == nil {
		return Loss{err: fmt.Errorf("Bounded(%g, …): want a finite, positive limit and a function", maxLoss)}
	}
	return Loss{most: maxLoss, of: func(prediction, outcome float64) (float64, error) {
		value := loss(prediction, outcome)
		if !(value >= 0 && value <= maxLoss) {
			return 0, fmt.Errorf("the loss is %g: want from 0 to the declared limit, %g", value, maxLoss)
		}
		return value, nil
	}}
}

func (l Loss) check() error {
	if l.err == nil && l.of == nil {
		return errors.New("no loss: give ZeroOne, Costs, Squared, Absolute or Bounded")
	}
	return l.err
}

// rates returns each rule's mean loss, in units of the largest.
func (l Loss) rates(predictions [][]float64, outcomes []float64) ([]float64, error) {
	if len(outcomes) == 0 {
		return nil, errors.New("no outcomes: want one for each row")
	}
	if _, err := checkShape(len(outcomes), predictions, nil); err != nil {
		return nil, err
	}
	rates := make([]float64, len(predictions))
	for i, rule := range predictions {
		for r, prediction := range rule {
			value, err := 0.0, errMissing
			if !math.IsNaN(prediction) && !math.IsNaN(outcomes[r]) {
				value, err = l.of(prediction, outcomes[r])
			}
			if err != nil {
				return nil, fmt.Errorf("in row %d, rule %d predicts %g for the outcome %g: %w",
					r+1, i+1, prediction, outcomes[r], err)
			}
			rates[i] += value / l.most
		}
		rates[i] /= float64(len(outcomes))
	}
	return rates, nil
}

var errMissing = errors.New("want numbers for both, so leave out the rows that lack one")
