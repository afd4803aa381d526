package bound_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
)

// A limit is one end of a bound, turned so that it grows as the bound loosens.
type limit struct {
	name   string
	margin bound.Inequality
	traits trait
}

type trait int

const (
	fixedRule trait = 1 << iota // It refuses a divergence.
	relaxesKL                   // It is never below PAC-Bayes-kl.
	onGrid                      // Its grid moves with n and δ, so it is monotone only over large steps.
	unbounded                   // It takes SubGaussian for MaxLoss.
)

func tempered(f func(bound.Evidence, float64, float64) (float64, error)) bound.Inequality {
	return func(e bound.Evidence, delta float64) (float64, error) {
		return f(e, 40/(e.MaxLoss+math.Sqrt(8*e.SubGaussian)), delta)
	}
}

func at[T any](parameter float64, f func(bound.Evidence, float64, float64) (T, error)) func(bound.Evidence, float64) (T, error) {
	return func(e bound.Evidence, delta float64) (T, error) { return f(e, parameter, delta) }
}

func spaced(f func(bound.Evidence, float64, float64, float64) (float64, error)) bound.Inequality {
	return tempered(func(e bound.Evidence, lambda, delta float64) (float64, error) { return f(e, lambda, 1.5, delta) })
}

// mirrored reflects a lower limit in the empirical risk.
func mirrored(f bound.Inequality) bound.Inequality {
	return func(e bound.Evidence, delta float64) (float64, error) {
		lower, err := f(e, delta)
		return 2*e.Risk - lower, err
	}
}

// wide returns the empirical risk plus an interval's width.
func wide(f func(bound.Evidence, float64) (bound.Interval, error)) bound.Inequality {
	return func(e bound.Evidence, delta float64) (float64, error) {
		interval, err := f(e, delta)
		return e.Risk + interval.Upper - interval.Lower, err
	}
}

// moments describes a loss with the evidence's mean and a third of a coin's variance.
func moments(e bound.Evidence) bound.Moments {
	variance := e.Risk * (e.MaxLoss - e.Risk) / 3
	return bound.Moments{Mean: e.Risk, Variance: variance, MeanSquare: variance + e.Risk*e.Risk, KL: e.KL, N: e.N, High: e.MaxLoss}
}

func tuned(f func(bound.Moments, float64) (bound.Tuned, error)) bound.Inequality {
	return func(e bound.Evidence, delta float64) (float64, error) {
		t, err := f(moments(e), delta)
		return t.Upper, err
	}
}

func atEta(f func(bound.Moments, float64, float64) (float64, error)) bound.Inequality {
	return func(e bound.Evidence, delta float64) (float64, error) { return f(moments(e), 0.3/e.MaxLoss, delta) }
}

