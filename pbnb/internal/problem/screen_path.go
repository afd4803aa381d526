package problem

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/optimise"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

const (
	// noFold is the fold that leaves out no row.
	noFold = -1
	// curveHandicap is taken from a curve's squared z-score. It stands for prior odds of
	// e² to 1 on a straight term.
	curveHandicap = 4
)

// A path is a logit that grows, on the rows outside one fold.
type forwardPath struct {
	*screenData
	left     int       // The fold that it leaves out.
	learning []float64 // The rows' weights, with 0 in that fold.
	chosen   []int     // Its terms, in the order of their entry.
	theta    []float64
	scores   []float64 // The log odds of every row.
}

func (d *screenData) newPath(left int) *forwardPath {
	p := &forwardPath{screenData: d, left: left, learning: slices.Clone(d.weights)}
	for i, fold := range d.fold {
		if fold == left {
			p.learning[i] = 0
		}
	}
	return p
}

// step adds half as many terms again: those with the largest score statistics.
func (p *forwardPath) step(ctx context.Context) error {
	if p.scores == nil {
		if err := p.fit(ctx); err != nil {
			return err
		}
	}
	residuals := make([]float64, len(p.y))
	for i, score := range p.scores {
		if p.fold[i] != p.left {
			residuals[i], _ = p.derivatives(i, score)
		}
	}
	variance := max(dot(residuals, residuals), 1e-12)
	merit := p.products(residuals)
	for t, product := range merit {
		merit[t] = product * product / variance
		if p.terms[t].curved {
			merit[t] -= curveHandicap
		}
	}
	for _, t := range p.chosen {
		merit[t] = math.Inf(-1)
	}
	ranked := sampling.All(len(merit))
	slices.SortFunc(ranked, func(a, b int) int { return cmp.Or(cmp.Compare(merit[b], merit[a]), a-b) })
	had := len(p.chosen)
	p.chosen = append(p.chosen, ranked[:min(max(had/2, 1), mostTerms-had, len(ranked)-had)]...)
	return p.fit(ctx)
}

// fit fits the logit on the chosen terms, with the ridge that the evidence prefers.
func (p *forwardPath) fit(ctx context.Context) error {
	q := 1 + len(p.chosen)
	x := slices.Repeat([]float64{1}, len(p.y)*q)
	ridge := PlainRidge(q)
	for j, t := range p.chosen {
		for i, bin := range p.bins[p.terms[t].column] {
			x[i*q+j+1] = p.terms[t].values[bin]
		}
		ridge.Groups[j+1] = 1
	}
	ridge.From = p.theta
	fitted, err := optimise.FitBayesLogit(ctx, x, q, p.y, p.learning, ridge)
	if err != nil {
		return err
	}
	p.theta, p.scores = fitted.Mean, make([]float64, len(p.y))
	for i := range p.scores {
		p.scores[i] = dot(p.theta, x[i*q:])
	}
	return nil
}

// loss returns the log loss on the rows that the path leaves out.
func (p *forwardPath) loss() (total float64) {
	for i, score := range p.scores {
		if p.fold[i] == p.left {
			total += float64(p.weights[i] * arith.LogLoss(score, p.y[i]))
		}
	}
	return total
}
