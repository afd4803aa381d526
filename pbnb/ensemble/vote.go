package ensemble

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/internal/trees"
	"github.com/pbnb/pbnb/pbnb/job"
)

// A VoteBuilder describes a weighted majority vote. Start from [Majority].
type VoteBuilder struct {
	method     Method
	fixed      bool      // The weights are not optimised.
	weights    []float64 // Nil, if fixed, for equal weights.
	confidence float64
}

// Majority describes the vote whose weights minimise the tandem bound at 95%
// confidence, under a uniform prior on the voters.
func Majority() VoteBuilder { return VoteBuilder{method: Tandem, confidence: 0.95} }

// Bound sets the vote's headline bound, which its weights minimise unless they
// are given. The default is [Tandem]. The three C-bounds need given weights.
func (b VoteBuilder) Bound(m Method) VoteBuilder {
	b.method = m
	return b
}

// Weights gives each voter's weight, in place of optimising them. They must sum
// to 1, and may have been chosen on the same ballots.
func (b VoteBuilder) Weights(weights ...float64) VoteBuilder {
	b.fixed, b.weights = true, append([]float64{}, weights...)
	return b
}

// EqualWeights gives every voter the same weight, as an ordinary forest does.
func (b VoteBuilder) EqualWeights() VoteBuilder {
	b.fixed, b.weights = true, nil
	return b
}

// Confidence sets 1−δ for each bound. The default is 0.95.
func (b VoteBuilder) Confidence(level float64) VoteBuilder {
	b.confidence = level
	return b
}

// Err returns every problem with the settings.
func (b VoteBuilder) Err() error {
	errs := []error{setting.Confidence(b.confidence)}
	if err := b.method.check(); err != nil {
		errs = append(errs, fmt.Errorf("Bound: %w", err))
	} else if !b.fixed && !b.method.hasGradient() {
		errs = append(errs, fmt.Errorf("Bound(%s): weights are not optimised for the C-bounds: "+
			"give Weights or EqualWeights, or use CCTND, which rests on the same inequality", b.method))
	}
	if b.weights != nil {
		errs = append(errs, checkDistribution("Weights", b.weights))
	}
	return errors.Join(errs...)
}

func checkDistribution(call string, weights []float64) error {
	for i, w := range weights {
		if !(w >= 0) {
			return fmt.Errorf("%s: weight %d is %g: want a number from 0 to 1", call, i+1, w)
		}
	}
	// Wide enough for weights that were printed to six places or kept in float32.
	if sum := arith.Sum(weights); !(math.Abs(sum-1) <= 1e-6*float64(len(weights))) {
		return fmt.Errorf("%s: the %d weights sum to %g: want 1, so divide each by their sum", call, len(weights), sum)
	}
	return nil
}

// A Vote is a weighted majority vote, with the evidence for its bounds.
type Vote struct {
	weights    []float64
	method     Method
	confidence float64
	ballots    *Ballots
	statistics *statistics
	estimate   float64 // The loss of the vote on the ballots.
}

// Fit scores every voter and every pair on the ballots, and chooses weights.
func (b VoteBuilder) Fit(ctx context.Context, ballots *Ballots, options ...job.Options) (*Vote, error) {
	o := job.Merge(options...)
	o.Report("Scoring pairs of voters", 0)
	s, err := b.score(ctx, ballots)
	if err != nil {
		return nil, err
	}
	o.Report("Choosing weights", 0.5)
	defer o.Report("Choosing weights", 1)
	return b.weigh(ctx, ballots, s)
}

func (b VoteBuilder) score(ctx context.Context, ballots *Ballots) (*statistics, error) {
	if err := errors.Join(b.Err(), ballots.check(true)); err != nil {
		return nil, err
	}
	if voters := len(ballots.voters); voters > trees.MaxTrees {
		return nil, fmt.Errorf("%d voters on %d rows: want at most %d voters, since every pair is scored; "+
			"are voters and rows swapped?", voters, ballots.rows(), trees.MaxTrees)
	}
	return count(setting.Context(ctx), ballots)
}

func (b VoteBuilder) weigh(ctx context.Context, ballots *Ballots, s *statistics) (*Vote, error) {
	if err := b.method.applies(ballots, s); err != nil {
		return nil, err
	}
	v := Vote{method: b.method, confidence: b.confidence, ballots: ballots, statistics: s}
	voters := len(ballots.voters)
	switch {
	case !b.fixed:
		weights, err := optimiser{s, b.method, 1 - b.confidence}.minimise(setting.Context(ctx))
		if err != nil {
			return nil, err
		}
		return v.with(weights), nil
	case b.weights == nil:
		return v.with(slices.Repeat([]float64{1}, voters)), nil
	case len(b.weights) != voters:
		return nil, fmt.Errorf("Weights: %d weights for %d voters: want one for each", len(b.weights), voters)
	}
	return v.with(b.weights), nil
}

// with returns the vote whose weights are in the given proportions.
func (v Vote) with(weights []float64) *Vote {
	v.weights = floats.ScaleTo(make([]float64, len(weights)), 1/arith.Sum(weights), weights)
	v.estimate = v.ballots.meanLoss(v.ballots.winners(v.weights))
	return &v
}

