package pbnb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/store"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

const (
	defaultTestShare = 0.2
	maxRepeats       = 1000
)

// validation says how rows are divided, again and again, to test learners.
type validation struct {
	split   Split
	repeats setting.Optional[int]
	seed    uint64
}

func (v validation) scheme() sampling.Scheme { return cmp.Or(v.split, Random(defaultTestShare)).scheme }

func (v validation) err() error {
	var p setting.Mistakes
	p.Add(v.scheme().Err())
	repeats := v.repeats.Or(1)
	p.Check(repeats >= 1 && repeats <= maxRepeats, "Repeats(%d): want from 1 to %d", repeats, maxRepeats)
	p.Check(repeats == 1 || v.scheme().Kind != sampling.Last,
		"Repeats(%d): %s gives the same folds every time, so leave Repeats out", repeats, v.split)
	return p.Err()
}

// crossValidation is a table divided into folds. Its rows are those that are in
// some test fold.
type crossValidation struct {
	validation
	tested
	byRepeat [][]learn.Fold
	folds    []learn.Fold // Those of all the repeats.
	notes    []string     // What was taken from the table's looks.
	hidden   []string     // Columns that no learner sees, unless it names them.
}

// testResult is what one learner did on the test folds.
type testResult struct {
	// Acts is, by action and then by row, the mean over the repeats of the chance that the row got
	// the action while it was a test row.
	Acts []store.Floats
	// Settings and Warnings are those of the fit on the first fold.
	Settings string
	Warnings []string
}

// newResult returns one in which no row has been decided yet.
func (r tested) newResult() (s testResult) {
	for _, chances := range payoff.NoActs(len(r.rewards.Earned), r.data.Len()) {
		s.Acts = append(s.Acts, chances)
	}
	return s
}

// add counts the choices on some rows, as one of so many repeats.
func (s testResult) add(choices payoff.Acts, rows []int, repeats int) {
	for action, chances := range choices {
		for j, i := range rows {
			s.Acts[action][i] += chances[j] / float64(repeats)
		}
	}
}

func (s testResult) acts() (acts payoff.Acts) {
	for _, chances := range s.Acts {
		acts = append(acts, chances)
	}
	return acts
}

func (v validation) divide(utility UtilityBuilder, t *table.Table, hidden ...string) (*crossValidation, error) {
	if t == nil {
		return nil, rule.ErrNoTable
	}
	spec, err := utility.spec()
	if err != nil {
		return nil, err
	}
	survey, err := surveyWithout(t, spec, hidden)
	if err != nil {
		return nil, err
	}
	rewards, err := survey.Read(spec)
	if err != nil {
		return nil, err
	}
	scheme := v.scheme()
	units, err := scheme.Units(rewards.Design, t.Len())
	if err != nil {
		return nil, err
	}
	if t.Sampling().Time != "" && v.repeats.Or(1) > 1 { // Under one that was found, they merely agree.
		return nil, fmt.Errorf("Repeats(%d): the table's Time fixes the folds, so leave Repeats out", v.repeats.Value)
	}
	r := &crossValidation{
		validation: v, tested: tested{data: t, rewards: rewards.Centred(sampling.All(t.Len()))},
		notes: survey.Notes, hidden: hidden,
	}
	for repeat := range v.repeats.Or(1) {
		r.byRepeat = append(r.byRepeat,
			scheme.Folds(units, sampling.Stream(v.seed, fmt.Sprint("folds ", repeat)), rewards.First))
	}
	r.folds = slices.Concat(r.byRepeat...)
	for _, f := range r.byRepeat[0] {
		r.rows = append(r.rows, f.Test...)
	}
	slices.Sort(r.rows)
	if h := rewards.Design.Horizon(); h > 1 && r.clusters() < 2 {
		return nil, fmt.Errorf("%s: under a Horizon of %d, a fold needs more periods than that to learn from, and a "+
			"standard error needs twice as many to test on: use more periods, or another share", scheme, h)
	}
	if r.clusters() < 2 {
		return nil, fmt.Errorf("%s leaves only one row or time to test on, which gives no standard error: "+
			"test on a larger share", scheme)
	}
	return r, nil
}

