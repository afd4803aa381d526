package pbnb

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// SensitivityBuilder states how a number that the payoffs assume is varied.
type SensitivityBuilder struct {
	validation
	data      *table.Table
	model     func(float64) Learner
	name      string
	assumed   setting.Optional[float64]
	values    []float64
	fixedOnly bool
}

// Sensitivity asks what a rule earns if an assumption in its payoffs is wrong.
// model returns one of this package's learners, which may be [Custom], for any
// value of the assumed number. Results are on test folds, as in [Compare].
func Sensitivity(model func(value float64) Learner, t *table.Table) SensitivityBuilder {
	return SensitivityBuilder{model: model, data: t}
}

// Assumed names the number, and gives the value that the rule was made for.
func (b SensitivityBuilder) Assumed(name string, value float64) SensitivityBuilder {
	b.name, b.assumed = name, setting.Some(value)
	return b
}

// Over lists the values that might be the true one. The assumed one is added.
func (b SensitivityBuilder) Over(values ...float64) SensitivityBuilder {
	b.values = slices.Clone(values)
	return b
}

// HeldFixed scores only the rule that was made for the assumed value, which is
// quick. By default a rule is also refitted at each value.
func (b SensitivityBuilder) HeldFixed() SensitivityBuilder {
	b.fixedOnly = true
	return b
}

// Split is as in [CompareBuilder.Split].
func (b SensitivityBuilder) Split(split Split) SensitivityBuilder {
	b.split = split
	return b
}

// Repeats is as in [CompareBuilder.Repeats].
func (b SensitivityBuilder) Repeats(count int) SensitivityBuilder {
	b.repeats = setting.Some(count)
	return b
}

// Seed is as in [CompareBuilder.Seed].
func (b SensitivityBuilder) Seed(seed uint64) SensitivityBuilder {
	b.seed = seed
	return b
}

// Err returns every problem with the settings that can be found without data.
func (b SensitivityBuilder) Err() error {
	var p setting.Mistakes
	p.Add(b.err())
	p.Check(b.model != nil, "Sensitivity(nil, …): want a function from the assumed number to a learner")
	p.Check(b.assumed.Set, `Sensitivity(): name the number and its assumed value, as in Assumed("share lost", 0.75)`)
	p.Check(len(b.values) > 0, "Over(): list the values to try, as in Over(0.5, 0.75, 1)")
	infinite := func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
	p.Check(!slices.ContainsFunc(b.grid(), infinite), "Assumed(%q, %g) and Over(%s): want finite values",
		b.name, b.assumed.Value, setting.Arguments(b.values))
	if p != nil {
		return p.Err()
	}
	for _, value := range b.grid() {
		learner := b.model(value)
		if err := learnerErr(learner); err != nil {
			return fmt.Errorf("Sensitivity, at %s = %g: %w", b.name, value, err)
		}
		if _, ours := settingsOf(learner); !ours {
			return fmt.Errorf("Sensitivity: the model returned a %T, whose payoffs are unknown: "+
				"return a learner of this package, such as pbnb.Gibbs(payoff) or pbnb.Custom(…)", learner)
		}
	}
	return nil
}

func (b SensitivityBuilder) grid() []float64 {
	return slices.Compact(slices.Sorted(slices.Values(setting.Appended(b.values, b.assumed.Value))))
}

// Sweep holds payoffs per test row over the values of an assumed number.
type Sweep struct {
	Name       string
	Assumed    float64
	Rivals     []string     // The names of the rules in each point's Always.
	Points     []SweepPoint // By rising value.
	Rows       int          // How many rows were tested.
	Notes      []string     // What the folds took from the table's looks, as in [Fit].
	Warnings   []string     // About the intervals, and the rule made for the assumed value.
	Provenance learn.Provenance
}