func (v *Vote) check(call string) error {
	if v == nil || v.ballots == nil {
		return fmt.Errorf("%s: the vote is empty: make it with Majority().Fit", call)
	}
	return nil
}

// Weights returns each voter's weight. They sum to 1.
func (v *Vote) Weights() []float64 {
	if v == nil {
		return nil
	}
	return slices.Clone(v.weights)
}

// A Bound is a certificate for a vote's loss, with what went into it.
type Bound struct {
	Certificate bound.Certificate
	Gibbs       float64 // g: the weighted mean of the voters' losses.
	Tandem      float64 // t: the weighted mean loss of pairs that err together; 0 for FirstOrder.
	KL          float64 // The divergence of the weights from equal ones.
	Mu          float64 // The offset that a Chebyshev-Cantelli bound chose.
}

// Bound evaluates any bound at the vote's weights, whichever they were chosen
// for. The certificate's estimate is the loss of the vote among the voters
// that are out of bag on each row.
//
// Each bound holds by itself. To quote the least of k, divide δ by k.
func (v *Vote) Bound(m Method) (Bound, error) {
	if err := v.check("Bound"); err != nil {
		return Bound{}, err
	}
	if err := m.applies(v.ballots, v.statistics); err != nil {
		return Bound{}, fmt.Errorf("Bound: %w", err)
	}
	c := calculator{summary: v.statistics.summarise(v.weights, m.depth()), delta: 1 - v.confidence}
	l := c.limit(m)
	scale := v.ballots.maxLoss
	certificate := bound.Certificate{
		Of: bound.VoteRegret, Method: string(m), Rows: c.m, Sample: "the fewest rows that score a pair of voters",
		Confidence: v.confidence, Estimate: v.estimate, Upper: new(scale * rate(l.value)),
	}
	if m == FirstOrder {
		certificate.Rows = c.n
		certificate.Sample = "the fewest rows that score a voter"
	}
	return Bound{certificate, scale * c.moment[gibbs], scale * c.moment[tandem], c.moment[divergence], l.mu}, c.err
}

// Certificates returns the headline bound, and then every other that applies.
func (v *Vote) Certificates() []bound.Certificate {
	if v == nil {
		return nil
	}
	var certificates []bound.Certificate
	for i, m := range append([]Method{v.method}, methods...) {
		if b, err := v.Bound(m); err == nil && (i == 0 || m != v.method) {
			certificates = append(certificates, b.Certificate)
		}
	}
	return certificates
}

// Prune returns the vote of the heaviest voters alone, with their weights
// scaled to sum to 1 and the others' set to 0. Its bounds are computed afresh
// under the prior on all the voters, which pays for choosing among them. So
// the number to keep may be chosen by looking at the bounds.
func (v *Vote) Prune(keep int) (*Vote, error) {
	if err := v.check("Prune"); err != nil {
		return nil, err
	}
	if keep < 1 || keep > len(v.weights) {
		return nil, fmt.Errorf("Prune(%d): want to keep from 1 to all %d voters", keep, len(v.weights))
	}
	order := sampling.All(len(v.weights))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(v.weights[b], v.weights[a]) })
	weights := make([]float64, len(order))
	for _, i := range order[:keep] {
		weights[i] = v.weights[i]
	}
	return v.with(weights), nil
}

// Predict returns the class of most weight on each row, as an index into the
// ballots' Classes. The ballots must come from the same voters, in the same
// order, and hold a prediction in every row from each voter that has weight.
func (v *Vote) Predict(ballots *Ballots) ([]int, error) {
	winners, err := v.winners("Predict", ballots, false)
	if err != nil {
		return nil, err
	}
	classes := make([]int, len(winners))
	for r, w := range winners {
		classes[r] = int(w) - 1
	}
	return classes, nil
}

// Loss returns the share of the rows on which [Vote.Predict] errs, or the mean
// cost of its mistakes if the ballots have loss weights.
func (v *Vote) Loss(ballots *Ballots) (float64, error) {
	winners, err := v.winners("Loss", ballots, true)
	if err != nil {
		return 0, err
	}
	return ballots.meanLoss(winners), nil
}

func (v *Vote) winners(call string, b *Ballots, needLabels bool) ([]code, error) {
	if err := v.check(call); err != nil {
		return nil, err
	}
	if err := b.check(needLabels); err != nil {
		return nil, fmt.Errorf("%s: %w", call, err)
	}
	if len(b.voters) != len(v.weights) {
		return nil, fmt.Errorf("%s: the ballots have %d voters, and the vote %d: want the same voters",
			call, len(b.voters), len(v.weights))
	}
	for i, name := range b.voters {
		if want := v.ballots.voters[i]; name != want && slices.Contains(v.ballots.voters, name) {
			return nil, fmt.Errorf("%s: voter %d is %s, where the vote has %s: want the same voters in the same order",
				call, i+1, name, want)
		}
	}
	for r, row := range b.votes {
		for i, vote := range row {
			if vote == unscored && v.weights[i] > 0 {
				return nil, fmt.Errorf("%s: voter %s has no prediction for row %d: "+
					"want new rows, which every voter predicts", call, b.voters[i], r+1)
			}
		}
	}
	return b.winners(v.weights), nil
}
