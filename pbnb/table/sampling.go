package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
)

// Sampling says how a table's rows were collected. Fits, comparisons, subgroups and
// certificates all follow it. The columns that it names are no predictors by default, and
// new cases do not need them.
//
// What it leaves open is read off the table. A date that sorts the rows becomes their Time,
// and a unit that repeats becomes their Clusters. Else they are a plain random sample.
//
// A largest size must be known from the design, and not read off the rows. Weights need
// one, and so do periods. Without one, a fit counts only so many rows of each cluster.
type Sampling struct {
	// Weights names a column that is in inverse proportion to each row's known chance
	// of being drawn. Its scale does not matter.
	Weights   string  `json:"weights,omitempty"`
	MaxWeight float64 `json:"max_weight,omitempty"` // The largest that any case could have.

	// Prevalence is the population's share of the first outcome, for a sample that took
	// a fixed number of rows with each outcome.
	Prevalence float64 `json:"prevalence,omitempty"`

	// Clusters names a column, such as the customer, whose values were drawn
	// independently. Rows that share one may depend on each other in any way.
	Clusters   string `json:"clusters,omitempty"`
	MaxCluster int    `json:"max_cluster,omitempty"` // The most rows that any cluster could have.

	// Time names a column of numbers or dates by which the rows came in order. If a
	// period's rows share a shock, name that column as Clusters too.
	Time string `json:"time,omitempty"`
	// Horizon is how many periods after a decision its outcome becomes known. A period is one value
	// of the Time, which may be stated or found. With 1 each outcome is known in time for the next period's
	// decisions, and 0 states nothing. Every split leaves a gap of Horizon − 1 periods, and limits are wider.
	Horizon int `json:"horizon,omitempty"`

	// Independent states that the rows depend on each other in no way but those named
	// here, whatever they look like. No Time or Clusters are then chosen for them.
	Independent bool `json:"independent,omitempty"`
}

// Plain reports whether the sampling has no weights, prevalence, clusters, time or horizon.
func (s Sampling) Plain() bool { return s == Sampling{Independent: s.Independent} }

// digest spells the sampling for a fingerprint. Saved rules hold those, so the spelling
// of what they could state must never change.
func (s Sampling) digest() string {
	text := fmt.Sprintf("table.Sampling{Weights:%q, MaxWeight:%#v, Prevalence:%#v, Clusters:%q, MaxCluster:%d, Time:%q}",
		s.Weights, s.MaxWeight, s.Prevalence, s.Clusters, s.MaxCluster, s.Time)
	if s.Independent {
		text += " independent"
	}
	if s.Horizon != 0 {
		text += fmt.Sprint(" horizon ", s.Horizon)
	}
	return text
}

// String lists what is stated, as in `Weights "w" and Time "month"`.
func (s Sampling) String() string {
	var parts []string
	if s.Prevalence != 0 {
		parts = append(parts, fmt.Sprint("Prevalence ", s.Prevalence))
	}
	for k, column := range s.columns() {
		if *column != "" {
			parts = append(parts, fmt.Sprintf("%s %q", [...]string{"Weights", "Clusters", "Time"}[k], *column))
		}
	}
	if s.Horizon != 0 {
		parts = append(parts, fmt.Sprint("Horizon ", s.Horizon))
	}
	if parts == nil {
		return "a plain random sample"
	}
	return strings.Join(parts, " and ")
}

func (s *Sampling) columns() []*string { return []*string{&s.Weights, &s.Clusters, &s.Time} }

// Sampled returns the table with a statement of how its rows were collected, in place
// of any earlier one. The tables that are made from it keep the statement, but for
// that of [Table.Summarise].
func (t *Table) Sampled(s Sampling) (*Table, error) {
	var errs []error
	check := func(ok bool, format string, args ...any) {
		if !ok {
			errs = append(errs, fmt.Errorf("Sampled: "+format, args...))
		}
	}
	for _, column := range s.columns() {
		if *column == "" {
			continue
		}
		c, err := t.Column(*column)
		check(err == nil, "%w", err)
		*column = cmp.Or(c.Name(), *column)
	}
	check(s.MaxWeight >= 0 && !math.IsInf(s.MaxWeight, 1), "MaxWeight is %g: want a finite, positive weight", s.MaxWeight)
	check(s.MaxWeight == 0 || s.Weights != "", "MaxWeight is given, and no column of Weights")
	check(s.MaxCluster >= 0, "MaxCluster is %d: want a number of rows", s.MaxCluster)
	check(s.MaxCluster == 0 || s.Clusters != "", "MaxCluster is given, and no column of Clusters")
	check(s.Horizon >= 0, "Horizon is %d: want a number of periods, which is 1 if an outcome is known in time for the next", s.Horizon)
	check(s.Horizon == 0 || s.Time != "" || !s.Independent,
		"Horizon is %d, and Independent rows have no Time to count it in unless one is stated: name the Time", s.Horizon)
	check(s.Prevalence >= 0 && s.Prevalence < 1, "Prevalence is %g: want a share between 0 and 1, such as 0.05", s.Prevalence)
	check(s.Prevalence == 0 || s.Weights == "", "Weights and Prevalence each say what a row stands for, so keep one: Prevalence if the number of rows with each outcome was fixed")
	if errs != nil {
		return nil, errors.Join(errs...)
	}
	past := t.past()
	past.sampling, past.filteredSince = s, false
	return past.with(t.Columns())
}

// Sampling returns what was stated by [Table.Sampled].
func (t *Table) Sampling() Sampling { return t.orEmpty().sampling }

// Caveats says why what was stated may no longer be true of the rows, which makes any
// certificate on them indicative. They are among the table's warnings too.
func (t *Table) Caveats() []string {
	if !t.orEmpty().filteredSince {
		return nil
	}
	return []string{"The rows were filtered after their Prevalence was stated, and those that are left may have another. " +
		"Filter them first, and then state the prevalence among cases like them."}
}
