package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// A topic is the heading under which help lists some flags.
type topic string

const (
	ownTopic        topic = "Flags"
	certifyTopic    topic = "Rows, baseline and alarm"
	columnTopic     topic = "A column in place of a rule"
	scheduleTopic   topic = "Schedule"
	outcomeTopic    topic = "Outcome and payoffs"
	policyTopic     topic = "Policy"
	trialTopic      topic = "A trial, in place of the outcome and payoffs"
	predictorsTopic topic = "Predictors"
	learningTopic   topic = "Learning"
	samplingTopic   topic = "How the rows were collected"
	preparingTopic  topic = "Preparing the table"
	readingTopic    topic = "Reading the file"
	shardsTopic     topic = "Many machines"
	outputsTopic    topic = "Outputs"
)

// topics holds them in the order of the help.
var topics = []topic{
	ownTopic, certifyTopic, columnTopic, scheduleTopic, outcomeTopic, policyTopic, trialTopic, predictorsTopic,
	learningTopic, samplingTopic, preparingTopic, readingTopic, shardsTopic, outputsTopic,
}

// flagSets holds a command's flags by topic.
//
// In a flag's usage, the word in backticks stands for its value. Some such words also tell the
// shell what to complete: see completerOf.
type flagSets map[topic]*pflag.FlagSet

// about returns the set in which to define a topic's flags. Help lists them as they are defined.
func (s flagSets) about(t topic) *pflag.FlagSet {
	if s[t] == nil {
		s[t] = pflag.NewFlagSet(string(t), pflag.ContinueOnError)
		s[t].SortFlags = false
	}
	return s[t]
}

// within lists the flags of some topics.
func (s flagSets) within(topics ...topic) (all []*pflag.Flag) {
	for _, t := range topics {
		if s[t] != nil {
			s[t].VisitAll(func(flag *pflag.Flag) { all = append(all, flag) })
		}
	}
	return all
}

// lookup returns the flag of that name, or nil.
func (s flagSets) lookup(name string) *pflag.Flag {
	for _, set := range s {
		if flag := set.Lookup(name); flag != nil {
			return flag
		}
	}
	return nil
}

// given reports whether the command line has a flag, which must be one of the command's.
func (s flagSets) given(name string) bool { return s.lookup(name).Changed }

// singleFlags name what is certified, and against what. A second value looks like a request for
// both, and would silently replace the first.
var singleFlags = []string{"probabilities", "decisions", "against", "fitted-on"}

// countedValue is a flag's value that knows how often it was set.
type countedValue struct {
	pflag.Value
	times int
}

func (v *countedValue) Set(text string) error {
	v.times++
	return v.Value.Set(text)
}

// watchRepeats returns a check, for after parsing, that none of singleFlags was given twice.
// Set cannot refuse that itself, since completion parses a line twice.
func (s flagSets) watchRepeats() (check func() error) {
	values := map[string]*countedValue{}
	for _, name := range singleFlags {
		if flag := s.lookup(name); flag != nil {
			values[name] = &countedValue{Value: flag.Value}
			flag.Value = values[name]
		}
	}
	return func() error {
		for _, name := range singleFlags {
			if v := values[name]; v != nil && v.times > 1 {
				return usageError(fmt.Sprintf("--%s is given %d times, and takes one value; give it once", name, v.times))
			}
		}
		return nil
	}
}

// optionalNumber defines a flag whose value stays nil unless it is given.
func optionalNumber(flags *pflag.FlagSet, value **float64, name, usage string) {
	flags.Func(name, usage, func(s string) error {
		v, err := strconv.ParseFloat(s, 64)
		if err != nil {
			return errors.New("want a number")
		}
		*value = &v
		return nil
	})
}

// names is a flag that lists names, separated by commas. A name that holds a
// comma goes in double quotes.
type names []string

func (n *names) String() string { return strings.Join(*n, ",") }

func (n *names) Type() string { return "names" }

func (n *names) Set(list string) error {
	r := csv.NewReader(strings.NewReader(list))
	r.TrimLeadingSpace, r.LazyQuotes = true, true
	fields, err := r.Read()
	if err != nil {
		return fmt.Errorf("want names separated by commas: %w", err)
	}
	for _, field := range fields {
		*n = append(*n, strings.TrimSpace(field))
	}
	return nil
}
