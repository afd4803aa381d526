package certify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// Look is what is known of the first certificate's gain after one period.
type Look struct {
	Row, Rows          int // One of the period's rows, and the count of all so far.
	Gain, Lower, Alarm float64
}

// Watch follows the first claim through rows in the order of time. The alarm reaches 1
// when its gain has fallen below the level. The limits are NaN unless the claim is certified in that
// order too, since another method's limit is not the last of these.
func (g *Guarantee) Watch(level float64) []Look {
	ceiling := max(g.MaxRegret, 2*level) // Any ceiling above the level will do.
	series := g.Claims[0].Series
	delta := (1 - g.Confidence) / float64(len(series)*max(g.Claims[0].SharedBy, 1))
	periods, horizon := g.Design.Periods(), g.Design.Horizon()
	looks := make([]Look, len(periods))
	weights := slices.Repeat([]float64{1}, len(g.Design.Times))
	if !g.Design.Timed() && g.Design.Weights != nil { // Its estimate counts the rows of a cluster that passes the cap for less.
		weights = g.Design.Weights
	}
	for j, s := range series {
		weighted := floats.MulTo(make([]float64, len(weights)), weights, s.Values)
		counted := g.counted(s.Values)
		steps := g.Design.InOrder(counted)
		limits := runningLimits(steps, horizon, s.Floor.Loss, delta)
		floats.AddConst(-level, counted)
		fall := evidenceOfFall(g.Design.InOrder(counted), horizon, 0, ceiling-level)
		sum, size, count, rows := 0.0, 0.0, 0, 0
		for k, period := range periods {
			sum += arith.Sum(sampling.Pick(weighted, period))
			size += arith.Sum(sampling.Pick(weights, period))
			count += len(steps[k])
			rows += len(period)
			look := Look{Row: period[0], Rows: rows, Gain: sum / size, Alarm: float64(fall[k] * delta)}
			look.Lower = min(max(g.Design.PerRow(limits[k], count, rows), -s.Floor.Loss), look.Gain)
			if !g.Design.Timed() {
				look.Lower = math.NaN()
			}
			if j > 0 {
				look.Gain = min(look.Gain, looks[k].Gain)
				look.Lower = min(look.Lower, looks[k].Lower)
				look.Alarm += looks[k].Alarm
			}
			looks[k] = look
		}
	}
	// The teams take turns, so show the richest. Going backwards leaves the earlier ones as they were.
	for k := len(looks) - 1; k > 0; k-- {
		for _, earlier := range looks[max(k-horizon+1, 0):k] {
			looks[k].Alarm = max(looks[k].Alarm, earlier.Alarm)
		}
	}
	return looks
}
