package ensemble

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// A Method is a bound on the loss of a weighted majority vote. Each holds for
// all weights at once, and for any number of classes. In the formulas g is the
// weighted mean loss of the voters, t the rate at which both of a pair err, x
// the rate at which exactly one does, and ⁺ and ⁻ mark PAC-Bayes-kl limits.
type Method string

// The bounds. The last four bound E(Z−μ)²/(1/2−μ)² in different ways, and each
// has paid for choosing μ from the data.
const (
	// FirstOrder is 2g⁺. It is blind to how the voters' errors cancel.
	FirstOrder Method = "first order"
	// Tandem is 4t⁺ (Masegosa, Lorenzen, Igel and Seldin).
	Tandem Method = "tandem"
	// Disagreement is 4g⁺ − 2x⁻.
	Disagreement Method = "disagreement"
	// CTandem is the C-bound (t⁺ − (g⁻)²)/(t⁻ − g⁺ + 1/4).
	CTandem Method = "C-tandem"
	// C1 is the C-bound 1 − (1−2g⁺)²/(1−2x⁻) (Germain and others).
	C1 Method = "C1"
	// C2 is the C-bound at its worst over a joint region for t and x.
	C2 Method = "C2"
	// CCTND uses limits on t and g, which do not involve μ (Wu and others).
	CCTND Method = "CCTND"
	// CCPBB uses PAC-Bayes-Bennett, at δ/400 for a grid of 400 values of μ.
	CCPBB Method = "CCPBB"
	// CCPBUB uses PAC-Bayes-Unexpected-Bernstein, on the same grid.
	CCPBUB Method = "CCPBUB"
	// CCPBSkl uses PAC-Bayes-split-kl (Wu and Seldin), with δ/3 for each of the
	// three limits that serve every μ.
	CCPBSkl Method = "CCPBSkl"
)

// methods lists the bounds in the order in which they are reported.
var methods = []Method{FirstOrder, Tandem, Disagreement, CTandem, C1, C2, CCTND, CCPBB, CCPBUB, CCPBSkl}

func (m Method) check() error {
	if slices.Contains(methods, m) {
		return nil
	}
	var names []string
	for _, known := range methods {
		names = append(names, string(known))
	}
	return fmt.Errorf("no bound is called %q: %s", m, setting.Hint(string(m), names))
}

// hasGradient reports whether weights can be optimised for the bound.
func (m Method) hasGradient() bool { return m != CTandem && m != C1 && m != C2 }

func (m Method) depth() depth {
	switch m {
	case FirstOrder:
		return firstOrderDepth
	case Tandem, CTandem, CCTND:
		return tandemDepth
	case CCPBB:
		return varianceDepth
	default:
		return pairDepth
	}
}

// applies reports why the bound cannot be computed from the ballots, if so.
func (m Method) applies(b *Ballots, s *statistics) error {
	if err := m.check(); err != nil || m == FirstOrder {
		return err
	}
	if b.lossWeights != nil && m != Tandem {
		return fmt.Errorf("the %s bound does not take loss weights: use FirstOrder or Tandem", m)
	}
	if s.m == 0 {
		return fmt.Errorf("%w: voters %s and %s have no out-of-bag row in common, and the %s bound scores every "+
			"pair: train each voter on fewer rows, add rows that no voter was trained on, or use FirstOrder",
			ErrUnscored, b.voters[s.scarcest[0]], b.voters[s.scarcest[1]], m)
	}
	if s.m == 1 && m == CCPBB {
		return fmt.Errorf("a pair of voters has one out-of-bag row in common, "+
			"and the %s bound needs two for a variance: use Tandem", m)
	}
	return nil
}