// surveyWithout settles a table's sampling, as if it lacked some columns.
func surveyWithout(t *table.Table, spec payoff.Spec, hidden []string) (certify.Survey, error) {
	stated := t.Sampling()
	needed := append(spec.Scored(), stated.Weights, stated.Clusters, stated.Time)
	shown, err := hide(t, hidden, needed)
	if err != nil {
		return certify.Survey{}, err
	}
	return certify.Surveyed(shown, spec, nil)
}

// hide drops the hidden columns that are not needed.
func hide(t *table.Table, hidden, needed []string) (*table.Table, error) {
	return t.Drop(slices.DeleteFunc(slices.Clone(hidden), func(name string) bool { return setting.Among(needed, name) })...)
}

// fewClusters is the count below which skewed payoffs or uneven groups can make
// even Student's intervals too narrow.
const fewClusters = 20

// warnings says if the standard errors rest on too few clusters to be trusted.
func (r *crossValidation) warnings() []string {
	clusters := r.clusters()
	if clusters >= fewClusters {
		return nil
	}
	units := "independent rows, groups or times"
	if h := r.rewards.Design.Horizon(); h > 1 {
		units = fmt.Sprintf("groups, or spans of %d periods", h)
	}
	return []string{fmt.Sprintf("The standard errors rest on only %d %s, "+
		"so the intervals may be too narrow, and a lead may be noise although it seems more. Test on %d or more.",
		clusters, units, fewClusters)}
}

// warningsOf returns what the learner of this name warned of.
func (s testResult) warningsOf(name string) []string {
	var named []string
	for _, w := range s.Warnings {
		named = append(named, fmt.Sprintf("%s, on the first fold: %s", name, w))
	}
	return named
}

// shared gives a comparison the settings of any builder that embeds them.
func (c common) shared() common { return c }

// settingsOf returns the common settings of one of this package's learners.
// Another type may embed one and still fit in its own way, so it has none.
func settingsOf(l Learner) (common, bool) {
	builder, ok := l.(interface{ shared() common })
	if !ok || reflect.TypeOf(l).PkgPath() != reflect.TypeFor[common]().PkgPath() {
		return common{}, false
	}
	return builder.shared(), true
}

// learnerErr reports a learner's mistakes, if it can tell them before it fits.
func learnerErr(l Learner) error {
	if isNil(l) {
		return errors.New("the learner is nil")
	}
	if builder, ok := l.(interface{ Err() error }); ok {
		return builder.Err()
	}
	return nil
}

// tableFor drops the hidden columns that a learner does not ask for by name.
func (r *crossValidation) tableFor(l Learner) (*table.Table, error) {
	c, ours := settingsOf(l)
	if !ours {
		c.utility = utilityOf(r.rewards.Spec)
	}
	spec, _ := c.utility.spec() // Its mistakes have been reported.
	named := slices.Concat(spec.Scored(), c.predictors.Value, c.exclude, []string{
		spec.DrawBy, r.data.Sampling().Clusters,
		r.data.Sampling().Time,
	})
	shown, err := hide(r.data, r.hidden, named)
	settled := r.rewards.Design.Stated
	if err != nil || settled.Horizon == 0 {
		return shown, err
	}
	// A horizon needs its time, which a fold may have too few rows to show.
	stated := shown.Sampling()
	stated.Time, stated.Horizon = settled.Time, settled.Horizon
	return shown.Sampled(stated)
}

// cacheable reports whether a learner is known to be all that it prints, so that it can be part of a key.
// That holds for this package's builders, but for a [Custom] with no CacheKey, which prints nothing.
func cacheable(l Learner) bool {
	_, ours := settingsOf(l)
	return ours && fmt.Sprintf("%#v", l) != ""
}

