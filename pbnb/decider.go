package pbnb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/split"
	"github.com/pbnb/pbnb/pbnb/internal/suggest"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Decider is where decisions come from: a [*Fit], a [*Rule], or the result of
// [DecisionsIn], [ProbabilitiesIn], [Named] or [FittedOn].
type Decider interface {
	source() source
}

// source is a rule, or else a column of decisions.
type source struct {
	rule    *Rule
	column  string
	chances bool              // The column holds probabilities.
	label   string            // The user's name for it.
	history []certify.History // The rows that it is known to have seen.
	table   *table.Table      // The rows to certify on, as it reads them.
}

func (s source) source() source { return s }

func (r *Rule) source() source {
	if r == nil || r.voter == nil {
		return source{}
	}
	return source{rule: r, history: r.history}
}

func (f *Fit) source() source { return f.rule().source() }

func sourceOf(d Decider) (s source, ok bool) {
	if d != nil {
		s = d.source()
	}
	return s, s.rule != nil || s.column != ""
}

// DecisionsIn stands for decisions that another tool, or a person, has written
// in a column of the table. It may hold the actions' names, or the outcomes'
// names as predictions. It may also hold 1, true or yes for the first action, and
// -1, 0, false or no for the second.
func DecisionsIn(column string) Decider { return source{column: column} }

// ProbabilitiesIn stands for another tool's probabilities of the first outcome,
// in a column of the table. A row gets the first action where its probability
// exceeds the cutoff c(x) of its own payoffs.
func ProbabilitiesIn(column string) Decider { return source{column: column, chances: true} }

// Named gives a rule or a column the name under which [Certify] reports it.
func Named(name string, d Decider) Decider {
	s, _ := sourceOf(d)
	s.label = strings.TrimSpace(name)
	return s
}

// FittedOn tells [Certify] which rows a column's model or a loaded rule learnt
// from, so that it can notice them. A fit knows its own, but a saved rule holds
// no rows.
func FittedOn(d Decider, rows *table.Table) Decider {
	s, _ := sourceOf(d)
	if rows != nil {
		// Rows that lack a column are still compared on the others.
		if prepared, err := s.rule.prepare(rows, scoredColumns(s.rule.stored().Payoffs)...); err == nil {
			rows = prepared
		}
		s.history = setting.Appended(s.history, certify.History{Data: rows})
	}
	return s
}

func (s source) name(subject bool) string {
	switch {
	case s.label != "":
		return s.label
	case s.chances:
		return fmt.Sprintf("the probabilities in column %q", s.column)
	case s.rule == nil:
		return fmt.Sprintf("the decisions in column %q", s.column)
	case subject:
		return "the rule"
	}
	return fmt.Sprintf("the %s rule", s.rule.record.Provenance.Learner)
}

// shares returns the weight of each of the rows on the book's first action.
func (s source) shares(ctx context.Context, t *table.Table, book payoff.Book, rows []int) ([]float64, error) {
	if s.rule == nil {
		return s.read(t, book, rows)
	}
	spec := book.Spec
	own := s.rule.record.Payoffs.Actions
	first, second := labelIndex(spec.Actions, own[0]), labelIndex(spec.Actions, own[1])
	if first+second != 1 {
		return nil, fmt.Errorf("its actions are %q and %q, and those of the payoffs %q and %q: name them alike with Actions", own[0], own[1], spec.Actions[0], spec.Actions[1])
	}
	shares, err := s.rule.shares(ctx, t)
	if err != nil {
		return nil, err
	}
	for i, share := range shares {
		if first == 1 {
			// A tie goes to the rule's own second action, so 1 − share will not do.
			shares[i] = indicator(!majority(share))
		}
	}
	return split.Pick(shares, rows), nil
}

// read returns 1 for each of the rows to which the column gives the first action,
// and else 0.
func (s source) read(t *table.Table, book payoff.Book, rows []int) ([]float64, error) {
	column, err := t.Column(s.column)
	if err != nil {
		return nil, err
	}
	if column.Name() == book.Spec.Column {
		return nil, errors.New("that is the outcome, which is unknown when the decision is made: name the column that holds the decisions")
	}
	if j := slices.IndexFunc(rows, column.IsMissing); j >= 0 {
		return nil, fmt.Errorf("row %d has no decision (%d rows have none): fill them in, since leaving out the hard cases would flatter the rule", rows[j]+1, column.Missing())
	}
	var meanings []int
	if err = book.Unknown; !s.chances {
		meanings, err = decisionMeanings(column.Levels(), book.Spec)
	}
	if err != nil {
		return nil, err
	}
	shares := make([]float64, len(rows))
	for j, i := range rows {
		switch chance, cutoff := column.Float(i), book.Rows[i].Cutoff(); {
		case !s.chances:
			shares[j] = indicator(meanings[column.Code(i)] == 0)
		case chance >= 0 && chance <= 1:
			shares[j] = indicator(chance > cutoff || cutoff == 0)
		default:
			return nil, fmt.Errorf("row %d holds %.40q: want the probability of %q, from 0 to 1, and not a percentage or log odds", i+1, column.Text(i), book.Spec.Outcomes[0])
		}
	}
	return shares, nil
}

