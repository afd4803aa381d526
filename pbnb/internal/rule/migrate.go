package rule

import (
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// anyFormat is a record, with the fields that only earlier formats have.
type anyFormat struct {
	Record
	Blind     bool     `json:"blind"`
	Guard     *Guard   `json:"guard"`
	Threshold *float64 `json:"threshold"` // The expected gain above which a budgeted rule acts.
}

// Migrate implements [store.Migrator].
func (f *anyFormat) Migrate(from int) {
	if from < 2 {
		f.fromFormat1()
	}
	if from < 3 {
		f.fromFormat2()
	}
}

// fromFormat1 recovers from the settings that the rows were declared to be ordered or grouped.
func (f *anyFormat) fromFormat1() {
	for _, s := range f.Provenance.Settings {
		if s.Name == "holdout" && s.Value != "none" && !strings.HasPrefix(s.Value, "Random(") {
			f.Caveats = []string{sampling.OrderCaveat(s.Value)}
		}
	}
}

// hasForecasts tells from the learner and its settings whether a likelihood shaped the rule.
func (f *anyFormat) hasForecasts() bool {
	informed := func(s learn.Setting) bool {
		groups := strings.Count(s.Value, "Prior()")
		return s.Name == "prior" && groups == strings.Count(s.Value, ".Guided()")+strings.Count(s.Value, ".Informed()")
	}
	learner := f.Provenance.Learner
	return learner == "ML" || learner == "Forest" || learner == "Gibbs" && slices.ContainsFunc(f.Provenance.Settings, informed)
}

// fromFormat2 gathers the policy, whose parts lay among the record's other fields. A file
// may not say whether the rule has probabilities, nor which numbers were mostly missing.
func (f *anyFormat) fromFormat2() {
	f.Policy = Policy{Blind: f.Blind, Guard: f.Guard}
	if f.Threshold != nil {
		f.Policy.Prices = []Price{{Amounts: [2]float64{*f.Threshold, *f.Threshold}}}
	}
	f.Forecasts = f.Forecasts || f.hasForecasts()
	for _, j := range f.Encoder.Of(encode.Missing) {
		if v := f.Encoder.Variables[j]; v.Mean > 0.5 {
			f.Encoder.Sources[v.Source].MostlyMissing = true
		}
	}
}
