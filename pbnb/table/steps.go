package table

import (
	"maps"
	"slices"
)

// A Step says how a recipe makes one column, for a program that would make it outside pbnb.
type Step struct {
	Name    string  // In the file, or when it was made.
	Formula string  // It is empty for a column that is read.
	Inputs  []*Step // One for each column of the formula. Steps that share an input share its pointer.
	// Replaced is true if the column took the name of another by With, Join or Summarise, so
	// that a file's column of that name is not the one that is meant.
	Replaced bool

	Kind    Kind           // Once any AsCategory has been applied.
	Unit    string         // In which a file wrote its numbers, such as "%".
	Dates   bool           // Whether its categories are dates.
	Labels  map[int]string // The label of each code, if it has codes.
	Levels  []string       // Its usual ones, whose spelling new rows take.
	Blanks  []string       // The cells that mean a missing value in any column.
	Missing []string       // The values that were declared missing in this one.

	DecimalComma bool // Whether a file wrote its numbers with one.
}

// Steps returns the last step of each of the recipe's columns, by the column's name.
func (r Recipe) Steps() map[string]*Step {
	if r.plan == nil {
		return nil
	}
	steps := make([]*Step, len(r.plan.Steps))
	for i, s := range r.plan.Steps {
		steps[i] = s.described()
		steps[i].Replaced = s.Formula == "" && r.plan.Meanings.confuses(s.Name, identity{Name: s.Name, How: fromFile}, s.Identity)
		for _, u := range s.Inputs {
			steps[i].Inputs = append(steps[i].Inputs, steps[u.Step])
		}
	}
	last := map[string]*Step{}
	for _, u := range r.plan.Columns {
		last[u.Name] = steps[u.Step]
	}
	return last
}

func (s step) described() *Step {
	d := &Step{
		Name: s.Name, Formula: s.Formula, Kind: s.Kind, Unit: s.Unit, Dates: s.Dates != "",
		Labels: maps.Clone(s.Labels), Levels: slices.Clone(s.Levels), Blanks: []string{""}, Missing: s.withValues(s.Missing),
		DecimalComma: s.Decimal == comma,
	}
	if !s.Verbatim {
		d.Blanks = slices.Clone(blanks)
	}
	for _, ch := range s.Then {
		d.Missing = append(d.Missing, ch.Missing...)
		if ch.Category {
			d.Kind = Category
		}
	}
	return d
}
