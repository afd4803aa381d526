package certify

import (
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
// when its gain has fallen below the level.
func (g *Guarantee) Watch(level float64) []Look {
	ceiling := max(g.MaxRegret, 2*level) // Any ceiling above the level will do.
	series := g.Claims[0].Series
	delta := (1 - g.Confidence) / float64(len(series)*max(g.Claims[0].SharedBy, 1))
	periods, horizon := g.Design.Periods(), g.Design.Horizon()
	looks := make([]Look, len(periods))
	for j, s := range series {
		counted := g.counted(s.Values)
		steps := g.Design.InOrder(counted)
		limits := runningLimits(steps, horizon, s.Floor.Loss, delta)
		floats.AddConst(-level, counted)
		fall := evidenceOfFall(g.Design.InOrder(counted), horizon, 0, ceiling-level)
		sum, count, rows := 0.0, 0, 0
		for k, period := range periods {
			sum += arith.Sum(sampling.Pick(s.Values, period))
			count += len(steps[k])
			rows += len(period)
			look := Look{Row: period[0], Rows: rows, Gain: sum / float64(rows), Alarm: float64(fall[k] * delta)}
			look.Lower = min(max(g.Design.PerRow(limits[k], count, rows), -s.Floor.Loss), look.Gain)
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
