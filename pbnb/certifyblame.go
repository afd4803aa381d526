package pbnb

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// blame returns an error about the rows that were kept, with the numbers that they have in the whole table.
//
// The readers count the rows that they are given, and those that were left out may well be unreadable.
// So it reads again, with a sound row standing in for each of those.
func (b CertifyBuilder) blame(ctx context.Context, err error, spec payoff.Spec, kept certify.Kept) error {
	if len(kept.Rows) == 0 || kept.Rows[len(kept.Rows)-1] == len(kept.Rows)-1 { // No row has moved.
		return err
	}
	const mostTries = 100
	for _, standIn := range kept.Rows[:min(len(kept.Rows), mostTries)] {
		if b.tryRows(ctx, spec, kept, []int{standIn}) != nil {
			continue
		}
		rows := slices.Repeat([]int{standIn}, kept.Whole.Len())
		for _, i := range kept.Rows {
			rows[i] = i
		}
		return cmp.Or(b.tryRows(ctx, spec, kept, rows), err)
	}
	return fmt.Errorf("%w (rows are counted without those that were left out, and the first is the table's row %d)", err, kept.Rows[0]+1)
}

// tryRows reads and decides some rows of the whole table, and returns the first error.
func (b CertifyBuilder) tryRows(ctx context.Context, spec payoff.Spec, kept certify.Kept, rows []int) error {
	scored, sources := kept.Take(rows)
	rewards, err := spec.Read(scored)
	if err != nil {
		return err
	}
	if _, err := b.conditions(rewards, sources[0]); err != nil {
		return err
	}
	for i, s := range sources {
		if _, err := s.Votes(ctx, rewards, sampling.All(len(rows))); err != nil {
			return fmt.Errorf("Certify: %s: %w", certify.Names(sources)[i], err)
		}
	}
	return nil
}
