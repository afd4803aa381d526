package study

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// The outcome column of a simulated table, and its two values.
const (
	outcomeColumn   = "y"
	positiveOutcome = "yes"
	negativeOutcome = "no"
)

// DesignBuilder states a data generating process and a preference. Start one
// with [Design] or [Preference].
type DesignBuilder struct {
	name          string
	preference    int // The paper's number, or 0.
	source        *table.Table
	covariates    []covariate
	hidden        []string
	probability   string
	stake, cutoff string
	errs          []error
}

// covariate is one column of a design: a formula, or low + width·(a draw).
type covariate struct {
	Name, Law, Formula string
	Low, Width, A, B   float64
}

// Design starts a design of your own. It needs covariates, a Probability and
// its Cutoff.
func Design(name string) DesignBuilder { return DesignBuilder{name: name} }

// with adds a covariate, and the given complaint unless ok.
func (b DesignBuilder) with(c covariate, ok bool, format string, args ...any) DesignBuilder {
	b.covariates = setting.Appended(b.covariates, c)
	if !ok || math.IsNaN(c.Low+c.Width+c.A+c.B) || math.IsInf(c.Low+c.Width+c.A+c.B, 0) {
		b.errs = setting.Appended(b.errs, fmt.Errorf(format, args...))
	}
	return b.changed()
}

// changed marks a design as no longer being one of the paper's.
func (b DesignBuilder) changed() DesignBuilder {
	if b.preference != 0 {
		b.name, b.preference = b.name+", changed", 0
	}
	return b
}

// Named renames the design, so that variants of one can share a study.
func (b DesignBuilder) Named(name string) DesignBuilder {
	b.name, b.preference = name, 0
	return b
}

// Uniform adds a covariate that is uniform between low and high.
func (b DesignBuilder) Uniform(name string, low, high float64) DesignBuilder {
	return b.with(covariate{Name: name, Law: "uniform", Low: low, Width: high - low}, low < high,
		"Uniform(%q, %g, %g): want finite ends, the lower first", name, low, high)
}

// Normal adds a normal covariate.
func (b DesignBuilder) Normal(name string, mean, sd float64) DesignBuilder {
	return b.with(covariate{Name: name, Law: "normal", Low: mean, Width: sd}, sd > 0,
		"Normal(%q, %g, %g): want a finite mean and a positive standard deviation", name, mean, sd)
}

// Beta adds a Beta(alpha, beta) covariate, stretched to run from low to high.
func (b DesignBuilder) Beta(name string, alpha, beta, low, high float64) DesignBuilder {
	c := covariate{Name: name, Law: "beta", Low: low, Width: high - low, A: alpha, B: beta}
	return b.with(c, alpha > 0 && beta > 0 && low < high,
		"Beta(%q, %g, %g, %g, %g): want two positive shapes, then finite ends with the lower first",
		name, alpha, beta, low, high)
}

// Derive adds a covariate that is a formula of the earlier ones, in the
// language of [table.Table.Eval].
func (b DesignBuilder) Derive(name, formula string) DesignBuilder {
	return b.with(covariate{Name: name, Law: "formula", Formula: formula}, formula != "",
		"Derive(%q, \"\"): want a formula", name)
}

// Resample takes covariates from the rows of a table, drawn with replacement.
// It suits real covariates, and any process that needs Go code.
func (b DesignBuilder) Resample(t *table.Table) DesignBuilder {
	b.source = t
	if t.Len() == 0 {
		b.errs = setting.Appended(b.errs, errors.New("Resample: the table has no rows"))
	}
	return b.changed()
}

// Hide keeps covariates from the learners. The Probability may read them.
func (b DesignBuilder) Hide(names ...string) DesignBuilder {
	b.hidden = setting.Appended(b.hidden, names...)
	return b.changed()
}

// Probability sets P(x), the chance that the outcome y is "yes", as a formula
// of the covariates.
func (b DesignBuilder) Probability(formula string) DesignBuilder {
	b.probability = formula
	return b.changed()
}

// Cutoff sets the preference by formulas for the paper's b(x) > 0 and
// 0 < c(x) < 1. A miss costs b·(1 − c) and a false alarm b·c, so acting pays
// where P(x) exceeds c(x). See [pbnb.UtilityBuilder.Cutoff].
func (b DesignBuilder) Cutoff(bOfX, cOfX string) DesignBuilder {
	b.stake, b.cutoff = bOfX, cOfX
	return b.changed()
}

// Utility returns the design's payoffs, for fitting a table from Draw.
func (b DesignBuilder) Utility() pbnb.UtilityBuilder {
	return pbnb.Utility().
		Outcome(outcomeColumn, positiveOutcome, negativeOutcome).
		Actions("act", "wait").
		Pays("act", positiveOutcome, fmt.Sprintf("(%s) * (1 - (%s))", b.stake, b.cutoff)).
		Pays("act", negativeOutcome, fmt.Sprintf("-(%s) * (%s)", b.stake, b.cutoff))
}

// Err returns every problem with the design that shows before rows are drawn.
func (b DesignBuilder) Err() error {
	m := setting.Mistakes(slices.Clone(b.errs))
	m.Check(b.name != "", "it has no name: start with study.Design(name) or study.Preference(k)")
	m.Check(len(b.covariates) > 0 || b.source != nil,
		"it has no covariates: add some with Uniform, Normal, Beta or Resample")
	m.Check(b.probability != "", `it has no Probability: give one such as "1 / (1 + exp(-x))"`)
	m.Check(b.stake != "" && b.cutoff != "", `it has no Cutoff: give b(x) and c(x), such as Cutoff("20", "0.5")`)
	if err := m.Err(); err != nil {
		return fmt.Errorf("design %q: %w", b.name, err)
	}
	return nil
}