var limits = []limit{
	{"Hoeffding", bound.Hoeffding, fixedRule},
	{"KLBound", bound.KLBound, fixedRule},
	{"OccamKL", bound.OccamKL, 0},
	{"OccamHoeffding", bound.OccamHoeffding, 0},
	{"OccamFastRate", bound.OccamFastRate, 0},
	{"PACBayesKL", bound.PACBayesKL, 0},
	{"PACBayesKLInterval", wide(bound.PACBayesKLInterval), 0},
	{"McAllester", bound.McAllester, relaxesKL},
	{"RefinedPinsker", bound.RefinedPinsker, relaxesKL},
	{"Quadratic", bound.Quadratic, relaxesKL},
	{"PACBayesLambda", at(0.7, bound.PACBayesLambda), relaxesKL},
	{"PACBayesHoeffding", at(0.1, bound.PACBayesHoeffding), 0},
	{"Theorem7a", tempered(bound.Theorem7a), unbounded},
	{"Theorem7aLower", mirrored(tempered(bound.Theorem7aLower)), unbounded},
	{"Theorem7c", tempered(bound.Theorem7c), 0},
	{"Theorem8c", tempered(bound.Theorem8c), unbounded},
	{"Theorem8Interval", tempered(func(e bound.Evidence, lambda, delta float64) (float64, error) {
		return wide(at(lambda, bound.Theorem8Interval))(e, delta)
	}), unbounded},
	{"Theorem7b", func(e bound.Evidence, delta float64) (float64, error) {
		return bound.Theorem7b(e, 0.2*float64(e.N)/e.MaxLoss, delta)
	}, 0},
	{"Theorem9a", at(1.5, bound.Theorem9a), unbounded},
	{"Theorem9aLower", mirrored(at(1.5, bound.Theorem9aLower)), unbounded},
	{"Theorem9b", spaced(bound.Theorem9b), unbounded},
	{"Theorem9bLower", mirrored(spaced(bound.Theorem9bLower)), unbounded},
	{"Theorem9c", at(1.5, bound.Theorem9c), 0},
	{"Theorem9d", spaced(bound.Theorem9d), 0},
	{"Theorem9Interval", wide(at(1.5, bound.Theorem9Interval)), unbounded},
	{"Theorem11a", bound.Theorem11a, 0},
	{"Theorem11aInterval", wide(bound.Theorem11aInterval), 0},
	{"Theorem11bInterval", wide(bound.Theorem11bInterval), 0},
	{"Theorem11a", func(e bound.Evidence, delta float64) (float64, error) {
		return bound.Lemma1(e, bound.Theorem11a, delta)
	}, relaxesKL},
	{"Corollary12Lower", mirrored(func(e bound.Evidence, delta float64) (float64, error) {
		return bound.Corollary12Lower(e, bound.Theorem11a, e.Risk, e.MaxLoss, delta)
	}), 0},
	{"PACBayesSplitKL", func(e bound.Evidence, delta float64) (float64, error) {
		p := e.Risk / e.MaxLoss
		return bound.PACBayesSplitKL(bound.Segments{Knots: []float64{0, e.MaxLoss / 3, e.MaxLoss}, Means: []float64{p, p}, N: e.N}, e.KL, delta)
	}, relaxesKL},
	{"Bennett", atEta(bound.Bennett), 0},
	{"Bernstein", atEta(bound.Bernstein), 0},
	{"EmpiricalBennett", tuned(bound.EmpiricalBennett), onGrid},
	{"EmpiricalBernstein", tuned(bound.EmpiricalBernstein), onGrid},
	{"UnexpectedBernstein", tuned(bound.UnexpectedBernstein), onGrid},
}

// forEvidence calls check on seeded evidence that spans many orders of magnitude.
func forEvidence(count int, check func(e bound.Evidence, delta float64)) {
	rng := rand.New(rand.NewPCG(4, 11))
	between := func(low, high float64) float64 { return low * math.Pow(high/low, rng.Float64()) }
	for i := range count {
		e := bound.Evidence{KL: between(0.01, 1000), N: int(between(2, 1e7)), MaxLoss: between(1e-3, 1e7)}
		e.Risk = e.MaxLoss * []float64{0, between(1e-6, 1), rng.Float64(), rng.Float64(), 1}[i%5]
		check(e, between(1e-6, 0.3))
	}
}

func (l limit) at(e bound.Evidence, delta float64) float64 {
	if l.traits&fixedRule != 0 {
		e.KL = 0
	}
	return must(l.margin(e, delta))
}

func TestBoundsLoosenWithLessEvidence(t *testing.T) {
	for _, l := range limits {
		step := 2.0
		if l.traits&onGrid != 0 {
			step = 30
		}
		moved := false
		forEvidence(150, func(e bound.Evidence, delta float64) {
			// Beyond B a limit says nothing, and need not be monotone.
			at := func(e bound.Evidence, delta float64) float64 { return min(l.at(e, delta), e.MaxLoss) }
			base, slack := at(e, delta), 1e-9*e.MaxLoss
			more, further := e, e
			more.N *= int(step)
			further.KL *= step
			if !(base >= e.Risk) || !(at(more, delta) <= base+slack) || !(at(further, delta) >= base-slack) || !(at(e, delta/step/step) >= base-slack) {
				t.Errorf("%s at %+v, δ = %g is %g; with more rows %g, more KL %g, less δ %g",
					l.name, e, delta, base, at(more, delta), at(further, delta), at(e, delta/step/step))
			}
			moved = moved || at(more, delta) < base && at(e, delta/step/step) > base && (l.traits&fixedRule != 0 || at(further, delta) > base)
		})
		if !moved {
			t.Errorf("%s ignores n, δ or KL", l.name)
		}
	}
}

