package rule

import (
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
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

// fromFormat1 recovers what that format held only in its settings and its indicators:
// whether the rule has probabilities, whether its rows were declared to be ordered or
// grouped, and which numbers were mostly missing.
func (f *anyFormat) fromFormat1() {
	learner := f.Provenance.Learner
	f.Forecasts = learner == "ML" || learner == "Forest"
	for _, s := range f.Provenance.Settings {
		switch {
		case s.Name == "prior" && learner == "Gibbs":
			informed := strings.Count(s.Value, ".Guided()") + strings.Count(s.Value, ".Informed()")
			f.Forecasts = informed == strings.Count(s.Value, "Prior()")
		case s.Name == "holdout" && s.Value != "none" && !strings.HasPrefix(s.Value, "Random("):
			f.Caveats = []string{sampling.OrderCaveat(s.Value)}
		}
	}
	if f.Encoder.Check() != nil {
		return // The record is about to be refused.
	}
	for _, j := range f.Encoder.Of(encode.Missing) {
		if v := f.Encoder.Variables[j]; v.Mean > 0.5 {
			f.Encoder.Sources[v.Source].MostlyMissing = true
		}
	}
}

// fromFormat2 gathers the policy, whose parts lay among the record's other fields.
func (f *anyFormat) fromFormat2() {
	f.Policy = Policy{Blind: f.Blind, Guard: f.Guard}
	if f.Threshold != nil {
		f.Policy.Prices = []Price{{Multiplier: *f.Threshold, Usage: payoff.Row{{1, 1}, {0, 0}}}}
	}
}
