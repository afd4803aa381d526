package gibbs

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// Gaussian is one class with the prior N(Mean, Factor·Factor′).
type Gaussian struct {
	problem.Class
	Encoder  *encode.Encoder
	View     rule.View // The one to learn by.
	Mean     []float64
	Factor   *mat.TriDense // Lower triangular.
	Warnings []string
	Findings []problem.Screening
}

// GaussianErr says why the group does not state a [Gaussian].
func (g Group) GaussianErr() error {
	var p setting.Mistakes
	p.Add(g.Err())
	p.Check(g.classCount() == 1, "%s: a normal posterior has one class, and this has %d: "+
		"give one degree, or Stumps, or one count of Bumps", g, g.classCount())
	p.Check(g.Family == Normal && !g.Guided && g.Trends == nil, "%s: a normal posterior needs a normal prior, "+
		"so it cannot be Uniform, Laplace, Guided, Rising or Falling: use Gibbs for those", g)
	return p.Err()
}

// Gaussian builds the group's one class from the preparation rows.
func (g Group) Gaussian(ctx context.Context, p learn.Problem, o job.Options) (n Gaussian, err error) {
	if n.Encoder, err = encodeFor(p, []Group{g}); err != nil {
		return n, err
	}
	s, err := newSetup(ctx, p, n.Encoder, []Group{g}, o)
	if err != nil {
		return n, err
	}
	c := s.classes[0]
	n.Class = c.Class
	n.View = s.view
	n.Warnings = s.warnings
	n.Factor = mat.NewTriDense(len(c.Basis), mat.Lower, nil)
	n.Findings = s.findings
	if !g.Informed {
		var spread []float64
		n.Mean, spread = g.moments(c)
		for j, sd := range spread {
			n.Factor.SetTri(j, j, sd)
		}
		return n, nil
	}
	var factor arith.Cholesky
	if !factor.Factorize(c.logit.Precision) || !factor.Factorize(factor.Inverse()) {
		return n, errors.New("the rows do not pin the logit down, so give it a narrower Normal or a lower degree")
	}
	n.Mean, n.Factor = c.logit.Mean, factor.Lower()
	return n, nil
}
