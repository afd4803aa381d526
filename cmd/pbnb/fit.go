package main

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

func fitCommand() command {
	return command{
		name:     "fit",
		operands: "DATA",
		summary:  "Fit and certify a rule on a table",
		details:  dataDetails,
		examples: `
# A good loan earns 1, and a bad one loses 3.
pbnb fit loans.csv --outcome Status=good --tp 1 --fp -3 --save loans.rule

# Payoffs that depend on the case, the gain over today's rule, and a report.
pbnb fit loans.csv --outcome Status=good --tp '0.01 * Time * Amount' --fp '-0.75 * Amount' \
    --against 'Records == "no"' --out report.html

# Whom to treat, from a randomised trial.
pbnb fit trial.csv --treatment arm=offer --propensity 0.5 --reward bought --reward-range 0,1`,
		define: defineFit,
	}
}

// fitFlags holds the model and its table, as the command line states them.
type fitFlags struct {
	utilityFlags
	predictors, exclude names
	known               names
	cautious            string
	blind               bool
	holdout             *float64
	seed                uint64
	in                  inputFlags
}

func defineFit(sets flagSets) action {
	var (
		f fitFlags
		o outputs
	)
	f.define(sets, "`share` of the rows to hold out, which certify the rule's gain (default: from 0.5 of few rows to 0.1 of many). "+
		"With 0, PAC-Bayes certifies the randomised rule")
	sets.about(outputsTopic).StringVar(&o.save, "save", "", "save the rule to this `file`")
	o.define(sets, "")
	return func(ctx context.Context, c console, operands []string) error {
		data, err := f.read(ctx, c, o, operands[0])
		if err != nil {
			return err
		}
		return o.deliver(ctx, c, f.model(data), data)
	}
}

// define adds the flags of the model and of its table. The holdout's default depends on the command.
func (f *fitFlags) define(sets flagSets, holdoutUsage string) {
	f.policy.defineIncumbent(sets)
	f.utilityFlags.define(sets, "the largest regret `B` that a case may have; above it a case is left undecided "+
		"(default: a little above the most in the fitted rows)")
	f.policy.defineDraw(sets)
	sets.about(policyTopic).StringVar(&f.cautious, "cautious", "",
		"keep to this `action` unless leaving it is worth the risk; the gain over it is then certified from fewer rows")

	flags := sets.about(predictorsTopic)
	flags.Var(&f.predictors, "predictors", "the `columns` to learn from, as A,B (default all but the outcome, IDs, dates and running numbers)")
	flags.Var(&f.exclude, "exclude", "`columns` not to learn from, as A,B")
	flags.BoolVar(&f.blind, "blind", false, "decide from the predictors alone, whatever columns the payoffs read")
	defineKnown(flags, &f.known)

	flags = sets.about(learningTopic)
	optionalNumber(flags, &f.holdout, "holdout", holdoutUsage)
	flags.Uint64Var(&f.seed, "seed", 0, "`number` that fixes every random choice")

	f.in.define(sets)
	f.in.defineChanges(sets)
	defineFilter(sets.about(preparingTopic), &f.in.filter)
	f.in.defineSampling(sets)
}

// read checks the flags and the outputs, and then reads the table.
func (f *fitFlags) read(ctx context.Context, c console, o outputs, path string) (*table.Table, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	if err := o.check(c, path); err != nil {
		return nil, err
	}
	return untilStopped(ctx, func() (*table.Table, error) { return f.in.read(c, path) })
}

func (f fitFlags) model(data *table.Table) pbnb.GibbsBuilder {
	payoff := f.utility(data)
	if f.cautious != "" {
		payoff = payoff.Cautious(f.cautious)
	}
	model := pbnb.Gibbs(payoff.Known(f.known...)).Exclude(f.exclude...).Seed(f.seed)
	if f.predictors != nil {
		model = model.Predictors(f.predictors...)
	}
	if f.blind {
		model = model.Blind()
	}
	switch {
	case f.holdout == nil:
		return model
	case *f.holdout == 0:
		return model.NoHoldout()
	}
	return model.Holdout(pbnb.Random(*f.holdout))
}

func defineKnown(flags *pflag.FlagSet, known *names) {
	flags.Var(known, "known", "`columns` that are known when a case is decided, though they nearly give the outcome away, as A,B")
}
