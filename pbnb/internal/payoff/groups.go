package payoff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// MostGroups is the most groups that a gap may be kept between. Every pair has a price.
const MostGroups = 12

// NoGroup is the place of a row whose group is missing. It has no price, and no gap counts it.
const NoGroup = -1

// GroupColumns lists the columns that the gaps read.
func (s Spec) GroupColumns() (names []string) {
	for _, c := range s.Constraints {
		if c.Column != "" {
			names = append(names, c.Column)
		}
	}
	return names
}

// ReadGroups places each row among the groups of each gap. In the spec that it returns, any
// groups that the gap did not know come after its own.
func (s Spec) ReadGroups(t *table.Table) (groups [][]int, _ Spec, err error) {
	if s.GroupColumns() == nil {
		return nil, s, nil
	}
	s.Constraints = slices.Clone(s.Constraints)
	groups = make([][]int, len(s.Constraints))
	for k, c := range s.Constraints {
		if c.Column == "" {
			continue
		}
		column, err := t.Column(c.Column)
		if err != nil {
			return nil, s, fmt.Errorf("%s: %w", s.Call(c), err)
		}
		if c.Groups == nil {
			c.Column = column.Name()
		}
		if groups[k], c.Groups = placeAmong(c.Groups, column); groups[k] == nil {
			return nil, s, fmt.Errorf("%s: the column has over %d values, and every pair of groups needs rows of its own: "+
				"derive a column with fewer, such as \"age >= 60\"", s.Call(c), MostGroups)
		}
		if c.Groups == nil {
			return nil, s, fmt.Errorf("%s: no row has a value in that column: check it, and any filter", s.Call(c))
		}
		s.Constraints[k] = c
	}
	return groups, s, nil
}

// placeAmong returns each row's group, and the known groups followed by any others. It returns
// none if there were no known ones, and there are too many.
func placeAmong(known []string, column *table.Column) (places []int, groups []string) {
	groups = slices.Clone(known)
	levels := column.Levels()
	ofLevel := make([]int, len(levels))
	for l, level := range levels {
		// Of a great many new groups, only the first few are searched for other spellings.
		if ofLevel[l] = LabelIndex(groups[:min(len(groups), 2*MostGroups)], level); ofLevel[l] < 0 {
			ofLevel[l], groups = len(groups), append(groups, strings.TrimSpace(level))
		}
		if known == nil && len(groups) > MostGroups {
			return nil, nil
		}
	}
	places = make([]int, column.Len())
	for i := range places {
		places[i] = NoGroup
		if !column.IsMissing(i) {
			places[i] = ofLevel[column.Code(i)]
		}
	}
	return places, groups
}

// CheckKey refuses a column to draw by that would not tell the cases apart, or tells their outcomes.
func (s Spec) CheckKey(t *table.Table) error {
	if s.DrawBy == "" {
		return nil
	}
	key, err := t.Column(s.DrawBy)
	switch {
	case err != nil:
		return fmt.Errorf("DrawBy(%q): %w", s.DrawBy, err)
	case setting.Among(s.Afterwards(), key.Name()):
		return fmt.Errorf("DrawBy(%q): that is unknown when the decision is made: name a column that identifies each case", s.DrawBy)
	case key.Missing() > 0 || len(key.Levels()) < key.Len():
		return fmt.Errorf("DrawBy(%q): the column has %d different values in %d rows, and cases that share one would share "+
			"their draw: name a column that identifies each case", s.DrawBy, len(key.Levels()), key.Len())
	}
	return nil
}
