package encode

import (
	"maps"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/trees"
)

// Features returns how trees cut the given columns into bins, from these rows alone.
func (r *Rows) Features(columns, rows []int) []trees.Feature {
	features := make([]trees.Feature, len(columns))
	for f, k := range columns {
		if s := r.encoder.Sources[k]; s.Numeric {
			values := Present(r.columns[k].values, rows)
			features[f] = trees.NumberFeature(k, values, len(values) < len(rows))
		} else {
			features[f] = trees.LevelFeature(k, len(s.Levels))
		}
	}
	return features
}

// Orders returns what the bins of each of a scope's columns mean, if no trend is stated.
func (s Scope) Orders() []trees.Order {
	orders := slices.Repeat([]trees.Order{trees.Ordered}, len(s.Columns))
	for f, k := range s.Columns {
		if !s.Sources[k].Numeric {
			orders[f] = trees.Unordered
		}
	}
	return orders
}

// Bins returns the bins of some rows, row after row.
func (r *Rows) Bins(features []trees.Feature, rows []int) []uint8 {
	bins := make([]uint8, len(rows)*len(features))
	for k := range features {
		f := &features[k]
		c := &r.columns[f.Column]
		for j, i := range rows {
			if c.levels != nil {
				bins[j*len(features)+k] = f.Bin(float64(c.levels[i])) // An unknown level, at −1, joins the commonest.
			} else {
				bins[j*len(features)+k] = f.Bin(c.values.Float(i))
			}
		}
	}
	return bins
}

// AddTrees adds the variable that is a model's score, and returns its index.
func (e *Encoder) AddTrees(m trees.Boosted) int {
	e.Boosted = append(e.Boosted, m)
	return e.add(Variable{Kind: Trees, Level: len(e.Boosted) - 1, Scale: 1})
}

// Given returns the rows with these scores in place of those of variable j's trees.
func (r *Rows) Given(j int, scores []float64) *Rows {
	given := map[int][]float64{j: scores}
	maps.Copy(given, r.given)
	return &Rows{r.encoder, r.columns, given}
}

// Trees returns the score of variable j's trees for some rows.
func (r *Rows) Trees(j int, rows []int) []float64 {
	if scores := r.given[j]; scores != nil {
		return sampling.Pick(scores, rows)
	}
	m := &r.encoder.Boosted[r.encoder.Variables[j].Level]
	return m.Scores(r.Bins(m.Features, rows), len(rows))
}