// test fits a learner to each fold's training rows, which are all that it is
// handed, and records its decisions on the test rows. Ceilings are set aside, so that every
// learner is scored on the same cases.
func (r *crossValidation) test(
	ctx context.Context, name string, l Learner, cacheDir string, o job.Options,
) (testResult, error) {
	var entry store.CacheEntry
	if cacheable(l) {
		entry = store.CacheAt(cacheDir, "cross-validation", l, r.validation, r.hidden, r.rewards.Spec.Column,
			r.rewards.Spec.Outcomes, r.rewards.Spec.Names()[2:], r.data.Fingerprint())
	}
	var s testResult
	if entry.Get(&s) && len(s.Acts) == len(r.rewards.Earned) && len(s.Acts[0]) == r.data.Len() {
		return s, nil
	}
	data, err := r.tableFor(l)
	if err != nil {
		return s, err
	}
	s = r.newResult()
	for j, f := range r.folds {
		part := job.Options{Progress: func(p job.Progress) {
			o.Report(fmt.Sprintf("%s, fold %d of %d", name, j+1, len(r.folds)), (float64(j)+p.Fraction)/float64(len(r.folds)))
		}}
		choices, fit, err := r.testFold(ctx, l, data, f, part)
		if ctx.Err() != nil {
			return s, ctx.Err()
		}
		if err != nil {
			return s, fmt.Errorf("%s, on fold %d of %d (whose rows are numbered afresh): %w", name, j+1, len(r.folds), err)
		}
		s.add(choices, f.Test, r.repeats.Or(1))
		if j == 0 {
			s.Settings, s.Warnings = settingsLine(fit.Provenance()), fit.Warnings
		}
	}
	entry.Put(&s)
	return s, nil
}

func (r *crossValidation) testFold(
	ctx context.Context, l Learner, data *table.Table, f learn.Fold, o job.Options,
) (payoff.Acts, *Fit, error) {
	train, err := data.Rows(f.Train)
	if err != nil {
		return nil, nil, err
	}
	test, err := data.Rows(f.Test)
	if err != nil {
		return nil, nil, err
	}
	fit, err := l.Fit(setting.Tested(ctx), train, o)
	if err != nil {
		return nil, nil, err
	}
	if fit.rule().inner() == nil {
		return nil, nil, rule.ErrNoRule
	}
	if its := fit.core.Payoffs; its.Column != r.rewards.Spec.Column ||
		!payoff.SameLabel(its.Outcomes[0], r.rewards.Spec.Outcomes[0]) {
		return nil, nil, fmt.Errorf("its first outcome is %s = %q, but it is scored on %s = %q: "+
			"give both the same Outcome", its.Column, its.Outcomes[0], r.rewards.Spec.Column, r.rewards.Spec.Outcomes[0])
	}
	votes, err := fit.core.Votes(ctx, test)
	if err == nil {
		votes, err = votes.As(fit.core.Payoffs, r.rewards.Spec, false)
	}
	return votes.Choices, fit, err
}

// settingsLine spells out a learner and its settings.
func settingsLine(p learn.Provenance) string {
	parts := []string{p.Learner, fmt.Sprint("seed: ", p.Seed)}
	for _, s := range p.Settings {
		parts = append(parts, s.Name+": "+s.Value)
	}
	return strings.Join(parts, "; ")
}

// provenance records how the folds were made.
func (r *crossValidation) provenance(kind string) learn.Provenance {
	return learn.Provenance{
		Learner: kind, Seed: r.seed, Fingerprint: r.data.Fingerprint(), Version: Version(),
		Arithmetic: arith.Edition, Settings: []learn.Setting{
			{Name: "payoffs", Value: strings.ReplaceAll(utilityOf(r.rewards.Spec).String(), "\n", "; ")},
			{Name: "split", Value: r.scheme().String()},
			{Name: "sampling", Value: r.rewards.Design.Stated.String()},
			{Name: "folds", Value: fmt.Sprint(len(r.folds))},
			{Name: "repeats", Value: fmt.Sprint(r.repeats.Or(1))},
		},
	}
}
