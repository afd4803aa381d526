package gibbs

import (
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/form"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

const (
	// DefaultParticles is the number of particles of each class.
	DefaultParticles = 512
	// The default leaves out a class of bumps that has more terms than this, or
	// whose features on all the rows would be more numbers than that.
	mostBumpTerms, mostBumpValues = 200, 50_000_000
	// guidedTop is the last λ for guided classes on 500 rows and few variables.
	guidedTop = 250
	// fewTerms is the size of the largest cubic that counts as few columns.
	fewTerms = 35
)

// defaultPriors returns the classes for n rows whose predictors are encoded in
// this way: a linear score, and bumps as fine as the number of columns allows.
// It must not look at the certified rows, since it chooses the prior.
func defaultPriors(e *encode.Encoder, n int, choice Choice) []Group {
	linear := int(e.PolynomialTerms(1))
	if linear > maxInformedTerms {
		return []Group{{Offset: form.Logit, Spread: setting.Some(0.2), Constant: setting.Some(5.0)}}
	}
	if choice == Tightest {
		return []Group{{Informed: true}} // Guidance would widen the bound.
	}
	plain := Group{Degrees: setting.Some([]int{1}), Informed: true, Guided: true}
	curved, counts, bumps := plain, []int{4}, 4*e.Smooth()
	switch e.Smooth() {
	case 1:
		counts, bumps = []int{5, 8}, 8
	case 2:
		counts, curved.Pairs, bumps = []int{5, 8}, true, 8*8
	case 3:
		counts, curved.Pairs, bumps = []int{5}, true, 3*5*5
	}
	curved.Bumps = setting.Some(counts)
	if terms := linear + bumps; bumps == 0 || terms > mostBumpTerms || float64(terms)*float64(n) > mostBumpValues {
		return []Group{plain}
	}
	return []Group{curved}
}

// usualLadder describes the default ladder, which reaches higher with √n.
type usualLadder struct {
	top float64
	// short is for guided classes. They start near their posterior, so a few
	// adaptive steps do. Others need the paper's many.
	short bool
}

func defaultLadder(groups []Group, e *encode.Encoder, n int) usualLadder {
	u := usualLadder{top: PaperTop, short: !slices.ContainsFunc(groups, func(g Group) bool { return !g.Guided })}
	if u.short {
		// With many variables, a high λ would fit the noise that the ridge left out.
		u.top = guidedTop / math.Sqrt(max(e.PolynomialTerms(1)/10, 1))
	} else if e.PolynomialTerms(3) > fewTerms {
		u.top /= 2
	}
	u.top = math.Round(u.top * math.Sqrt(float64(n)/500))
	return u
}

func (u usualLadder) ladder() Ladder {
	if u.short {
		return Ladder{UpTo: setting.Some(u.top)}
	}
	return Ladder{Segments: PaperSegments(u.top)}
}
