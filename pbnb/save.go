package pbnb

import (
	"errors"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/rule"
)

// checkRecord verifies a record that came from a file.
func checkRecord(r *rule.Record) error { return errors.Join(utilityOf(r.Payoffs).Err(), r.Check()) }

// Save writes the rule to one file, with its recipe, encoding, payoffs,
// certificates and provenance, and no rows of data. The write is atomic: a file that was
// there stays whole if it fails. A rule from [Custom] is refused.
func (r *Rule) Save(path string) error { return r.inner().Save(path) }

// Load reads a rule that [Rule.Save] wrote. It makes the same decisions, bit for
// bit, on any machine. A file that is cut short, altered or of a newer format is
// refused.
func Load(path string) (*Rule, error) {
	r, err := rule.Load(path)
	if err != nil {
		return nil, fmt.Errorf("Load: %w", err)
	}
	if err := checkRecord(&r); err != nil {
		return nil, fmt.Errorf("Load: %s does not hold a usable rule: %w", path, err)
	}
	return newRule(r), nil
}
