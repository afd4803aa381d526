package pbnb

import (
	"errors"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/section"
)

func (f *Fit) particles() (*rule.Cloud, error) {
	if f.rule().inner() == nil || f.path == nil {
		return nil, errors.New("this fit has no particles: fit a Gibbs learner to get some, and for a trial state its Prior")
	}
	return f.path, nil
}

// Coefficients summarises the coefficients of Posterior.Classes[class]. It
// returns none for a class that has no weight in the vote.
func (f *Fit) Coefficients(class int) ([]section.Coefficient, error) {
	path, err := f.particles()
	if err != nil {
		return nil, err
	}
	if class < 0 || class >= len(path.Classes) {
		return nil, fmt.Errorf("Coefficients(%d): want a class from 0 to %d", class, len(path.Classes)-1)
	}
	quantiles := path.Quantiles(class, 0.05, 0.5, 0.95)
	if quantiles == nil {
		return nil, nil
	}
	var coefficients []section.Coefficient
	basis, encoder := path.Classes[class].Basis, &f.core.Encoder
	names := basis.Names(encoder)
	for j, q := range quantiles {
		coefficients = append(coefficients, section.Coefficient{
			Name: names[j], Trees: basis.IsTrees(encoder, j),
			Lower: q[0], Median: q[1], Upper: q[2],
		})
	}
	return coefficients, nil
}

// ParticleWeights returns the weight that each particle has in the vote. They
// sum to 1.
func (f *Fit) ParticleWeights() ([]float64, error) {
	path, err := f.particles()
	if err != nil {
		return nil, err
	}
	var weights []float64
	for _, rung := range path.Voting().Rungs {
		for _, block := range rung.Blocks {
			for _, w := range block.Weights {
				weights = append(weights, rung.Weight*w)
			}
		}
	}
	return weights, nil
}

// AtRung returns the rule in which Posterior.Rungs[rung] votes alone. It has no
// certificates, since the fit's do not cover a rung that is picked after the run.
// Those of [BoundBuilder.AlongLadder] do.
func (f *Fit) AtRung(rung int) (*Rule, error) {
	path, err := f.particles()
	if err != nil {
		return nil, err
	}
	if rung < 0 || rung >= len(path.Rungs) {
		return nil, fmt.Errorf("AtRung(%d): want a rung from 0 to %d", rung, len(path.Rungs)-1)
	}
	r := f.core.Record
	r.Certificates = nil
	r.Provenance.Settings = setting.Appended(r.Provenance.Settings, learn.Setting{
		Name:  "rung",
		Value: fmt.Sprintf("number %d alone, picked after the fit", rung),
	})
	r.Form = rule.Form{Cloud: path.Only(rung)}
	return &Rule{core: rule.New(r), history: f.history}, nil
}
