package certify

import (
	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// Look is what is known of the first certificate's gain after one period.
type Look struct {
	Row, Rows          int // One of the period's rows, and the count of all so far.
	Gain, Lower, Alarm float64
}

// Watch follows the gain over the first rival or, with none, the headline's, through
// rows in the order of time. The alarm reaches 1 when it has fallen below the level.
func (e *Evidence) Watch(rivals []Baseline, level float64) []Look {
	ceiling := max(e.MaxRegret, 2*level) // Any ceiling above the level will do.
	if baseline, fixed := e.Spec.Baseline(); rivals != nil {
		rivals = rivals[:1]
	} else if rivals = []Baseline{e.constant(0), e.constant(1)}; fixed {
		rivals = rivals[baseline : baseline+1]
	}
	d, delta := e.Held.Design, (1-e.Confidence)/float64(len(rivals))
	periods := d.Periods()
	looks := make([]Look, len(periods))
	for r, rival := range rivals {
		s := e.stake(rival)
		steps := d.InOrder(s.gains)
		limits, fall := runningLimits(steps, s.floor, delta), evidenceOfFall(steps, level, ceiling)
		sum, count, rows := 0.0, 0, 0
		for k, period := range periods {
			sum, count, rows = sum+arith.Sum(steps[k]), count+len(steps[k]), rows+len(period)
			look := Look{period[0], rows, sum / float64(count), limits[k], fall[k] * delta}
			if before := looks[k]; r > 0 {
				look.Gain, look.Lower, look.Alarm = min(look.Gain, before.Gain), min(look.Lower, before.Lower), look.Alarm+before.Alarm
			}
			looks[k] = look
		}
	}
	return looks
}
