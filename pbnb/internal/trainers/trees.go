package trainers

import (
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// encodeForTrees keeps values in their own units, and gives the commonest level
// of a category an indicator too. A linear rule has no need of one, but a tree
// would have to rule out every other level to find it.
func encodeForTrees(p learn.Problem, rows []int) (*encode.Encoder, rule.View, error) {
	e, err := problem.Encode(p, rows, encode.Options{Raw: true})
	if err != nil {
		return nil, rule.View{}, err
	}
	for source, s := range e.Sources {
		if len(s.Levels) > 2 && e.Width() < encode.MaxVariables {
			e.Variables = append(e.Variables, encode.Variable{Source: source, Kind: encode.Level, Scale: 1})
		}
	}
	view, err := rule.NewView(e, p.Cases())
	return e, view, err
}

func matrix(rows rule.Batch) [][]float64 {
	x := make([][]float64, rows.Len())
	for j := range x {
		x[j] = rows.Row(j)
	}
	return x
}

// atStake returns what the model's mistake costs on each row, and whether the
// first action is the better one there.
func atStake(p learn.Problem, rows []int) (stakes []float64, better []bool) {
	stakes, better = make([]float64, len(rows)), make([]bool, len(rows))
	for j, i := range rows {
		stakes[j], better[j] = p.Row(i).Stake(), p.Row(i).Advantage > 0
	}
	return stakes, better
}
