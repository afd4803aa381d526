package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file is the form "pbnb certify DATA (--probabilities COLUMN | --decisions COLUMN)".

// columnOnly holds the topics of the flags that only this form takes.
var columnOnly = []topic{columnTopic, outcomeTopic, policyTopic, trialTopic, preparingTopic}

// columnFlags names a column that was made elsewhere, and says how to judge it.
type columnFlags struct {
	probabilities, decisions string
	utilityFlags
}

func (f *columnFlags) define(sets flagSets) {
	flags := sets.about(columnTopic)
	flags.StringVar(&f.probabilities, "probabilities", "", "the `column` of a model's probabilities of the outcome's VALUE, from 0 to 1; "+
		"each row gets the action that they expect to pay best")
	flags.StringVar(&f.decisions, "decisions", "", "the `column` of decisions: the actions' names, predicted outcomes, "+
		"1 and 0, 1 and -1, true and false, or yes and no")
	f.utilityFlags.define(sets, "the largest regret `B` that any case could have, seen or not; "+
		"rigorous certificates need it if the payoffs read columns")
}

func (f *columnFlags) stated(sets flagSets) bool {
	return sets.given("probabilities") || sets.given("decisions")
}

func (f *certifyFlags) checkColumnForm(sets flagSets, operands []string) error {
	switch {
	case sets.given("probabilities") && sets.given("decisions"):
		return usageError("give --probabilities or --decisions, and not both; to compare them, name the decisions in --against")
	case len(operands) > 1:
		return usageError(fmt.Sprintf("a column takes the place of RULE, so give only DATA, and not both %q and %q; %s",
			operands[0], operands[1], quoteAdvice))
	case f.column.probabilities+f.column.decisions == "":
		return usageError("--probabilities or --decisions wants the name of a column")
	case sets.given("against") && strings.TrimSpace(f.against) == "":
		return usageError("--against wants " + wantIncumbent)
	case sets.given("finished"):
		return usageError("--finished is about how a saved rule reads its columns, and there is no rule here")
	case sets.given("decisions") && sets.given("ties"):
		return usageError("--ties says how probabilities become decisions, and --decisions are made already")
	case sets.given("probabilities") && f.column.trial.stated():
		return usageError("a trial has no outcome for --probabilities to forecast: name a column of --decisions, " +
			"which --derive can make from a score")
	}
	return f.column.check()
}

func (f *certifyFlags) forColumn(c console, operands []string) (none pbnb.CertifyBuilder, _ *table.Table, _ error) {
	data, err := f.in.read(c, operands[0])
	if err != nil {
		return none, nil, err
	}
	subject := pbnb.DecisionsIn(f.column.decisions)
	if f.column.probabilities != "" {
		subject = pbnb.ProbabilitiesIn(f.column.probabilities)
	}
	if f.fittedOn != "" {
		old, err := f.oldRowsLike(c, data)
		if err != nil {
			return none, nil, fmt.Errorf("--fitted-on: %w", err)
		}
		subject = pbnb.FittedOn(subject, old)
	}
	return pbnb.Certify(subject).Utility(f.column.utility(data).Against(f.against)), data, nil
}

// withCertifyFlags returns an error whose advice names this command, wherever the library
// names a flag of fit that this form has too.
func withCertifyFlags(err error, sets flagSets) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	for _, flag := range sets.within(topics...) {
		text = strings.ReplaceAll(text, "pbnb fit --"+flag.Name, "pbnb certify --"+flag.Name)
	}
	if text == err.Error() {
		return err
	}
	return errors.New(text)
}
