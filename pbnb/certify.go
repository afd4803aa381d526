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
	"github.com/pbnb/pbnb/pbnb/internal/decide"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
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
func (b CertifyBuilder) resolve() (payoff.Spec, []decide.Source, error) {
	var (
		p       setting.Mistakes
		sources []decide.Source
	)
	p.Add(setting.Confidence(b.confidence.Or(defaultConfidence)))
	p.Check(slices.Contains([]string{"", bound.MethodAimedBets, bound.MethodBetting}, b.method), "By(%q): want %q or %q", b.method, bound.MethodAimedBets, bound.MethodBetting)
	p.Check(math.Abs(b.level.Value) <= payoff.Largest, "AlarmBelow(%g): want a finite gain per row", b.level.Value)
	utility := b.utility
	for i, d := range slices.Concat([]Decider{b.subject}, b.baselines) {
		s, ok := sourceOf(d)
		p.Check(ok, "%s(…): %v", [2]string{"Certify", "Against"}[min(i, 1)], decide.ErrNoRule)
		if ok && s.Rule != nil && !utility.Set {
			utility = setting.Some(utilityOf(s.Rule.Payoffs))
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
		return nil, decide.ErrNoTable
	}
	if t.Len() == 0 {
		return nil, errors.New("Certify: the table has no rows: check the file, and any filter")
	}
	names := decide.Names(sources)
	t, waiting, err := decide.PrepareEach(t, spec, sources, names)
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
	evidence, alarms, err := b.terms(t, book, sources[0].Rule)
	if err != nil {
		return nil, err
	}
	rows, caveats, warnings, err := decide.Screen(t, book, sources, names, b.skipSeen)
	if err = cmp.Or(err, book.Design.Rows(rows).Usable("new rows")); err != nil {
		return nil, err
	}
	sample := "new rows"
	if len(rows) < t.Len() {
		sample = "new rows unlike the fitted ones"
	}
	evidence.Caveats = slices.Concat(evidence.Caveats, caveats[0])
	c := &Certification{Name: sources[0].Label, Warnings: slices.Concat(t.Warnings(), waiting, sources[0].Rule.Stored().FarValues(t), alarms, warnings), evidence: evidence}
	for i, s := range sources {
		if s.History == nil {
			c.unchecked = append(c.unchecked, names[i])
		}
		c.evidence.Candidates = max(c.evidence.Candidates, 1) * s.Candidates(book.Spec)
		shares, err := s.Shares(setting.Context(ctx), s.Table, book, rows)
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
	if c.Monitor, err = b.monitor(c, t, rows, sources[0].Rule.Stored().Certificates); err != nil {
		return nil, err
	}
	return c, nil
}

// terms returns the evidence of a table before any decision on it, and the alarms
// among its caveats. The rule is nil for a column.
func (b CertifyBuilder) terms(t *table.Table, book payoff.Book, rule *decide.Rule) (e certify.Evidence, alarms []string, err error) {
	_, errChoice := book.NoChoice(true)
	ceiling, err := book.Ceiling(t)
	stored := rule.Stored()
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
