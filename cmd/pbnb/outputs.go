package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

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

func (o *outputs) define(flags *flag.FlagSet, report string) {
	flags.StringVar(&o.report, "out", report, "write a self-contained HTML report to this `file`")
	flags.BoolVar(&o.json, "json", false, "print the results as one JSON object")
}

// check refuses, before the work is done, to write into a folder that is not
// there, over an input, or twice to one file.
func (o outputs) check(inputs ...string) error {
	for _, path := range []string{o.save, o.report} {
		if path == "" {
			continue
		}
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
		}
		for _, other := range inputs {
			if sameFile(path, other) {
				return usageError(fmt.Sprintf("writing %s would overwrite %s; choose another name", path, other))
			}
		}
		inputs = append(inputs, path)
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return filepath.Clean(a) == filepath.Clean(b) || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// deliver fits the model and writes every output, even if one of them fails.
func (o outputs) deliver(ctx context.Context, c console, model pbnb.Learner, data *table.Table) error {
	options, done := c.progress()
	fit, err := model.Fit(ctx, data, options)
	done()
	if err != nil {
		c.warn(data.Warnings()...) // They may explain it.
		return err
	}
	c.warn(fit.Warnings...)
	if o.json {
		var described fitJSON
		if described, err = untilStopped(ctx, func() (fitJSON, error) { return describeFit(fit) }); err == nil {
			err = printJSON(c.out, described)
		}
	} else {
		_, err = fmt.Fprintf(c.out, "%s%s\n", o.preface, fit)
	}
	report := func(path string) error { return render.FitReport(fit, o.axes...).Save(path) }
	return errors.Join(err, c.write("rule", o.save, fit.Save), c.write("report", o.report, report))
}

// write saves something, if there is a path for it.
func (c console) write(what, path string, save func(string) error) error {
	if path == "" {
		return nil
	}
	if err := save(path); err != nil {
		return err
	}
	fmt.Fprintf(c.err, "Wrote the %s to %s.\n", what, path)
	return nil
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
	Columns      []columnJSON        `json:"columns"`
	Reads        []string            `json:"reads"`
	Fitted       pbnb.Scores         `json:"fitted"`
	HeldOut      *pbnb.Scores        `json:"held_out,omitempty"`
	Importance   []importanceJSON    `json:"importance,omitzero"`
	Certificates []bound.Certificate `json:"certificates"`
	Verdict      string              `json:"verdict"`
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

func describeFit(fit *pbnb.Fit) (fitJSON, error) {
	j := fitJSON{
		Rows: fit.Data.Rows, Positives: fit.Data.Positives, NoChoice: fit.Data.NoChoice, MaxRegret: fit.Data.MaxRegret,
		Fitted: fit.Fitted, HeldOut: fit.HeldOut, Verdict: fit.Verdict(),
		Seed: fit.Provenance().Seed, Settings: fit.Provenance().Settings,
		// An empty list is [], and not null.
		Certificates: append([]bound.Certificate{}, fit.Certificates()...),
		Reads:        append([]string{}, fit.Columns()...), Warnings: append([]string{}, fit.Warnings...),
	}
	for _, c := range fit.Data.Columns {
		j.Columns = append(j.Columns, columnJSON{c.Name, c.Kind.String(), c.Missing})
	}
	if fit.HeldOut == nil {
		return j, nil
	}
	x, err := fit.Explain(fit.Table())
	if err != nil {
		return j, err
	}
	j.Importance = []importanceJSON{}
	for _, c := range x.Importance {
		j.Importance = append(j.Importance, importanceJSON{c.Column, c.Loss.Mean, c.Loss.SE})
	}
	return j, nil
}
