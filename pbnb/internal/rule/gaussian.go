package rule

import (
	"errors"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/kernel"
	"github.com/pbnb/pbnb/pbnb/internal/store"
)

// Gaussian is the vote of the linear rules θ ~ N(Mean, LL′), for a lower
// triangular L. Its majority is the rule θ = Mean.
type Gaussian struct {
	Class    Class        `json:"class"`
	Mean     store.Floats `json:"mean"`
	Diagonal store.Floats `json:"diagonal"` // Of L.
	// Below holds the rest of L, column after column, or nothing if that is 0.
	Below store.Floats `json:"below,omitempty"`
}

func (g *Gaussian) check(width int) error {
	if err := g.Class.check(width); err != nil {
		return err
	}
	q := len(g.Class.Basis)
	if len(g.Mean) != q || len(g.Diagonal) != q || len(g.Below) != 0 && len(g.Below) != q*(q-1)/2 {
		return errors.New("the normal posterior does not fit its class")
	}
	if slices.ContainsFunc(g.Diagonal, func(sd float64) bool { return !(sd > 0) }) {
		return errors.New("the normal posterior has a spread that is not positive")
	}
	return nil
}

func (g *Gaussian) voter() BatchVoter { return g }

// Shares implements [BatchVoter]. A share is Φ(margin/‖L′φ‖).
func (g *Gaussian) Shares(dst []float64, rows Batch) {
	q := len(g.Mean)
	features, offsets := g.Class.Features(rows)
	for i, offset := range offsets {
		phi, below := features[i*q:(i+1)*q], g.Below
		var score, variance float64
		for k, v := range phi {
			spread := float64(v * g.Diagonal[k])
			if len(below) > 0 {
				for j, later := range phi[k+1:] {
					spread += float64(later * below[j])
				}
				below = below[q-k-1:]
			}
			score += float64(v * g.Mean[k])
			variance += float64(spread * spread)
		}
		share := formula.NormalCDF((score - offset) / math.Sqrt(variance))
		// A tiny margin rounds to one half, and rounding must not settle a
		// decision. These comparisons also catch a share that is NaN.
		switch acts := kernel.Acts(phi, g.Mean, offset); {
		case acts && !(share > 0.5):
			share = math.Nextafter(0.5, 1)
		case !acts && !(share <= 0.5):
			share = 0.5
		}
		dst[i] = share
	}
}
