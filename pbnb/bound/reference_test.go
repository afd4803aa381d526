package bound_test

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pbnb/pbnb/pbnb/bound"
)

// The values in this test and the next come from the doc comments' formulas,
// typed into Python. The grids there were built with SciPy's lambertw.
func TestClosedFormsMatchPython(t *testing.T) {
	e := bound.Evidence{Risk: 0.21, KL: 4.2, N: 3000, MaxLoss: 3}
	fixed := bound.Evidence{Risk: 0.21, N: 3000, MaxLoss: 3}
	const delta = 0.04
	near(t, "Hoeffding", must(bound.Hoeffding(fixed, delta)), 0.27948606865625875, 1e-10)
	near(t, "FiniteClass", must(bound.FiniteClass(fixed, bound.Hoeffding, 50, delta)), 0.3134231513996964, 1e-10)
	near(t, "OccamHoeffding", must(bound.OccamHoeffding(e, delta)), 0.31549082300040276, 1e-10)
	near(t, "OccamFastRate", must(bound.OccamFastRate(e, delta)), 0.2806582483014561, 1e-10)
	near(t, "McAllester", must(bound.McAllester(e, delta)), 0.3448065658040435, 1e-10)
	near(t, "RefinedPinsker", must(bound.RefinedPinsker(e, delta)), 0.30556334322173917, 1e-10)
	near(t, "Quadratic", must(bound.Quadratic(e, delta)), 0.2944696474755908, 1e-10)
	near(t, "PACBayesLambda", must(bound.PACBayesLambda(e, 0.3, delta)), 0.29456943838922856, 1e-10)
	near(t, "PACBayesHoeffding", must(bound.PACBayesHoeffding(e, 0.3, delta)), 0.34722958608289406, 1e-10)

	// With no errors, the kl bounds are B·(1 − e^(−ε)).
	e.Risk, fixed.Risk = 0, 0
	near(t, "KLBound", must(bound.KLBound(fixed, delta)), 3*(1-math.Pow(delta, 1.0/3000)), 1e-10)
	near(t, "OccamKL", must(bound.OccamKL(e, delta)), 3*(1-math.Pow(delta*math.Exp(-4.2), 1.0/3000)), 1e-10)
	near(t, "PACBayesKL", must(bound.PACBayesKL(e, delta)), 3*(1-math.Pow(delta*math.Exp(-4.2)/2/math.Sqrt(3000), 1.0/3000)), 1e-10)
}

var lopsided = bound.Moments{Mean: 0.11, Variance: 0.013, MeanSquare: 0.0251, KL: 4.2, N: 3000, Low: -0.25, High: 1.5}

func TestVarianceBoundsMatchPython(t *testing.T) {
	const delta = 0.04
	near(t, "Bennett", must(bound.Bennett(lopsided, 0.3, delta)), 0.12058438178700896, 1e-10)
	near(t, "Bernstein", must(bound.Bernstein(lopsided, 0.3, delta)), 0.12104449449195495, 1e-10)
	bennett := must(bound.EmpiricalBennett(lopsided, delta))
	near(t, "EmpiricalBennett", bennett.Upper, 0.1359181638863702, 1e-10)
	near(t, "its η", bennett.Eta, 0.37858739654250595, 1e-10)
	near(t, "its τ", bennett.Tau, 0.36234042385634957, 1e-10)
	near(t, "EmpiricalBernstein", must(bound.EmpiricalBernstein(lopsided, delta)).Upper, 0.1374132302648784, 1e-10)
	unexpected := must(bound.UnexpectedBernstein(lopsided, delta))
	near(t, "UnexpectedBernstein", unexpected.Upper, 0.12526916249539427, 1e-10)
	near(t, "its η", unexpected.Eta, 1.0/3, 1e-10)
}

func TestSlopesMatchFiniteDifferences(t *testing.T) {
	const h = 1e-7
	for _, f := range []func(bound.Moments, float64) (bound.Tuned, error){bound.EmpiricalBennett, bound.EmpiricalBernstein, bound.UnexpectedBernstein} {
		spread, further := lopsided, lopsided
		spread.Variance += h
		spread.MeanSquare += h
		further.KL += 1e3 * h
		base := must(f(lopsided, 0.04))
		near(t, "BySpread", base.BySpread, (must(f(spread, 0.04)).Upper-base.Upper)/h, 1e-5)
		near(t, "ByKL", base.ByKL, (must(f(further, 0.04)).Upper-base.Upper)/(1e3*h), 1e-5)
	}
	for _, invert := range []func(p, eps float64) (float64, error){bound.InvertKLUpper, bound.InvertKLLower} {
		q := must(invert(0.13, 0.02))
		byP, byEps, err := bound.InvertKLSlopes(0.13, q)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "∂q/∂p", byP, (must(invert(0.13+h, 0.02))-q)/h, 1e-5)
		near(t, "∂q/∂ε", byEps, (must(invert(0.13, 0.02+h))-q)/h, 1e-5)
		for _, p := range []float64{0, 1} {
			if byP, _, err := bound.InvertKLSlopes(p, must(invert(p, 0.02))); err != nil || !(byP >= 0 && byP < 100) {
				t.Errorf("at p = %g, ∂q/∂p = %g, error %v", p, byP, err)
			}
		}
	}
}

