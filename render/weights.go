package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/render/internal/chart"
)

const (
	shownCoefficients = 20
	shownClasses      = 8
)

func checkPosterior(call string, fit *pbnb.Fit) error {
	if err := checkFit(call, fit); err != nil {
		return err
	}
	if fit.Posterior == nil || len(fit.Posterior.Classes) == 0 {
		return fmt.Errorf("%s: a fit by %s has no particles to show: fit pbnb.Gibbs, or try Boundary or Bounds", call, fit.Provenance().Learner)
	}
	return nil
}

// Weights draws a Gibbs posterior. If it has several model classes, the first
// two panels give their weights before and after the data, and along the ladder.
// Then come the coefficients of the heaviest class, and the particles' weights.
// For a forest it draws [VoteWeights].
func Weights(fit *pbnb.Fit) Figure {
	if fit != nil && fit.Forest != nil {
		f := VoteWeights(fit.Forest)
		f.from = originOf(fit)
		return f
	}
	if err := checkPosterior("Weights", fit); err != nil {
		return Figure{err: err}
	}
	posterior := fit.Posterior
	ranked := byWeight(posterior.Classes)
	top := posterior.Classes[ranked[0]]
	coefficients, err := fit.Coefficients(ranked[0])
	if err != nil {
		return Figure{err: fmt.Errorf("Weights: %w", err)}
	}
	weights, err := fit.ParticleWeights()
	if err != nil {
		return Figure{err: fmt.Errorf("Weights: %w", err)}
	}
	actions := actionsOf(fit.Rule)
	c := chart.Chart{
		Title:   "Posterior weights",
		Caption: fmt.Sprintf("Each particle is a rule with a weight in the vote. A positive coefficient leans towards %s, and a negative one towards %s.", actions[0], actions[1]),
		Alt: fmt.Sprintf("Posterior weights of %s. The class %s has %s of the vote, against %s of the prior; its coefficients are shown as intervals.",
			count(len(weights), "particle"), top.Name, chart.Percent(top.Weight), chart.Percent(top.Prior)),
	}
	if len(ranked) > 1 {
		shown, notes := heaviestClasses(posterior.Classes)
		c.Panels, c.Notes = []chart.Panel{classPanel(posterior, shown), classPathPanel(posterior, shown)}, notes
	}
	c.Panels = append(c.Panels, coefficientPanel(top.Name, coefficients), particlePanel(weights))
	return Figure{chart: c, from: originOf(fit)}
}

// byWeight returns the classes' numbers, from the heaviest.
func byWeight(classes []pbnb.Class) []int {
	order := make([]int, len(classes))
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(classes[b].Weight, classes[a].Weight) })
	return order
}

// heaviestClasses returns the numbers of the classes to draw, in order, and a
// note if those are not all.
func heaviestClasses(classes []pbnb.Class) (shown []int, notes []string) {
	if shown = byWeight(classes); len(shown) > shownClasses {
		shown = shown[:shownClasses]
		notes = []string{fmt.Sprintf("Only the %d heaviest of %d classes are shown.", len(shown), len(classes))}
	}
	slices.Sort(shown)
	return shown, notes
}

func classPanel(posterior *pbnb.Posterior, shown []int) chart.Panel {
	before, after := chart.Series{Name: "prior", Color: chart.Grey}, chart.Series{Name: "posterior", Color: chart.Blue}
	var names []string
	for _, k := range shown {
		class := posterior.Classes[k]
		names = append(names, class.Name)
		before.Values, after.Values = append(before.Values, class.Prior), append(after.Values, class.Weight)
	}
	return chart.Panel{
		Title: "Model classes", X: chart.Axis{Title: "weight", Percent: true}, Y: chart.Axis{Categories: names},
		Marks: []chart.Mark{chart.Bars{Series: []chart.Series{before, after}, Labels: true}},
	}
}

func classPathPanel(posterior *pbnb.Posterior, shown []int) chart.Panel {
	p := chart.Panel{Title: "Class weights along the ladder", X: lambdaAxis, Y: chart.Axis{Title: "weight", Percent: true, Include: []float64{0, 1}}}
	lambdas, weights := posterior.ClassPath()
	for _, k := range shown {
		p.Marks = append(p.Marks, chart.Line{Name: posterior.Classes[k].Name, X: lambdas, Y: weights[k], Color: chart.Cycle(k), Markers: len(lambdas) < 12})
	}
	return p
}

