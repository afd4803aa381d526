package payoff

import (
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Formula is an amount for each row, with the edition of the language in which it is written.
type Formula struct {
	Text    string          `json:"text"`
	Edition formula.Edition `json:"edition"`
}

// Columns lists those that the formula reads. One that does not parse reads none.
func (f Formula) Columns() []string { return columnsOf(f.Text) }

// Values evaluates the formula by the rules of its edition.
func (f Formula) Values(t *table.Table) ([]float64, error) {
	if f.Edition == formula.Stated {
		return t.Eval(f.Text)
	}
	parsed, err := f.Edition.Parse(f.Text)
	if err != nil {
		return nil, err
	}
	var inputs []formula.Input
	for _, name := range parsed.Columns() {
		c, err := t.Column(name)
		if err != nil {
			return nil, fmt.Errorf("formula %.200q: %w", f.Text, err)
		}
		inputs = append(inputs, parsed.Input(c, c.Kind() == table.Category))
	}
	return parsed.Eval(t.Len(), inputs)
}
