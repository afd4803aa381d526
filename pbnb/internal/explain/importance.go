package explain

import (
	"context"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/split"
	"github.com/pbnb/pbnb/pbnb/table"
)

const (
	// A column is shuffled until the rule has made this many decisions, or ten times.
	enoughDecisions, mostShuffles = 4000, 10
	// Every decision reads every column, so a wide table gets fewer.
	mostDecisions, fewestDecisions, mostCells = 10_000, 500, 100_000_000
)

// Losses returns some of the given rows, or all if they are few. For each column it
// returns what the rule earns less on each of those when the column's values are shuffled
// among them. The rule decides by the shuffled values, in its payoffs too, and earns by
// the real ones. The values are drawn by weight, so that they are the population's.
func (r Rule) Losses(ctx context.Context, columns []*table.Column, book payoff.Book, rows []int) (used []int, losses [][]float64, err error) {
	rng := split.Stream(0, "importance")
	most := min(max(mostCells/max(len(columns)*len(columns), 1), fewestDecisions), mostDecisions)
	n := min(len(rows), most)
	used = split.Sorted(split.Pick(rows, rng.Perm(len(rows))[:n]))
	shuffles, weights := min((min(enoughDecisions, most)+n-1)/n, mostShuffles), make([]float64, n)
	for j, i := range used {
		weights[j] = book.Design.Weight(i)
	}
	var donors []int
	for range shuffles {
		donors = append(donors, split.Pick(used, Draw(weights, n, rng))...)
	}
	rows = slices.Repeat(used, shuffles)
	earned := func(cases *table.Table, payoffs []payoff.Row) ([]float64, error) {
		if r.Blind {
			payoffs = nil
		}
		shares, err := r.Vote(ctx, problem.NewBallot(cases, len(rows), r.Guard.Apply(payoffs)))
		means := make([]float64, n)
		for j, share := range shares {
			means[j%n] += book.Rows[rows[j]].Payoff(share > 0.5, book.First[rows[j]]) / float64(shuffles)
		}
		return means, err
	}
	cases, err := take(rows, columns...)
	if err != nil {
		return nil, nil, err
	}
	real := split.Pick(book.Rows, rows)
	whole, err := earned(cases, real)
	if err != nil {
		return nil, nil, err
	}
	losses = make([][]float64, len(columns))
	for k, column := range columns {
		altered, payoffs, err := r.alter(cases, real, column, donors)
		if err == nil {
			losses[k], err = earned(altered, payoffs)
		}
		if err != nil {
			return nil, nil, err
		}
		for j, without := range losses[k] {
			losses[k][j] = whole[j] - without
		}
	}
	return used, losses, nil
}
