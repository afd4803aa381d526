package certify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/suspect"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Doubts is why a table's rows may not be new to a source.
type Doubts struct {
	Seen []int // The rows that it has plainly met.
	// Whole is true if the table is known to be the rule's own, though not which rows it used.
	Whole bool

	overlaps []Overlap
}

// Doubts looks for the source's own rows in a table.
func (s Source) Doubts(t *table.Table, spec payoff.Spec) (d Doubts) {
	for _, h := range s.History {
		o := h.Overlap(t, s.essential(h.Data, t, spec.Column), spec.Column)
		if o.Telling {
			d.Seen = slices.Compact(sampling.Sorted(slices.Concat(d.Seen, o.Rows)))
		}
		d.overlaps = append(d.overlaps, o)
	}
	d.Whole = d.Seen == nil && s.Rule != nil && FittedTo(s.Rule, t)
	return d
}

// essential lists the columns in which a row that the source has met must equal its old self.
//
// What another tool read is unknown, so for a column they are all that the tables share. But that
// tool may have written other predictions for its own rows, and numbered each table's rows afresh.
func (s Source) essential(old, fresh *table.Table, outcome string) []string {
	if s.Rule != nil {
		return append(s.Rule.Columns(), outcome)
	}
	var names []string
	for _, c := range fresh.Columns() {
		before, err := old.Column(c.Name())
		if err != nil || strings.EqualFold(c.Name(), s.Column) || strings.EqualFold(c.Name(), outcome) {
			continue
		}
		if suspect.Label(c) == "" && suspect.Label(before) == "" {
			names = append(names, c.Name())
		}
	}
	if names == nil { // Counts of the outcome alone would too often agree by chance.
		return fresh.Names()
	}
	return append(names, outcome)
}

// Caveats returns one if the rows are the whole table of the source that has this name.
func (d Doubts) Caveats(name string) []string {
	if !d.Whole {
		return nil
	}
	return []string{fmt.Sprintf("These are the rows of the very table behind %s, which flatters it. Use new rows.", name)}
}

// Candidates returns the number of rules among which its table's rows chose the source:
// several if they may include the holdout that chose its policy.
func (s Source) Candidates(spec payoff.Spec) int {
	tried := s.Rule.Stored().Policy.Candidates()
	if s.History == nil && s.Precedes(s.Table) { // Its holdout came after the rows that it learnt from, too.
		return tried
	}
	for _, h := range s.History {
		whole := History{Data: h.Data}
		if tried > 1 && len(h.Held) > 0 && whole.Overlap(s.Table, append(s.Rule.Columns(), spec.Column), spec.Column).Telling {
			return tried
		}
	}
	return 1
}

// Keyed returns the source with the keys that its histories share with a table, if it is a
// column. The table must be whole, since row numbers that were filtered look like any other ID.
func (s Source) Keyed(t *table.Table) Source {
	if s.Rule != nil {
		return s
	}
	s.History = slices.Clone(s.History)
	for i, h := range s.History {
		for _, c := range t.Columns() {
			before, err := h.Data.Column(c.Name())
			if err == nil && !strings.EqualFold(c.Name(), s.Column) && suspect.SharedKey(before, c) {
				s.History[i].Keys = append(s.History[i].Keys, c.Name())
			}
		}
	}
	return s
}

// Recognising returns the source with a table as its history, if it is a rule that knows
// of none and was fitted to that one.
func (s Source) Recognising(t *table.Table) Source {
	if s.Rule == nil || s.History != nil {
		return s
	}
	if prepared, err := s.Rule.Prepare(t, s.Rule.Payoffs.Scored()...); err == nil && FittedTo(s.Rule, prepared) {
		s.History = []History{{Data: prepared}}
	}
	return s
}

// FittedTo reports whether a rule that holds no rows was fitted to these. Counts of
// the outcome alone would too often agree by chance.
func FittedTo(r *rule.Rule, t *table.Table) bool {
	return r.Provenance.Fingerprint == t.Fingerprint() ||
		r.Columns() != nil && slices.Contains(r.Rows, Fingerprints(r, t, sampling.All(t.Len()))[0])
}

// Fingerprints digests what the rule reads in each set of rows, and their outcomes.
func Fingerprints(r *rule.Rule, t *table.Table, sets ...[]int) []string {
	if read, err := r.Encoder.Read(t); err == nil {
		t, _ = t.With(read.Columns()...) // With the declared codes missing. They are its own columns.
	}
	return fingerprints(t, append(r.Columns(), r.Payoffs.Column), sets...)
}
