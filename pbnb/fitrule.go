package pbnb

import (
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Embedding would promote these methods, but a promoted method panics on a nil
// Fit, which is what a failed call to a learner returns.

func (f *Fit) rule() *Rule {
	if f == nil {
		return nil
	}
	return f.Rule
}

// Decide returns the majority vote for each row. See [Rule.Decide].
func (f *Fit) Decide(t *table.Table) ([]Decision, error) { return f.rule().Decide(t) }

// Chances returns the chance of each action on each row. See [Rule.Chances].
func (f *Fit) Chances(t *table.Table) ([][]float64, error) { return f.rule().Chances(t) }

// Draw returns the randomised decision for each row. See [Rule.Draw].
func (f *Fit) Draw(t *table.Table, seed uint64) ([]Decision, error) { return f.rule().Draw(t, seed) }

// Forecast returns each row's probability and expected gain. See [Rule.Forecast].
func (f *Fit) Forecast(t *table.Table) ([]Forecast, error) { return f.rule().Forecast(t) }

// ExpectedEffects returns what each treatment is expected to do. See [Rule.ExpectedEffects].
func (f *Fit) ExpectedEffects(t *table.Table) ([]ExpectedEffects, error) {
	return f.rule().ExpectedEffects(t)
}

// Ranking judges the forecasts on rows that the rule has not seen. See [Rule.Ranking].
func (f *Fit) Ranking(t *table.Table) (*Ranking, error) { return f.rule().Ranking(t) }

// Explain finds what drives the rule. See [Rule.Explain].
func (f *Fit) Explain(t *table.Table, options ...job.Options) (*Explanation, error) {
	return f.rule().Explain(t, options...)
}

// Reasons explains the decision for each row. See [Rule.Reasons].
func (f *Fit) Reasons(t *table.Table, options ...job.Options) ([]Reasons, error) {
	return f.rule().Reasons(t, options...)
}

// VisitReasons gives a function the reasons for each row. See [Rule.VisitReasons].
func (f *Fit) VisitReasons(t *table.Table, visit func(row int, reasons Reasons), options ...job.Options) error {
	return f.rule().VisitReasons(t, visit, options...)
}

// Subgroups breaks the rule's results down by a column. See [Rule.Subgroups].
func (f *Fit) Subgroups(t *table.Table, column string) (*Breakdown, error) {
	return f.rule().Subgroups(t, column)
}

// MostAtRisk returns the most that a cautious rule risks. See [Rule.MostAtRisk].
func (f *Fit) MostAtRisk() float64 { return f.rule().MostAtRisk() }

// Ceilings returns the most that each action may cost. See [Rule.Ceilings].
func (f *Fit) Ceilings() []float64 { return f.rule().Ceilings() }

// Sampling returns how the rows were collected. See [Rule.Sampling].
func (f *Fit) Sampling() table.Sampling { return f.rule().Sampling() }

// Certificates returns the fit's guarantees. See [Rule.Certificates].
func (f *Fit) Certificates() []bound.Certificate { return f.rule().Certificates() }

// Headlines returns the guarantees to quote. See [Rule.Headlines].
func (f *Fit) Headlines() []bound.Certificate { return f.rule().Headlines() }

// Save writes the rule, without the fit's other fields, to a file for [Load].
// See [Rule.Save].
func (f *Fit) Save(path string) error { return f.rule().Save(path) }

// SQL returns a query that decides without pbnb. See [Rule.SQL].
func (f *Fit) SQL(dialect Dialect, from string) (string, error) { return f.rule().SQL(dialect, from) }

// Columns lists the columns that decisions read. See [Rule.Columns].
func (f *Fit) Columns() []string { return f.rule().Columns() }

// Unfamiliar counts missing values and unseen levels. See [Rule.Unfamiliar].
func (f *Fit) Unfamiliar(t *table.Table) ([]Unfamiliar, error) { return f.rule().Unfamiliar(t) }

// Doubts says what looks amiss in new rows. See [Rule.Doubts].
func (f *Fit) Doubts(t *table.Table) ([]string, error) { return f.rule().Doubts(t) }

// Recipe returns how the rule's columns were made. See [Rule.Recipe].
func (f *Fit) Recipe() table.Recipe { return f.rule().Recipe() }

// Utility returns the payoffs that the rule was fitted for.
func (f *Fit) Utility() UtilityBuilder { return f.rule().Utility() }

// Provenance returns how the rule was made.
func (f *Fit) Provenance() learn.Provenance { return f.rule().Provenance() }
