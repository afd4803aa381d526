package render

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/render/internal/chart"
)

const (
	shownPoints = 900
	shownRungs  = 6 // On the slider.
)

// A view is a boundary whose slice is settled.
type view struct {
	boundary
	slice slice
	terms pbnb.Terms
}

func (v view) plane() bool { return len(v.columns) == 2 }

func (v view) chart() (chart.Chart, error) {
	vote, err := v.slice.over(voteShares(v.fit.Rule))
	if err != nil {
		return chart.Chart{}, err
	}
	p := chart.Panel{Wide: true, X: v.slice.dimensions[0].axis()}
	if p.Slider, err = v.slider(vote); err != nil {
		return chart.Chart{}, err
	}
	var drawn int
	if p.Marks, drawn, err = v.points(); err != nil {
		return chart.Chart{}, err
	}
	for i, o := range v.overlays {
		other, err := v.slice.over(o.shares)
		if err != nil {
			return chart.Chart{}, fmt.Errorf("%s: %w", o.call, err)
		}
		p.Marks = append(p.Marks, v.overlayMark(o.name, other, [...]chart.Color{chart.Green, chart.Purple, chart.Amber}[i%3]))
	}
	actions := v.terms.Actions
	c := chart.Chart{Title: "Decision boundary", Notes: v.notes(vote, drawn)}
	c.Alt = fmt.Sprintf("The vote to %s or %s over %s, with the data. Its share for %[1]s runs from %[4]s to %[5]s.",
		actions[0], actions[1], strings.Join(v.columns, " and "), chart.Percent(slices.Min(vote.Z)), chart.Percent(slices.Max(vote.Z)))
	if v.plane() {
		p.Y, p.Height = v.slice.dimensions[1].axis(), 400
		if n := len(p.Y.Categories); n > 0 {
			p.Height = min(80*float64(n)+40, 400)
		}
		c.Caption = fmt.Sprintf("Blue is “%s” and orange is “%s”.", actions[0], actions[1])
		if !vote.Sharp {
			c.Caption += " The fainter the colour, the closer the vote."
		}
		c.Panels = []chart.Panel{p}
		return c, nil
	}
	p.Y = chart.Axis{Title: "vote share for " + actions[0], Percent: true, Min: -0.16, Max: 1.16}
	p.Marks = append(p.Marks, chart.Rule{Name: "majority", At: 0.5, Color: chart.Grey})
	if v.terms.Trial || v.terms.Budget > 0 { // No cutoff decides.
		c.Caption, c.Panels = fmt.Sprintf("Above a vote share of 50%% the rule says “%s”.", actions[0]), []chart.Panel{p}
		return c, nil
	}
	cutoff, err := v.cutoffPanel()
	c.Caption = fmt.Sprintf("Above a vote share of 50%% the rule says “%s”, which pays if the chance that %s is %s exceeds c(x).", actions[0], v.terms.Column, v.terms.Outcomes[0])
	c.Panels = []chart.Panel{p, cutoff}
	return c, err
}

// voteMark draws vote shares as a heat map, a curve or a dot for each category.
func (v view) voteMark(h chart.Heat) chart.Mark {
	if !v.plane() {
		return v.curve("vote share", h.X, h.Z, chart.Ink, false)
	}
	h.Name, h.Contour = "vote share", "boundary"
	h.Low, h.High = "all "+clipped(v.terms.Actions[1]), "all "+clipped(v.terms.Actions[0])
	return h
}

func clipped(name string) string {
	if runes := []rune(name); len(runes) > 28 {
		return string(runes[:27]) + "…"
	}
	return name
}

func (v view) curve(name string, x, y []float64, color chart.Color, dashed bool) chart.Mark {
	if v.slice.dimensions[0].levels == nil {
		return chart.Line{Name: name, X: x, Y: y, Color: color, Dashed: dashed}
	}
	points := chart.Points{Name: name, X: x, Y: y, Color: color, Shape: chart.Diamond, Size: 12}
	if dashed {
		points.Shape = chart.Ring
	}
	return points
}

func (v view) overlayMark(name string, h chart.Heat, color chart.Color) chart.Mark {
	if v.plane() {
		h.Contour, h.Color, h.Dashed = name, color, true
		return h
	}
	for i, z := range h.Z { // Only its decisions compare, not its shares.
		h.Z[i] = math.Ceil(z - 0.5)
	}
	return v.curve(name, h.X, h.Z, color, true)
}

// slider has a frame for some of the rungs, and ends with the rule itself.
func (v view) slider(vote chart.Heat) (*chart.Slider, error) {
	s := &chart.Slider{Title: "Along the ladder"}
	if posterior := v.fit.Posterior; posterior != nil && len(posterior.Rungs) > 1 {
		for _, t := range spreadRungs(posterior.Rungs) {
			rule, err := v.fit.AtRung(t)
			if err != nil {
				return nil, err
			}
			h, err := v.slice.over(voteShares(rule))
			if err != nil {
				return nil, err
			}
			s.Frames = append(s.Frames, chart.Frame{Label: "λ = " + chart.Number(posterior.Rungs[t].Lambda) + " alone", Marks: []chart.Mark{v.voteMark(h)}})
		}
	}
	s.Start = len(s.Frames)
	s.Frames = append(s.Frames, chart.Frame{Label: "the fitted rule", Marks: []chart.Mark{v.voteMark(vote)}})
	return s, nil
}

