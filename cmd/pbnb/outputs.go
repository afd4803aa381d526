package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render"
)

// outputs says where the results of a fit go.
type outputs struct {
	save, report string
	json         bool
	preface      string   // Printed before the summary.
	axes         []string // Columns for the report's decision boundary.
}

func (o *outputs) define(sets flagSets, report string) {
	flags := sets.about(outputsTopic)
	flags.StringVar(&o.report, "out", report, "write a self-contained HTML report to this `file`")
	flags.BoolVar(&o.json, "json", false, "print the results as one JSON object")
}

// deliver fits the model and writes every output, even if one of them fails.
func (o outputs) deliver(ctx context.Context, c console, model pbnb.Learner, data *table.Table) error {
	fit, err := model.Fit(ctx, data, c.stage("preparing"))
	if err != nil {
		c.warn(data.Warnings()...) // They may explain it.
		return err
	}
	c.warn(fit.Warnings...)
	explain := sync.OnceValues(func() (*pbnb.Explanation, error) { // Both the JSON and the report want it.
		return untilStopped(ctx, func() (*pbnb.Explanation, error) { return fit.Explain(fit.Table(), c.progress) })
	})
	if o.json {
		err = printFitJSON(c.out, fit, explain)
	} else {
		_, err = fmt.Fprintf(c.out, "%s%s\n", o.preface, fit)
	}
	report := func(path string) error {
		x, err := explain()
		c.stage("drawing the report")
		switch {
		case err == nil:
			return render.ExplainedReport(fit, x, o.axes...).Save(path)
		case ctx.Err() != nil:
			return err
		}
		return render.FitReport(fit, o.axes...).Save(path) // It goes without, and says why.
	}
	return errors.Join(err, o.ruleFile().write(c, fit.Save), o.reportFile().write(c, report))
}

// printFitJSON prints a fit, with the importance of its columns if it has a holdout.
func printFitJSON(w io.Writer, fit *pbnb.Fit, explain func() (*pbnb.Explanation, error)) error {
	j := describeFit(fit)
	if fit.HeldOut != nil {
		x, err := explain()
		if err != nil {
			return err
		}
		j.Importance = []importanceJSON{}
		for _, c := range x.Importance {
			j.Importance = append(j.Importance, importanceJSON{c.Column, c.Loss.Mean, c.Loss.SE})
		}
	}
	return printJSON(w, j)
}

func printJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// fitJSON is what --json prints. Keys may be added, and are never removed.
type fitJSON struct {
	Rows         int                 `json:"rows"`
	Positives    int                 `json:"positives"`
	NoChoice     int                 `json:"no_choice"`
	MaxRegret    float64             `json:"max_regret"`
	Ceilings     []float64           `json:"ceilings,omitempty"`
	Sampling     table.Sampling      `json:"sampling"`
	Columns      []columnJSON        `json:"columns"`
	Reads        []string            `json:"reads"`
	Fitted       pbnb.Scores         `json:"fitted"`
	HeldOut      *pbnb.Scores        `json:"held_out,omitempty"`
	Prices       []pbnb.Price        `json:"prices"`
	Effects      []effectJSON        `json:"average_effects,omitempty"`
	Importance   []importanceJSON    `json:"importance,omitzero"`
	Certificates []bound.Certificate `json:"certificates"`
	Verdict      string              `json:"verdict"`
	Notes        []string            `json:"notes"`
	Warnings     []string            `json:"warnings"`
	Seed         uint64              `json:"seed"`
	Settings     []learn.Setting     `json:"settings"`
}

type columnJSON struct {
	Name    string `json:"name"`
	Kind    string `json:"kind"`
	Missing int    `json:"missing"`
}

type importanceJSON struct {
	Column string  `json:"column"`
	Payoff float64 `json:"payoff"`
	SE     float64 `json:"se"`
}

func describeFit(fit *pbnb.Fit) fitJSON {
	j := fitJSON{
		Rows: fit.Data.Rows, Positives: fit.Data.Positives, NoChoice: fit.Data.NoChoice, MaxRegret: fit.Data.MaxRegret,
		Fitted: fit.Fitted, HeldOut: fit.HeldOut, Verdict: fit.Verdict(),
		Seed: fit.Provenance().Seed, Settings: fit.Provenance().Settings,
		// An empty list is [], and not null.
		Certificates: append([]bound.Certificate{}, fit.Certificates()...),
		Reads:        append([]string{}, fit.Columns()...), Warnings: append([]string{}, fit.Warnings...),
		Notes: append([]string{}, fit.Notes...), Sampling: fit.Sampling(),
		Prices: append([]pbnb.Price{}, fit.Prices...), Effects: describeEffects(fit.AverageEffects),
	}
	if ceilings := fit.Ceilings(); !math.IsInf(ceilings[0], 1) {
		j.Ceilings = ceilings
	}
	for _, c := range fit.Data.Columns {
		j.Columns = append(j.Columns, columnJSON{c.Name, c.Kind.String(), c.Missing})
	}
	return j
}
