package gibbs

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/boost"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/logit"
	"github.com/pbnb/pbnb/pbnb/internal/model"
	"github.com/pbnb/pbnb/pbnb/internal/split"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
)

const (
	// Beside trees, which read every column, a class keeps at most this many linear
	// terms and bumps, on the columns that the trees find most useful.
	mostLinearTerms, mostBumpTerms = 400, 128
	// Trees join a group if they add leastEvidence to the log evidence of its additive
	// terms, when the weight of each booster has a prior deviation of weightSpread.
	leastEvidence, weightSpread = 4, 0.3
	// blendSpread is how far the coefficient of their weighted sum may then stray from 1.
	blendSpread = 0.05
	// rivalCells limits rows × terms of the additive fit that the trees must improve.
	rivalCells = 2_000_000
)

// styles holds small greedy trees, which find jumps and rank the columns, and large
// random ones, which find smooth interactions.
var styles = []boost.Style{
	{Leaves: 8, Rounds: 300, Features: 0.5},
	{Leaves: 63, Rounds: 1000, Features: 0.7, Random: true},
}

// boosted returns the group's classes with trees, which it grows on the preparation
// rows. It leaves out the additive terms for which there is no room, and the trees if
// they add nothing.
func (g Group) boosted(ctx context.Context, d *draft, f features, o job.Options) ([]class, error) {
	task, grown := d.task(f.knowledge), make([]boost.Result, len(styles))
	for k, style := range styles {
		var err error
		grown[k], err = task.Train(ctx, style, func(fraction float64) {
			o.Report("growing trees", (float64(k)+fraction)/float64(len(styles)))
		})
		if err != nil {
			return nil, err
		}
	}
	ranked := split.All(len(f.scope.Columns))
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(grown[0].Importance[b], grown[0].Importance[a]) })
	ranked = split.Pick(f.scope.Columns, ranked)
	f.linear = d.keep("linear terms", f.linear, ranked, func(s encode.Scope) bool { return len(s.Linear()) <= mostLinearTerms })
	f.smooth = d.keep("bumps", f.smooth, ranked, func(s encode.Scope) bool {
		return len(s.Columns) <= 2 || encode.BumpTerms(len(s.Columns), slices.Max(g.Bumps.Value), g.Pairs) <= mostBumpTerms
	})
	classes, err := g.additive(d, f)
	if err != nil || !slices.ContainsFunc(grown, func(r boost.Result) bool { return r.Model.Trees != nil }) {
		return classes, err
	}
	weights, err := g.weigh(ctx, d, classes[len(classes)-1], task.Parts, grown)
	if weights == nil {
		return classes, err
	}
	blend := boost.Blend(grown, weights)
	trees := d.encoder.AddTrees(blend.Model)
	for i := range classes {
		classes[i].Name += " and trees"
		classes[i].Basis = append(classes[i].Basis, []int{trees})
	}
	f.beliefs[trees] = Belief{Mean: 1, SD: blendSpread}
	preparation, certified := d.problem.Preparation()
	d.view, err = d.view.OutOfFold(ctx, trees, preparation, blend.OutOfFold, certified)
	return classes, err
}

// task returns what the trees learn from, which is the preparation rows alone.
func (d *draft) task(k knowledge) *boost.Task {
	rows, _ := d.problem.Preparation()
	t := &boost.Task{Features: d.view.Features(k.scope.Columns, rows), Start: make([]float64, len(rows)), Parts: parts(d.problem, rows), Seed: d.problem.Rand("trees").Uint64()}
	t.Bins = d.view.Bins(t.Features, rows)
	t.Y, t.Weights = model.Labels(d.problem, rows)
	for _, column := range k.scope.Columns {
		order := boost.Order(k.signs[column])
		if !d.encoder.Sources[column].Numeric {
			order = boost.Unordered
		}
		t.Orders = append(t.Orders, order)
	}
	for j := 0; j < len(rows) && k.start >= 0; j++ {
		t.Start[j] = d.view.Raw(k.start, rows[j])
	}
	return t
}

// weigh returns the weights with which the boosters best add to a class's logit, or
// nil if they do not add enough. The evidence of a class with trees could not tell:
// it charges the additive terms for what they learn, and the trees nothing. So here
// both are scored on rows that they have not seen.
func (g Group) weigh(ctx context.Context, d *draft, rival class, parts [][]int32, grown []boost.Result) ([]float64, error) {
	if err := checkInformed(rival.Basis); err != nil {
		return nil, err
	}
	preparation, _ := d.problem.Preparation()
	part := make([]int, len(preparation))
	for k, rows := range parts {
		for _, j := range rows {
			part[j] = k
		}
	}
	some := model.Thin(split.All(len(preparation)), rivalCells/len(rival.Basis))
	rows := split.Pick(preparation, some)
	y, weights := model.Labels(d.problem, rows)
	scores, err := logit.OutOfFold(ctx, d.view.Matrix(rival.Basis, rows), y, weights, g.ridge(rival), split.Pick(part, some))
	if err != nil {
		return nil, err
	}
	var x []float64
	for i, j := range some {
		x = append(x, 1, scores[i])
		for _, r := range grown {
			x = append(x, r.OutOfFold[j])
		}
	}
	q := 2 + len(grown)
	r := logit.Ridge{SD: slices.Repeat([]float64{weightSpread}, q), Mean: make([]float64, q), Signs: slices.Repeat([]float64{1}, q), Groups: make([]int, q)}
	r.SD[0], r.Signs[0], r.Mean[1] = constantSpread, 0, 1
	with, err := logit.FitBayes(ctx, x, q, y, weights, r)
	if err != nil {
		return nil, err
	}
	floats.Scale(1e-4, r.SD[2:])
	without, err := logit.FitBayes(ctx, x, q, y, weights, r)
	if err != nil || with.LogEvidence-without.LogEvidence < leastEvidence {
		return nil, err
	}
	return with.Mean[2:], nil
}

// keep returns as many of a scope's columns as fit, in their ranked order, and
// says so if that is not all.
func (d *draft) keep(what string, all encode.Scope, ranked []int, fits func(encode.Scope) bool) encode.Scope {
	kept := encode.Scope{Encoder: all.Encoder}
	for _, k := range ranked {
		if !slices.Contains(all.Columns, k) {
			continue
		}
		more := encode.Scope{Encoder: all.Encoder, Columns: split.Sorted(append(kept.Columns, k))}
		if !fits(more) {
			d.warnings = append(d.warnings, fmt.Sprintf("There is room for %s on %d of %d columns, so they went to those that boosted trees, which read every column, found most useful. "+
				"To choose for yourself, use Predictors, or a prior that is not Boosted.", what, len(kept.Columns), len(all.Columns)))
			break
		}
		kept = more
	}
	return kept
}

// parts divides the preparation rows as the problem's folds do, so units stay whole.
func parts(p learn.Problem, preparation []int) [][]int32 {
	folds := p.Folds(model.ValidationFolds)
	part := make([]int, p.Len()) // It stays 0 for the earliest period, which no fold tests.
	for k, fold := range folds {
		for _, i := range fold.Test {
			part[i] = k + 1
		}
	}
	all := make([][]int32, len(folds)+1)
	for j, i := range preparation {
		all[part[i]] = append(all[part[i]], int32(j))
	}
	return slices.DeleteFunc(all, func(rows []int32) bool { return rows == nil })
}
