package gibbs

import (
	"context"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/logit"
	"github.com/pbnb/pbnb/pbnb/internal/model"
	"github.com/pbnb/pbnb/pbnb/internal/split"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/sampler"
)

const (
	// maxInformedTerms limits a class whose prior is learnt, since that takes
	// time cubic in its size.
	maxInformedTerms = 1000
	// Where the evidence chooses the deviations, it starts from freeSpread. The
	// constant keeps constantSpread, which allows for a rare outcome.
	freeSpread, constantSpread = 0.4, 3
	// guidedMargin widens a guided class's prior, which shapes no decision. Being
	// narrower than the start costs it in proportion to the ratio of the
	// variances, and being wider only in proportion to its logarithm.
	guidedMargin = 3
)

// inform sets the class's prior from a logit on the preparation rows and, if the
// group is guided, its start from one on all the fitted rows. Neither logit reads
// more than most rows.
func (g Group) inform(ctx context.Context, p learn.Problem, e *encode.Encoder, c *class, most int) error {
	if len(c.Basis) > maxInformedTerms {
		return fmt.Errorf("the class has %d coefficients, and an informed prior allows %d: use fewer predictors, or a prior that is not informed", len(c.Basis), maxInformedTerms)
	}
	margin := 1.0
	if g.Guided {
		margin = guidedMargin
	}
	view, err := model.NewView(e, p.Cases())
	if err != nil {
		return err
	}
	preparation, _ := p.Preparation()
	prior, err := view.Logit(ctx, p, c.Basis, preparation, most, g.ridge(e, c.Basis, margin))
	if err != nil {
		return err
	}
	start := prior
	if g.Guided {
		if start, err = view.Logit(ctx, p, c.Basis, split.All(p.Len()), most, g.ridge(e, c.Basis, 1)); err != nil {
			return err
		}
		c.guide = newGuide(prior, start)
	}
	if c.prior, err = sampler.NormalPrecision(start.Mean, start.Precision); err != nil {
		return fmt.Errorf("the rows do not pin the logit down, so give it a narrower Normal or a lower degree: %w", err)
	}
	return nil
}

// ridge returns the prior of the group's logit. The margin is that of
// [logit.Ridge].
func (g Group) ridge(e *encode.Encoder, basis encode.Basis, margin float64) logit.Ridge {
	sd, groups := g.deviations(len(basis)), make([]int, len(basis))
	if !g.Spread.Set {
		sd[0] = constantSpread * g.Constant.Or(1)
		for j := 1; j < len(basis); j++ {
			sd[j], groups[j] = freeSpread, termGroup(e, basis[j])
		}
	}
	return logit.Ridge{SD: sd, Groups: groups, Margin: margin}
}

// termGroup numbers the terms that share a deviation: the monomials of each
// degree, the local features, and the indicators.
func termGroup(e *encode.Encoder, term []int) int {
	switch e.Variables[term[0]].Kind {
	case encode.Bump, encode.Stump:
		return encode.MaxDegree + 1
	case encode.Level, encode.Missing:
		return encode.MaxDegree + 2
	}
	return len(term)
}
