package render

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/render/internal/chart"
)

const shownReasons = 10

// reasonWords describes a decision, and how to read its reasons.
func reasonWords(call string, r pbnb.Reasons) (terms pbnb.Terms, title string, notes []string, err error) {
	if terms, err = r.Utility.Terms(); err != nil {
		return terms, "", nil, errors.New(call + ": there are no reasons: " +
			"pass one of those that a rule's Reasons returned")
	}
	if r.Decision.Sign == 0 {
		notes = []string{fmt.Sprintf("The vote leans to “%s”, but the case is undecided: %s.",
			terms.Actions[(1-r.Decision.Leaning())/2], strings.Join(r.Principal, "; "))}
	}
	notes = append(notes, "The typical case has the median of each number and the commonest level of each category. "+
		"Reasons describe the rule, and say nothing of causes.")
	if r.CutoffScore != 0 {
		notes = append(notes, "The cutoff is the chance above which the rule says “"+terms.Actions[0]+
			"”. It follows from the payoffs, and any budget or caution.")
	}
	switch {
	case r.Cutoff == 0 || r.Cutoff == 1:
		notes = append(notes, "The score did not decide this case: "+strings.Join(r.Principal, "; ")+".")
	case (r.Score > 0) != (r.Decision.Leaning() > 0):
		notes = append(notes,
			fmt.Sprintf("This is a close call. The score is the voters' mean, and their majority goes the other way: "+
				"%s vote to %s.", chart.Percent(r.Decision.VoteShare), terms.Actions[0]))
	}
	return terms, "Why “" + r.Decision.Action + "”", notes, nil
}

func reasonCaption(terms pbnb.Terms) string {
	return fmt.Sprintf("The parts add up to the score. Above 0 it speaks for “%s”, and below for “%s”.",
		terms.Actions[0], terms.Actions[1])
}

func signed(v float64) string {
	if v > 0 {
		return "+" + chart.Number(v)
	}
	return chart.Number(v)
}

// Reasons draws why a rule decided one case as it did. It is a waterfall from a typical
// case, through what each column adds and the payoffs' cutoff, to the case's score.
func Reasons(r pbnb.Reasons) Figure {
	terms, title, notes, err := reasonWords("Reasons", r)
	if err != nil {
		return Figure{err: err}
	}
	totals := chart.Steps{Color: chart.Grey}
	up := chart.Steps{Name: "for " + terms.Actions[0], Color: chart.Blue}
	down := chart.Steps{Name: "for " + terms.Actions[1], Color: chart.Orange}
	names := []string{"a typical case"}
	at := r.Typical
	totals.Rows = []chart.Step{{To: at, Label: chart.Number(at)}}
	step := func(name string, by float64) {
		side := &up
		if by < 0 {
			side = &down
		}
		side.Rows = append(side.Rows, chart.Step{At: float64(len(names)), From: at, To: at + by, Label: signed(by)})
		names = append(names, name)
		at += by
	}
	others, rest := 0, 0.0
	for k, c := range r.Columns {
		if c.Score != 0 && (k < shownReasons || others == 0 && k == len(r.Columns)-1) {
			step(c.String(), c.Score)
		} else {
			others++
			rest += c.Score
		}
	}
	if rest != 0 {
		step(count(others, "other column"), rest)
	} else if others > 0 {
		notes = append(notes, fmt.Sprintf("Left out for adding nothing: %s.", count(others, "column")))
	}
	if r.CutoffScore != 0 {
		step("the cutoff of "+chart.Percent(r.Cutoff), r.CutoffScore)
	}
	totals.Rows = append(totals.Rows, chart.Step{At: float64(len(names)), To: r.Score, Label: chart.Number(r.Score)})
	p := chart.Panel{
		X: chart.Axis{Title: scoreTitle(r)}, Y: chart.Axis{Categories: append(names, "this case's score")},
		Marks: []chart.Mark{chart.Rule{Vertical: true, Color: chart.Ink}, totals},
	}
	for _, side := range []chart.Steps{up, down} {
		if side.Rows != nil {
			p.Marks = append(p.Marks, side)
		}
	}
	alt := fmt.Sprintf("The decision is “%s”, with a score of %s.", r.Decision.Action, chart.Number(r.Score))
	if len(r.Principal) > 0 {
		alt += " The principal reasons are: " + strings.Join(r.Principal[:min(len(r.Principal), 3)], "; ") + "."
	}
	return Figure{chart: chart.Chart{
		Title:   title,
		Caption: reasonCaption(terms),
		Alt:     alt,
		Notes:   notes,
		Panels:  []chart.Panel{p},
	}}
}

func scoreTitle(r pbnb.Reasons) string {
	if r.Scale == "score" {
		return r.Scale
	}
	return "score, in " + r.Scale
}

// ReasonsTable lists the parts of one case's score, with every column.
func ReasonsTable(r pbnb.Reasons) Table {
	terms, title, notes, err := reasonWords("ReasonsTable", r)
	if err != nil {
		return Table{err: err}
	}
	t := Table{
		title:   title,
		caption: reasonCaption(terms),
		notes:   notes,
		header:  []string{"part", "this case", "typical", scoreTitle(r)},
	}
	add := func(name, value, typical string, score float64) {
		t.rows = append(t.rows, []cell{textCell(name), textCell(value), textCell(typical), numberCell(score)})
	}
	add("a typical case", "", "", r.Typical)
	for _, c := range r.Columns {
		add(c.Column, cmp.Or(c.Value, "missing"), cmp.Or(c.Typical, "missing"), c.Score)
	}
	if r.CutoffScore != 0 {
		add("the cutoff", chart.Percent(r.Cutoff), "", r.CutoffScore)
	}
	add("this case's score", "", "", r.Score)
	return t
}