func coefficientPanel(class string, coefficients []pbnb.Coefficient) chart.Panel {
	shown := slices.Clone(coefficients)
	// By size alone, the coefficients that the data say least about would come first.
	clarity := func(c pbnb.Coefficient) float64 { return math.Abs(c.Median) / (c.Upper - c.Lower + 1e-9) }
	slices.SortStableFunc(shown, func(a, b pbnb.Coefficient) int { return cmp.Compare(clarity(b), clarity(a)) })
	shown = shown[:min(len(shown), shownCoefficients)]
	slices.SortStableFunc(shown, func(a, b pbnb.Coefficient) int { return cmp.Compare(b.Median, a.Median) })
	intervals := chart.Intervals{Name: "median, and the middle 90% of the weight", Color: chart.Blue}
	var names []string
	for i, c := range shown {
		names = append(names, c.Name)
		intervals.Rows = append(intervals.Rows, chart.Interval{At: float64(i), Estimate: c.Median, Low: c.Lower, High: c.Upper})
	}
	notes := []string{"The intervals show where the voters lie. They are not confidence intervals, and say nothing of causes."}
	notes = append(notes, treesNote(coefficients)...)
	if len(shown) < len(coefficients) {
		notes = append(notes, fmt.Sprintf("Of %d coefficients, these %d lie furthest from 0 for their spread. render.Coefficients lists them all.", len(coefficients), len(shown)))
	}
	return chart.Panel{
		Title: "Coefficients: " + class, Wide: true, Notes: notes,
		X: chart.Axis{Title: "coefficient (per standard deviation; for a bump, its height)"}, Y: chart.Axis{Categories: names},
		Marks: []chart.Mark{chart.Rule{At: 0, Vertical: true, Color: chart.Grey, Solid: true}, intervals},
	}
}

// treesNote says how to read coefficients, if one is that of boosted trees.
func treesNote(coefficients []pbnb.Coefficient) []string {
	if !slices.ContainsFunc(coefficients, func(c pbnb.Coefficient) bool { return c.Trees }) {
		return nil
	}
	return []string{"The trees' coefficient multiplies their log odds. The trees read every column, so the other terms only correct them, and a small one does not mean that its column is unimportant."}
}

func particlePanel(weights []float64) chart.Panel {
	n := len(weights)
	relative, _ := heaviestFirst(weights)
	floats.Scale(float64(n), relative)
	return chart.Panel{
		Title: "Weights of the " + count(n, "particle"), Wide: true, Height: 100,
		X: chart.Axis{Title: "particles, from the heaviest", Integer: true}, Y: chart.Axis{Title: "weight ÷ mean", Include: []float64{0}},
		Marks: []chart.Mark{chart.Line{Name: "weight", X: oneTo(n), Y: relative, Color: chart.Blue}, chart.Rule{Name: "equal weights", At: 1, Color: chart.Grey}},
	}
}

// Coefficients returns a table of the coefficients of every class that votes,
// from the heaviest class, summarised with the particles' weights. It also
// lists those of a single linear score, such as a logit's.
func Coefficients(fit *pbnb.Fit) Table {
	if checkFit("Coefficients", fit) == nil && fit.Linear != nil {
		return linearCoefficients(fit)
	}
	if err := checkPosterior("Coefficients", fit); err != nil {
		return Table{err: err}
	}
	t := Table{
		title: "Coefficients", header: []string{"class", "feature", "median", "5%", "95%"}, from: originOf(fit),
		notes: []string{fmt.Sprintf("Per standard deviation; positive leans towards %s. The points show where the voters lie, and are not confidence limits.", actionsOf(fit.Rule)[0])},
	}
	for _, k := range byWeight(fit.Posterior.Classes) {
		coefficients, err := fit.Coefficients(k)
		if err != nil {
			return Table{err: err}
		}
		if len(t.notes) == 1 {
			t.notes = append(t.notes, treesNote(coefficients)...)
		}
		for _, c := range coefficients {
			t.rows = append(t.rows, []cell{textCell(fit.Posterior.Classes[k].Name), textCell(c.Name), numberCell(c.Median), numberCell(c.Lower), numberCell(c.Upper)})
		}
	}
	return t
}
