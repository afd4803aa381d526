package problem

import (
	"fmt"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Predictors returns the columns that a model may learn from, given those that were named
// or excluded.
func Predictors(t *table.Table, spec payoff.Spec, named setting.Optional[[]string], exclude []string) ([]string, error) {
	var p setting.Mistakes
	// Names are compared as the table spells them, since their case may differ.
	spelt := func(call string, names []string) (found []string) {
		for _, name := range names {
			column, err := t.Column(name)
			if err != nil {
				p.Add(fmt.Errorf("%s(%q): %w", call, name, err))
				continue
			}
			found = append(found, column.Name())
		}
		return found
	}
	named.Value, exclude = spelt("Predictors", named.Value), spelt("Exclude", exclude)
	stated := t.Sampling()
	among := func(names ...string) func(string) bool {
		found := map[string]bool{}
		for _, name := range names {
			if column, err := t.Column(strings.Trim(name, "`")); err == nil {
				found[column.Name()] = true
			}
		}
		return func(name string) bool { return found[name] }
	}
	afterwards, weighs := among(spec.Afterwards()...), among(stated.Weights)
	designs := among(spec.DesignColumns(stated)...)
	var chosen []string
	taken := map[string]bool{} // Chosen already, or excluded.
	for _, name := range exclude {
		taken[name] = true
	}
	for _, name := range named.Or(t.Names()) {
		if named.Set {
			p.Check(!afterwards(name), "Predictors(%q): that is the outcome, or a trial's treatment or reward, "+
				"which is unknown when the decision is made; leave it out", name)
			p.Check(!weighs(name), "Predictors(%q): that is the table's Weights, "+
				"which may depend on the outcome and which new cases lack; leave it out", name)
		}
		if !afterwards(name) && (named.Set || !designs(name) && !spec.Tainted(t, name)) && !taken[name] {
			chosen = append(chosen, name)
			taken[name] = true
		}
	}
	return chosen, p.Err()
}
