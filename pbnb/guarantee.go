package pbnb

import (
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// BoundBuilder asks a fit for a certificate other than those it came with: by
// another method, or at another confidence. Nothing is fitted again.
//
// Each certificate holds by itself, for a method chosen before its result is
// seen. To quote the best of several methods, name them all in one
// [BoundBuilder.By], which pays for the choice.
type BoundBuilder struct {
	fit      *Fit
	question certify.Question
}

// Bound starts a question about one quantity: [bound.VoteGain], [bound.GibbsGain],
// [bound.GibbsPayoff], [bound.VoteRegret], [bound.GibbsRegret], or that of a constraint, such
// as [bound.ActionRate], which is about the first of that kind.
// A gain is over the baseline of the fit's headline.
// For any other baseline see [Certify].
func (f *Fit) Bound(of string) BoundBuilder { return BoundBuilder{f, certify.Question{Of: of}} }

// By names the method, by a constant such as [bound.MethodTheorem9] or as any
// certificate prints it. Given k of them, the certificate takes the tightest
// limits among them, each at δ/k. The default is the method of the fit's
// headline. These rest on the training rows, and serve the randomised rule's
// regret, its payoff (through Corollary 12) and the vote's regret (through
// Lemma 1):
//
//   - "Theorem 11(a)", "Theorem 11(b)", "Theorem 9", "PAC-Bayes-kl" and "split-kl"
//     give intervals.
//   - "Theorem 9(a)" to "Theorem 9(d)", with α = 1.05, "PAC-Bayes-lambda",
//     "McAllester" and "refined Pinsker" give upper limits.
//   - So do "empirical Bennett", "empirical Bernstein" and "unexpected Bernstein",
//     which gain when most regrets are far below the largest possible.
//   - "Theorem 8", an interval, and "Theorem 7(a)" to "Theorem 7(c)" are indicative
//     unless λ was fixed by [GibbsBuilder.LambdaInPayoffUnits].
//
// "PAC-Bayes on the gain" serves the randomised rule's gain and payoff. With a
// holdout, "aimed bets" serves the vote's gain, "betting bound" its gain and
// regret, and "kl bound" and "Hoeffding" its regret.
func (b BoundBuilder) By(methods ...string) BoundBuilder {
	b.question.By = slices.Clone(methods)
	return b
}

// Confidence sets the probability with which the certificate holds. The default
// is the fit's.
func (b BoundBuilder) Confidence(level float64) BoundBuilder {
	b.question.Confidence = setting.Some(level)
	return b
}

// MaxPayoff declares U_max for [bound.GibbsPayoff]: no case, seen or not, has a
// payoff of greater size. It is needed only if both actions' payoffs under one
// outcome read columns. Otherwise the largest regret implies a range.
func (b BoundBuilder) MaxPayoff(largest float64) BoundBuilder {
	b.question.MaxPayoff = setting.Some(largest)
	return b
}

// Err returns every problem with the question, or why the fit cannot answer it.
func (b BoundBuilder) Err() error {
	_, err := answer(b, func(a certify.Answer) (any, error) { return nil, a.Err() })
	return err
}

// answer puts the question to the fit's guarantee, and reads the reply.
func answer[T any](b BoundBuilder, read func(certify.Answer) (T, error)) (none T, err error) {
	if b.fit.rule().inner() == nil {
		return none, rule.ErrNoRule
	}
	a, err := b.fit.guarantee.Ask(b.question, &b.fit.core.Record)
	if err != nil {
		return none, err
	}
	return read(a)
}

// Certificate returns the certificate that was asked for.
func (b BoundBuilder) Certificate() (bound.Certificate, error) {
	return answer(b, certify.Answer.Certificate)
}

// Each returns one certificate for each method that applies to the fit, with the
// headline's first, or for each that applies of those named in By. It is for
// comparing methods: the least of these limits is not itself a certificate.
func (b BoundBuilder) Each() ([]bound.Certificate, error) {
	return answer(b, certify.Answer.Each)
}

// AlongLadder returns a certificate of [bound.GibbsRegret] for each of
// Posterior.Rungs, as if it voted alone. δ is divided among the rungs, so they
// all hold together, and you may pick one for [Fit.AtRung] after seeing them.
func (b BoundBuilder) AlongLadder() ([]bound.Certificate, error) {
	return answer(b, certify.Answer.AlongLadder)
}

// MarginPart is one cause of the distance from an estimate to its limit.
type MarginPart struct {
	Name   string
	Nats   float64 // What it adds to n times the bound's radius.
	Amount float64 // Its share of the margin, in proportion to Nats, in payoff units.
}

// Parts divides the margin of Theorem 11(a) on [bound.GibbsRegret], from the
// estimate to the upper limit, among the three terms of its radius.
func (b BoundBuilder) Parts() ([]MarginPart, error) {
	nats, err := answer(b, certify.Answer.Radius)
	if err != nil {
		return nil, err
	}
	c, err := b.Certificate()
	if err != nil {
		return nil, err
	}
	var parts []MarginPart
	for i, name := range []string{"learning from the rows (KL)", "confidence (ln 1/δ)", "holding at every λ (ln ξ(n))"} {
		parts = append(parts, MarginPart{name, nats[i], (*c.Upper - c.Estimate) * nats[i] / (nats[0] + nats[1] + nats[2])})
	}
	return parts, nil
}
