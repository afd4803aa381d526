package pbnb

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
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
	filter     string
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

// Filter certifies on only the rows that meet a condition, as for [table.Table.Filter]. Unlike
// filtering the table first, it lets a loaded rule recognise the table that it was fitted to.
func (b CertifyBuilder) Filter(condition string) CertifyBuilder {
	b.filter = strings.TrimSpace(condition)
	return b
}

// Err returns every problem with the settings that can be found without data.
func (b CertifyBuilder) Err() error {
	_, _, err := b.resolve()
	return err
}

// resolve returns the payoffs, and the subject followed by the baselines.
func (b CertifyBuilder) resolve() (payoff.Spec, []certify.Source, error) {
	var (
		p       setting.Mistakes
		sources []certify.Source
	)
	p.Add(setting.Confidence(b.confidence.Or(defaultConfidence)))
	p.Check(slices.Contains([]string{"", bound.MethodAimedBets, bound.MethodBetting}, b.method),
		"By(%q): want %q or %q", b.method, bound.MethodAimedBets, bound.MethodBetting)
	p.Check(math.Abs(b.level.Value) <= payoff.Largest, "AlarmBelow(%g): want a finite gain per row", b.level.Value)
	utility := b.utility
	for i, d := range slices.Concat([]Decider{b.subject}, b.baselines) {
		s, ok := sourceOf(d)
		p.Check(ok, "%s(…): %v", [2]string{"Certify", "Against"}[min(i, 1)], rule.ErrNoRule)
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
		return nil, rule.ErrNoTable
	}
	if b.filter != "" {
		for i, s := range sources {
			sources[i] = s.Recognising(t)
		}
		if t, err = t.Filter(b.filter); err != nil {
			return nil, err
		}
	}
	if t.Len() == 0 {
		return nil, errors.New("Certify: the table has no rows: check the file, and any filter")
	}
	names := certify.Names(sources)
	t, waiting, err := certify.PrepareEach(t, spec, sources, names)
	if err != nil {
		return nil, err
	}
	rewards, err := spec.Read(t)
	if err != nil {
		return nil, err
	}
	if b.method == bound.MethodBetting && !rewards.Design.Plain() || b.method != "" && rewards.Design.Timed() {
		return nil, fmt.Errorf("By(%q): no theorem covers that method under %s: leave By out", b.method, t.Sampling())
	}
	subject := sources[0]
	conditions, alarms, err := b.conditions(t, rewards, subject.Rule.Stored())
	if err != nil {
		return nil, err
	}
	rows, caveats, warnings, err := certify.Screen(t, rewards, sources, names, b.skipSeen)
	if err != nil {
		return nil, err
	}
	fresh := rewards.Rows(rows)
	if err := fresh.Design.Usable("new rows"); err != nil {
		return nil, err
	}
	conditions.Caveats = slices.Concat(conditions.Caveats, caveats[0])

	c := &Certification{Name: subject.Label, spec: rewards.Spec}
	c.Warnings = slices.Concat(t.Warnings(), waiting, subject.Rule.Stored().FarValues(t), alarms, warnings)
	decisions := certify.Decisions{Policy: subject.Policy(rewards.Spec), Candidates: 1}
	var rivals []certify.Rival
	for i, s := range sources {
		shares, err := s.Shares(setting.Context(ctx), s.Table, rewards, rows)
		if err != nil {
			return nil, fmt.Errorf("Certify: %s: %w", names[i], err)
		}
		if i == 0 {
			decisions.Shares = shares
			c.Scores = scores(fresh, shares)
		} else {
			rivals = append(rivals, certify.Rival{Name: names[i], Shares: shares, Caveats: caveats[i]})
			c.Baselines = append(c.Baselines, Baseline{Name: names[i], Score: scores(fresh, shares).Vote})
		}
		decisions.Candidates *= s.Candidates(rewards.Spec)
		if s.History == nil {
			c.unchecked = append(c.unchecked, names[i])
		}
	}

	sample := "new rows"
	if len(rows) < t.Len() {
		sample = "new rows unlike the fitted ones"
	}
	c.guarantee = conditions.Evaluate(sample, fresh, decisions, rivals...)
	c.guarantee.GainMethod = b.method
	if c.certificates, err = c.guarantee.Certificates(); err != nil {
		return nil, err
	}
	if c.Monitor, err = b.monitor(c, t, rows, subject.Rule.Stored()); err != nil {
		return nil, err
	}
	return c, nil
}

// conditions returns those of any certificate on a table, and the warnings that go with
// them. The subject's record is empty for a column.
func (b CertifyBuilder) conditions(
	t *table.Table, rewards payoff.Rewards, subject *rule.Record,
) (c certify.Conditions, warnings []string, err error) {
	if _, err := rewards.NoChoice(true); err != nil {
		return c, nil, err
	}
	ceiling, err := rewards.Ceiling(t)
	if err != nil {
		return c, nil, err
	}
	if subject.Payoffs.MaxRegret == rewards.Spec.MaxRegret {
		// It was declared for the fit, but perhaps from a table that held these rows too.
		ceiling.Copied = setting.Union(subject.CeilingCaveats, ceiling.Copied)
		ceiling.Warnings = nil
	}
	copies, repeated := certify.Dependence(t, rewards.Spec.Column)
	c = certify.Conditions{
		Confidence:     b.confidence.Or(defaultConfidence),
		Seed:           subject.Provenance.Seed,
		Caveats:        slices.Concat(rewards.Caveats, copies, repeated),
		MaxRegret:      ceiling.Value,
		CeilingCaveats: slices.Concat(ceiling.Caveats, ceiling.Copied),
	}
	if subject.Sampling != (table.Sampling{}) && rewards.Design.Plain() {
		warnings = []string{fmt.Sprintf("The rule's own rows had %s, and these are taken to be a plain random sample. "+
			"If they are not, state their sampling too.", subject.Sampling)}
	}
	return c, slices.Concat(warnings, ceiling.Warnings, ceiling.Copied, c.Caveats), nil
}
