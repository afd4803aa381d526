package render

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/occam"
	"github.com/pbnb/pbnb/render/internal/chart"
)

// namedCandidates is the most candidates whose names fit along an axis.
const namedCandidates = 9

// Occam draws the trade-off behind a selection: each candidate's loss on the
// rows, its bound, and between them the price of its complexity. Several
// selections, such as trees under two depth priors, get a panel each.
func Occam(selections ...*occam.Selection) Figure {
	if len(selections) == 0 || slices.ContainsFunc(selections, func(s *occam.Selection) bool {
		return s == nil || s.Best < 0 || s.Best >= len(s.Bounds) || len(s.Bounds) != len(s.Candidates)
	}) {
		return Figure{err: errors.New("Occam: there is no selection: " +
			"pass what occam.Razor() selected, or the Selection of a tree")}
	}
	c := chart.Chart{
		Title:   "Occam's razor",
		Caption: "A more complex rule may fit the rows better, but its bound stands further above its loss.",
	}
	if !slices.ContainsFunc(selections, func(s *occam.Selection) bool { return s.ByLoss }) {
		c.Caption += " The least bound wins."
	}
	for _, s := range selections {
		c.Panels = append(c.Panels, razorPanel(s))
		choice := fmt.Sprintf("The razor chooses %s. %s", s.Candidates[s.Best].Name, s.Certificate)
		if s.ByLoss {
			choice = fmt.Sprintf("The least loss within the limit is with %s. %s", s.Candidates[s.Best].Name, s.Certificate)
		}
		if len(selections) > 1 && s.Name != "" {
			choice = "[" + s.Name + "] " + choice
		}
		c.Notes = append(c.Notes, choice)
	}
	c.Alt = "Each candidate's loss and its bound. " + strings.Join(c.Notes, " ")
	return Figure{chart: c}
}

func razorPanel(s *occam.Selection) chart.Panel {
	p := chart.Panel{
		Title: s.Name,
		X:     chart.Axis{Title: "candidate", Integer: true},
		Y:     chart.Axis{Title: "loss per row", Include: []float64{0}},
	}
	var at, losses []float64
	for i, candidate := range s.Candidates {
		at = append(at, float64(i))
		losses = append(losses, candidate.Loss)
	}
	for i, candidate := range s.Candidates {
		switch {
		case s.Counts != "":
			p.X.Title = s.Counts
		case len(at) <= namedCandidates:
			p.X.Categories = append(p.X.Categories, candidate.Name)
		default:
			at[i]++
		}
	}
	few := len(at) <= 30
	standing := !s.Certificate.Rigorous()
	p.Marks = []chart.Mark{
		chart.Band{
			Name:       "price of complexity",
			X:          at,
			Low:        losses,
			High:       s.Bounds,
			Color:      chart.Sky,
			Indicative: standing,
		},
		chart.Line{Name: "loss on the rows", X: at, Y: losses, Color: chart.Orange, Markers: few},
		chart.Line{Name: "bound", X: at, Y: s.Bounds, Color: chart.Blue, Markers: few, Dashed: standing},
		chart.Points{
			Name:  "chosen",
			X:     at[s.Best : s.Best+1],
			Y:     s.Bounds[s.Best : s.Best+1],
			Color: chart.Ink,
			Shape: chart.Ring,
			Size:  14,
		},
	}
	return p
}

// Conditions shows the rule of a [pbnb.OccamTree] as conditions that a person can apply.
func Conditions(rule *pbnb.Rule) Card {
	conditions := rule.Conditions()
	if conditions == nil {
		return Card{err: errors.New("Conditions: only an Occam tree can be written out: pass a rule from pbnb.OccamTree")}
	}
	c := Card{title: "The rule, to apply by hand", from: originOfRule(rule), bare: true}
	c.add(list(conditions.Lines))
	for _, sentence := range conditions.Notes {
		c.add(footnote(sentence))
	}
	return c
}

// treeCard shows a tree's questions, with the given words for its two labels.
func treeCard(s *occam.TreeSelection, ifTrue, ifFalse string) Card {
	if s.Selection == nil || s.Root == nil {
		return Card{err: errors.New("Describe: the tree is empty: check the error that Fit returned")}
	}
	c := Card{title: fmt.Sprint("The tree, of depth ", s.Best)}
	if s.ByLoss && s.Best >= 0 && s.Best < len(s.Candidates) {
		c.title = "The tree, of " + s.Candidates[s.Best].Name
	}
	c.add(paragraph(strings.TrimSpace(s.Root.Outline(ifTrue, ifFalse))))
	return c
}
