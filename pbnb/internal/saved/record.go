// Package saved is the content of a rule's file, in every format.
package saved

import (
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/store"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Format is the saved rule's format. Every later release must open every
// earlier version, and decide as it did.
var Format = store.Format{Name: "pbnb-rule", Version: 2}

// Record is all that a rule knows, and the content of its file.
type Record struct {
	Provenance   Provenance          `json:"provenance"`
	Payoffs      payoff.Spec         `json:"payoffs"`
	Blind        bool                `json:"blind,omitempty"`
	Certificates []bound.Certificate `json:"certificates"`
	Encoder      encode.Encoder      `json:"encoder"`
	Form         rule.Form           `json:"form"`

	// Format 2 adds these.

	Guard *payoff.Guard `json:"guard,omitempty"`
	// Threshold is the priority above which a rule under a budget acts.
	Threshold *float64       `json:"threshold,omitempty"`
	Sampling  table.Sampling `json:"sampling,omitzero"` // That of its table.
	// Until is the last time among its fitted rows, if they had a Time.
	Until *float64 `json:"fitted_until,omitempty"`
	// Forecasts is true if the form has probabilities.
	Forecasts bool `json:"forecasts,omitempty"`
	// Caveats holds the conditions that fail for the rule on any rows, and
	// CeilingCaveats those that do so under its own MaxRegret.
	Caveats        []string `json:"caveats,omitempty"`
	CeilingCaveats []string `json:"ceiling_caveats,omitempty"`
	// Rows holds the fingerprints of the table and of its fitted rows, in any order.
	Rows []string `json:"row_fingerprints,omitempty"`
	// Recipe makes the predictors, the payoffs' columns and the outcome from a file.
	Recipe table.Recipe `json:"recipe,omitzero"`
	Ranges []Range      `json:"ranges,omitempty"`
	// UsualCutoff is the median cutoff of its fitted rows. It only ranks reasons.
	UsualCutoff float64 `json:"usual_cutoff,omitempty"`
}

// Provenance is pbnb.Provenance, which describes its fields.
type Provenance struct {
	Learner     string          `json:"learner"`
	Settings    []learn.Setting `json:"settings"`
	Seed        uint64          `json:"seed"`
	Fingerprint string          `json:"fingerprint"`
	Version     string          `json:"version"`
	Arithmetic  string          `json:"arithmetic,omitempty"`
}

// HasForecasts reports whether a likelihood shaped the rule. Format 1 tells that only by
// its learner and settings.
func (r *Record) HasForecasts() bool {
	learner := r.Provenance.Learner
	return r.Forecasts || learner == "ML" || learner == "Forest" || learner == "Gibbs" && slices.ContainsFunc(r.Provenance.Settings, func(s learn.Setting) bool {
		return s.Name == "prior" && strings.Count(s.Value, "Prior()") == strings.Count(s.Value, ".Guided()")+strings.Count(s.Value, ".Informed()")
	})
}

// Migrate fills in what format 1 held only among its settings: that the rows were
// declared to be ordered or grouped. Its indicators tell which numbers were mostly missing.
func (r *Record) Migrate() {
	for _, j := range r.Encoder.Of(encode.Missing) {
		if v := r.Encoder.Variables[j]; v.Mean > 0.5 {
			r.Encoder.Sources[v.Source].MostlyMissing = true
		}
	}
	for _, s := range r.Provenance.Settings {
		if r.Caveats == nil && s.Name == "holdout" && s.Value != "none" && !strings.HasPrefix(s.Value, "Random(") {
			r.Caveats = []string{OrderCaveat(s.Value)}
		}
	}
}

// Check verifies a record that came from a file, but for the statement of its payoffs.
func (r *Record) Check() error {
	var p setting.Mistakes
	p.Add(r.Encoder.Check())
	p.Add(r.Form.Check(r.Encoder.Width()))
	p.Check(r.Payoffs.MaxRegret >= 0, "its largest regret is negative")
	p.Check(r.Guard.Valid() && (r.Guard == nil || !r.Blind), "its guard has no action or no floor, or the rule is blind")
	p.Check((r.Threshold != nil) == (r.Payoffs.Budget > 0) && (r.Threshold == nil || r.HasForecasts() && *r.Threshold >= 0), "its budget does not fit its threshold or its form")
	p.Check(r.Blind || !r.Payoffs.IsTrial(), "it is from a trial, and not blind")
	p.Check(len(r.Ranges) <= len(r.Reads()), "it has more ranges than columns")
	for _, c := range r.Certificates {
		p.Check(c.Confidence > 0 && c.Confidence < 1 && c.Rows >= 0, "its certificate of %.40q has a confidence of %g on %d rows", c.Of, c.Confidence, c.Rows)
	}
	return p.Err()
}

// Reads lists the predictors and, unless the rule is blind, the columns of its payoffs.
func (r *Record) Reads() []string {
	var names []string
	for _, source := range r.Encoder.Sources {
		names = append(names, source.Name)
	}
	if r.Blind {
		return names
	}
	inPayoffs, _ := r.Payoffs.Columns() // They were checked when the rule was made.
	for _, name := range inPayoffs {
		if !slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) }) {
			names = append(names, name)
		}
	}
	return names
}

// OrderCaveat is the caveat of a holdout that declares an order or groups.
func OrderCaveat(split string) string {
	return split + " declares that the rows are ordered or grouped, and certificates assume independent, identically distributed rows. If they are, split with Random. If not, state their Clusters or Time with the table's Sampled."
}
