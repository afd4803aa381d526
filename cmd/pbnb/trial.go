package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// trialFlags holds a randomised trial as the command line states it.
type trialFlags struct {
	treatments, propensities, costs []string
	reward                          string
	limits                          []float64
	estimated                       bool
}

func (f *trialFlags) define(sets flagSets) {
	flags := sets.about(trialTopic)
	repeated := func(values *[]string, name, usage string) {
		flags.Func(name, usage, func(value string) error {
			*values = append(*values, value)
			return nil
		})
	}
	repeated(&f.treatments, "treatment", "the rows where `COLUMN=VALUE` are a treated arm of a randomised trial; "+
		"may be repeated, and all other rows are the control")
	repeated(&f.propensities, "propensity", "the known `chance` of a treatment: a number or a formula, such as 1/3; "+
		"once, or once for each treatment in order")
	repeated(&f.costs, "cost", "the `cost` of treating a case, which is positive: a number or a formula; "+
		"once, or once for each treatment in order (default 0)")
	flags.BoolVar(&f.estimated, "estimated", false, "the propensities were estimated, so every certificate is indicative")
	flags.StringVar(&f.reward, "reward", "", "what each row of the trial went on to earn: a column or a `formula`")
	flags.Func("reward-range", "the range `LOW,HIGH` that any reward lies in", func(value string) error {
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
	noValue := func(treatment string) bool { return !strings.Contains(treatment, "=") }
	switch {
	case reflect.ValueOf(f).IsZero():
		return nil
	case replaced != "":
		return usageError("a trial has a --treatment, a --reward and a --cost in place of --outcome, --tp, --fp, --fn and --tn: give one kind or the other")
	case !f.stated() || slices.ContainsFunc(f.treatments, noValue) || f.reward == "" || f.propensities == nil || f.limits == nil:
		return usageError("a trial needs four flags, as in --treatment arm=offer --propensity 0.5 --reward bought --reward-range 0,1")
	}
	if len(slices.Compact(slices.Sorted(slices.Values(f.treatments)))) < len(f.treatments) {
		return usageError("a --treatment is given twice: give each once")
	}
	for _, count := range []int{len(f.propensities), len(f.costs)} {
		if count > 1 && len(f.treatments) > 1 && count != len(f.treatments) {
			return usageError(fmt.Sprintf("give --propensity and --cost once, or once for each --treatment, of which there are %d",
				len(f.treatments)))
		}
	}
	return nil
}

func (f trialFlags) utility(data *table.Table) pbnb.UtilityBuilder {
	u := pbnb.Utility().Reward(f.reward, f.limits[0], f.limits[1])
	var costs []any
	for k, treatment := range f.treatments {
		column, value := splitOutcome(treatment, data.Names())
		u = u.Treatment(column, value, f.valueFor(k, f.propensities))
		costs = append(costs, cmp.Or(f.valueFor(k, f.costs), "0"))
	}
	if f.estimated {
		u = u.EstimatedPropensities()
	}
	return u.Cost(costs...)
}

// valueFor returns a flag's value for treatment k: its own if each has one, and else the last that was given.
func (f trialFlags) valueFor(k int, values []string) string {
	switch len(values) {
	case 0:
		return ""
	case len(f.treatments):
		return values[k]
	}
	return values[len(values)-1]
}

// stated reports whether the command line names a treatment.
func (f trialFlags) stated() bool { return f.treatments != nil }

// effectJSON is an average effect, as --json prints it. It lacks its limits if they are infinite.
type effectJSON struct {
	Action string   `json:"action"`
	Effect float64  `json:"effect"`
	SE     float64  `json:"se"`
	Lower  *float64 `json:"lower,omitempty"`
	Upper  *float64 `json:"upper,omitempty"`
	Cost   float64  `json:"cost"`
}

func describeEffects(effects []pbnb.AverageEffect) (all []effectJSON) {
	for _, a := range effects {
		j := effectJSON{Action: a.Action, Effect: a.Effect.Mean, SE: a.Effect.SE, Cost: a.Cost}
		if lower, upper := a.Effect.Interval(); !math.IsInf(upper, 0) {
			j.Lower, j.Upper = &lower, &upper
		}
		all = append(all, j)
	}
	return all
}
