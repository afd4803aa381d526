package gibbs

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/form"
	"github.com/pbnb/pbnb/pbnb/internal/model"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/sampler"
)

// class is one model class with its prior.
type class struct {
	model.Class
	// The sampler starts from these two. They are π(θ|k) and ln π(k), unless
	// there is a guide.
	prior     sampler.Prior
	logWeight float64
	guide     *guide
}

// buildClasses makes the classes of every group. Their priors read the
// preparation rows and no others. It may add variables to the encoding.
func buildClasses(ctx context.Context, p learn.Problem, e *encode.Encoder, groups []Group) ([]class, error) {
	var (
		all  []class
		logW []float64
	)
	for _, group := range groups {
		classes, err := group.classes(ctx, p, e)
		if err != nil && len(groups) > 1 {
			err = fmt.Errorf("%s: %w", group, err)
		}
		if err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		all, logW = append(all, classes...), append(logW, group.logWeights(classes)...)
	}
	normaliseLogs(logW, 0)
	names := map[string]int{}
	for i := range all {
		all[i].logWeight = logW[i]
		if names[all[i].Name]++; names[all[i].Name] > 1 {
			all[i].Name += fmt.Sprintf(" (%d)", names[all[i].Name])
		}
	}
	rest := all
	for _, group := range groups {
		if group.Guided {
			shareByEvidence(rest[:group.classCount()])
		}
		rest = rest[group.classCount():]
	}
	return all, nil
}

// normaliseLogs shifts logarithms so that their exponentials sum to e^total.
func normaliseLogs(logs []float64, total float64) {
	floats.AddConst(total-floats.LogSumExp(logs), logs)
}

// classes makes the group's classes, with their priors.
func (g Group) classes(ctx context.Context, p learn.Problem, e *encode.Encoder) ([]class, error) {
	classes, err := g.bases(p, e)
	if err != nil {
		return nil, err
	}
	// Evidence is comparable only on the same rows, so all classes thin alike.
	widest := slices.MaxFunc(classes, func(a, b class) int { return len(a.Basis) - len(b.Basis) })
	for i := range classes {
		c := &classes[i]
		switch {
		case g.Guided:
			c.Name += ", guided"
		case g.Informed:
			c.Name += ", informed"
		case g.Offset == form.Logit:
			c.Name += ", logistic"
		case g.Offset == form.None:
			c.Name += ", no cutoff"
		}
		if g.Informed {
			err = g.inform(ctx, p, e, c, model.LogitCells/len(widest.Basis))
		} else {
			c.prior, err = g.distribution(len(c.Basis))
		}
		if err != nil {
			return nil, err
		}
	}
	return classes, nil
}

// bases returns the group's classes without their priors.
func (g Group) bases(p learn.Problem, e *encode.Encoder) ([]class, error) {
	var (
		classes  []class
		mistakes setting.Mistakes
	)
	add := func(c model.Class, err error) {
		classes = append(classes, class{Class: c})
		mistakes.Add(err)
	}
	preparation, _ := p.Preparation()
	offset := g.Offset
	if g.Informed {
		offset = form.Logit
	}
	for _, degree := range g.polynomials() {
		add(model.Polynomial(p, e, degree, offset))
	}
	if g.Stumps.Set {
		add(model.Stumps(p, e, preparation, g.Stumps.Value, offset))
	}
	for _, count := range g.Bumps.Value {
		name := fmt.Sprintf("%d bumps", count)
		if g.Pairs && e.Smooth() > 1 {
			name = fmt.Sprintf("%d×%[1]d bumps", count)
		}
		basis, err := e.Bumps(p.Cases().Predictors, preparation, count, g.Pairs)
		add(model.NewClass(p, name, basis, offset), err)
	}
	return classes, mistakes.Err()
}

// deviations returns the spread of each of q coefficients, the constant first.
func (g Group) deviations(q int) []float64 {
	spread := slices.Repeat([]float64{g.Spread.Or(paperSpread)}, q)
	spread[0] *= g.Constant.Or(1)
	return spread
}

// distribution returns the prior on q coefficients, unless it is informed.
func (g Group) distribution(q int) (sampler.Prior, error) {
	zero, spread := make([]float64, q), g.deviations(q)
	switch g.Family {
	case Uniform:
		return sampler.Uniform(floats.ScaleTo(zero, -1, spread), spread)
	case Laplace:
		return sampler.Laplace(zero, spread)
	}
	return sampler.Normal(zero, spread)
}