// SweepPoint gives the payoffs per row if one value is the true one.
type SweepPoint struct {
	Value  float64
	Always []Estimate // Of the rules in [Scores.Rivals].
	// Fixed is for the rule that was made for the assumed value. Its decisions
	// are the same at every point.
	Fixed Estimate
	// Refitted is for a rule made for this value, and Gain is its paired gain over
	// the fixed rule: the price of the wrong assumption. With HeldFixed both are
	// nil.
	Refitted, Gain *Estimate
}

// Run fits the rules and scores them.
func (b SensitivityBuilder) Run(ctx context.Context, options ...job.Options) (*Sweep, error) {
	if err := b.Err(); err != nil {
		return nil, err
	}
	assumed := b.model(b.assumed.Value)
	settings, _ := settingsOf(assumed)
	r, err := b.divide(settings.utility, b.data)
	if err != nil {
		return nil, err
	}
	ctx, o := setting.Context(ctx), job.Merge(options...)
	done, step := 0.0, 1/float64(len(b.grid()))
	if b.fixedOnly {
		step = 1
	}
	test := func(value float64) (testResult, error) {
		done += step
		return r.test(ctx, fmt.Sprintf("%s = %g", b.name, value), b.model(value), o.CacheDir, o.Part(done-step, done))
	}
	fixed, err := test(b.assumed.Value)
	if err != nil {
		return nil, err
	}
	sweep := &Sweep{
		Name: b.name, Assumed: b.assumed.Value, Rows: len(r.rows),
		Notes: r.notes, Provenance: r.provenance("Sensitivity"),
	}
	for _, baseline := range r.rewards.Spec.Baselines() {
		sweep.Rivals = append(sweep.Rivals, baseline.Name)
	}
	sweep.Warnings = append(r.warnings(), fixed.warningsOf("The rule")...)
	sweep.Provenance.Settings = append(sweep.Provenance.Settings, learn.Setting{Name: "learner", Value: fixed.Settings})
	for _, value := range b.grid() {
		refitted := fixed
		if b.fixedOnly {
			refitted = testResult{}
		} else if value != b.assumed.Value {
			if refitted, err = test(value); err != nil {
				return nil, err
			}
		}
		settings, _ := settingsOf(b.model(value))
		point, err := r.sweepPoint(value, settings.utility, fixed.acts(), refitted.acts())
		if err != nil {
			return nil, fmt.Errorf("%s = %g: %w", b.name, value, err)
		}
		sweep.Points = append(sweep.Points, point)
	}
	return sweep, nil
}

// sweepPoint scores decisions under one value's payoffs. refitted may be nil.
func (r tested) sweepPoint(value float64, utility UtilityBuilder, fixed, refitted payoff.Acts) (SweepPoint, error) {
	spec, err := utility.spec()
	if err != nil {
		return SweepPoint{}, err
	}
	if assumed := r.rewards.Spec; !slices.Equal(spec.Names(), assumed.Names()) || len(spec.Baselines()) != len(assumed.Baselines()) {
		return SweepPoint{}, errors.New("the payoffs have other actions than at the assumed value, or only one has an incumbent: " +
			"vary a number, and nothing else")
	}
	design := r.rewards.Design // It has any time and clusters that were found.
	if r.rewards, err = spec.Read(r.data); err != nil {
		return SweepPoint{}, err
	}
	r.rewards.Design.Stated, r.rewards.Design.Clusters, r.rewards.Design.Times = design.Stated, design.Clusters, design.Times
	r.rewards = r.rewards.Centred(sampling.All(r.data.Len()))
	asAssumed := r.earnings(fixed)
	p := SweepPoint{Value: value, Fixed: r.estimate(asAssumed)}
	for _, baseline := range r.rewards.Spec.Baselines() {
		p.Always = append(p.Always, r.estimate(r.earnings(r.rewards.ActsOf(baseline))))
	}
	if refitted != nil {
		earned := r.earnings(refitted)
		p.Refitted = new(r.estimate(earned))
		floats.Sub(earned, asAssumed)
		p.Gain = new(r.estimate(earned))
	}
	return p, nil
}
