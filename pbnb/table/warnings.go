package table

import (
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Warnings lists what the reader doubts, each with advice. A fit repeats them.
// One about a column goes when the column is dropped, unless its values live on:
// in a column that was made from it, or in the choice of rows.
func (t *Table) Warnings() []string {
	t = t.orEmpty()
	return setting.Union(t.warnings, warningsOf(t.columns...), t.Caveats())
}

// warningsOf returns, as whole sentences, the warnings of some columns and of
// those from which they were made.
func warningsOf(columns ...*Column) []string {
	var sentences []string
	for _, c := range columns {
		sentences = append(sentences, c.inherited...)
		for _, w := range c.warnings {
			sentences = append(sentences, fmt.Sprintf("Column %q %s", c.name, w))
		}
	}
	return setting.Union(sentences)
}
