package arith

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// near reports whether got is within so many units in the last place of want.
func near(got, want, units float64) bool {
	return got == want || math.IsNaN(got) && math.IsNaN(want) || math.Abs(got-want) <= units*0x1p-52*math.Abs(want)
}

func TestFunctionsMatchTheLibraries(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	xs := []float64{0, 1, -1, 0.7, -0.7, 8, -8, 1e-300, 1e300, -1e300, math.Inf(1), math.Inf(-1), math.NaN()}
	for range 3000 {
		xs = append(xs, rng.NormFloat64(), 74*rng.Float64()-37, math.Ldexp(rng.NormFloat64(), -rng.IntN(60)))
	}
	for _, x := range xs {
		size := min(math.Abs(x), 40)
		for name, c := range map[string][3]float64{
			"Exp2":          {Exp2(x), math.Exp2(x), 2},
			"Expm1":         {Expm1(x), math.Expm1(x), 2},
			"Log1p":         {Log1p(x), math.Log1p(x), 2},
			"Pow":           {Pow(1.6, x), math.Pow(1.6, x), 3 + size},
			"Pow, whole":    {Pow(math.Abs(x), 3), math.Pow(math.Abs(x), 3), 2},
			"NormalDensity": {NormalDensity(x), math.Exp(-x*x/2) / math.Sqrt(2*math.Pi), 3},
			"NormalCDF":     {NormalCDF(x), distuv.UnitNormal.CDF(x), 4 + size*size},
		} {
			if !near(c[0], c[1], c[2]) {
				t.Fatalf("%s at %g: got %g, want %g", name, x, c[0], c[1])
			}
		}
		if p := distuv.UnitNormal.CDF(x); p > 0 && p < 1 {
			if got, want := NormalQuantile(p), distuv.UnitNormal.Quantile(p); !(math.Abs(got-want) < 2e-15*(1+size)) {
				t.Fatalf("NormalQuantile(%g) = %g, want %g", p, got, want)
			}
		}
	}
}

func draws(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = 1 + rng.Float64()
	}
	return x
}

func TestVectorsMatchGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for n := 2; n < 20; n++ {
		x, y := draws(rng, n), draws(rng, n)
		huge, tiny := floats.ScaleTo(make([]float64, n), 1e200, x), floats.ScaleTo(make([]float64, n), 1e-200, x)
		for k, c := range [][2]float64{
			{Norm(x), floats.Norm(x, 2)}, {Norm(huge), floats.Norm(huge, 2)}, {Norm(tiny), floats.Norm(tiny, 2)}, {Norm(make([]float64, n)), 0},
			{Distance(x, y), floats.Distance(x, y, 2)}, {LogSumExp(x), floats.LogSumExp(x)}, {LogSumExp(huge), slices.Max(huge)},
			{Mean(x, nil), stat.Mean(x, nil)}, {Mean(x, y), stat.Mean(x, y)}, {PopVariance(x), stat.PopVariance(x, nil)}, {StdDev(x), stat.StdDev(x, nil)},
		} {
			if !near(c[0], c[1], 8) {
				t.Errorf("%d terms, case %d: got %g, want %g", n, k, c[0], c[1])
			}
		}
		want := floats.AddScaledTo(make([]float64, n), y, 0.3, x)
		if AddScaled(y, 0.3, x); !floats.EqualApprox(y, want, 1e-15) {
			t.Errorf("AddScaled: got %v, want %v", y, want)
		}
	}
}

func TestMatricesMatchGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for n := 1; n < 12; n++ {
		var (
			a, inverse mat.SymDense
			ours       Cholesky
			theirs     mat.Cholesky
			lower      mat.TriDense
			product    mat.Dense
		)
		x, b := mat.NewDense(3*n, n, draws(rng, 3*n*n)), draws(rng, n)
		a.SymOuterK(1, x.T())
		if !ours.Factorize(&a) || !theirs.Factorize(&a) || theirs.InverseTo(&inverse) != nil {
			t.Fatalf("order %d: no factor", n)
		}
		theirs.LTo(&lower)
		product.Mul(x, &lower)
		combined := make([]float64, n)
		weights := draws(rng, 3*n)
		AddRows(combined, weights, x.RawMatrix().Data)
		for name, ok := range map[string]bool{
			"AddRows":  floats.EqualApprox(combined, MulVec(x.T(), weights), 1e-11),
			"Lower":    mat.EqualApprox(ours.Lower(), &lower, 1e-11),
			"Inverse":  mat.EqualApprox(ours.Inverse(), &inverse, 1e-11),
			"LogDet":   math.Abs(ours.LogDet()-theirs.LogDet()) < 1e-11,
			"Solve":    floats.EqualApprox(MulVec(&a, ours.Solve(b)), b, 1e-11),
			"MulLower": floats.EqualApprox(MulLower(x.RawMatrix().Data, &lower), product.RawMatrix().Data, 1e-11),
		} {
			if !ok {
				t.Errorf("order %d: %s is wrong", n, name)
			}
		}
		for _, bad := range []float64{0, math.NaN(), math.Inf(1)} {
			if a.SetSym(n-1, n-1, bad); ours.Factorize(&a) {
				t.Errorf("order %d: a diagonal with %g was factorised", n, bad)
			}
		}
	}
}