func TestRelaxationsAreNeverTighter(t *testing.T) {
	forEvidence(300, func(e bound.Evidence, delta float64) {
		order := func(what string, tight, loose float64) {
			if !(tight <= loose+1e-11*e.MaxLoss) {
				t.Errorf("%s at %+v, δ = %g: %g is above %g", what, e, delta, tight, loose)
			}
		}
		exact := must(bound.PACBayesKLInterval(e, delta))
		for _, l := range limits {
			if l.traits&relaxesKL != 0 {
				order(l.name, exact.Upper, l.at(e, delta))
			}
		}
		atBest := must(bound.PACBayesLambda(e, must(bound.BestLambda(e, delta)), delta))
		order("the best λ", atBest, must(bound.Quadratic(e, delta))*(1+1e-9))
		order("the quadratic form", must(bound.Quadratic(e, delta)), atBest*(1+1e-9))
		order("Theorem 11(a)", must(bound.Theorem11a(e, delta)), exact.Upper)
		order("Theorem 11(b)", must(bound.Theorem11a(e, delta)), must(bound.Theorem11bInterval(e, delta)).Upper)
		order("Occam", must(bound.OccamKL(e, delta)), min(must(bound.OccamHoeffding(e, delta)), must(bound.OccamFastRate(e, delta))))
		order("empirical Bernstein", must(tuned(bound.EmpiricalBennett)(e, delta)), must(tuned(bound.EmpiricalBernstein)(e, delta)))
		order("Bernstein", must(atEta(bound.Bennett)(e, delta)), must(atEta(bound.Bernstein)(e, delta)))
		nineA, nineC := must(bound.Theorem9a(e, 1.3, delta)), must(bound.Theorem9c(e, 1.3, delta))
		for heat := 1.01; heat < 1e9; heat *= 1.7 {
			order("Theorem 9(a)", nineA, must(bound.Theorem9b(e, heat/e.MaxLoss, 1.3, delta)))
			order("Theorem 9(c)", nineC, must(bound.Theorem9d(e, heat/e.MaxLoss, 1.3, delta)))
		}
	})
}

func TestBoundsFollowTheUnitOfPayoff(t *testing.T) {
	const rate = 137.5
	for _, l := range limits {
		forEvidence(40, func(e bound.Evidence, delta float64) {
			converted := e
			converted.Risk, converted.MaxLoss = rate*e.Risk, rate*e.MaxLoss
			near(t, l.name, l.at(converted, delta), rate*l.at(e, delta), 1e-8)
		})
	}
}

func TestSubGaussianMatchesTheBoundedFormItGeneralises(t *testing.T) {
	// At r = B/2 and a small λ, Catoni's form gains almost nothing on Hoeffding's.
	e := bound.Evidence{Risk: 3, KL: 7, N: 90000, MaxLoss: 6}
	tails := bound.Evidence{Risk: 3, KL: 7, N: 90000, SubGaussian: 6 * 6 / 8.0}
	for _, l := range limits {
		got, err := l.margin(tails, 0.05)
		if (err == nil) != (l.traits&unbounded != 0) {
			t.Errorf("%s with unbounded losses: error %v", l.name, err)
		} else if err == nil {
			near(t, l.name, got, l.at(e, 0.05), 1e-4)
		}
	}
}

func TestExtremesAreFinite(t *testing.T) {
	for _, l := range limits {
		for _, n := range []int{1, 2, 1e9} {
			for _, risk := range []float64{0, 5e-324, 2, 7} {
				for _, kl := range []float64{0, 1e6} {
					for _, delta := range []float64{1e-300, 0.05, 1 - 1e-12} {
						e := bound.Evidence{Risk: risk, KL: kl, N: n, MaxLoss: 7}
						if got := l.at(e, delta); !(got >= risk) || math.IsInf(got, 0) {
							t.Errorf("%s at %+v, δ = %g is %g", l.name, e, delta, got)
						}
					}
				}
			}
		}
	}
}

func TestIllegalEvidenceIsRefusedByName(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	type arguments struct {
		risk, kl, maxLoss, delta float64
		n                        int
	}
	for _, a := range []arguments{
		{}, {nan, 0, 1, 0.1, 9}, {1.5, 0, 1, 0.1, 9}, {inf, 0, 1, 0.1, 9}, {-0.1, 0, nan, 0.1, 9},
		{0.1, -1, 1, 0.1, 9}, {0.1, nan, 1, 0.1, 9}, {0.1, inf, 1, 0.1, 9},
		{0, 0, 0, 0.1, 9}, {0.1, 0, -1, 0.1, 9}, {0.1, 0, inf, 0.1, 9},
		{0.1, 0, 1, 0, 9}, {0.1, 0, 1, 1, 9}, {0.1, 0, 1, 95, 9}, {0.1, 0, 1, nan, 9},
		{0.1, 0, 1, 0.1, 0}, {0.1, 0, 1, 0.1, -3},
	} {
		for _, l := range limits {
			_, err := l.margin(bound.Evidence{Risk: a.risk, KL: a.kl, N: a.n, MaxLoss: a.maxLoss}, a.delta)
			if err == nil || !strings.HasPrefix(err.Error(), "bound."+l.name+":") {
				t.Errorf("%s at %+v: error %v", l.name, a, err)
			}
		}
	}
}

