package gallery

import (
	"fmt"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render"
)

// awkward returns figures and tables with names that differ only in their
// middles, with many levels, and with years.
func awkward() []any {
	const rows = 400
	var names, regions []string
	for _, months := range []int{6, 12, 24} {
		names = append(names,
			fmt.Sprintf("number_of_late_payments_reported_in_the_last_%d_months_on_all_open_and_closed_accounts",
				months))
	}
	for i := range 20 {
		regions = append(regions, fmt.Sprintf("Regional office %c of the northern division", 'A'+i))
	}
	years := make([]float64, rows)
	for i := range years {
		years[i] = float64(1995 + i*7%29)
	}
	data := simulated(rows, names, cycled("office", rows, regions...), table.Numbers("year", years))
	f := fit(quick(errorRate).Prior(pbnb.Prior()).Holdout(pbnb.Random(0.5)), data)
	return []any{
		render.Weights(f), render.Boundary(f, "office", "year"), render.Boundary(f, names[0], "office"),
		render.Coefficients(f), render.Subgroups(must(f.Subgroups(data, "office"))), render.Columns(data),
		render.Subgroups(must(Loans().Subgroups(datasets.Loans(), "Job"))), render.Coefficients(Loans()),
	}
}
