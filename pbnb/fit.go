package pbnb

import (
	"context"
	"errors"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/ensemble"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/occam"
	"github.com/pbnb/pbnb/pbnb/recursive"
	"github.com/pbnb/pbnb/pbnb/section"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Learner is anything that fits a decision rule to a table. To make one of your
// own, see [Custom].
type Learner interface {
	Fit(context.Context, *table.Table, ...job.Options) (*Fit, error)
}

// Fit is a fitted rule, with what was learnt about it on the way. A section
// that does not apply to its learner is nil.
type Fit struct {
	*Rule `json:"-"`

	// Notes says what the fit took from the table's looks, such as that a column is an ID,
	// each with the way to overrule it.
	Notes []string
	// Warnings lists what looks doubtful, each with advice. One that bears on a certificate
	// is also among its caveats.
	Warnings []string
	// Data describes the table that was given to Fit.
	Data Data
	// Roles gives each row's part in the fit.
	Roles []Role
	// Sample holds up to 2000 of the table's rows, drawn at random, for figures.
	Sample *table.Table `json:"-"`

	// Fitted scores the rule on the rows it was fitted on, which flatters it.
	Fitted Scores
	// HeldOut scores it on the holdout, if there is one.
	HeldOut *Scores
	// Prices says what each constraint costs.
	Prices []Price
	// AverageEffects holds that of each treatment of a trial.
	AverageEffects []AverageEffect

	// Posterior describes a Gibbs posterior.
	Posterior *section.Posterior
	// Convergence says how much of it is the sampler's noise. It is nil for fewer
	// than 16 particles.
	Convergence *section.Convergence
	// Recursion holds the steps of Recursive PAC-Bayes. Its losses are regrets,
	// and its posteriors are left out.
	Recursion *recursive.Result
	// Linear describes a rule that decides by one linear score.
	Linear *section.Linear
	// Selection shows how a setting was chosen, as by cross-validation.
	Selection *section.Selection
	// Forest sets a forest's equal, first-order and tandem weights side by side,
	// before any pruning. Its test losses are regrets on the holdout.
	Forest *ensemble.Comparison
	// Tree holds an Occam tree, and the bound at each depth or size that was tried. A
	// leaf's label is true for the first action.
	Tree *occam.TreeSelection

	guarantee certify.Guarantee // From which any certificate can be had later.
	advice    rowsAdvice
	path      *rule.Cloud // A Gibbs posterior at every rung that was kept, voting or not.
}

// adopt puts each of a trainer's sections in the field of its type.
func (f *Fit) adopt(sections []any) error {
	for _, s := range sections {
		switch s := s.(type) {
		case *section.Posterior:
			f.Posterior = s
		case *section.Convergence:
			f.Convergence = s
		case *section.Linear:
			f.Linear = s
		case *section.Selection:
			f.Selection = s
		case *recursive.Result:
			f.Recursion = s
		case *ensemble.Comparison:
			f.Forest = s
		case *occam.TreeSelection:
			f.Tree = s
		case *rule.Cloud:
			f.path = s
		default:
			return fmt.Errorf("the trainer returned a section of type %T, for which a Fit has no field: "+
				"return one such as a *section.Linear", s)
		}
	}
	if f.path == nil && (f.Posterior != nil || f.Convergence != nil) {
		return errors.New("the trainer returned a Posterior or a Convergence, " +
			"which describe the particles of a Gibbs fit: return Evidence instead")
	}
	return nil
}

// Role is the part that a row played in a fit.
type Role uint8

// A rule is fitted on the training and preparation rows together.
const (
	Training    Role = iota // Certificates from the fitted rows rest on these.
	Preparation             // The encoding and the prior were learnt from these.
	Holdout                 // The rule never saw these.
	Unused                  // The gap of a horizon leaves these out, as does a split by both clusters and time.
	Calibration             // These set the prices of the constraints. The score never saw them.
)

// String returns "training", "preparation", "holdout", "unused" or "calibration".
func (r Role) String() string {
	switch r {
	case Preparation:
		return "preparation"
	case Holdout:
		return "holdout"
	case Unused:
		return "unused"
	case Calibration:
		return "calibration"
	}
	return "training"
}

// Data describes a table and its payoffs.
type Data struct {
	Rows      int
	Positives int // Rows with the first outcome, or in a trial the treated ones.
	// NoChoice counts the rows where one action is at least as good whatever
	// happens.
	NoChoice int
	// MaxRegret is the largest regret that the certificates allow for: the greatest of the
	// rule's ceilings, if it has any.
	MaxRegret float64
	Columns   []Column
}

// Column describes one column of a table.
type Column struct {
	Name    string
	Kind    table.Kind
	Missing int
}