func second[T any](_ T, err error) error { return err }

func TestIllegalParametersAreRefused(t *testing.T) {
	nan := math.NaN()
	e := bound.Evidence{Risk: 0.2, KL: 3, N: 50, MaxLoss: 2}
	one, two := []float64{1}, []float64{0.5, 0.5}
	unit := [][]float64{{1, 0}, {0, 1}}
	_, _, slopeErr := bound.InvertKLSlopes(0.3, 0.3)
	_, _, bestErr := bound.Best(e, 0.1)
	for i, err := range []error{
		slopeErr, bestErr,
		second(bound.KLBernoulli(-0.1, 0.5)), second(bound.InvertKLUpper(0.5, -1)), second(bound.InvertKLLower(nan, 1)),
		second(bound.Radius(1, 0, 0.1)), second(bound.Xi(0)),
		second(bound.Hoeffding(e, 0.1)), second(bound.KLBound(e, 0.1)),
		second(bound.FiniteClass(e, bound.OccamKL, 0, 0.1)), second(bound.FiniteClass(e, bound.OccamKL, 9, 2)), second(bound.FiniteClass(e, nil, 2, 0.1)),
		second(bound.PACBayesLambda(e, 2, 0.1)), second(bound.PACBayesHoeffding(e, nan, 0.1)),
		second(bound.Theorem7a(e, 0, 0.1)), second(bound.Theorem7b(e, -1, 0.1)), second(bound.Theorem8Interval(e, nan, 0.1)),
		second(bound.Theorem9b(e, 0.5, 2, 0.1)), second(bound.Theorem9d(e, 9, 1, 0.1)), second(bound.Theorem9c(e, nan, 0.1)),
		second(bound.Lemma1(e, nil, 0.1)), second(bound.Corollary12Lower(e, bound.Theorem11a, 1, -1, 0.1)),
		second(bound.RowsNeeded(e, bound.Theorem11a, nan, 0.1)), second(bound.RowsNeeded(e, bound.Hoeffding, 1, 0.1)),
		second(bound.Bernstein(moments(e), 0.51, 0.1)),
		second(bound.Split(one, one)), second(bound.Split(one, []float64{2, 0})), second(bound.Split(one, []float64{0, 0.5})),
		second(bound.SplitKL(bound.Segments{}, 0.1)), second(bound.SplitKL(bound.Segments{Knots: []float64{0, 1}, Means: two, N: 5}, 0.1)),
		second(bound.Betting(nil, 0, 1, 0.1)), second(bound.BettingLower([]float64{nan}, 0, 1, 0.1)), second(bound.BettingInterval(one, 1, 1, 0.1)),
		second(bound.Betting(one, 0, math.Inf(1), 0.1)), second(bound.Betting(one, 0, 0.9, 0.1)), second(bound.BettingRowsNeeded(one, 0, 1, nan, 0.1)),
		second(bound.KLDiscrete(one, two)), second(bound.KLDiscrete([]float64{0.5, 0.4}, two)), second(bound.KLDiscrete(two, []float64{1, 1})),
		second(bound.KLNormal(nil, nil, nil, nil)), second(bound.KLNormal(one, []float64{0}, one, one)), second(bound.KLLaplace([]float64{nan}, one, one, one)),
		second(bound.KLNormalFull(two, nil, two, unit)), second(bound.KLNormalFull(two, [][]float64{{1}, {0, 1}}, two, unit)),
		second(bound.KLNormalFull(two, [][]float64{{1, 0.5}, {0, 1}}, two, unit)), second(bound.KLNormalFull(two, unit, two, [][]float64{{1, 2}, {2, 1}})),
		second(bound.KLParticles(two, one, 0)), second(bound.KLParticles([]float64{1, 1}, two, 0)), second(bound.KLParticles(one, one, nan)),
	} {
		if err == nil {
			t.Errorf("call %d was accepted", i)
		}
	}
}

// near fails the test unless got is within a relative tolerance of want.
func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
		t.Errorf("%s = %.15g, want %.15g", what, got, want)
	}
}
