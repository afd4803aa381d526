package recursive

import (
	"math"
	"sync"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// The integral of lossOfRace is taken by the trapezoid rule, on [−8, 8] in steps
// of 1/8. For so smooth an integrand that is good to about 1e-14, where 32
// Gauss-Hermite nodes can understate the error rate by 1e-3.
const (
	raceReach   = 8
	racePerUnit = 8
	raceNodes   = 2*raceReach*racePerUnit + 1
	racePhases  = 64 // Φ is tabulated this many times more finely than the nodes.
)

// A raceTable replaces a thousand calls of erfc for each row. Adding a lead to
// every node moves them all by some whole steps, one phase and one tiny rest. So
// one run of the table serves a rival, as cubics in that same rest.
type raceTable struct {
	weights [raceNodes]float64
	cubics  [racePhases][raceNodes][4]float64
}

var theRaceTable = sync.OnceValue(func() *raceTable {
	t := new(raceTable)
	for node := range raceNodes {
		u := float64(float64(node)/racePerUnit) - raceReach
		t.weights[node] = arith.NormalDensity(u) / racePerUnit
		for phase := range racePhases {
			x := u + float64(float64(phase)/(racePerUnit*racePhases))
			density := arith.NormalDensity(x)
			t.cubics[phase][node] = [4]float64{
				arith.NormalCDF(x), density, -x * density / 2, (float64(x*x) - 1) * density / 6,
			}
		}
	}
	return t
})

// lossOfRace returns the probability that, among independent unit normals with
// the given means, the one at label is not the largest:
//
//	1 − E Π_{c≠label} Φ(u + means[label] − means[c]),    u ~ N(0, 1).
func lossOfRace(means []float64, label int) float64 {
	if len(means) == 2 {
		return arith.NormalCDF((means[1-label] - means[label]) / math.Sqrt2)
	}
	const decided = 11 // A lead this large is overturned with probability 4e-15.
	t := theRaceTable()
	terms := t.weights
	first := 0
	for c, mean := range means {
		lead := means[label] - mean
		if c == label || lead > decided {
			continue
		}
		if !(lead > -decided) {
			return 1
		}
		ticks := int(math.Round(lead * racePerUnit * racePhases))
		rest := lead - float64(float64(ticks)/(racePerUnit*racePhases))
		phase := ticks & (racePhases - 1)
		shift := (ticks - phase) / racePhases
		// Below the table Φ is 0, and above it 1.
		first = max(first, -shift)
		end := max(first, min(raceNodes, raceNodes-shift))
		if first == end {
			continue
		}
		live := terms[first:end]
		cubics := t.cubics[phase][first+shift:][:len(live)]
		for i := range live {
			p := &cubics[i]
			live[i] *= p[0] + float64(rest*(p[1]+float64(rest*(p[2]+float64(rest*p[3])))))
		}
	}
	loss := 1.0
	for _, term := range terms[first:] {
		loss -= term
	}
	return min(max(loss, 0), 1)
}
