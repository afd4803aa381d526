package pbnb

import (
	"errors"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/decide"
	"github.com/pbnb/pbnb/pbnb/internal/saved"
)

// checkRecord verifies a record that came from a file.
func checkRecord(r *saved.Record) error { return errors.Join(utilityOf(r.Payoffs).Err(), r.Check()) }

// Save writes the rule to one file, with its recipe, encoding, payoffs,
// certificates and provenance, and no rows of data. The write is atomic: a file that was
// there stays whole if it fails. A rule from [Custom] is refused.
func (r *Rule) Save(path string) error {
	if r.inner() == nil {
		return decide.ErrNoRule
	}
	if _, foreign := r.core.Voter.(decide.Foreign); foreign {
		return fmt.Errorf("Save: the %s rule is Go code, which a file cannot hold: keep the program and fit again, or save its decisions", r.core.Provenance.Learner)
	}
	return saved.Format.Save(path, &r.core.Record)
}

// Load reads a rule that [Rule.Save] wrote. It makes the same decisions, bit for
// bit, on any machine. A file that is cut short, altered or of a newer format is
// refused.
func Load(path string) (*Rule, error) {
	var r saved.Record
	if err := saved.Format.Load(path, &r); err != nil {
		return nil, fmt.Errorf("Load: %w", err)
	}
	if err := checkRecord(&r); err != nil {
		return nil, fmt.Errorf("Load: %s does not hold a usable rule: %w", path, err)
	}
	r.Migrate()
	return newRule(r), nil
}
