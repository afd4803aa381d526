package pbnb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// CompareBuilder states a comparison of learners on shared folds.
type CompareBuilder struct {
	validation
	utility  UtilityBuilder
	data     *table.Table
	names    []string
	learners []Learner // By name, unless it has columns.
	columns  [][]certify.Source
}

// Compare starts a comparison on a table, scored by these payoffs. A learner may
// be fitted for other payoffs, such as the error rate, on the same outcome. The
// constant rules and any incumbent always take part. Folds, fits and scores all follow the table's
// [table.Sampling]. A learner holds out no rows unless it is told to, and is scored on every
// case, whatever its ceilings.
func Compare(utility UtilityBuilder, t *table.Table) CompareBuilder {
	return CompareBuilder{utility: utility, data: t}
}

// Learner adds a learner. The first is the one that the others are set against.
func (b CompareBuilder) Learner(name string, learner Learner) CompareBuilder {
	b.names, b.learners = setting.Appended(b.names, name), setting.Appended(b.learners, learner)
	b.columns = setting.Appended(b.columns, nil)
	return b
}

// Column adds another tool's results, from [DecisionsIn] or [ProbabilitiesIn].
// Each row's must come from a model that never saw that row, which pbnb cannot
// check: train it on [CompareBuilder.Folds]. Give one column, or one for each
// repeat. The learners do not see these columns.
func (b CompareBuilder) Column(name string, columns ...Decider) CompareBuilder {
	sources := make([]certify.Source, len(columns))
	for i, d := range columns {
		sources[i], _ = sourceOf(d)
	}
	b.names, b.learners = setting.Appended(b.names, name), setting.Appended(b.learners, nil)
	b.columns = setting.Appended(b.columns, sources)
	return b
}

// Split sets the folds, each of which tests on about the split's share of the
// rows. The default is Random(0.2).
//
//   - [Random] gives folds that are stratified by outcome or, if the table has
//     Clusters, folds of whole clusters. Each row is tested once in each repeat.
//   - If the table has a Time, the rows are cut into periods, and each but the first
//     is tested on a fit to those before it, less the gap of any Horizon.
//   - [Last] gives one fold.
func (b CompareBuilder) Split(split Split) CompareBuilder {
	b.split = split
	return b
}

// Repeats sets how often random or grouped folds are drawn. The default is 1.
func (b CompareBuilder) Repeats(count int) CompareBuilder {
	b.repeats = setting.Some(count)
	return b
}

// Seed fixes the folds. Each learner keeps its own seed. The default is 0.
func (b CompareBuilder) Seed(seed uint64) CompareBuilder {
	b.seed = seed
	return b
}

// Err returns every problem with the settings that can be found without data.
func (b CompareBuilder) Err() error {
	var p setting.Mistakes
	p.Add(b.utility.Err())
	p.Add(b.err())
	p.Check(len(b.learners) > 0, `Compare(): add at least one learner, as in Learner("Gibbs", pbnb.Gibbs(payoff))`)
	for j, name := range b.names {
		p.Check(strings.TrimSpace(name) != "" && !slices.Contains(b.names[:j], name),
			"Learner(%q, …): want a name of its own", name)
		if columns := b.columns[j]; columns != nil {
			p.Check(!slices.ContainsFunc(columns, func(s certify.Source) bool { return s.Column == "" }),
				"Column(%q, …): want DecisionsIn or ProbabilitiesIn, with a column's name; add a learner with Learner", name)
			p.Check(len(columns) == 1 || len(columns) == b.repeats.Or(1),
				"Column(%q, …): want one column, or one for each of the %d repeats", name, b.repeats.Or(1))
		} else if err := learnerErr(b.learners[j]); err != nil {
			p.Add(fmt.Errorf("Learner(%q, …): %w", name, err))
		}
	}
	return p.Err()
}

// Folds returns the folds, so that another tool can be trained on the same ones.
// The table has a row for each of the data's, and a column for each fold, named
// fold_1, fold_2, … or, with repeats, repeat_1_fold_1, …. A cell is "train" or
// "test", or is missing if the fold does not use the row. Adding columns to the
// data leaves the folds as they are.
func (b CompareBuilder) Folds() (*table.Table, error) {
	if err := b.err(); err != nil {
		return nil, err
	}
	r, err := b.divide(b.utility, b.data, b.hidden()...)
	if err != nil {
		return nil, err
	}
	var columns []*table.Column
	for repeat, folds := range r.byRepeat {
		for j, f := range folds {
			name, parts := fmt.Sprint("fold_", j+1), make([]string, b.data.Len())
			if len(r.byRepeat) > 1 {
				name = fmt.Sprintf("repeat_%d_%s", repeat+1, name)
			}
			for _, i := range f.Train {
				parts[i] = "train"
			}
			for _, i := range f.Test {
				parts[i] = "test"
			}
			columns = append(columns, table.Categories(name, parts))
		}
	}
	return table.New(columns...)
}

// hidden lists the columns with other tools' results, which would tell a learner of its test rows.
func (b CompareBuilder) hidden() (names []string) {
	for _, s := range slices.Concat(b.columns...) {
		if _, err := b.data.Column(s.Column); err == nil {
			names = append(names, s.Column)
		}
	}
	return names
}

// read returns the decisions of another tool, averaged over its columns.
func (r tested) read(name string, columns []certify.Source) (testResult, error) {
	result := r.newResult()
	var names []string
	for _, s := range columns {
		votes, err := s.Read(r.data, r.rewards, r.rows)
		names = append(names, s.Name(false))
		if err != nil {
			return result, fmt.Errorf("Column(%q, …): %s: %w", name, s.Name(false), err)
		}
		result.Warnings = setting.Union(append(result.Warnings, s.Leaks(r.data, r.rewards)...))
		result.add(votes.Choices, r.rows, len(columns))
	}
	result.Settings = strings.Join(names, ", ") + ", taken to be out of sample"
	return result, nil
}

