package problem

import (
	"context"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/optimise"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// Rescored returns a trial's book with less noisy scores. Each arm's reward is guessed
// by a logit of its place in the range. Like a prior, that reads the preparation rows
// alone.
func (p *Problem) Rescored(ctx context.Context) (payoff.Book, error) {
	book := p.statement.Book
	encoder, basis, err := p.pilotBasis()
	if err != nil {
		return book, err
	}
	view, err := rule.NewView(encoder, learn.Cases{Predictors: p.statement.Predictors})
	if err != nil {
		return book, err
	}
	low, width, q := book.Spec.Trial.Range[0], book.Spec.Trial.Range[1]-book.Spec.Trial.Range[0], len(basis)
	prepared := Thin(sampling.Pick(p.statement.Fitted, p.preparation), LogitCells/q)
	var guesses [2][]float64
	for arm := range guesses {
		var rows []int
		var y []bool
		var weights []float64
		for _, i := range prepared { // A row counts in part as the highest reward, and in part as the lowest.
			if place := (book.Rewards[i] - low) / width; book.First[i] == (arm == 0) {
				rows, y, weights = append(rows, i, i), append(y, true, false), append(weights, place, 1-place)
			}
		}
		fit := optimise.BayesLogit{Mean: make([]float64, q)}
		if rows != nil {
			if fit, err = optimise.FitBayesLogit(ctx, view.Matrix(basis, rows), q, y, weights, PlainRidge(q)); err != nil {
				return book, err
			}
		}
		for batch := range slices.Chunk(sampling.All(len(book.First)), rule.BatchRows) {
			for phi := range slices.Chunk(view.Matrix(basis, batch), q) {
				guesses[arm] = append(guesses[arm], low+float64(width*formula.Logistic(arith.Dot(phi, fit.Mean))))
			}
		}
	}
	return book.Centred(p.statement.Fitted).Guessing(func(arm, row int) float64 { return guesses[arm][row] }), nil
}