// bigLog returns ln x to 200 bits, as 2^40 times the logarithm of its 2^40-th root.
func bigLog(x *big.Float) *big.Float {
	number := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(300) }
	root := number(0).Set(x)
	for range 40 {
		root.Sqrt(root)
	}
	u, power, sum := root.Sub(number(1), root), number(1), number(0)
	for k := 1.0; k < 9; k++ {
		sum.Sub(sum, number(0).Quo(power.Mul(power, u), number(k)))
	}
	return sum.Mul(sum, number(1<<40))
}

func bigKL(p, q float64) float64 {
	number := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(300) }
	term := func(a, b *big.Float) *big.Float { return a.Mul(a, bigLog(b.Quo(a, b))) }
	rest := func(v float64) *big.Float { return number(0).Sub(number(1), number(v)) }
	kl, _ := number(0).Add(term(number(p), number(q)), term(rest(p), rest(q))).Float64()
	return kl
}

func TestRoundingNeverTightensAnInverse(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 300 {
		p, eps := math.Pow(10, -12*rng.Float64()*rng.Float64()), math.Pow(10, -16*rng.Float64())
		if i%3 == 0 {
			p = 1 - p
		}
		for _, q := range []float64{must(bound.InvertKLUpper(p, eps)), must(bound.InvertKLLower(p, eps))} {
			if q < 1e-300 || q == 1 {
				continue
			}
			exact := bigKL(p, q)
			if inside := bigKL(p, math.Nextafter(q, p)); !(exact >= eps) || !(inside <= eps*(1+1e-10)) {
				t.Errorf("kl(%g‖%g) = %.17g and one float nearer %.17g: want them around %.17g", p, q, exact, inside, eps)
			}
			near(t, "KLBernoulli", must(bound.KLBernoulli(p, q)), exact, 3e-13)
		}
	}
}

func TestXiIsItsBinomialSum(t *testing.T) {
	for _, rows := range []int{1, 2, 3, 30, 10000, 10001, 60000} {
		n, want := float64(rows), 2.0 // The terms for k = 0 and k = n.
		for k := 1.0; k < n; k++ {
			want += math.Exp(combin.LogGeneralizedBinomial(n, k) + k*math.Log(k/n) + (n-k)*math.Log1p(-k/n))
		}
		near(t, "ξ", must(bound.Xi(rows)), want, 1e-9)
	}
}

func TestSplitRebuildsTheMean(t *testing.T) {
	s := must(bound.Split([]float64{-1, 0, 0.5, 3, 2}, []float64{-1, 0, 1, 3}))
	for j, want := range []float64{4.0 / 5, 2.5 / 5, 1.5 / 5} {
		near(t, "a segment's mean", s.Means[j], want, 1e-15)
	}
	s.N = 2e9
	limits := must(bound.PACBayesSplitKLInterval(s, 1, 0.05))
	if !(limits.Lower < 0.9 && limits.Upper > 0.9 && limits.Upper-limits.Lower < 1e-3) {
		t.Errorf("the interval is %v, want it close around the mean 0.9", limits)
	}
}

func TestDivergencesMatchIntegrals(t *testing.T) {
	integral := func(rho, prior distuv.LogProber) (kl float64) {
		const step = 1e-3
		for x := -30 + step/2; x < 30; x += step {
			kl += step * math.Exp(rho.LogProb(x)) * (rho.LogProb(x) - prior.LogProb(x))
		}
		return kl
	}
	mean, spread, priorMean, priorSpread := []float64{1, -0.3}, []float64{0.5, 1.4}, []float64{0.2, 0.4}, []float64{2, 0.9}
	var normal, laplace float64
	for i := range mean {
		normal += integral(distuv.Normal{Mu: mean[i], Sigma: spread[i]}, distuv.Normal{Mu: priorMean[i], Sigma: priorSpread[i]})
		laplace += integral(distuv.Laplace{Mu: mean[i], Scale: spread[i]}, distuv.Laplace{Mu: priorMean[i], Scale: priorSpread[i]})
	}
	near(t, "KLNormal", must(bound.KLNormal(mean, spread, priorMean, priorSpread)), normal, 1e-6)
	near(t, "KLLaplace", must(bound.KLLaplace(mean, spread, priorMean, priorSpread)), laplace, 1e-6)

	rho, _ := distmv.NewNormal(mean, mat.NewSymDense(2, []float64{0.5, 0.2, 0.2, 1.4}), nil)
	prior, _ := distmv.NewNormal(priorMean, mat.NewSymDense(2, []float64{2, -0.7, -0.7, 0.9}), nil)
	full := must(bound.KLNormalFull(mean, [][]float64{{0.5, 0.2}, {0.2, 1.4}}, priorMean, [][]float64{{2, -0.7}, {-0.7, 0.9}}))
	near(t, "KLNormalFull", full, distmv.KullbackLeibler{}.DistNormal(rho, prior), 1e-10)

	near(t, "KLDiscrete", must(bound.KLDiscrete([]float64{0.75, 0.25, 0}, []float64{0.25, 0.5, 0})), 0.75*math.Log(3)-0.25*math.Ln2, 1e-10)
}

