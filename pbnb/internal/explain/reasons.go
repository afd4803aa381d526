package explain

import (
	"context"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/parallel"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

const (
	// A path costs the square of the columns, so beyond 50 of them there are fewer pairs of orders.
	mostPairs, pairCells = 8, 20_000
	// batchCells limits the columns and features that are held for altered cases at once.
	batchCells = 1 << 18
)

// Parts divides one case's score. Typical, Cutoff and the Columns add up to it.
type Parts struct {
	Score   float64
	Typical float64 // The typical case's score at a cutoff of one half.
	Cutoff  float64 // What it gains with this case's cutoff.
	Unusual float64 // What it gains with this case's cutoff, in place of the usual one.
	Columns []float64
}

// Reasons divides the score of each case, given its cutoff. The columns hold the cases
// and then the typical one.
//
// The typical case becomes the real one a column at a time, and each column is credited
// with the step that it makes. The mean over all orders is its Shapley value. A few fixed
// orders, each with its reverse, give that exactly unless three or more columns interact,
// and in any order the steps add up.
func (r Rule) Reasons(ctx context.Context, columns []*table.Column, cutoffs []float64, usual float64) ([]Parts, error) {
	orders := [][]int{sampling.All(len(columns))}
	if !r.additive {
		orders = nil
		pairs := min(max(pairCells/max(len(columns)*len(columns), 1), 1), mostPairs)
		for rng := sampling.Stream(0, "orders"); len(orders) < 2*pairs; {
			forward := rng.Perm(len(columns))
			back := slices.Clone(forward)
			slices.Reverse(back)
			orders = append(orders, forward, back)
		}
	}
	parts := make([]Parts, len(cutoffs))
	size := max(batchCells/((len(columns)+3)*(len(columns)+len(r.mean))), 1)
	cutoffs, usual = asked(cutoffs), asked([]float64{usual})[0]
	err := parallel.For(ctx, (len(parts)+size-1)/size, func(ctx context.Context, batch int) error {
		for _, order := range orders {
			from, to := batch*size, min((batch+1)*size, len(parts))
			paths, err := r.walk(ctx, columns, order, from, cutoffs[from:to], usual)
			if err != nil {
				return fmt.Errorf("the rule must answer for made-up cases between each row and the typical "+
					"one, and there %w", err)
			}
			for i, path := range paths {
				p := &parts[from+i]
				p.Score = path[len(path)-1]
				p.Typical = path[0]
				p.Cutoff = path[2] - path[0]
				p.Unusual = path[2] - path[1]
				if p.Columns == nil {
					p.Columns = make([]float64, len(columns))
				}
				for step, k := range order {
					p.Columns[k] += (path[step+3] - path[step+2]) / float64(len(orders))
				}
			}
		}
		return nil
	})
	return parts, err
}

// walk returns a path of scores for each case from a given one on. It begins with the
// typical case at one half, at the usual cutoff and at the case's own, and goes on with
// one more column of the case's at each step.
func (r Rule) walk(
	ctx context.Context, columns []*table.Column, order []int, from int, cutoffs []float64, usual float64,
) ([][]float64, error) {
	length := len(columns) + 3
	var cases learn.Cases
	for _, cutoff := range cutoffs {
		cases.Cutoffs = append(append(cases.Cutoffs, 0.5, usual), slices.Repeat([]float64{cutoff}, length-2)...)
	}
	mixed, rows := make([]*table.Column, len(columns)), make([]int, cases.Len())
	for step, k := range order {
		for j := range rows {
			rows[j] = from + j/length
			if j%length < step+3 {
				rows[j] = columns[k].Len() - 1
			}
		}
		values, err := take(rows, columns[k])
		if err != nil {
			return nil, err
		}
		mixed[k] = values.Columns()[0]
	}
	var err error
	if cases.Predictors, err = table.New(mixed...); err != nil {
		return nil, err
	}
	scores, err := r.scores(ctx, cases)
	return slices.Collect(slices.Chunk(scores, length)), err
}