// Draw returns n rows of the visible covariates and the outcome y, which is
// "yes" or "no".
func (b DesignBuilder) Draw(n int, seed uint64) (*table.Table, error) {
	if n < 1 || n > maxRows {
		return nil, fmt.Errorf("Draw(%d): want from 1 to %d rows", n, maxRows)
	}
	drawn, err := b.draw(n, stream(seed))
	return drawn.data, err
}

// draws is a simulated table with what only the simulator knows about it.
type draws struct {
	data *table.Table
	// advantage is b·(P − c): how much more acting is expected to earn.
	advantage []float64
}

func (b DesignBuilder) draw(n int, rng *rand.Rand) (draws, error) {
	if err := b.Err(); err != nil {
		return draws{}, err
	}
	all, err := b.drawCovariates(n, rng)
	if err != nil {
		return draws{}, fmt.Errorf("design %q: %w", b.name, err)
	}
	drawn, err := b.drawOutcomes(all, rng)
	if err != nil {
		return draws{}, fmt.Errorf("design %q: %w", b.name, err)
	}
	return drawn, nil
}

func (b DesignBuilder) drawCovariates(n int, rng *rand.Rand) (*table.Table, error) {
	var t *table.Table
	var err error
	if b.source != nil {
		rows := make([]int, n)
		for i := range rows {
			rows[i] = rng.IntN(b.source.Len())
		}
		if t, err = b.source.Rows(rows); err != nil {
			return nil, err
		}
	}
	for _, c := range b.covariates {
		values, err := c.draw(t, n, rng)
		if err != nil {
			return nil, fmt.Errorf("covariate %q: %w", c.Name, err)
		}
		if t, err = table.New(append(t.Columns(), table.Numbers(c.Name, values))...); err != nil {
			return nil, err
		}
	}
	if slices.Contains(t.Names(), outcomeColumn) {
		return nil, fmt.Errorf("a covariate is named %q, as the outcome is: rename it", outcomeColumn)
	}
	return t, nil
}

func (c covariate) draw(earlier *table.Table, n int, rng *rand.Rand) ([]float64, error) {
	next := rng.Float64
	switch c.Law {
	case "formula":
		if earlier == nil {
			return nil, errors.New("a formula needs an earlier covariate to read")
		}
		return earlier.Eval(c.Formula)
	case "normal":
		next = func() float64 { return arith.Normal(rng) }
	case "beta":
		next = distuv.Beta{Alpha: c.A, Beta: c.B, Src: rng}.Rand
	}
	values := make([]float64, n)
	for i := range values {
		values[i] = c.Low + float64(c.Width*next())
	}
	return values, nil
}

func (b DesignBuilder) drawOutcomes(all *table.Table, rng *rand.Rand) (draws, error) {
	visible, err := all.Drop(b.hidden...)
	if err != nil {
		return draws{}, fmt.Errorf("Hide: %w", err)
	}
	// A learner must be able to work out the stakes, so they read no hidden column.
	p, pErr := evaluate(all, "Probability", b.probability, "from 0 to 1", func(v float64) bool {
		return v >= 0 && v <= 1
	})
	stake, bErr := evaluate(visible, "the stake", b.stake, "positive and finite", setting.FinitePositive)
	cutoff, cErr := evaluate(visible, "the cutoff", b.cutoff, "strictly between 0 and 1", func(v float64) bool {
		return v > 0 && v < 1
	})
	if err := errors.Join(pErr, bErr, cErr); err != nil {
		return draws{}, err
	}
	outcomes := make([]string, len(p))
	advantage := make([]float64, len(p))
	for i := range p {
		outcomes[i] = negativeOutcome
		if rng.Float64() < p[i] {
			outcomes[i] = positiveOutcome
		}
		advantage[i] = stake[i] * (p[i] - cutoff[i])
	}
	data, err := visible.With(table.Categories(outcomeColumn, outcomes))
	return draws{data, advantage}, err
}

func evaluate(t *table.Table, what, formula, want string, ok func(float64) bool) ([]float64, error) {
	values, err := t.Eval(formula)
	if err != nil {
		return nil, fmt.Errorf("%s %q: %w", what, formula, err)
	}
	for i, v := range values {
		if !ok(v) {
			return nil, fmt.Errorf("%s %q is %g in simulated row %d: it must be %s", what, formula, v, i+1, want)
		}
	}
	return values, nil
}

// rgeu returns a rule's generalised expected utility as a percentage of the
// best rule's. Given x, the expectation of the paper's b·(y + 1 − 2c)·a is
// 2·b·(P − c)·a, so no outcomes need be drawn.
func (d draws) rgeu(decisions []pbnb.Decision) (float64, error) {
	var earned, best float64
	for i, advantage := range d.advantage {
		earned += float64(advantage * float64(decisions[i].Leaning()))
		best += math.Abs(advantage)
	}
	if !(best > 0) || math.IsInf(best, 1) {
		return 0, fmt.Errorf("the best rule earns %g, so RGEU is undefined: P(x) must differ from c(x) somewhere", best)
	}
	return 100 * (earned / best), nil
}

// fingerprint identifies everything that the design's draws depend on.
func (b DesignBuilder) fingerprint() string {
	return digest(b.name, b.source.Fingerprint(), b.covariates, b.hidden, b.probability, b.stake, b.cutoff)
}
