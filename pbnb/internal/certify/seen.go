package certify

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Doubts is why a table's rows may not be new to a source.
type Doubts struct {
	Seen     []int    // The rows that it has met.
	alike    []int    // Those, and any that differ from them in the outcome alone.
	common   bool     // Whether new cases are often alike too.
	Caveats  []string // Any other condition that does not hold.
	warnings []string // What could not be checked.
}

// Doubts looks for the source's own rows in a table.
func (s Source) Doubts(name string, t *table.Table, spec payoff.Spec) (d Doubts) {
	essential := t.Names()
	if s.Rule != nil {
		essential = append(s.Rule.Columns(), spec.Column)
	}
	for _, h := range s.History {
		if o := h.Overlap(t, essential, spec.Column); o.Telling {
			d.Seen = slices.Compact(sampling.Sorted(slices.Concat(d.Seen, o.Rows)))
			d.alike = append(d.alike, o.Alike...)
			d.common = d.common || o.Common
		} else if o.Rows != nil {
			d.warnings = append(d.warnings,
				fmt.Sprintf("%d of the %d rows equal one of those behind %s. Rows repeat about as often by chance, "+
					"so they are taken to be new cases. Make sure that they are.", len(o.Rows), t.Len(), name))
		}
	}
	for _, h := range s.History {
		if shared := h.SharedClusters(t, d.Seen); shared > 0 {
			d.Caveats = append(d.Caveats,
				fmt.Sprintf("%d of the %d rows are in Clusters that are among those behind %s. "+
					"Leave those clusters out.", shared, t.Len(), name))
		}
	}
	switch {
	case d.Seen == nil && s.Rule != nil && FittedTo(s.Rule, t):
		d.Caveats = append(d.Caveats,
			fmt.Sprintf("These are the rows of the very table behind %s, which flatters it. Use new rows.", name))
	case s.History == nil:
		d.warnings = append(d.warnings,
			fmt.Sprintf("The certificates assume that none of these rows had a part in making %s. "+
				"To have that checked, give the rows that did to FittedOn, in Go.", name))
	}
	return d
}

// Candidates returns the number of rules among which its table's rows chose the source:
// several if they include the holdout that chose its policy.
func (s Source) Candidates(spec payoff.Spec) int {
	tried := s.Rule.Stored().Policy.Candidates()
	for _, h := range s.History {
		whole := History{Data: h.Data}
		if tried > 1 && len(h.Held) > 0 && whole.Overlap(s.Table, append(s.Rule.Columns(), spec.Column), spec.Column).Telling {
			return tried
		}
	}
	return 1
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

// Leaks returns the caveats of the columns that the source's decisions read, with
// any that a rule has had since it was fitted.
func (s Source) Leaks(t *table.Table, rewards payoff.Rewards) []string {
	var inPayoffs []string
	stored := s.Rule.Stored()
	// The formulas have all been checked.
	if s.Chances {
		inPayoffs, _ = rewards.Spec.Columns()
	} else if s.Rule != nil {
		inPayoffs, _ = stored.Payoffs.Columns()
	}
	ofPayoffs, others := Leaks(t, rewards, sampling.All(t.Len()), stored.Predictors(), inPayoffs)
	if stored.Policy.Blind {
		ofPayoffs = nil
	}
	for _, name := range rewards.Spec.Afterwards() {
		if slices.ContainsFunc(append(s.Rule.Columns(), s.Column), func(read string) bool {
			return strings.EqualFold(read, name)
		}) {
			others = append(others, fmt.Sprintf("The decisions read column %q, which is known only afterwards. "+
				"Certify decisions that do not.", name))
		}
	}
	if s.Rule == nil && s.History == nil {
		others = append(others, tooGood(t, rewards, s.Column)...)
	}
	return slices.Concat(stored.Caveats, ofPayoffs, others)
}

// Screen looks for rows that are not new. It returns the rows to certify on, and
// each source's caveats.
func Screen(
	t *table.Table, rewards payoff.Rewards, sources []Source, names []string, skipSeen bool,
) (rows []int, caveats [][]string, warnings []string, err error) {
	caveats, skipped := make([][]string, len(sources)), make([]bool, t.Len())
	for i, s := range sources {
		d := s.Doubts(names[i], s.Table, rewards.Spec)
		caveats[i] = slices.Concat(s.Leaks(s.Table, rewards), d.Caveats)
		warnings = append(warnings, d.warnings...)
		if len(d.Seen) == 0 {
			continue
		}
		found := fmt.Sprintf("%d of the %d rows, the first being row %d, are among those behind %s",
			len(d.Seen), t.Len(), d.Seen[0]+1, names[i])
		if !skipSeen {
			caveats[i] = append(caveats[i], found+", which flatters it. Leave them out with SkipSeen.")
			continue
		}
		warnings = append(warnings, found+", and were left out.")
		if d.common {
			caveats[i] = append(caveats[i],
				"New cases often equal a fitted row by chance, so leaving those out changes the population. "+
					"Add a column that identifies each case, or remove the fitted rows yourself.")
		}
		for _, row := range d.alike {
			skipped[row] = true
		}
	}
	rows = slices.DeleteFunc(sampling.All(t.Len()), func(row int) bool { return skipped[row] })
	if len(rows) == 0 {
		return nil, nil, nil, errors.New("SkipSeen(): every row has been seen before: " +
			"certify on new rows, or fit with a Holdout")
	}
	return rows, caveats, warnings, nil
}
