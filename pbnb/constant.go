package pbnb

import (
	"context"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/trainers"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// ConstantBuilder states a rule that takes one action on every row, whatever
// its payoffs there. It is the baseline that any other rule has to beat.
type ConstantBuilder struct {
	common
	action setting.Optional[string]
}

// Constant starts a constant rule. By default it takes the action that earns
// more on the fitted rows, and the second if they tie.
func Constant(utility UtilityBuilder) ConstantBuilder {
	utility.cautious = setting.Optional[string]{} // It never leaves its action.
	return ConstantBuilder{common: common{utility: utility, blind: true, constant: true}}
}

// Always fixes the action.
func (b ConstantBuilder) Always(action string) ConstantBuilder {
	b.action = setting.Some(action)
	return b
}

// Holdout keeps some rows from the fit, and certifies the rule on them. The
// default is none.
func (b ConstantBuilder) Holdout(split Split) ConstantBuilder {
	b.holdout = split
	return b
}

// Seed fixes every random choice. The default is 0.
func (b ConstantBuilder) Seed(seed uint64) ConstantBuilder {
	b.seed = seed
	return b
}

// Confidence sets the probability with which each certificate holds. The
// default is 0.95.
func (b ConstantBuilder) Confidence(level float64) ConstantBuilder {
	b.confidence = setting.Some(level)
	return b
}

// Err returns every problem with the settings that can be found without data.
func (b ConstantBuilder) Err() error {
	var p setting.Mistakes
	p.Add(b.err())
	if spec, err := b.utility.spec(); err == nil && b.action.Set {
		p.Check(slices.Contains(spec.Actions[:], b.action.Value), "Always(%q): want %q or %q", b.action.Value,
			spec.Actions[0], spec.Actions[1])
	}
	return p.Err()
}

// Fit settles the action and scores it.
func (b ConstantBuilder) Fit(ctx context.Context, t *table.Table, options ...job.Options) (*Fit, error) {
	spec, _ := b.utility.spec() // Its mistakes are reported below.
	return b.fit(ctx, "Constant", b, trainers.Constant{Actions: spec.Actions, Always: b.action}, t, options)
}
