package pbnb

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// BacktestBuilder tests a learner as if it had been in use: it refits on a schedule, decides
// each period from what was known then, and certifies the whole record.
type BacktestBuilder struct {
	learner  Learner
	data     *table.Table
	schedule schedule
	judge    CertifyBuilder // Its settings alone are used.
}

// Backtest starts the backtest of a learner on a table with a Time. A period is one value of
// that time. Under a Horizon of h, the refit for period t is handed the rows up to period t − h,
// and nothing else. It holds none of them out, unless the learner has a Holdout.
//
// The limits are on the mean gain that was to be expected of each decision when it was made.
// They hold at every look, so the backtest may be run again as rows arrive. They promise nothing
// of later rows. The learner and the schedule must be settled before the result is seen: to try
// several and keep the best, divide 1 − confidence by their number.
//
// The last rows may lack their outcomes or their payoffs. They are decided, and not scored. Rows
// that lack them for want of history, as the first do if they are made from a lag, are passed over.
func Backtest(learner Learner, data *table.Table) BacktestBuilder {
	return BacktestBuilder{learner: learner, data: data}
}

// Every sets the number of periods between refits. By default the learner is refitted once the
// new periods are a tenth of those that it last learnt from.
func (b BacktestBuilder) Every(periods int) BacktestBuilder {
	b.schedule.every = setting.Some(periods)
	return b
}

// From sets the first time to decide: a number, or a date as the table spells it. By default it
// is the first at which 60 rows are known, over five horizons and with 10 of each outcome, or
// at which any [BacktestBuilder.Window] is full.
func (b BacktestBuilder) From(time any) BacktestBuilder {
	b.schedule.from = setting.Some(strings.TrimSpace(fmt.Sprint(time)))
	return b
}

// Window makes each refit learn from only so many periods, the latest that are known. By default
// it learns from all. If a window lacks an outcome, or an arm of a trial, the refit before it stays in use.
func (b BacktestBuilder) Window(periods int) BacktestBuilder {
	b.schedule.window = setting.Some(periods)
	return b
}

// Utility sets the payoffs by which decisions are judged. They must have the learner's outcome
// and actions. The default is the learner's own, if it is one of this package's.
func (b BacktestBuilder) Utility(utility UtilityBuilder) BacktestBuilder {
	b.judge = b.judge.Utility(utility)
	return b
}

// Confidence sets the probability with which each certificate holds. The default is the
// learner's, or else 0.95.
func (b BacktestBuilder) Confidence(level float64) BacktestBuilder {
	b.judge = b.judge.Confidence(level)
	return b
}

// AlarmBelow sets the gain per row that the alarm of the [Monitor] guards. The default is 0.
func (b BacktestBuilder) AlarmBelow(gain float64) BacktestBuilder {
	b.judge = b.judge.AlarmBelow(gain)
	return b
}

// Err returns every problem with the settings that can be found without reading the rows.
func (b BacktestBuilder) Err() error {
	_, _, err := b.resolve()
	return err
}

// resolve returns the payoffs, and the judge with the settings that were left to the learner.
func (b BacktestBuilder) resolve() (payoff.Spec, CertifyBuilder, error) {
	var p setting.Mistakes
	if err := learnerErr(b.learner); err != nil {
		p.Add(fmt.Errorf("Backtest: %w", err))
	}
	p.Check(b.data != nil, "Backtest: %v", rule.ErrNoTable)
	p.Add(b.schedule.err())
	if p != nil {
		return payoff.Spec{}, b.judge, p.Err()
	}
	own, ours := settingsOf(b.learner)
	if !ours && !b.judge.utility.Set {
		return payoff.Spec{}, b.judge, fmt.Errorf("Backtest: a %T does not tell its payoffs: state them with Utility", b.learner)
	}
	judge := b.judge.Utility(b.judge.utility.Or(own.utility)).Known(own.utility.known...).
		Confidence(b.judge.confidence.Or(own.confidence.Or(defaultConfidence)))
	judge.subject = DecisionsIn("backtest") // It stands in for the record, which is not made yet.
	spec, _, err := judge.resolve()
	return spec.Restated(), judge, err
}