// Comparison holds the results of learners on test rows that they never saw.
type Comparison struct {
	// Entries lists the learners in the order given, then the rules of [Scores.Rivals].
	Entries    []Entry
	Rows       int      // How many rows were tested.
	Notes      []string // What the folds took from the table's looks, as in [Fit].
	Warnings   []string
	Provenance learn.Provenance

	tested *tested
	acts   []payoff.Acts // By entry.
}

// Entry is one learner's result. Standard errors allow for dependence within
// clusters and, under a Time, between periods.
type Entry struct {
	Name   string
	Payoff Estimate // Per row.
	// Gain is its payoff minus the first entry's. It is paired row by row, so its
	// error is usually far below those of the two payoffs.
	Gain       Estimate
	ActionRate float64 // Share of the rows given the first action.
}

// Run fits every learner to every fold.
func (b CompareBuilder) Run(ctx context.Context, options ...job.Options) (*Comparison, error) {
	if err := b.Err(); err != nil {
		return nil, err
	}
	r, err := b.divide(b.utility, b.data, b.hidden()...)
	if err != nil {
		return nil, err
	}
	c := &Comparison{
		Rows: len(r.rows), Notes: r.notes, Warnings: r.warnings(), Provenance: r.provenance("Comparison"), tested: &r.tested,
	}
	ctx, o := setting.Context(ctx), job.Merge(options...)
	for j, name := range b.names {
		var s testResult
		step := 1 / float64(len(b.names))
		if b.columns[j] == nil {
			s, err = r.test(ctx, name, b.learners[j], o.CacheDir, o.Part(float64(j)*step, float64(j+1)*step))
		} else {
			s, err = r.read(name, b.columns[j])
		}
		if err != nil {
			return nil, err
		}
		c.add(name, s.acts())
		c.Provenance.Settings = append(c.Provenance.Settings, learn.Setting{Name: name, Value: s.Settings})
		c.Warnings = append(c.Warnings, s.warningsOf(name)...)
	}
	for j, e := range c.Entries {
		c.Warnings = append(c.Warnings, r.breaches(e.Name, c.acts[j])...)
	}
	for _, baseline := range r.rewards.Spec.Baselines() {
		if !slices.Contains(b.names, baseline.Name) {
			c.add(baseline.Name, r.rewards.ActsOf(baseline))
		}
	}
	return c, nil
}

func (c *Comparison) add(name string, acts payoff.Acts) {
	c.acts = append(c.acts, acts)
	e := Entry{Name: name, Payoff: c.tested.estimate(c.tested.earnings(acts)), Gain: c.gain(len(c.acts)-1, 0)}
	e.ActionRate = c.tested.estimate(sampling.Pick(c.tested.rewards.Spec.Acted(acts), c.tested.rows)).Mean
	c.Entries = append(c.Entries, e)
}

func (c *Comparison) gain(entry, baseline int) Estimate {
	earned := c.tested.earnings(c.acts[entry])
	floats.Sub(earned, c.tested.earnings(c.acts[baseline]))
	return c.tested.estimate(earned)
}

// Gain returns the paired difference in payoff per row between two entries.
func (c *Comparison) Gain(name, baseline string) (Estimate, error) {
	entry, err := c.find(name)
	other, otherErr := c.find(baseline)
	if err != nil || otherErr != nil {
		return Estimate{}, cmp.Or(err, otherErr)
	}
	return c.gain(entry, other), nil
}

func (c *Comparison) find(name string) (int, error) {
	if c == nil || c.tested == nil || len(c.Entries) != len(c.acts) {
		return 0, errors.New("there is no comparison here: get one from Compare(…).Run, and check the error")
	}
	var names []string
	for _, e := range c.Entries {
		names = append(names, e.Name)
	}
	if j := slices.Index(names, name); j >= 0 {
		return j, nil
	}
	return 0, fmt.Errorf("the comparison has no entry %q: it has %s", name, setting.List(names))
}

// Verdict says which entry earned most, and which it is not clearly ahead of.
func (c *Comparison) Verdict() string {
	if c == nil || len(c.Entries) == 0 {
		return "No comparison."
	}
	best := slices.MaxFunc(c.Entries, func(a, b Entry) int { return cmp.Compare(a.Payoff.Mean, b.Payoff.Mean) })
	var near []string
	for _, e := range c.Entries {
		if gain, err := c.Gain(best.Name, e.Name); err == nil && e.Name != best.Name && gain.Noise() {
			near = append(near, e.Name)
		}
	}
	lead := "more than noise over every other"
	if near != nil {
		lead = "within noise over " + setting.List(near)
	}
	return fmt.Sprintf("%q earned most, %s per row. Its lead is %s.", best.Name, setting.Amount(best.Payoff.Mean), lead)
}

// String lays the comparison out as text.
func (c *Comparison) String() string {
	if c == nil || len(c.Entries) == 0 {
		return c.Verdict()
	}
	var s strings.Builder
	w := tabwriter.NewWriter(&s, 0, 0, 3, ' ', 0)
	fmt.Fprintf(w, "rule\tpayoff\ts.e.\tgain over %s\ts.e.\n", c.Entries[0].Name)
	for _, e := range c.Entries {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\n", e.Name, setting.Amount(e.Payoff.Mean), setting.Amount(e.Payoff.SE),
			setting.Amount(e.Gain.Mean), setting.Amount(e.Gain.SE))
	}
	_ = w.Flush() // A strings.Builder never fails.
	return inLines(c.Notes) + s.String() + c.Verdict()
}
