package bound

import (
	"errors"
	"fmt"
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// Moments is what the bounds that use the variance need to know about a loss f,
// which may be negative. Each moment is taken rule by rule and then averaged
// over ρ. These bounds all hold for every ρ at once.
type Moments struct {
	Mean float64 // The sample mean of f.
	// Variance is the unbiased sample variance of f, but for [Bennett] and
	// [Bernstein] it is the true variance or an upper limit on it.
	Variance   float64
	MeanSquare float64 // The sample mean of f², for [UnexpectedBernstein] only.
	KL         float64 // KL(ρ‖π), for a prior that was chosen without the sample.
	N          int     // The number of independent, identically distributed rows.
	// Low and High are the least and the greatest value that f could take,
	// known beforehand. Their distance is w in the formulas.
	Low, High float64
}

// Tuned is a bound at the best point of a grid, whose size it has paid for. The
// slopes hold that point fixed, and are what a descent on ρ needs.
type Tuned struct {
	Upper    float64 // The upper limit on the true mean.
	Eta      float64 // The chosen η.
	Tau      float64 // The chosen τ, or 0 if the sample variance was of no use.
	BySpread float64 // The slope of Upper in Variance, or in MeanSquare.
	ByKL     float64 // The slope of Upper in KL.
}

// Bennett returns the PAC-Bayes-Bennett bound (Wu, Masegosa, Lorenzen, Igel and
// Seldin), for the true variance V and an η > 0 fixed beforehand:
//
//	mean + V·(e^(ηw) − ηw − 1)/(ηw²) + (KL + ln(1/δ))/(ηn).
func Bennett(m Moments, eta, delta float64) (float64, error) {
	if err := m.check("Bennett", delta, positive("eta", eta)); err != nil {
		return 0, err
	}
	return m.tunedAt(eta, bennettFactor(eta, m.width()), m.Variance, -arith.Log(delta)).Upper, nil
}

// Bernstein returns the PAC-Bayes-Bernstein bound, which relaxes the middle
// term of [Bennett] to (e−2)·η·V. η must be fixed beforehand and at most 1/w.
func Bernstein(m Moments, eta, delta float64) (float64, error) {
	if err := m.check("Bernstein", delta, positive("eta", eta), within("eta", eta, 0, 1/m.width())); err != nil {
		return 0, err
	}
	return m.tunedAt(eta, bernsteinFactor(eta, m.width()), m.Variance, -arith.Log(delta)).Upper, nil
}

// EmpiricalBennett returns [Bennett] with Tolstikhin and Seldin's upper limit
// on the true variance for V,
//
//	V̂/(1−τ) + w²·(KL + ln(1/δ)) / (2(n−1)·τ(1−τ)),    0 < τ < 1.
//
// Each is taken at δ/2, and at the best point of a geometric grid that depends
// only on n, δ and w (Wu, Masegosa, Lorenzen, Igel and Seldin). It beats the kl
// bounds when the loss varies much less than a coin with the same mean.
func EmpiricalBennett(m Moments, delta float64) (Tuned, error) {
	if err := m.check("EmpiricalBennett", delta); err != nil {
		return Tuned{}, err
	}
	return m.empirical(bennettFactor, math.Inf(1), delta), nil
}

// EmpiricalBernstein is [EmpiricalBennett] with [Bernstein] in place of
// [Bennett], and is never below it. Tolstikhin and Seldin state a closed form
// that relaxes this minimum over the grid.
func EmpiricalBernstein(m Moments, delta float64) (Tuned, error) {
	if err := m.check("EmpiricalBernstein", delta); err != nil {
		return Tuned{}, err
	}
	return m.empirical(bernsteinFactor, 1/m.width(), delta), nil
}

// UnexpectedBernstein returns the bound of Mhammedi, Grünwald and Guedj. With
// b = High and Q̂ = MeanSquare, it is the least over η = 1/(2b), …, 1/(2^k·b) of
//
//	mean + Q̂·(−ηb − ln(1−ηb))/(ηb²) + (KL + ln(k/δ))/(ηn),
//
// where k = ⌈log₂(½√(n/ln(1/δ)))⌉, or 1 if that is less. It needs only
// f ≤ b with b > 0, and does not read Low or Variance.
func UnexpectedBernstein(m Moments, delta float64) (Tuned, error) {
	err := named("UnexpectedBernstein", positive("High", m.High), within("Mean", m.Mean, -math.MaxFloat64, m.High),
		nonNegative("MeanSquare", m.MeanSquare), nonNegative("KL", m.KL), checkRows(m.N), checkDelta(delta))
	if err != nil {
		return Tuned{}, err
	}
	count := gridSize(math.Sqrt(float64(m.N)/-arith.Log(delta))/2, 2)
	logTerm := arith.Log(count) - arith.Log(delta)
	best := Tuned{Upper: math.Inf(1)}
	for i, x := 0.0, 0.5; i < count; i, x = i+1, x/2 {
		if t := m.tunedAt(x/m.High, logRemainder(-x)/(x*m.High), m.MeanSquare, logTerm); t.Upper < best.Upper {
			best = t
		}
	}
	return best, nil
}

// gridRatio is the spacing of the grids for τ and η.
const gridRatio = 1.05

// empirical joins the limit on the variance to a bound on the mean whose
// variance term has the given factor, for η up to maxEta.
func (m Moments) empirical(factor func(eta, width float64) float64, maxEta, delta float64) Tuned {
	n := float64(m.N)
	w := m.width()
	logTerm := math.Ln2 - arith.Log(delta)

	s := math.Sqrt((n-1)/logTerm + 1)
	taus := gridSize((s+1)/2, gridRatio)
	variance, bestTau := above(w*w/4, 0), 0.0
	for i, tau := 0.0, 1/(s+1); i < taus; i, tau = i+1, tau*gridRatio {
		if v := m.varianceAt(tau, logTerm+arith.Log(taus)); v < variance {
			variance, bestTau = v, tau
		}
	}

	// The grid for ηw runs from the best value at the largest variance to the
	// best at the smallest. The source writes both ends with Lambert's W.
	first := solveRising(func(x float64) float64 { return float64(x*arith.Expm1(x)) - expRemainder(x) }, 4*logTerm/n)
	last := solveRising(func(x float64) float64 { return expRemainder(x) / x }, (n-1)/(2*logTerm))
	etas := gridSize(last/first, gridRatio)
	logTerm += arith.Log(taus * etas)
	best := Tuned{Upper: math.Inf(1)}
	for i, eta := 0.0, min(first/w, maxEta); i < etas && eta <= maxEta; i, eta = i+1, eta*gridRatio {
		if t := m.tunedAt(eta, factor(eta, w), variance, logTerm); t.Upper < best.Upper {
			best = t
		}
	}

	if bestTau == 0 {
		best.BySpread = 0
		return best
	}
	best.Tau = bestTau
	best.BySpread /= 1 - bestTau
	best.ByKL += best.BySpread * w * w / (2 * (n - 1) * bestTau)
	return best
}

// tunedAt returns mean + factor·spread + (KL + logTerm)/(ηn), the shape that
// all these bounds share.
func (m Moments) tunedAt(eta, factor, spread, logTerm float64) Tuned {
	byKL := 1 / (eta * float64(m.N))
	margin := float64((m.KL + logTerm) * byKL)
	if spread > 0 { // The factor may have overflowed.
		margin += float64(factor * spread)
	}
	return Tuned{Upper: above(m.Mean, margin), Eta: eta, BySpread: factor, ByKL: byKL}
}

// varianceAt returns the limit on the true variance that [EmpiricalBennett] states.
func (m Moments) varianceAt(tau, logTerm float64) float64 {
	w := m.width()
	return above((m.Variance+w*w*(m.KL+logTerm)/(2*float64(m.N-1)*tau))/(1-tau), 0)
}

func (m Moments) width() float64 { return m.High - m.Low }

func bennettFactor(eta, width float64) float64 {
	return expRemainder(eta*width) / (eta * width) / width
}

func bernsteinFactor(eta, _ float64) float64 { return (math.E - 2) * eta }

// expRemainder returns e^x − 1 − x, accurately also for small x.
func expRemainder(x float64) float64 {
	if math.Abs(x) > 0.01 {
		return arith.Expm1(x) - x
	}
	return logRemainder(arith.Expm1(x))
}

// gridSize returns how many steps of the ratio cover the span, and at least 1.
func gridSize(span, ratio float64) float64 {
	return max(1, math.Ceil(arith.Log(span)/arith.Log(ratio)))
}

// solveRising returns the x in (0, 64) at which a rising f reaches goal.
func solveRising(f func(float64) float64, goal float64) float64 {
	low, high := 0.0, 64.0
	for range 60 {
		if middle := (low + high) / 2; f(middle) < goal {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

func (m Moments) check(call string, delta float64, more ...error) error {
	if err := checkSpan(m.Low, m.High); err != nil {
		return fmt.Errorf("bound.%s: Low and High: %w", call, err)
	}
	return named(call, within("Mean", m.Mean, m.Low, m.High), nonNegative("Variance", m.Variance),
		nonNegative("KL", m.KL), checkRows(m.N), checkDelta(delta), errors.Join(more...))
}
