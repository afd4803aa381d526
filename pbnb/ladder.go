package pbnb

import (
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/gibbs"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// LadderBuilder states the inverse temperatures 0 < λ₁ < λ₂ < … through which
// the sampler climbs from the prior to the posterior.
//
// A rule's posterior weight is its prior weight times exp(−λ·R̄), where R̄ is
// its regret on the fitted rows as a share of all that was at stake there:
// (44) of Pellatt and Sun. So λ has no units, and a ladder is used as given.
type LadderBuilder struct{ ladder gibbs.Ladder }

// Ladder starts a temperature ladder. Extend it with Linear, Geometric, Rungs
// or Paper, or let the sampler place the rungs with TargetESS and UpTo.
func Ladder() LadderBuilder { return LadderBuilder{} }

// Paper adds the 320 rungs of Pellatt and Sun: 64 even steps to 240, 128 to 640
// and 128 to 1600.
func (b LadderBuilder) Paper() LadderBuilder {
	return b.extend(gibbs.PaperSegments(gibbs.PaperTop)...)
}

// Linear extends the ladder by even steps, the last of which reaches to.
func (b LadderBuilder) Linear(steps int, to float64) LadderBuilder {
	return b.extend(gibbs.Segment{Call: "Linear", Steps: steps, To: to})
}

// Geometric extends the ladder by rungs in a constant ratio, the first at from
// and the last at to.
func (b LadderBuilder) Geometric(steps int, from, to float64) LadderBuilder {
	return b.extend(gibbs.Segment{Call: "Geometric", Steps: steps, From: from, To: to})
}

// Rungs extends the ladder by the given values of λ.
func (b LadderBuilder) Rungs(lambdas ...float64) LadderBuilder {
	return b.extend(gibbs.Segment{Call: "Rungs", Steps: len(lambdas), Rungs: slices.Clone(lambdas)})
}

// TargetESS makes the ladder adaptive: the pilot run takes each step as long
// as it can while this share of the particles stays effective. Higher values
// take more, smaller steps. The default is 0.9.
func (b LadderBuilder) TargetESS(fraction float64) LadderBuilder {
	b.ladder.TargetESS = setting.Some(fraction)
	return b
}

// UpTo makes the ladder adaptive and sets its last λ. The default is 1600.
func (b LadderBuilder) UpTo(lambda float64) LadderBuilder {
	b.ladder.UpTo = setting.Some(lambda)
	return b
}

func (b LadderBuilder) extend(s ...gibbs.Segment) LadderBuilder {
	b.ladder.Segments = setting.Appended(b.ladder.Segments, s...)
	return b
}

// Lambdas returns the rungs. It is nil for an adaptive ladder, whose rungs
// depend on the data, and for one with mistakes.
func (b LadderBuilder) Lambdas() []float64 {
	rungs, err := b.ladder.Rungs()
	if err != nil {
		return nil
	}
	return rungs
}

// Err returns every problem with the ladder's settings.
func (b LadderBuilder) Err() error {
	_, err := b.ladder.Rungs()
	return err
}

// String returns the chain of calls that builds the ladder.
func (b LadderBuilder) String() string { return b.ladder.String() }