// spreadRungs picks rungs about evenly in log λ, with the first and the last.
func spreadRungs(rungs []pbnb.Rung) []int {
	last := len(rungs) - 1
	ratio := math.Pow(rungs[last].Lambda/rungs[0].Lambda, 1.0/shownRungs)
	picked := []int{0}
	for t := 1; t < last; t++ {
		if rungs[t].Lambda >= ratio*rungs[picked[len(picked)-1]].Lambda && len(picked) < shownRungs-1 {
			picked = append(picked, t)
		}
	}
	return append(picked, last)
}

// points returns the rows of each outcome, and how many there are of both. Along
// one column they lie in two strips, above and below the vote shares.
func (v view) points() ([]chart.Mark, int, error) {
	first, err := v.fit.Utility().Positives(v.fit.Sample)
	if err != nil {
		return nil, 0, err
	}
	sets := [2]chart.Points{{Color: chart.Blue}, {Color: chart.Orange, Shape: chart.Cross}}
	rng := rand.New(rand.NewPCG(0, 0))
	drawn := 0
	for _, row := range rng.Perm(len(first))[:min(len(first), shownPoints)] {
		set, y := &sets[1], -0.09
		if first[row] {
			set, y = &sets[0], 1.09
		}
		x, jitter := v.slice.dimensions[0].position(row, 2*rng.Float64()-1), 2*rng.Float64()-1
		if y += 0.04 * jitter; v.plane() {
			y = v.slice.dimensions[1].position(row, jitter)
		}
		if !math.IsNaN(x + y) {
			set.X, set.Y = append(set.X, x), append(set.Y, y)
			drawn++
		}
	}
	for k := range sets {
		sets[k].Name = v.terms.Column + " = " + v.terms.Outcomes[k]
		if drawn > 100 {
			sets[k].Size = 4 + 0.6*float64(k)
		}
	}
	return []chart.Mark{sets[0], sets[1]}, drawn, nil
}

func (v view) cutoffPanel() (chart.Panel, error) {
	h, err := v.slice.over(v.fit.Utility().Cutoffs)
	return chart.Panel{
		Wide: true, Height: 110, X: v.slice.dimensions[0].axis(),
		Y:     chart.Axis{Title: "cutoff c(x)", Percent: true, Include: []float64{0, 1}},
		Marks: []chart.Mark{v.curve("", h.X, h.Z, chart.Ink, false)},
	}, err
}

func (v view) notes(vote chart.Heat, drawn int) []string {
	notes := []string{fmt.Sprintf("A vote share says how far the voters agree. It is not the probability that %s is %s, nor a score to rank cases by.", v.terms.Column, v.terms.Outcomes[0])}
	if v.terms.Trial {
		notes[0] = "A vote share says how far the voters agree. It is not the size of the treatment's effect."
	}
	if v.terms.Budget > 0 {
		notes[0] = "Under its budget the rule acts where its expected gain exceeds a threshold, so every share is 0 or 1."
	}
	if slices.Min(vote.Z) > 0.5 {
		notes = append(notes, "There is no boundary in view: the rule says “"+v.terms.Actions[0]+"” throughout.")
	} else if slices.Max(vote.Z) <= 0.5 {
		notes = append(notes, "There is no boundary in view: the rule says “"+v.terms.Actions[1]+"” throughout.")
	}
	for i, name := range v.columns {
		if n := v.slice.dimensions[i].hidden; n > 0 {
			notes = append(notes, fmt.Sprintf("%s has %s than the axis has room for; the commonest are shown.", name, count(n, "more level")))
		}
		if !slices.Contains(v.fit.Columns(), name) {
			notes = append(notes, "The rule does not read "+name+".")
		}
	}
	points := "The points are all " + count(drawn, "row") + "."
	if rows := v.fit.Data.Rows; rows > shownPoints {
		points = fmt.Sprintf("The points are a sample of %s of the %s.", countCell(drawn).text, count(rows, "row"))
	} else if drawn < rows {
		points = fmt.Sprintf("The points are %s of the %s; the others are missing or off the axes.", countCell(drawn).text, count(rows, "row"))
	}
	if len(v.slice.held) == 0 {
		return append(notes, points)
	}
	values := make([]string, len(v.slice.held))
	for i, h := range v.slice.held {
		values[i] = h.String()
	}
	return append(notes, "Held fixed: "+some(values, 25)+".", points+" They keep their own values in the other columns, so their own decisions may differ.")
}
