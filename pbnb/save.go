package pbnb

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/form"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/store"
	"github.com/pbnb/pbnb/pbnb/table"
)

// ruleFormat is the saved rule's format. Every later release must open every
// earlier version, and decide as it did.
var ruleFormat = store.Format{Name: "pbnb-rule", Version: 2}

// record is all that a rule knows, and the content of its file.
type record struct {
	Provenance   Provenance          `json:"provenance"`
	Payoffs      payoff.Spec         `json:"payoffs"`
	Blind        bool                `json:"blind,omitempty"`
	Certificates []bound.Certificate `json:"certificates"`
	Encoder      encode.Encoder      `json:"encoder"`
	Form         form.Form           `json:"form"`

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
	Ranges []valueRange `json:"ranges,omitempty"`
	// UsualCutoff is the median cutoff of its fitted rows. It only ranks reasons.
	UsualCutoff float64 `json:"usual_cutoff,omitempty"`
}

// forecasts reports whether a likelihood shaped the rule. Format 1 tells that only by
// its learner and settings.
func (r *record) forecasts() bool {
	learner := r.Provenance.Learner
	return r.Forecasts || learner == "ML" || learner == "Forest" || learner == "Gibbs" && slices.ContainsFunc(r.Provenance.Settings, func(s Setting) bool {
		return s.Name == "prior" && strings.Count(s.Value, "Prior()") == strings.Count(s.Value, ".Guided()")+strings.Count(s.Value, ".Informed()")
	})
}

// migrate fills in what format 1 held only among its settings: that the rows were
// declared to be ordered or grouped. Its indicators tell which numbers were mostly missing.
func (r *record) migrate() {
	for _, j := range r.Encoder.Of(encode.Missing) {
		if v := r.Encoder.Variables[j]; v.Mean > 0.5 {
			r.Encoder.Sources[v.Source].MostlyMissing = true
		}
	}
	for _, s := range r.Provenance.Settings {
		if r.Caveats == nil && s.Name == "holdout" && s.Value != "none" && !strings.HasPrefix(s.Value, "Random(") {
			r.Caveats = []string{orderCaveat(s.Value)}
		}
	}
}

// check verifies a record that came from a file.
func (r *record) check() error {
	var p setting.Mistakes
	p.Add(utilityOf(r.Payoffs).Err())
	p.Add(r.Encoder.Check())
	p.Add(r.Form.Check(r.Encoder.Width()))
	p.Check(r.Payoffs.MaxRegret >= 0, "its largest regret is negative")
	p.Check(r.Guard.Valid() && (r.Guard == nil || !r.Blind), "its guard has no action or no floor, or the rule is blind")
	p.Check((r.Threshold != nil) == (r.Payoffs.Budget > 0) && (r.Threshold == nil || r.forecasts() && *r.Threshold >= 0), "its budget does not fit its threshold or its form")
	p.Check(r.Blind || !r.Payoffs.IsTrial(), "it is from a trial, and not blind")
	p.Check(len(r.Ranges) <= len(r.columns()), "it has more ranges than columns")
	for _, c := range r.Certificates {
		p.Check(c.Confidence > 0 && c.Confidence < 1 && c.Rows >= 0, "its certificate of %.40q has a confidence of %g on %d rows", c.Of, c.Confidence, c.Rows)
	}
	return p.Err()
}

// Save writes the rule to one file, with its recipe, encoding, payoffs,
// certificates and provenance, and no rows of data. The write is atomic: a file that was
// there stays whole if it fails. A rule from [Custom] is refused.
func (r *Rule) Save(path string) error {
	if r == nil || r.voter == nil {
		return errNoRule
	}
	if _, foreign := r.voter.(foreignVoter); foreign {
		return fmt.Errorf("Save: the %s rule is Go code, which a file cannot hold: keep the program and fit again, or save its decisions", r.record.Provenance.Learner)
	}
	return ruleFormat.Save(path, &r.record)
}

// Load reads a rule that [Rule.Save] wrote. It makes the same decisions, bit for
// bit, on any machine. A file that is cut short, altered or of a newer format is
// refused.
func Load(path string) (*Rule, error) {
	var r record
	if err := ruleFormat.Load(path, &r); err != nil {
		return nil, fmt.Errorf("Load: %w", err)
	}
	if err := r.check(); err != nil {
		return nil, fmt.Errorf("Load: %s does not hold a usable rule: %w", path, err)
	}
	r.migrate()
	return newRule(r), nil
}
