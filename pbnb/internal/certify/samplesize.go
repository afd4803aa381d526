package certify

import (
	"fmt"
	"math"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// This file finds how many rows a new study needs. Each method forecasts the chance that a study
// of a given size reaches a target. The advice is the size at which that chance is the power, and
// its range is the same size in a better and a worse population than the pilot's.

const (
	// DefaultPower is the chance of success that advice aims at, unless another is asked for.
	DefaultPower = 0.8
	rangeLevel   = 0.9
	mostRows     = math.MaxInt32

	// So many simulated studies measure a power of 0.8 to 0.9 points, and to 1.8. A range
	// is far wider than that error.
	studiesForAdvice = 2048
	studiesForRange  = 512
	firstStudies     = 32
)

// A goal is what a new study should show, and the population in which it is made.
type goal struct {
	target, delta float64
	// luck is by how many of the pilot's standard errors the truth is better than its estimate.
	luck float64
}

// A forecast says how new studies of any size would fare.
type forecast struct {
	// chance returns the probability that a study of so many rows reaches the target.
	// If simulated is true, that is a share of so many studies.
	chance    func(rows, studies int) float64
	simulated bool
}

// hopeless is the forecast where the truth falls short of the target.
var hopeless = forecast{chance: func(int, int) float64 { return 0 }}

// sampleSize returns the fewest rows with which any of the methods, which share δ, would reach the target.
func sampleSize(methods []method, target, delta, power float64) (bound.SampleSize, error) {
	if math.IsNaN(target) || math.IsInf(target, 0) {
		return bound.SampleSize{}, fmt.Errorf("RowsNeeded(%g): want a finite amount per row", target)
	}
	if !(power >= 0.5 && power <= 0.99) {
		return bound.SampleSize{}, fmt.Errorf("RowsNeeded: Power(%g): want a chance from 0.5 to 0.99, such as 0.8", power)
	}
	// fewest returns the least size of any method, and which method that is. It is nil if none has one.
	fewest := func(luck float64, studies int) (least *int, by method, err error) {
		for _, m := range methods {
			f, err := m.forecast(goal{target, m.share(delta, len(methods)), luck})
			if err != nil {
				return nil, m, err
			}
			if rows, ok := f.rowsFor(power, studies); ok && (least == nil || rows < *least) {
				least, by = &rows, m
			}
		}
		return least, by, nil
	}
	rows, by, err := fewest(0, studiesForAdvice)
	if err != nil {
		return bound.SampleSize{}, err
	}
	if rows == nil {
		return bound.SampleSize{}, fmt.Errorf("RowsNeeded(%g): %w; it takes a better rule, or a target further from the estimate",
			target, bound.ErrOutOfReach)
	}
	z := arith.NormalQuantile((1 + rangeLevel) / 2)
	ifBetter, _, err := fewest(z, studiesForRange)
	if err != nil {
		return bound.SampleSize{}, err
	}
	ifWorse, _, err := fewest(-z, studiesForRange)
	if err != nil {
		return bound.SampleSize{}, err
	}
	// The range of a huge pilot is so narrow that the simulation's noise could put the advice outside it.
	size := bound.SampleSize{Rows: *rows, Power: power, Fewest: *rows, Level: rangeLevel, Sample: by.sample}
	if ifBetter != nil {
		size.Fewest = min(*ifBetter, *rows)
	}
	if ifWorse != nil {
		size.Most = new(max(*ifWorse, *rows))
	}
	return size, nil
}

// rowsFor returns the least size whose chance is the power, and false if there is none. It halves
// the logarithm of the size, and stops early at one that a simulation cannot tell from the right one.
func (f forecast) rowsFor(power float64, studies int) (rows int, ok bool) {
	few, many := 0, mostRows
	for many-few > 1 {
		middle := max(int(math.Sqrt(float64(few)*float64(many))), few+1)
		if few == 0 { // Most answers are near this.
			middle = min(many/2, 4096)
		}
		chance, noise := f.measure(middle, power, studies)
		switch {
		case math.Abs(chance-power) < noise/2:
			return middle, true
		case chance >= power:
			many = middle
		default:
			few = middle
		}
	}
	return many, many < mostRows
}

// measure returns the chance at one size, and its standard error if it were the power. A few
// studies are enough to show that it is far from that.
func (f forecast) measure(rows int, power float64, most int) (chance, noise float64) {
	if !f.simulated {
		return f.chance(rows, 0), 0
	}
	for studies := firstStudies; ; studies *= 4 {
		chance, noise = f.chance(rows, studies), math.Sqrt(power*(1-power)/float64(studies))
		if studies >= most || math.Abs(chance-power) > 4*noise {
			return chance, noise
		}
	}
}

// allOf returns the forecast that every one of some limits reaches the target. It takes them to be
// independent. The gains over the two constant rules nearly are, since on each row one of them is 0.
func allOf(each []forecast) forecast {
	all := forecast{chance: func(rows, studies int) float64 {
		chance := 1.0
		for _, f := range each {
			if chance > 0 {
				chance *= f.chance(rows, studies)
			}
		}
		return chance
	}}
	for _, f := range each {
		all.simulated = all.simulated || f.simulated
	}
	return all
}

// normalForecast serves a limit that is a formula in some means, and so is about normal. room returns
// how far the limit from so many rows would pass the target, if their estimate were better than the
// pilot's by shift standard deviations of one row.
func normalForecast(pilotRows int, luck float64, room func(rows int, shift float64) (float64, error)) (forecast, error) {
	if _, err := room(pilotRows, 0); err != nil {
		return forecast{}, err
	}
	truth := luck / math.Sqrt(float64(pilotRows))
	chance := func(rows, _ int) float64 {
		expected, err := room(rows, truth)
		if err != nil { // Some inequalities need more than a few rows.
			return 0
		}
		unlucky, err := room(rows, truth-1/math.Sqrt(float64(rows)))
		if err != nil {
			return 0
		}
		if unlucky >= expected { // The estimate cannot vary, or the limit is at the end of its range.
			return arith.Indicator(expected >= 0)
		}
		return arith.NormalCDF(expected / (expected - unlucky))
	}
	return forecast{chance: chance}, nil
}

// shiftedRisk returns a mean of values that are never negative, such as a regret, less shift times
// their standard deviation. It moves the logarithm, so that the mean stays from 0 to its ceiling.
func shiftedRisk(risk, deviation, shift, ceiling float64) float64 {
	if risk == 0 {
		return 0
	}
	return min(risk*arith.Exp(-shift*deviation/risk), ceiling)
}

// spreadOf returns the standard deviation of some values, as a population.
func spreadOf(values []float64) float64 { return math.Sqrt(max(arith.PopVariance(values), 0)) }
