package learn

import (
	"context"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/ensemble"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/occam"
	"github.com/pbnb/pbnb/pbnb/recursive"
	"github.com/pbnb/pbnb/pbnb/section"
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

	// These sections are shown, and become the fields of pbnb.Fit with the same
	// names. The first two are for pbnb's own particles alone.
	Posterior   *section.Posterior
	Convergence *section.Convergence
	Recursion   *recursive.Result
	Linear      *section.Linear
	Selection   *section.Selection
	Forest      *ensemble.Comparison
	Tree        *occam.TreeSelection
}

// Evidence states that a voter's shares are those of a distribution ρ over
// rules, and how far ρ lies from a prior π. The prior, with all that shapes its
// rules, such as scales and thresholds, may depend on the preparation rows and
// no others. pbnb takes that and the KL on trust, unless a holdout contradicts them.
type Evidence struct {
	KL      float64  // KL(ρ‖π), in nats.
	Caveats []string // Any condition that is known to fail, with its remedy.
}

// Setting is one choice that a learner was run with, spelt out for people.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Note adds a setting.
func (r *Result) Note(name string, value any) {
	r.Settings = append(r.Settings, Setting{name, fmt.Sprint(value)})
}
