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

// defineSampling adds the flags that say how the rows were collected.
func (in *inputFlags) defineSampling(flags *flag.FlagSet) {
	s := &in.sampling
	// To a table, 0 means that nothing is stated.
	positive := func(name, usage string, set func(string) (bool, error)) {
		flags.Func(name, usage, func(value string) error {
			if ok, err := set(value); err != nil || !ok {
				return errors.New("want a positive number")
			}
			return nil
		})
	}
	number := func(into *float64) func(string) (bool, error) {
		return func(value string) (ok bool, err error) {
			*into, err = strconv.ParseFloat(value, 64)
			return *into > 0, err
		}
	}
	flags.StringVar(&s.Weights, "weights", "", "the `column` of sampling weights")
	positive("max-weight", "the largest `weight` that any case could have; rigorous certificates need it with --weights", number(&s.MaxWeight))
	positive("prevalence", "the population's `share` of the outcome's VALUE, if the number of rows with each outcome was fixed", number(&s.Prevalence))
	flags.StringVar(&s.Clusters, "clusters", "", "the `column`, such as a customer, within whose values rows may depend on each other")
	positive("max-cluster", "the most `rows` that any cluster could have; periods need it, and else a fit learns how many rows of a cluster to count", func(value string) (ok bool, err error) {
		s.MaxCluster, err = strconv.Atoi(value)
		return s.MaxCluster > 0, err
	})
	flags.StringVar(&s.Time, "time", "", "the `column` of numbers or dates by which the rows came in order")
	flags.BoolVar(&s.Independent, "independent", false, "the rows depend on each other only as these flags say, whatever they look like")
}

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
