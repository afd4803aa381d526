package problem

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

const (
	// maxPilotTerms limits the logit behind a guard, whose time is cubic in its size.
	maxPilotTerms = 300
	// foresightRows is how many of the pilot's rows the guess from foresight is worth.
	foresightRows = 50
	// typicalLoss is the most of its wealth that the bet may risk on the median row.
	// Where stakes are all alike, a bolder bet would bar every row.
	typicalLoss = 1.0 / 3
)

// pilotBasis returns the terms of a plain logit on the preparation rows.
func (p *Problem) pilotBasis() (*encode.Encoder, encode.Basis, error) {
	encoder, err := Encode(p, p.preparation, encode.Options{Clip: Clip})
	if err != nil {
		return nil, nil, err
	}
	return encoder, encode.Linear(sampling.All(min(encoder.Width(), maxPilotTerms))), nil
}

// Guard returns the guard of a rule that keeps to one action, given the problem
// without it and the number of held-out rows.
//
// The bet κ = √(2·ln(1/δ)/(n·v)) suits n certified rows on which the gain has the
// variance v. The guard is part of the prior, so v is that of a plain logit on the
// preparation rows. Any κ gives a valid certificate.
func (p *Problem) Guard(ctx context.Context, stay int, held float64) (*payoff.Guard, error) {
	encoder, basis, err := p.pilotBasis()
	if err != nil {
		return nil, err
	}
	class := rule.Class{Basis: basis, Offset: rule.LogitOffset}
	view, err := rule.NewView(encoder, p.ballot.Cases)
	if err != nil {
		return nil, err
	}
	pilot, err := FitLogit(ctx, view, p, class.Basis, p.preparation, LogitCells/len(class.Basis), PlainRidge(len(class.Basis)))
	if err != nil {
		return nil, err
	}
	shares, err := p.ballot.Vote(ctx, &rule.Model{Encoder: *encoder, Form: rule.Form{Cloud: rule.Single(class, pilot.Mean)}})
	if err != nil {
		return nil, err
	}
	s := p.statement
	rows := sampling.Pick(s.Fitted, p.preparation)
	prepared := certify.NewSample("", s.Book, rows, sampling.Pick(shares, p.preparation))
	prepared.Design = sampling.Design{} // The variance wanted is that of a row.
	variance := prepared.Guesses(s.Book.Spec, 0.01)[stay].Variance
	// A pilot on few rows may hardly ever leave. Taken at its word, it would bar the
	// real rule from all but the smallest stakes. So lean toward perfect foresight.
	for j := range prepared.Shares {
		if prepared.Shares[j] = 0; prepared.First[j] > prepared.Second[j] {
			prepared.Shares[j] = 1
		}
	}
	variance += (prepared.Guesses(s.Book.Spec, 0.01)[stay].Variance - variance) * foresightRows / float64(foresightRows+len(p.preparation))
	n, nats := held, -arith.Log(1-s.Terms.Confidence)
	if held == 0 {
		n, nats = float64(len(p.certified)), nats+3 // About what a divergence adds.
	}
	var risks []float64
	for _, r := range sampling.Pick(s.Book.Rows, rows) {
		first, second := r.Leaving(stay)
		risks = append(risks, max(-first, -second, 0))
	}
	slices.Sort(risks)
	return payoff.NewGuard(stay, min(math.Sqrt(2*nats/(n*cmp.Or(variance, 1))), typicalLoss/risks[len(risks)/2])), nil
}
