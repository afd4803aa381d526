package pbnb

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Doubts says in sentences why the rule's decisions on a table may not be what was
// meant: what the reader doubted, values far from the fitted ones, as after a change
// of units, and what became of missing values and unseen levels. Decide goes ahead
// in spite of all of these.
func (r *Rule) Doubts(t *table.Table) ([]string, error) {
	t, encoded, err := r.bind(t)
	if err != nil {
		return nil, err
	}
	doubts := slices.Concat(t.Warnings(), r.farValues(t))
	for k, source := range r.record.Encoder.Sources {
		missing, unseen := encoded.Unfamiliar(k)
		forMissing, forUnseen := r.fallbacks(k)
		if missing > 0 {
			doubts = append(doubts, fmt.Sprintf("Column %q is missing in %d of %d rows, %s.", source.Name, missing, t.Len(), forMissing))
		}
		if unseen > 0 {
			doubts = append(doubts, fmt.Sprintf("Column %q has an unseen level in %d of %d rows, %s.", source.Name, unseen, t.Len(), forUnseen))
		}
	}
	return doubts, nil
}

// fallbacks says what becomes of missing values and unseen levels in a predictor.
func (r *Rule) fallbacks(k int) (missing, unseen string) {
	const learnt = "which were treated like the fitted rows in which it was missing"
	source := r.record.Encoder.Sources[k]
	has := func(kind encode.Kind) bool {
		return slices.ContainsFunc(r.record.Encoder.Variables, func(v encode.Variable) bool { return v.Source == k && v.Kind == kind })
	}
	if _, foreign := r.voter.(foreignVoter); foreign {
		const passed = "which the voter was given as they are"
		return passed, passed
	}
	switch {
	case has(encode.Missing):
		return learnt, ""
	case has(encode.Value):
		return fmt.Sprintf("which took the median of the fit, %.6g", source.Fill), ""
	case !has(encode.Level):
		const unused = "but the fit learnt nothing from that column"
		return unused, unused
	case source.Levels[0] == "":
		return learnt, learnt
	}
	unseen = fmt.Sprintf("which were treated as its commonest level, %.40q", source.Levels[0])
	if slices.Contains(source.Levels, "") {
		return learnt, unseen
	}
	return unseen, unseen
}
