package ensemble

import (
	"context"
	"errors"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/job"
)

// A Comparison sets several weightings of the same voters side by side.
type Comparison struct {
	// Name is for the user to set. A figure groups comparisons of one name.
	Name string
	// Equal is the vote with equal weights, under the builder's bound.
	Equal Weighting
	// Optimised holds a vote for each bound that was minimised.
	Optimised []Weighting
	// TestRows is the number of rows behind each TestLoss, or 0 for none.
	TestRows int
}

// A Weighting is one vote of a [Comparison].
type Weighting struct {
	Method      Method // The bound of the certificate.
	Weights     []float64
	Certificate bound.Certificate
	TestLoss    float64
}

// Compare optimises weights for each of the bounds, by default [FirstOrder] and
// [Tandem], and scores those votes and the equally weighted one on test
// ballots, which may be nil. The pairs are scored only once.
func (b VoteBuilder) Compare(
	ctx context.Context, ballots, test *Ballots, bounds []Method, options ...job.Options,
) (*Comparison, error) {
	if len(bounds) == 0 {
		bounds = []Method{FirstOrder, Tandem}
	}
	builders := []VoteBuilder{b.EqualWeights()}
	for _, m := range bounds {
		builders = append(builders, Majority().Bound(m).Confidence(b.confidence))
		if err := Majority().Bound(m).Err(); err != nil {
			return nil, fmt.Errorf("Compare: %w", errors.Join(builders[0].Err(), err))
		}
	}
	s, err := builders[0].score(ctx, ballots)
	if err != nil {
		return nil, fmt.Errorf("Compare: %w", err)
	}
	o := job.Merge(options...)
	weightings := make([]Weighting, len(builders))
	for i, builder := range builders {
		if weightings[i], err = builder.weighting(ctx, ballots, s, test); err != nil {
			return nil, fmt.Errorf("Compare: %w", err)
		}
		o.Report("Choosing weights", float64(i+1)/float64(len(builders)))
	}
	return &Comparison{Equal: weightings[0], Optimised: weightings[1:], TestRows: test.rows()}, nil
}

func (b VoteBuilder) weighting(ctx context.Context, ballots *Ballots, s *statistics, test *Ballots) (Weighting, error) {
	v, err := b.weigh(ctx, ballots, s)
	if err != nil {
		return Weighting{}, err
	}
	limit, err := v.Bound(b.method)
	w := Weighting{Method: b.method, Weights: v.weights, Certificate: limit.Certificate}
	if err == nil && test != nil {
		w.TestLoss, err = v.Loss(test)
	}
	return w, err
}

// Certificates returns each optimised vote's certificate, and then that of
// equal weights. Each is about a different vote, which its Method names.
func (c *Comparison) Certificates() []bound.Certificate {
	if c == nil || c.Equal.Weights == nil {
		return nil
	}
	var certificates []bound.Certificate
	add := func(w Weighting, weights string) {
		w.Certificate.Method += ", " + weights
		certificates = append(certificates, w.Certificate)
	}
	for _, w := range c.Optimised {
		add(w, "at its own weights")
	}
	add(c.Equal, "at equal weights")
	return certificates
}

// RelativeLoss returns each optimised vote's test loss divided by that of equal
// weights. It is an error if there is nothing to divide by.
func (c *Comparison) RelativeLoss() ([]float64, error) {
	if c == nil || c.TestRows == 0 {
		return nil, errors.New("RelativeLoss: the comparison has no test rows: " +
			"give it test ballots, or a forest a holdout")
	}
	if c.Equal.TestLoss == 0 {
		return nil, fmt.Errorf("RelativeLoss: equal weights lose nothing on the %d test rows, so there is no ratio: "+
			"use more rows", c.TestRows)
	}
	ratios := make([]float64, len(c.Optimised))
	for i, w := range c.Optimised {
		ratios[i] = w.TestLoss / c.Equal.TestLoss
	}
	return ratios, nil
}
