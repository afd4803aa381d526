package main

import (
	"cmp"
	"errors"
	"flag"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// trialFlags holds a randomised treatment as the command line states it.
type trialFlags struct {
	treatment, reward, propensity, cost string
	limits                              []float64
}

func (f *trialFlags) define(flags *flag.FlagSet) {
	flags.StringVar(&f.treatment, "treatment", "", "`COLUMN=VALUE`: the treated arm of a randomised trial, in place of --outcome and the payoffs")
	flags.StringVar(&f.reward, "reward", "", "what each row of the trial went on to earn: a column or a `formula`")
	flags.StringVar(&f.propensity, "propensity", "", "the known `chance` of being treated: a number or a formula")
	flags.StringVar(&f.cost, "cost", "", "the `cost` of treating a case, which is positive: a number or a formula (default 0)")
	flags.Func("reward-range", "`LOW,HIGH`: the range that any reward lies in", func(value string) error {
		first, second, _ := strings.Cut(value, ",")
		low, err := strconv.ParseFloat(strings.TrimSpace(first), 64)
		high, errHigh := strconv.ParseFloat(strings.TrimSpace(second), 64)
		if err != nil || errHigh != nil {
			return errors.New("want two numbers, as in 0,1")
		}
		f.limits = []float64{low, high}
		return nil
	})
}

// check is given the values of the flags that a trial replaces, joined.
func (f trialFlags) check(replaced string) error {
	switch {
	case f.treatment+f.reward+f.propensity+f.cost == "" && f.limits == nil:
		return nil
	case replaced != "":
		return usageError("a trial has a --treatment, a --reward and a --cost in place of --outcome, --tp, --fp, --fn and --tn: give one kind or the other")
	case !strings.Contains(f.treatment, "=") || f.reward == "" || f.propensity == "" || f.limits == nil:
		return usageError("a trial needs four flags, as in --treatment arm=offer --propensity 0.5 --reward bought --reward-range 0,1")
	}
	return nil
}

func (f trialFlags) utility(data *table.Table) pbnb.UtilityBuilder {
	column, value := splitOutcome(f.treatment, data.Names())
	return pbnb.Utility().Treatment(column, value, f.propensity).Reward(f.reward, f.limits[0], f.limits[1]).Cost(cmp.Or(f.cost, "0"))
}

// stated reports whether the command line names a treatment.
func (f trialFlags) stated() bool { return f.treatment != "" }