// Run refits, decides and certifies. Besides what [Certify] gives, the result has its Refits and
// its Decisions.
func (b BacktestBuilder) Run(ctx context.Context, options ...job.Options) (*Certification, error) {
	ctx = setting.Context(ctx)
	spec, judge, err := b.resolve()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	own, _ := settingsOf(b.learner)
	learnt, _ := own.utility.spec() // Any mistake in it has been reported.
	line, err := readTimeline(b.data, spec, learnt)
	if err != nil {
		return nil, err
	}
	stretches, skipped, err := b.schedule.plan(line)
	if err != nil {
		return nil, err
	}
	o := job.Merge(options...)
	record, err := b.replay(ctx, line, stretches, o)
	if err != nil {
		return nil, err
	}
	c, err := judge.onRecord(line, stretches, record)
	if err != nil {
		return nil, err
	}
	c.Warnings = append(c.Warnings, skipped...)
	c.provenance.Settings = slices.Concat(c.provenance.Settings, b.schedule.settings(c.Refits[0].From))
	o.Report("done", 1)
	return c, ctx.Err()
}

// onRecord certifies the decisions of a backtest, up to the first time that lacks an outcome.
func (b CertifyBuilder) onRecord(line timeline, stretches []stretch, record []refitted) (*Certification, error) {
	// A trial's scores guess at each arm's reward, and the guess may not have seen the rows that it scores.
	first := stretches[0]
	all := line.rewards.Centred(line.places(first.learnFrom, first.learnTo))
	rows := line.places(first.from, line.complete)
	rewards := all.Scored(rows)
	if err := rewards.Design.Usable("decided rows"); err != nil {
		return nil, err
	}
	policy, shares, err := widestPolicy(record)
	if err != nil {
		return nil, err
	}
	widest := rule.Record{Payoffs: rewards.Spec, Policy: policy, Provenance: record[0].Provenance}
	conditions, err := b.conditions(all, certify.Source{Rule: &rule.Rule{Record: widest}})
	if err != nil {
		return nil, err
	}
	conditions.Caveats = slices.Concat(conditions.Caveats, leaksOf(record, line))

	last := record[len(record)-1]
	c := &Certification{
		Notes: setting.Union(line.notes, last.Notes), Warnings: warningsOfRecord(line, record),
		spec: rewards.Spec, ceilings: policy.Ceilings, provenance: last.Provenance,
		table: line.scored, rows: rows, rewards: rewards, votes: joinedVotes(record),
	}
	c.provenance.Fingerprint = line.table.Fingerprint()
	c.Scores = scores(rewards, c.votes)
	c.Refits, c.Decisions = describeRecord(line, stretches, record, rewards, c.votes.Acts())

	decisions := certify.Decisions{
		Votes: c.votes, Policy: policy, Candidates: shares,
		Content: certify.ContentOf(line.scored, slices.Concat(last.Columns, rewards.Spec.Scored()), rows),
	}
	for _, r := range record {
		decisions.Turns = cmp.Or(decisions.Turns, r.Turns)
		if r.Limited {
			decisions.Scope = "It counts 0 for a case that is left undecided because more was at stake than its refit's ceilings allow."
		}
	}
	c.guarantee = conditions.Evaluate("backtested rows", rewards, decisions)
	if c.certificates, err = c.guarantee.Certificates(); err != nil {
		return nil, err
	}
	c.Warnings = append(c.Warnings, certify.RareArms(rewards, c.certificates)...)
	if c.unmet, err = c.guarantee.Unmet(rewards.Spec, "Refit more often, or loosen it."); err != nil {
		return nil, err
	}
	return c, b.monitor(c, line.table, line.rows(first.from, line.complete), &widest)
}

// leaksOf returns a caveat for each column that some refit or the incumbent reads, and that seems to
// be known only afterwards. It judges by all the rows, since in a short window any good predictor may seem so.
func leaksOf(record []refitted, line timeline) (caveats []string) {
	var columns, inPayoffs []string
	for _, r := range record {
		columns, inPayoffs = setting.Union(columns, r.Columns), setting.Union(inPayoffs, r.InPayoffs)
	}
	rows := sampling.All(line.scored.Len())
	for _, leak := range certify.Leaks(line.scored, line.rewards, rows, columns, inPayoffs) {
		caveats = append(caveats, leak.Caveat())
	}
	draw := certify.CheckDraw(line.scored, line.rewards, columns)
	return slices.Concat(caveats, draw.Caveats, certify.IncumbentLeaks(line.scored, line.rewards, rows))
}
