package gallery

import (
	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render"
)

// explained returns all that explains a fit, and the decision for one of its rows.
func explained(f *pbnb.Fit, data *table.Table, row int) []any {
	why := must(f.Explain(data))
	reasons := must(f.Reasons(must(data.Rows([]int{row}))))[0]
	return []any{
		render.Importance(why),
		render.ImportanceTable(why),
		render.Effects(why),
		render.Reasons(reasons),
		render.ReasonsTable(reasons),
	}
}
