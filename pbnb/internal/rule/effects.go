package rule

import (
	"context"
	"errors"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/store"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// Effects is a trial's regression, with an entry for each treatment in the order of the actions. Its
// vote is that between the first treatment and the control.
type Effects []Effect

// Effect is the posterior of what one treatment earns over the control.
type Effect struct {
	// Gain is that amount, after the treatment's cost, as a linear score in the reward's units.
	Gain Gaussian `json:"gain"`
	// Cost gives the cost that was taken off, as coefficients of the same features.
	Cost store.Floats `json:"cost"`
}

func (e Effects) check(width int) error {
	for _, effect := range e {
		if err := effect.Gain.check(width); err != nil {
			return err
		}
		if effect.Gain.Class.Offset != NoOffset || len(effect.Cost) != len(effect.Gain.Mean) {
			return errors.New("a treatment's effect has an offset, or its cost does not fit its class")
		}
	}
	return nil
}

func (e Effects) voter() BatchVoter { return &e[0].Gain }

// Expectation is what a trial's model expects of some cases, by treatment and then by row.
type Expectation struct{ Gains, Costs [][]float64 }

// Expect returns that of a model whose form is [Effects].
func (m *Model) Expect(ctx context.Context, cases learn.Cases) (Expectation, error) {
	view, err := NewView(&m.Encoder, cases)
	if err != nil {
		return Expectation{}, err
	}
	effects, rows := m.Form.Effects, sampling.All(cases.Len())
	x := Expectation{payoff.NoActs(len(effects), len(rows)), payoff.NoActs(len(effects), len(rows))}
	return x, InBatches(ctx, len(rows), func(_, from, to int) {
		batch := view.Batch(rows[from:to])
		for k, effect := range effects {
			phi := make([]float64, len(effect.Cost))
			for i := range batch.Len() {
				effect.Gain.Class.Basis.Expand(phi, batch.Row(i))
				for j, v := range phi { // In the order of a vote's sum, so that the two agree in sign.
					x.Gains[k][from+i] += float64(v * effect.Gain.Mean[j])
					x.Costs[k][from+i] += float64(v * effect.Cost[j])
				}
			}
		}
	})
}

// Best returns the treatment with the greatest gain on row i, by its place among the treatments.
func (x Expectation) Best(i int) (best int) {
	for k, gains := range x.Gains {
		if gains[i] > x.Gains[best][i] {
			best = k
		}
	}
	return best
}

// payoffs returns the gains as payoffs that are the same whatever happens. The control earns 0.
func (x Expectation) payoffs() []payoff.Row {
	rows := make([]payoff.Row, len(x.Gains[0]))
	for i := range rows {
		row := make(payoff.Row, 0, len(x.Gains)+1)
		for _, gains := range x.Gains {
			row = append(row, [2]float64{gains[i], gains[i]})
		}
		rows[i] = slices.Insert(row, payoff.Control, [2]float64{})
	}
	return rows
}
