package main

import (
	"context"
	"fmt"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

func certifyCommand() command {
	return command{
		name:     "certify",
		operands: "[RULE] DATA",
		forms:    []string{"RULE DATA", "DATA --probabilities COLUMN", "DATA --decisions COLUMN"},
		summary:  "Certify or monitor a saved rule, or any model's column, on new rows",
		details: "The rows need outcomes. A rule brings its own payoffs, policy and preparation, so the flags\n" +
			"for those and for a trial are only for a column. Constraints are checked, and change no decision.\n" +
			dataDetails,
		examples: `
# A saved rule, on the rows that it was not fitted to.
pbnb certify loans.rule new-loans.csv --fitted-on loans.csv

# Another model's probabilities, over the decisions that were really made.
pbnb certify scored.csv --probabilities p_good --outcome Status=good --tp 1 --fp -3 \
    --against approved --unseen

# Monitor a scorecard month by month, and check the gap between two groups.
pbnb certify outcomes.csv --derive 'grant=score > 600' --decisions grant --outcome Status=good \
    --tp 1 --fp -3 --time month --max-gap Sex=0.1 --unseen --out monitor.html`,
		define: defineCertify,
	}
}

// certifyFlags holds the command line of either form of certify.
type certifyFlags struct {
	column   columnFlags
	in       inputFlags
	out      outputs
	fittedOn string
	unseen   bool
	filter   string
	known    names
	against  string
	level    *float64
}

// A certifyForm reads the rows, and states what is to be certified on them.
type certifyForm func(c console, operands []string) (pbnb.CertifyBuilder, *table.Table, error)

func defineCertify(sets flagSets) action {
	var f certifyFlags
	f.define(sets)
	return func(ctx context.Context, c console, operands []string) error {
		if sets.given("fitted-on") && f.fittedOn == "" {
			return usageError("--fitted-on wants the name of a file")
		}
		if !f.column.stated(sets) {
			if err := checkRuleForm(sets, operands); err != nil {
				return err
			}
			return f.run(ctx, c, operands, f.forRule)
		}
		if err := f.checkColumnForm(sets, operands); err != nil {
			return err
		}
		return withCertifyFlags(f.run(ctx, c, operands, f.forColumn), sets)
	}
}

func (f *certifyFlags) define(sets flagSets) {
	flags := sets.about(certifyTopic)
	flags.StringVar(&f.fittedOn, "fitted-on", "", "the `file` that the rule or the column's model learnt from, whose rows are left out; "+
		"for a column, the rest count as new only if both files have an ID, or all its rows are found")
	flags.BoolVar(&f.unseen, "unseen", false, "none of the rows had a part in making the rule, the column or the --against decisions")
	defineFilter(flags, &f.filter)
	defineKnown(flags, &f.known)
	flags.StringVar(&f.against, "against", "", "the `incumbent`, over which the gain is certified: a column of its decisions or, "+
		"with no RULE, its condition for acting")
	optionalNumber(flags, &f.level, "alarm-below",
		"with --time, the `gain` per row that the alarm guards (default: the gain that a rule's holdout certified, or 0)")
	f.column.define(sets)
	f.in.defineForRule(sets)
	f.in.defineChanges(sets)
	f.in.defineSampling(sets)
	f.out.define(sets, "")
}

func (f *certifyFlags) run(ctx context.Context, c console, operands []string, form certifyForm) error {
	if err := f.out.check(c, append(operands, f.fittedOn)...); err != nil {
		return err
	}
	if f.fittedOn == "-" && operands[len(operands)-1] == "-" {
		return usageError("DATA and --fitted-on cannot both come from standard input; name a file for one of them")
	}
	type stated struct {
		request pbnb.CertifyBuilder
		data    *table.Table
	}
	s, err := untilStopped(ctx, func() (stated, error) {
		request, data, err := form(c, operands)
		return stated{request, data}, err
	})
	if err != nil {
		return err
	}
	request := s.request.Filter(f.filter).Known(f.known...)
	if f.unseen {
		request = request.Unseen()
	}
	if f.level != nil {
		request = request.AlarmBelow(*f.level)
	}
	c.stage("certifying")
	result, err := request.On(ctx, s.data)
	return f.out.showCertification(c, s.data, result, err, func() error {
		text := result.String()
		if result.Sampling().Time == "" {
			text += "\nThis holds for one look. To look again as outcomes arrive, name their order with --time."
		}
		_, err := fmt.Fprintln(c.out, text)
		return err
	})
}
