package rule

import (
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/formula"
)

// Offset says what a linear score is compared with.
type Offset string

// The three families of Pellatt and Sun are all sign(φ·θ − offset).
const (
	CutoffOffset Offset = ""      // c(x), as in (14).
	LogitOffset  Offset = "logit" // The logit of c(x), as in Example 2.
	NoOffset     Offset = "none"  // Zero, as in (33).
)

// At returns the offset of a row whose cutoff is c.
func (o Offset) At(c float64) float64 {
	switch o {
	case LogitOffset:
		return formula.Logit(c)
	case NoOffset:
		return 0
	}
	return c
}

// Class is a family of linear rules sign(φ(x)·θ − offset).
type Class struct {
	Basis  encode.Basis `json:"basis"`
	Offset Offset       `json:"offset,omitempty"`
}

// Features returns φ for each row, one after another, and each row's offset.
func (c Class) Features(rows Batch) (phi, offset []float64) {
	q := len(c.Basis)
	phi, offset = make([]float64, rows.Len()*q), make([]float64, rows.Len())
	for i, cutoff := range rows.Cutoff {
		c.Basis.Expand(phi[i*q:(i+1)*q], rows.Row(i))
		offset[i] = c.Offset.At(cutoff)
	}
	return phi, offset
}

func (c Class) check(width int) error {
	if c.Offset != CutoffOffset && c.Offset != LogitOffset && c.Offset != NoOffset {
		return fmt.Errorf("a class has the unknown offset %q", c.Offset)
	}
	return c.Basis.Check(width)
}
