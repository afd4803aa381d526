package learn

import (
	"context"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/job"
)

// Trainer learns a rule. Train may be called many times, as on each fold of a
// comparison, and must keep nothing from one call for the next. It should stop
// when the context ends, and may report its progress through the options.
type Trainer interface {
	Train(ctx context.Context, p Problem, o job.Options) (Result, error)
}

// Voter is a trained rule. It must be safe for concurrent use.
type Voter interface {
	// Vote returns, for each case, the share from 0 to 1 of its voters that favour
	// the first action. The rule takes that action above one half, so a single
	// voter returns 0 or 1. A share must depend on its own case alone.
	Vote(ctx context.Context, cases Cases) ([]float64, error)
}

// Forecaster is a [Voter] that also has probabilities, by which cases can be ranked.
type Forecaster interface {
	// Probabilities returns each case's chance of [Row.First].
	Probabilities(ctx context.Context, cases Cases) ([]float64, error)
}

// Result is what a trainer learnt. Only the Voter is required.
type Result struct {
	Voter    Voter
	Settings []Setting // For the rule's provenance.
	Warnings []string  // What looks doubtful, each with advice.

	// Evidence, if the voter is a posterior, earns it the PAC-Bayesian
	// certificates, which need no holdout.
	Evidence *Evidence
	// Certificates holds any that the trainer computed by a method of its own, at
	// [Problem.Confidence]. pbnb takes them on trust.
	Certificates []bound.Certificate

	// Sections holds what was found on the way. Each becomes the field of pbnb.Fit that
	// has its type, such as a *section.Linear or a *section.Selection.
	Sections []any
	// Tested, if it is set, returns sections that tell how other voters fared on the
	// holdout. It is called once the rule is certified, and only if there is a holdout.
	// It must not change the Voter.
	Tested func(Holdout) ([]any, error)
}

// Holdout scores voters on the rows that a trainer never saw.
type Holdout interface {
	// Len returns the number of rows.
	Len() int
	// Regret returns the mean regret of a voter's majority, with no constraint. In a trial it is 0.
	Regret(Voter) (float64, error)
}

// Evidence states that a voter's shares are those of a distribution ρ over
// rules, and how far ρ lies from a prior π. The prior, with all that shapes its
// rules, such as scales and thresholds, may depend on the preparation rows and
// no others. pbnb takes that and the KL on trust, unless a holdout contradicts them.
type Evidence struct {
	KL      float64  // KL(ρ‖π), in nats.
	Caveats []string // Any condition that is known to fail, with its remedy.
	// Shares, if the trainer has them, holds what the voter returns for the problem's
	// cases, and spares asking it about more than a few.
	Shares []float64
	// Ladder is for a Gibbs posterior. It earns the bounds that are stated at a λ.
	Ladder *Ladder
}

// Ladder describes a mixture of Gibbs posteriors, in which a rule's weight is its prior
// weight times exp(−λ·regret/MeanStake). pbnb checks its Regret, and takes each rung on trust.
type Ladder struct {
	Rungs     []Rung
	Regret    float64 // The mixture's mean, on the certified rows.
	MeanStake float64
	// FixedLambda is λ/MeanStake, if that was fixed before the data were seen.
	FixedLambda float64
}

// Rung is one posterior of a [Ladder].
type Rung struct {
	Lambda     float64
	Weight     float64 // Its part in the mixture, which may be 0.
	Regret, KL float64
}

// Note adds a setting.
func (r *Result) Note(name string, value any) {
	r.Settings = append(r.Settings, Setting{name, fmt.Sprint(value)})
}
