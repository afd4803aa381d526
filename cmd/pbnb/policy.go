package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb"
)

// policyFlags holds the incumbent, the further actions and the constraints, as the calls that
// state them, in the order of the command line.
type policyFlags struct{ calls []statement }

// A statement adds one thing to a utility.
type statement func(pbnb.UtilityBuilder) pbnb.UtilityBuilder

// add defines one flag.
func (f *policyFlags) add(sets flagSets, name, usage string, parse func(string) (statement, error)) {
	sets.about(policyTopic).Func(name, usage, func(value string) error {
		call, err := parse(strings.TrimSpace(value))
		if err == nil {
			f.calls = append(f.calls, call)
		}
		return err
	})
}

// define adds the flags that serve any decisions, whether or not they are fitted here.
func (f *policyFlags) define(sets flagSets) {
	f.add(sets, "also", "a further action `NAME=F;F`, with its payoff when the outcome is VALUE and when it is not; "+
		"may be repeated", parseAlso)
	f.add(sets, "budget", "at most `[ACTION=]SHARE` of the cases, such as 0.1, may be acted on or be given ACTION; "+
		"may be repeated", parseBudget)
	f.add(sets, "min-precision", "of the cases that are acted on, at least this `share` must have the outcome's VALUE",
		leastShare(pbnb.UtilityBuilder.MinPrecision))
	f.add(sets, "min-recall", "of the cases with the outcome's VALUE, at least this `share` must be acted on",
		leastShare(pbnb.UtilityBuilder.MinRecall))
	f.add(sets, "max-gap", "with `COLUMN=D`, the share that is acted on may differ by at most D between the column's groups, "+
		"which a fitted rule then reads; may be repeated", parseGap)
	f.add(sets, "ties", "the `action` to take where the best ones are equally good (default: not acting)",
		text(pbnb.UtilityBuilder.Ties, "the name of an action"))
}

func (f *policyFlags) defineIncumbent(sets flagSets) {
	f.add(sets, "against", "the `incumbent`, over which the gain is quoted: a column of its decisions, or its condition for acting",
		text(pbnb.UtilityBuilder.Against, wantIncumbent))
}

const wantIncumbent = "a column of decisions, or a condition such as 'Arrears == 0'"

func (f *policyFlags) defineDraw(sets flagSets) {
	f.add(sets, "draw-by", "a `column` that identifies each case, so that one which ties under a constraint gets the same action in any batch",
		text(pbnb.UtilityBuilder.DrawBy, "the name of a column, such as an ID"))
}

func (f policyFlags) apply(utility pbnb.UtilityBuilder) pbnb.UtilityBuilder {
	for _, call := range f.calls {
		utility = call(utility)
	}
	return utility
}

// text parses a flag that is passed to a method as it stands. An empty one is refused, since it is
// most often an unset variable of the shell.
func text(method func(pbnb.UtilityBuilder, string) pbnb.UtilityBuilder, want string) func(string) (statement, error) {
	return func(value string) (statement, error) {
		if value == "" {
			return nil, errors.New("want " + want)
		}
		return func(u pbnb.UtilityBuilder) pbnb.UtilityBuilder { return method(u, value) }, nil
	}
}

// leastShare parses a flag that is one share.
func leastShare(method func(pbnb.UtilityBuilder, float64) pbnb.UtilityBuilder) func(string) (statement, error) {
	return func(value string) (statement, error) {
		share, err := parseShare(value)
		return func(u pbnb.UtilityBuilder) pbnb.UtilityBuilder { return method(u, share) }, err
	}
}

func parseBudget(value string) (statement, error) {
	action, number, named := cutShare(value)
	if named && action == "" {
		return nil, errors.New("want a share, or an action and a share, as in refer=0.1")
	}
	share, err := parseShare(number)
	if named {
		return func(u pbnb.UtilityBuilder) pbnb.UtilityBuilder { return u.BudgetOn(action, share) }, err
	}
	return func(u pbnb.UtilityBuilder) pbnb.UtilityBuilder { return u.Budget(share) }, err
}

func parseGap(value string) (statement, error) {
	column, number, _ := cutShare(value)
	if column == "" {
		return nil, errors.New("want a column and the largest gap, as in Sex=0.05")
	}
	gap, err := parseShare(number)
	return func(u pbnb.UtilityBuilder) pbnb.UtilityBuilder { return u.MaxGap(column, gap) }, err
}

func parseAlso(value string) (statement, error) {
	name, rest, _ := cutName(value)
	pays := splitFormulas(rest)
	if name == "" || len(pays) != 2 || pays[0] == "" || pays[1] == "" || strings.HasPrefix(rest, "=") {
		return nil, errors.New("want a name and two payoffs with a semicolon between them, all in quotes, " +
			"as in 'refer=0.1 * Amount - 30;-30'")
	}
	return func(u pbnb.UtilityBuilder) pbnb.UtilityBuilder { return u.Also(name, pays[0], pays[1]) }, nil
}

// parseShare reads a number above 0 and at most 1. It tells what to write for a percentage.
func parseShare(value string) (float64, error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(value), "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	switch {
	case err == nil && (percent || share > 1) && share > 0 && share <= 100:
		return 0, fmt.Errorf("want a share between 0 and 1: for %.10g%%, write %.10g", share, share/100)
	case err != nil || !(share > 0 && share <= 1):
		return 0, errors.New("want a share between 0 and 1, such as 0.1 for 10%")
	}
	return share, nil
}