// decisionMeanings returns the action, 0 or 1, for which each level stands.
func decisionMeanings(levels []string, spec payoff.Spec) ([]int, error) {
	var found []int
	for v, vocabulary := range [][2]string{spec.Actions, spec.Outcomes, {"1", "-1"}, {"1", "0"}, {"true", "false"}, {"yes", "no"}} {
		meanings := make([]int, len(levels))
		for l, level := range levels {
			meanings[l] = labelIndex(vocabulary, level)
		}
		switch {
		case slices.Contains(meanings, -1):
			continue
		case v == 0:
			return meanings, nil
		case found != nil && !slices.Equal(found, meanings):
			return nil, fmt.Errorf("it holds %s, which mean one thing as predicted outcomes and the opposite as decisions: write %q and %q in it", suggest.List(levels), spec.Actions[0], spec.Actions[1])
		}
		found = meanings
	}
	if found == nil {
		return nil, fmt.Errorf("it holds %s: want %q and %q, or 1 and -1; read probabilities with ProbabilitiesIn, or turn a score into decisions with the table's Derive", suggest.List(levels), spec.Actions[0], spec.Actions[1])
	}
	return found, nil
}

// doubts is why a table's rows may not be new to a source.
type doubts struct {
	seen     []int    // The rows that it has met.
	alike    []int    // Those, and any that differ from them in the outcome alone.
	common   bool     // Whether new cases are often alike too.
	caveats  []string // Any other condition that does not hold.
	warnings []string // What could not be checked.
}

func (s source) doubts(name string, t *table.Table, spec payoff.Spec) (d doubts) {
	essential := t.Names()
	if s.rule != nil {
		essential = append(s.rule.Columns(), spec.Column)
	}
	for _, h := range s.history {
		if o := h.Overlap(t, essential, spec.Column); o.Telling {
			d.seen, d.alike, d.common = slices.Compact(split.Sorted(slices.Concat(d.seen, o.Rows))), append(d.alike, o.Alike...), d.common || o.Common
		} else if o.Rows != nil {
			d.warnings = append(d.warnings, fmt.Sprintf("%d of the %d rows equal one of those behind %s. Rows repeat about as often by chance, so they are taken to be new cases. Make sure that they are.", len(o.Rows), t.Len(), name))
		}
	}
	for _, h := range s.history {
		if shared := h.SharedClusters(t, d.seen); shared > 0 {
			d.caveats = append(d.caveats, fmt.Sprintf("%d of the %d rows are in Clusters that are among those behind %s. Leave those clusters out.", shared, t.Len(), name))
		}
	}
	switch {
	case d.seen == nil && s.rule != nil && s.rule.fittedTo(t):
		d.caveats = append(d.caveats, fmt.Sprintf("These are the rows of the very table behind %s, which flatters it. Use new rows.", name))
	case s.history == nil:
		d.warnings = append(d.warnings, fmt.Sprintf("The certificates assume that none of these rows had a part in making %s. To have that checked, give the rows that did to FittedOn.", name))
	}
	return d
}

// candidates returns the number of rules among which its table's rows chose the source:
// several if they include the holdout that set a budget's threshold.
func (s source) candidates(spec payoff.Spec) int {
	for _, h := range s.history {
		if s.rule.stored().Threshold != nil && len(h.Held) > 0 && (certify.History{Data: h.Data}).Overlap(s.table, append(s.rule.Columns(), spec.Column), spec.Column).Telling {
			return certify.BudgetCandidates
		}
	}
	return 1
}

// fittedTo reports whether a rule that holds no rows was fitted to these. Counts of
// the outcome alone would too often agree by chance.
func (r *Rule) fittedTo(t *table.Table) bool {
	return r.record.Provenance.Fingerprint == t.Fingerprint() ||
		r.Columns() != nil && slices.Contains(r.record.Rows, r.fingerprints(t, split.All(t.Len()))[0])
}

// leaks returns the caveats of the columns that the source's decisions read, with
// any that a rule has had since it was fitted.
func (s source) leaks(t *table.Table, book payoff.Book) []string {
	var predictors, inPayoffs []string
	stored := s.rule.stored()
	for _, source := range stored.Encoder.Sources {
		predictors = append(predictors, source.Name)
	}
	// The formulas have all been checked.
	if s.chances {
		inPayoffs, _ = book.Spec.Columns()
	} else if s.rule != nil {
		inPayoffs, _ = stored.Payoffs.Columns()
	}
	ofPayoffs, others := certify.Leaks(t, book, split.All(t.Len()), predictors, inPayoffs)
	if stored.Blind {
		ofPayoffs = nil
	}
	for _, name := range book.Spec.Afterwards() {
		if slices.ContainsFunc(append(s.rule.Columns(), s.column), func(read string) bool { return strings.EqualFold(read, name) }) {
			others = append(others, fmt.Sprintf("The decisions read column %q, which is known only afterwards. Certify decisions that do not.", name))
		}
	}
	if s.rule == nil && s.history == nil {
		others = append(others, certify.TooGood(t, book, s.column)...)
	}
	return slices.Concat(stored.Caveats, ofPayoffs, others)
}
