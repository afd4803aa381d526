package trainers

import (
	"cmp"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// This file puts the regressions of a trial's arms together into one model.

// A share is an arm's regression, with the factor by which it enters an effect.
type share struct {
	armFit
	factor float64
	trees  int // Their variable.
}

// model returns each treatment's regression less the control's, and less its cost.
func (l effectLearner) model(fits []armFit) (*rule.Model, error) {
	shares := make([]share, len(fits))
	for arm, f := range fits {
		shares[arm] = share{armFit: f, factor: f.target.Scale}
		if f.trees != nil {
			shares[arm].trees = l.encoder.AddTrees(*f.trees)
		}
	}
	var effects rule.Effects
	for arm, s := range shares {
		if arm == payoff.Control {
			continue
		}
		parts := []share{s}
		if len(shares) == 1 {
			parts[0].factor *= 2
		} else {
			parts = append(parts, shares[payoff.Control])
			parts[1].factor *= -1
		}
		effect, err := l.effect(arm, parts)
		if err != nil {
			return nil, err
		}
		effects = append(effects, effect)
	}
	return &rule.Model{Encoder: *l.encoder, Form: rule.Form{Effects: effects}}, nil
}

// effect returns a treatment's gain, given the shares that its effect is the sum of.
func (l effectLearner) effect(arm int, shares []share) (rule.Effect, error) {
	q := 1
	if slices.ContainsFunc(shares, func(s share) bool { return s.ridge.Varies }) {
		q = len(l.Basis)
	}
	sum := linearSum{basis: slices.Clone(l.Basis[:q]), mean: make([]float64, q), covariance: mat.NewSymDense(q, nil)}
	// The arms' targets add up to 0, so the errors of any two go against each other.
	dependence := 1.0
	if arms := float64(len(l.trial.Scores)); len(shares) > 1 {
		dependence = arms / (arms - 1)
	}
	for _, s := range shares {
		sum.add(s, dependence)
	}
	cost := l.cost(arm, &sum)
	gain, err := sum.gaussian()
	return rule.Effect{Gain: gain, Cost: cost}, err
}

// cost takes a treatment's cost off a sum, and returns it as coefficients of the same features. A cost that
// varies is known and need not be learnt, but only if the rule may read its columns. Else its mean stands in.
func (l effectLearner) cost(arm int, sum *linearSum) []float64 {
	preparation, _ := l.problem.Preparation()
	costs, weights := sampling.Pick(l.trial.Costs[arm], preparation), sampling.Pick(problem.Weights(l.problem), preparation)
	mean := costs[0]
	if slices.Min(costs) < slices.Max(costs) && arith.Sum(weights) > 0 {
		mean = arith.Mean(costs, weights)
	}
	sum.mean[0] -= mean
	scale := cmp.Or(slices.Max(costs)-slices.Min(costs), 1)
	j, readable := l.encoder.AddFormula(l.trial.CostFormulas[arm], mean, scale)
	if readable {
		sum.fix(j, -scale)
	}
	coefficients := make([]float64, len(sum.basis))
	coefficients[0] = mean
	if readable {
		coefficients[len(coefficients)-1] = scale
	}
	return coefficients
}

// linearSum is a linear score with a normal posterior. Its last coefficients may be fixed.
type linearSum struct {
	basis      encode.Basis
	mean       []float64
	covariance *mat.SymDense // Of the others.
}

func (sum *linearSum) fix(variable int, coefficient float64) {
	sum.basis, sum.mean = append(sum.basis, []int{variable}), append(sum.mean, coefficient)
}

// add takes in one arm's share, with its covariance multiplied by a factor.
func (sum *linearSum) add(s share, dependence float64) {
	q := sum.covariance.SymmetricDim()
	if !s.ridge.Varies {
		q = 1
	}
	for j := range q {
		sum.mean[j] += float64(s.factor * s.posterior.Mean[j])
		for k := j; k < q; k++ {
			sum.covariance.SetSym(j, k, sum.covariance.At(j, k)+float64(dependence*s.factor*s.factor*s.posterior.Covariance.At(j, k)))
		}
	}
	sum.mean[0] += float64(s.factor * (s.target.Centre/s.target.Scale - s.treeMean))
	if s.armFit.trees != nil {
		sum.fix(s.trees, s.factor)
	}
}

// fixedSpread stands for the spread of a coefficient that has none, as a share of the constant's.
const fixedSpread = 1e-12

func (sum *linearSum) gaussian() (rule.Gaussian, error) {
	var factor arith.Cholesky
	if !factor.Factorize(sum.covariance) {
		return rule.Gaussian{}, errors.New("the regression of the effects broke down numerically: " +
			"look for extreme values in the rewards or the propensities")
	}
	lower, free := factor.Lower(), sum.covariance.SymmetricDim()
	g := rule.Gaussian{Class: rule.Class{Basis: sum.basis, Offset: rule.NoOffset}, Mean: sum.mean}
	for k := range sum.basis {
		spread := fixedSpread * lower.At(0, 0)
		if k < free {
			spread = lower.At(k, k)
		}
		g.Diagonal = append(g.Diagonal, spread)
		for j := k + 1; j < len(sum.basis); j++ {
			below := 0.0
			if j < free {
				below = lower.At(j, k)
			}
			g.Below = append(g.Below, below)
		}
	}
	return g, nil
}
