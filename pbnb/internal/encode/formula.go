package encode

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
)

// This file holds the variables that are formulas of the columns, as a treatment's cost is.

// AddFormula adds the variable that is a formula's value, less a mean and over a scale, and returns its
// index. It adds none unless the formula reads some columns, and the encoding has them all.
func (e *Encoder) AddFormula(text string, mean, scale float64) (j int, added bool) {
	f := payoff.Formula{Text: text, Edition: formula.Accepted}
	sources := e.sourcesOf(f)
	if len(sources) == 0 || slices.Contains(sources, -1) {
		return 0, false
	}
	e.Formulas = append(e.Formulas, f)
	return e.add(Variable{Source: sources[0], Kind: Formula, Level: len(e.Formulas) - 1, Mean: mean, Scale: scale}), true
}

// sourcesOf returns the place of each column that a formula reads, or −1 for one that is no source.
func (e *Encoder) sourcesOf(f payoff.Formula) (places []int) {
	for _, name := range f.Columns() {
		place := slices.IndexFunc(e.Sources, func(s Source) bool { return s.Name == name })
		if place < 0 {
			place = slices.IndexFunc(e.Sources, func(s Source) bool { return strings.EqualFold(s.Name, name) })
		}
		places = append(places, place)
	}
	return places
}

// evaluate gives the rows the values of each formula's variable. Like a missing number, one that
// cannot be had takes the usual value.
func (r *Rows) evaluate() error {
	for _, j := range r.encoder.Of(Formula) {
		columns, err := r.table()
		if err != nil {
			return err
		}
		v := r.encoder.Variables[j]
		values, err := r.encoder.Formulas[v.Level].Values(columns)
		if err != nil {
			return fmt.Errorf("the rule reads a treatment's cost: %w", err)
		}
		for i, value := range values {
			if !(math.Abs(value) <= largestValue) {
				values[i] = v.Mean
			}
		}
		*r = *r.Given(j, values)
	}
	return nil
}
