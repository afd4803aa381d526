package problem

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/optimise"
	"github.com/pbnb/pbnb/pbnb/internal/parallel"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// This file regresses a noisy number on the predictors, as a trial must: a reward, or a score of an effect.

const (
	ridgeBumps = 4 // On each column that has enough values.
	// A coefficient's prior deviation starts at so many of its standard errors. Effects are seldom
	// much larger than a trial can detect, since that is how its size was chosen.
	startingErrors = 3
	// The constant's deviation leaves it free, on a standardised target, and vanishing holds a term at 0.
	freeSpread, vanishing = 10, 1e-9
)

// Additive is a constant, a term for each number and indicator, and some bumps, on some cases.
type Additive struct {
	rule.View
	Basis  encode.Basis
	groups []int // The terms of one kind share a deviation.
}

// NewAdditive returns the terms of a scope. It has bumps, which it places by some
// of the cases and adds to the encoding, if there is room for them.
func NewAdditive(scope encode.Scope, cases learn.Cases, rows []int) (a Additive, err error) {
	a.Basis = scope.Linear()
	smooth := scope.Smooth(cases.Predictors, rows)
	if len(a.Basis)+encode.BumpTerms(len(smooth.Columns), ridgeBumps, false) <= mostTerms {
		bumps, err := smooth.Bumps(ridgeBumps, false)
		if err != nil {
			return a, err
		}
		a.Basis = append(a.Basis, bumps...)
	}
	group := map[encode.Kind]int{encode.Value: 1, encode.Missing: 2, encode.Level: 2, encode.RankBump: 3}
	a.groups = []int{0}
	for _, term := range a.Basis[1:] {
		a.groups = append(a.groups, group[scope.Variables[term[0]].Kind])
	}
	a.View, err = rule.NewView(scope.Encoder, cases)
	return a, err
}

// Target is a number for every case, standardised on the rows that are learnt from.
type Target struct {
	Rows  []int     // Those rows.
	Parts [][]int32 // Their folds, by their places in that list.
	// Values is the number, less Centre and over Scale. Each case counts as Weights independent ones.
	Values, Weights []float64
	Centre, Scale   float64
}

// NewTarget standardises the values of all the cases by some rows. Those of one unit may depend on each other.
//
// Taken at face value, unequal weights or dependent rows would overstate the evidence. So the weights are
// scaled until the rows count for as many independent ones as would give their mean as exactly.
func NewTarget(values, weights []float64, unit func(row int) float64, rows []int, parts [][]int32) Target {
	t := Target{Rows: rows, Parts: parts, Values: slices.Clone(values), Weights: slices.Clone(weights)}
	own := sampling.Design{Weights: sampling.Pick(weights, rows)}
	total := cmp.Or(arith.Sum(own.Weights), 1)
	t.Centre = arith.Dot(sampling.Pick(values, rows), own.Weights) / total
	floats.AddConst(-t.Centre, t.Values)
	var roots []float64
	for _, i := range rows {
		own.Clusters = append(own.Clusters, unit(i))
		roots = append(roots, math.Sqrt(weights[i]/total)*t.Values[i])
	}
	t.Scale = cmp.Or(arith.Norm(roots), 1)
	floats.Scale(1/t.Scale, t.Values)
	sums := own.Totals(sampling.Pick(t.Values, rows))
	counted := floats.Count(func(weight float64) bool { return weight > 0 }, own.Weights)
	worth := min(total/arith.Dot(sums, sums), float64(counted)/total)
	floats.Scale(worth, t.Weights)
	return t
}

// RidgeFit is the posterior of an additive model, on its target's scale.
type RidgeFit struct {
	optimise.Normal
	Squares optimise.Squares // Of the rows that it learnt from.
	Varies  bool             // Whether it has more than the constant.
	// OutOfFold predicts each of those rows from the folds that lack it.
	OutOfFold []float64
}

// Ridge regresses a target on the terms, with the deviations that have the most evidence. It keeps only the
// constant, unless the log evidence then beats the constant's by the given amount.
func (a Additive) Ridge(ctx context.Context, t Target, leastEvidence float64) (f RidgeFit, err error) {
	parts := make([]optimise.Squares, len(t.Parts))
	rowsOf := func(part int) (rows []int) {
		for _, j := range t.Parts[part] {
			rows = append(rows, t.Rows[j])
		}
		return rows
	}
	err = parallel.For(ctx, len(parts), func(ctx context.Context, k int) (err error) {
		parts[k], err = a.Squares(ctx, rowsOf(k), t.Values, t.Weights)
		return err
	})
	if err != nil {
		return f, err
	}
	f.Squares = optimise.Together(parts...)
	count := max(arith.Sum(sampling.Pick(t.Weights, t.Rows)), 1)
	full, err := optimise.FitRidge(ctx, f.Squares, a.prior(startingErrors/math.Sqrt(count), a.groups))
	if err != nil {
		return f, err
	}
	if f.Normal, err = optimise.FitRidge(ctx, f.Squares, a.prior(vanishing, make([]int, len(a.Basis)))); err != nil {
		return f, err
	}
	if f.Varies = len(a.Basis) > 1 && full.LogEvidence-f.LogEvidence >= leastEvidence; f.Varies {
		f.Normal = full
	}
	f.OutOfFold = make([]float64, len(t.Rows))
	return f, parallel.For(ctx, len(parts), func(ctx context.Context, k int) error {
		others := slices.Clone(parts)
		others[k] = optimise.NewSquares(len(a.Basis))
		fit, err := optimise.FitRidge(ctx, optimise.Together(others...), f.Ridge)
		if err != nil {
			return err
		}
		for j, prediction := range a.Predict(fit.Mean, rowsOf(k)) {
			f.OutOfFold[t.Parts[k][j]] = prediction
		}
		return nil
	})
}

func (a Additive) prior(spread float64, groups []int) optimise.Ridge {
	sd := slices.Repeat([]float64{spread}, len(a.Basis))
	sd[0] = freeSpread
	return optimise.Ridge{SD: sd, Groups: groups}
}

// Squares sums those of some rows, given every case's value and weight.
func (a Additive) Squares(ctx context.Context, rows []int, values, weights []float64) (optimise.Squares, error) {
	s := optimise.NewSquares(len(a.Basis))
	rows = slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return weights[i] == 0 })
	for batch := range slices.Chunk(rows, rule.BatchRows) {
		if err := ctx.Err(); err != nil {
			return s, err
		}
		s.Add(a.Matrix(a.Basis, batch), sampling.Pick(values, batch), sampling.Pick(weights, batch))
	}
	return s, nil
}

// Predict returns the model with these coefficients on some rows.
func (a Additive) Predict(theta []float64, rows []int) []float64 {
	predictions := make([]float64, 0, len(rows))
	for batch := range slices.Chunk(rows, rule.BatchRows) {
		for phi := range slices.Chunk(a.Matrix(a.Basis, batch), len(theta)) {
			predictions = append(predictions, arith.Dot(phi, theta))
		}
	}
	return predictions
}