func TestKLParticlesIsTheKLOfAnExactPosterior(t *testing.T) {
	prior, energies := []float64{0.5, 0.3, 0.2}, []float64{4, 1, 2.5}
	weights := make([]float64, 3)
	var z float64
	for i := range prior {
		z += prior[i] * math.Exp(-energies[i])
	}
	for i := range prior {
		weights[i] = prior[i] * math.Exp(-energies[i]) / z
	}
	near(t, "K̂", must(bound.KLParticles(weights, energies, math.Log(z))), must(bound.KLDiscrete(weights, prior)), 1e-10)
	near(t, "K̂ after a lucky Ẑ", must(bound.KLParticles(weights, energies, 0)), 0, 0)
}

func TestBestDividesDelta(t *testing.T) {
	e := bound.Evidence{Risk: 0.21, KL: 4.2, N: 3000, MaxLoss: 3}
	upper, index, err := bound.Best(e, 0.06, bound.McAllester, bound.Theorem11a, bound.Quadratic)
	if err != nil || index != 1 {
		t.Fatalf("index %d, error %v: want Theorem 11(a)", index, err)
	}
	near(t, "Best", upper, must(bound.Theorem11a(e, 0.02)), 1e-12)
	want := 5 - 2*math.Sqrt(2*math.Log(2/0.06)/3000) - (must(bound.Theorem11a(e, 0.03)) - 0.21)
	near(t, "Corollary 12", must(bound.Corollary12Lower(e, bound.Theorem11a, 5, 2, 0.06)), want, 1e-10)
}

func TestRowsNeededInvertsHoeffding(t *testing.T) {
	e := bound.Evidence{Risk: 0.5, N: 10, MaxLoss: 2}
	// 2·√(ln 20 / 2n) ≤ 0.1 from n = 599.15.
	if got := must(bound.RowsNeeded(e, bound.Hoeffding, 0.6, 0.05)); got != 600 {
		t.Errorf("RowsNeeded = %d, want 600", got)
	}
	if _, err := bound.RowsNeeded(e, bound.Hoeffding, 0.49, 0.05); !errors.Is(err, bound.ErrOutOfReach) {
		t.Errorf("a target below the estimate gave error %v", err)
	}
}

// On a finite class the exact posterior and every true risk are known, so the
// oracle inequality can be checked as it stands.
func TestTheorem8cOnAFiniteClass(t *testing.T) {
	const rules, n, runs, maxLoss, lambda = 40, 400, 1000, 3.0, 25.0
	rng := rand.New(rand.NewPCG(8, 3))
	prior, truth := make([]float64, rules), make([]float64, rules)
	for h := range rules {
		prior[h], truth[h] = 1.0/rules, maxLoss*(0.1+0.8*float64(h)/rules)
	}
	// gibbs returns the distribution ∝ exp(−λ·risk) and its true risk.
	gibbs := func(lambda float64, risks []float64) (rho []float64, risk float64) {
		var z float64
		for _, r := range risks {
			z += math.Exp(-lambda * r)
		}
		for h, r := range risks {
			rho = append(rho, math.Exp(-lambda*r)/z)
			risk += rho[h] * truth[h]
		}
		return rho, risk
	}
	rival, risk := gibbs(lambda/2, truth)
	oracle := bound.Evidence{Risk: risk, KL: must(bound.KLDiscrete(rival, prior)), N: n, MaxLoss: maxLoss}
	limit := must(bound.Theorem8c(oracle, lambda, 0.5))

	var mass float64
	for _, r := range truth {
		mass += math.Exp(-lambda*r/2) / rules
	}
	near(t, "the limit", limit, 2/lambda*(-math.Log(mass)+lambda*lambda*maxLoss*maxLoss/(8*n)+math.Log(4)), 1e-10)
	if _, blind := gibbs(0, truth); !(blind > limit) {
		t.Fatalf("the limit %g does not even exclude the prior's risk %g", limit, blind)
	}
	for range runs {
		seen := make([]float64, rules)
		for h := range seen {
			seen[h] = maxLoss * distuv.Binomial{N: n, P: truth[h] / maxLoss, Src: rng}.Rand() / n
		}
		if _, risk := gibbs(lambda, seen); !(risk <= limit) {
			t.Fatalf("the posterior's risk %g is above the limit %g", risk, limit)
		}
	}
}
