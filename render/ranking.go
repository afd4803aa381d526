package render

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/render/internal/chart"
)

func rankingTerms(call string, r *pbnb.Ranking) (pbnb.Terms, error) {
	if r == nil || len(r.Curve) == 0 {
		return pbnb.Terms{}, errors.New(call + ": there is no result: check the error that Ranking returned")
	}
	return r.Utility.Terms()
}

// Calibration draws the observed share of the first outcome against its forecast
// probability, in bins of held-out rows.
func Calibration(r *pbnb.Ranking) Figure {
	terms, err := rankingTerms("Calibration", r)
	if err != nil {
		return Figure{err: err}
	}
	if len(r.Bins) == 0 {
		return Figure{err: errors.New("Calibration: a trial has no probabilities to compare with outcomes: try ProfitCurve")}
	}
	ends := []float64{0, 1}
	event := firstOutcome(terms)
	observed := chart.Intervals{Name: "observed", Color: chart.Blue}
	for _, b := range r.Bins {
		observed.Rows = append(observed.Rows, chart.Interval{
			At:       b.Forecast,
			Estimate: b.Observed.Share,
			Low:      b.Observed.Lower,
			High:     b.Observed.Upper,
		})
	}
	brier := fmt.Sprintf("The Brier score is %s, against %s for the best constant forecast. Lower is better.",
		chart.Number(r.Brier), chart.Number(r.ConstantBrier))
	top := r.Bins[len(r.Bins)-1]
	return Figure{from: fitOrigin(r.Provenance, r.Utility), chart: chart.Chart{
		Title: "Calibration",
		Caption: fmt.Sprintf("Forecasts for %s in %s, with 95%% intervals. Good forecasts lie near the diagonal. "+
			"These are estimates, not certificates.",
			count(r.Scores.Rows, "test row"), count(len(r.Bins), "bin")),
		Alt: fmt.Sprintf("Observed against forecast shares of the rows where %s, in %s. "+
			"The highest forecasts average %s, and %s is observed.",
			event, count(len(r.Bins), "bin"), chart.Percent(top.Forecast), chart.Percent(top.Observed.Share)),
		Notes: append([]string{brier}, r.Warnings...),
		Panels: []chart.Panel{{
			X: chart.Axis{Title: "forecast probability that " + event, Percent: true, Include: ends},
			Y: chart.Axis{Title: "observed share", Percent: true, Include: ends},
			Marks: []chart.Mark{
				chart.Line{Name: "perfect", X: ends, Y: ends, Color: chart.Grey, Dashed: true},
				observed,
			},
		}},
	}}
}

// ProfitCurve draws the payoff per held-out row as the first action goes to more of
// the rows, in order of expected gain, beside acting at random and the rule itself.
// For a trial it is the gain against the share treated, with its interval: the uplift curve.
func ProfitCurve(r *pbnb.Ranking) Figure {
	terms, err := rankingTerms("ProfitCurve", r)
	if err != nil {
		return Figure{err: err}
	}
	if terms.Trial {
		return Figure{from: fitOrigin(r.Provenance, r.Utility), chart: upliftCurve(r, terms)}
	}
	ranked := chart.Line{Name: "ranked", Color: chart.Blue}
	for _, p := range r.Curve {
		ranked.X = append(ranked.X, p.ActionRate)
		ranked.Y = append(ranked.Y, p.Payoff)
	}
	own := r.Scores.Vote
	all := r.Scores.Always[0].Payoff
	none := r.Scores.Always[1].Payoff
	return Figure{from: fitOrigin(r.Provenance, r.Utility), chart: chart.Chart{
		Title: "Profit curve",
		Caption: fmt.Sprintf("The payoff on %s if those of highest expected gain get “%s”. "+
			"These are estimates, not certificates, and picking the peak flatters it.",
			count(r.Scores.Rows, "test row"), terms.Actions[0]),
		Alt: fmt.Sprintf("The payoff per row goes from %s to %s as “%s” goes from no row to all. "+
			"The rule gives it to %s, and earns %s.",
			chart.Number(none), chart.Number(all), terms.Actions[0], chart.Percent(own.ActionRate),
			chart.Number(own.Payoff)),
		Notes: slices.Concat(curveNotes(terms), undecided(r.Scores), drawn(r.Scores), r.Warnings),
		Panels: []chart.Panel{{
			X: chart.Axis{Title: "share of rows that get “" + terms.Actions[0] + "”", Percent: true},
			Y: chart.Axis{Title: "payoff per row"},
			Marks: append([]chart.Mark{
				ranked,
				chart.Line{
					Name:   "at random",
					X:      []float64{0, 1},
					Y:      []float64{none, all},
					Color:  chart.Grey,
					Dashed: true,
				},
			}, ruleMarks(terms, own)...),
		}},
	}}
}

// ruleMarks places the rule on a profit curve, with any budget on what its axis counts.
func ruleMarks(terms pbnb.Terms, own pbnb.Score) (marks []chart.Mark) {
	for _, c := range terms.Constraints {
		if c.Of == bound.ActionRate && c.Action == terms.Acting {
			marks = append(marks, chart.Rule{Name: c.Name, At: c.Limit, Vertical: true, Color: chart.Orange})
		}
	}
	return append(marks, chart.Points{
		Name:  "the rule",
		X:     []float64{own.ActionRate},
		Y:     []float64{own.Payoff},
		Color: chart.Ink,
		Shape: chart.Diamond,
		Size:  11,
	})
}

// curveNotes says why a rule may lie off its profit curve.
func curveNotes(terms pbnb.Terms) (notes []string) {
	if len(terms.Actions) > 2 {
		notes = append(notes, fmt.Sprintf("On the curve all other rows get “%s”. The rule can also %s, so it may lie above the curve.",
			terms.Actions[1], inWords(terms.Actions[2:], "or")))
	}
	if slices.ContainsFunc(terms.Constraints, func(c pbnb.Constraint) bool { return c.Of != bound.ActionRate }) {
		notes = append(notes, "The curve does not keep to the rule's constraints.")
	}
	return notes
}

func rankingCard(r *pbnb.Ranking) Card {
	_, err := rankingTerms("Ranking", r)
	card := Card{err: err}
	quiet := *r
	quiet.Warnings = nil // The card gives them once, and not under each figure.
	card.warn(r.Warnings)
	if len(r.Bins) > 0 {
		card.add(Calibration(&quiet))
	}
	card.add(ProfitCurve(&quiet))
	return card
}
