package pbnb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/split"
	"github.com/pbnb/pbnb/pbnb/table"
)

// CertifyBuilder certifies decisions on rows that had no part in making them.
// Because the rows are new, it does not matter how the decisions were made.
type CertifyBuilder struct {
	subject    Decider
	baselines  []Decider
	utility    setting.Optional[UtilityBuilder]
	confidence setting.Optional[float64]
	skipSeen   bool
}

// Certify starts the certification of a [*Fit], a [*Rule] or a column of
// decisions ([DecisionsIn]) or probabilities ([ProbabilitiesIn]). Its regret and
// its gain over the constant rules are bounded by betting.
//
// The rule must be settled before its results on these rows are seen. To try
// several rules and keep the best, divide 1 − confidence by their number.
func Certify(subject Decider) CertifyBuilder { return CertifyBuilder{subject: subject} }

// Against adds baselines: other rules or columns over which the gain is
// certified. They must not have seen the rows either.
func (b CertifyBuilder) Against(baselines ...Decider) CertifyBuilder {
	b.baselines = setting.Appended(b.baselines, baselines...)
	return b
}

// Utility sets the payoffs by which decisions are judged. The default is those
// of the rule, or else of the first baseline that is a rule.
func (b CertifyBuilder) Utility(utility UtilityBuilder) CertifyBuilder {
	b.utility = setting.Some(utility)
	return b
}

// Confidence sets the probability with which each certificate holds. The
// default is 0.95.
func (b CertifyBuilder) Confidence(level float64) CertifyBuilder {
	b.confidence = setting.Some(level)
	return b
}

// SkipSeen leaves out the rows that the rule or a baseline is found to have seen,
// such as a record that was entered twice. The certificates are then rigorous
// again, and are about cases that differ from those rows.
func (b CertifyBuilder) SkipSeen() CertifyBuilder {
	b.skipSeen = true
	return b
}

// Err returns every problem with the settings that can be found without data.
func (b CertifyBuilder) Err() error {
	_, _, err := b.resolve()
	return err
}

// resolve returns the payoffs, and the subject followed by the baselines.
func (b CertifyBuilder) resolve() (payoff.Spec, []source, error) {
	var (
		p       setting.Mistakes
		sources []source
	)
	p.Add(setting.Confidence(b.confidence.Or(defaultConfidence)))
	utility := b.utility
	for i, d := range slices.Concat([]Decider{b.subject}, b.baselines) {
		s, ok := sourceOf(d)
		p.Check(ok, "%s(…): %v", [2]string{"Certify", "Against"}[min(i, 1)], errNoRule)
		if ok && s.rule != nil && !utility.Set {
			utility = setting.Some(s.rule.Utility())
		}
		sources = append(sources, s)
	}
	if p == nil && !utility.Set {
		p.Add(errors.New("Certify: a column of decisions has no payoffs of its own: state them with Utility"))
	}
	if p != nil {
		return payoff.Spec{}, nil, p.Err()
	}
	spec, err := utility.Value.spec()
	return spec, sources, err
}

// On certifies on a table that holds the outcomes, and every column that the
// payoffs and the decisions read. Rows that a rule was fitted on are noticed, and
// make its certificates indicative.
func (b CertifyBuilder) On(ctx context.Context, t *table.Table) (*Certification, error) {
	spec, sources, err := b.resolve()
	if err != nil {
		return nil, err
	}
	if t == nil {
		return nil, errNoTable
	}
	if t.Len() == 0 {
		return nil, errors.New("Certify: the table has no rows: check the file, and any filter")
	}
	book, err := spec.Read(t)
	if err != nil {
		return nil, err
	}
	_, errChoice := book.Spec.NoChoice(book.Rows)
	ceiling, err := book.Spec.Ceiling(book.Rows, book.First)
	if err != nil || errChoice != nil {
		return nil, cmp.Or(errChoice, err)
	}
	names := sourceNames(sources)
	rows, caveats, warnings, err := b.screen(t, book.Spec, sources, names)
	if err != nil {
		return nil, err
	}
	c := &Certification{Name: sources[0].label, Warnings: slices.Concat(t.Warnings(), ceiling.Warnings, warnings), evidence: certify.Evidence{
		Spec: book.Spec, Confidence: b.confidence.Or(defaultConfidence), MaxRegret: ceiling.Value, Caveats: slices.Concat(ceiling.Caveats, caveats[0]),
	}}
	for i, s := range sources {
		shares, err := s.shares(setting.Context(ctx), t, book, rows)
		switch {
		case err != nil:
			return nil, fmt.Errorf("Certify: %s: %w", names[i], err)
		case i == 0:
			c.Scores, c.evidence.Held = scores(book, rows, shares), certify.NewSample("new rows", book, rows, shares)
		default:
			c.Baselines = append(c.Baselines, Baseline{Name: names[i], Score: scores(book, rows, shares).Vote})
			c.rivals = append(c.rivals, certify.Baseline{Name: names[i], Shares: shares, Caveats: caveats[i]})
		}
	}
	against, err := c.evidence.Against(c.rivals)
	usual, errUsual := c.evidence.Certificates()
	if c.certificates = append(against, usual...); err != nil || errUsual != nil {
		return nil, cmp.Or(err, errUsual)
	}
	return c, nil
}

// sourceNames gives the subject and each baseline a name of its own.
func sourceNames(sources []source) []string {
	var names []string
	for i, s := range sources {
		name := s.name(i == 0)
		if slices.Contains(names, name) {
			name += fmt.Sprintf(" (baseline %d)", i)
		}
		names = append(names, name)
	}
	return names
}

// screen looks for rows that are not new. It returns the rows to certify on, and
// each source's caveats.
func (b CertifyBuilder) screen(t *table.Table, spec payoff.Spec, sources []source, names []string) (rows []int, caveats [][]string, warnings []string, err error) {
	caveats, skipped := make([][]string, len(sources)), make([]bool, t.Len())
	for i, s := range sources {
		d := s.doubts(names[i], t, spec)
		caveats[i], warnings = d.caveats, append(warnings, d.warnings...)
		if len(d.seen) == 0 {
			continue
		}
		found := fmt.Sprintf("%d of the %d rows, the first being row %d, are among those behind %s", len(d.seen), t.Len(), d.seen[0]+1, names[i])
		if !b.skipSeen {
			caveats[i] = append(caveats[i], found+", which flatters it. Leave them out with SkipSeen.")
			continue
		}
		warnings = append(warnings, found+", and were left out.")
		for _, row := range d.seen {
			skipped[row] = true
		}
	}
	if rows = slices.DeleteFunc(split.All(t.Len()), func(row int) bool { return skipped[row] }); len(rows) == 0 {
		return nil, nil, nil, errors.New("SkipSeen(): every row has been seen before: certify on new rows, or fit with a Holdout")
	}
	return rows, caveats, warnings, nil
}
