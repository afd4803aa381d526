package payoff

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file reads decisions that were made elsewhere: the incumbent's, or any in a column.

// IncumbentColumns lists those that the incumbent reads. What is no formula may yet be the
// name of a column.
func (s Spec) IncumbentColumns() []string {
	if s.Incumbent == "" {
		return nil
	}
	f, err := formula.Parse(s.Incumbent)
	if err != nil {
		return []string{s.Incumbent}
	}
	return f.Columns()
}

// IncumbentColumn returns the name of the column that holds the incumbent's decisions, or
// "" if it is a condition.
func (s Spec) IncumbentColumn() string {
	names := s.IncumbentColumns()
	if len(names) == 1 && (s.Incumbent == formula.Quote(names[0]) || s.Incumbent == "`"+names[0]+"`") {
		return names[0]
	}
	return ""
}

// readIncumbent returns the rewards with the incumbent's action on each row, if there is one.
func (r Rewards) readIncumbent(t *table.Table) (_ Rewards, err error) {
	stated := r.Spec.Incumbent
	if stated == "" {
		return r, nil
	}
	if c, err := t.Column(stated); err == nil {
		r.Spec.Incumbent = formula.Quote(c.Name())
	}
	if r.Incumbent, err = r.Spec.incumbent(t); err != nil {
		return r, fmt.Errorf("Against(%.200q): %w", stated, err)
	}
	return r, nil
}

func (s Spec) incumbent(t *table.Table) ([]int, error) {
	for _, name := range s.IncumbentColumns() {
		if setting.Among(s.Afterwards(), name) {
			return nil, fmt.Errorf("column %q is unknown when the decision is made: "+
				"name the column of the present rule's decisions, or its condition for acting", name)
		}
	}
	if name := s.IncumbentColumn(); name != "" {
		column, err := t.Column(name)
		if err != nil {
			return nil, err
		}
		return s.Decisions(column, sampling.All(t.Len()))
	}
	values, err := s.column(t, s.Incumbent)
	if err != nil {
		return nil, err
	}
	taken := make([]int, len(values))
	for i, v := range values {
		switch {
		case math.IsNaN(v):
			return nil, explainBadValue(t, s.Incumbent, i, v, sayWhatItDoes)
		case v != 1 && v != 0 && v != -1:
			return nil, fmt.Errorf("row %d gives %g: want a condition for %q, such as \"score > 600\", or a column of decisions",
				i+1, v, s.Actions[0])
		}
		taken[i] = index(v == 1)
	}
	return taken, nil
}

func sayWhatItDoes(column string) string {
	return fmt.Sprintf("say what the incumbent does then, as in %q", "not missing("+formula.Quote(column)+") and …")
}

// Decisions returns the action that a column holds in each of some rows.
func (s Spec) Decisions(column *table.Column, rows []int) ([]int, error) {
	if err := s.CheckDecisions(column, rows); err != nil {
		return nil, err
	}
	meanings, err := s.meanings(column.Levels())
	if err != nil {
		return nil, err
	}
	taken := make([]int, len(rows))
	for j, i := range rows {
		taken[j] = meanings[column.Code(i)]
	}
	return taken, nil
}

// CheckDecisions refuses a column of decisions or probabilities that is the outcome, or has a
// gap in some rows.
func (s Spec) CheckDecisions(column *table.Column, rows []int) error {
	if column.Name() == s.Column {
		return errors.New("that is the outcome, which is unknown when the decision is made: " +
			"name the column that holds the decisions")
	}
	if j := slices.IndexFunc(rows, column.IsMissing); j >= 0 {
		return fmt.Errorf("row %d has no decision (%d rows have none): "+
			"fill them in, since leaving out the hard cases would flatter the rule", rows[j]+1, column.Missing())
	}
	return nil
}

// meanings returns the action for which each level stands.
func (s Spec) meanings(levels []string) ([]int, error) {
	var found []int
	vocabularies := [][]string{s.Names(), s.Labels(), {"1", "-1"}, {"1", "0"}, {"true", "false"}, {"yes", "no"}}
	for v, vocabulary := range vocabularies {
		meanings := make([]int, len(levels))
		for l, level := range levels {
			meanings[l] = LabelIndex(vocabulary, level)
		}
		switch {
		case slices.Contains(meanings, -1):
			continue
		case v == 0:
			return meanings, nil
		case len(s.Names()) > 2 && isZeroOne(levels):
			return nil, fmt.Errorf("it holds %s, and of over two actions 0 may stand for the second or, as pbnb decide writes it, "+
				"for a further one: name a column of the actions, which are %s, or state a condition such as \"approved == 1\". %s",
				setting.List(levels), setting.List(s.Names()), s.howToName())
		case found != nil && !slices.Equal(found, meanings):
			return nil, fmt.Errorf("it holds %s, which mean one thing as predicted outcomes and the opposite as "+
				"decisions: write %q and %q in it. %s", setting.List(levels), s.Actions[0], s.Actions[1], s.howToName())
		}
		found = meanings
	}
	if found == nil {
		return nil, fmt.Errorf("it holds %s: want the actions, which are %s, or 1 and -1; turn a score into decisions "+
			"by a condition such as \"score > 600\" or with the table's Derive or pbnb certify --derive, "+
			"or read probabilities with ProbabilitiesIn or pbnb certify --probabilities",
			setting.List(levels), setting.List(s.Names()))
	}
	return found, nil
}

// howToName says how to make a column of the actions' names.
func (s Spec) howToName() string {
	return fmt.Sprintf("The table's Derive or pbnb certify --derive can make such a column, as in approved == 1 ? %q : %q",
		s.Actions[0], s.Actions[1])
}

// isZeroOne reports whether some levels are 0, and perhaps 1.
func isZeroOne(levels []string) bool {
	return LabelIndex(levels, "0") >= 0 && (len(levels) == 1 || len(levels) == 2 && LabelIndex(levels, "1") >= 0)
}
