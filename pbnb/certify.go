package pbnb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/bound"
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
	level      setting.Optional[float64]
	skipSeen   bool
	method     string
}

// Certify starts the certification of a [*Fit], a [*Rule] or a column of
// decisions ([DecisionsIn]) or probabilities ([ProbabilitiesIn]). Its gain over
// the constant rules is bounded by aimed bets, and its regret by the betting bound.
//
// The rule must be settled before its results on these rows are seen. To try
// several rules and keep the best, divide 1 − confidence by their number. The bets
// follow one shuffle of the rows, so do not try several orders either, nor look again
// as rows are added. To do that, give the table a Time, which yields a [Monitor].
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

// By names the method for the gains: [bound.MethodAimedBets], the default, or
// [bound.MethodBetting], which is wider and ignores the order of the rows.
func (b CertifyBuilder) By(method string) CertifyBuilder {
	b.method = strings.ToLower(strings.TrimSpace(method))
	return b
}

// SkipSeen leaves out the rows that the rule or a baseline is found to have seen,
// such as a record that was entered twice, and any that differ from those in the
// outcome alone. The certificates are then about cases unlike those rows. They are
// rigorous again, unless new cases often equal a fitted row by chance.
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
	p.Check(slices.Contains([]string{"", bound.MethodAimedBets, bound.MethodBetting}, b.method), "By(%q): want %q or %q", b.method, bound.MethodAimedBets, bound.MethodBetting)
	p.Check(math.Abs(b.level.Value) <= payoff.Largest, "AlarmBelow(%g): want a finite gain per row", b.level.Value)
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
	names := sourceNames(sources)
	t, waiting, err := prepareEach(t, spec, sources, names)
	if err != nil {
		return nil, err
	}
	book, err := spec.Read(t)
	if err != nil {
		return nil, err
	}
	if b.method == bound.MethodBetting && !book.Design.Plain() || b.method != "" && book.Design.Timed() {
		return nil, fmt.Errorf("By(%q): no theorem covers that method under %s: leave By out", b.method, t.Sampling())
	}
	evidence, alarms, err := b.terms(t, book, sources[0].rule)
	if err != nil {
		return nil, err
	}
	rows, caveats, warnings, err := b.screen(t, book, sources, names)
	if err = cmp.Or(err, book.Design.Rows(rows).Usable("new rows")); err != nil {
		return nil, err
	}
	sample := "new rows"
	if len(rows) < t.Len() {
		sample = "new rows unlike the fitted ones"
	}
	evidence.Caveats = slices.Concat(evidence.Caveats, caveats[0])
	c := &Certification{Name: sources[0].label, Warnings: slices.Concat(t.Warnings(), waiting, sources[0].rule.farValues(t), alarms, warnings), evidence: evidence}
	for i, s := range sources {
		c.evidence.Candidates = max(c.evidence.Candidates, 1) * s.candidates(book.Spec)
		shares, err := s.shares(setting.Context(ctx), s.table, book, rows)
		switch {
		case err != nil:
			return nil, fmt.Errorf("Certify: %s: %w", names[i], err)
		case i == 0:
			c.Scores, c.evidence.Held = scores(book, rows, shares), certify.NewSample(sample, book, rows, shares)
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
	if c.Monitor, err = b.monitor(c, t, rows, sources[0].rule); err != nil {
		return nil, err
	}
	return c, nil
}

// prepareEach gives each source the table as its own recipe makes it, without the rows
// that still wait for outcomes. The outcomes and the payoffs are read as the first rule
// reads them, in the table that it returns.
func prepareEach(t *table.Table, spec payoff.Spec, sources []source, names []string) (scored *table.Table, warnings []string, err error) {
	for i := range sources {
		s := &sources[i]
		if s.table, err = s.rule.prepare(t); err != nil {
			return nil, nil, fmt.Errorf("Certify: %s: %w", names[i], err)
		}
		if scored == nil && s.rule != nil {
			if scored, err = s.rule.prepare(t, scoredColumns(spec)...); err != nil {
				return nil, nil, fmt.Errorf("Certify: Outcome(%q) and its payoffs: %w", spec.Column, err)
			}
			s.table = scored
		}
	}
	scored = cmp.Or(scored, t)
	rows, warnings, err := arrived(scored, spec, sources)
	if err != nil || warnings == nil {
		return scored, nil, err
	}
	for i := range sources {
		sources[i].table, _ = sources[i].table.Rows(rows) // They are its own.
	}
	scored, err = scored.Rows(rows)
	return scored, warnings, err
}

// terms returns the evidence of a table before any decision on it, and the alarms
// among its caveats. The rule is nil for a column.
func (b CertifyBuilder) terms(t *table.Table, book payoff.Book, rule *Rule) (e certify.Evidence, alarms []string, err error) {
	_, errChoice := book.NoChoice(true)
	ceiling, err := book.Ceiling(t)
	stored := rule.stored()
	if own := stored.Payoffs; own.MaxRegret == book.Spec.MaxRegret {
		// It was declared for the fit, but perhaps from a table that held these rows too.
		ceiling.Copied, ceiling.Warnings = certify.Distinct(slices.Concat(stored.CeilingCaveats, ceiling.Copied)), nil
	}
	copies, repeated := certify.Dependence(t, book.Spec.Column)
	e = certify.Evidence{
		Spec: book.Spec, Confidence: b.confidence.Or(defaultConfidence), Seed: stored.Provenance.Seed, GainMethod: b.method,
		MaxRegret: ceiling.Value, Ceiling: slices.Concat(ceiling.Caveats, ceiling.Copied), Caveats: slices.Concat(book.Caveats, copies, repeated),
	}
	// What a rule does to limit its losses counts only under the payoffs that it reads.
	if own := stored.Payoffs; rule != nil && own.Pays == book.Spec.Pays && own.Actions == book.Spec.Actions {
		e.Overruled, e.Rationed, e.Guard = !stored.Blind, stored.Threshold != nil, stored.Guard
	}
	if fitted := stored.Sampling; fitted != (table.Sampling{}) && book.Design.Plain() {
		alarms = []string{fmt.Sprintf("The rule's own rows had %s, and these are taken to be a plain random sample. If they are not, state their sampling too.", fitted)}
	}
	return e, slices.Concat(alarms, ceiling.Warnings, ceiling.Copied, e.Caveats), cmp.Or(errChoice, err)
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
func (b CertifyBuilder) screen(t *table.Table, book payoff.Book, sources []source, names []string) (rows []int, caveats [][]string, warnings []string, err error) {
	caveats, skipped := make([][]string, len(sources)), make([]bool, t.Len())
	for i, s := range sources {
		d := s.doubts(names[i], s.table, book.Spec)
		caveats[i], warnings = slices.Concat(s.leaks(s.table, book), d.caveats), append(warnings, d.warnings...)
		if len(d.seen) == 0 {
			continue
		}
		found := fmt.Sprintf("%d of the %d rows, the first being row %d, are among those behind %s", len(d.seen), t.Len(), d.seen[0]+1, names[i])
		if !b.skipSeen {
			caveats[i] = append(caveats[i], found+", which flatters it. Leave them out with SkipSeen.")
			continue
		}
		warnings = append(warnings, found+", and were left out.")
		if d.common {
			caveats[i] = append(caveats[i], "New cases often equal a fitted row by chance, so leaving those out changes the population. Add a column that identifies each case, or remove the fitted rows yourself.")
		}
		for _, row := range d.alike {
			skipped[row] = true
		}
	}
	if rows = slices.DeleteFunc(split.All(t.Len()), func(row int) bool { return skipped[row] }); len(rows) == 0 {
		return nil, nil, nil, errors.New("SkipSeen(): every row has been seen before: certify on new rows, or fit with a Holdout")
	}
	return rows, caveats, warnings, nil
}
