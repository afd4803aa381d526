package certify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/suspect"
	"github.com/pbnb/pbnb/pbnb/table"
)

// IdenticalRows stands for the clusters' column, where they are rows that are copies.
const IdenticalRows = "identical rows"

// Survey is how a table's rows were sampled: as it states, or else as a rule's own rows
// were, or else as it shows. Each step returns a survey that knows more.
type Survey struct {
	Table  *table.Table   // With its weights, time and horizon stated.
	Stated table.Sampling // What the user stated.
	Groups sampling.Groups
	// Names holds the column that was found to do nothing but name the clusters, if any.
	Names []string
	// Notes says what was taken that the table did not state, and Caveats what could not be
	// put right.
	Notes, Caveats []string

	rule            *rule.Record // The one whose sampling is inherited, which may be empty.
	horizonFromLead bool
}

const stateIndependence = "state that the rows are Independent, with the table's Sampled or --independent"

// NewSurvey starts from what a table states. Its weights and its time are otherwise those
// of the rule, which may be nil, if it has their columns.
func NewSurvey(t *table.Table, r *rule.Rule) (s Survey, err error) {
	s = Survey{Table: t, Stated: t.Sampling(), rule: r.Stored()}
	own, stated := s.rule.Sampling, t.Sampling()
	for _, name := range []string{own.Weights, own.Time} {
		if name == "" {
			continue
		}
		// The fit may have derived it. If it cannot be made, the table is found to lack it.
		if made, err := s.rule.Recipe.Apply(s.Table, name); err == nil {
			s.Table = made
		}
	}
	if stated.Weights == "" && stated.Prevalence == 0 && s.has(own.Weights) {
		stated.Weights = own.Weights
		s.note("The rows are weighted by %q, as the rule's own were. If they are a plain sample, drop that column.", own.Weights)
	}
	if strings.EqualFold(stated.Weights, own.Weights) {
		stated.MaxWeight = cmp.Or(stated.MaxWeight, own.MaxWeight)
	}
	if stated.Time == "" && !stated.Independent && s.has(own.Time) {
		stated.Time = own.Time
		s.note("The rows' Time is %q, as for the rule's own. To overrule that, %s.", own.Time, stateIndependence)
	}
	return s.stating(stated)
}

func (s Survey) has(column string) bool {
	_, err := s.Table.Column(column)
	return column != "" && err == nil
}

func (s *Survey) note(format string, args ...any) {
	s.Notes = setting.Appended(s.Notes, fmt.Sprintf(format, args...))
}

func (s *Survey) doubt(format string, args ...any) {
	s.Caveats = setting.Appended(s.Caveats, fmt.Sprintf(format, args...))
}

func (s Survey) stating(stated table.Sampling) (_ Survey, err error) {
	if stated != s.Table.Sampling() {
		s.Caveats = setting.Union(s.Caveats, s.Table.Caveats()) // Stating it again would drop them.
		s.Table, err = s.Table.Sampled(stated)
	}
	return s, err
}

// settled reports whether the user has said that the rows' looks do not count. That is said
// of one table, so it is not inherited.
func (s Survey) settled() bool { return s.Stated.Independent }

// evidence returns the columns that may tell how the rows were sampled: all but those that
// are known only afterwards, and some others.
func (s Survey) evidence(spec payoff.Spec, but ...string) []*table.Column {
	but = slices.Concat(but, spec.Afterwards())
	return slices.DeleteFunc(s.Table.Columns(), func(c *table.Column) bool { return setting.Among(but, c.Name()) })
}

// WithTime settles the rows' time, and then their horizon.
func (s Survey) WithTime(spec payoff.Spec) (Survey, error) {
	s, err := s.withDate(spec)
	if err != nil {
		return s, err
	}
	return s.withHorizon(spec)
}

// withDate takes a date that sorts the rows as their time, if they have none.
func (s Survey) withDate(spec payoff.Spec) (Survey, error) {
	stated := s.Table.Sampling()
	if stated.Time != "" || s.settled() {
		return s, nil
	}
	var unusable []string
	for _, c := range s.evidence(spec) {
		if !suspect.SortsByDate(c) {
			continue
		}
		if _, err := sampling.Keys(s.Table, "Time", c.Name(), true); err != nil {
			unusable = append(unusable, fmt.Sprintf("The rows seem to be in the order of %q, which cannot be their %v. "+
				"If the order does not matter, %s.", c.Name(), err, stateIndependence))
			continue
		}
		stated.Time = c.Name()
		s.note("The rows are in the order of %q, so that is their Time. To overrule that, %s.", c.Name(), stateIndependence)
		return s.stating(stated)
	}
	s.Caveats = slices.Concat(s.Caveats, unusable)
	return s, nil
}

// WithClusters settles the clusters, for the rows that the table now has. Unless it states
// them they are the rule's, or else a unit that repeats, or else rows that are identical.
func (s Survey) WithClusters(spec payoff.Spec) Survey {
	stated, own := s.Table.Sampling(), s.rule.Sampling
	if stated.Clusters == "" && !stated.Independent && s.has(own.Clusters) {
		c, _ := s.Table.Column(own.Clusters)
		s.Groups = sampling.GroupsOf(c)
		s.note("The rows are clustered by %q, as the rule's own were. To overrule that, %s.", c.Name(), stateIndependence)
	}
	if !s.settled() {
		s = s.withRepeats(spec)
	}
	if strings.EqualFold(cmp.Or(stated.Clusters, s.Groups.Name), own.Clusters) {
		s.Groups.Largest, s.Groups.Cap = own.MaxCluster, s.rule.ClusterCap
	}
	if lacking := s.lacking(); lacking != nil && !stated.Independent {
		s.doubt("The rule's own rows had %s, and nothing of the kind is known of these. State their sampling, "+
			"or if they are a plain random sample, %s.", strings.Join(lacking, " and "), stateIndependence)
	}
	return s
}

// lacking lists the parts of the rule's sampling for which the table has no counterpart.
func (s Survey) lacking() (parts []string) {
	stated, own := s.Table.Sampling(), s.rule.Sampling
	if (own.Weights != "" || own.Prevalence > 0) && stated.Weights == "" && stated.Prevalence == 0 {
		parts = append(parts, table.Sampling{Weights: own.Weights, Prevalence: own.Prevalence}.String())
	}
	if own.Clusters != "" && own.Clusters != IdenticalRows && cmp.Or(stated.Clusters, s.Groups.Name) == "" {
		parts = append(parts, table.Sampling{Clusters: own.Clusters}.String())
	}
	if own.Time != "" && stated.Time == "" {
		parts = append(parts, table.Sampling{Time: own.Time, Horizon: own.Horizon}.String())
	}
	return parts
}

// Read returns the table's rewards under the sampling that was found.
func (s Survey) Read(spec payoff.Spec) (payoff.Rewards, error) {
	rewards, err := spec.ReadGrouped(s.Table, s.Groups)
	rewards.Caveats = setting.Union(rewards.Caveats, s.Caveats)
	rewards.Design.HorizonFromLead = s.horizonFromLead
	return rewards, err
}

// Surveyed takes every step of a survey.
func Surveyed(t *table.Table, spec payoff.Spec, r *rule.Rule) (Survey, error) {
	s, err := NewSurvey(t, r)
	if err == nil {
		s, err = s.WithTime(spec)
	}
	if err != nil {
		return s, err
	}
	return s.WithClusters(spec), nil
}
