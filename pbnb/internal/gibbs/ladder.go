package gibbs

import (
	"fmt"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Ladder states the temperatures: spelt out in segments, or else adaptive.
type Ladder struct {
	Segments        []Segment
	TargetESS, UpTo setting.Optional[float64]
}

// Segment is one call that extends a ladder.
type Segment struct {
	Call     string
	Steps    int
	From, To float64
	Rungs    []float64
}

const (
	// PaperTop is the last λ of Pellatt and Sun.
	PaperTop = 1600
	// MaxLambda is the λ beyond which λ·R̄ has no correct digit after the point.
	MaxLambda        = 1e12
	maxRungs         = 100_000
	defaultTargetESS = 0.9
)

// PaperSegments returns the 320 rungs of Pellatt and Sun, scaled to end at top.
func PaperSegments(top float64) []Segment {
	return []Segment{
		{Call: "Linear", Steps: 64, To: top * 15 / 100}, {Call: "Linear", Steps: 128, To: top * 40 / 100},
		{Call: "Linear", Steps: 128, To: top},
	}
}

func (l Ladder) adaptive() bool { return l.TargetESS.Set || l.UpTo.Set }

// Rungs returns the values of λ, which are nil for an adaptive ladder, and every
// mistake in the settings.
func (l Ladder) Rungs() ([]float64, error) {
	var p setting.Mistakes
	p.Check(l.adaptive() || l.Segments != nil,
		"Ladder(): it has no rungs; add some, as in Ladder().Linear(64, 240) or Ladder().Paper()")
	p.Check(!l.adaptive() || l.Segments == nil, "%s: a ladder is either adaptive (TargetESS, UpTo) or spelt out, not both", l)
	ess, top := l.TargetESS.Or(defaultTargetESS), l.UpTo.Or(PaperTop)
	p.Check(ess > 0 && ess < 1, "TargetESS(%g): want a fraction between 0 and 1, such as 0.9", ess)
	p.Check(top > 0 && top <= MaxLambda, "UpTo(%g): want a positive λ of at most %g", top, MaxLambda)

	var rungs []float64
	last := 0.0
	for _, s := range l.Segments {
		if s.Steps < 1 || s.Steps > maxRungs-len(rungs) {
			p.Check(false, "%s: want at least one step, and at most %d in the whole ladder", s, maxRungs)
			continue
		}
		for _, lambda := range s.lambdas(last) {
			if !(lambda > last && lambda <= MaxLambda) {
				p.Check(false, "%s: the ladder must rise, but λ = %g follows %g; "+
					"each λ must be above the last, and at most %g", s, lambda, last, MaxLambda)
				break
			}
			rungs = append(rungs, lambda)
			last = lambda
		}
	}
	return rungs, p.Err()
}

// lambdas returns the segment's rungs, for a ladder that has reached last.
func (s Segment) lambdas(last float64) []float64 {
	if s.Rungs != nil {
		return s.Rungs
	}
	rungs := make([]float64, s.Steps)
	for j := range rungs {
		if s.Call == "Linear" {
			rungs[j] = last + float64(j+1)*(s.To-last)/float64(s.Steps)
		} else {
			rungs[j] = s.From * arith.Pow(s.To/s.From, float64(j)/float64(s.Steps-1))
		}
	}
	rungs[s.Steps-1] = s.To
	return rungs
}

func (s Segment) String() string {
	switch s.Call {
	case "Linear":
		return fmt.Sprintf("Linear(%d, %g)", s.Steps, s.To)
	case "Geometric":
		return fmt.Sprintf("Geometric(%d, %g, %g)", s.Steps, s.From, s.To)
	}
	return fmt.Sprintf("Rungs(%s)", setting.Arguments(s.Rungs))
}

// String returns the chain of calls that builds the ladder.
func (l Ladder) String() string {
	calls := []string{"Ladder()"}
	for _, s := range l.Segments {
		calls = append(calls, s.String())
	}
	if l.adaptive() {
		calls = append(calls, fmt.Sprintf("TargetESS(%g).UpTo(%g)", l.TargetESS.Or(defaultTargetESS), l.UpTo.Or(PaperTop)))
	}
	return strings.Join(calls, ".")
}
