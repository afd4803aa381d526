package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// nameKey is the same for the names that [Table.Column] takes for each other.
func nameKey(name string) string { return strings.ToLower(cleanName(name)) }

// needs returns the keys of the columns that the options name, and that the recipe could
// use. Those that the recipe makes itself need not be in the file.
func (s *settings) needs() (needed, made map[string]bool) {
	needed, made = map[string]bool{}, map[string]bool{}
	for _, name := range slices.Concat(s.only, s.verbatim) {
		needed[nameKey(name)] = true
	}
	if s.recipe == nil {
		return needed, made
	}
	uses := slices.Clone(s.recipe.Columns)
	for _, step := range s.recipe.Steps {
		needed[nameKey(step.Name)] = true
		uses = append(uses, step.Inputs...)
	}
	for _, u := range uses {
		step := s.recipe.Steps[u.Step]
		needed[nameKey(u.Name)] = true
		if step.Formula != "" || step.Name != u.Name {
			made[nameKey(u.Name)] = true
		}
	}
	return needed, made
}

// choose notes the names of a file's columns, and says which of them the table is to have.
func (r *reader) choose(names []string) ([]bool, error) {
	r.file.names = names
	all := slices.Repeat([]bool{true}, len(names))
	if len(r.only) == 0 {
		return all, nil
	}
	needed, made := r.needs()
	chosen, found := make([]bool, len(names)), map[string]bool{}
	for j, name := range names {
		chosen[j], found[nameKey(name)] = needed[nameKey(name)], true
	}
	for _, name := range r.only {
		switch key := nameKey(name); {
		case found[key] || made[key]:
		case r.newCases:
			return all, nil // Whatever needs the column will say so, and can point to a similar name.
		default:
			return nil, fmt.Errorf("Only(%q): no column has that name; %s", name, setting.Hint(name, names))
		}
	}
	if !slices.Contains(chosen, true) {
		return all, nil
	}
	return chosen, nil
}

// keepChosen leaves out columns of a file that has to be read whole.
func (r *reader) keepChosen(columns []*Column) ([]*Column, error) {
	names := make([]string, len(columns))
	for j, c := range columns {
		names[j] = c.name
	}
	chosen, err := r.choose(names)
	var kept []*Column
	for j, keep := range chosen {
		if keep {
			kept = append(kept, columns[j])
		}
	}
	return kept, err
}
