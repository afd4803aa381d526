package render

import (
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/section"
	"github.com/pbnb/pbnb/render/internal/chart"
)

// linearCoefficients is [Coefficients] for a rule of one linear score.
func linearCoefficients(fit *pbnb.Fit) Table {
	t := Table{
		title: "Coefficients: " + fit.Linear.Class, header: []string{"feature", "coefficient"}, from: originOf(fit),
		notes: []string{
			fmt.Sprintf("A coefficient is per standard deviation, and a positive one leans towards %s.",
				termsOf(fit).Actions[0]),
		},
	}
	spread := slices.ContainsFunc(fit.Linear.Coefficients, func(c section.Coefficient) bool {
		return c.Lower < c.Upper
	})
	if spread {
		t.header = append(t.header, "5%", "95%")
		t.notes[0] += " The points show where the voters lie, and are not confidence limits."
	}
	t.notes = append(t.notes, treesNote(fit.Linear.Coefficients)...)
	for _, c := range fit.Linear.Coefficients {
		row := []cell{textCell(c.Name), numberCell(c.Median), numberCell(c.Lower), numberCell(c.Upper)}
		t.rows = append(t.rows, row[:len(t.header)])
	}
	if len(fit.Linear.Terms) == len(t.rows) {
		t.addTerms(fit.Linear)
	}
	return t
}

// addTerms adds a logit's coefficients in their own units.
func (t *Table) addTerms(logit *section.Linear) {
	degrees := 0
	for k, term := range logit.Terms {
		degrees = max(degrees, term.Degrees)
		if term.SE == 0 {
			term.SE = math.NaN()
		}
		t.rows[k] = append(t.rows[k], numberCell(term.Coefficient), numberCell(term.SE),
			numberCell(term.Coefficient/term.SE))
	}
	note := "In own units, a coefficient is what one more of its feature adds to the log odds, " +
		"which a blind logit weighs by the stakes. Its standard error "
	ratio := "z"
	switch {
	case degrees > 0:
		ratio = "t"
		note += fmt.Sprintf("allows for dependence through time, with %s of freedom", count(degrees, "degree"))
	case logit.Robust:
		note += "allows for the rows' weights and clusters"
	default:
		note += "takes the model as true"
	}
	t.header = append(t.header, "in own units", "standard error", ratio)
	t.notes = append(t.notes,
		note+", and leaves out the bias of any ridge. A dash means that the rows do not determine it.")
}

// Selection draws how a learner chose a setting: λ for PB-GP and PB-NP, the
// ridge for ML, and the degree for MU-SMD.
func Selection(fit *pbnb.Fit) Figure {
	if err := checkFit("Selection", fit); err != nil {
		return Figure{err: err}
	}
	s := fit.Selection
	if s == nil || s.Best < 0 || s.Best >= min(len(s.Values), len(s.Scores)) {
		return Figure{err: fmt.Errorf("Selection: this fit by %s chose no setting: "+
			"try pbnb.PBGP, PBNP, MUSMD, or ML with a Ridge", fit.Provenance().Learner)}
	}
	chosen := s.Values[s.Best]
	lowest, highest := slices.Min(s.Values), slices.Max(s.Values)
	whole := !slices.ContainsFunc(s.Values, func(v float64) bool { return v != math.Trunc(v) })
	return Figure{from: originOf(fit), chart: chart.Chart{
		Title:   "The choice of " + s.Setting,
		Caption: "The lowest point was chosen. Where the curve is flat or ragged, the choice is largely noise.",
		Alt:     fmt.Sprintf("The %s for each %s. It is least at %s.", s.Criterion, s.Setting, chart.Number(chosen)),
		Panels: []chart.Panel{{
			Title: s.Criterion,
			X: chart.Axis{
				Title:   s.Setting,
				Log:     lowest > 0 && highest > 100*lowest,
				Integer: whole,
			},
			Y: chart.Axis{Title: "per row"},
			Marks: []chart.Mark{
				chart.Line{X: s.Values, Y: s.Scores, Color: chart.Blue, Markers: len(s.Values) <= 30},
				chart.Rule{Name: "chosen: " + chart.Number(chosen), At: chosen, Vertical: true, Color: chart.Orange},
			},
		}},
	}}
}
