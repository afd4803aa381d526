package table

import (
	"math"
	"strconv"
)

// Rules of format 2 know some cells as the bare counts that their files store: Parquet's
// durations in microseconds or the like, and dates in Excel's East Asian and Thai formats
// as days since 1900. Their thresholds are on that scale, so that is what they are given.

// edition numbers the ways of reading. A recipe without one is of format 2.
const edition = 1

// counts holds what it takes to give a file's cells as they are stored.
type counts struct {
	perDay  map[string]float64 // By the name of a column of durations.
	serials map[string]float64 // As in cells.Sheet.
}

// markEdition tells each step of a loaded recipe whether it wants bare counts.
func (p *plan) markEdition() {
	for i := range p.Steps {
		p.Steps[i].bareCounts = p.Edition < edition && p.Steps[i].Kind == Number
	}
}

// count returns the value of a cell that stands for a stored count.
func (d *draft) count(cell string) (v float64, ok bool) {
	bare := d.like != nil && d.like.bareCounts
	perDay, isDuration := d.file.perDay[d.name]
	if !isDuration {
		v, ok = d.file.serials[cell]
		return v, ok && bare
	}
	v, err := strconv.ParseFloat(cell, 64)
	if err == nil && bare {
		// Division by a day may have cost the last of 16 digits.
		v, err = strconv.ParseFloat(strconv.FormatFloat(math.Round(v*perDay), 'g', 15, 64), 64)
	}
	return v, err == nil
}
