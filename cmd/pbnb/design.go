package main

import (
	"errors"
	"strconv"
)

// defineSampling adds the flags that say how the rows were collected.
func (in *inputFlags) defineSampling(sets flagSets) {
	flags := sets.about(samplingTopic)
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
	positive("horizon", "how many `periods` of the time pass before a decision's outcome is known; 1 is in time for the next", func(value string) (ok bool, err error) {
		s.Horizon, err = strconv.Atoi(value)
		return s.Horizon > 0, err
	})
	flags.BoolVar(&s.Independent, "independent", false, "the rows depend on each other only as these flags say, whatever they look like")
}
