package problem

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/suspect"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Choice holds the columns that a model may learn from.
type Choice struct {
	Columns []string
	// Notes says which were left out for what they hold, and Caveats which were kept in doubt.
	Notes, Caveats []string
}

// Predictors chooses them, given those that were named or excluded. A column that is named
// is kept, whatever it looks like, and refused if it was made from the future.
func Predictors(survey certify.Survey, spec payoff.Spec, named setting.Optional[[]string], exclude []string) (Choice, error) {
	t := survey.Table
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
	spelt("Known", spec.Known)
	stated := survey.Stated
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
	designs, decides := among(spec.DesignColumns(stated)...), among(spec.IncumbentColumn())
	var chosen Choice
	taken := map[string]bool{} // Chosen already, or excluded.
	for _, name := range exclude {
		taken[name] = true
	}
	for _, name := range named.Or(t.Names()) {
		column, _ := t.Column(name) // It is one of the table's own.
		future := suspect.Future(t, column, spec.Afterwards(), spec.Known)
		if named.Set {
			p.Check(future == "" || afterwards(name), "Predictors(%q): that column %s; "+
				"a decision cannot read the future, so leave it out, or take a longer Lag", name, future)
			p.Check(!afterwards(name), "Predictors(%q): that is the outcome, or a trial's treatment or reward, "+
				"which is unknown when the decision is made; leave it out", name)
			p.Check(!weighs(name), "Predictors(%q): that is the table's Weights, "+
				"which may depend on the outcome and which new cases lack; leave it out", name)
		}
		switch {
		case afterwards(name) || taken[name]:
		case named.Set:
			chosen.Columns = append(chosen.Columns, name)
		case future != "":
			chosen.Notes = append(chosen.Notes, fmt.Sprintf("Column %q %s, so it is no predictor.", name, future))
		case decides(name):
			chosen.Notes = append(chosen.Notes, fmt.Sprintf("Column %q holds the incumbent's decisions, so it is no predictor. "+
				"To keep it, name it among the Predictors or in pbnb fit --predictors, or state the incumbent as a condition.", name))
		case designs(name):
		case spec.Tainted(t, name) && !setting.Among(spec.Known, name):
			chosen.Notes = append(chosen.Notes, fmt.Sprintf("Column %q %s, so it is no predictor. "+
				"If it is known when a case is decided, say so with Known or --known.", name, spec.Taint()))
		default:
			chosen.consider(column, slices.Contains(survey.Names, name))
		}
		taken[name] = true
	}
	return chosen, p.Err()
}

// consider takes a column of which the user has said nothing, unless it is a label.
func (c *Choice) consider(column *table.Column, namesClusters bool) {
	why := suspect.Label(column)
	if namesClusters {
		why = "names the clusters, and new cases will have others"
	}
	if why != "" {
		c.Notes = append(c.Notes, fmt.Sprintf("Column %q %s, so it is no predictor. "+
			"To keep it, name it among the Predictors or in pbnb fit --predictors.", column.Name(), why))
		return
	}
	c.Columns = append(c.Columns, column.Name())
	if doubt := suspect.Doubt(column); doubt != "" {
		c.Caveats = append(c.Caveats, doubt)
	}
}
